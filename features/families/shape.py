"""The shape of the syntax tree: node types, parent-child pairs and depth."""

from collections import Counter
from functools import cache

from misstep.features.families.base import Family
from misstep.features.program.submission import Submission


class TreeShape(Family):
    family = "shape"

    def __init__(self, max_columns: int = 80, min_rows: int = 3) -> None:
        super().__init__(max_columns, min_rows)

    def measure(self, submission: Submission) -> dict[str, float]:
        nodes, parents, depth = submission.program.descendants
        if not depth:
            return {}
        values: dict[str, float] = {"depth": depth, "nodes": len(nodes)}
        for (parent, child), count in Counter(zip(map(type, parents), map(type, nodes), strict=True)).items():
            name, pair = _names(parent, child)
            values[name] = values.get(name, 0) + count
            values[pair] = count
        return values


@cache
def _names(parent: type, child: type) -> tuple[str, str]:
    return child.__name__, f"{parent.__name__} > {child.__name__}"
