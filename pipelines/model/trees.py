"""XGBoost's saved trees, evaluated with numpy to the same bits.

Walking down each tree for each row is slow in numpy. Instead, every distinct test is made once, and each split then
passes up the leaf that one of its two children reached: a few operations on bytes, for all trees and rows together.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from misstep.pipelines.model import ubjson
from misstep.pipelines.model.arrays import DenseMatrix, FeatureMatrix, Floats, Ids, dense_blocks

_NONE = -1  # XGBoost's child of a leaf, and our parent of a root


class _Splits(NamedTuple):
    """Splits that can be decided together, since their children have been. Nodes are numbered across all trees."""

    nodes: Ids
    left: Ids
    right: Ids
    tests: Ids


class Forest:
    """A multi-class booster with numerical splits and a base score of zero, which is what training makes."""

    def __init__(self, booster: bytes) -> None:
        learner = ubjson.decode(booster)["learner"]
        trees = learner["gradient_booster"]["model"]["trees"]
        self.class_count = int(learner["learner_model_param"]["num_class"])
        self.rounds = len(trees) // self.class_count  # a round adds one tree for each class, in order

        sizes = np.array([len(tree["left_children"]) for tree in trees], dtype=np.intp)
        self._roots = sizes.cumsum() - sizes
        root_of_node = self._roots.repeat(sizes)
        self._number_in_tree = (np.arange(sizes.sum()) - root_of_node).astype(np.min_scalar_type(sizes.max()))
        self._columns = _joined(trees, "split_indices", np.intp)
        self._values = _joined(trees, "split_conditions", np.float32)  # a split's threshold, or a leaf's score
        self._covers = _joined(trees, "sum_hessian", np.float32)

        left, right = _joined(trees, "left_children", np.intp), _joined(trees, "right_children", np.intp)
        splits = np.flatnonzero(left != _NONE)
        left, right = (left + root_of_node)[splits], (right + root_of_node)[splits]
        self._parents = np.full(len(root_of_node), _NONE)
        self._parents[left] = self._parents[right] = splits
        tests = self._share_tests(splits, _joined(trees, "default_left", np.bool_))
        self._layers = _lowest_first(_Splits(splits, left, right, tests), len(root_of_node))

    def margins(self, matrix: FeatureMatrix) -> NDArray[np.float32]:
        """Each class's score for each row: its trees' leaves, added in order as float32, as XGBoost adds them."""
        parts = []
        for block in dense_blocks(matrix):
            scores = self._values.take(self._leaves(block))
            parts.append(scores.reshape(self.rounds, self.class_count, len(block)).sum(axis=0).T)
        return np.concatenate(parts)

    def contributions(self, matrix: DenseMatrix, class_number: int) -> Floats:
        """How far each feature moved one class's score in each row, as XGBoost's `approx_contribs` has it.

        Each split on the way to a leaf credits its feature with the change in the mean score of the leaves below.
        """
        means, parts = self._mean_scores(), []
        for block in dense_blocks(matrix):
            leaves = self._leaves(block)[class_number :: self.class_count]
            nodes, rows = leaves.ravel(), np.tile(np.arange(len(block)), self.rounds)
            credit = np.zeros(block.shape)
            while (has_parent := self._parents[nodes] != _NONE).any():
                nodes, rows = nodes[has_parent], rows[has_parent]
                parents = self._parents[nodes]
                np.add.at(credit, (rows, self._columns[parents]), (means[nodes] - means[parents]).astype(np.float64))
                nodes = parents
            parts.append(credit)
        return np.concatenate(parts)

    def _share_tests(self, splits: Ids, missing_goes_left: NDArray[np.bool_]) -> Ids:
        """Keeps each distinct test once, and gives the number of each split's test."""
        tests = zip(*(part[splits].tolist() for part in (self._columns, self._values, missing_goes_left)), strict=True)
        number_of: dict[tuple[object, ...], int] = {}
        numbers = np.array([number_of.setdefault(test, len(number_of)) for test in tests], dtype=np.intp)
        examples = splits[np.unique(numbers, return_index=True)[1]]
        self._test_columns = self._columns[examples]
        self._test_thresholds = self._values[examples, None]
        self._test_missing_goes_left = missing_goes_left[examples, None]
        return numbers

    def _leaves(self, block: DenseMatrix) -> Ids:
        """The leaf that each tree reaches for each row, indexed by tree and row."""
        tested = np.ascontiguousarray(block.T).take(self._test_columns, axis=0)
        goes_left = (tested < self._test_thresholds) | (np.isnan(tested) & self._test_missing_goes_left)
        reached = np.empty((len(self._number_in_tree), len(block)), self._number_in_tree.dtype)
        reached[:] = self._number_in_tree[:, None]
        for layer in self._layers:
            left, right = reached.take(layer.left, axis=0), reached.take(layer.right, axis=0)
            # This chooses left or right, and is many times faster than np.where.
            reached[layer.nodes] = right ^ ((left ^ right) * goes_left.view(np.uint8).take(layer.tests, axis=0))
        leaves: Ids = self._roots[:, None] + reached.take(self._roots, axis=0)
        return leaves

    def _mean_scores(self) -> NDArray[np.float32]:
        """For each node, the mean score of the leaves below it, weighted by their training rows."""
        means, covers = self._values.copy(), self._covers
        for nodes, left, right, _ in self._layers:
            means[nodes] = (means[left] * covers[left] + means[right] * covers[right]) / covers[nodes]
        return means


def _joined(trees: Sequence[Mapping[str, Any]], field: str, item_type: type[np.generic]) -> NDArray[Any]:
    return np.concatenate([tree[field] for tree in trees]).astype(item_type)


def _lowest_first(splits: _Splits, node_count: int) -> list[_Splits]:
    """The splits in layers, such that a split's children are leaves or lie in earlier layers."""
    waiting = np.zeros(node_count, dtype=bool)
    waiting[splits.nodes] = True
    layers = []
    while (ready := waiting[splits.nodes] & ~waiting[splits.left] & ~waiting[splits.right]).any():
        layers.append(_Splits(*(part[ready] for part in splits)))
        waiting[splits.nodes[ready]] = False
    return layers
