"""Where boosting starts: each analyser's first finding is a vote for its class.

A kind of vote has one weight for all classes. So the compiler's word on a Tab Error counts even in a course that has
none, and trees grown on a small course cannot talk the model out of a plain finding.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from misstep.features.families.counts import Counts
from misstep.features.families.difference import NO_EXERCISE, Difference
from misstep.features.families.parsing import ParseOutcome
from misstep.pipelines.taxonomy import Taxonomy
from misstep.pipelines.training.boosting import Floats, Ids
from misstep.pipelines.training.decoding import fit_weights

# A sure finding casts both votes of its kind, so that it counts even if training had only unsure ones.
_KINDS = ("raises", "surely raises", "misbehaves", "surely misbehaves")
# Cast for the first leaf, when a program has no finding and no exercise either.
_UNCHECKED = f"{Difference.family}, {NO_EXERCISE}"
_STARTING_WEIGHT = 3
_COMPILER_WEIGHT = 9
_STIFFNESS = 0.1
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Prior:
    """Reads the last columns of the feature matrix, which `vote_columns` makes."""

    kinds: list[str]
    weights: list[float]
    offsets: list[float]

    def log_probabilities(self, matrix: sparse.csr_matrix) -> Floats:
        scores = (_votes(matrix, len(self.kinds), len(self.offsets)) * self.weights).sum(axis=2) + self.offsets
        result: Floats = special.log_softmax(scores, axis=1)
        return result


def vote_kinds(families: Mapping[str, Counts]) -> list[str]:
    """For the compiler, and for each family that had a finding in these rows."""
    voters = [family for family, counts in families.items() if family == ParseOutcome.family or _has_finding(counts)]
    kinds = [f"{family}, {kind}" for family in voters for kind in _KINDS]
    return [*kinds, _UNCHECKED] if Difference.family in families else kinds


def vote_names(kinds: list[str], taxonomy: Taxonomy) -> list[str]:
    return [f"finding: {leaf} ({kind})" for leaf in taxonomy.leaves for kind in kinds]


def vote_columns(families: Mapping[str, Counts], kinds: list[str], taxonomy: Taxonomy) -> sparse.csr_matrix:
    rows = next(iter(families.values())).matrix.shape[0]
    votes = np.zeros((rows, len(taxonomy.leaves), len(kinds)), dtype=np.float32)
    for family in {kind.rpartition(",")[0] for kind in kinds}:
        counts = families[family]
        for column, kind, leaf in _ballots(family, counts.names, taxonomy):
            votes[_rows_with(counts, column), leaf, kinds.index(kind)] = 1
    if _UNCHECKED in kinds and NO_EXERCISE in (counts := families[Difference.family]).names:
        unchecked = _rows_with(counts, counts.names.index(NO_EXERCISE))
        votes[unchecked, 0, kinds.index(_UNCHECKED)] = ~votes[unchecked].any(axis=(1, 2))
    return sparse.csr_matrix(votes.reshape(rows, len(taxonomy.leaves) * len(kinds)))


def has_vote_for(votes: sparse.csr_matrix, leaves: Ids, kind_count: int) -> NDArray[np.bool_]:
    rows, columns = votes.nonzero()
    return np.isin(np.arange(len(leaves)), rows[columns // kind_count == leaves[rows]])


def fit_prior(matrix: sparse.csr_matrix, leaves: Ids, weights: Floats, kinds: list[str], leaf_count: int) -> Prior:
    offsets = np.log(np.bincount(leaves, weights, leaf_count) + 0.5)
    some = slice(None, None, len(leaves) // _MOST_ROWS + 1)
    votes = _votes(matrix[some], len(kinds), leaf_count)
    # The last two terms let the class sizes, and being correct, count for more or less once the votes are in.
    constant = np.column_stack([offsets, np.arange(leaf_count) == 0])
    terms = np.dstack([votes, np.broadcast_to(constant, (len(votes), leaf_count, 2))])
    start = [_COMPILER_WEIGHT if kind.startswith(f"{ParseOutcome.family},") else _STARTING_WEIGHT for kind in kinds]
    bounds = [(0, 20)] * len(kinds) + [(0, 1), (-5, 5)]
    fitted = fit_weights(terms, leaves[some], weights[some], np.array([*start, 1, 0]), _STIFFNESS, bounds)
    return Prior(kinds, fitted[:-2].tolist(), (constant @ fitted[-2:]).tolist())


def _has_finding(counts: Counts) -> bool:
    return any(len(_rows_with(counts, column)) for column, name in enumerate(counts.names) if first_finding_in(name))


def _rows_with(counts: Counts, column: int) -> Ids:
    return np.searchsorted(counts.matrix.indptr, np.flatnonzero(counts.matrix.indices == column), "right") - 1


def _votes(matrix: sparse.csr_matrix, kind_count: int, leaf_count: int) -> Floats:
    """Indexed by row, leaf and kind."""
    votes: Floats = matrix[:, matrix.shape[1] - kind_count * leaf_count :].toarray()
    return votes.reshape(matrix.shape[0], leaf_count, kind_count)


def _ballots(family: str, names: Iterable[str], taxonomy: Taxonomy) -> Iterator[tuple[int, str, int]]:
    """For each column that names a first finding: the kinds of vote that it casts, and for which leaf."""
    for column, name in enumerate(names):
        if found := first_finding_in(name):
            certain, exception = found
            kind, leaf = "raises" if exception else "misbehaves", taxonomy.leaf_of_finding(family, exception)
            if leaf:
                yield column, f"{family}, {kind}", taxonomy.leaves.index(leaf)
            if leaf and certain:
                yield column, f"{family}, surely {kind}", taxonomy.leaves.index(leaf)


def first_finding_in(name: str) -> tuple[bool, str | None] | None:
    """Whether it is certain and its exception, if this is the name that Measurement gives a first finding."""
    if not name.startswith("leading finding is "):
        return None
    certainty, _, exception = name.removeprefix("leading finding is ").partition(" ")
    return certainty == "surely", None if exception == "misbehaviour" else exception
