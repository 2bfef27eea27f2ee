"""Picks from many candidates the few inputs that every submission is run on."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from misstep.features.inputs.probe import Probe, spread_over
from misstep.features.inputs.properties import MALFORMED, TOO_FEW
from misstep.features.judging.tests import Origin


class _Quota(NamedTuple):
    ordinary: int
    special: int
    edge: int


_CALLS, _TEXTS = _Quota(13, 3, 6), _Quota(9, 2, 4)
_STEPS_OF_ORDINARY, _STEPS_OF_OTHERS = 1500, 400
_RUNS_OF_A_SLOW_REFERENCE = 3
_MOST_VERDICTS = 4


def choose(examples: Sequence[Probe], candidates: Sequence[Probe]) -> list[Probe]:
    """Ordinary inputs that cover the reference, then special cases, then other edge cases."""
    quota = _CALLS if any(probe.case.call for probe in candidates) else _TEXTS
    ordinary = [probe for probe in candidates if probe.origin is not Origin.EDGE]
    edges = sorted((probe for probe in candidates if probe.origin is Origin.EDGE), key=lambda probe: len(probe.doubts))
    verdicts = _verdicts(candidates)

    def path(probe: Probe) -> set[Hashable]:
        return {*_branches(probe), *({_answer(probe)} & verdicts)}

    spread = spread_over([p for p in ordinary if not p.is_spare], lambda probe: (probe.target, frozenset(path(probe))))
    ranked = _distinct(covering(ordinary, path, examples), spread, ordinary)
    usual_steps = min((_steps(probe) for probe in (*examples, *ordinary) if probe.reference), default=0)
    steps = _STEPS_OF_ORDINARY + _RUNS_OF_A_SLOW_REFERENCE * usual_steps
    chosen = _within(ranked, quota.ordinary, steps)
    well_formed = [probe for probe in edges if not probe.doubts & MALFORMED]
    special = _within(covering(well_formed, path, [*examples, *ordinary]), quota.special, _STEPS_OF_OTHERS)
    others = [probe for probe in edges if probe not in special]
    spread = spread_over(others, lambda probe: (probe.target, probe.doubts, frozenset(path(probe))))
    # Many programs take a first item for granted, so each function meets the smallest collections that it can.
    smallest = covering(others, lambda probe: {(probe.target, doubt) for doubt in probe.doubts & TOO_FEW}, ())
    ranked = _distinct(smallest, covering(others, path, [*examples, *ordinary, *special])[: quota.special], spread)
    return [
        *chosen,
        *(replace(probe, origin=Origin.SPECIAL) for probe in special),
        *_within(ranked, quota.edge, _STEPS_OF_OTHERS),
    ]


def covering(probes: Sequence[Probe], coverage: Callable[[Probe], set[Hashable]], had: Iterable[Probe]) -> list[Probe]:
    """Probes that together cover all that any does, beyond what is `had`: each time the one that adds most."""
    covered = set[Hashable]().union(*map(coverage, had))
    remaining = [(probe, coverage(probe)) for probe in probes]
    chosen = []
    while remaining := [(probe, covers - covered) for probe, covers in remaining if covers - covered]:
        probe, covers = max(remaining, key=lambda pair: (-len(pair[0].doubts), len(pair[1])))
        chosen.append(probe)
        covered |= covers
    return chosen


def _distinct(*groups: Iterable[Probe]) -> list[Probe]:
    return list({probe.case: probe for group in groups for probe in group}.values())


def _within(probes: Sequence[Probe], count: int, steps: int) -> list[Probe]:
    """The first few, until the reference has taken this many steps on them."""
    kept = []
    for probe in probes[:count]:
        if steps > 0:
            kept.append(probe)
            steps -= _steps(probe)
    return kept


def _verdicts(candidates: Sequence[Probe]) -> set[str]:
    """The answers, if they are as few as yes and no. Each is then worth covering, like a branch."""
    answers = {_answer(probe) for probe in candidates}
    words = {answer for answer in answers if answer.isalpha()}
    return next((group for group in (answers, words) if len(group) <= _MOST_VERDICTS), set())


def _steps(probe: Probe) -> int:
    return probe.reference.steps if probe.reference else 0


def _branches(probe: Probe) -> frozenset[int]:
    return probe.reference.branches if probe.reference else frozenset()


def _answer(probe: Probe) -> str:
    return probe.reference.transcript.answer.strip("'") if probe.reference else ""
