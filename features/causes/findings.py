"""What an analyser saw, kept beside its numbers so that a prediction can be explained."""

from dataclasses import dataclass

from misstep.features.causes.catalogue import Advice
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
    advice: its cause and named values, from `advise`. For another cause, use `replace(finding, advice=...)`.
    certain: False if the fault needs a path or an input that may never occur.
    case, actual: the input that showed the fault (with the output expected), and what the program printed.
    strict: it is a difference in output that some courses would mark, and others let pass.
    on_edge_case: it shows only on an input that the task may well rule out.
    on_varied_data: it shows only once an example's list or table is varied, which may break a promise of the task.
    """

    exception: str | None
    line: int | None
    advice: Advice
    certain: bool = True
    case: Case | None = None
    actual: str | None = None
    strict: bool = False
    on_edge_case: bool = False
    on_varied_data: bool = False

    @property
    def cause(self) -> str:
        return self.advice.cause

    @property
    def message(self) -> str:
        return self.advice.message
