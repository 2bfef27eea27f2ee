"""A copy of the reference that tells, in one run, how near an input came to killing each mutant.

To run every mutant on every input would take seconds. But most slips change one expression, and can matter only on an
input for which that expression has another value. So the copy works out each mutant's expression beside its own, and
names those that differ; mutation testing calls them infected. It also tells how each condition came out, and how far
apart the sides of each comparison were. None of this is proof. It says which inputs are worth a real run.
"""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from misstep.features.engines.engine import End, Job
from misstep.features.inputs.mutants import Mutant
from misstep.features.inputs.reference import Reference
from misstep.features.program.compiler import QuietCompiler
from misstep.features.program.edit import spliced
from misstep.features.program.layout import Layout
from misstep.features.program.nodes import MUTATORS, called_name, method
from misstep.features.program.program import Program
from misstep.features.program.several_files import unparsed, with_opening
from misstep.features.program.submission import Case

_REPORTER = """\
_told = dict()
def _side(place, value):
    if -1 - place not in _told:
        _told[-1 - place] = True
        print("#side", place, repr(value)[:30], "#")
    return value
def _outcome(place, value):
    key = 2 * place + (1 if value is True else 0)
    if key not in _told:
        _told[key] = True
        print("#outcome", key, "#")
    return value
def _beside(value, mutants):
    for name, mutant in mutants:
        if name not in _told:
            try:
                is_same = bool(mutant() == value)
            except Exception:
                is_same = False
            if not is_same:
                _told[name] = True
                print("#infected", name, "#")
    return value
"""
_SIDE = re.compile(r"#side (\d+) (?:np\.\w+\()?(-?\d{1,15}(?:\.\d+)?(?:e-\d+)?)\)? #")
_OUTCOME, _INFECTED = re.compile(r"#outcome (\d+) #"), re.compile(r"#infected (\d+) #")
_ORDERS_AND_EQUALITIES = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_PURE_FUNCTIONS = frozenset(
    "abs all any bin bool chr divmod enumerate float int isinstance len list max min ord pow range reversed round "  # noqa: SIM905
    "set sorted str sum tuple zip".split()
)
_IMPURE_METHODS = MUTATORS | {"read", "readline", "readlines", "write"}
_NOT_VALUES = (ast.Starred, ast.Slice, ast.FormattedValue, ast.GeneratorExp, ast.Lambda)
_WITH_EFFECTS = (ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.Await)


class Sighting(NamedTuple):
    """What one input did in the reference.

    outcomes: each condition that it reached, by its number, with how it came out.
    gaps: for each comparison of numbers, its left side less its right, the first time.
    infected: the mutants that it may kill.
    """

    outcomes: frozenset[tuple[int, bool]]
    gaps: dict[int, float]
    infected: frozenset[Mutant]


class Watcher:
    """`equalities` has the numbers of the conditions that are true only where two computed values meet."""

    def __init__(self, reference: Reference, mutants: Sequence[Mutant]) -> None:
        self._reference, self._mutants = reference, mutants
        program = Program(reference.program.source)  # one of our own, since its tree is changed
        assert program.tree is not None
        layout = Layout(program)
        spans = {node: layout.span(node) for node in self._largest_pure_expressions(program.tree)}
        self._beside: dict[ast.AST, list[str]] = {}
        self._unwatched = set(mutants)
        for number, mutant in enumerate(mutants):
            first, last = min(one.start for one in mutant.splices), max(one.end for one in mutant.splices)
            for node, (start, end) in spans.items():
                if start <= first and last <= end:
                    moved = [(one.start - start, one.end - start, one.text) for one in mutant.splices]
                    text = f"('{number}', lambda: ({spliced(program.source[start:end], moved)}))"
                    if _expression(text):
                        self._beside.setdefault(node, []).append(text)
                        self._unwatched.discard(mutant)
        self._conditions = self._sides = 0
        self._pairs: list[tuple[int, int]] = []
        self.equalities: set[int] = set()
        self._with_reports(program.tree, None)
        self._program = Program(with_opening(unparsed(program.tree, program.files), _REPORTER))

    def watch(self, cases: Sequence[Case], steps: int) -> list[Sighting | None]:
        """None for an input that the reference does not answer. The list ends where the steps for a batch run out."""
        runs = self._reference.run_changed(self._program, [Job(case, steps) for case in cases])
        return [self._sighting(run.transcript.marked) if run.end is End.FINISHED else None for run in runs]

    def _sighting(self, output: str) -> Sighting:
        values = {int(place): float(value) for place, value in _SIDE.findall(output)}
        gaps = {
            number: values[left] - values[right]
            for number, (left, right) in enumerate(self._pairs)
            if left in values and right in values
        }
        outcomes = frozenset((int(key) // 2, int(key) % 2 == 1) for key in _OUTCOME.findall(output))
        infected = {self._mutants[int(number)] for number in _INFECTED.findall(output)}
        return Sighting(outcomes, gaps, frozenset(infected | self._unwatched))

    def _largest_pure_expressions(self, node: ast.AST) -> list[ast.expr]:
        """Those that can be worked out a second time with no harm. The larger, the more a difference in one says."""
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not isinstance(node, _NOT_VALUES)
        if isinstance(node, ast.expr) and is_read and all(map(self._is_pure, ast.walk(node))):
            return [node]
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return []
        return [found for child in ast.iter_child_nodes(node) for found in self._largest_pure_expressions(child)]

    def _is_pure(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call):
            return not isinstance(node, _WITH_EFFECTS)
        if name := method(node):
            return name not in _IMPURE_METHODS and name not in self._reference.survey.defined
        return called_name(node) in _PURE_FUNCTIONS

    def _with_reports(self, node: ast.AST, parent: ast.AST | None) -> ast.AST:
        if not isinstance(node, ast.JoinedStr):
            for name, value in ast.iter_fields(node):
                if isinstance(value, list):
                    value[:] = [self._with_reports(one, node) if isinstance(one, ast.AST) else one for one in value]
                elif isinstance(value, ast.AST):
                    setattr(node, name, self._with_reports(value, node))
        if not isinstance(node, ast.expr):
            return node
        reported = node
        if isinstance(node, ast.Compare) and all(isinstance(one, _ORDERS_AND_EQUALITIES) for one in node.ops):
            self._report_sides(node)
        is_tested = isinstance(parent, ast.BoolOp) or getattr(parent, "test", None) is node
        if isinstance(node, ast.Compare) or (isinstance(node, ast.Call) and is_tested):
            reported = _call("_outcome", ast.Constant(self._conditions), node)
            self._conditions += 1
        if mutants := _expression(f"[{', '.join(self._beside[node])}]") if node in self._beside else None:
            reported = _call("_beside", reported, mutants)
        return reported

    def _report_sides(self, comparison: ast.Compare) -> None:
        sides = [comparison.left, *comparison.comparators]
        if isinstance(comparison.ops[0], ast.Eq) and not any(isinstance(side, ast.Constant) for side in sides):
            self.equalities.add(self._conditions)
        places = range(self._sides, self._sides + len(sides))
        self._pairs += [(place - 1, place) for place in places[1:]]
        self._sides = places.stop
        comparison.left, *comparison.comparators = (
            _call("_side", ast.Constant(place), side) for place, side in zip(places, sides, strict=True)
        )


def _call(function: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function, ast.Load()), list(arguments), [])


def _expression(text: str) -> ast.expr | None:
    try:
        return QuietCompiler().parse_expression(text)
    except SyntaxError:
        return None
