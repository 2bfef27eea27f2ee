"""Where boosting starts: each analyser's leading finding is a vote for its class.

A kind of vote has one weight for all classes. So the compiler's word on a Tab Error counts even in a course that has
none, and trees grown on a small course cannot talk the model out of a plain finding.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from misstep.features.causes.measurement import LeadingFinding
from misstep.features.families.counts import Counts
from misstep.features.families.difference import NO_EXERCISE, ReferenceDifference
from misstep.pipelines.model.arrays import FeatureMatrix, Floats, dense_blocks, log_softmax
from misstep.pipelines.model.taxonomy import Taxonomy

UNCHECKED = f"{ReferenceDifference.family}, {NO_EXERCISE}"
"""The kind of vote that is cast for the first leaf when a program has no finding and no exercise either."""


@dataclass(frozen=True)
class Prior:
    """Weighs the last columns of the feature matrix, which `vote_columns` makes."""

    kinds: list[str]
    weights: list[float]
    offsets: list[float]

    def log_probabilities(self, matrix: FeatureMatrix) -> Floats:
        votes = votes_in(matrix, len(self.kinds), len(self.offsets))
        return log_softmax((votes * self.weights).sum(axis=2) + self.offsets)


def vote_kind(family: str, raises: bool, sure: bool) -> str:
    """The name under which a model file keeps this kind of vote."""
    return f"{family}, {'surely ' if sure else ''}{'raises' if raises else 'misbehaves'}"


def discount_kind(family: str, discount: str) -> str:
    """A vote that is cast beside a finding's own, with a negative weight. It says how lenient the course is."""
    return f"{family}, {discount}"


def vote_names(kinds: list[str], taxonomy: Taxonomy) -> list[str]:
    return [f"finding: {leaf} ({kind})" for leaf in taxonomy.leaves for kind in kinds]


def vote_columns(measured: Mapping[str, Counts], kinds: list[str], taxonomy: Taxonomy) -> NDArray[np.bool_]:
    """A column for each of `vote_names`, from each family's rows."""
    row_count = len(next(iter(measured.values())))
    votes = np.zeros((row_count, len(taxonomy.leaves), len(kinds)), dtype=bool)
    for family, counts in measured.items():
        rows_with: dict[LeadingFinding, list[int]] = {}
        for row, finding in enumerate(counts.leading):
            if finding:
                rows_with.setdefault(finding, []).append(row)
        for finding, rows in rows_with.items():
            leaf = taxonomy.leaf_of_finding(family, finding.exception)
            # A sure finding casts both votes of its kind, so that it counts even if training had only unsure ones.
            cast = [vote_kind(family, bool(finding.exception), sure) for sure in {False, finding.certain}]
            for kind in cast + [discount_kind(family, discount) for discount in finding.discounts]:
                if leaf and kind in kinds:
                    votes[rows, taxonomy.leaves.index(leaf), kinds.index(kind)] = True
    if UNCHECKED in kinds and NO_EXERCISE in measured[ReferenceDifference.family].names:
        unchecked = measured[ReferenceDifference.family].select({NO_EXERCISE: 0}).row_of_each_value()
        votes[unchecked, 0, kinds.index(UNCHECKED)] = ~votes[unchecked].any(axis=(1, 2))
    return votes.reshape(row_count, len(taxonomy.leaves) * len(kinds))


def votes_in(matrix: FeatureMatrix, kind_count: int, leaf_count: int) -> NDArray[np.bool_]:
    """The votes in a feature matrix, indexed by row, leaf and kind."""
    row_count, column_count = matrix.shape
    columns = matrix[:, column_count - kind_count * leaf_count :]
    votes = np.concatenate([block > 0 for block in dense_blocks(columns)])
    return votes.reshape(row_count, leaf_count, kind_count)
