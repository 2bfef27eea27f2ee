"""Scores for naming every error in a program, not only the first."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score

from misstep.pipelines.evaluation.bootstrap import Floats, estimate, resampled_counts
from misstep.pipelines.evaluation.results import SetScores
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
        occurring = np.flatnonzero((true | predicted).any(axis=0))
        return SetScores(
            method=method,
            programs=programs,
            rows=len(true),
            exact_match=estimate(_shares((true == predicted).all(axis=1), self.groups[rows], seed)),
            sample_f1=float(f1_score(true, predicted, average="samples")),
            micro_f1=float(f1_score(true, predicted, average="micro")),
            macro_f1=float(f1_score(true, predicted, average="macro", labels=occurring)),
            contains=float((label & predicted).any(axis=1).mean()),
            false_logic_error=self._false_logic_error(true, predicted),
        )

    def _false_logic_error(self, true: NDArray[np.bool_], predicted: NDArray[np.bool_]) -> float | None:
        if LOGIC_ERROR not in self.taxonomy.leaves:
            return None
        logic = self.taxonomy.leaves.index(LOGIC_ERROR)
        without = ~true[:, logic]
        return float(predicted[without, logic].mean()) if without.any() else None


def _shares(hits: NDArray[np.bool_], groups: NDArray[np.intp], seed: int) -> Floats:
    counts = resampled_counts(hits.astype(np.intp), 2, groups, seed)
    return np.asarray(counts[:, 1] / counts.sum(axis=1))
