"""Changes for loops that mix up an item, its position and the container that holds it."""

import ast
from collections.abc import Iterator

from misstep.features.edits.draft import Change, Draft, together
from misstep.features.program.nodes import called_name, names_in


def items_and_positions(draft: Draft) -> Iterator[Change]:
    loops: list[ast.For | ast.While] = [*draft.all(ast.For), *draft.all(ast.While)]
    for loop in loops:
        inside = [node for statement in loop.body for node in ast.walk(statement)]
        header = loop.iter if isinstance(loop, ast.For) else loop.test
        counters = names_in(loop.target) if isinstance(loop, ast.For) else names_in(header)[:1]
        owners = [name for name in names_in(header) if name in draft.variables(loop) and name not in counters]
        if len(counters) != 1:
            continue
        [counter] = counters
        lookups = [node for node in inside if isinstance(node, ast.Subscript) and counter in names_in(node.slice)]
        names = [node for node in inside if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
        counts = isinstance(loop, ast.While) or called_name(header) == "range"
        if not counts:
            yield from _items_used_as_positions(draft, header, counter, lookups)
        yield from _wholes_for_items(draft, names, counter, owners, counts)
        for owner in owners:
            bare = [node for node in names if node.id == counter and not _is_in_index(draft, node)]
            changes = [
                Change(draft.put(node, f"{owner}[{counter}]"), node.lineno, 4, "item-or-position", "position", counter)
                for node in bare
            ]
            yield from changes
            yield from together(changes)


def _items_used_as_positions(
    draft: Draft, items: ast.expr, item: str, lookups: list[ast.Subscript]
) -> Iterator[Change]:
    text = draft.text(items)
    own = [lookup for lookup in lookups if draft.text(lookup.value) == text]
    weight = 9.5 if draft.exception in ("IndexError", "TypeError") else 6
    if own and all(draft.text(lookup.slice) == item and isinstance(lookup.ctx, ast.Load) for lookup in own):
        line = min(lookup.lineno for lookup in own)
        yield Change(
            draft.layout.replace(own, item), line, weight - 0.2, "item-or-position", "item", item, repeats=len(own)
        )
    for less in ("", " - 1") if own else ("",):
        splices = draft.put(items, f"range(len({text}){less})")
        yield Change(splices, items.lineno, weight if own else 4 if lookups else 1.5, "item-or-position")


def _wholes_for_items(
    draft: Draft, names: list[ast.Name], counter: str, owners: list[str], counts: bool
) -> Iterator[Change]:
    indexed = {node.value.id for node in draft.all(ast.Subscript) if isinstance(node.value, ast.Name)}
    changes = []
    for node in names:
        parent = draft.parent[node]
        is_used_whole = called_name(parent) == "len" or getattr(parent, "value", None) is node
        if is_used_whole and not isinstance(parent, ast.Assign | ast.AugAssign | ast.Return):
            continue
        if node.id in owners or (
            node.id != counter and counts and (node.id in indexed or draft.holds_items(node.id, node))
        ):
            item = f"{node.id}[{counter}]" if counts else counter
            weight = 6 if node.id in owners else 4
            changes.append(Change(draft.put(node, item), node.lineno, weight, "item-or-position", "whole", node.id))
    yield from changes
    yield from together(changes)


def _is_in_index(draft: Draft, node: ast.AST) -> bool:
    parent = draft.parent[node]
    while isinstance(parent, ast.BinOp | ast.UnaryOp | ast.Slice):
        node, parent = parent, draft.parent[parent]
    return isinstance(parent, ast.Subscript) and parent.slice is node
