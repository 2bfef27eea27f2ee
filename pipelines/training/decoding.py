"""Fits the decoder, which pools the levels into one calibrated distribution, and the threshold for being unsure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize, special
from sklearn.metrics import f1_score

from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.hierarchy import Decoder
from misstep.pipelines.model.predictor import HIGHEST_THRESHOLD

_TILTS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
_CALIBRATION_ALLOWANCE = 0.02
_SURE_ACCURACY = 0.95
_STIFFNESS = 20
_THRESHOLDS = (0.6, 0.65, 0.7, 0.75, HIGHEST_THRESHOLD)
_CONFIDENCE_BINS = 10
_COARSE_LEVEL_BOUNDS = (0, 2)
_LEAF_LEVEL_BOUNDS = (0.3, 2)
_CLASS_SHARE_BOUNDS = (-1, 1)
_STARTING_CLASS_SHARE_WEIGHT = 0.4


def fit_decoder(
    level_scores: Floats,
    leaves: Ids,
    row_weights: Floats,
    class_sizes: Floats,
    class_prior: Sequence[float] | None,
    may_tilt: bool,
) -> Decoder:
    """Fits the weights by likelihood.

    It then moves to `class_prior` by Bayes' rule. With none, it may tilt towards rare classes, as far as that helps
    macro F1 and stays calibrated.
    """
    log_share = np.log(class_sizes.clip(1) / class_sizes.max())
    rarity = np.where(class_sizes > 0, -log_share, 0)
    terms = np.dstack([level_scores, np.broadcast_to(log_share, level_scores.shape[:2])])
    known = np.flatnonzero(class_sizes[leaves] > 0)
    coarse_levels = level_scores.shape[2] - 1
    # The fit starts from the leaf level alone, with its rebalancing undone.
    start = np.array([*np.zeros(coarse_levels), 1, _STARTING_CLASS_SHARE_WEIGHT])
    bounds = [*[_COARSE_LEVEL_BOUNDS] * coarse_levels, _LEAF_LEVEL_BOUNDS, _CLASS_SHARE_BOUNDS]
    fitted = fit_weights(terms[known], leaves[known], row_weights[known], start, _STIFFNESS, bounds)
    plain = Decoder(fitted[:-1].tolist(), (fitted[-1] * log_share).tolist())
    if class_prior is not None:
        shift = np.log(np.divide(class_prior, max(class_prior))) + rarity
        return replace(plain, offsets=(plain.offsets + shift).tolist())
    if not may_tilt:
        return plain

    def calibration_error(decoder: Decoder) -> float:
        return _calibration_error(decoder.probabilities(level_scores), leaves, row_weights)

    tilted = [replace(plain, offsets=(plain.offsets + tilt * rarity).tolist()) for tilt in _TILTS]
    allowed = max(_CALIBRATION_ALLOWANCE, calibration_error(plain))
    return max(
        (decoder for decoder in tilted if calibration_error(decoder) <= allowed),
        key=lambda decoder: macro_f1(leaves, decoder.probabilities(level_scores).argmax(axis=1), row_weights),
    )


def fit_weights(
    terms: Floats,
    leaves: Ids,
    row_weights: Floats,
    start: Floats,
    stiffness: float,
    bounds: Sequence[tuple[float, float]],
) -> Floats:
    """The weights under which softmax(terms @ weights) best fits the leaves, pulled towards `start`.

    `terms` is indexed by row, leaf and term. Each weight serves all leaves, which LogisticRegression cannot express.
    """
    observed = row_weights @ terms[np.arange(len(leaves)), leaves]

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores, pull = terms @ weights, weights - start
        totals = special.logsumexp(scores, axis=1)
        expected = np.tensordot(np.exp(scores - totals[:, None]) * row_weights[:, None], terms, 2)
        value = row_weights @ totals - observed @ weights + stiffness * pull @ pull / 2
        return value, expected - observed + stiffness * pull

    # Rounded, so that the last bits of a threaded sum cannot change the model.
    fitted: Floats = optimize.minimize(loss, start, jac=True, bounds=bounds).x.round(3)
    return fitted


def unsure_threshold(probabilities: Floats, leaves: Ids) -> float:
    """The lowest confidence, from 0.6 to 0.8, above which 95% of the validation answers are right."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == leaves
    for threshold in _THRESHOLDS:
        sure = confidence >= threshold
        if sure.any() and right[sure].mean() >= _SURE_ACCURACY:
            return threshold
    return _THRESHOLDS[-1]


def macro_f1(leaves: Ids, guesses: Ids, row_weights: Floats) -> float:
    classes = np.unique(leaves)
    return float(f1_score(leaves, guesses, labels=classes, average="macro", sample_weight=row_weights, zero_division=0))


def _calibration_error(probabilities: Floats, leaves: Ids, row_weights: Floats) -> float:
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == leaves
    bins = (confidence * _CONFIDENCE_BINS).astype(int).clip(max=_CONFIDENCE_BINS - 1)
    gap_in_each_bin = np.bincount(bins, (right - confidence) * row_weights)
    return float(np.abs(gap_in_each_bin).sum() / row_weights.sum())
