"""What an analyser saw, kept beside its numbers so that a prediction can be explained."""

from dataclasses import dataclass, field, replace

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.causes.mend import Mend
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
    advice: what happened: its cause and named values, from `advise`.
    certain: False if the fault needs a path or an input that may never occur.
    case, actual: the input that showed the fault (with the output expected), and what the program printed.
    strict: it is a difference in output that some courses would mark, and others let pass.
    on_edge_case: it shows only on an input that the task may well rule out.
    on_varied_data: it shows only once an example's list or table is varied, which may break a promise of the task.
    complaint: the exception's own message, which may quote a hidden test.
    mend: the mistake behind it and what to change, if an edit was run and helped. A wrong answer then has its line.
    raised_in_test: a test's own line raised the exception, so `line` is that of the mend.

    Each sentence below follows "line 4 ", or "the program " if there is no line.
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
    complaint: str = field(default="", compare=False)
    mend: Mend | None = None
    raised_in_test: bool = False

    @property
    def cause(self) -> str:
        """An exception's is its kind. A wrong answer's is the mistake behind it, where that is known."""
        return (self.mend.mistake if self.mend and not self.exception else self.advice).cause

    @property
    def happened(self) -> str:
        return self.advice.without_hint().message

    @property
    def message(self) -> str:
        """What happened, and the mistake. It holds no new code, so a student's page may show it."""
        if self.mend is None:
            is_unproved = (
                self.exception and not self.certain and self.case is None and " may " not in f" {self.happened}"
            )
            return f"probably {self.advice.message}" if is_unproved else self.advice.message
        mistake = self.mend.mistake.without_hint().message
        if not self.exception:
            return mistake
        if self.raised_in_test:
            return f"{mistake} (the test fails with {self.exception})"
        return f"{self.happened}; {'it' if self.mend.line == self.line else f'line {self.mend.line}'} {mistake}"

    @property
    def message_with_change(self) -> str:
        return f"{self.message}: {self.mend.advice}" if self.mend else self.message

    def with_mend(self, mend: Mend) -> "Finding":
        """A crash keeps its own line, if it has one."""
        in_test = bool(self.exception and not self.line) or self.raised_in_test
        line = self.line if self.exception and not in_test else mend.line
        return replace(self, mend=mend, line=line, raised_in_test=in_test)

    def without_values(self, known_text: str) -> "Finding":
        """For a run that students may not see. See `Advice.without_values`."""
        if self.advice.cause == "fails-test-assertion" and self.advice.variant != "described":
            return replace(self, advice=advise("fails-test-assertion"), complaint="")
        return replace(self, advice=self.advice.without_values(known_text), complaint="")
