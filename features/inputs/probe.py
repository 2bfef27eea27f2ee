"""One input for an exercise, while the inputs are being made and chosen."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import TypeVar

from misstep.features.engines.engine import Run
from misstep.features.engines.transcript import Transcript
from misstep.features.inputs.properties import MADE_AS_EDGE, TOO_FEW, Doubts
from misstep.features.judging.tests import Origin, Test
from misstep.features.program.submission import Case

_T = TypeVar("_T")


@dataclass(frozen=True)
class Probe(Test):
    """A test that may be chosen for the dry run, and what speaks for and against choosing it.

    doubts: the examples' properties that it breaks.
    is_spare: made up beside an example that could be varied, so worth keeping only where it covers more.
    target: the function or class that a made-up test calls.
    is_optional: the exercise may not ask for that target, so a program that lacks it is spared the input.
    """

    doubts: Doubts = frozenset()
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
    def is_smallest(self) -> bool:
        """Whether it is an edge case only for holding an empty or single collection, and has an answer."""
        return bool(self.doubts & TOO_FEW) and self.doubts <= {*TOO_FEW, MADE_AS_EDGE}

    def expecting(self, output: Transcript | None) -> "Probe":
        """With None, any output will do."""
        case = replace(self.case, expected=output.plain if output else "")
        return replace(self, case=case, outputs=(output,) if output else ())


def interleaved(groups: Iterable[Iterable[_T]]) -> list[_T]:
    """The first of each group, then the second of each, and so on."""
    return [item for item in chain.from_iterable(zip_longest(*groups)) if item is not None]


def spread_over(items: Iterable[_T], kind: Callable[[_T], Hashable]) -> list[_T]:
    """One of each kind in turn."""
    groups: dict[Hashable, list[_T]] = {}
    for item in items:
        groups.setdefault(kind(item), []).append(item)
    return interleaved(groups.values())
