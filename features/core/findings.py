"""What an analyser saw, kept beside its numbers so that a prediction can be explained."""

from dataclasses import dataclass

from misstep.features.core.submission import Case


@dataclass(frozen=True)
class Finding:
    """One fault in a program.

    exception: the name of the exception that it raises; None for wrong output or a run that does not end.
    line: in the student's code, from 1.
    cause: a short, stable name for the kind of fault, such as "text-plus-number". Reports group by it.
    message: what is wrong and what to do, for a beginner. It follows "line 4 " and never quotes the reference.
    certain: False if the fault needs a path or an input that may never occur.
    case, actual: the input that showed the fault (with the output expected), and what the program printed.
    """

    exception: str | None
    line: int | None
    cause: str
    message: str
    certain: bool = True
    case: Case | None = None
    actual: str | None = None
