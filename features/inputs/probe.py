"""One input for an exercise, while the inputs are being made and chosen."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import TypeVar

from misstep.features.engines.engine import Run
from misstep.features.inputs.properties import Doubts
from misstep.features.judging.tests import Origin, Test
from misstep.features.program.submission import Case

_T = TypeVar("_T")


@dataclass(frozen=True)
class Probe(Test):
    """A test that may be chosen for the dry run, and what speaks for and against choosing it.

    doubts: the examples' properties that it breaks.
    sides: how it stands to the boundaries of the reference's comparisons, where that was measured.
    is_spare: made up beside an example that could be varied, so worth keeping only where it covers more.
    target: the function or class that a made-up test calls.
    is_optional: the exercise may not ask for that target, so a program that lacks it is spared the input.
    """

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


def interleaved(groups: Iterable[Iterable[_T]]) -> list[_T]:
    """The first of each group, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def spread_over(probes: Iterable[Probe], kind: Callable[[Probe], Hashable]) -> list[Probe]:
    """One of each kind in turn."""
    groups: dict[Hashable, list[Probe]] = {}
    for probe in probes:
        groups.setdefault(kind(probe), []).append(probe)
    return interleaved(groups.values())
