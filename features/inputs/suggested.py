"""Inputs that a student's own program suggests: those on which it decides something that the reference does not."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from misstep.features.inputs.candidates import Pool
from misstep.features.inputs.moves import Moves, paths_in
from misstep.features.inputs.probe import Probe, interleaved
from misstep.features.inputs.properties import Doubts, is_number
from misstep.features.inputs.survey import Constants
from misstep.features.judging.tests import Origin

_MOST_INPUTS, _MOST_STARTS = 8, 2
_UNEXPECTED = frozenset({"a value that only the program tests for"})


def foreign_constants(own: Constants, references: Constants) -> Constants:
    """What a program tests for and the reference does not. Every suite tries the smallest numbers already."""
    return Constants(
        tuple(number for number in own.numbers if number not in references.numbers and abs(number) > 1),
        tuple(divisor for divisor in own.divisors if divisor not in references.divisors),
        tuple(text for text in own.texts if text not in references.texts),
        own.tests_for_ties and not references.tests_for_ties,
    )


def suggested_inputs(pool: Pool, probes: Sequence[Probe], constants: Constants) -> list[Probe]:
    """Each brings one value of an ordinary input to one of these constants.

    A program may guard against what the task rules out, such as an age of 150. So a number beyond those of the
    ordinary inputs, or a letter that none holds, makes an edge case.
    """
    ordinary = [(probe, pool.parts(probe.input)) for probe in probes if probe.reference and not probe.doubts]
    starts = {parts.functions: (probe, parts) for probe, parts in reversed(ordinary)}
    beside = replace(constants, numbers=tuple(one + step for step in (0, 1, -1) for one in constants.numbers))
    known, cases = {probe.input for probe in probes}, []
    for start, parts in list(starts.values())[::-1][:_MOST_STARTS]:
        moves = Moves(parts.values, beside, Random(0))
        alike = [other.values for _, other in ordinary if other.functions == parts.functions]
        for move in interleaved(islice(moves.to_constants(), _MOST_INPUTS))[: 2 * _MOST_INPUTS]:
            if (case := parts.case(move.made_in(parts.values))) not in known:
                shown = [one for values in alike for _, one in paths_in(values[move.path[0] :][:1])]
                doubts = parts.doubts_about(moves.held[move.path], move.value) | _beyond(move.value, shown)
                cases.append((case, start, doubts))
    cases.sort(key=lambda one: len(one[2]))
    found = pool.answered({case: (start, doubts) for case, start, doubts in cases[:_MOST_INPUTS]}).values()
    return [probe if probe.doubts else replace(probe, origin=Origin.SUGGESTED) for probe in found]


def _beyond(value: float | str, shown: Sequence[Any]) -> Doubts:
    """`shown` is all that the ordinary inputs hold in the same argument or line."""
    if isinstance(value, str):
        is_usual = set(value) <= set("".join(one for one in shown if isinstance(one, str)))
    else:
        numbers = list(filter(is_number, shown))
        is_usual = bool(numbers) and min(numbers) <= value <= max(numbers)
    return frozenset() if is_usual else _UNEXPECTED
