"""What the overview page shows. Its texts already hide who wrote them, unless names were asked for."""

from dataclasses import dataclass
from enum import StrEnum


class Basis(StrEnum):
    """What a statement about a submission rests on, firmest first."""

    RECORDED = "recorded"
    COMPILED = "compiled"
    TESTED = "tested"
    PREDICTED = "predicted"
    NOT_JUDGED = "not judged"


Bases = tuple[tuple[Basis, int], ...]
"""How many submissions rest on each basis."""


@dataclass(frozen=True)
class Reach:
    """students: ever hit. stuck: hit by their latest submission; None if the data names no students."""

    submissions: int
    students: int
    stuck: int | None


@dataclass(frozen=True)
class FailingInput:
    """`test` counts from 1, and is None for an input that is no test. Either text may be unknown."""

    test: int | None
    given: str
    expected: str


@dataclass(frozen=True)
class Excerpt:
    """An output around the place where it differs from another. "…" stands for what was left out."""

    before: str
    differing: str
    after: str


@dataclass(frozen=True)
class OutputDifference:
    """`line` is the first line of the outputs that differs, from 1; None if the record stops short of it."""

    line: int | None
    expected: Excerpt
    actual: Excerpt


@dataclass(frozen=True)
class Example:
    """Part of one program, as numbered lines. `source` is empty unless names were asked for."""

    lines: tuple[tuple[int, str], ...]
    length: int
    marked: int | None
    source: str
    cell: int | str | None = None
    """The notebook's cell of the marked line or, of several files, its file. Each line's number is the one in that."""


@dataclass(frozen=True)
class Symptom:
    """One way in which a mistake shows. `message` follows "line 4 ", or "the program " if no line is marked.

    It is empty if it would add nothing to the outputs.
    """

    label: str
    message: str
    input: FailingInput | None
    difference: OutputDifference | None
    students: int
    example: Example


@dataclass(frozen=True)
class SharedFix:
    """One change that makes some students' programs pass, as the lines that it takes from one and adds to it."""

    students: int
    mistake: str
    """The cause that it undoes, in words; empty if none is known."""
    lines: tuple[tuple[str, str], ...]
    """Each is "-" or "+", and the line. A line that is only there to show the place has " "."""


@dataclass(frozen=True)
class MistakeGroup:
    """Submissions that share a named mistake, or fail on one input whatever they raise, or else for one cause.

    input: set if all of them share it.
    leading: the title names no cause, and most of the students show the first symptom.
    named: they are wrong answers with one mistake behind them, which the only symptom describes.
    assorted: these are what was left over, and may have little in common.
    strict: only a strict grader would mark them.
    outcomes, causes: the bases for saying that they failed, and for putting them in this group.
    symptoms, fixes: the commonest, most students first.
    """

    title: str
    input: FailingInput | None
    leading: bool
    named: bool
    assorted: bool
    strict: bool
    reach: Reach
    labels: tuple[str, ...]
    outcomes: Bases
    causes: Bases
    unsure: int
    symptoms: tuple[Symptom, ...]
    other_symptoms: int
    fixes: tuple[SharedFix, ...]
    stuck_names: tuple[str, ...]


@dataclass(frozen=True)
class Mismatch:
    """One wrong output, on one test, that most of a problem's students gave, and that may be the test's fault.

    also_given_by: who else gives it, such as "the reference". If nobody does, no program is known to pass the test.
    """

    input: FailingInput
    difference: OutputDifference
    also_given_by: str
    reach: Reach
    bases: Bases


@dataclass(frozen=True)
class Lookups:
    """Passing programs that only look their answers up. `outcomes` is the basis for their passing."""

    reach: Reach
    outcomes: Bases
    example: Example
    names: tuple[str, ...]


@dataclass(frozen=True)
class ProblemSummary:
    """tried: everyone who submitted; its `stuck` are those whose latest submission fails.

    passed: students who ever did. relapsed: those of them who are stuck all the same.
    not_judged: how many submissions neither passed nor failed, for each reason, commonest first.
    strict: the failing submissions that only a strict grader would mark.
    comparisons: those under which its tests were graded, strictest first; none if no test was run.
    nobody_passes: not even the reference, as far as is known. only_reference_passes: it does, but no student.
    """

    name: str
    statement: str
    tried: Reach
    passed: int
    relapsed: int
    not_judged: tuple[tuple[str, int], ...]
    strict: int
    comparisons: tuple[str, ...]
    outcomes: Bases
    mistakes: tuple[MistakeGroup, ...]
    other_mistakes: int
    nobody_passes: bool
    only_reference_passes: bool
    mismatch: Mismatch | None
    lookups: Lookups | None


@dataclass(frozen=True)
class Concept:
    """A topic of the catalogue of causes, across all the problems.

    causes: the commonest, in words. problems: the positions of those that show it. Both have the most stuck first.
    """

    name: str
    reach: Reach
    causes: tuple[str, ...]
    problems: tuple[int, ...]


@dataclass(frozen=True)
class Overview:
    """Without students in the data, each submission counts as one.

    everyone: its `stuck` are the students whose latest submission to some problem fails.
    concepts, problems: those with the most students stuck come first.
    without_concept: how many failing submissions count under no concept.
    commonest: positions of a problem and of one of its mistakes, most students first.
    flagged: positions of the problems with a flag, those that concern the most students first.
    engines: what ran programs, if any were run.
    """

    name: str
    synthetic: bool
    everyone: Reach
    failing: int
    strict: int
    not_judged: int
    engines: tuple[str, ...]
    outcomes: Bases
    concepts: tuple[Concept, ...]
    without_concept: int
    problems: tuple[ProblemSummary, ...]
    commonest: tuple[tuple[int, int], ...]
    flagged: tuple[int, ...]
    model: str | None
    gaps: tuple[str, ...]
    notes: tuple[str, ...]
    shows_names: bool
