"""From a feature matrix to probabilities: the prior, trees for each level of the taxonomy, and their decoder."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from misstep.pipelines.model.arrays import FeatureMatrix, Floats, log_softmax, softmax
from misstep.pipelines.model.prior import Prior
from misstep.pipelines.model.taxonomy import Taxonomy
from misstep.pipelines.model.trees import Forest


class LevelModel:
    """The trees for one level.

    booster: as XGBoost saves it; None if training had only one class at this level.
    seen: the classes that had training rows. The booster knows them by position, without gaps.
    """

    def __init__(self, booster: bytes | None, seen: list[int]) -> None:
        self.booster = booster
        self.seen = seen
        self.forest = Forest(booster) if booster else None

    def log_probabilities(self, matrix: FeatureMatrix, starting_scores: Floats) -> Floats:
        scores = starting_scores.copy()
        if self.forest:
            scores[:, self.seen] += self.forest.margins(matrix)
        return log_softmax(scores)

    @property
    def rounds(self) -> int:
        return self.forest.rounds if self.forest else 0


@dataclass(frozen=True)
class Decoder:
    """Pools the levels into one distribution over leaves, so that they always agree.

    A leaf's score is a weighted sum of each level's log probability for its ancestor, plus an offset.
    """

    weights: list[float]
    offsets: list[float]

    def probabilities(self, level_scores: Floats) -> Floats:
        # In row order, or a sum's last bit would depend on the size of the batch.
        weighted = np.ascontiguousarray(level_scores * self.weights)
        return softmax(weighted.sum(axis=2) + self.offsets)


@dataclass(frozen=True)
class Hierarchy:
    """Everything learnt from the feature matrix."""

    prior: Prior
    levels: dict[str, LevelModel]
    decoder: Decoder
    unsure_below: float
    rebalancing: str

    def probabilities(self, matrix: FeatureMatrix, taxonomy: Taxonomy) -> Floats:
        """A column for each leaf, in the taxonomy's order."""
        return self.decoder.probabilities(score_levels(self.prior, self.levels, matrix, taxonomy))


def score_levels(prior: Prior, levels: Mapping[str, LevelModel], matrix: FeatureMatrix, taxonomy: Taxonomy) -> Floats:
    """Each level's log probability for each leaf's ancestor, indexed by row, leaf and level."""
    leaf_scores, by_level = prior.log_probabilities(matrix), []
    for name, model in levels.items():
        class_ids = taxonomy.class_ids(name)
        scores = model.log_probabilities(matrix, merge_leaves(leaf_scores, class_ids))
        by_level.append(scores[:, class_ids])
    return np.dstack(by_level)


def merge_leaves(leaf_scores: Floats, class_ids: list[int]) -> Floats:
    """Log probabilities of leaves, as those of a coarser level."""
    shares = np.zeros((len(leaf_scores), max(class_ids) + 1))
    np.add.at(shares.T, class_ids, np.exp(leaf_scores).T)  # leaf by leaf, so that no sum depends on the batch
    return np.log(shares)
