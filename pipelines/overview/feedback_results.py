"""What a student's page of feedback shows."""

from dataclasses import dataclass

from markupsafe import Markup

from misstep.pipelines.overview.results import FailingInput, OutputDifference


@dataclass(frozen=True)
class CodeLine:
    """`number` counts within `cell`, which is a notebook's cell or, of several files, a file's name."""

    cell: int | str | None
    number: int
    text: str


@dataclass(frozen=True)
class ProgramFeedback:
    """error: its exception's name, or a few plain words; empty if it passed, or if `gap` says why it was not judged.
    guessed, reason_guessed: whether a model gave the error, and the reason.
    reason: follows "line 4 ", or "the program " if no line is marked. Empty if none was found.
    example, difference: the example test that it fails, and its output there.
    on_unseen_input: it fails on an input that the page does not show.
    test, other_questions: for a notebook, the name of the test that it fails, and how it fails other questions.
    """

    time: str
    lines: tuple[CodeLine, ...]
    guessed: bool
    reason_guessed: bool
    gap: str
    error: str = ""
    strict: bool = False
    marked: CodeLine | None = None
    reason: str = ""
    example: FailingInput | None = None
    difference: OutputDifference | None = None
    on_unseen_input: bool = False
    test: str = ""
    other_questions: "tuple[ProgramFeedback, ...]" = ()


@dataclass(frozen=True)
class ExerciseFeedback:
    """`earlier` has the last few attempts before the latest, newest first. `attempts` counts them all."""

    name: str
    statement: Markup
    latest: ProgramFeedback
    earlier: tuple[ProgramFeedback, ...]
    attempts: int


@dataclass(frozen=True)
class StudentFeedback:
    """`exercises` has those that fail first, and those that pass last. `key` is `StudentAttempt.student`."""

    key: str | int
    student: str
    file_name: str
    exercises: tuple[ExerciseFeedback, ...]
