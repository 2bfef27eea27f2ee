"""Reads any model's predictions: PyMETA's published layout, or an id and a label; single labels or sets."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from misstep.features.program.errors import InputError
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.labels import taxonomy_of
from misstep.pipelines.data.opening import File, existing
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.outcomes import COMPILE_ERRORS
from misstep.pipelines.data.tables import Skip, read_table
from misstep.pipelines.evaluation.error_sets import Errors
from misstep.pipelines.evaluation.predictions import NO_ANSWER
from misstep.pipelines.evaluation.tasks import Task, is_number, level_of
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, Taxonomy

_HEADERS = {
    "id": ("attemptstepid", "submissionid", "id"),
    "position": ("sampleindex",),
    "predicted_number": ("predictedlabelnum",),
    "predicted": (
        "predictedlabelname",
        "predictedlabel",
        "predictedlabels",
        "prediction",
        "predicted",
        "taskc",
        "taskb",
        "taska",
        "label",
    ),
    "predicted_set": ("predictederrors", "errors"),
    "true": ("truelabel", "truelabels", "gold", "allerrortype2", "label"),
    "true_number": ("truelabelnum",),
    "problem": ("questionid", "problemid", "problem"),
    "group": ("problemgroup",),
    "confidence": ("confidence",),
    "entropy": ("entropy",),
    "evidence": ("evidence",),
}
"""Each header is taken once, in this order: `label` is the truth only beside another column of predictions."""
LONGEST_QUOTE = 60
_LEVEL_OF_HEADER = {"taska": "a", "taskb": "b"}


@dataclass(frozen=True)
class PredictionFile:
    """`cells` holds the columns that were recognised, as text, under our names for them.

    `named_level` is the level that the header of its predictions names, if any.
    """

    path: Path
    cells: pd.DataFrame
    named_level: str | None = None
    unreadable_as_wrong: bool = False

    def has(self, *columns: str) -> bool:
        return any(column in self.cells for column in columns)

    def levels(self, taxonomy: Taxonomy) -> list[str]:
        """The levels at which its predictions and its true labels are given."""
        shown = [level_of(self.cells[side], taxonomy) for side in ("predicted", "true") if self.has(side)]
        return [*shown, self.named_level or taxonomy.levels[-1]]

    def labels(self, side: str, task: Task) -> list[Errors]:
        """The classes in each row's `predicted` or `true` label. A name and a number must not disagree."""
        blank = [""] * len(self.cells)
        names, numbers = self.cells.get(side, blank), self.cells.get(f"{side}_number", blank)
        if self._has_own_numbering(side, task):
            if not self.has(side) or any(map(is_number, names)):
                raise InputError(
                    f"{self.path} numbers its {side} labels, but Task B has no agreed numbers; "
                    f"name them: {', '.join(task.taxonomy.leaves)}."
                )
            numbers = blank
        found = []
        for key, name, number in zip(self.cells.index, names, numbers, strict=True):
            named, numbered = task.classes_in(name), task.classes_in(number)
            if named and numbered and numbered[0] not in named:
                raise InputError(
                    f"{self.path} gives row {key} the {side} label {name!r} but the number {number}; mend one."
                )
            found.append(named or numbered or self._unreadable(key, side, name or number, task))
        return found

    def _has_own_numbering(self, side: str, task: Task) -> bool:
        """Whether this side is at a level between the first and the finest, where the finest's numbers do not hold."""
        named = self.named_level if side == "predicted" else None
        return (named or level_of(self.cells.get(side, ()), task.whole)) in task.whole.levels[1:-1]

    def predicted_sets(self, task: Task) -> list[Errors]:
        """Every error predicted for each row. In a column of sets, an empty cell means nothing wrong."""
        if not self.has("predicted_set"):
            return self.labels("predicted", task)
        nothing_wrong = task.taxonomy.leaves[:1]
        return [
            (task.classes_in(cell) if cell.strip("[] ") else nothing_wrong)
            or self._unreadable(key, "predicted", cell, task)
            for key, cell in self.cells["predicted_set"].items()
        ]

    def predicted_labels(self, task: Task) -> list[str]:
        has_single = self.has("predicted", "predicted_number")
        return list(map(first_error, self.labels("predicted", task) if has_single else self.predicted_sets(task)))

    def answers(self) -> "pd.Series[str]":
        """The predictions as they were written."""
        return next(self.cells[name] for name in ("predicted", "predicted_number", "predicted_set") if self.has(name))

    def numbers(self, column: str, highest: float) -> "pd.Series[float] | None":
        """The column if every row has a number in it from 0 to `highest`."""
        if not self.has(column):
            return None
        numbers = pd.to_numeric(self.cells[column].str.replace(",", "."), errors="coerce").astype(float)
        return numbers if numbers.between(0, highest).all() else None

    def _unreadable(self, key: object, side: str, cell: str, task: Task) -> Errors:
        """What stands for a cell that names no class, where that is allowed."""
        if side == "predicted" and self.unreadable_as_wrong:
            return (NO_ANSWER,)
        what = f"the unknown {side} label {cell[:LONGEST_QUOTE]!r}" if cell else f"no {side} label"
        option = ", or pass --unreadable-as-wrong to count such answers as wrong" if side == "predicted" else ""
        raise InputError(f"{self.path} gives row {key} {what}; use one of {', '.join(task.taxonomy.leaves)}{option}.")


def read_predictions(path: Path, encoding: str | None = None, unreadable_as_wrong: bool = False) -> PredictionFile:
    if existing(path).is_dir():
        raise InputError(f"{path} is a folder; give a file of predictions, such as a report's rows-static.csv.")
    known = {header: header for headers in _HEADERS.values() for header in headers}
    table = read_table(File(path), ReadOptions(columns=known, encoding=encoding))
    positions = dict(_positions(table.header, path))
    if not positions.keys() & {"id", "position"}:
        raise InputError(f"{path} has no id or Sample_Index column among {listed(table.header)}; add one.")
    if not positions.keys() & {"predicted", "predicted_number", "predicted_set"}:
        raise InputError(f"{path} has no label or predicted_label_name column among {listed(table.header)}; add one.")
    rows = []
    for row in table.rows:
        if isinstance(row, Skip):
            raise InputError(f"{row.name or path} cannot be read, as {row.reason}; mend that row.")
        rows.append([row[position].strip() for position in positions.values()])
    if not rows:
        raise InputError(f"{path} has no rows; give one prediction for each submission.")
    cells = pd.DataFrame(rows, columns=list(positions), dtype=object)
    header = squashed(table.header[positions["predicted"]]) if "predicted" in positions else ""
    return PredictionFile(path, cells, _LEVEL_OF_HEADER.get(header), unreadable_as_wrong)


def taxonomy_in(files: Sequence[PredictionFile]) -> Taxonomy:
    columns = [file.cells[name] for file in files for name in ("true", "predicted", "predicted_set") if file.has(name)]
    return taxonomy_of(
        Counter(part.strip() for column in columns for cell in column for part in re.split("[|,;]", cell))
    )


def task_of(files: Sequence[PredictionFile], taxonomy: Taxonomy) -> Task:
    """The finest task that every file answers."""
    levels = {level for file in files for level in file.levels(taxonomy)}
    return Task(taxonomy, min(levels, key=taxonomy.levels.index))


def first_error(errors: Errors) -> str:
    """The error that a judge would meet first: a compile error, else an exception, else a failed test."""
    return min(errors, key=lambda leaf: (leaf == LOGIC_ERROR) - (leaf in COMPILE_ERRORS))


def _positions(header: Sequence[str], path: Path) -> Iterator[tuple[str, int]]:
    free = [squashed(cell) for cell in header]
    for name, spellings in _HEADERS.items():
        if spelling := next((spelling for spelling in spellings if spelling in free), None):
            position = free.index(spelling)
            if free.count(spelling) > 1:
                raise InputError(f"{path} has two columns called {header[position]!r}; rename one.")
            free[position] = ""
            yield name, position
