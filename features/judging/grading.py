"""The one place where runs are graded: for the dry run, the overview, `label` and the corpus builder alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from misstep.features.engines.engine import End, Run
from misstep.features.engines.matching import matches
from misstep.features.engines.transcript import Transcript
from misstep.features.program.comparison import INFERRED_COMPARISONS, Comparison
from misstep.features.program.submission import Case


class Mark(StrEnum):
    """What one run earned. The values are part of released column names."""

    AGREES = "agrees"
    DIFFERS = "differs"
    UNCHECKED = "ends"
    RAISES = "raises"
    DOES_NOT_END = "does not end"
    CANNOT_RUN = "cannot be run"


FAILURES = (Mark.RAISES, Mark.DOES_NOT_END, Mark.DIFFERS)
_MARK_OF_END = {End.RAISED: Mark.RAISES, End.UNFINISHED: Mark.DOES_NOT_END, End.CANNOT_RUN: Mark.CANNOT_RUN}


@dataclass(frozen=True)
class Grading:
    """A mark for each run. There are fewer than the cases if a limit ended the runs early."""

    marks: tuple[Mark, ...]

    def first(self, *marks: Mark) -> int | None:
        """The position of the first run with one of these marks."""
        return next((position for position, mark in enumerate(self.marks) if mark in marks), None)

    def failure(self, *others: Mark) -> int | None:
        """The run that a judge reports: the first exception, else the first with wrong output or one of `others`."""
        raised = self.first(Mark.RAISES)
        return self.first(Mark.DIFFERS, *others) if raised is None else raised


def grade(runs: Iterable[Run], accepted: Iterable[Sequence[Transcript]], comparison: Comparison) -> Grading:
    """`accepted` has, for each case, every output that counts as right; none if that is not known."""
    return Grading(tuple(mark(run, outputs, comparison) for run, outputs in zip(runs, accepted, strict=False)))


def mark(run: Run, accepted: Sequence[Transcript], comparison: Comparison) -> Mark:
    if run.fails_test_assertion:
        return Mark.DIFFERS
    if run.end is not End.FINISHED:
        return _MARK_OF_END[run.end]
    if not accepted:
        return Mark.UNCHECKED
    return Mark.AGREES if any(matches(run.transcript, output, comparison) for output in accepted) else Mark.DIFFERS


def expected_by(cases: Iterable[Case]) -> list[tuple[Transcript]]:
    """What `grade` accepts for cases that state their output."""
    return [(Transcript(case.expected),) for case in cases]


def possible_comparisons(stated: str, tests: Sequence[Case], reference: Sequence[Run]) -> tuple[Comparison, ...]:
    """The comparisons that a course may be using, strictest first.

    Unless it has `stated` one, they are those under which its reference passes the tests. So a reference that prompts,
    beside a test that shows no prompt, rules out `exact`. A reference that passes under none rules nothing out.
    """
    if stated:
        return (Comparison(stated),)
    accepted = expected_by(tests)
    passed = tuple(way for way in INFERRED_COMPARISONS if grade(reference, accepted, way).first(Mark.DIFFERS) is None)
    return passed or INFERRED_COMPARISONS
