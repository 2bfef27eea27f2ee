"""Many rows of named numbers, packed so that a large course fits in memory."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray

from misstep.features.causes.measurement import LeadingFinding, Measurement

_LARGEST = 1e30  # XGBoost refuses what overflows a float32
_ROWS_COPIED_AT_ONCE = 2_000  # the positions to copy take more memory than the numbers do


@dataclass(frozen=True)
class Counts:
    """A matrix in compressed sparse row form, with its column names. Zero and absent are one thing: neither is stored.

    Row r has the entries from `bounds[r]` up to `bounds[r + 1]` of `values` and `columns`.
    `leading` has each row's leading finding, if it has one.
    """

    names: Sequence[str]
    values: NDArray[np.float32]
    columns: NDArray[np.int32]
    bounds: NDArray[np.intp]
    leading: Sequence[LeadingFinding | None]

    @classmethod
    def pack(cls, rows: Iterable[Mapping[str, float]]) -> "Counts":
        column_of: defaultdict[str, int] = defaultdict(count().__next__)
        columns: list[int] = []
        numbers: list[float] = []
        bounds, leading = [0], []
        for row in rows:
            columns.extend(map(column_of.__getitem__, row))
            numbers.extend(row.values())
            bounds.append(len(columns))
            leading.append(row.leading if isinstance(row, Measurement) else None)
        values = np.minimum(np.maximum(np.array(numbers, np.float64), -_LARGEST), _LARGEST).astype(np.float32)
        counts = cls(list(column_of), values, np.array(columns, np.int32), np.array(bounds, np.intp), leading)
        return counts._only(np.abs(values) > 0)  # which NaN is not

    @classmethod
    def from_dense(cls, names: Sequence[str], matrix: NDArray[np.float32]) -> "Counts":
        rows, columns = matrix.nonzero()
        bounds = np.searchsorted(rows, np.arange(len(matrix) + 1))
        return cls(names, matrix[rows, columns], columns.astype(np.int32), bounds, [None] * len(matrix))

    @classmethod
    def stack(cls, parts: Iterable["Counts"]) -> "Counts":
        builder = CountsBuilder()
        for part in parts:
            builder.add(part)
        return builder.finish()

    def __len__(self) -> int:
        return len(self.leading)

    def row_of_each_value(self) -> NDArray[np.intp]:
        return np.arange(len(self)).repeat(self.bounds[1:] - self.bounds[:-1])

    def take(self, rows: NDArray[np.intp]) -> "Counts":
        """These rows, in this order."""
        sizes = np.diff(self.bounds)[rows]
        bounds = np.concatenate([[0], sizes.cumsum()])
        shifts = self.bounds[rows] - bounds[:-1]
        values, columns = np.empty(bounds[-1], np.float32), np.empty(bounds[-1], np.int32)
        for start in range(0, len(rows), _ROWS_COPIED_AT_ONCE):
            stop = min(start + _ROWS_COPIED_AT_ONCE, len(rows))
            first, last = bounds[start], bounds[stop]
            sources = np.arange(first, last) + shifts[start:stop].repeat(sizes[start:stop])
            values[first:last], columns[first:last] = self.values[sources], self.columns[sources]
        return Counts(self.names, values, columns, bounds, [self.leading[row] for row in rows.tolist()])

    def select(self, column_of: Mapping[str, int]) -> "Counts":
        """The same rows under other columns, which `column_of` numbers in order. Names that it lacks are dropped."""
        columns = np.fromiter(map(column_of.get, self.names, repeat(-1)), np.int32, len(self.names))[self.columns]
        return Counts(list(column_of), self.values, columns, self.bounds, self.leading)._only(columns >= 0)

    def add_up(self, parts_of: Mapping[str, Sequence[str]]) -> "Counts":
        """The same rows under other columns, each the sum of the present ones that `parts_of` names for it."""
        present = np.zeros((len(self.names), len(self)), np.float32)
        present[self.columns, self.row_of_each_value()] = self.values
        values_of = dict(zip(self.names, present, strict=True))
        sums = np.zeros((len(self), len(parts_of)), np.float32)
        for column, parts in enumerate(parts_of.values()):
            for part in filter(values_of.__contains__, parts):
                sums[:, column] += values_of[part]
        return replace(self.from_dense(list(parts_of), sums), leading=self.leading)

    def _only(self, kept: NDArray[np.bool_]) -> "Counts":
        positions = kept.nonzero()[0]
        bounds = positions.searchsorted(self.bounds)
        return Counts(self.names, self.values[positions], self.columns[positions], bounds, self.leading)


class CountsBuilder:
    """Stacks Counts as they arrive. Keeping every part until the end would take three times the memory."""

    def __init__(self) -> None:
        self._column_of: dict[str, int] = {}
        self._values, self._columns, self._bounds = bytearray(), bytearray(), [0]
        self._leading: list[LeadingFinding | None] = []

    def add(self, part: Counts) -> None:
        new_columns = [self._column_of.setdefault(name, len(self._column_of)) for name in part.names]
        self._values += part.values.data
        self._columns += np.array(new_columns, dtype=np.int32)[part.columns].data
        self._bounds += (part.bounds[1:] + self._bounds[-1]).tolist()
        self._leading += part.leading

    def finish(self) -> Counts:
        """Call once, when every part has been added."""
        values, columns = np.frombuffer(self._values, np.float32), np.frombuffer(self._columns, np.int32)
        return Counts(list(self._column_of), values, columns, np.array(self._bounds, np.intp), self._leading)
