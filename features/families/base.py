"""The scikit-learn transformer that every feature family derives from."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from misstep.features.core.submission import Submission
from misstep.features.families.counts import Counts

Rows = Iterable[Submission | str] | Counts


class Extractor(TransformerMixin, BaseEstimator):
    """Subclass this and write `measure`. Fitting learns which names become columns.

    A name needs `min_rows` training rows, and the commonest `max_columns` are kept. The output is always sparse with no
    stored zeros, because XGBoost reads an absent entry as missing and a stored zero as a number.
    """

    family: ClassVar[str] = "custom"
    """The prefix of this extractor's column names."""

    def __init__(self, max_columns: int = 400, min_rows: int = 2) -> None:
        self.max_columns = max_columns
        self.min_rows = min_rows

    def measure(self, submission: Submission) -> Mapping[str, float]:
        """Named numbers for one submission; zeros may be left out. It must depend on nothing else."""
        raise NotImplementedError

    def fit(self, X: Rows, y: object = None) -> Self:
        counts = self._counts(X)
        rows_with = np.bincount(counts.matrix.indices, minlength=len(counts.names))
        ranked = sorted((-rows_with[i], counts.names[i]) for i in np.flatnonzero(rows_with >= self.min_rows).tolist())
        self._set_columns(sorted(name for _, name in ranked[: self.max_columns]))
        return self

    def transform(self, X: Rows) -> sparse.csr_matrix:
        self._require_fitted()
        return self._counts(X).select(self.vocabulary_)

    def fit_transform(self, X: Rows, y: object = None) -> sparse.csr_matrix:
        counts = self._counts(X)
        return self.fit(counts, y).transform(counts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array([f"{self.family}: {name}" for name in self.vocabulary_], dtype=object)

    def learnt_state(self) -> dict[str, Any]:
        """What fitting learnt, as plain data for a model file."""
        return {"columns": list(self.vocabulary_)}

    def restore(self, state: Mapping[str, Any]) -> Self:
        self._set_columns(state["columns"])
        return self

    def _require_fitted(self) -> None:
        if not hasattr(self, "vocabulary_"):  # scikit-learn's own check costs as much as measuring a program
            check_is_fitted(self)

    def _set_columns(self, names: Iterable[str]) -> None:
        self.vocabulary_ = {name: column for column, name in enumerate(names)}

    def _counts(self, X: Rows) -> Counts:
        if isinstance(X, Counts):
            return X
        return Counts.pack(self.measure(Submission(row) if isinstance(row, str) else row) for row in X)
