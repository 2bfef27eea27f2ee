"""Runs many programs against their tests, on every core."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import astuple, replace
from typing import Self

import joblib

from misstep.features.engines.choice import AUTO, EngineChoice
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.wasm.engine import WasmEngine
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Tests
from misstep.features.judging.verdict import Verdict
from misstep.features.program.errors import InputError
from misstep.features.program.program import Program
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.labelling import preparation
from misstep.pipelines.labelling.course_tests import OUTPUT_LIMIT, CourseTests, compared_by, course_tests
from misstep.pipelines.labelling.outcome import Outcome, outcome_of
from misstep.pipelines.support.memory import digest, version
from misstep.pipelines.support.own_faults import failure_note

_LONGEST_LIMIT = 3600
_QUEUED_PER_WORKER = 2


class Labeller:
    """Labels programs by running them in real Python, confined, and afresh for each test. Use it in a `with` block.

    Limits are for one test. `time_limit` is seconds of CPU, so a busy machine changes no verdict; `wall_limit` stands
    behind it for programs that sleep. `syntax_warnings` makes a SyntaxWarning an error. `trusted` runs programs with
    no sandbox, and with the user's own access to files and the network. `every_test` goes on after a test that
    raises or does not end, as marks need, unless the course itself stops there. That changes no label.
    """

    def __init__(
        self,
        *,
        time_limit: float = 1.0,
        syntax_warnings: bool = False,
        engine: str = AUTO,
        trusted: bool = False,
        workers: int | None = None,
        wall_limit: float | None = None,
        memory_megabytes: int = 1024,
        every_test: bool = False,
    ) -> None:
        if not 0.01 <= time_limit <= _LONGEST_LIMIT:
            raise InputError(f"The time limit is {time_limit:g}; give between 0.01 and {_LONGEST_LIMIT} seconds.")
        if workers is not None and workers < 1:
            raise InputError(f"The number of workers is {workers}; give 1 or more.")
        self.settings = Settings(
            time_limit=float(time_limit),
            wall_limit=wall_limit or 10 + 10 * time_limit,
            memory_limit=memory_megabytes << 20,
            output_limit=OUTPUT_LIMIT,
            syntax_warnings=syntax_warnings,
            confined=not trusted,
        )
        self.every_test = every_test
        self._size = workers or joblib.cpu_count()
        self._choice = EngineChoice(engine, trusted)

    def __enter__(self) -> Self:
        self.engine = self._choice.for_judging(self.settings)
        self._threads = ThreadPoolExecutor(self._size, thread_name_prefix="judge")
        self._is_checked = not isinstance(self.engine, WasmEngine)
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.cancel()
        self._threads.shutdown(cancel_futures=True)
        self.engine.close()

    def prepared(self, dataset: Dataset) -> Dataset:
        """The data set with its problems ready to be judged; see `preparation.prepared`."""
        if dataset.problems:  # or no program will be run, and nothing need be started
            self._check()
        return preparation.prepared(dataset, self.engine, self._choice)

    def tests_of(self, problem: Problem) -> CourseTests:
        self._check()
        tests, reference = course_tests(problem, self.engine)
        if self.every_test and not problem.stops_at_crash:
            tests = replace(tests, options=replace(tests.options, stop_at_crash=False))
        return CourseTests(tests, reference)

    def digest_of(self, problem: Problem) -> str:
        """Changes with anything but the program itself on which a verdict depends."""
        return digest(
            version(), sys.version, self.engine.name, astuple(self.settings), self.every_test, astuple(problem)
        )

    def run_all(self, pairs: Iterable[tuple[str, Problem]]) -> list[Outcome]:
        """The outcome of each (code, problem), in order."""
        outcomes = dict(self.run_each(pairs))
        return [outcomes[position] for position in range(len(outcomes))]

    def run_each(self, pairs: Iterable[tuple[str, Problem]]) -> Iterator[tuple[int, Outcome]]:
        """Each pair's position and outcome, as soon as it is known. Only the comparison that decides is made."""
        all_ways = ((code, self.tests_of(problem).tests) for code, problem in pairs)
        strictest = ((code, compared_by(tests, tests.comparisons[:1])) for code, tests in all_ways)
        return ((position, outcome_of(verdict)) for position, verdict in self.verdicts(strictest))

    def verdicts(self, pairs: Iterable[tuple[str, Tests]]) -> Iterator[tuple[int, Verdict]]:
        """Each pair's position and verdict, as soon as it is known."""
        running: dict[Future[Verdict], int] = {}
        for position, (code, tests) in enumerate(pairs):
            running[self._threads.submit(self._verdict, Program(code), tests)] = position
            if len(running) >= _QUEUED_PER_WORKER * self._size:
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(done), done.result()
        for done in as_completed(running):
            yield running[done], done.result()

    def _check(self) -> None:
        if not self._is_checked:
            self.engine.check()
            self._is_checked = True

    def _verdict(self, program: Program, tests: Tests) -> Verdict:
        try:
            return judge(program, tests, self.engine)
        except Exception as error:
            return Verdict(doubt=failure_note(error, "its tests"))
