"""Scores for naming every error in a program, not only the first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import f1_score

from misstep.pipelines.evaluation.bootstrap import Floats, estimate, resampled_counts
from misstep.pipelines.evaluation.results import SetScores, WithinSet
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, Taxonomy

Errors = tuple[str, ...]


@dataclass(frozen=True)
class KnownErrors:
    """Rows whose errors are all known: those errors, each row's single label, and the group that intervals resample."""

    taxonomy: Taxonomy
    errors: Sequence[Errors]
    labels: Sequence[str]
    groups: NDArray[np.intp]

    def score(self, predicted: Sequence[Errors], first: Sequence[str], seed: int = 0) -> tuple[SetScores, ...]:
        """Score whole sets beside their first error alone, on all the rows and on those with several errors."""
        several = self._marks(self.errors).sum(axis=1) > 1
        subsets = {"all": np.ones_like(several)}
        if several.any() and not several.all():
            subsets["two or more errors"] = several
        methods = {"every error": predicted, "first error alone": [(label,) for label in first]}
        return tuple(
            self._scores(method, programs, self._marks(sets), rows, seed)
            for programs, rows in subsets.items()
            for method, sets in methods.items()
        )

    def within_set(self, first: Sequence[str], entropies: Sequence[float] | None, seed: int = 0) -> WithinSet:
        """Whether each single prediction is among the row's errors, even if it is not the one that the judge met."""
        inside = np.array([label in errors for label, errors in zip(first, self.errors, strict=True)])
        disagrees = np.not_equal(first, self.labels)
        return WithinSet(
            rows=len(inside),
            share=estimate(_shares(inside, self.groups, seed)),
            disagreeing=int(disagrees.sum()),
            disagreeing_share=_mean(inside, disagrees),
            entropy_inside=None if entropies is None else _mean(entropies, inside),
            entropy_outside=None if entropies is None else _mean(entropies, ~inside),
        )

    def exact_matches(self, predicted: Sequence[Errors], seed: int = 0) -> Floats:
        """The share of exact matches as observed, then in each resample."""
        return _shares((self._marks(self.errors) == self._marks(predicted)).all(axis=1), self.groups, seed)

    def _marks(self, sets: Sequence[Errors]) -> NDArray[np.bool_]:
        """A column for each leaf. The empty set is the first leaf: the class of programs with nothing wrong."""
        leaves = self.taxonomy.leaves
        return np.array([[leaf in (errors or leaves[:1]) for leaf in leaves] for errors in sets])

    def _scores(
        self, method: str, programs: str, marks: NDArray[np.bool_], rows: NDArray[np.bool_], seed: int
    ) -> SetScores:
        true, predicted = self._marks(self.errors)[rows], marks[rows]
        label = self._marks([(label,) for label in self.labels])[rows]
        return SetScores(
            method=method,
            programs=programs,
            rows=len(true),
            exact_match=estimate(_shares((true == predicted).all(axis=1), self.groups[rows], seed)),
            sample_f1=float(f1_score(true, predicted, average="samples")),
            micro_f1=float(f1_score(true, predicted, average="micro")),
            macro_f1=_macro_f1(true, predicted),
            contains=_macro_f1(label, label & predicted),  # a miss predicts no class
            false_logic_error=self._false_logic_error(true, predicted),
            contains_share=float((label & predicted).any(axis=1).mean()),
            authors_rules=True,
        )

    def _false_logic_error(self, true: NDArray[np.bool_], predicted: NDArray[np.bool_]) -> float | None:
        if LOGIC_ERROR not in self.taxonomy.leaves:
            return None
        logic = self.taxonomy.leaves.index(LOGIC_ERROR)
        return _mean(predicted[:, logic], ~true[:, logic])


def _macro_f1(true: NDArray[np.bool_], predicted: NDArray[np.bool_]) -> float:
    """Over the classes that some row truly has, as PyMETA's authors compute it."""
    return float(f1_score(true, predicted, average="macro", labels=np.flatnonzero(true.any(axis=0))))


def _mean(values: ArrayLike, rows: NDArray[np.bool_]) -> float | None:
    return float(np.asarray(values)[rows].mean()) if rows.any() else None


def _shares(hits: NDArray[np.bool_], groups: NDArray[np.intp], seed: int) -> Floats:
    counts = resampled_counts(hits.astype(np.intp), 2, groups, seed)
    return np.asarray(counts[:, 1] / counts.sum(axis=1))
