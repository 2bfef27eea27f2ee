"""What every engine offers: it runs one program on some cases, and says how each run ended."""

import ast
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple, Protocol

from misstep.features.engines.transcript import Transcript
from misstep.features.engines.unit_tests import UnitTests
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Files

UNLIMITED = 10**9
"""More steps than any run takes before its time is up. A step is one pass of a loop, or one call of a function."""
REPORTED_VALUE = " <- the program gave "
"""Stands between a test's failed assertion and the value that it checked, in the exception's message."""
_NOTHING = Transcript()


class End(Enum):
    FINISHED = auto()
    RAISED = auto()
    UNFINISHED = auto()
    """Stopped at a limit of steps, time, memory or output."""
    CANNOT_RUN = auto()
    """The engine is at fault, so the run says nothing about the program."""


class Job(NamedTuple):
    """A case to run, and the steps that it may take. No engine reads the case's expected output.

    `supplies` has the lines for each of `RunOptions.readers`. `unit_tests` are run in place of the case, and only by
    CPython when it counts no steps.
    """

    case: Case
    steps: int = UNLIMITED
    supplies: Sequence[Sequence[str]] = ()
    unit_tests: UnitTests | None = None


class UnitOutcome(NamedTuple):
    """One of the tests in a job. One that has neither passed nor failed was skipped.

    name: empty for what came before any test.
    weight, score: the points that the course gives for it, and those that it awarded itself, where it says so.
    """

    name: str
    passed: bool = False
    failure: "Run | None" = None
    weight: float | None = None
    score: float | None = None


class UnitResults(NamedTuple):
    """The tests that pytest ran in one job, numbered from 1.

    failed: the one that the run's ending is about, or 0 if that came before any test.
    description: its name, and the statement in it that failed.
    lacks_name: it failed for want of a name that it takes from the program.
    each: every test that was run, in order.
    failed_cells: how each of a notebook's cells ended that did not run to its end.
    doubt: why `each` may be unfair to the program, even where the run's own ending is sure.
    """

    passed: frozenset[int] = frozenset()
    failed: int = 0
    description: str = ""
    lacks_name: bool = False
    each: tuple[UnitOutcome, ...] = ()
    failed_cells: tuple["Run", ...] = ()
    doubt: str = ""


@dataclass(frozen=True)
class RunOptions:
    """What holds for all of a program's jobs.

    prelude: code that runs before the program.
    files: laid in the working folder, beside each case's own.
    modules: the files that the student was asked to write, beside the one that is run. Tests may import them.
    marks: keep prompts and returned values apart in the transcript. An engine that counts steps always does.
    typed_lines: keep the lines that `input` reads there too.
    budget: once the jobs have taken this many steps together, the rest are left out.
    stop_at_crash: leave out the jobs after one that does not finish, as a judge does. A failed test is no crash.
        The same goes for the tests in a teacher's files.
    stop_if_first_raises: leave out the other jobs if the first one raises.
    lines: find the line of each kind of failure, which costs some engines a second run.
    branches: record which branches each run takes.
    readers: calls in the program that take their lines from a job's supplies, not from stdin.
    seconds: the CPU time that the exercise allows a test, where the engine's own limit is less and it counts no steps.
    backstop: the CPU time that CPython allows a counted run of a program with no libraries or files, if not its own.
    """

    prelude: str = ""
    files: Files = ()
    modules: tuple[str, ...] = field(default=(), kw_only=True)
    marks: bool = True
    typed_lines: bool = True
    budget: int = UNLIMITED
    stop_at_crash: bool = False
    stop_if_first_raises: bool = field(default=False, kw_only=True)
    lines: bool = False
    branches: bool = False
    readers: tuple[ast.Call, ...] = ()
    seconds: float = 0.0
    backstop: float = 0.0


@dataclass
class Run:
    """How one job ended.

    exception: its name. One that only shares a built-in's name has its module too, as in `__main__.KeyError`. A program
        that ends with any exit status but 0, or by a signal, counts as raising SystemExit.
    message: the exception's message, the limit that was reached, or why the engine could not run the program.
    line: where in the program it raised or was stopped. It is known at least for the first run to fail in each way.
    depth: how many calls were open when it was stopped.
    unread: the lines of stdin that were left.
    branches: the first line of each block that was entered, if asked for.
    supplied: the lines that `RunOptions.readers` took, in order.
    engine: the name of the engine that made the run.
    caveat: what may have made it print something else than native Python would, if anything.
    unit: what pytest reported, if it ran the job.
    """

    end: End
    transcript: Transcript = _NOTHING
    exception: str = ""
    message: str = ""
    traceback: str = ""
    line: int | None = None
    depth: int = 0
    steps: int = 0
    unread: int = 0
    branches: frozenset[int] = frozenset()
    supplied: str = ""
    engine: str = ""
    caveat: str = ""
    unit: UnitResults | None = None

    @property
    def output(self) -> str:
        """Stdout without trailing white space."""
        return self.transcript.plain

    @property
    def fails_test_assertion(self) -> bool:
        """Whether the test's own code found the answer wrong. An assertion of the program's has a line."""
        if self.end is not End.RAISED or self.exception != "AssertionError":
            return False
        return REPORTED_VALUE in self.message or self.line is None

    def changed_throughout(self, change: "Callable[[Run], Run]") -> "Run":
        """With this change made to the run, and to the failure of each test and cell in it."""
        if self.unit is None:
            return change(self)
        each = tuple(one._replace(failure=one.failure and change(one.failure)) for one in self.unit.each)
        unit = self.unit._replace(each=each, failed_cells=tuple(map(change, self.unit.failed_cells)))
        return change(replace(self, unit=unit))


def made_by(engine: str, runs: list[Run]) -> list[Run]:
    for run in runs:
        run.engine = engine
    return runs


class Engine(Hashable, Protocol):
    @property
    def name(self) -> str: ...

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        """A run for each job, in order and each from a clean state. A limit can end the list early."""
        ...
