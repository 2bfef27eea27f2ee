"""One XGBoost model for one level of the hierarchy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import xgboost
from numpy.typing import NDArray
from scipy import sparse, special

Floats = NDArray[np.float64]
Ids = NDArray[np.intp]

_UNSEEN_CLASS = np.log(1e-6)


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

    def take(self, rows: Ids) -> "Examples":
        return Examples(self.matrix[rows], self.classes[rows], self.weights[rows])

    def merged(self, class_ids: list[int]) -> "Examples":
        """The same rows, labelled at a coarser level."""
        return Examples(self.matrix, np.array(class_ids)[self.classes], self.weights)


@dataclass(frozen=True)
class LevelModel:
    """`seen` lists the classes that had training rows; the booster knows them by position, without gaps."""

    booster: xgboost.Booster | None
    seen: list[int]
    class_count: int

    def log_probabilities(self, matrix: sparse.csr_matrix) -> Floats:
        result = np.full((matrix.shape[0], self.class_count), _UNSEEN_CLASS)
        if self.booster is None or not len(result):
            result[:, self.seen] = 0
            return result
        margins = self.booster.inplace_predict(matrix, predict_type="margin").reshape(len(result), -1)
        if len(self.seen) == 2:
            margins = np.hstack([np.zeros_like(margins), margins])
        result[:, self.seen] = special.log_softmax(margins.astype(np.float64), axis=1)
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
    class_count: int,
    effort: Effort,
    seed: int,
    advance: Callable[[int], None],
) -> LevelModel:
    """With `validation`, stops at the round that suits it best."""
    seen = np.unique(training.classes)
    if len(seen) < 2:
        return LevelModel(None, seen.tolist(), class_count)

    def as_matrix(examples: Examples, reference: xgboost.DMatrix | None = None) -> xgboost.DMatrix:
        known = examples.take(np.flatnonzero(np.isin(examples.classes, seen)))
        labels = np.searchsorted(seen, known.classes)
        return xgboost.QuantileDMatrix(known.matrix, labels, weight=known.weights, max_bin=32, ref=reference)

    objective = (
        {"objective": "multi:softprob", "num_class": len(seen)} if len(seen) > 2 else {"objective": "binary:logistic"}
    )
    parameters = {
        **objective,
        "learning_rate": effort.learning_rate,
        "max_depth": 6,
        "max_bin": 32,
        "min_child_weight": 1,
        "max_delta_step": 3,
        "colsample_bytree": 0.5,
        "seed": seed,
    }
    matrix = as_matrix(training)
    callbacks: list[xgboost.callback.TrainingCallback] = [_Ticker(advance)]
    watched = []
    if validation is not None and np.isin(validation.classes, seen).any():
        watched.append((as_matrix(validation, matrix), "validation"))
        callbacks.append(xgboost.callback.EarlyStopping(rounds=effort.patience, min_delta=2e-4, save_best=True))
    booster = xgboost.train(parameters, matrix, effort.rounds, evals=watched, callbacks=callbacks, verbose_eval=False)
    return LevelModel(booster, seen.tolist(), class_count)
