"""One XGBoost model for one level of the hierarchy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import xgboost
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]
Ids = NDArray[np.intp]

_PARAMETERS: dict[str, Any] = {
    "objective": "multi:softprob",
    "base_score": 0,
    "max_depth": 5,
    "min_child_weight": 3,
    "max_bin": 32,
    "max_delta_step": 2,
    "colsample_bytree": 0.4,
}


@dataclass(frozen=True)
class Effort:
    learning_rate: float
    rounds: int
    patience: int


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


def merged(leaf_scores: Floats, class_ids: list[int]) -> Floats:
    """Log probabilities of leaves, as those of a coarser level."""
    shares = np.zeros((len(leaf_scores), max(class_ids) + 1))
    for column, class_id in zip(np.exp(leaf_scores).T, class_ids, strict=True):
        shares[:, class_id] += column
    return np.log(shares)


@dataclass(frozen=True)
class LevelModel:
    """`seen` lists the classes that had training rows; the booster knows them by position, without gaps."""

    booster: xgboost.Booster | None
    seen: list[int]

    def log_probabilities(self, matrix: sparse.csr_matrix, starting_scores: Floats) -> Floats:
        scores = starting_scores.copy()
        if self.booster is not None and len(scores):
            # With a base score of zero, the margins are the trees' own share.
            margins = self.booster.inplace_predict(matrix, predict_type="margin").reshape(len(scores), -1)
            scores[:, self.seen] += margins
        result: Floats = special.log_softmax(scores, axis=1)
        return result

    @property
    def rounds(self) -> int:
        return self.booster.num_boosted_rounds() if self.booster else 0


class _Ticker(xgboost.callback.TrainingCallback):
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
            base_margin=merged(level.prior(rows.matrix), level.class_ids)[:, seen],
            max_bin=_PARAMETERS["max_bin"],
            ref=reference,
        )

    parameters = {**_PARAMETERS, "num_class": len(seen), "learning_rate": effort.learning_rate, "seed": seed}
    matrix = as_matrix(training)
    callbacks: list[xgboost.callback.TrainingCallback] = [_Ticker(advance)]
    watched = []
    if validation is not None and np.isin(class_of[validation.classes], seen).any():
        watched.append((as_matrix(validation, matrix), "validation"))
        callbacks.append(xgboost.callback.EarlyStopping(rounds=effort.patience, min_delta=2e-4, save_best=True))
    booster = xgboost.train(parameters, matrix, effort.rounds, evals=watched, callbacks=callbacks, verbose_eval=False)
    return LevelModel(booster, seen.tolist())
