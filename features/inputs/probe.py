"""One input for an exercise, with where it came from and what the reference made of it."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain, zip_longest
from typing import TypeVar

from misstep.features.engines.engine import Run
from misstep.features.engines.transcript import Transcript
from misstep.features.inputs.properties import Doubts
from misstep.features.judging.trials import steps_allowed
from misstep.features.program.submission import Case

_T = TypeVar("_T")


class Origin(StrEnum):
    """Where an input came from, most trustworthy first."""

    GIVEN = "given examples"
    STATEMENT = "statement examples"
    VARIATION = "variations"
    MADE_UP = "made-up inputs"
    SPECIAL = "special cases"
    """Edge cases for which the reference has a branch of their own, so its author had them in mind."""
    EDGE = "edge cases"
    OWN = "own inputs"
    """Guessed from the student's program, when the exercise gives nothing to go by."""

    @property
    def is_example(self) -> bool:
        return self in (Origin.GIVEN, Origin.STATEMENT)


@dataclass(frozen=True)
class Probe:
    """An input, and what is known of it.

    outputs: every output that counts as right; empty if none is known.
    doubts: the examples' properties that it breaks.
    sides: how it stands to the boundaries of the reference's comparisons, where that was measured.
    is_spare: made up beside an example that could be varied, so worth keeping only where it covers more.
    target: the function or class that a made-up test calls.
    is_optional: the exercise may not ask for that target, so a program that lacks it is spared the input.
    """

    case: Case
    origin: Origin
    outputs: tuple[Transcript, ...] = ()
    reference: Run | None = None
    doubts: Doubts = frozenset()
    sides: frozenset[tuple[int, int]] = frozenset()
    is_spare: bool = False
    target: str = ""
    is_optional: bool = False

    @classmethod
    def answered(cls, case: Case, origin: Origin, run: Run, doubts: Doubts = frozenset()) -> "Probe":
        """The probe that expects what the reference wrote in this run. With any doubt, it is an edge case."""
        return cls(
            replace(case, expected=run.output), Origin.EDGE if doubts else origin, (run.transcript,), run, doubts
        )

    @property
    def input(self) -> Case:
        return replace(self.case, expected="")

    @property
    def steps(self) -> int:
        return steps_allowed(self.reference, is_test=self.origin.is_example)


def interleaved(groups: Iterable[Iterable[_T]]) -> list[_T]:
    """The first of each group, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def spread_over(probes: Iterable[Probe], kind: Callable[[Probe], Hashable]) -> list[Probe]:
    """One of each kind in turn."""
    groups: dict[Hashable, list[Probe]] = {}
    for probe in probes:
        groups.setdefault(kind(probe), []).append(probe)
    return interleaved(groups.values())
