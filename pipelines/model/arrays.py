"""The arrays that a model works on."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ids = NDArray[np.intp]
DenseMatrix = NDArray[np.float32]
"""A row for each program and a column for each feature, with NaN for what is zero or absent."""

_BLOCK_ROWS = 256  # the trees' working arrays for so many rows stay in the processor's cache


class SparseMatrix(Protocol):
    """As much of SciPy's, which training uses, as is needed here."""

    @property
    def shape(self) -> tuple[int, int]: ...
    def __getitem__(self, key: Any) -> "SparseMatrix": ...
    def toarray(self) -> NDArray[np.float32]: ...


FeatureMatrix = DenseMatrix | SparseMatrix


def dense_blocks(matrix: FeatureMatrix) -> Iterator[DenseMatrix]:
    """The rows, a few at a time. A matrix with none gives one empty block."""
    for start in range(0, max(matrix.shape[0], 1), _BLOCK_ROWS):
        block = matrix[start : start + _BLOCK_ROWS]
        if not isinstance(block, np.ndarray):
            block = block.toarray().astype(np.float32, copy=False)
            block[block == 0] = np.nan
        yield block


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities: Floats = powers / powers.sum(axis=1, keepdims=True)
    return probabilities


def log_softmax(scores: Floats) -> Floats:
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_probabilities: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return log_probabilities
