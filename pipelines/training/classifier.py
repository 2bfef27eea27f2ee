"""The estimator that users fit, save and load."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from misstep.features.core.errors import InputError
from misstep.features.core.submission import Submission
from misstep.features.families.base import Extractor
from misstep.pipelines import progress
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.files import replacing
from misstep.pipelines.taxonomy import PYMETA, Evidence, Taxonomy
from misstep.pipelines.training.boosting import Floats
from misstep.pipelines.training.examples import side_by_side, training_examples
from misstep.pipelines.training.families import default_extractors
from misstep.pipelines.training.inputs import as_submissions, default_groups, leaf_ids, leaf_sizes
from misstep.pipelines.training.measured import Measured, measure, measure_for_training
from misstep.pipelines.training.prior import vote_columns, vote_names
from misstep.pipelines.training.provenance import provenance
from misstep.pipelines.training.training import fit_hierarchy

Programs = Iterable[str | Submission] | pd.DataFrame | Dataset | Measured


class ErrorClassifier(ClassifierMixin, BaseEstimator):
    """Names the error in a program: one XGBoost model for each level of a taxonomy, decoded together.

    X is a list of programs or Submissions, a DataFrame with a table's columns, or a Dataset.

    evidence: "static", "dry-run" or "judged"; it chooses the extractors unless `extractors` lists them.
    quick: fit only the finest level, briefly. For comparing feature sets, not for use.
    class_prior: how common each leaf, by name, will be in use, if not as in training. Only the proportions matter.
    """

    def __init__(
        self,
        evidence: Evidence | str = "dry-run",
        *,
        extractors: Sequence[Extractor] | None = None,
        seed: int = 0,
        taxonomy: Taxonomy = PYMETA,
        class_prior: Mapping[str, float] | None = None,
        quick: bool = False,
    ) -> None:
        self.evidence = evidence
        self.taxonomy = taxonomy
        self.extractors = extractors
        self.seed = seed
        self.quick = quick
        self.class_prior = class_prior

    def fit(self, X: Programs, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Validation sets whole `groups` aside; by default, a problem and its variants are one group."""
        extractors = self._new_extractors()
        leaves = leaf_ids(y, self.taxonomy)
        sizes = leaf_sizes(self.class_prior, self.taxonomy)
        if not isinstance(X, Measured | Dataset | pd.DataFrame):
            X = as_submissions(X)
        group_ids = pd.factorize(np.asarray(default_groups(X) if groups is None else groups), use_na_sentinel=False)[0]
        measured = X if isinstance(X, Measured) else measure_for_training(self.submissions(X), extractors)
        if not len(measured) == len(leaves) == len(group_ids):
            raise InputError(
                f"{len(measured)} programs, {len(leaves)} labels and {len(group_ids)} groups do not line up."
            )

        examples, origins, kinds = training_examples(measured, leaves, extractors, self.taxonomy)
        del measured  # twice the size of the examples, and boosting needs the room
        with progress.task(f"Boosting the {self.evidence} model") as advance:
            self.hierarchy_ = fit_hierarchy(
                examples, group_ids[origins], kinds, self.taxonomy, self.seed, self.quick, sizes, advance
            )
        self.extractors_ = extractors
        self.provenance_ = provenance(examples, len(leaves), str(self.evidence), self.seed)
        return self

    @property
    def classes_(self) -> NDArray[np.object_]:
        """Every leaf of the taxonomy, even one that training lacked."""
        check_is_fitted(self)
        return self.classes_at(None)

    def classes_at(self, level: str | None) -> NDArray[np.object_]:
        """The columns of `predict_proba` at this level. They are sorted, as scikit-learn's scorers assume."""
        return np.array(sorted(self.taxonomy.classes(level)), dtype=object)

    @property
    def unsure_below_(self) -> float:
        return self.hierarchy_.unsure_below

    @property
    def rebalancing_(self) -> str:
        return self.hierarchy_.rebalancing

    def predict(self, X: Programs, level: str | None = None) -> NDArray[np.object_]:
        """The likeliest leaf or, at a coarser level, the class that holds it."""
        return np.array(self._ancestors(level)[self._leaf_probabilities(X).argmax(axis=1)], dtype=object)

    def predict_proba(self, X: Programs, level: str | None = None) -> Floats:
        """A column for each of `classes_at(level)`."""
        membership = self._ancestors(level)[:, None] == self.classes_at(level)
        result: Floats = (self._leaf_probabilities(X)[:, :, None] * membership).sum(axis=1)
        return result

    def score(self, X: Programs, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy, with labels spelt in any way that `fit` takes."""
        leaves = [self.taxonomy.leaves[i] for i in leaf_ids(y, self.taxonomy, at_least=1)]
        return float(super().score(X, leaves, sample_weight))

    def feature_matrix(self, measured: Measured) -> sparse.csr_matrix:
        votes = vote_columns(measured.families, self.hierarchy_.prior.kinds, self.taxonomy)
        return side_by_side([*(e.transform(measured.families[e.family]) for e in self.extractors_), votes])

    def get_feature_names_out(self) -> NDArray[np.object_]:
        votes = np.array(vote_names(self.hierarchy_.prior.kinds, self.taxonomy), dtype=object)
        return np.concatenate([*(extractor.get_feature_names_out() for extractor in self.extractors_), votes])

    def feature_importances(self) -> dict[str, float]:
        """Each feature's share of the gain in the finest level's trees, largest first."""
        booster = self.hierarchy_.levels[self.taxonomy.levels[-1]].booster
        gains: dict[str, Any] = booster.get_score(importance_type="total_gain") if booster else {}
        names, total = self.get_feature_names_out(), sum(gains.values())
        return {names[int(key[1:])]: gains[key] / total for key in sorted(gains, key=lambda key: -gains[key])}

    def submissions(self, X: Iterable[str | Submission] | pd.DataFrame | Dataset) -> list[Submission]:
        submissions = as_submissions(X)
        if self.evidence == Evidence.JUDGED and submissions and not any(s.judge_output for s in submissions):
            raise InputError(
                "A judged model needs the judge's output; add a testOutcome column, or use other evidence."
            )
        return submissions

    def save(self, path: Path | str) -> None:
        with replacing(Path(path)) as scratch:
            joblib.dump(self, scratch, compress=("zlib", 3))

    def __reduce__(self) -> tuple[Any, ...]:
        from misstep.pipelines import stored  # it imports this module

        return stored.restore_model, (stored.plain_state(self),)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "hierarchy_")

    def _ancestors(self, level: str | None) -> NDArray[np.object_]:
        return np.array([self.taxonomy.ancestor(leaf, level) for leaf in self.taxonomy.leaves], dtype=object)

    def _leaf_probabilities(self, X: Programs) -> Floats:
        """In the taxonomy's order."""
        check_is_fitted(self)
        measured = X if isinstance(X, Measured) else measure(self.submissions(X), self.extractors_)
        return self.hierarchy_.probabilities(self.feature_matrix(measured), self.taxonomy)

    def _new_extractors(self) -> list[Extractor]:
        if self.extractors is None:
            return default_extractors(self.evidence, self.taxonomy)
        families = [extractor.family for extractor in self.extractors]
        if not families or len(set(families)) < len(families):
            raise InputError(f"Give at least one extractor, each with a `family` of its own, not {families}.")
        if "judge" in families and self.evidence != Evidence.JUDGED:
            raise InputError('Only evidence="judged" may read the judge\'s output.')
        if "dry run" in families and self.evidence != Evidence.DRY_RUN:
            raise InputError('Only evidence="dry-run" may run programs.')
        return [clone(extractor) for extractor in self.extractors]
