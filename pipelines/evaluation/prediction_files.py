"""Reads any model's predictions: PyMETA's published layout, or an id and a label; single labels or sets."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from misstep.features.core.errors import InputError
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.labels import error_set, taxonomy_of
from misstep.pipelines.data.opening import File, existing
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.tables import Skip, read_table
from misstep.pipelines.evaluation.error_sets import Errors
from misstep.pipelines.taxonomy import LOGIC_ERROR, Taxonomy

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
_COMPILE_ERRORS = ("Syntax Error", "Indentation Error", "Tab Error")


@dataclass(frozen=True)
class PredictionFile:
    """`cells` holds the columns that were recognised, as text, under our names for them."""

    path: Path
    cells: pd.DataFrame

    def has(self, *columns: str) -> bool:
        return any(column in self.cells for column in columns)

    def labels(self, side: str, taxonomy: Taxonomy) -> list[Errors]:
        """The leaves in each row's `predicted` or `true` label. A name and a number must not disagree."""
        blank = [""] * len(self.cells)
        names, numbers = self.cells.get(side, blank), self.cells.get(f"{side}_number", blank)
        found = []
        for key, name, number in zip(self.cells.index, names, numbers, strict=True):
            named, numbered = _leaves(name, taxonomy), _leaves(number, taxonomy)
            if named and numbered and numbered[0] not in named:
                raise InputError(
                    f"{self.path} gives row {key} the {side} label {name!r} but the number {number}; mend one."
                )
            if not (named or numbered):
                raise self._unknown(key, side, name or number, taxonomy)
            found.append(named or numbered)
        return found

    def predicted_sets(self, taxonomy: Taxonomy) -> list[Errors]:
        """Every error predicted for each row. In a column of sets, an empty cell means nothing wrong."""
        if not self.has("predicted_set"):
            return self.labels("predicted", taxonomy)
        found = []
        for key, cell in self.cells["predicted_set"].items():
            if not (leaves := _leaves(cell, taxonomy) if cell.strip("[] ") else taxonomy.leaves[:1]):
                raise self._unknown(key, "predicted", cell, taxonomy)
            found.append(leaves)
        return found

    def predicted_labels(self, taxonomy: Taxonomy) -> list[str]:
        has_single = self.has("predicted", "predicted_number")
        return [
            first_error(one)
            for one in (self.labels("predicted", taxonomy) if has_single else self.predicted_sets(taxonomy))
        ]

    def numbers(self, column: str, highest: float) -> "pd.Series[float] | None":
        """The column if every row has a number in it from 0 to `highest`."""
        if not self.has(column):
            return None
        numbers = pd.to_numeric(self.cells[column].str.replace(",", "."), errors="coerce").astype(float)
        return numbers if numbers.between(0, highest).all() else None

    def _unknown(self, key: object, side: str, cell: str, taxonomy: Taxonomy) -> InputError:
        what = f"the unknown {side} label {cell[:60]!r}" if cell else f"no {side} label"
        return InputError(f"{self.path} gives row {key} {what}; use one of {', '.join(taxonomy.leaves)}.")


def read_predictions(path: Path, encoding: str | None = None) -> PredictionFile:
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
    return PredictionFile(path, pd.DataFrame(rows, columns=list(positions), dtype=object))


def taxonomy_in(files: Sequence[PredictionFile]) -> Taxonomy:
    columns = [file.cells[name] for file in files for name in ("true", "predicted", "predicted_set") if file.has(name)]
    return taxonomy_of(
        Counter(part.strip() for column in columns for cell in column for part in re.split("[|,;]", cell))
    )


def first_error(errors: Errors) -> str:
    """The error that a judge would meet first: a compile error, else an exception, else a failed test."""
    return min(errors, key=lambda leaf: (leaf == LOGIC_ERROR) - (leaf in _COMPILE_ERRORS))


def _positions(header: Sequence[str], path: Path) -> Iterator[tuple[str, int]]:
    free = [squashed(cell) for cell in header]
    for name, spellings in _HEADERS.items():
        if spelling := next((spelling for spelling in spellings if spelling in free), None):
            position = free.index(spelling)
            if free.count(spelling) > 1:
                raise InputError(f"{path} has two columns called {header[position]!r}; rename one.")
            free[position] = ""
            yield name, position


def _leaves(cell: str, taxonomy: Taxonomy) -> Errors:
    """The classes that a cell names or numbers; none if any part of it is unknown."""
    if re.fullmatch(r"[\[\s]*\d{1,2}(\.0)?(\s*[|,;]\s*\d{1,2})*[\]\s]*", cell):
        ids = [int(number) for number in re.findall(r"\d+", cell.replace(".0", ""))]
        return tuple(dict.fromkeys(taxonomy.leaves[i] for i in ids)) if max(ids) < len(taxonomy.leaves) else ()
    joined = error_set(cell, taxonomy)
    return tuple(dict.fromkeys(joined.split("|"))) if joined else ()
