"""Intervals that resample whole groups, since submissions to one problem succeed and fail together."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from misstep.pipelines.evaluation.results import Estimate

RESAMPLES = 1000
_AT_ONCE = 50

Floats = NDArray[np.float64]


def resampled_counts(cells: NDArray[np.intp], size: int, groups: NDArray[np.intp], seed: int) -> Floats:
    """How many rows fall in each of `size` cells: first as observed, then in each resample of the groups.

    The same groups and seed give the same resamples, so the difference between two models' figures is paired.
    """
    _, groups = np.unique(groups, return_inverse=True)
    count = int(groups.max()) + 1
    by_group = sparse.csr_matrix((np.ones(len(cells)), (groups, cells)), shape=(count, size))
    random = np.random.default_rng(seed)
    draws = [np.ones((1, count)) @ by_group]
    for _ in range(RESAMPLES // _AT_ONCE if count > 1 else 0):
        times_drawn = [np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_AT_ONCE)]
        draws.append(np.array(times_drawn) @ by_group)
    return np.vstack(draws)


def estimate(figures: Floats) -> Estimate:
    """The observed figure, which comes first, with the middle 95% of the resampled ones."""
    resampled = figures[1:][~np.isnan(figures[1:])]
    if not len(resampled):
        return Estimate(float(figures[0]))
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Estimate(float(figures[0]), float(low), float(high))
