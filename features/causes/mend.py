"""What to change: an edit that was run, and that helped."""

from dataclasses import dataclass
from enum import StrEnum

from misstep.features.causes.catalogue import Advice


class Effect(StrEnum):
    """What the runs of an edited program showed."""

    PASSES = "passes"
    """It is right on every input that was tried."""
    MENDS_INPUT = "mends this input"
    """It is right on the input that it failed, but still wrong on some other."""
    RUNS = "runs"
    """It runs to its end on that input, whose right output is not known."""
    REMOVES_ERROR = "removes this error"
    """It gets past the exception, but is still wrong on that input."""


_RESERVATIONS = {
    Effect.MENDS_INPUT: ", which mends this input but not every other",
    Effect.REMOVES_ERROR: ", which gets past this error, though something else is wrong too",
}


@dataclass(frozen=True)
class Mend:
    """line: where the mistake is, which need not be where the program crashed.
    mistake: names it, and quotes only what the student wrote. So it gives no answer away.
    instruction: what to do, with the new code in backticks. It is the answer, and may hold a part of the reference.
    """

    line: int
    mistake: Advice
    instruction: str
    effect: Effect

    @property
    def advice(self) -> str:
        """The instruction, and what it leaves undone."""
        return self.instruction + _RESERVATIONS.get(self.effect, "")
