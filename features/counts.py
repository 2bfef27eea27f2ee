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
    def stack(cls, parts: Sequence["Counts"]) -> "Counts":
        columns = {name: i for i, name in enumerate(dict.fromkeys(name for part in parts for name in part.names))}
        return cls(list(columns), sparse.vstack([part.select(columns) for part in parts], format="csr"))

    def take(self, rows: NDArray[np.intp]) -> "Counts":
        return Counts(self.names, self.matrix[rows])

    def select(self, columns: Mapping[str, int]) -> sparse.csr_matrix:
        """The same rows under other columns; names that `columns` lacks are dropped."""
        moved = np.array([columns.get(name, -1) for name in self.names], dtype=np.int32)[self.matrix.indices]
        kept = moved >= 0
        ends = np.concatenate([[0], np.cumsum(kept)])[self.matrix.indptr]
        return sparse.csr_matrix((self.matrix.data[kept], moved[kept], ends), shape=(len(ends) - 1, len(columns)))
