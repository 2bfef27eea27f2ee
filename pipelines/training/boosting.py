"""One XGBoost model for each level of the hierarchy."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import xgboost
from scipy import sparse

from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.hierarchy import LevelModel, merge_leaves
from misstep.pipelines.model.prior import Prior
from misstep.pipelines.training.settings import Settings

_PARAMETERS: dict[str, Any] = {
    "objective": "multi:softprob",
    "base_score": 0,  # the prior takes its place, and inference relies on that
    "max_bin": 32,
    "max_delta_step": 2,
}
_MIN_DELTA = 2e-4  # by which a round must lower the log loss to count as better
_DOUBT_THAT_KEEPS_A_ROW, _LEAST_CHANCE = 0.3, 0.1
_PATIENCE = 1.5  # boosting stops after this many rounds without gain, divided by the learning rate


@dataclass(frozen=True)
class Examples:
    matrix: sparse.csr_matrix
    classes: Ids
    weights: Floats
    column_weights: Floats | None = None
    """How likely each column is to be offered to a tree."""

    def take(self, rows: Ids) -> "Examples":
        return Examples(self.matrix[rows], self.classes[rows], self.weights[rows], self.column_weights)


class _ProgressCallback(xgboost.callback.TrainingCallback):
    def __init__(self, advance: Callable[[int], None]) -> None:
        self._advance = advance

    def after_iteration(self, model: object, epoch: int, evals_log: object) -> bool:
        self._advance(1)
        return False


def thinned(examples: Examples, prior: Prior, seed: int) -> Examples:
    """A sample with fewer of the rows that the votes already get right, since those teach the trees next to nothing.

    A row's pull on the trees is the probability that the votes withhold from its class, so its chance to stay follows
    that. Its weight is divided by the chance, which keeps every sum over rows as it was, on average.
    """
    rows = np.arange(len(examples.classes))
    withheld = 1 - np.exp(prior.log_probabilities(examples.matrix)[rows, examples.classes])
    chances = np.clip(withheld / _DOUBT_THAT_KEEPS_A_ROW, _LEAST_CHANCE, 1)
    kept = rows[np.random.default_rng(seed).random(len(rows)) < chances]
    # A class with no row left would drop out of the trees.
    kept = np.union1d(kept, np.unique(examples.classes, return_index=True)[1])
    return replace(examples, weights=examples.weights / chances).take(kept)


def fit_levels(
    training: Examples,
    validation: Examples | None,
    levels: Sequence[tuple[list[int], Settings]],
    prior: Prior,
    seed: int,
    advance: Callable[[int], None],
) -> list[LevelModel]:
    """A model for each level, which is given as each leaf's class there, with its settings.

    The trees start from `prior`. With `validation`, each level stops at the round that suits it best.
    """
    matrix = xgboost.QuantileDMatrix(
        training.matrix,
        weight=training.weights,
        feature_weights=training.column_weights,
        max_bin=_PARAMETERS["max_bin"],
    )
    leaf_scores = prior.log_probabilities(training.matrix)
    models = []
    for class_ids, settings in levels:
        seen, labels = np.unique(np.array(class_ids)[training.classes], return_inverse=True)
        if len(seen) < 2:
            models.append(LevelModel(None, seen.tolist()))
            continue
        matrix.set_info(label=labels, base_margin=merge_leaves(leaf_scores, class_ids)[:, seen])
        watched = _watched(validation, class_ids, seen, prior) if validation else None
        models.append(LevelModel(_boost(matrix, watched, len(seen), settings, seed, advance), seen.tolist()))
    return models


def _watched(validation: Examples, class_ids: list[int], seen: Ids, prior: Prior) -> xgboost.DMatrix | None:
    """The rows whose class was seen. They are not quantised, which would make scoring them slower than boosting."""
    class_of = np.array(class_ids)
    rows = validation.take(np.flatnonzero(np.isin(class_of[validation.classes], seen)))
    if not len(rows.classes):
        return None
    margins = merge_leaves(prior.log_probabilities(rows.matrix), class_ids)[:, seen]
    labels = np.searchsorted(seen, class_of[rows.classes])
    return xgboost.DMatrix(rows.matrix, labels, weight=rows.weights, base_margin=margins)


def _boost(
    matrix: xgboost.DMatrix,
    watched: xgboost.DMatrix | None,
    class_count: int,
    settings: Settings,
    seed: int,
    advance: Callable[[int], None],
) -> bytes:
    parameters = {**_PARAMETERS, "num_class": class_count, "seed": seed, **asdict(settings)}
    rounds = parameters.pop("n_estimators")
    callbacks: list[xgboost.callback.TrainingCallback] = [_ProgressCallback(advance)]
    evals = []
    if watched is not None:
        evals.append((watched, "validation"))
        patience = round(_PATIENCE / settings.learning_rate)
        callbacks.append(xgboost.callback.EarlyStopping(rounds=patience, min_delta=_MIN_DELTA, save_best=True))
    booster = xgboost.train(parameters, matrix, rounds, evals=evals, callbacks=callbacks, verbose_eval=False)
    return bytes(booster.save_raw("ubj"))


def gain_by_column(level: LevelModel) -> dict[int, float]:
    """The total gain of the splits on each column that the trees use."""
    if level.booster is None:
        return {}
    gains: dict[str, Any] = xgboost.Booster(model_file=bytearray(level.booster)).get_score(importance_type="total_gain")
    return {int(name.removeprefix("f")): gain for name, gain in gains.items()}
