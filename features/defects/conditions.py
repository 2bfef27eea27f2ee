"""Tests and branches that run, yet cannot mean what their author meant."""

import ast
import re
from itertools import combinations

from misstep.features.defects.checks import Checks
from misstep.features.defects.snippet import (
    EXITS,
    Snippet,
    find,
    last_name,
    literal,
    method,
    same,
    wants_largest,
)

check = Checks()

_BRANCHES = (ast.If, ast.While, ast.IfExp, ast.Assert)
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def _is_condition(s: Snippet, node: ast.AST) -> bool:
    parent = s.parent[node]
    if isinstance(parent, ast.BoolOp) or (isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)):
        return _is_condition(s, parent)
    return isinstance(parent, _BRANCHES) and parent.test is node


def _bound(node: ast.expr) -> tuple[ast.expr, type[ast.cmpop], float] | None:
    """The subject, operator and number of a test such as `x > 3`."""
    match node:
        case ast.Compare(left=subject, ops=[operator], comparators=[limit]) if isinstance(
            number := literal(limit), int | float
        ):
            return subject, type(operator), number
    return None


@check(ast.Compare, "identity-of-literal", "compares with `is`, which asks for the same object: use `==`")
def _identity(s: Snippet, node: ast.Compare) -> object:
    if not isinstance(node.ops[0], ast.Is | ast.IsNot):
        return False
    sides = (node.left, node.comparators[0])
    return any(
        isinstance(one, ast.List | ast.Dict | ast.Set | ast.Tuple) or type(literal(one)) in (int, float, str, bytes)
        for one in sides
    )


@check(ast.Compare, "float-equality", "compares decimals exactly, though they are rounded: use math.isclose")
def _floats(s: Snippet, node: ast.Compare) -> object:
    sides = [node.left, node.comparators[0]]
    if not isinstance(node.ops[0], ast.Eq | ast.NotEq) or any(
        last_name(s.value(one)) in ("round", "approx") for one in sides
    ):
        return False
    is_inexact = any(isinstance(number := literal(s.value(one)), float) and (number * 64) % 1 for one in sides)
    stepped = [s.parent[binding] for one in sides if isinstance(one, ast.Name) for binding in s.bindings(one)]
    is_summed = any(isinstance(one, ast.AugAssign) and isinstance(literal(one.value), float) for one in stepped)
    return is_summed or (
        is_inexact and any(isinstance(s.value(one), ast.BinOp) or s.called(s.value(one)) == "sum" for one in sides)
    )


@check(ast.Compare, "compared-with-nan", "compares with NaN, which equals nothing: use math.isnan")
def _nan(s: Snippet, node: ast.Compare) -> object:
    other = node.comparators[0]
    is_nan = s.name(other) in ("math.nan", "numpy.nan", "np.nan") or ast.unparse(other).lower() == "float('nan')"
    return isinstance(node.ops[0], ast.Eq | ast.NotEq) and is_nan


@check(
    (ast.Compare, ast.BoolOp, ast.Assign),
    "same-on-both-sides",
    "has the same thing on both sides: one was meant to differ",
)
def _same_sides(s: Snippet, node: ast.AST) -> object:
    match node:
        case ast.Compare(left=left, ops=[operator], comparators=[right]):
            if isinstance(operator, ast.NotEq) and "nan" in s.program.source.lower():  # the old test for NaN
                return False
            pass
        case ast.BoolOp(values=[left, right]) | ast.Assign(targets=[left], value=right):
            pass
        case _:
            return False
    return same(left, right) and not any(find(left, ast.Call)) and not isinstance(s.scope(node), ast.ClassDef)


@check(
    ast.BoolOp, "constant-in-condition", "tests a bare constant, which is always true: compare each value, or use `in`"
)
def _constant_operand(s: Snippet, node: ast.BoolOp) -> object:
    first, last = node.values[0], node.values[-1]
    if isinstance(node.op, ast.Or) and isinstance(first, ast.Compare) and type(literal(last)) in (str, int):
        return not isinstance(s.parent[node], ast.BoolOp) or _is_condition(s, node)
    in_comparison = isinstance(s.parent[node], ast.Compare) and literal(first) is not ...
    return in_comparison or (type(literal(first)) in (str, int) and isinstance(last, ast.Compare))


@check(ast.BoolOp, "settled-condition", "has a condition whose answer is always the same: check `and` against `or`")
def _settled(s: Snippet, node: ast.BoolOp) -> object:
    is_and = isinstance(node.op, ast.And)
    for one, other in combinations([value for value in node.values[:6] if isinstance(value, ast.Compare)], 2):
        if not same(one.left, other.left) or ... in (literal(one.comparators[0]), literal(other.comparators[0])):
            continue
        if all(isinstance(test.ops[0], ast.Eq if is_and else ast.NotEq) for test in (one, other)):
            return True
        bounds = [bound for bound in map(_bound, (one, other)) if bound]
        floors = [number for _, operator, number in bounds if operator in (ast.Gt, ast.GtE)]
        ceilings = [number for _, operator, number in bounds if operator in (ast.Lt, ast.LtE)]
        if floors and ceilings and (floors[0] > ceilings[0] if is_and else floors[0] < ceilings[0]):
            return True
    return False


@check(ast.Compare, "settled-condition", "tests a length against zero in a way that never varies: use `> 0` or `== 0`")
def _length(s: Snippet, node: ast.Compare) -> object:
    bound = _bound(node)
    return bound and s.called(bound[0]) == "len" and bound[1] in (ast.GtE, ast.Lt) and bound[2] == 0


@check(_BRANCHES, "always-true-test", "tests something that is always true: call it, or drop the brackets or quotes")
def _always_true(s: Snippet, node: ast.If) -> object:
    test = node.test.operand if isinstance(node.test, ast.UnaryOp) else node.test
    is_text = isinstance(node, ast.Assert) and isinstance(literal(test), str)
    is_method = isinstance(test, ast.Attribute) and re.fullmatch(
        "is(digit|alpha|alnum|upper|lower|space|numeric)|strip", test.attr
    )
    return is_text or is_method or (isinstance(test, ast.Tuple) and test.elts)


@check(ast.Compare, "method-not-called", "compares the method `{}` itself: add brackets to call it")
def _uncalled(s: Snippet, node: ast.Compare) -> object:
    is_method = isinstance(node.left, ast.Attribute) and node.left.attr in ("lower", "upper", "strip", "casefold")
    return is_method and isinstance(literal(node.comparators[0]), str) and last_name(node.left)


@check(
    ast.Call,
    "position-as-condition",
    "takes the result of find() as a condition, though -1 is true and 0 false: use `in`",
)
def _find(s: Snippet, call: ast.Call) -> object:
    bound = _bound(parent) if isinstance(parent := s.parent[call], ast.Compare) else None
    return method(call) == "find" and (_is_condition(s, call) or (bound and bound[1:] == (ast.Gt, 0)))


@check(ast.If, "branch-never-taken", "has a branch that an earlier test always takes first: reorder the tests")
def _shadowed(s: Snippet, node: ast.If) -> object:
    later = node.orelse or (s.after(node)[:1] if isinstance(node.body[-1], EXITS) else [])
    while len(later) == 1 and isinstance(branch := later[0], ast.If):
        if _implies(branch.test, node.test):
            return branch
        later = branch.orelse or (s.after(branch)[:1] if isinstance(branch.body[-1], EXITS) else [])
    return False


def _implies(test: ast.expr, earlier: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return any(_implies(part, earlier) for part in test.values)
    match _bound(test), _bound(earlier):
        case (ast.BinOp(op=ast.Mod()) as one, ast.Eq, 0), (ast.BinOp(op=ast.Mod()) as other, ast.Eq, 0):
            larger, smaller = literal(one.right), literal(other.right)
            if isinstance(larger, int) and isinstance(smaller, int) and smaller:
                return same(one.left, other.left) and larger % smaller == 0
        case (subject, operator, number), (other, first, limit) if same(subject, other) and number != limit:
            upward = {operator, first} <= {ast.Gt, ast.GtE}
            return number > limit if upward else {operator, first} <= {ast.Lt, ast.LtE} and number < limit
    return same(test, earlier) and not any(find(test, ast.Call))


@check(
    (ast.If, ast.IfExp), "equal-branches", "does the same whichever way the test goes: one branch was meant to differ"
)
def _equal_branches(s: Snippet, node: ast.If | ast.IfExp) -> object:
    is_last_of_chain = node in getattr(s.parent[node], "orelse", []) if isinstance(node, ast.If) else False
    return not is_last_of_chain and same(node.body, node.orelse)


@check(
    ast.Return, "parity-reversed", "tests for the opposite of what the function's name says: an even number leaves 0"
)
def _parity(s: Snippet, node: ast.Return) -> object:
    named = re.fullmatch("(?:is_?|check_)(even|odd)", getattr(s.scope(node), "name", "").lower())
    match _bound(node.value) if named and node.value else None:
        case (ast.BinOp(op=ast.Mod(), right=ast.Constant(value=2)), operator, remainder) if named and operator in (
            ast.Eq,
            ast.NotEq,
        ):
            return ((operator is ast.Eq) == (remainder == 0)) != (named[1] == "even")
    return False


@check(ast.Compare, "digits-compared-as-text", "orders digits as text, where '10' comes before '9': convert with int()")
def _text_order(s: Snippet, node: ast.Compare) -> object:
    def is_digits(side: ast.expr) -> bool:
        return s.called(side) == "input" or (
            isinstance(text := literal(side), str) and len(text) > 1 and text.isdigit()
        )

    return isinstance(node.ops[0], _ORDERINGS) and all(
        is_digits(s.value(one)) for one in (node.left, *node.comparators)
    )


@check(ast.If, "extreme-reversed", "returns the opposite of what `{}` is named for: turn the comparison round")
def _returns_wrong_extreme(s: Snippet, node: ast.If) -> object:
    name = getattr(s.scope(node), "name", "")
    match node:
        case ast.If(
            test=ast.Compare(left=left, ops=[operator], comparators=[right]),
            body=[ast.Return(value=ast.Name() as value)],
        ):
            wanted = wants_largest(name)
            if (
                wanted is not None
                and isinstance(operator, _ORDERINGS)
                and s.is_parameter(left)
                and s.is_parameter(right)
            ):
                is_largest = same(value, left if isinstance(operator, ast.Gt | ast.GtE) else right)
                return is_largest != wanted and name
    return False
