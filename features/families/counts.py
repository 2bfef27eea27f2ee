"""Many rows of named numbers, packed so that a large course fits in memory."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_LARGEST = 1e30  # XGBoost refuses what overflows a float32


@dataclass(frozen=True)
class Counts:
    """A sparse matrix and its column names. Zero and absent are one thing: no zero is ever stored."""

    names: Sequence[str]
    matrix: sparse.csr_matrix

    @classmethod
    def pack(cls, rows: Iterable[Mapping[str, float]]) -> "Counts":
        columns: defaultdict[str, int] = defaultdict(lambda: len(columns))
        indices: list[int] = []
        values: list[float] = []
        ends = [0]
        for row in rows:
            indices.extend(map(columns.__getitem__, row))
            values.extend(row.values())
            ends.append(len(indices))
        data = np.array(values, dtype=np.float64).clip(-_LARGEST, _LARGEST).astype(np.float32)
        data[np.isnan(data)] = 0
        matrix = sparse.csr_matrix((data, np.array(indices, dtype=np.int32), ends), shape=(len(ends) - 1, len(columns)))
        matrix.eliminate_zeros()
        return cls(list(columns), matrix)

    @classmethod
    def stack(cls, parts: Iterable["Counts"]) -> "Counts":
        pile = Pile()
        for part in parts:
            pile.add(part)
        return pile.counts()

    def take(self, rows: NDArray[np.intp]) -> "Counts":
        return Counts(self.names, self.matrix[rows])

    def select(self, columns: Mapping[str, int]) -> sparse.csr_matrix:
        """The same rows under other columns; names that `columns` lacks are dropped."""
        moved = np.array([columns.get(name, -1) for name in self.names], dtype=np.int32)[self.matrix.indices]
        kept = moved >= 0
        ends = np.zeros(len(kept) + 1, dtype=self.matrix.indptr.dtype)
        np.cumsum(kept, out=ends[1:], dtype=ends.dtype)
        ends = ends[self.matrix.indptr]
        return sparse.csr_matrix((self.matrix.data[kept], moved[kept], ends), shape=(len(ends) - 1, len(columns)))


class Pile:
    """Counts stacked as they arrive. Keeping every part until the end would take three times the memory."""

    def __init__(self) -> None:
        self._columns: dict[str, int] = {}
        self._values, self._indices, self._ends = bytearray(), bytearray(), [0]

    def add(self, part: Counts) -> None:
        moved = np.array([self._columns.setdefault(name, len(self._columns)) for name in part.names], dtype=np.int32)
        self._values += part.matrix.data.data
        self._indices += moved[part.matrix.indices].data
        self._ends += (part.matrix.indptr[1:].astype(np.int64) + self._ends[-1]).tolist()

    def counts(self) -> Counts:
        """Call once, when every part has been added."""
        parts = np.frombuffer(self._values, np.float32), np.frombuffer(self._indices, np.int32), self._ends
        return Counts(list(self._columns), sparse.csr_matrix(parts, shape=(len(self._ends) - 1, len(self._columns))))
