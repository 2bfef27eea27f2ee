"""Runs many programs against their tests, on every core."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from typing import Self

import joblib

from misstep.features.engines.choice import AUTO, EngineChoice
from misstep.features.engines.cpython.engine import CPythonEngine
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.engine import Engine
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Tests
from misstep.features.judging.verdict import Verdict
from misstep.features.program.errors import InputError
from misstep.features.program.program import Program
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.labelling import preparation
from misstep.pipelines.labelling.course_tests import OUTPUT_LIMIT, CourseTests, compared_by, course_tests
from misstep.pipelines.labelling.outcome import Outcome, outcome_of
from misstep.pipelines.support.own_faults import failure_note

_LONGEST_LIMIT = 3600
_QUEUED_PER_WORKER = 2


class Judge:
    """Labels programs by running them in CPython, each test in a fresh, confined process. Use it in a `with` block.

    Limits are for one test. `time_limit` is seconds of CPU, so a busy machine changes no verdict; `wall_limit` stands
    behind it for programs that sleep. `syntax_warnings` makes a SyntaxWarning an error. `trusted` runs programs with
    no sandbox, and with the user's own access to files and the network. `stand_in` takes CPython's place.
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
        stand_in: Engine | None = None,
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
        self._size = workers or joblib.cpu_count()
        self.stand_in = stand_in

    def __enter__(self) -> Self:
        self._cpython = CPythonEngine(self.settings)
        self._engine = self.stand_in or self._cpython
        self._threads = ThreadPoolExecutor(self._size, thread_name_prefix="judge")
        try:
            if self._engine is self._cpython:
                self._cpython.check()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._cpython.cancel()
        self._threads.shutdown(cancel_futures=True)
        self._cpython.close()

    def prepared(self, dataset: Dataset) -> Dataset:
        """The data set with its problems ready to be judged; see `preparation.prepared`."""
        dry_run = EngineChoice(self.stand_in.name if self.stand_in else AUTO, not self.settings.confined)
        return preparation.prepared(dataset, self._engine, dry_run)

    def tests_of(self, problem: Problem) -> CourseTests:
        return course_tests(problem, self._engine)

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

    def _verdict(self, program: Program, tests: Tests) -> Verdict:
        try:
            return judge(program, tests, self._engine)
        except Exception as error:
            return Verdict(doubt=failure_note(error, "its tests"))
