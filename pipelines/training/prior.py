"""Chooses the prior's kinds of vote, and fits their weights."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from misstep.features.causes.measurement import DISCOUNTS, MISBEHAVES_ON_VARIED_DATA, RAISES_ON_VARIED_DATA
from misstep.features.families.difference import ReferenceDifference
from misstep.features.families.parsing import ParseOutcome
from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.measuring import CountsByFamily
from misstep.pipelines.model.prior import UNCHECKED, Prior, discount_kind, vote_kind, votes_in
from misstep.pipelines.training.decoding import fit_weights

_STARTING_WEIGHT = 3
_COMPILER_WEIGHT = 9
_VOTE_BOUNDS = (0, 20)
_DISCOUNT_BOUNDS = (-20, 0)
_CLASS_SIZE_BOUNDS = (0, 1)
_CORRECTNESS_BOUNDS = (-5, 5)
_ROWS_ADDED_TO_EACH_CLASS = 0.5  # so that a class which training lacks stays possible
_STIFFNESS = 0.1
_MOST_ROWS = 20_000
_DOUBTS_ON_A_REAL_COURSE = {RAISES_ON_VARIED_DATA: 4, MISBEHAVES_ON_VARIED_DATA: 1}


def vote_kinds(measured: CountsByFamily) -> list[str]:
    """For the compiler, and for each family that had a finding in these rows."""
    kinds = []
    for family, counts in measured.items():
        if family == ParseOutcome.family or any(counts.leading):
            kinds += _kinds_of(family)
        met = {discount for finding in set(counts.leading) if finding for discount in finding.discounts}
        kinds += [discount_kind(family, discount) for discount in DISCOUNTS if discount in met]
    return [*kinds, UNCHECKED] if ReferenceDifference.family in measured else kinds


def has_vote_for(votes: sparse.csr_matrix, leaves: Ids, kind_count: int) -> NDArray[np.bool_]:
    """Whether each row has a vote for its own leaf."""
    rows, columns = votes.nonzero()
    voted_leaves = columns // kind_count
    return np.isin(np.arange(len(leaves)), rows[voted_leaves == leaves[rows]])


def fit_prior(matrix: sparse.csr_matrix, leaves: Ids, weights: Floats, kinds: list[str], leaf_count: int) -> Prior:
    log_sizes = np.log(np.bincount(leaves, weights, leaf_count) + _ROWS_ADDED_TO_EACH_CLASS)
    sample = slice(None, None, len(leaves) // _MOST_ROWS + 1)
    votes = votes_in(matrix[sample], len(kinds), leaf_count)
    # The last two terms let the class sizes, and being correct, count for more or less once the votes are in.
    constant = np.column_stack([log_sizes, np.arange(leaf_count) == 0])
    terms = np.dstack([votes, np.broadcast_to(constant, (len(votes), leaf_count, 2))])
    start = [_starting_weight(kind) for kind in kinds]
    bounds = [_DISCOUNT_BOUNDS if kind.endswith(DISCOUNTS) else _VOTE_BOUNDS for kind in kinds]
    bounds += [_CLASS_SIZE_BOUNDS, _CORRECTNESS_BOUNDS]
    fitted = fit_weights(terms, leaves[sample], weights[sample], np.array([*start, 1, 0]), _STIFFNESS, bounds)
    return Prior(kinds, fitted[:-2].tolist(), (constant @ fitted[-2:]).tolist())


def for_real_courses(prior: Prior) -> Prior:
    """A made-up corpus has thorough tests and few promises, so it cannot teach how often varied data misleads."""
    doubts = [_DOUBTS_ON_A_REAL_COURSE.get(kind.partition(", ")[2], 0) for kind in prior.kinds]
    return replace(prior, weights=np.subtract(prior.weights, doubts).tolist())


def _starting_weight(kind: str) -> float:
    if kind.endswith(DISCOUNTS):
        return 0
    return _COMPILER_WEIGHT if kind in _kinds_of(ParseOutcome.family) else _STARTING_WEIGHT


def _kinds_of(family: str) -> list[str]:
    return [vote_kind(family, raises, sure) for raises in (True, False) for sure in (False, True)]
