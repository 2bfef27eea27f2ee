"""Runs many programs against their tests, on every core."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from queue import SimpleQueue
from typing import Self

import joblib

from misstep.features.core.errors import InputError
from misstep.features.core.submission import Case
from misstep.features.execution.cpython import sandbox
from misstep.features.execution.cpython.worker import JudgeFailure, Settings, Worker
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.labelling.verdict import Verdict, decide, flaw

__all__ = ["Judge", "Verdict"]

_LONGEST_LIMIT = 3600
_PROBE = "import threading, zlib\nthreading.Thread(target=print, args=['ready']).start()"


class Judge:
    """Labels programs by running them in CPython, each test in a fresh, confined process. Use it in a `with` block.

    Limits are for one test. `time_limit` is seconds of CPU, so a busy machine changes no verdict; `wall_limit` stands
    behind it for programs that sleep. `syntax_warnings` makes a SyntaxWarning an error. `trusted` runs programs with
    no sandbox, and with the user's own access to files and the network.
    """

    def __init__(
        self,
        *,
        time_limit: float = 1.0,
        syntax_warnings: bool = False,
        trusted: bool = False,
        workers: int | None = None,
        wall_limit: float | None = None,
        memory_megabytes: int = 1024,
    ) -> None:
        if not 0.01 <= time_limit <= _LONGEST_LIMIT:
            raise InputError(f"The time limit is {time_limit:g}; give between 0.01 and {_LONGEST_LIMIT} seconds.")
        if workers is not None and workers < 1:
            raise InputError(f"The number of workers is {workers}; give 1 or more.")
        self.settings = Settings(
            time_limit=float(time_limit),
            wall_limit=wall_limit or 10 + 10 * time_limit,
            memory_limit=memory_megabytes << 20,
            output_limit=1 << 20,
            syntax_warnings=syntax_warnings,
            confined=not trusted,
        )
        self._size = workers or joblib.cpu_count()
        self._workers: list[Worker] = []

    def __enter__(self) -> Self:
        if sys.platform == "win32":
            raise InputError("The judge cannot run on Windows itself; run misstep under WSL 2 (wsl --install).")
        if self.settings.confined:
            sandbox.find_bubblewrap()
        self._workers = [Worker(self.settings) for _ in range(self._size)]
        self._threads = ThreadPoolExecutor(self._size, thread_name_prefix="judge")
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)
        try:
            self._check()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.cancel()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()
        self._workers = []

    def run_all(self, pairs: Iterable[tuple[str, Problem]]) -> list[Verdict]:
        """The verdict on each (code, problem), in order."""
        verdicts = dict(self.run_each(pairs))
        return [verdicts[position] for position in range(len(verdicts))]

    def run_each(self, pairs: Iterable[tuple[str, Problem]]) -> Iterator[tuple[int, Verdict]]:
        """Each pair's position and verdict, as soon as it is known."""
        if not self._workers:
            raise RuntimeError("Use the judge in a `with` block.")
        waiting = enumerate(pairs)
        running: dict[Future[Verdict], int] = {}
        while True:
            for position, (code, problem) in islice(waiting, 2 * self._size - len(running)):
                # Not in a thread: it compiles, and catching warnings is not safe there.
                reason = flaw(problem, self.settings.output_limit)
                running[self._threads.submit(self._decide, code, problem, reason)] = position
            if not running:
                return
            for done in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(done), done.result()

    def _decide(self, code: str, problem: Problem, reason: str | None) -> Verdict:
        if reason:
            return Verdict(None, output=reason)
        worker = self._idle.get()
        try:
            return decide(worker, code, problem)
        finally:
            self._idle.put(worker)

    def _check(self) -> None:
        """A sandbox that cannot run a sound program would blame every student."""
        try:
            run = self._workers[0].run(_PROBE, "", Case())
            if run.stdout == "ready\n":
                return
            cause = run.crash.traceback.strip().rpartition("\n")[2] if run.crash else run.stopped
            if run.stopped and "Time" in run.stopped:
                raise InputError("Even a tiny program exceeds the time limit on this machine; raise the limit.")
        except JudgeFailure as failure:
            cause = str(failure)
        if not self.settings.confined:
            raise InputError(f"The judge cannot start Python ({cause}); check this installation.")
        raise InputError(
            f"The sandbox does not work here ({cause}): it needs bubblewrap 0.8 and Linux 5.14 or later, and leave to "
            f"make user namespaces, which containers and AppArmor can withhold; allow that, {sandbox.OR_TRUST}."
        )
