"""One XGBoost model for one level of the hierarchy."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import xgboost
from scipy import sparse

from misstep.features.families.dry_run import DryRun
from misstep.features.families.learnt_tests import LearntTests
from misstep.pipelines.inference.arrays import Floats, Ids
from misstep.pipelines.inference.hierarchy import LevelModel, merge_leaves

_PARAMETERS: dict[str, Any] = {
    "objective": "multi:softprob",
    "base_score": 0,  # the prior takes its place, and inference relies on that
    "max_bin": 32,
    "max_delta_step": 2,
    "colsample_bytree": 0.4,
}
_MIN_DELTA = 2e-4  # by which a round must lower the log loss to count as better


@dataclass(frozen=True)
class TreeLimits:
    """XGBoost's parameters of these names."""

    max_depth: int = 5
    min_child_weight: int = 3
    reg_lambda: int = 1


def tree_limits(families: Sequence[str]) -> TreeLimits:
    """A dry run's findings hold on any problem, and deep trees overrule them by what they recall of the training ones.

    With learnt tests the problem is a training one, so there the depth is of use.
    """
    if DryRun.family in families and LearntTests.family not in families:
        return TreeLimits(max_depth=3, min_child_weight=10, reg_lambda=20)
    return TreeLimits()


@dataclass(frozen=True)
class Effort:
    learning_rate: float
    rounds: int
    patience: int
    trees: TreeLimits = field(default_factory=TreeLimits)


FULL = Effort(learning_rate=0.15, rounds=160, patience=10)
QUICK = Effort(learning_rate=0.3, rounds=40, patience=5)
TRIAL = Effort(learning_rate=0.5, rounds=12, patience=12)


@dataclass(frozen=True)
class Examples:
    matrix: sparse.csr_matrix
    classes: Ids
    weights: Floats
    column_weights: Floats | None = None
    """How likely each column is to be offered to a tree."""

    def take(self, rows: Ids) -> "Examples":
        return Examples(self.matrix[rows], self.classes[rows], self.weights[rows], self.column_weights)


@dataclass(frozen=True)
class Level:
    """A level of the hierarchy: each leaf's class there, and the leaves' log probabilities before any tree."""

    class_ids: list[int]
    prior: Callable[[sparse.csr_matrix], Floats]


class _ProgressCallback(xgboost.callback.TrainingCallback):
    def __init__(self, advance: Callable[[int], None]) -> None:
        self._advance = advance

    def after_iteration(self, model: object, epoch: int, evals_log: object) -> bool:
        self._advance(1)
        return False


def fit_level(
    training: Examples,
    validation: Examples | None,
    level: Level,
    effort: Effort,
    seed: int,
    advance: Callable[[int], None],
) -> LevelModel:
    """With `validation`, stops at the round that suits it best."""
    class_of = np.array(level.class_ids)
    seen = np.unique(class_of[training.classes])
    if len(seen) < 2:
        return LevelModel(None, seen.tolist())

    def as_matrix(examples: Examples, reference: xgboost.DMatrix | None = None) -> xgboost.DMatrix:
        known = np.isin(class_of[examples.classes], seen)
        rows = examples if known.all() else examples.take(np.flatnonzero(known))
        return xgboost.QuantileDMatrix(
            rows.matrix,
            np.searchsorted(seen, class_of[rows.classes]),
            weight=rows.weights,
            feature_weights=rows.column_weights,
            base_margin=merge_leaves(level.prior(rows.matrix), level.class_ids)[:, seen],
            max_bin=_PARAMETERS["max_bin"],
            ref=reference,
        )

    parameters = {**_PARAMETERS, "num_class": len(seen), "learning_rate": effort.learning_rate, "seed": seed}
    parameters |= asdict(effort.trees)
    matrix = as_matrix(training)
    callbacks: list[xgboost.callback.TrainingCallback] = [_ProgressCallback(advance)]
    watched = []
    if validation is not None and np.isin(class_of[validation.classes], seen).any():
        watched.append((as_matrix(validation, matrix), "validation"))
        callbacks.append(xgboost.callback.EarlyStopping(rounds=effort.patience, min_delta=_MIN_DELTA, save_best=True))
    booster = xgboost.train(parameters, matrix, effort.rounds, evals=watched, callbacks=callbacks, verbose_eval=False)
    return LevelModel(bytes(booster.save_raw("ubj")), seen.tolist())


def gain_by_column(level: LevelModel) -> dict[int, float]:
    """The total gain of the splits on each column that the trees use."""
    if level.booster is None:
        return {}
    gains: dict[str, Any] = xgboost.Booster(model_file=bytearray(level.booster)).get_score(importance_type="total_gain")
    return {int(name.removeprefix("f")): gain for name, gain in gains.items()}
