"""Classes that are given as numbers, as scikit-learn's ensembles number them before they fit their parts.

The names are lost, but the votes and the levels need to know which leaf a class is. So each number is matched to the
leaf that its rows' findings speak for most. Answers are turned back into numbers, so a poor match only gives the trees
a poorer start.
"""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.measuring import CountsByFamily
from misstep.pipelines.model.taxonomy import Taxonomy

_ROWS_OF_DOUBT = 5  # added to each class, so that one of a row or two cannot outbid a common one


def are_numbers(labels: ArrayLike) -> bool:
    given = np.asarray(labels, dtype=object)
    return given.ndim == 1 and len(given) > 0 and all(isinstance(label, Integral) for label in given)


@dataclass(frozen=True)
class NumberedClasses:
    """The numbers in order, each one's leaf, and its share of that leaf's rows."""

    numbers: list[int]
    leaves: list[int]
    shares: list[float]

    @classmethod
    def matched(cls, labels: ArrayLike, measured: CountsByFamily, taxonomy: Taxonomy) -> "NumberedClasses":
        numbers, classes, sizes = np.unique(np.asarray(labels, dtype=int), return_inverse=True, return_counts=True)
        spoken_for = np.zeros((len(classes), len(taxonomy.leaves)))
        for family, counts in measured.items():
            for row, finding in enumerate(counts.leading):
                if finding and (leaf := taxonomy.leaf_of_finding(family, finding.exception)):
                    spoken_for[row, taxonomy.leaves.index(leaf)] = 1
        spoken_for[:, 0] = ~spoken_for.any(axis=1)
        agreement = np.array([spoken_for[classes == one].sum(axis=0) for one in range(len(numbers))])
        agreement /= (sizes + _ROWS_OF_DOUBT)[:, None]
        # Labels that name each exception can have more classes than there are leaves. Those left over share one.
        leaves = agreement.argmax(axis=1)
        matched, their_leaves = linear_sum_assignment(agreement, maximize=True)
        leaves[matched] = their_leaves
        return cls(numbers.tolist(), leaves.tolist(), (sizes / np.bincount(leaves, sizes)[leaves]).tolist())

    def leaf_ids(self, labels: ArrayLike) -> Ids:
        ids: Ids = np.array(self.leaves, dtype=np.intp)[np.searchsorted(self.numbers, np.asarray(labels, dtype=int))]
        return ids

    def probabilities(self, of_leaves: Floats) -> Floats:
        """A column for each number."""
        own = of_leaves[:, self.leaves] * self.shares
        result: Floats = own / own.sum(axis=1, keepdims=True)
        return result
