"""Moves inputs to where the reference's comparisons change their result, as at `<=` against `<`.

A copy of the reference reports the two sides of each comparison. One number of an input is then moved, by the secant
method, until the sides meet. That finds the boundary of a computed value as well as that of the input itself.
"""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import isfinite

from misstep.features.engines.engine import Job, RunOptions
from misstep.features.inputs.probe import interleaved
from misstep.features.inputs.properties import is_number
from misstep.features.inputs.reference import Reference
from misstep.features.judging.running import run_in_exercise
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

_REPORTER = """\
_sides_seen = dict()
def _side(place, value):
    if place not in _sides_seen:
        _sides_seen[place] = True
        print("#side", place, repr(value)[:30], "#")
    return value
"""
_REPORT = re.compile(r"#side (\d+) (?:np\.\w+\()?(-?\d{1,15}(?:\.\d+)?(?:e-\d+)?)\)? #")
_NUMERIC_OPERATORS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_MOST_COMPARISONS, _MOST_NUMBERS, _MOST_SEARCHES, _ROUNDS = 24, 6, 20, 6
_LARGEST = 10**6
_STEPS, _BUDGET = 4000, 30_000
ON, _JUST_PAST, _FAR_PAST = 0, 1, 2

Gaps = dict[int, float]
"""For each comparison that a run reached, its left side less its right, the first time."""
Sides = frozenset[tuple[int, int]]
"""Comparisons, each with 0 if its sides were equal, 1 or -1 if they were nearly so, and else 2 or -2."""


@dataclass(frozen=True)
class Movable:
    """An input's numbers, and a way to make the input again with one of them changed."""

    numbers: Sequence[float]
    with_number: Callable[[int, float], Case]


@dataclass(frozen=True)
class _Search:
    """The last two values tried for one number of an input, with the gaps that they gave in one comparison."""

    start: Movable
    place: int
    comparison: int
    earlier: tuple[float, float]
    latest: tuple[float, float]

    @property
    def guess(self) -> float | None:
        """Where the line through the two meets zero. A whole number stays whole."""
        (old, old_gap), (new, gap) = self.earlier, self.latest
        if gap == old_gap:
            return None
        root = new - gap * (new - old) / (gap - old_gap)
        if not isfinite(root) or abs(root) > _LARGEST:
            return None
        return round(root) if isinstance(self.start.numbers[self.place], int) else round(root, 2)

    def case(self, number: float) -> Case:
        return self.start.with_number(self.place, number)


class Boundaries:
    """The comparisons of one reference."""

    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        tree = Program(reference.program.source).tree  # one of our own, since the reference's is shared
        assert tree is not None
        self._pairs = _add_reports(tree)
        self._program = Program(_REPORTER + ast.unparse(tree)) if self._pairs else None
        self._gaps: dict[Case, Gaps] = {}

    def sides(self, cases: Sequence[Case]) -> list[Sides]:
        self._measure(cases)
        return [frozenset((number, _side(gap)) for number, gap in self._gaps[case].items()) for case in cases]

    def search(self, cases: Sequence[Case], movable: Callable[[Case], Movable]) -> list[Case]:
        """New inputs, on and beside each boundary that these reach but do not lie on both sides of, and on."""
        reached = frozenset[tuple[int, int]]().union(*self.sides(cases))
        wanted = [
            number
            for number in range(len(self._pairs))
            if (number, ON) not in reached or len({side > 0 for one, side in reached if one == number and side}) < 2
        ]
        searches = self._first_steps(cases, wanted, movable)
        found: list[Case] = []
        for remaining in reversed(range(_ROUNDS)):
            guesses = [(search, guess) for search in searches if (guess := search.guess) is not None]
            self._measure([search.case(guess) for search, guess in guesses])
            searches = []
            for search, guess in guesses:
                gap = self._gaps[search.case(guess)].get(search.comparison)
                if not gap or guess == search.latest[0] or not remaining:
                    step = 1 if isinstance(guess, int) or abs(guess) > 10 else 0.1
                    found += [search.case(round(guess + change, 2)) for change in (0, -step, step)]
                else:
                    searches.append(replace(search, earlier=search.latest, latest=(guess, gap)))
        return [case for case in dict.fromkeys(found) if case not in cases]

    def _first_steps(
        self, cases: Sequence[Case], wanted: Sequence[int], movable: Callable[[Case], Movable]
    ) -> list[_Search]:
        """From the first and the nearest input to reach each boundary, searches in two numbers that bear on it."""
        pairs: list[tuple[int, Case]] = []
        for number in wanted:
            if distances := {case: abs(gap) for case in cases if (gap := self._gaps[case].get(number))}:
                first, nearest = next(iter(distances)), min(distances, key=distances.__getitem__)
                pairs += [(number, case) for case in dict.fromkeys((first, nearest))]
        starts = {case: movable(case) for case in dict.fromkeys(case for _, case in pairs)}
        nudged = {
            case: [start.with_number(place, value + 1) for place, value in enumerate(start.numbers[:_MOST_NUMBERS])]
            for case, start in starts.items()
        }
        self._measure([other for others in nudged.values() for other in others])
        groups = []
        for number, case in pairs:
            start, gap = starts[case], self._gaps[case][number]
            gaps = [self._gaps[other].get(number, gap) for other in nudged[case]]
            moving = [(place, start.numbers[place], new) for place, new in enumerate(gaps) if new != gap]
            groups.append([_Search(start, place, number, (old, gap), (old + 1, new)) for place, old, new in moving[:2]])
        return interleaved(groups)[:_MOST_SEARCHES]

    def _measure(self, cases: Sequence[Case]) -> None:
        new = [case for case in dict.fromkeys(cases) if case not in self._gaps]
        self._gaps.update({case: {} for case in new})
        if not new or self._program is None or self._program.tree is None:
            return
        reference, jobs = self._reference, [Job(case, _STEPS) for case in new]
        runs = run_in_exercise(reference.engine, self._program, reference.exercise, jobs, RunOptions(budget=_BUDGET))
        for case, run in zip(new, runs, strict=False):
            values = {int(place): float(value) for place, value in _REPORT.findall(run.transcript.marked)}
            self._gaps[case] = {
                number: values[left] - values[right]
                for number, (left, right) in enumerate(self._pairs)
                if left in values and right in values
            }


def _side(gap: float) -> int:
    distance = ON if not gap else _JUST_PAST if abs(gap) <= 1 else _FAR_PAST
    return distance if gap > 0 else -distance


def _add_reports(tree: ast.Module) -> list[tuple[int, int]]:
    """Wraps the sides of comparisons in calls that report them, and gives the two places of each comparison."""
    pairs: list[tuple[int, int]] = []
    place = 0
    for comparison in list(_telling_comparisons(tree, in_loop=False))[:_MOST_COMPARISONS]:
        sides: list[ast.expr] = []
        for side in (comparison.left, *comparison.comparators):
            pairs += [(place - 1, place)] if sides else []
            sides.append(ast.Call(ast.Name("_side", ast.Load()), [ast.Constant(place), side], []))
            place += 1
        comparison.left, *comparison.comparators = sides
    return pairs


def _telling_comparisons(node: ast.AST, in_loop: bool) -> Iterator[ast.Compare]:
    """In a loop, only those with a constant side. The others mostly end the loop, or break a tie."""
    if isinstance(node, ast.Compare) and all(isinstance(operator, _NUMERIC_OPERATORS) for operator in node.ops):
        constants = [side.value for side in (node.left, *node.comparators) if isinstance(side, ast.Constant)]
        if all(map(is_number, constants)) and (constants or not in_loop):
            yield node
    for child in ast.iter_child_nodes(node):
        yield from _telling_comparisons(child, in_loop or isinstance(node, _LOOPS))
