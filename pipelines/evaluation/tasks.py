"""The level of a taxonomy at which predictions are scored, and what a cell of a table means at that level."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from misstep.features.program.caching import cached_property
from misstep.pipelines.data.columns import squashed
from misstep.pipelines.data.labels import error_set, is_coarse
from misstep.pipelines.evaluation.error_sets import Errors
from misstep.pipelines.model.taxonomy import Taxonomy


@dataclass(frozen=True)
class Task:
    """One level of `whole`, such as PyMETA's Task B. A finer class is read as the class that holds it."""

    whole: Taxonomy
    level: str

    @cached_property
    def taxonomy(self) -> Taxonomy:
        """`whole` without its finer levels."""
        depth = self.whole.levels.index(self.level) + 1
        paths = dict.fromkeys(path[:depth] for path in self.whole.paths)
        return Taxonomy(self.whole.name, self.whole.levels[:depth], tuple(paths))

    @property
    def is_finest(self) -> bool:
        return self.level == self.whole.levels[-1]

    def class_holding(self, name: str) -> str | None:
        """None if the name is of a coarser class, or of none."""
        depth = self.whole.levels.index(self.level)
        return next((path[depth] for path in self.whole.paths if name in path[depth:]), None)

    def classes_in(self, cell: str) -> Errors:
        """The classes that a cell names or numbers; none if any part of it is unknown, or too coarse."""
        classes = [self.class_holding(name) for name in _names_in(cell, self.whole)]
        return () if None in classes else tuple(dict.fromkeys(filter(None, classes)))


def level_of(cells: Iterable[str], taxonomy: Taxonomy) -> str:
    """The level at which a column answers. One "Error" among finer answers is a bad answer, not another task."""
    rows: Counter[str] = Counter()
    for cell, count in Counter(cells).items():
        for name in _names_in(cell, taxonomy):
            rows[name] += count
    for level, next_level in zip(taxonomy.levels, taxonomy.levels[1:], strict=False):
        # Only the classes that the next level divides can tell the two apart.
        divided = set(taxonomy.classes(level)) - set(taxonomy.classes(next_level))
        depth = taxonomy.levels.index(level)
        parts = {name for path in taxonomy.paths if path[depth] in divided for name in path[depth + 1 :]}
        if sum(rows[name] for name in divided) > sum(rows[name] for name in parts):
            return level
    return taxonomy.levels[-1]


def is_number(cell: str) -> bool:
    """Whether a cell gives a class, or several, by number."""
    return re.fullmatch(r"[\[\s]*\d{1,2}(\.0)?(\s*[|,;]\s*\d{1,2})*[\]\s]*", cell) is not None


def _names_in(cell: str, taxonomy: Taxonomy) -> list[str]:
    """The classes, of any level, that a cell names; the leaves that it numbers."""
    if is_number(cell):
        ids = [int(number) for number in re.findall(r"\d+", cell.replace(".0", ""))]
        return [taxonomy.leaves[i] for i in ids] if max(ids) < len(taxonomy.leaves) else []
    if joined := error_set(cell, taxonomy):
        return joined.split("|")
    coarse = {squashed(name): name for path in taxonomy.paths for name in path[:-1]}
    name = coarse.get(squashed(cell)) or (coarse.get("error") if is_coarse(cell) else None)
    return [name] if name else []
