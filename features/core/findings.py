"""What an analyser saw, kept beside its numbers so that a prediction can be explained."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from misstep.features.core.submission import Case

_FIRST = "leading finding is "
_NO_EXCEPTION = "misbehaviour"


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


class Measurement(dict[str, float]):
    """Named numbers, with the findings behind them, most telling first. The first finding is a number too."""

    def __init__(self, values: Mapping[str, float], findings: Iterable[Finding] = ()) -> None:
        super().__init__(values)
        self.findings = tuple(findings)
        for first in self.findings[:1]:
            self[f"{_FIRST}{'surely' if first.certain else 'possibly'} {first.exception or _NO_EXCEPTION}"] = 1


def first_finding_in(name: str) -> tuple[bool, str | None] | None:
    """Whether it is certain and its exception, if this is the name that Measurement gives a first finding."""
    if not name.startswith(_FIRST):
        return None
    certainty, _, exception = name.removeprefix(_FIRST).partition(" ")
    return certainty == "surely", None if exception == _NO_EXCEPTION else exception
