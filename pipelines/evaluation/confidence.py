"""Whether a model knows when it is wrong."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from misstep.pipelines.data.privacy import without_addresses
from misstep.pipelines.evaluation.bootstrap import Floats
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import Band, ConfidenceScores, Coverage

_BANDS = 10
_QUEUE_ROWS_OF_EACH_KIND = 100
_CONFIDENT = 0.9


def confidence_scores(predictions: Predictions) -> ConfidenceScores:
    rows, correct = predictions.rows, predictions.correct
    confidence = rows["confidence"].to_numpy(dtype=float)
    by_confidence = _bands(confidence, correct, np.linspace(0, 1, _BANDS + 1))
    by_entropy: tuple[Band, ...] = ()
    if "entropy" in rows:
        entropy = rows["entropy"].to_numpy(dtype=float)
        by_entropy = _bands(entropy, correct, np.quantile(entropy, np.linspace(0, 1, _BANDS + 1)))
    thresholds = np.unique(np.quantile(confidence, np.arange(_BANDS) / _BANDS, method="lower"))
    curve = (_coverage(confidence, correct, threshold) for threshold in thresholds)
    return ConfidenceScores(
        calibration_error=sum(band.rows * abs(band.accuracy - band.mean) for band in by_confidence) / len(rows),
        by_confidence=by_confidence,
        by_entropy=by_entropy,
        coverage=tuple(filter(None, curve)),
        sure=_coverage(confidence, correct, rows["unsure_below"].to_numpy()) if "unsure_below" in rows else None,
    )


def review_queue(predictions: Predictions) -> pd.DataFrame:
    """The rows most worth a second look: confident disagreements with the label, then those of highest entropy."""
    mistakes = predictions.confident_mistakes().drop_duplicates(["problem", "code"])
    disputed = mistakes[mistakes["confidence"] >= _CONFIDENT].head(_QUEUE_ROWS_OF_EACH_KIND)
    others = predictions.rows.drop(disputed.index).sort_values("entropy", ascending=False, kind="stable")
    uncertain = others.drop_duplicates(["problem", "code"]).head(_QUEUE_ROWS_OF_EACH_KIND)
    queue = pd.concat([disputed.assign(why="confident disagreement"), uncertain.assign(why="high entropy")])
    shown = queue[["why", "id", "problem", "label", "predicted", "confidence", "entropy"]]
    return shown.assign(code=queue["code"].map(without_addresses))


def _bands(values: Floats, correct: NDArray[np.bool_], edges: Floats) -> tuple[Band, ...]:
    band_of = np.searchsorted(edges[1:-1], values, side="left")
    bands = []
    for band in np.unique(band_of):
        inside = band_of == band
        low, high = edges[band : band + 2].tolist()
        bands.append(Band(low, high, int(inside.sum()), float(values[inside].mean()), float(correct[inside].mean())))
    return tuple(bands)


def _coverage(confidence: Floats, correct: NDArray[np.bool_], threshold: float | Floats) -> Coverage | None:
    kept = confidence >= threshold
    if not kept.any():
        return None
    return Coverage(float(np.mean(threshold)), float(kept.mean()), float(correct[kept].mean()))
