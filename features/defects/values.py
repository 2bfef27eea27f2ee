"""Run-time failures that plain values make certain, also where flow analysis cannot tell that the line is reached."""

import ast
from itertools import product

from misstep.features.defects.checks import Checks
from misstep.features.defects.nodes import (
    last_name,
    literal,
    method,
    receiver,
    same,
)
from misstep.features.defects.outline import remembered
from misstep.features.defects.snippet import Snippet, per_variable

check = Checks()

_NUMBERS = ("int", "float")
_DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod)


def _lists(s: Snippet, node: ast.expr) -> list[ast.List | ast.Tuple]:
    """Each literal list or tuple that an expression may be, if nothing could have changed it."""
    if isinstance(node, ast.Name) and any(use is not node for use in _changing_uses(s, node.id)):
        return []
    return [one for one in s.possible(node) if isinstance(one, ast.List | ast.Tuple) and not _is_starred(s, one)]


@remembered
def _changing_uses(s: Snippet, name: str) -> list[ast.Name]:
    return [
        use
        for use in s.uses(name, s.tree)
        if isinstance(parent := s.parent[use], ast.Attribute | ast.Assign | ast.keyword)
        or (isinstance(parent, ast.Call) and s.name(parent) not in ("print", "len", "sum", "min", "max", "sorted"))
        or isinstance(getattr(parent, "ctx", None), ast.Store | ast.Del)
    ]


@remembered
def _is_starred(s: Snippet, items: ast.List | ast.Tuple) -> bool:
    return any(isinstance(item, ast.Starred) for item in items.elts)


@remembered
def _held(s: Snippet, items: ast.List | ast.Tuple) -> set[object]:
    return set(map(literal, items.elts))


@per_variable
def _literals(s: Snippet, node: ast.expr) -> list[object]:
    return [literal(one) for one in s.possible(node)]


@remembered
def _grown(s: Snippet) -> set[str]:
    return {s.root(call) for call in s.nodes[ast.Call] if method(call) in ("append", "extend", "insert")}


def _is_length(s: Snippet, node: ast.expr, items: ast.expr) -> bool:
    node = s.value(node)
    return isinstance(node, ast.Call) and s.name(node) == "len" and len(node.args) == 1 and same(node.args[0], items)


def _highest(s: Snippet, index: ast.expr, items: ast.expr) -> int | None:
    """How far beyond the length of `items` an index gets, as its loop runs."""
    if _is_length(s, index, items):
        return 0
    match index:
        case ast.BinOp(left=base, op=ast.Add() | ast.Sub() as sign, right=ast.Constant(value=int(step))):
            beyond = _highest(s, base, items)
            return None if beyond is None else beyond + (step if isinstance(sign, ast.Add) else -step)
        case ast.Name():
            for loop in s.loops(index):
                match loop:
                    case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=[end] | [_, end])) if same(
                        loop.target, index
                    ):
                        beyond = _highest(s, end, items)
                        return None if beyond is None else beyond - 1
                    case ast.While(test=ast.Compare(left=left, ops=[ast.LtE()], comparators=[end])) if same(
                        left, index
                    ):
                        return 0 if _is_length(s, end, items) else None
    return None


def _in_branch_on(s: Snippet, node: ast.AST, subject: ast.AST) -> bool:
    """Like `tested`, but the condition of a loop does not count."""
    return s.in_try(node) or any(s.is_guarded(node, name, by_loops=False) for name in s.names_in(subject) - {"len"})


@check(
    ast.Subscript,
    "index-past-end",
    "reads past the end of `{}`: the last index is its length less one",
    exception="IndexError",
)
def _past_end(s: Snippet, node: ast.Subscript) -> object:
    if not isinstance(node.value, ast.Name) or s.kind(node.value) == "dict" or not isinstance(node.ctx, ast.Load):
        return False
    if (beyond := _highest(s, node.slice, node.value)) is not None:
        is_grown = node.value.id in _grown(s)
        return beyond >= 0 and not is_grown and not _in_branch_on(s, node, node.slice) and node.value.id
    indexes = [index for index in _literals(s, node.slice) if isinstance(index, int)]
    lists = _lists(s, node.value) if indexes else []
    longest = max((len(one.elts) for one in lists), default=0)
    is_out = any(not -longest <= index < longest for index in indexes)
    return lists and is_out and not s.tested(node, node) and node.value.id


@check(ast.BinOp, "division-by-zero", "divides by zero: test the divisor first", exception="ZeroDivisionError")
def _by_zero(s: Snippet, node: ast.BinOp) -> object:
    if not isinstance(node.op, _DIVISIONS) or s.kind(node.left) in ("str", "bytes"):
        return False
    return 0 in _literals(s, node.right) and not s.tested(node, node.right)


@check(
    ast.BinOp, "mixed-operands", "combines values of kinds that do not go together: convert one", exception="TypeError"
)
def _mixed(s: Snippet, node: ast.BinOp) -> object:
    if not isinstance(node.op, ast.Add | ast.Sub | ast.Div):
        return False
    left, right = _plain_kinds(s, node.left), _plain_kinds(s, node.right)
    pairs = zip(left, right, strict=True) if len(left) == len(right) else product(set(left), set(right))
    return any(one and other and one != other for one, other in pairs) and not s.tested(node, node)


@per_variable
def _plain_kinds(s: Snippet, node: ast.expr) -> list[str]:
    return [_plain_kind(s, one) for one in s.possible(node)]


@remembered
def _is_mixed(s: Snippet, items: ast.List | ast.Tuple) -> bool:
    return len({_plain_kind(s, item) for item in items.elts} - {""}) > 1


def _plain_kind(s: Snippet, node: ast.expr) -> str:
    kind = "" if isinstance(node, ast.Name | ast.BinOp) else s.kind(node)
    if (
        kind in _NUMBERS
        or s.called(node) == "round"
        or (s.called(node) == "sum" and len(getattr(node, "args", ())) == 1)
    ):
        return "number"
    return kind if kind in ("str", "bytes", "NoneType") or isinstance(node, ast.List) else ""


@check(
    ast.Call,
    "unfit-argument",
    "gives `{}` a value that it cannot take: check or convert it first",
    exception="ValueError",
)
def _unfit(s: Snippet, call: ast.Call) -> object:
    return len(call.args) == 1 and (name := _refusing(s, call)) and not s.tested(call, call.args[0]) and name


def _refusing(s: Snippet, call: ast.Call) -> object:
    name, given = s.name(call), _literals(s, call.args[0])
    if name in ("math.sqrt", "math.log"):
        return (
            any(isinstance(one, int | float) and (one < 0 or (one == 0 and name == "math.log")) for one in given)
            and name
        )
    if name in ("int", "float"):
        return not _converts(s, call.args[0], int if name == "int" else float) and name
    if name in ("min", "max"):
        return any(not one.elts for one in _lists(s, call.args[0])) and name
    if method(call) in ("remove", "index") and ... not in given:
        held = [_held(s, items) for items in _lists(s, receiver(call))]
        return any(... not in items and given[0] not in items for items in held if given) and method(call)
    return False


@per_variable
def _converts(s: Snippet, node: ast.expr, kind: type[int] | type[float]) -> bool:
    try:
        for text in _literals(s, node):
            if isinstance(text, str):
                kind(text)
    except ValueError:
        return False
    return True


@check(
    ast.Call, "argument-of-wrong-kind", "gives `{}` a value of the wrong kind: convert it first", exception="TypeError"
)
def _wrong_kind(s: Snippet, call: ast.Call) -> object:
    if len(call.args) != 1 or call.keywords or s.in_try(call):
        return False
    name = s.name(call)
    if name in ("sum", "sorted", "min", "max"):
        return any(_is_mixed(s, items) for items in _lists(s, call.args[0])) and name
    takes_bytes = name.startswith(("hashlib.sha", "hashlib.md5")) or name == "base64.b64encode"
    return takes_bytes and s.kind(s.value(call.args[0])) == "str" and last_name(call)


@check(
    (ast.Subscript, ast.Call),
    "whole-number-needed",
    "needs a whole number, but `/` gives a decimal: use `//`",
    exception="TypeError",
)
def _halved(s: Snippet, node: ast.Subscript | ast.Call) -> object:
    match node:
        case ast.Subscript(slice=ast.Slice(lower=lower, upper=upper)):
            indexes = [one for one in (lower, upper) if one]
        case ast.Subscript(slice=index):
            indexes = [] if s.kind(node.value) == "dict" else [index]
        case ast.Call():
            indexes = node.args if s.name(node) == "range" else []
    return any(
        isinstance(value := s.value(one), ast.BinOp) and isinstance(value.op, ast.Div) and s.kind(value.right) == "int"
        for one in indexes
    )


@check(
    (ast.Dict, ast.Set), "unhashable-key", "uses a list or a dictionary as a key: use a tuple", exception="TypeError"
)
def _unhashable(s: Snippet, node: ast.Dict | ast.Set) -> object:
    return any(
        isinstance(key, ast.List | ast.Dict | ast.Set)
        for key in (node.keys if isinstance(node, ast.Dict) else node.elts)
    )


@check(
    (ast.Subscript, ast.Call),
    "none-used",
    "uses `{}`, which is None since sort() and its kin return nothing",
    exception="TypeError",
)
def _none_used(s: Snippet, node: ast.Subscript | ast.Call) -> object:
    match node:
        case ast.Subscript(value=ast.Name() as name) | ast.Call(func=ast.Name(id="len"), args=[ast.Name() as name]):
            source = s.value(name)
            return method(source) in ("sort", "reverse") and not getattr(source, "args", ()) and name.id
    return False
