"""Run-time failures on values that flow analysis does not keep: arguments, counters, and the items of a list."""

import ast
import math
from itertools import product

from misstep.features.defects.checks import Checks
from misstep.features.defects.outline import cached_per_snippet
from misstep.features.defects.snippet import Snippet, cached_per_variable
from misstep.features.program.nodes import last_name, line_of, literal, method, receiver, same

check = Checks()

_NUMBERS = ("int", "float", "number")
_MATH_FUNCTIONS = frozenset(f"math.{name}" for name, member in vars(math).items() if callable(member))
_DIVISIONS = (ast.Div, ast.FloorDiv, ast.Mod)


def _literal_sequences(snippet: Snippet, node: ast.expr) -> list[ast.List | ast.Tuple]:
    """Each literal list or tuple that an expression may be, if nothing could have changed it."""
    if isinstance(node, ast.Name) and any(use is not node for use in _changing_uses(snippet, node.id)):
        return []
    return [
        one for one in snippet.possible(node) if isinstance(one, ast.List | ast.Tuple) and not _is_starred(snippet, one)
    ]


@cached_per_snippet
def _changing_uses(snippet: Snippet, name: str) -> list[ast.Name]:
    return [
        use
        for use in snippet.uses(name, snippet.tree)
        if isinstance(parent := snippet.parent[use], ast.Attribute | ast.Assign | ast.keyword)
        or (
            isinstance(parent, ast.Call) and snippet.name(parent) not in ("print", "len", "sum", "min", "max", "sorted")
        )
        or isinstance(getattr(parent, "ctx", None), ast.Store | ast.Del)
    ]


@cached_per_snippet
def _is_starred(snippet: Snippet, items: ast.List | ast.Tuple) -> bool:
    return any(isinstance(item, ast.Starred) for item in items.elts)


@cached_per_snippet
def _literal_items(snippet: Snippet, items: ast.List | ast.Tuple) -> set[object]:
    return set(map(literal, items.elts))


@cached_per_variable
def _literals(snippet: Snippet, node: ast.expr) -> list[object]:
    return [literal(one) for one in snippet.possible(node)]


@cached_per_snippet
def _grown_lists(snippet: Snippet) -> set[str]:
    return {
        snippet.root(call) for call in snippet.index.all(ast.Call) if method(call) in ("append", "extend", "insert")
    }


def _is_length(snippet: Snippet, node: ast.expr, items: ast.expr) -> bool:
    node = snippet.value(node)
    return (
        isinstance(node, ast.Call) and snippet.name(node) == "len" and len(node.args) == 1 and same(node.args[0], items)
    )


def _offset_past_length(snippet: Snippet, index: ast.expr, items: ast.expr) -> int | None:
    """How far beyond the length of `items` an index gets, as its loop runs."""
    if _is_length(snippet, index, items):
        return 0
    match index:
        case ast.BinOp(left=base, op=ast.Add() | ast.Sub() as sign, right=ast.Constant(value=int(step))):
            beyond = _offset_past_length(snippet, base, items)
            return None if beyond is None else beyond + (step if isinstance(sign, ast.Add) else -step)
        case ast.Name():
            for loop in snippet.loops(index):
                match loop:
                    case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=[end] | [_, end])) if same(
                        loop.target, index
                    ):
                        beyond = _offset_past_length(snippet, end, items)
                        return None if beyond is None else beyond - 1
                    case ast.While(test=ast.Compare(left=left, ops=[ast.LtE()], comparators=[end])) if same(
                        left, index
                    ):
                        return 0 if _is_length(snippet, end, items) else None
                    case ast.While(test=ast.Compare(left=left, ops=[ast.Lt()], comparators=[end])) if same(left, index):
                        beyond = _offset_past_length(snippet, end, items)
                        return (
                            beyond - 1 if beyond is not None and _counts_to_its_end(snippet, loop, index.id) else None
                        )
    return None


@cached_per_snippet
def _counts_to_its_end(snippet: Snippet, loop: ast.While, counter: str) -> bool:
    """Whether a loop's last statement, and no other, adds one to its counter, and nothing leaves it early."""
    match loop.body[-1]:
        case ast.AugAssign(target=ast.Name(id=name), op=ast.Add(), value=ast.Constant(value=1)) if name == counter:
            before = range(snippet.extent(loop).start, snippet.extent(loop.body[-1]).start)
            return not snippet.is_changed(counter, before) and not snippet.has(loop, ast.Break, ast.Return)
    return False


def _in_branch_on(snippet: Snippet, node: ast.AST, subject: ast.AST) -> bool:
    """Like `tested`, but the condition of a loop does not count."""
    return snippet.in_try(node) or any(
        snippet.is_guarded(node, name, by_loops=False) for name in snippet.names_in(subject) - {"len"}
    )


@check(ast.Subscript, "index-out-of-range", "read", exception="IndexError")
def _index_past_end(snippet: Snippet, node: ast.Subscript) -> object:
    if not isinstance(node.value, ast.Name) or snippet.kind(node.value) == "dict" or not isinstance(node.ctx, ast.Load):
        return False
    if (beyond := _offset_past_length(snippet, node.slice, node.value)) is not None:
        is_grown = node.value.id in _grown_lists(snippet)
        return beyond >= 0 and not is_grown and not _in_branch_on(snippet, node, node.slice) and node.value.id
    indexes = [index for index in _literals(snippet, node.slice) if isinstance(index, int)]
    lists = _literal_sequences(snippet, node.value) if indexes else []
    longest = max((len(one.elts) for one in lists), default=0)
    is_out = any(not -longest <= index < longest for index in indexes)
    return lists and is_out and not snippet.tested(node, node) and node.value.id


@check(ast.BinOp, "division-by-zero", "untested", exception="ZeroDivisionError")
def _division_by_zero(snippet: Snippet, node: ast.BinOp) -> object:
    if not isinstance(node.op, _DIVISIONS) or snippet.kind(node.left) in ("str", "bytes"):
        return False
    return 0 in _literals(snippet, node.right) and not snippet.tested(node, node.right)


@check(ast.BinOp, "division-by-zero", "first-pass", exception="ZeroDivisionError")
def _divides_by_power_of_counter(snippet: Snippet, node: ast.BinOp) -> object:
    """Flow analysis follows a counter, but not into a power or a product."""
    if not isinstance(node.op, _DIVISIONS) or snippet.kind(node.left) in ("str", "bytes"):
        return False
    match node.right:
        case ast.BinOp(left=ast.Name() as counter, op=ast.Pow(), right=ast.Constant(value=int(power))) if power > 0:
            pass
        case ast.BinOp(left=ast.Name() as counter, op=ast.Mult(), right=ast.Name() | ast.Constant()):
            pass
        case _:
            return False
    return _is_zero_on_first_pass(snippet, counter) and not _in_branch_on(snippet, node, counter) and counter.id


def _is_zero_on_first_pass(snippet: Snippet, counter: ast.Name) -> bool:
    loop = next(snippet.loops(counter), None)
    if not isinstance(loop, ast.For | ast.While):
        return False
    if snippet.is_changed(counter.id, range(snippet.extent(loop.body[0]).start, snippet.extent(counter).start)):
        return False
    if isinstance(loop, ast.While):
        return _starts_at_zero(snippet, counter, loop)
    match loop.iter:
        case ast.Call(func=ast.Name(id="range"), args=[_] | [ast.Constant(value=0), *_]):
            return same(loop.target, counter)
    return False


@cached_per_variable
def _starts_at_zero(snippet: Snippet, counter: ast.Name, loop: ast.While) -> bool:
    match [binding for binding in snippet.bindings(counter) if line_of(binding) < loop.lineno]:
        case [only]:
            return isinstance(start := snippet.parent[only], ast.Assign) and literal(start.value) == 0
    return False


@check(ast.BinOp, "function-not-called", "operand", exception="TypeError")
def _function_as_operand(snippet: Snippet, node: ast.BinOp) -> object:
    names = (snippet.name(side) for side in (node.left, node.right) if not isinstance(side, ast.Call))
    return next((name for name in names if name in _MATH_FUNCTIONS), False)


@check(ast.BinOp, "wrong-operands", "mixed-operands", exception="TypeError")
def _mixed_operands(snippet: Snippet, node: ast.BinOp) -> object:
    if not isinstance(node.op, ast.Add | ast.Sub | ast.Div):
        return False
    left, right = _plain_kinds(snippet, node.left), _plain_kinds(snippet, node.right)
    pairs = zip(left, right, strict=True) if len(left) == len(right) else product(set(left), set(right))
    return any(one and other and one != other for one, other in pairs) and not snippet.tested(node, node)


@cached_per_variable
def _plain_kinds(snippet: Snippet, node: ast.expr) -> list[str]:
    return [_plain_kind(snippet, one) for one in snippet.possible(node)]


@cached_per_snippet
def _is_mixed(snippet: Snippet, items: ast.List | ast.Tuple) -> bool:
    return len({_plain_kind(snippet, item) for item in items.elts} - {""}) > 1


def _plain_kind(snippet: Snippet, node: ast.expr) -> str:
    """The kind of a literal or of a call's result, with all numbers as one kind; "" for anything else."""
    kind = "" if isinstance(node, ast.Name | ast.BinOp) else snippet.kind(node)
    if kind in _NUMBERS:
        return "number"
    is_plain = kind in ("str", "bytes") or isinstance(node, ast.List) or literal(node) is None
    return kind if is_plain else ""


@check(ast.Call, "unfit-argument", exception="ValueError")
def _unfit_argument(snippet: Snippet, call: ast.Call) -> object:
    return (
        len(call.args) == 1
        and (name := _function_that_rejects(snippet, call))
        and not snippet.tested(call, call.args[0])
        and name
    )


def _function_that_rejects(snippet: Snippet, call: ast.Call) -> object:
    name, given = snippet.name(call), _literals(snippet, call.args[0])
    if name in ("math.sqrt", "math.log"):
        numbers = [one for one in given if isinstance(one, int | float)]
        is_log_of_zero = name == "math.log" and 0 in numbers
        return (is_log_of_zero or any(number < 0 for number in numbers)) and name
    if name in ("int", "float"):
        return not _converts(snippet, call.args[0], int if name == "int" else float) and name
    if name in ("min", "max"):
        return any(not one.elts for one in _literal_sequences(snippet, call.args[0])) and name
    if method(call) in ("remove", "index") and ... not in given:
        held = [_literal_items(snippet, items) for items in _literal_sequences(snippet, receiver(call))]
        return any(... not in items and given[0] not in items for items in held if given) and method(call)
    return False


@cached_per_variable
def _converts(snippet: Snippet, node: ast.expr, kind: type[int] | type[float]) -> bool:
    try:
        for text in _literals(snippet, node):
            if isinstance(text, str):
                kind(text)
    except ValueError:
        return False
    return True


@check(ast.Call, "argument-of-wrong-kind", exception="TypeError")
def _argument_of_wrong_kind(snippet: Snippet, call: ast.Call) -> object:
    if len(call.args) != 1 or call.keywords or snippet.in_try(call):
        return False
    name = snippet.name(call)
    if name in ("sum", "sorted", "min", "max"):
        return any(_is_mixed(snippet, items) for items in _literal_sequences(snippet, call.args[0])) and name
    takes_bytes = name.startswith(("hashlib.sha", "hashlib.md5")) or name == "base64.b64encode"
    return takes_bytes and snippet.kind(snippet.value(call.args[0])) == "str" and last_name(call)


@check((ast.Subscript, ast.Call), "whole-number-needed", "quotient", exception="TypeError")
def _whole_number_needed(snippet: Snippet, node: ast.Subscript | ast.Call) -> object:
    match node:
        case ast.Subscript(slice=ast.Slice(lower=lower, upper=upper)):
            indexes = [one for one in (lower, upper) if one]
        case ast.Subscript(slice=index):
            indexes = [] if snippet.kind(node.value) == "dict" else [index]
        case ast.Call():
            indexes = node.args if snippet.name(node) == "range" else []
    return any(
        isinstance(value := snippet.value(one), ast.BinOp)
        and isinstance(value.op, ast.Div)
        and snippet.kind(value.right) == "int"
        for one in indexes
    )


@check(ast.Set, "unhashable", "unhashable-key", exception="TypeError")
def _unhashable_key(snippet: Snippet, node: ast.Set) -> object:
    """Flow analysis checks a dictionary's keys, but not the members of a set that is written out."""
    return any(isinstance(member, ast.List | ast.Dict | ast.Set) for member in node.elts)


@check((ast.Subscript, ast.Call), "none-as-value", "none-used", exception="TypeError")
def _none_used(snippet: Snippet, node: ast.Subscript | ast.Call) -> object:
    match node:
        case ast.Subscript(value=ast.Name() as name) | ast.Call(func=ast.Name(id="len"), args=[ast.Name() as name]):
            source = snippet.value(name)
            return method(source) in ("sort", "reverse") and not getattr(source, "args", ()) and name.id
    return False
