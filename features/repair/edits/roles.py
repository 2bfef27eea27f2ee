"""Which variable could stand for which, as far as their uses show. It spares runs that would only crash."""

import ast
from functools import lru_cache

from misstep.features.program.nodes import called_name
from misstep.features.repair.edits.draft import Draft

_TAKE_CONTAINERS = ("len", "sum", "sorted", "enumerate", "zip", "reversed", "set", "list")
_ARITHMETIC = (ast.Sub, ast.Div, ast.FloorDiv, ast.Pow)
_CONTAINERS = (ast.List, ast.Dict, ast.ListComp, ast.DictComp, ast.Set)


@lru_cache(maxsize=4)
def holds_items(draft: Draft) -> dict[str, bool]:
    """True for a variable that is only used as a container or text is, False for one that is only used as a number."""
    uses: dict[str, set[bool]] = {}
    for node in draft.all(ast.Name):
        if (use := _is_used_for_items(node, draft.parent[node])) is not None:
            uses.setdefault(node.id, set()).add(use)
    return {name: found.pop() for name, found in uses.items() if len(found) == 1}


def _is_used_for_items(node: ast.Name, parent: ast.AST) -> bool | None:
    match parent:
        case ast.Subscript(owner) | ast.Attribute(owner) | ast.For(iter=owner) if owner is node:
            return True
        case ast.For(target, counted) if target is node and called_name(counted) == "range":
            return False
        case ast.Call() if called_name(parent) in (*_TAKE_CONTAINERS, "range"):
            return called_name(parent) != "range"
        case ast.BinOp(op=operator) if isinstance(operator, _ARITHMETIC):
            return False
        case ast.Assign(_, value) if isinstance(value, _CONTAINERS):
            return True
        case ast.Assign(_, value) if called_name(value) in ("int", "float", "len"):
            return False
        case ast.Assign(_, ast.Constant(int() | float())):
            return False
    return None


def is_set_by(draft: Draft, name: str, place: ast.expr | ast.stmt) -> bool:
    """Whether a variable of this scope is given a value above a place, or by a comprehension on its line."""
    for binding in draft.index.bindings.get((draft.index.scope(place), name), ()):
        if any(isinstance(outer, ast.comprehension) for outer in draft.ancestors(binding)):
            if getattr(binding, "lineno", 0) == place.lineno:
                return True
        elif getattr(binding, "lineno", 0) < place.lineno or isinstance(binding, ast.arg):
            return True
    return False
