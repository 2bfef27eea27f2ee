"""What an analyser saw, kept beside its numbers so that a prediction can be explained."""

from dataclasses import dataclass

from misstep.features.causes.catalogue import CAUSE_IDS, Advice
from misstep.features.program.submission import Case

NAMED_EXCEPTIONS = frozenset(
    f"{name}Error" for name in ("Name", "Type", "UnboundLocal", "Key", "Index", "EOF", "Recursion", "Value", "Syntax")
)
"""Those that have feature columns of their own. The others share one."""


@dataclass(frozen=True)
class Finding:
    """One fault in a program.

    exception: the name of the exception that it raises; None for wrong output or a run that does not end.
    line: in the student's code, from 1.
    cause: an id in the catalogue of causes, such as "text-plus-number". Empty if no cause is known.
    message: what is wrong and what to do, for a beginner. It follows "line 4 " and never quotes the reference.
    certain: False if the fault needs a path or an input that may never occur.
    case, actual: the input that showed the fault (with the output expected), and what the program printed.
    check: the id or alias under which a model's column counts it.
    strict: it is a difference in output that some courses would mark, and others let pass.
    on_edge_case: it shows only on an input that the task may well rule out.
    on_varied_data: it shows only once an example's list or table is varied, which may break a promise of the task.
    """

    exception: str | None
    line: int | None
    cause: str
    message: str
    certain: bool = True
    case: Case | None = None
    actual: str | None = None
    check: str = ""
    strict: bool = False
    on_edge_case: bool = False
    on_varied_data: bool = False

    def __post_init__(self) -> None:
        if self.cause and self.cause not in CAUSE_IDS:
            raise ValueError(f"{self.cause!r} is not an id in the catalogue of causes")

    @classmethod
    def from_advice(
        cls,
        exception: str | None,
        line: int | None,
        advice: Advice,
        certain: bool = True,
        case: Case | None = None,
        actual: str | None = None,
    ) -> "Finding":
        """The way for an analyser to make a finding, so that its cause and wording come from the catalogue."""
        return cls(exception, line, advice.cause, advice.message, certain, case, actual, advice.check)
