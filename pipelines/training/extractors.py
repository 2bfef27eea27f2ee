"""The feature families as scikit-learn transformers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from misstep.features.families.base import Family
from misstep.features.families.counts import Counts
from misstep.features.families.neighbours import Neighbours
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Submission
from misstep.pipelines.model.families import BUILT_IN, family_names
from misstep.pipelines.model.migration import sums_for
from misstep.pipelines.model.taxonomy import PYMETA, Evidence, Taxonomy

Rows = Iterable[Submission | str] | Counts


class Extractor(TransformerMixin, BaseEstimator, Family):
    """A family of features, as a scikit-learn transformer. Subclass it, set `family`, and write `measure`.

    Fitting learns which of the names that `measure` gives become columns. The output is sparse with no stored zeros,
    because XGBoost takes an absent entry as missing and a stored zero as a number.

    Parameters
    ----------
    max_columns : int, default=400
        The most columns to keep. Those present in the most training rows are kept.
    min_rows : int, default=2
        The number of training rows in which a name must be present to become a column.

    Attributes
    ----------
    family : str
        The prefix of the column names. No two extractors of a model may share it.
    vocabulary_ : dict of str to int
        The column of each name, once fitted.

    Examples
    --------
    >>> from misstep.pipelines import Extractor
    >>> class Prints(Extractor):
    ...     family = "prints"
    ...
    ...     def measure(self, submission):
    ...         return {"count": submission.code.count("print")}
    >>> extractor = Prints().fit(["print(1)", "print(2)"])
    >>> extractor.get_feature_names_out().tolist()
    ['prints: count']
    >>> extractor.transform(["print(1); print(2)", "x = 1"]).toarray().tolist()
    [[2.0], [0.0]]
    """

    def measure(self, submission: Submission) -> Mapping[str, float]:
        """Measure one program. The result must depend on nothing but the submission.

        Parameters
        ----------
        submission : Submission
            The program and its exercise. `submission.program.tree` is the syntax tree, or None if there is none.

        Returns
        -------
        mapping of str to float
            Named numbers. Zeros may be left out.
        """
        raise NotImplementedError

    def fit(self, X: Rows, y: object = None) -> Self:
        """Choose the columns from the programs `X`. `y` holds class ids, 0 for a pass; few families use it."""
        self.learn_columns(self._counts(X), y)
        return self

    def transform(self, X: Rows) -> sparse.csr_matrix:
        """A row for each of the programs `X`, and a column for each of `get_feature_names_out()`."""
        check_is_fitted(self)
        counts = self.to_columns(self._counts(X))
        return sparse.csr_matrix((counts.values, counts.columns, counts.bounds), shape=(len(counts), len(counts.names)))

    def fit_transform(self, X: Rows, y: object = None) -> sparse.csr_matrix:
        """`fit`, then `transform`, measuring each program once."""
        counts = self._counts(X)
        return self.fit(counts, y).transform(counts)

    def model_columns(self, counts: Counts) -> Counts:
        if type(self).transform is Extractor.transform:
            return self.to_columns(counts)  # the same numbers, without the time that SciPy takes
        matrix = sparse.csr_matrix(self.transform(counts), dtype=np.float32)
        names = [str(column) for column in range(matrix.shape[1])]
        return Counts(names, matrix.data, matrix.indices, matrix.indptr, counts.leading)

    def __sklearn_clone__(self) -> Self:
        unfitted: Self = super().__sklearn_clone__()
        return unfitted.with_run_time_settings(**{name: getattr(self, name) for name in self.run_time_settings})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "vocabulary_" in state and "sums_" not in state:  # fitted and pickled by a release of format 1
            self.sums_ = sums_for(type(self), state["vocabulary_"])

    def _counts(self, X: Rows) -> Counts:
        if isinstance(X, Counts):
            return X
        return Counts.pack(self.measure(Submission(row) if isinstance(row, str) else row) for row in X)


class NeighboursExtractor(Neighbours, Extractor):
    def fit(self, X: Rows, y: object = None) -> Self:
        self.forget()
        return super().fit(X, y)

    def fit_transform(self, X: Rows, y: object = None) -> sparse.csr_matrix:
        """Some rows are left blank, as an unseen problem's would be, so that the model learns to do without."""
        self.forget()
        counts = self._counts(X)
        filled = np.flatnonzero(np.random.default_rng(0).random(len(counts)) >= self.blank_share)
        compared = self.fit(counts, y).transform(counts.take(filled))
        values = np.zeros((len(counts), compared.shape[1]), dtype=np.float32)
        values[filled] = compared.toarray()
        return sparse.csr_matrix(values)


def _as_transformer(family: type[Family]) -> type[Extractor]:
    """Pickle finds a class by its module and name, so the new class is made an attribute of this module."""
    name = f"{family.__name__}Extractor"
    kind: type[Extractor] = globals().setdefault(name, type(name, (family, Extractor), {"__module__": __name__}))
    return kind


EXTRACTORS = {name: _as_transformer(family) for name, family in BUILT_IN.items()}
"""The transformer for each built-in family. They are kept apart so that predicting needs no scikit-learn."""


def default_extractors(evidence: Evidence | str, taxonomy: Taxonomy = PYMETA) -> list[Extractor]:
    """Make the built-in extractors for a kind of evidence, to add your own to.

    Parameters
    ----------
    evidence : {"static", "dry-run", "judged"}
        What the model may see.
    taxonomy : Taxonomy, default=PyMETA's classes
        A data set's `taxonomy`. The seven classes have families of their own, and no judged evidence.

    Returns
    -------
    list of Extractor
        New, unfitted extractors, from the simplest to the deepest.

    Examples
    --------
    >>> from misstep.pipelines import default_extractors
    >>> [extractor.family for extractor in default_extractors("static")]
    ['parse', 'shape', 'tokens', 'code', 'difference', 'flow', 'neighbours']
    """
    return [EXTRACTORS[name]() for name in family_names(evidence, taxonomy)]


def new_extractors(given: Sequence[Extractor] | None, evidence: Evidence | str, taxonomy: Taxonomy) -> list[Extractor]:
    """Unfitted copies of those that a user gave, if this evidence allows them; else the default ones."""
    if given is None:
        return default_extractors(evidence, taxonomy)
    families = [extractor.family for extractor in given]
    if not families or len(set(families)) < len(families):
        raise InputError(f"Give at least one extractor, each with a `family` of its own, not {families}.")
    if "judge" in families and evidence != Evidence.JUDGED:
        raise InputError('Only evidence="judged" may read the judge\'s output.')
    if {"dry run", "snippet run"} & set(families) and evidence != Evidence.DRY_RUN:
        raise InputError('Only evidence="dry-run" may run programs.')
    return [clone(extractor) for extractor in given]
