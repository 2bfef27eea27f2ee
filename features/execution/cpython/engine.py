"""Runs a program in this Python, confined."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from misstep.features.core.errors import InputError
from misstep.features.core.program import Program
from misstep.features.core.submission import Case
from misstep.features.execution.cpython import sandbox
from misstep.features.execution.cpython.worker import ServerFailure, Settings, Worker
from misstep.features.execution.engine import End, Job, Run, RunOptions

_SOUND_PROGRAM = "import threading, zlib\nthreading.Thread(target=print, args=['ready']).start()"


class CPythonEngine:
    """Each job runs in a fresh process. Any number of threads may use it at once: each gets a server of its own."""

    name = "cpython"

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._lock = threading.Lock()
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._cancelled = False

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        runs: list[Run] = []
        with self._worker() as worker:
            for job in jobs:
                try:
                    runs.append(worker.run(program.source, options.prelude, job.case))
                except ServerFailure as failure:
                    runs.append(Run(End.CANNOT_RUN, message=str(failure)))
                if options.stop_at_crash and runs[-1].end is not End.FINISHED:
                    break
        return runs

    def check(self) -> None:
        """Raises an InputError with the cause and the mend unless a sound program runs, or all would be blamed."""
        if sys.platform == "win32":
            raise InputError("The judge cannot run on Windows itself; run misstep under WSL 2 (wsl --install).")
        if self.settings.confined:
            sandbox.find_bubblewrap()
        [run] = self.run(Program(_SOUND_PROGRAM), [Job(Case())], RunOptions())
        if run.stdout == "ready\n":
            return
        if run.end is End.UNFINISHED and "Time" in run.message:
            raise InputError("Even a tiny program exceeds the time limit on this machine; raise the limit.")
        cause = run.traceback.strip().rpartition("\n")[2] or run.message
        if not self.settings.confined:
            raise InputError(f"The judge cannot start Python ({cause}); check this installation.")
        raise InputError(
            f"The sandbox does not work here ({cause}): it needs bubblewrap 0.8 and Linux 5.14 or later, and leave to "
            f"make user namespaces, which containers and AppArmor can withhold; allow that, {sandbox.OR_TRUST}."
        )

    def cancel(self) -> None:
        """End the runs under way, and refuse others. Any thread may call this."""
        with self._lock:
            self._cancelled = True
            for worker in self._workers:
                worker.cancel()

    def close(self) -> None:
        """Stop the servers, once no thread is running a program."""
        for worker in self._workers:
            worker.close()

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        with self._lock:
            if not self._idle:
                self._idle.append(Worker(self.settings))
                self._workers += self._idle
            worker = self._idle.pop()
            if self._cancelled:
                worker.cancel()
        try:
            yield worker
        finally:
            self._idle.append(worker)
