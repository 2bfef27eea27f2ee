"""The shape of the syntax tree: node types, parent-child pairs and depth."""

import ast
from collections import Counter

from misstep.features.core.submission import Submission
from misstep.features.families.base import Family

# Loads and stores double the tree and say little; type parameters exist only from Python 3.12.
_LEFT_OUT = frozenset({"ctx", "type_comment", "type_ignores", "type_params", "kind"})
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {ast.Name: (), ast.Constant: ()}


class TreeShape(Family):
    family = "shape"

    def __init__(self, max_columns: int = 80, min_rows: int = 3) -> None:
        super().__init__(max_columns, min_rows)

    def measure(self, submission: Submission) -> dict[str, float]:
        tree = submission.program.tree
        if tree is None:
            return {}
        edges, depth = _edges(tree)
        values: dict[str, float] = {"depth": depth, "nodes": len(edges)}
        for (parent, child), count in Counter(edges).items():
            name = child.__name__
            values[name] = values.get(name, 0) + count
            values[f"{parent.__name__} > {name}"] = count
        return values


def _edges(tree: ast.AST) -> tuple[list[tuple[type, type]], int]:
    """Level by level rather than recursively, so that no depth of nesting overflows the stack."""
    edges: list[tuple[type, type]] = []
    level, depth = [tree], 0
    while level:
        below: list[ast.AST] = []
        for node in level:
            parent = type(node)
            fields = _CHILD_FIELDS.get(parent)
            if fields is None:
                fields = _CHILD_FIELDS[parent] = tuple(f for f in node._fields if f not in _LEFT_OUT)
            for field in fields:
                value = getattr(node, field)
                if isinstance(value, ast.AST):
                    below.append(value)
                    edges.append((parent, type(value)))
                elif type(value) is list:
                    for child in value:
                        if isinstance(child, ast.AST):
                            below.append(child)
                            edges.append((parent, type(child)))
        level, depth = below, depth + 1
    return edges, depth
