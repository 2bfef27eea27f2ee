"""Tests and branches that run, but almost surely do not do what was intended."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import combinations

from misstep.features.defects.checks import Checks
from misstep.features.defects.outline import cached_per_snippet
from misstep.features.defects.snippet import Snippet, cached_per_variable
from misstep.features.program.nodes import EXITS, form_of, last_name, literal, method, same, unparsed

check = Checks()

_BRANCHES = (ast.If, ast.While, ast.IfExp, ast.Assert)
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_MOST_OPERANDS = 6  # every pair of them is compared
_EXACT_FRACTION = 1 / 64  # a float holds its multiples exactly


def wants_largest(name: str) -> bool | None:
    """Whether a name mentions a maximum or a minimum; None if neither or both."""
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))
    large = bool(words & {"max", "maximum", "largest", "larger", "biggest", "highest"})
    small = bool(words & {"min", "minimum", "smallest", "smaller", "lowest"})
    return None if large == small else large


def _is_condition(snippet: Snippet, node: ast.AST) -> bool:
    parent = snippet.parent[node]
    if isinstance(parent, ast.BoolOp) or (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)):
        return _is_condition(snippet, parent)
    return isinstance(parent, _BRANCHES) and parent.test is node


def _comparison_with_number(node: ast.expr) -> tuple[ast.expr, type[ast.cmpop], float] | None:
    """The subject, operator and number of a test such as `x > 3`."""
    match node:
        case ast.Compare(left=subject, ops=[operator], comparators=[limit]) if isinstance(
            number := literal(limit), int | float
        ):
            return subject, type(operator), number
    return None


@check(ast.Compare, "identity-of-literal")
def _identity_of_literal(snippet: Snippet, node: ast.Compare) -> object:
    if not isinstance(node.ops[0], ast.Is | ast.IsNot):
        return False
    sides = (node.left, node.comparators[0])
    return any(
        isinstance(one, ast.List | ast.Dict | ast.Set | ast.Tuple) or type(literal(one)) in (int, float, str, bytes)
        for one in sides
    )


@check(ast.Compare, "float-equality")
def _float_equality(snippet: Snippet, node: ast.Compare) -> object:
    sides = [node.left, node.comparators[0]]
    if not isinstance(node.ops[0], ast.Eq | ast.NotEq) or any(
        last_name(snippet.value(one)) in ("round", "approx") for one in sides
    ):
        return False
    is_inexact = any(
        isinstance(number := literal(snippet.value(one)), float) and number % _EXACT_FRACTION for one in sides
    )
    is_summed = any(isinstance(one, ast.Name) and _is_stepped_by_decimals(snippet, one) for one in sides)
    return is_summed or (
        is_inexact
        and any(
            isinstance(snippet.value(one), ast.BinOp) or snippet.called(snippet.value(one)) == "sum" for one in sides
        )
    )


@cached_per_variable
def _is_stepped_by_decimals(snippet: Snippet, name: ast.Name) -> bool:
    steps = (snippet.parent[binding] for binding in snippet.bindings(name))
    return any(isinstance(one, ast.AugAssign) and isinstance(literal(one.value), float) for one in steps)


@check(ast.Compare, "compared-with-nan")
def _compared_with_nan(snippet: Snippet, node: ast.Compare) -> object:
    other = node.comparators[0]
    is_nan = snippet.name(other) in ("math.nan", "numpy.nan", "np.nan") or (
        last_name(other) == "float" and unparsed(other).lower() == "float('nan')"
    )
    return isinstance(node.ops[0], ast.Eq | ast.NotEq) and is_nan


@check((ast.Compare, ast.BoolOp, ast.Assign), "same-on-both-sides")
def _same_on_both_sides(snippet: Snippet, node: ast.AST) -> object:
    match node:
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            if isinstance(operator, ast.NotEq) and snippet.source_has("(?i)nan"):  # the old test for NaN
                return False
        case ast.BoolOp(values=[left, right]) | ast.Assign(targets=[left], value=right):
            pass
        case _:
            return False
    return same(left, right) and not snippet.has(left, ast.Call) and not isinstance(snippet.scope(node), ast.ClassDef)


@check(ast.BoolOp, "constant-in-or", "constant-in-condition")
def _constant_in_condition(snippet: Snippet, node: ast.BoolOp) -> object:
    """A constant that comes first. Flow analysis finds one that follows a comparison."""
    first, last = node.values[0], node.values[-1]
    in_comparison = isinstance(snippet.parent[node], ast.Compare) and literal(first) is not ...
    return in_comparison or (type(literal(first)) in (str, int) and isinstance(last, ast.Compare))


@check(ast.BoolOp, "settled-condition")
def _settled_condition(snippet: Snippet, node: ast.BoolOp) -> object:
    is_and = isinstance(node.op, ast.And)
    for one, other in combinations(
        [value for value in node.values[:_MOST_OPERANDS] if isinstance(value, ast.Compare)], 2
    ):
        if not same(one.left, other.left) or ... in (literal(one.comparators[0]), literal(other.comparators[0])):
            continue
        if all(isinstance(test.ops[0], ast.Eq if is_and else ast.NotEq) for test in (one, other)):
            return True
        bounds = [bound for bound in map(_comparison_with_number, (one, other)) if bound]
        floors = [number for _, operator, number in bounds if operator in (ast.Gt, ast.GtE)]
        ceilings = [number for _, operator, number in bounds if operator in (ast.Lt, ast.LtE)]
        if floors and ceilings and (floors[0] > ceilings[0] if is_and else floors[0] < ceilings[0]):
            return True
    return False


@check(ast.Compare, "settled-condition", "settled-length-test")
def _settled_length_test(snippet: Snippet, node: ast.Compare) -> object:
    bound = _comparison_with_number(node)
    return bound and snippet.called(bound[0]) == "len" and bound[1] in (ast.GtE, ast.Lt) and bound[2] == 0


@check(_BRANCHES, "always-true-test")
def _always_true_test(snippet: Snippet, node: ast.If) -> object:
    test = node.test.operand if isinstance(node.test, ast.UnaryOp) else node.test
    is_text = isinstance(node, ast.Assert) and isinstance(literal(test), str)
    is_method = isinstance(test, ast.Attribute) and re.fullmatch(
        "is(digit|alpha|alnum|upper|lower|space|numeric)|strip", test.attr
    )
    return is_text or is_method or (isinstance(test, ast.Tuple) and test.elts)


@check(ast.Compare, "function-not-called", "method-not-called")
def _method_not_called(snippet: Snippet, node: ast.Compare) -> object:
    is_method = isinstance(node.left, ast.Attribute) and node.left.attr in ("lower", "upper", "strip", "casefold")
    return is_method and isinstance(literal(node.comparators[0]), str) and last_name(node.left)


@check(ast.Call, "position-as-condition")
def _position_as_condition(snippet: Snippet, call: ast.Call) -> object:
    bound = _comparison_with_number(parent) if isinstance(parent := snippet.parent[call], ast.Compare) else None
    return method(call) == "find" and (_is_condition(snippet, call) or (bound and bound[1:] == (ast.Gt, 0)))


@check(ast.If, "branch-never-taken")
def _branch_never_taken(snippet: Snippet, node: ast.If) -> object:
    return _shadowed_branches(snippet).get(node)


@cached_per_snippet
def _shadowed_branches(snippet: Snippet) -> dict[ast.If, ast.If]:
    """For each `if`, the first later branch of its chain whose test implies its own."""
    shadowed: dict[ast.If, ast.If] = {}
    chains: dict[ast.AST, _EarlierTests] = {}
    for branch in snippet.index.all(ast.If):
        if earlier := chains.pop(branch, None):
            for part in _conjuncts(branch.test):
                for one in earlier.take_implied(part):
                    shadowed.setdefault(one, branch)
        following = snippet.following(branch) if isinstance(branch.body[-1], EXITS) else None
        later = branch.orelse or ([following] if following else [])
        if len(later) == 1 and isinstance(later[0], ast.If):
            chains[later[0]] = earlier or _EarlierTests()
            chains[later[0]].add(snippet, branch)
    return shadowed


def _conjuncts(test: ast.expr) -> list[ast.expr]:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return [part for value in test.values for part in _conjuncts(value)]
    return [test]


class _EarlierTests:
    """The branches of a chain so far, filed by what they test, so that a new test meets only its like."""

    def __init__(self) -> None:
        self._equal: defaultdict[object, list[ast.If]] = defaultdict(list)
        self._limits: defaultdict[object, list[tuple[float, int, ast.If]]] = defaultdict(list)
        self._divisors: defaultdict[object, dict[int, list[ast.If]]] = defaultdict(dict)

    def add(self, snippet: Snippet, branch: ast.If) -> None:
        if not snippet.has(branch.test, ast.Call):
            self._equal[form_of(branch.test)].append(branch)
        if floor := _lower_limit(branch.test):
            heappush(self._limits[floor[0]], (floor[1], branch.lineno, branch))
        if (multiple := _multiple(branch.test)) and multiple[1]:
            self._divisors[multiple[0]].setdefault(multiple[1], []).append(branch)

    def take_implied(self, test: ast.expr) -> Iterator[ast.If]:
        yield from self._equal.pop(form_of(test), ())
        if floor := _lower_limit(test):
            limits = self._limits[floor[0]]
            while limits and limits[0][0] < floor[1]:
                yield heappop(limits)[2]
        if multiple := _multiple(test):
            divisors, number = self._divisors[multiple[0]], multiple[1]
            for divisor in [one for one in divisors if number % one == 0]:
                yield from divisors.pop(divisor)


def _lower_limit(test: ast.expr) -> tuple[object, float] | None:
    """What `x > 3` is about, and its limit. `x < 3` is read as `-x > -3`."""
    if (bound := _comparison_with_number(test)) and bound[1] in _ORDERINGS:
        sign = 1 if bound[1] in (ast.Gt, ast.GtE) else -1
        return (sign, form_of(bound[0])), sign * bound[2]
    return None


def _multiple(test: ast.expr) -> tuple[object, int] | None:
    """What `x % 3 == 0` is about, and its divisor."""
    match _comparison_with_number(test):
        case ast.BinOp(op=ast.Mod(), left=subject, right=right), ast.Eq, 0 if isinstance(
            divisor := literal(right), int
        ):
            return form_of(subject), divisor
    return None


@check((ast.If, ast.IfExp), "equal-branches")
def _equal_branches(snippet: Snippet, node: ast.If | ast.IfExp) -> object:
    is_last_of_chain = snippet.is_in(node, "orelse")
    return not is_last_of_chain and same(node.body, node.orelse)


@check(ast.Return, "parity-reversed")
def _parity_reversed(snippet: Snippet, node: ast.Return) -> object:
    named = re.fullmatch("(?:is_?|check_)(even|odd)", getattr(snippet.scope(node), "name", "").lower())
    match _comparison_with_number(node.value) if named and node.value else None:
        case (ast.BinOp(op=ast.Mod(), right=ast.Constant(value=2)), operator, remainder) if named and operator in (
            ast.Eq,
            ast.NotEq,
        ):
            tests_for_even = (operator is ast.Eq) == (remainder == 0)
            return tests_for_even != (named[1] == "even")
    return False


@check(ast.Compare, "digits-compared-as-text")
def _digits_compared_as_text(snippet: Snippet, node: ast.Compare) -> object:
    def is_digits(side: ast.expr) -> bool:
        return snippet.called(side) == "input" or (
            isinstance(text := literal(side), str) and len(text) > 1 and text.isdigit()
        )

    return isinstance(node.ops[0], _ORDERINGS) and all(
        is_digits(snippet.value(one)) for one in (node.left, *node.comparators)
    )


@check(ast.If, "extreme-reversed")
def _extreme_reversed(snippet: Snippet, node: ast.If) -> object:
    name = getattr(snippet.scope(node), "name", "")
    match node:
        case ast.If(
            test=ast.Compare(left=left, ops=[operator], comparators=[right]),
            body=[ast.Return(value=ast.Name() as value)],
        ):
            wanted = wants_largest(name)
            if (
                wanted is not None
                and isinstance(operator, _ORDERINGS)
                and snippet.is_parameter(left)
                and snippet.is_parameter(right)
            ):
                is_largest = same(value, left if isinstance(operator, ast.Gt | ast.GtE) else right)
                return is_largest != wanted and name
    return False
