"""Runs a program in this Python, confined."""

import os
import sys
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from misstep.features.engines.cpython import mends, requests, sandbox, unit_requests
from misstep.features.engines.cpython.inside.protocol import PROGRAM_UNDER_TEST, TESTS
from misstep.features.engines.cpython.preloading import slow_imports
from misstep.features.engines.cpython.requests import Request
from misstep.features.engines.cpython.worker import Reply, ServerFailure, Settings, Worker, ask_linked
from misstep.features.engines.engine import End, Job, Run, RunOptions, made_by
from misstep.features.program.errors import InputError
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.submission import Case

_SOUND_PROGRAM = "import threading, zlib\nthreading.Thread(target=print, args=['ready']).start()"
_MOST_SETS_OF_LIBRARIES = 6  # a server that holds some takes up to 200 MB
_TIME_LIMITS_FOR_ALL_TESTS = 100
_LARGEST_DATA_FILE = 16 << 20


class AnyWorker(Protocol):
    """Our side of one server, which runs one request at a time."""

    def ask(self, request: Request) -> Reply: ...

    def cancel(self) -> None: ...

    def close(self) -> None: ...

    def disown(self) -> None: ...


class CPythonEngine:
    """Any number of threads may use it at once, and a forked child too: each gets a server of its own."""

    name = "cpython"
    takes_compiled_code = True

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._lock = threading.Lock()
        self._workers: list[AnyWorker] = []
        self._idle: dict[Settings, list[AnyWorker]] = {}
        self._cancelled = False
        _ENGINES.add(self)

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        runs: list[Run] = []
        budget, go_on = options.budget, True
        while go_on and budget >= 0 and len(runs) < len(jobs):
            try:
                more, go_on = self._run_some(program, jobs[len(runs) :], options, budget)
            except ServerFailure as failure:
                more, go_on = [Run(End.CANNOT_RUN, message=str(failure))], False
            runs += more
            budget -= sum(run.steps for run in more)
            go_on &= not options.stop_at_crash or runs[-1].end is End.FINISHED or runs[-1].fails_test_assertion
            go_on &= not (options.stop_if_first_raises and runs[0].end is End.RAISED)
            options = replace(options, stop_if_first_raises=False)
        return made_by(self.name, runs)

    def _run_some(
        self, program: Program, jobs: Sequence[Job], options: RunOptions, budget: int
    ) -> tuple[list[Run], bool]:
        """The runs that one process makes, and whether another may go on from there."""
        if not self.settings.counts_steps:
            return [self._run_timed(program, jobs[0], options)], True
        try:
            request, lines = requests.counted_request(program, jobs, options, budget, self.takes_compiled_code)
        except (SyntaxError, *UNWRITABLE):
            return [Run(End.CANNOT_RUN, message="the program or its test cannot be compiled")], False
        with self._worker(self._settings_for(program, jobs[0], options)) as worker:
            return requests.counted_runs(worker.ask(request), program, lines, len(request["jobs"]))

    def _run_timed(self, program: Program, job: Job, options: RunOptions) -> Run:
        settings = self._settings_for(program, job, options)
        if (factor := options.seconds / settings.time_limit) > 1:
            settings = replace(settings, time_limit=options.seconds, wall_limit=settings.wall_limit * factor)
        if not unit_requests.checks_for_itself(job):
            request = requests.timed_request(program, job.case, options, settings.syntax_warnings)
            with self._worker(settings) as worker:
                return requests.timed_run(worker.ask(request), program)
        for_tests, for_program = unit_requests.unit_requests(
            program, job, options, settings.syntax_warnings, settings.time_limit
        )
        in_all = settings.time_limit * _TIME_LIMITS_FOR_ALL_TESTS
        settings = replace(
            settings,
            time_limit=in_all,
            wall_limit=settings.wall_limit + in_all,
            output_limit=max(settings.output_limit, _LARGEST_DATA_FILE),  # which also limits a file that is handed over
        )
        return unit_requests.whole_run(
            lambda changes: self._ask_linked(settings, for_tests | changes, for_program), job, program, options
        )

    def _settings_for(self, program: Program, job: Job, options: RunOptions) -> Settings:
        """Those of a server that has imported the slow libraries which this run will."""
        tests = job.unit_tests
        modules = [text for name, text in (*options.files, *(tests.files if tests else ())) if name.endswith(".py")]
        cells = [cell.code for cell in (tests.cells if tests else ())]
        preloaded = slow_imports([program.source, options.prelude, job.case.call, *modules, *cells])
        return replace(self.settings, preloaded=preloaded) if preloaded else self.settings

    def _ask_linked(self, settings: Settings, for_tests: Request, for_program: Request) -> list[Reply]:
        with (
            self._worker(replace(settings, runs=TESTS)) as tests,
            self._worker(replace(settings, runs=PROGRAM_UNDER_TEST)) as tested,
        ):
            assert isinstance(tests, Worker) and isinstance(tested, Worker)
            return ask_linked((tests, for_tests), (tested, for_program))

    def _new_worker(self, settings: Settings) -> AnyWorker:
        return Worker(settings)

    def check(self) -> None:
        """Raises an InputError with the cause and the mend unless a sound program runs, or all would be blamed."""
        if sys.platform == "win32":
            raise InputError(
                "Native CPython cannot be confined on Windows; use --engine wasm, or WSL 2 (wsl --install)."
            )
        if self.settings.confined:
            sandbox.find_bubblewrap()
        [run] = self.run(Program(_SOUND_PROGRAM), [Job(Case())], RunOptions())
        if run.output == "ready":
            return
        if run.end is End.UNFINISHED and "Time" in run.message:
            raise InputError("Even a tiny program exceeds the time limit on this machine; raise the limit.")
        cause = f"{run.exception}: {run.message}" if run.exception else run.message
        if not self.settings.confined:
            raise InputError(f"Python cannot be started ({cause}); check this installation.")
        raise InputError(f"The sandbox does not work here ({cause}): {mends.how_to_allow_sandbox()}, {mends.OR_TRUST}.")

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

    def leave_servers_to_parent(self) -> None:
        for worker in self._workers:
            worker.disown()
        self._lock, self._workers, self._idle = threading.Lock(), [], {}

    @contextmanager
    def _worker(self, settings: Settings) -> Iterator[AnyWorker]:
        with self._lock:
            self._idle[settings] = idle = self._idle.pop(settings, [])  # so the latest to be used come last
            if not idle:
                self._stop_unused_servers()
                idle.append(self._new_worker(settings))
                self._workers += idle
            worker = idle.pop()
            if self._cancelled:
                worker.cancel()
        try:
            yield worker
        except BaseException:  # after Ctrl-C the server may still owe a reply, which the next program would get
            worker.close()
            raise
        finally:
            with self._lock:
                self._idle.setdefault(settings, []).append(worker)

    def _stop_unused_servers(self) -> None:
        sets = list(dict.fromkeys(settings.preloaded for settings in reversed(self._idle) if settings.preloaded))
        for settings in [settings for settings in self._idle if settings.preloaded in sets[_MOST_SETS_OF_LIBRARIES:]]:
            for worker in self._idle.pop(settings):
                worker.close()
                self._workers.remove(worker)


_ENGINES: weakref.WeakSet[CPythonEngine] = weakref.WeakSet()


def _after_fork() -> None:
    for engine in _ENGINES:
        engine.leave_servers_to_parent()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
