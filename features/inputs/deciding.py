"""The search for deciding inputs: those that tell the reference from the programs near it.

Inputs that take every branch still miss a leap year's century, or a tie for first place. So the reference is given one
slip at a time (`mutants`), and each mutant that the chosen inputs do not kill is something that they never tried.

The search goes in rounds. Each makes a hundred or so inputs, by one move (`moves`) from a known input. All are watched
in the reference (`watching`), and the few that may kill a survivor are run on it. Three things steer the rounds.

- An input that makes a condition come out in a new way becomes a starting point, and the rarer what it does, the more
  moves start from it. That climbs a chain of `and` one condition at a time, as the fuzzer AFL does.
- Where a move changed one number and the gap in a comparison with it, the line through the two gaps gives the number
  that closes it. That finds the boundary of a computed value, as EvoSuite's branch distance does.
- Where computed values must meet, as the sides of a right triangle do, nothing points the way. If there are few
  numbers, all their small values are then tried in order.

A solver such as CrossHair's would do more, but takes seconds to start and would have to run in the sandbox. Hypothesis
needs the program in its own process, and a description of valid inputs, which no exercise has.

Some mutants do just what the reference does, and cannot be killed. So the search ends when rounds stop gaining. It is
bounded in runs and steps, and seeded, so an exercise always gets the same inputs.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import isfinite
from random import Random
from typing import NamedTuple

from misstep.features.inputs.candidates import Pool
from misstep.features.inputs.choose import covering
from misstep.features.inputs.moves import Move, Moves
from misstep.features.inputs.mutants import Mutant, Mutants
from misstep.features.inputs.parts import Parts
from misstep.features.inputs.probe import Probe, interleaved, spread_over
from misstep.features.inputs.properties import HAS_AN_ANSWER, KNOWN_WORD, MALFORMED, OF_CHARACTERS, Doubts
from misstep.features.inputs.watching import Sighting, Watcher
from misstep.features.judging.tests import Origin
from misstep.features.program.submission import Case

ROUNDS = 8
_INPUTS_IN_A_ROUND, _SWEPT_IN_A_ROUND, _MOST_SWEPT = 120, 250, 1000
_IDLE_ROUNDS = 2
_TRIES_FOR_A_MUTANT, _MOST_TRIES = 10, 150
_MOST_KEPT, _MOST_DOUBTS_LIFTED = 14, 2
_SLOWEST_START, _STEPS_WHEN_WATCHED = 1500, 4000
_STEPS_IN_ALL = 150_000
_MOST_SWEPT_NUMBERS, _FEW_MEETINGS = 3, 2
_LARGEST = 10**6
# A last `elif` that could have been `else` is no sign that its author expected anything else.
_NEEDING_A_BRANCH = frozenset({HAS_AN_ANSWER, KNOWN_WORD})


class Deciding(NamedTuple):
    """`probes` are added to the chosen ones, or take their place. With them, `killed` of the `mutants` die."""

    probes: Sequence[Probe] = ()
    killed: int = 0
    mutants: int = 0


@dataclass(frozen=True, eq=False)
class _Input:
    """One that came from the probe `start` by so many `moves`. The last was `move`, from `before`."""

    case: Case
    start: Probe
    doubts: Doubts = frozenset()
    moves: int = 0
    before: "_Input | None" = None
    move: Move | None = None


def deciding_inputs(pool: Pool, chosen: Sequence[Probe], rounds: int = ROUNDS) -> Deciding:
    """`chosen` are the inputs that the exercise has already, examples first."""
    quick = [probe for probe in chosen if probe.reference and probe.reference.steps < _SLOWEST_START]
    return _Search(pool, quick).run(rounds) if quick else Deciding()


class _Search:
    def __init__(self, pool: Pool, chosen: Sequence[Probe]) -> None:
        self._pool, self._reference, self._chosen = pool, pool.reference, chosen
        self._random = Random(pool.reference.program.source)
        self._mutants = Mutants(pool.reference)
        self._killers: dict[Mutant, list[Probe]] = {mutant: [] for mutant in self._mutants.each}
        self._seen: dict[Case, Sighting | None] = {}
        self._counts: Counter[Hashable] = Counter()
        self._starts: dict[_Input, frozenset[Hashable]] = {}
        self._moves: dict[Case, tuple[Parts, Moves]] = {}
        self._watched: list[Mutant] = []

    def run(self, rounds: int) -> Deciding:
        last_step = self._reference.steps_taken + _STEPS_IN_ALL
        ordinary = [probe for probe in self._chosen if probe.origin is not Origin.EDGE]
        for probe in spread_over(ordinary, lambda one: one.reference and one.reference.branches)[:3]:
            self._try([(mutant, probe) for mutant in self._survivors])  # most die here, and need no watching
        self._examine([_Input(probe.input, probe) for probe in ordinary])
        self._examine([_Input(probe.input, probe, probe.doubts) for probe in (*self._chosen, *self._pool.probes)])
        systematic, sweep, idle, aims = self._to_constants(), self._sweep(), 0, rounds
        for _ in range(rounds):
            if not self._survivors or not self._starts or self._reference.steps_taken > last_step:
                break
            if idle and self._needs_sweep and (swept := list(islice(sweep, _SWEPT_IN_A_ROUND))):
                inputs, idle = swept, idle - 1
            elif idle < _IDLE_ROUNDS:
                inputs, systematic = [*systematic, *self._at_random(_INPUTS_IN_A_ROUND - len(systematic) // 2)], []
            else:
                break
            progress = (len(self._survivors), len(self._counts))
            inputs = self._examine(inputs)
            while aims and (inputs := self._examine(self._to_boundaries(inputs))):
                aims -= 1
            idle = idle + 1 if progress == (len(self._survivors), len(self._counts)) else 0
        return self._result()

    @property
    def _survivors(self) -> list[Mutant]:
        """An edge case is no proof against a program, so the search goes on for a mutant that only those kill."""
        return [mutant for mutant, killers in self._killers.items() if all(one.doubts for one in killers)]

    def _try(self, pairs: Sequence[tuple[Mutant, Probe]]) -> None:
        for mutant, probe in self._mutants.kills(pairs) if pairs else ():
            self._killers[mutant].append(probe)

    def _examine(self, inputs: Sequence[_Input]) -> list[_Input]:
        """Watches the new ones, and tries the survivors on the most promising. Gives those that were answered."""
        inputs = list({one.case: one for one in reversed(inputs) if one.case not in self._seen}.values())[::-1]
        if not inputs or not (survivors := self._survivors):
            return []
        if survivors != self._watched:
            self._watcher, self._watched = Watcher(self._reference, survivors), survivors
        cases = [one.case for one in inputs]
        self._seen.update(zip(cases, self._watcher.watch(cases, _STEPS_WHEN_WATCHED), strict=False))
        answered = {one: seen for one in inputs if (seen := self._seen.get(one.case))}
        traits = {one: _traits(one, seen) for one, seen in answered.items()}
        for one in sorted(answered, key=lambda one: (len(one.doubts), one.moves)):
            if one.doubts <= OF_CHARACTERS and (not one.moves or not traits[one] <= self._counts.keys()):
                self._starts[one] = traits[one]
            if one.doubts <= OF_CHARACTERS:
                self._counts.update(traits[one])
        ranked = sorted(answered, key=lambda one: (len(one.doubts), self._commonness(traits[one]), one.moves))
        tries = []
        for mutant in survivors:
            least = min((len(probe.doubts) for probe in self._killers[mutant]), default=_MOST_DOUBTS_LIFTED + 1)
            likely = [one for one in ranked if mutant in answered[one].infected and len(one.doubts) < least]
            varied = spread_over(likely, lambda one: (one.doubts, traits[one]))
            tries.append([(mutant, one) for one in varied[:_TRIES_FOR_A_MUTANT]])
        pairs = interleaved(tries)[:_MOST_TRIES]
        probes = self._pool.answered({one.case: (one.start, one.doubts) for _, one in pairs if one.moves})
        found = ((mutant, probes.get(one.case) if one.moves else one.start) for mutant, one in pairs)
        self._try([(mutant, probe) for mutant, probe in found if probe and probe.outputs])
        return list(answered)

    def _commonness(self, traits: frozenset[Hashable]) -> int:
        """How many inputs share the rarest thing that one did."""
        return min(self._counts[trait] for trait in traits)

    def _moves_from(self, one: _Input) -> tuple[Parts, Moves]:
        if one.case not in self._moves:
            parts = self._pool.parts(one.case)
            self._moves[one.case] = parts, Moves(parts.values, self._reference.survey.constants, self._random)
        return self._moves[one.case]

    def _moved(self, one: _Input, move: Move) -> _Input:
        parts, moves = self._moves_from(one)
        doubts = parts.doubts_about(moves.held[move.path], move.value) | one.doubts
        return _Input(parts.case(move.made_in(parts.values)), one.start, doubts, one.moves + 1, one, move)

    def _to_constants(self) -> list[_Input]:
        """From the first input of each function. Left to chance, one member of a tuple could go untried."""
        firsts = {self._moves_from(one)[0].functions: one for one in reversed(self._starts)}.values()
        moves = [[(one, move) for move in group] for one in firsts for group in self._moves_from(one)[1].to_constants()]
        return [self._moved(*pair) for pair in interleaved(moves)[:_INPUTS_IN_A_ROUND]]

    def _at_random(self, count: int) -> list[_Input]:
        weights = [1 / self._commonness(traits) for traits in self._starts.values()]
        found: dict[Case, _Input] = {}
        for one in self._random.choices(list(self._starts), weights, k=3 * count):
            if len(found) < count and (move := self._moves_from(one)[1].at_random()):
                moved = self._moved(one, move)
                found.update({} if moved.case in self._seen else {moved.case: moved})
        return list(found.values())

    def _to_boundaries(self, inputs: Sequence[_Input]) -> list[_Input]:
        """On and beside each boundary that no input lies on and beside, from the few inputs that came nearest."""
        nearest: dict[int, list[tuple[float, _Input, Move]]] = {}
        for one in inputs:
            if not (one.before and one.move) or one.before.doubts - OF_CHARACTERS:
                continue
            old = self._moves_from(one.before)[1].numbers.get(one.move.path)
            before, after = self._seen.get(one.before.case), self._seen[one.case]
            if old is None or not before or not after:
                continue
            for comparison, gap in after.gaps.items():
                is_wanted = any(("side", comparison, side) not in self._counts for side in (-1, 0, 1))
                if is_wanted and (change := gap - before.gaps.get(comparison, gap)):
                    root = one.move.value - gap * (one.move.value - old) / change
                    if isfinite(root) and abs(root) <= _LARGEST:
                        move = Move(one.move.path, round(root) if isinstance(old, int) else round(root, 2))
                        nearest.setdefault(comparison, []).append((abs(gap), one, move))
        groups = []
        for found in nearest.values():
            by_number = spread_over(sorted(found, key=lambda near: near[0]), lambda near: near[2].path)
            # Once read back, an input may have another layout.
            aims = [(one, move) for _, one, move in by_number[:3] if move.path in self._moves_from(one)[1].numbers]
            groups.append([self._moved(one, beside) for one, move in aims for beside in _around(move)])
        return interleaved(groups)[:_INPUTS_IN_A_ROUND]

    @property
    def _needs_sweep(self) -> bool:
        reached = (place for place in self._watcher.equalities if ("outcome", place, False) in self._counts)
        return any(self._counts["outcome", place, True] <= _FEW_MEETINGS for place in reached)

    def _sweep(self) -> Iterator[_Input]:
        """All small values of the first input's numbers, the smallest first."""
        first = next(iter(self._starts))
        parts, moves = self._moves_from(first)
        if not 0 < len(moves.numbers) <= _MOST_SWEPT_NUMBERS:
            return
        largest = round(_MOST_SWEPT ** (1 / len(moves.numbers)))
        for numbers in sorted(product(range(1, largest + 1), repeat=len(moves.numbers)), key=max):
            values = parts.values
            for (path, old), number in zip(moves.numbers.items(), numbers, strict=True):
                values = Move(path, type(old)(number)).made_in(values)
            yield _Input(parts.case(values), first.start, first.doubts, 1)

    def _result(self) -> Deciding:
        """The fewest inputs that kill what can be killed, each with the origin that says how much it counts."""
        best: dict[Mutant, list[Probe]] = {}
        for mutant, killers in self._killers.items():
            killers = [probe for probe in killers if not probe.doubts & MALFORMED]
            least = min((len(probe.doubts) for probe in killers), default=0)
            best |= {mutant: [probe for probe in killers if len(probe.doubts) == least]} if killers else {}
        # What the reference would not need without such an input, its author wrote for it.
        needed = [killers[0] for mutant, killers in best.items() if mutant.omits]
        expected = {
            probe.case for probe in needed if not probe.doubts & _NEEDING_A_BRANCH or self._is_on_new_branch(probe)
        }
        known = Doubts().union(*(probe.doubts for probe in needed)) & OF_CHARACTERS
        probes = {probe.case: probe for killers in best.values() for probe in killers}
        for case, probe in probes.items():
            if probe.origin is Origin.EDGE and (case in expected or probe.doubts <= known):
                probes[case] = replace(probe, origin=Origin.SPECIAL)
        killed_by: dict[Case, set[Hashable]] = {case: set() for case in probes}
        for mutant, killers in best.items():
            counting = [probe for probe in killers if probes[probe.case].origin is not Origin.EDGE]
            for probe in counting or killers:
                killed_by[probe.case].add(mutant)
        chosen = {probe.case for probe in self._chosen}
        had = [probe for case, probe in probes.items() if case in chosen]
        added = covering(list(probes.values()), lambda probe: killed_by[probe.case], had)[:_MOST_KEPT]
        killed = set[Hashable]().union(*(killed_by[probe.case] for probe in (*had, *added)))
        added = [probe if probe.doubts else replace(probe, origin=Origin.DECIDING) for probe in added]
        promoted = [probe for probe in had if probe.origin is Origin.SPECIAL]
        return Deciding([*promoted, *added], len(killed), len(self._killers))

    def _is_on_new_branch(self, probe: Probe) -> bool:
        usual = (one.reference.branches for one in self._chosen if one.reference and not one.doubts)
        return probe.reference is not None and bool(probe.reference.branches.difference(*usual))


def _traits(one: _Input, seen: Sighting) -> frozenset[Hashable]:
    """What an input did, in enough detail that to do something new is a step towards some survivor."""
    sides = (("side", comparison, _side(gap)) for comparison, gap in seen.gaps.items())
    outcomes = (("outcome", *outcome) for outcome in seen.outcomes)
    return frozenset({("target", one.start.target), *sides, *outcomes})


def _side(gap: float) -> int:
    """0 on the boundary, 1 or -1 just past it, and else 2 or -2."""
    distance = 0 if not gap else 1 if abs(gap) <= 1 else 2
    return distance if gap > 0 else -distance


def _around(move: Move) -> list[Move]:
    step = 1 if isinstance(move.value, int) or abs(move.value) > 10 else 0.1
    return [Move(move.path, round(move.value + change, 2)) for change in (0, -step, step)]
