"""The feature matrix that the boosters learn from."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from misstep.features.families.counts import Counts
from misstep.features.families.ngrams import TokenNgrams
from misstep.features.families.shape import TreeShape
from misstep.features.families.tfidf import CodeTfidf, JudgeTfidf
from misstep.features.program.errors import InputError
from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.prior import vote_columns
from misstep.pipelines.model.taxonomy import Taxonomy
from misstep.pipelines.support import progress
from misstep.pipelines.training.boosting import Examples
from misstep.pipelines.training.extractors import Extractor
from misstep.pipelines.training.measured import Measured
from misstep.pipelines.training.prior import has_vote_for, vote_kinds
from misstep.pipelines.training.provenance import hash_of_rows

# Surface counts mostly tell which problem a program solves, and the votes are counted already, so trees are seldom
# offered either.
_SURFACE = (TreeShape, TokenNgrams, CodeTfidf)
_SELDOM = 0.1
_ONE_UNPROVEN_COPY_IN = 10


@dataclass(frozen=True)
class LabelledRows:
    """Measured rows, each with its leaf, the group that validation keeps whole, and how much it counts."""

    measured: Measured
    leaves: Ids
    groups: Ids
    weights: Floats

    def take(self, rows: Ids) -> "LabelledRows":
        groups = pd.factorize(self.groups[rows])[0]
        return LabelledRows(self.measured.take(rows), self.leaves[rows], groups, self.weights[rows])

    def record(self, taxonomy: Taxonomy) -> dict[str, Any]:
        """What a model's provenance says of them."""
        measured, labels = self.measured, (taxonomy.leaves[leaf] for leaf in self.leaves)
        data_hash = measured.data_hash or hash_of_rows(measured.submissions, labels)
        return {"rows": len(measured), "synthetic": measured.synthetic, "data_hash": data_hash}


class Prepared(NamedTuple):
    """The examples, the group of each, the kinds of vote in their last columns, and the fitted extractors."""

    examples: Examples
    groups: Ids
    vote_kinds: list[str]
    extractors: list[Extractor]


class SharedColumns:
    """Fitted extractors with their columns, kept for several fits on the very same rows and labels, in any threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_family: dict[str, tuple[Extractor, sparse.csr_matrix]] = {}

    def fitted(self, extractor: Extractor, counts: Counts, classes: Ids) -> tuple[Extractor, sparse.csr_matrix]:
        with self._lock:
            if extractor.family not in self._by_family:
                self._by_family[extractor.family] = extractor, extractor.fit_transform(counts, classes)
            return self._by_family[extractor.family]


def training_examples(
    rows: LabelledRows, extractors: Sequence[Extractor], taxonomy: Taxonomy, shared: SharedColumns | None = None
) -> Prepared:
    """Fits the extractors on every row, and builds the examples from the rows that have a weight, and their copies."""
    measured = rows.measured
    origins = np.concatenate([np.arange(len(measured)), measured.originals])
    classes = rows.leaves[origins]
    families = {e.family: measured.with_copies(e.family) for e in extractors}
    kinds = vote_kinds(families)
    votes = sparse.csr_matrix(vote_columns(families, kinds, taxonomy), dtype=np.float32)
    # Surface counts are half of what boosting costs, and add nothing to the judge's own words.
    reads_the_answer = JudgeTfidf.family in families
    blocks, fitted, shared = [], [], shared or SharedColumns()
    with progress.task("Choosing columns, family by family", len(extractors)) as advance:
        for extractor in extractors:
            trained, block = shared.fitted(extractor, families.pop(extractor.family), classes)
            fitted.append(trained)
            withheld = reads_the_answer and isinstance(extractor, _SURFACE)
            blocks.append(sparse.csr_matrix(block.shape, dtype=np.float32) if withheld else block)
            advance(1)
    blocks.append(votes)
    offered = [*(_SELDOM if isinstance(e, _SURFACE) else 1.0 for e in extractors), _SELDOM]
    column_weights = np.repeat(offered, [block.shape[1] for block in blocks])
    matrix = _side_by_side(blocks)
    del blocks, shared

    # With no exercise and no finding, a program gets the benefit of the doubt: print("hello") may be the whole task.
    without_exercise = np.concatenate([np.zeros(len(measured), dtype=bool), measured.without_exercise])
    unproven = np.flatnonzero(without_exercise & (classes > 0) & ~has_vote_for(votes, classes, len(kinds)))
    dropped = np.setdiff1d(unproven, unproven[::_ONE_UNPROVEN_COPY_IN])
    kept = np.setdiff1d(np.flatnonzero(rows.weights[origins]), dropped)
    examples = Examples(matrix[kept], classes[kept], rows.weights[origins[kept]], column_weights)
    return Prepared(examples, rows.groups[origins[kept]], kinds, fitted)


def _side_by_side(blocks: list[sparse.csr_matrix]) -> sparse.csr_matrix:
    matrix = sparse.hstack(blocks, format="csr", dtype=np.float32)
    if not matrix.shape[1]:
        raise InputError("No feature occurs in enough training rows; give more programs.")
    matrix.sort_indices()
    return matrix
