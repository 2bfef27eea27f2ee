"""What the overview page shows. Its texts already hide who wrote them, unless names were asked for."""

from dataclasses import dataclass
from enum import StrEnum

from markupsafe import Markup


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
    """`test` counts from 1, and is None for an input that is no test. Either text may be unknown.

    arguments: those of the command line. files: the name and text of each file that the program is to read.
    """

    test: int | None
    given: str
    expected: str
    arguments: str = ""
    files: tuple[tuple[str, str], ...] = ()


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
class SharedFix:
    """The change that makes one program pass, and how many students' programs the same change mends."""

    students: int
    lines: tuple[tuple[str, str], ...]
    """Each is "-" or "+", and the line. A line that is only there to show the place has " "."""
    borrowed: bool = False
    """Whether the new lines come from a classmate's program."""


@dataclass(frozen=True)
class Symptom:
    """One way in which a mistake shows. Its message, input, outputs and fix are all those of its example.

    error: the exception's name, or a few plain words where none was raised.
    message: follows "line 4 " if `located`, and else "the program ". Empty if it would add nothing to the outputs.
    located: the example's marked line is the one that the message speaks of, and not just the one that the fix changes.
    """

    title: str
    error: str
    message: str
    located: bool
    input: FailingInput | None
    difference: OutputDifference | None
    students: int
    example: Example
    fix: SharedFix | None


@dataclass(frozen=True)
class Who:
    """Positions in `Overview.students`: those whose latest submission has the mistake, and those who had it before."""

    stuck: tuple[int, ...]
    earlier: tuple[int, ...]


@dataclass(frozen=True)
class MistakeGroup:
    """Submissions that fail for one cause, or give one wrong answer, or fail only on one special input.

    title: differs from every other of its problem. Code in it stands in backticks.
    input: set if all of them share it.
    assorted: these are what was left over, and may have little in common.
    strict: only a strict grader would mark them.
    exceptions: the names of those that were raised, commonest first.
    outcomes, causes: the bases for saying that they failed, and for putting them in this group.
    symptoms: most students first. Only a very large course has `other_symptoms`, which get no example.
    """

    title: str
    input: FailingInput | None
    assorted: bool
    strict: bool
    reach: Reach
    exceptions: tuple[str, ...]
    outcomes: Bases
    causes: Bases
    unsure: int
    symptoms: tuple[Symptom, ...]
    other_symptoms: int
    who: Who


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

    statement: as HTML that is safe to show.
    passed: students who ever did. relapsed: those of them who are stuck all the same.
    not_judged: how many submissions neither passed nor failed, for each reason, commonest first.
    strict: the failing submissions that only a strict grader would mark.
    comparisons: those under which its tests were graded, strictest first; none if no test was run.
    nobody_passes: not even the reference, as far as is known. only_reference_passes: it does, but no student.
    """

    name: str
    is_named: bool
    statement: Markup
    tried: Reach
    passed: int
    relapsed: int
    not_judged: tuple[tuple[str, int], ...]
    strict: int
    comparisons: tuple[str, ...]
    outcomes: Bases
    mistakes: tuple[MistakeGroup, ...]
    nobody_passes: bool
    only_reference_passes: bool
    mismatch: Mismatch | None
    lookups: Lookups | None


@dataclass(frozen=True)
class ConceptMistake:
    """One cause in one problem, with the positions of the problem and of the group that holds it."""

    title: str
    problem: int
    mistake: int
    reach: Reach


@dataclass(frozen=True)
class Concept:
    """A topic of the catalogue of causes, across all the problems. Its mistakes have the most students first."""

    name: str
    reach: Reach
    mistakes: tuple[ConceptMistake, ...]
    who: Who


@dataclass(frozen=True)
class Streak:
    """Attempts in a row that ended alike. If they fail, `mistake` is the position of their group in the problem."""

    title: str
    mistake: int | None
    attempts: int


@dataclass(frozen=True)
class StudentExercise:
    """One student's work on the problem at position `problem`. All but `history` is of the latest attempt.

    history: oldest first. mistake: set if it fails. gap: why it was not judged, if so.
    other_questions: how a notebook fails questions after the first that it fails.
    guessed: a model said whether it passes. mark: its tests and points in words, if marks were asked for.
    """

    problem: int
    attempts: int
    history: tuple[Streak, ...]
    mistake: Symptom | None
    other_questions: tuple[Symptom, ...]
    gap: str
    guessed: bool
    mark: str

    @property
    def stuck(self) -> bool:
        return self.mistake is not None


@dataclass(frozen=True)
class StudentSummary:
    """page: the address of their own page, if it was written and names were asked for.
    exercises: those that they tried, by the problem's position. `stuck` and `passed` count them by the latest attempt.
    """

    name: str
    page: str
    stuck: int
    passed: int
    exercises: dict[int, StudentExercise]


@dataclass(frozen=True)
class Overview:
    """Without students in the data, each submission counts as one.

    everyone: its `stuck` are the students whose latest submission to some problem fails.
    concepts, problems: those with the most students stuck come first.
    students: those who are stuck on the most problems come first.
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
    students: tuple[StudentSummary, ...]
    commonest: tuple[tuple[int, int], ...]
    flagged: tuple[int, ...]
    model: str | None
    gaps: tuple[str, ...]
    notes: tuple[str, ...]
    shows_names: bool
