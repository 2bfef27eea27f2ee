"""Inputs a few moves away from an exercise's own. They reach further, but the task may rule some of them out."""

from collections.abc import Sequence
from random import Random

from misstep.features.inputs.candidates import Pool
from misstep.features.inputs.moves import Moves
from misstep.features.inputs.probe import Probe
from misstep.features.program.submission import Case

_WALKS, _MOST_MOVES = 100, 5


def walked_inputs(pool: Pool, chosen: Sequence[Probe]) -> list[Probe]:
    """The new ones that the reference answers, at the ends of short seeded walks from ordinary inputs."""
    random, known = Random(0), {probe.input: probe for probe in (*chosen, *pool.probes)}
    starts = [probe for probe in known.values() if probe.reference and not probe.doubts]
    ends = {_walked(pool, start.input, random): start for start in random.choices(starts, k=_WALKS * bool(starts))}
    answered = pool.answered({case: (start, frozenset()) for case, start in ends.items() if case not in known})
    return [probe for probe in answered.values() if not probe.doubts]


def _walked(pool: Pool, case: Case, random: Random) -> Case:
    """After a few moves, none of which breaks what the examples promise."""
    for _ in range(random.randint(1, _MOST_MOVES)):
        parts = pool.parts(case)
        moves = Moves(parts.values, pool.reference.survey.constants, random)
        if (move := moves.at_random()) and not parts.doubts_about(moves.held[move.path], move.value):
            case = parts.case(move.made_in(parts.values))
    return case
