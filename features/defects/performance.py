"""Work inside loops that could be done once, and the wrong container for a job."""

import ast
import re

from misstep.features.defects.checks import Checks
from misstep.features.defects.outline import any_within, is_a, is_in_branch
from misstep.features.defects.snippet import Snippet, cached_per_variable
from misstep.features.program.nodes import (
    COMPREHENSIONS,
    FUNCTIONS,
    keyword,
    last_line,
    last_name,
    line_of,
    literal,
    method,
    receiver,
    same,
)

check = Checks()

_COPIES = ("list", "set")
_AGGREGATES = ("sum", "min", "max", "sorted", "statistics.mean", "collections.Counter")
_COSTLY_SETUP = re.compile(
    r"re\.compile|(sqlite3|psycopg2|pymysql)\.connect|requests\.Session|pandas\.read_\w+|json\.load"
)
_GROWING = ("pandas.concat", "numpy.append", "numpy.concatenate", "numpy.vstack", "numpy.hstack")
_ENDINGS = (ast.Return, ast.Raise, ast.Break)
_SHORT_LIST_LENGTH = 8


def _repeating_loop(snippet: Snippet, node: ast.AST) -> ast.AST | None:
    """The nearest loop that may repeat a node many times."""
    for loop in snippet.loops(node):
        is_short = (
            isinstance(over := getattr(loop, "iter", None), ast.Tuple | ast.List)
            and len(over.elts) < _SHORT_LIST_LENGTH
        )
        if isinstance(loop, COMPREHENSIONS) or not (is_short or _ends_loop(snippet, node)):
            return loop
    return None


def _ends_loop(snippet: Snippet, node: ast.AST) -> bool:
    statement = snippet.statement(node)
    return statement is not None and (
        isinstance(statement, _ENDINGS) or snippet.is_followed_by(statement, is_a, *_ENDINGS)
    )


def _fixed_in_loop(snippet: Snippet, node: ast.AST, part: ast.AST) -> bool:
    loop = _repeating_loop(snippet, node)
    return loop is not None and snippet.is_invariant(part, loop)


def _is_on_some_passes(snippet: Snippet, node: ast.AST, loop: ast.AST) -> bool:
    """Whether a node is in a branch of an `if` within the loop."""
    branch = snippet.nearest(node, is_in_branch)
    return branch is not None and snippet.extent(snippet.parent[branch]).start in snippet.extent(loop)


def _added(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    """The target and the addition, for `a += b`, `a = a + b` and `a = b + a`."""
    match node:
        case ast.AugAssign(target=target, op=ast.Add(), value=value):
            return target, value
        case ast.Assign(targets=[target], value=ast.BinOp(op=ast.Add()) as value):
            first: ast.expr = value
            while isinstance(first, ast.BinOp):
                first = first.left
            if same(first, target) or same(value.right, target):
                return target, value
    return None


def _kind_grown_in_loop(snippet: Snippet, node: ast.AST) -> str:
    """The kind of value that a loop keeps adding to."""
    if not ((added := _added(node)) and isinstance(added[0], ast.Name) and (loop := _repeating_loop(snippet, node))):
        return ""
    if isinstance(loop, ast.For) and same(loop.target, added[0]):  # it starts again on every pass
        return ""
    kind = snippet.kind(added[0]) or snippet.kind(added[1])
    return "" if any_within(_restart_lines(snippet, added[0]), range(line_of(loop), last_line(loop) + 1)) else kind


@cached_per_variable
def _restart_lines(snippet: Snippet, name: ast.Name) -> list[int]:
    return sorted(value.lineno for value in snippet.assigned(name) if not _added(snippet.parent[value]))


@check((ast.AugAssign, ast.Assign), "text-grown-in-loop")
def _text_grown_in_loop(snippet: Snippet, node: ast.AST) -> object:
    return _kind_grown_in_loop(snippet, node) in ("str", "bytes")


@check((ast.AugAssign, ast.Assign), "sequence-copied-in-loop")
def _sequence_copied_in_loop(snippet: Snippet, node: ast.Assign | ast.AugAssign) -> object:
    match node:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.List(elts=parts) | ast.Dict(values=parts)) if (
            _repeating_loop(snippet, node)
        ):
            return any(isinstance(one := getattr(part, "value", part), ast.Name) and one.id == name for part in parts)
        case ast.Assign(
            targets=[ast.Name(id=name)],
            value=ast.Subscript(value=ast.Name(id=source), slice=ast.Slice(lower=start, upper=None)),
        ):
            return name == source and literal(start) == 1 and _repeating_loop(snippet, node) is not None
    return _kind_grown_in_loop(snippet, node) in (("list", "tuple") if isinstance(node, ast.Assign) else ("tuple",))


@check(ast.Assign, "table-grown-in-loop")
def _table_grown_in_loop(snippet: Snippet, node: ast.Assign) -> object:
    return (
        snippet.called(node.value) in _GROWING
        and snippet.root(node.targets[0]) in snippet.names_in(node.value)
        and _repeating_loop(snippet, node) is not None
    )


@check(ast.Compare, "list-searched-in-loop")
def _list_searched_in_loop(snippet: Snippet, node: ast.Compare) -> object:
    if not isinstance(node.ops[0], ast.In | ast.NotIn) or snippet.kind(container := node.comparators[0]) != "list":
        return False
    source, loop = snippet.value(container), _repeating_loop(snippet, node)
    is_small = isinstance(source, ast.List) and len(source.elts) < _SHORT_LIST_LENGTH
    if loop is None:
        return False
    if snippet.is_invariant(container, loop):
        return not is_small
    # A result that is kept free of repeats is searched only as far as it has distinct items, and no set can replace it.
    return not (isinstance(container, ast.Name) and _is_result(snippet, container))


@cached_per_variable
def _is_result(snippet: Snippet, name: ast.Name) -> bool:
    parents = (snippet.parent[use] for use in snippet.uses(name.id, snippet.scope(name)))
    return any(isinstance(parent, ast.Return) or snippet.called(parent) == "print" for parent in parents)


@check(ast.Call, "scan-in-loop")
def _scan_in_loop(snippet: Snippet, call: ast.Call) -> object:
    if (
        method(call) not in ("count", "index")
        or len(call.args) != 1
        or (loop := _repeating_loop(snippet, call)) is None
    ):
        return False
    sequence = receiver(call)
    if not isinstance(sequence, ast.Name) or _is_on_some_passes(snippet, call, loop):
        return False
    return snippet.is_invariant(sequence, loop) and not snippet.is_invariant(call.args[0], loop) and method(call)


@check((ast.Call, ast.Delete), "list-as-queue")
def _list_as_queue(snippet: Snippet, node: ast.Call | ast.Delete) -> object:
    match node:
        case ast.Call(func=ast.Attribute(value=queue, attr="pop" | "insert"), args=[ast.Constant(value=0), *_]):
            pass
        case ast.Delete(targets=[ast.Subscript(value=queue, slice=ast.Constant(value=0))]):
            pass
        case _:
            return False
    return isinstance(queue, ast.Name) and _repeating_loop(snippet, node) is not None


@check(ast.Call, "repeated-work")
def _repeated_work(snippet: Snippet, call: ast.Call) -> object:
    name = snippet.name(call)
    if name in _COPIES:  # a fresh copy may be wanted, unless it is only looked into
        is_costly = isinstance(snippet.parent[call], ast.Compare | ast.Subscript)
    elif name in _AGGREGATES:
        is_costly = len(call.args) == 1 and not snippet.has(call.args[0], ast.Call)
    elif name == "open":
        is_costly = isinstance(_repeating_loop(snippet, call), ast.For)
    else:
        is_costly = bool(_COSTLY_SETUP.fullmatch(name)) or method(call) in ("read_text", "read_bytes")
    return is_costly and _fixed_in_loop(snippet, call, call) and last_name(call)


@check(ast.Call, "sorted-in-loop")
def _sorted_in_loop(snippet: Snippet, call: ast.Call) -> object:
    match call:
        case (
            ast.Call(func=ast.Attribute(value=ast.Name() as items, attr="sort"))
            | ast.Call(func=ast.Name(id="sorted"), args=[ast.Name() as items])
        ):
            loop = _repeating_loop(snippet, call)
            first_set = snippet.bindings(items)[:1]
            return loop is not None and not any(line_of(loop) <= line_of(one) <= last_line(loop) for one in first_set)
    return False


@check(ast.Call, "prefix-recomputed")
def _prefix_recomputed(snippet: Snippet, call: ast.Call) -> object:
    match call.args:
        case [ast.Subscript(slice=ast.Slice(lower=None) | ast.Slice(upper=None)) as part] if snippet.name(call) in (
            "sum",
            "min",
            "max",
        ):
            return _fixed_in_loop(snippet, call, part.value)
    return False


@check(ast.Call, "query-in-loop")
def _query_in_loop(snippet: Snippet, call: ast.Call) -> object:
    is_query = method(call) in ("execute", "commit") or (
        method(call) in ("get", "filter") and last_name(receiver(call)) == "objects"
    )
    return is_query and isinstance(_repeating_loop(snippet, call), (ast.For, *COMPREHENSIONS))


@check(ast.Call, "row-by-row")
def _row_by_row(snippet: Snippet, call: ast.Call) -> object:
    return method(call) == "iterrows"


@check(ast.For, "pairs-compared")
def _pairs_compared(snippet: Snippet, inner: ast.For) -> object:
    match inner.body, _repeating_loop(snippet, inner):
        case [ast.If(test=test, orelse=[])], ast.For() as outer:
            own, others = snippet.names_in(inner.target), snippet.names_in(outer.target)
            is_range = snippet.called(inner.iter) == "range" and snippet.has(test, ast.Subscript)
            if is_range or snippet.is_invariant(inner.iter, outer):
                return any(_matches_items(snippet, one, own, others) for one in snippet.find(test, ast.Compare))
    return False


def _matches_items(snippet: Snippet, test: ast.Compare, inner: set[str], outer: set[str]) -> bool:
    """Whether a dictionary could find what the test does: one loop's item equals the other's, or completes a sum."""
    is_cell = any(isinstance(part.value, ast.Subscript) for part in snippet.find(test, ast.Subscript))
    if is_cell or not isinstance(test.ops[0], ast.Eq):
        return False
    sides = test.left, test.comparators[0]
    mixed = [side for side in sides if inner & snippet.names_in(side) and outer & snippet.names_in(side)]
    is_solvable = all(isinstance(side, ast.BinOp) and isinstance(side.op, ast.Add | ast.Sub) for side in mixed)
    return is_solvable and bool(inner & snippet.names_in(test) and outer & snippet.names_in(test))


@check(ast.For, "hand-made-sort")
def _hand_made_sort(snippet: Snippet, inner: ast.For) -> object:
    match inner.body:
        case [ast.If(test=ast.Compare(left=ast.Subscript(), ops=[ast.Gt() | ast.Lt()]), body=body)] if _repeating_loop(
            snippet, inner
        ):
            return sum(isinstance(one.ctx, ast.Store) for one in snippet.find(body, ast.Subscript)) == 2
    return False


@check(FUNCTIONS, "exponential-recursion")
def _exponential_recursion(snippet: Snippet, function: ast.FunctionDef) -> object:
    if function.decorator_list or any(
        isinstance(one.ops[0], ast.In | ast.NotIn) for one in snippet.find(function, ast.Compare)
    ):
        return False
    for statement in snippet.find(function, (ast.Return, ast.Assign)):
        calls = [call for call in snippet.find(statement, ast.Call) if last_name(call) == function.name]
        steps = [
            call
            for call in calls
            if any(isinstance(one, ast.BinOp) and isinstance(one.op, ast.Sub) for one in call.args)
        ]
        if len(steps) > 1 and not snippet.has(getattr(statement, "targets", []), ast.Subscript):
            return function.name
    return False


@check(ast.Subscript, "sorted-for-one-item")
def _sorted_for_one_item(snippet: Snippet, node: ast.Subscript) -> object:
    return snippet.called(node.value) == "sorted" and literal(node.slice) in (0, -1)


@check(ast.Subscript, "list-for-first-item")
def _list_for_first_item(snippet: Snippet, node: ast.Subscript) -> object:
    return literal(node.slice) == 0 and (
        isinstance(node.value, ast.ListComp) or snippet.called(node.value) in ("list", "tuple")
    )


@check(ast.Call, "list-for-a-test")
def _list_for_a_test(snippet: Snippet, call: ast.Call) -> object:
    return (
        snippet.name(call) in ("any", "all")
        and call.args
        and isinstance(call.args[0], ast.ListComp)
        and snippet.name(call)
    )


@check(ast.Call, "list-used-once", hint=True)
def _list_used_once(snippet: Snippet, call: ast.Call) -> object:
    is_list = len(call.args) == 1 and (isinstance(call.args[0], ast.ListComp) or snippet.called(call.args[0]) == "list")
    return is_list and snippet.name(call) in ("sum", "min", "max", "len", "set") and snippet.name(call)


@check(ast.Compare, "list-for-a-lookup")
def _list_for_a_lookup(snippet: Snippet, node: ast.Compare) -> object:
    match node:
        case ast.Compare(
            ops=[ast.In() | ast.NotIn()], comparators=[ast.Call(func=ast.Name(id="list")) | ast.ListComp()]
        ):
            return True
    return False


@check(ast.Call, "lists-summed")
def _lists_summed(snippet: Snippet, call: ast.Call) -> object:
    start = keyword(call, "start") or (call.args[1] if len(call.args) == 2 else None)
    return snippet.name(call) == "sum" and isinstance(start, ast.List)


@check(ast.Call, "blocking-in-coroutine")
def _blocking_in_coroutine(snippet: Snippet, call: ast.Call) -> object:
    is_blocking = re.fullmatch(
        r"time\.sleep|requests\.(get|post|put|delete)|urllib\.request\.urlopen", snippet.name(call)
    )
    return is_blocking and isinstance(snippet.scope(call), ast.AsyncFunctionDef) and snippet.name(call)


@check(ast.While, "busy-wait")
def _busy_wait(snippet: Snippet, loop: ast.While) -> object:
    return all(isinstance(one, ast.Pass | ast.Continue) for one in loop.body)


@check(ast.For, "needless-list")
def _needless_list(snippet: Snippet, loop: ast.For) -> object:
    match loop.iter:
        case ast.Call(func=ast.Name(id="list"), args=[source]):
            return snippet.kind(source) in ("list", "tuple", "set", "range") and snippet.is_invariant(source, loop)
    return False


@check(ast.For, "whole-file-for-lines", hint=True)
def _whole_file_for_lines(snippet: Snippet, loop: ast.For) -> object:
    match loop.iter:
        case ast.Call(func=ast.Attribute(value=text, attr="split"), args=[ast.Constant(value="\n")]):
            return method(text) == "read"
    return method(loop.iter) == "readlines"
