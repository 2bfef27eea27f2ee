"""Loops that run, yet skip items, lose their result or never end."""

import ast
import re
from bisect import bisect_left
from collections import defaultdict

from misstep.features.defects.checks import Checks
from misstep.features.defects.conditions import wants_largest
from misstep.features.defects.outline import cached_per_snippet
from misstep.features.defects.snippet import Snippet, cached_per_variable
from misstep.features.program.nodes import (
    FUNCTIONS,
    form_of,
    last_line,
    last_name,
    line_of,
    literal,
    method,
    name_bound_by,
    same,
    unparsed,
)

check = Checks()

_CONSUMING_BUILTINS = ("list", "sum", "max", "min", "sorted", "set", "tuple", "dict")
_LEAVING = (ast.Return, ast.Break, ast.Raise, ast.Yield, ast.YieldFrom, ast.Await)


def _starting_value(snippet: Snippet, name: ast.Name, loop: ast.AST) -> object:
    """The constant that a variable was last given before a loop."""
    lines, values = _assigned_by_line(snippet, name)
    earlier = bisect_left(lines, line_of(loop))
    return literal(values[lines[earlier - 1]] if earlier else None)


@cached_per_variable
def _assigned_by_line(snippet: Snippet, name: ast.Name) -> tuple[list[int], dict[int, ast.expr]]:
    values = {value.lineno: value for value in reversed(snippet.assigned(name))}
    return sorted(values), values


def _read_after(snippet: Snippet, name: str, loop: ast.AST) -> bool:
    return snippet.is_read(name, snippet.scope(loop), after_line=last_line(loop))


@cached_per_snippet
def _always_leaves(snippet: Snippet, last: ast.stmt) -> bool:
    """Whether a block that ends in this statement always leaves its loop."""
    while isinstance(last, ast.If) and last.orelse and _always_leaves(snippet, last.body[-1]):
        last = last.orelse[-1]
    return isinstance(last, ast.Return | ast.Break)


def _leaves_after(snippet: Snippet, statement: ast.AST) -> bool:
    return snippet.following(statement) is not None and _always_leaves(snippet, snippet.place[statement][0][-1])


@check(ast.For, "changed-while-iterated")
def _changed_while_iterated(snippet: Snippet, loop: ast.For) -> object:
    items = (
        loop.iter.args[0]
        if isinstance(loop.iter, ast.Call) and snippet.name(loop.iter) == "enumerate" and loop.iter.args
        else loop.iter
    )
    if snippet.kind(items) in ("dict", "set"):
        return False
    for statement in snippet.find(loop.body, (ast.Expr, ast.Delete)):
        match statement:
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(value=changed, attr="remove" | "pop" | "insert" | "append"))
            ):
                pass
            case ast.Delete(targets=[ast.Subscript(value=changed)]) if items is not loop.iter:
                pass
            case _:
                continue
        if not same(changed, items) or _leaves_after(snippet, statement):
            continue
        pops = (call for call in snippet.find(statement, ast.Call) if method(call) == "pop" and call.args)
        if not any(same(call.args[0], loop.target) for call in pops):
            return statement
    return False


@check(ast.For, "total-restarted")
def _total_restarted(snippet: Snippet, loop: ast.For) -> object:
    for statement in loop.body:
        match statement:
            case ast.Assign(
                targets=[ast.Name(id=name)],
                value=ast.Constant(value=0 | 1 | "") | ast.List(elts=[]) | ast.Dict(keys=[]),
            ):
                is_grown = snippet.is_changed(name, snippet.extent_after(statement))
                if is_grown and not _is_passed_on(snippet, name, loop) and _read_after(snippet, name, loop):
                    return statement
    return False


@cached_per_snippet
def _is_passed_on(snippet: Snippet, name: str, loop: ast.For) -> bool:
    return any(
        not isinstance(snippet.parent[use], ast.Attribute | ast.BinOp | ast.Subscript)
        for use in snippet.uses(name, loop)
    )


@check(ast.For, "total-overwritten")
def _total_overwritten(snippet: Snippet, loop: ast.For) -> object:
    items = set() if snippet.has(loop, ast.Break) else snippet.names_in(loop.target)
    for statement in snippet.find(loop.body, ast.Assign):
        match statement:
            case ast.Assign(targets=[ast.Name() as total], value=value) if not snippet.is_read(total.id, loop):
                start = _starting_value(snippet, total, loop)
                is_counter = re.search("total|sum|count", total.id) and not _leaves_after(snippet, statement)
                is_every_pass = snippet.parent[statement] is loop and snippet.names_in(value) & items
                if type(start) in (int, float, str) and start in (0, 1, "") and (is_counter or is_every_pass):
                    return _read_after(snippet, total.id, loop) and statement
    return False


@check(ast.For, "flag-overwritten")
def _flag_overwritten(snippet: Snippet, loop: ast.For) -> object:
    match loop.body:
        case [ast.If(body=[ast.Assign(targets=[one], value=yes)], orelse=[ast.Assign(targets=[other], value=no)])]:
            return same(one, other) and isinstance(one, ast.Name) and {literal(yes), literal(no)} == {True, False}
    return False


@check((ast.AugAssign, ast.Assign), "product-from-zero")
def _product_from_zero(snippet: Snippet, node: ast.AST) -> object:
    match node:
        case ast.AugAssign(target=ast.Name() as total, op=ast.Mult(), value=factor):
            pass
        case ast.Assign(targets=[ast.Name() as total], value=ast.BinOp(op=ast.Mult(), left=left, right=factor)) if same(
            total, left
        ):
            pass
        case _:
            return False
    loop = next(snippet.loops(node), None)
    if not isinstance(loop, ast.For | ast.While) or len(snippet.bindings(total)) != 2:
        return False
    match loop:
        case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=[_] | [ast.Constant(value=0), _])) if same(
            factor, loop.target
        ):
            return total.id
    return _starting_value(snippet, total, loop) == 0 and total.id


@check(ast.AugAssign, "total-starts-at-one")
def _total_starts_at_one(snippet: Snippet, node: ast.AugAssign) -> object:
    loop = next(snippet.loops(node), None)
    if not (isinstance(loop, ast.For) and isinstance(node.target, ast.Name) and isinstance(node.op, ast.Add)):
        return False
    is_total = (
        re.search("total|sum", node.target.id)
        and same(node.value, loop.target)
        and snippet.called(loop.iter) != "range"
    )
    return is_total and _starting_value(snippet, node.target, loop) == 1 and node.target.id


def _running_extreme(node: ast.If) -> tuple[ast.Name, bool] | None:
    """For `if x > best: best = x`, the variable and whether it keeps the largest."""
    match node.test:
        case ast.Compare(left=left, ops=[ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE() as operator], comparators=[right]):
            for statement in node.body:
                if isinstance(statement, ast.Assign) and isinstance(best := statement.targets[0], ast.Name):
                    for candidate, kept, larger in ((left, right, True), (right, left, False)):
                        if same(best, kept) and same(statement.value, candidate):
                            return best, isinstance(operator, ast.Gt | ast.GtE) == larger
    return None


@check(ast.If, "extreme-from-zero")
def _extreme_from_zero(snippet: Snippet, node: ast.If) -> object:
    loop, extreme = next(snippet.loops(node), None), _running_extreme(node)
    if not (extreme and isinstance(loop, ast.For) and _starting_value(snippet, extreme[0], loop) == 0):
        return False
    best, keeps_largest = extreme
    # Lengths and counts are never negative, so only a maximum of the items themselves is in danger.
    of_items = isinstance(loop.target, ast.Name) and any(
        same(one, loop.target) for one in ast.iter_child_nodes(node.test)
    )
    return (of_items or not keeps_largest) and best.id


@check(ast.If, "extreme-reversed", "extreme-reversed")
def _extreme_reversed(snippet: Snippet, node: ast.If) -> object:
    if not ((extreme := _running_extreme(node)) and any(snippet.loops(node))):
        return False
    for name in (extreme[0].id, getattr(snippet.scope(node), "name", "")):
        if (wanted := wants_largest(name)) is not None:
            return wanted != extreme[1] and name
    return False


@check(ast.For, "item-skipped")
def _item_skipped(snippet: Snippet, loop: ast.For) -> object:
    if last_name(loop.iter) != "range":
        return False
    found = re.fullmatch(r"range\((?:1, len\((\w+)\)|(?:0, )?len\((\w+)\) - 1(?:, 0, -1)?)\)", unparsed(loop.iter))
    if not found or snippet.has(loop.body, ast.For, ast.While):
        return False
    items = found[1] or found[2]
    # A loop that also reaches a neighbour, or follows a look at the first item, starts late on purpose.
    counters = (use for name in snippet.names_in(loop.target) for use in snippet.uses(name, loop))
    is_shifted = any(isinstance(snippet.parent[use], ast.BinOp) for use in counters)
    return not is_shifted and _indexes(snippet, snippet.scope(loop)).get(items) == {form_of(loop.target)}


@cached_per_snippet
def _indexes(snippet: Snippet, scope: ast.AST) -> dict[str, set[object]]:
    """What each variable is indexed by."""
    indexes: defaultdict[str, set[object]] = defaultdict(set)
    for one in snippet.find(scope, ast.Subscript):
        if len(forms := indexes[snippet.root(one)]) < 2:  # two are enough to tell that they differ
            forms.add(form_of(one.slice))
    return indexes


@check(ast.For, "last-number-skipped")
def _last_number_skipped(snippet: Snippet, loop: ast.For) -> object:
    match loop:
        case ast.For(
            iter=ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=1), ast.Name() as end]),
            body=[ast.AugAssign(value=value)],
        ):
            return same(value, loop.target) and not snippet.called(snippet.value(end))
    return False


@check(ast.For, "empty-range")
def _empty_range(snippet: Snippet, loop: ast.For) -> object:
    match loop.iter:
        case ast.Call(func=ast.Name(id="range"), args=[first, last]):
            start, end = literal(first), literal(last)
            if not isinstance(end, int):
                return False
            if isinstance(start, int):
                return start > end
            return end in (0, -1) and not isinstance(first, ast.UnaryOp)
    return False


@check(ast.For, "loop-variable-assigned")
def _loop_variable_assigned(snippet: Snippet, loop: ast.For) -> object:
    last = loop.body[-1]
    last = last.body[-1] if isinstance(last, ast.If) and not last.orelse else last
    match last:
        case ast.AugAssign(target=ast.Name() as target) | ast.Assign(targets=[ast.Name() as target, *_]):
            return same(target, loop.target) and last
    return False


@check(ast.For, "loop-variable-reused")
def _loop_variable_reused(snippet: Snippet, loop: ast.For) -> object:
    """Harmless if the outer loop only counts the rounds."""
    outer = next(
        (one for one in snippet.loops(loop) if isinstance(one, ast.For) and same(one.target, loop.target)), None
    )
    if outer is None or not isinstance(loop.target, ast.Name):
        return False
    lines = [use.lineno for use in snippet.uses(loop.target.id, loop)]
    is_for_both = len(outer.body) == 1 and len(set(lines)) < len(lines)
    return is_for_both or (
        snippet.is_followed_by(loop, _names, loop.target.id) and not snippet.is_followed_by(loop, _holds_a_loop)
    )


def _names(snippet: Snippet, statement: ast.stmt, name: str) -> bool:
    return not isinstance(statement, ast.For) and snippet.is_named(name, snippet.extent(statement))


def _holds_a_loop(snippet: Snippet, statement: ast.stmt) -> bool:
    return not isinstance(statement, ast.For) and snippet.has(statement, ast.For, ast.comprehension)


@check((ast.Lambda, *FUNCTIONS), "late-binding")
def _late_binding(snippet: Snippet, function: ast.Lambda | ast.FunctionDef) -> object:
    parent = snippet.parent[function]
    is_used_at_once = (
        getattr(parent, "arg", "") == "key"
        or last_name(parent) in ("map", "filter", "reduce")
        or isinstance(parent, ast.Return)
    )
    if is_used_at_once or not (loops := list(snippet.loops(function))):
        return False
    body = function.body if isinstance(function.body, list) else [function.body]
    outer_names = snippet.names_in(*body) - _variables_set_in(snippet, function)
    return min(outer_names & _variables_set_in(snippet, loops[-1], False), default="")


@cached_per_snippet
def _variables_set_in(snippet: Snippet, node: ast.AST, with_parameters: bool = True) -> set[str]:
    kinds = (ast.Name, ast.arg) if with_parameters else (ast.Name,)
    return {name for one in snippet.find(node, kinds) if (name := name_bound_by(one))}


@check(ast.While, "does-not-end", "counter-runs-away")
def _counter_runs_away(snippet: Snippet, loop: ast.While) -> object:
    match loop.test:
        case ast.Compare(
            left=ast.Name() as counter,
            ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as operator],
            comparators=[limit],
        ):
            steps = [
                snippet.parent[one]
                for one in snippet.find(loop, ast.Name)
                if one.id == counter.id and isinstance(one.ctx, ast.Store)
            ]
            wrong = ast.Sub if isinstance(operator, ast.Lt | ast.LtE) else ast.Add
            all_wrong = all(
                isinstance(one, ast.AugAssign) and isinstance(one.op, wrong) and isinstance(one.value, ast.Constant)
                for one in steps
            )
            return (
                steps
                and all_wrong
                and snippet.is_invariant(limit, loop)
                and not snippet.has(loop, *_LEAVING)
                and counter.id
            )
    return False


@check(ast.While, "does-not-end", "continue-skips-step")
def _continue_skips_step(snippet: Snippet, loop: ast.While) -> object:
    match loop.body:
        case [ast.If(body=[ast.Continue() as jump]), *_, ast.AugAssign(target=ast.Name(id=counter))]:
            return counter in snippet.names_in(loop.test) and jump
    return False


@check(ast.Name, "iterator-used-twice")
def _iterator_used_twice(snippet: Snippet, node: ast.Name) -> object:
    if not isinstance(node.ctx, ast.Store) or len(snippet.bindings(node)) != 1 or snippet.kind(node) != "iterator":
        return False
    uses = ((use, snippet.parent[use]) for use in snippet.uses(node.id, snippet.scope(node)))
    draining = [
        use
        for use, user in uses
        if snippet.called(user) in _CONSUMING_BUILTINS or isinstance(user, ast.For | ast.comprehension)
    ]
    return len(draining) > 1 and snippet.called(snippet.assigned(node)[0]) != "iter" and max(draining, key=line_of)


@check(ast.While, "does-not-end", "bisection-stalls")
def _bisection_stalls(snippet: Snippet, loop: ast.While) -> object:
    match loop:
        case ast.While(
            test=ast.Compare(left=ast.Name() as low, ops=[ast.LtE()], comparators=[ast.Name() as high]),
            body=[ast.Assign(targets=[middle], value=ast.BinOp() as formula), *_],
        ) if {low.id, high.id} <= snippet.names_in(formula):
            moves = (one for one in snippet.find(loop, ast.Assign) if snippet.root(one.targets[0]) in (low.id, high.id))
            return next((one for one in moves if same(one.value, middle)), None)
    return False
