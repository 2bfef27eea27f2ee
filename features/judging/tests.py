"""What a program is judged by: inputs, the outputs that count as right, and where each came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from misstep.features.engines.engine import Job, Run, RunOptions
from misstep.features.engines.transcript import Transcript
from misstep.features.engines.unit_tests import UnitTests
from misstep.features.judging.running import steps_allowed
from misstep.features.program.comparison import Comparison
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.submission import Case, Exercise


class Origin(StrEnum):
    """Where a test came from. The values of those that the dry run uses are part of released column names."""

    GIVEN = "given examples"
    STATEMENT = "statement examples"
    HIDDEN = "hidden tests"
    """The course's own, which no student and no model may see."""
    STAND_IN = "stand-ins"
    """Made up from the reference, to label by, for a course that has no tests."""
    LEARNT = "learnt tests"
    VARIATION = "variations"
    MADE_UP = "made-up inputs"
    DECIDING = "deciding inputs"
    """Searched for, since they tell the reference from a copy with one slip in it."""
    SUGGESTED = "suggested inputs"
    """Made from what the student's program tests for."""
    SPECIAL = "special cases"
    """Edge cases for which the reference has code of their own, so its author had them in mind."""
    EDGE = "edge cases"
    OWN = "own inputs"
    """Guessed from the student's program, when the exercise gives nothing to go by."""

    @property
    def is_example(self) -> bool:
        return self in (Origin.GIVEN, Origin.STATEMENT)


@dataclass(frozen=True)
class Test:
    """One input.

    outputs: every output that counts as right; empty if none is known.
    reference: what the reference did with it, if that is known.
    fixed_steps: the steps that a program may take, where they do not follow from the reference's.
    unit_tests: a teacher's test files, which are run in place of the case.
    """

    case: Case
    origin: Origin
    outputs: tuple[Transcript, ...] = ()
    reference: Run | None = None
    fixed_steps: int = field(default=0, kw_only=True)
    unit_tests: UnitTests | None = field(default=None, kw_only=True)

    @classmethod
    def stated(cls, case: Case, origin: Origin, fixed_steps: int = 0) -> Self:
        """The test that expects what its case says."""
        files = tuple((name, with_line_feeds(text)) for name, text in case.writes)
        return cls(case, origin, (Transcript(case.expected, files),), fixed_steps=fixed_steps)

    def with_files_of(self, reference: Run) -> Self:
        """The test that also expects the files which the reference wrote, unless its case says which."""
        if self.case.writes or not (files := reference.transcript.files):
            return self
        return replace(self, outputs=tuple(replace(output, files=files) for output in self.outputs))

    @property
    def input(self) -> Case:
        return replace(self.case, expected="", writes=())

    @property
    def steps(self) -> int:
        return self.fixed_steps or steps_allowed(self.reference, self.origin.is_example)

    @property
    def job(self) -> Job:
        return Job(self.case, self.steps, unit_tests=self.unit_tests)


@dataclass(frozen=True)
class ReferenceResult:
    """What the reference showed about a set of tests.

    passed: the numbers of the tests that it passed, from 1.
    missing_file: why it could not open a file, if so. Without its data a program can fail in any way.
    """

    passed: frozenset[int]
    missing_file: str = ""


@dataclass(frozen=True, eq=False)
class Tests:
    """The tests of one exercise, in order, and how they are run and marked.

    comparisons: those that the course may be using, strictest first. The first decides.
    options: the limits on the runs, and what they record.
    stops_at_wrong_output: the course reports the first failure, even if a later test would raise.
    reference: known only for a course's own tests, and only if it has a reference.
    gap: why no program can be judged by them, if so.
    """

    exercise: Exercise
    each: tuple[Test, ...]
    comparisons: tuple[Comparison, ...]
    options: RunOptions = field(default_factory=RunOptions)
    stops_at_wrong_output: bool = False
    reference: ReferenceResult | None = None
    gap: str = ""

    def only(self, some: Iterable[Test]) -> "Tests":
        return replace(self, each=tuple(some))

    def recording(self, *, lines: bool = False, branches: bool = False) -> "Tests":
        return replace(self, options=replace(self.options, lines=lines, branches=branches))
