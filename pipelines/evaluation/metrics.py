"""Single-label scores. Each works on a stack of confusion matrices: the observed one, then its resamples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from misstep.pipelines.evaluation.bootstrap import Floats, estimate, resampled_counts
from misstep.pipelines.evaluation.confidence import confidence_scores
from misstep.pipelines.evaluation.predictions import NO_ANSWER, Predictions
from misstep.pipelines.evaluation.results import (
    ACCURACY,
    COMMON_MACRO_F1,
    ENOUGH_ROWS,
    MACRO_F1,
    ClassScores,
    Comparator,
    Difference,
    Estimate,
    LevelScores,
    ModelResults,
    Overprediction,
    PartScores,
    QuickFit,
    Spread,
)
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, PYMETA, Taxonomy

_MOST_SOURCES = 12


def score_model(predictions: Predictions, seed: int = 0) -> ModelResults:
    """Every figure that one model's held-out predictions give."""
    return ModelResults(
        name=predictions.name,
        evidence=predictions.evidence,
        levels=tuple(_level_scores(predictions, level, seed) for level in predictions.taxonomy.levels),
        overprediction=_overprediction(predictions, seed),
        confidence=confidence_scores(predictions) if "confidence" in predictions.rows else None,
        by_problem=_by_part(predictions, "problem"),
        by_lesson=_by_part(predictions, "lesson"),
        by_source=_by_source(predictions, seed),
        unreadable=int((predictions.rows["predicted"] == NO_ANSWER).sum()),
    )


def score_trial(predictions: Predictions, seed: int = 0) -> QuickFit:
    scores = _estimates(_confusions(predictions, None, seed))
    common = scores.get(COMMON_MACRO_F1)
    return QuickFit(predictions.name, len(predictions.rows), scores[ACCURACY], scores[MACRO_F1], common_macro_f1=common)


def spread(runs: Sequence[Predictions], seed: int = 0) -> Spread:
    """Of two or more models' scores on the same rows."""
    measured = [_measures(_confusions(run, None, seed)) for run in runs]
    figures = {name: [measures[name][0] for measures in measured] for name in measured[0]}
    return Spread(
        tuple(score_trial(run, seed) for run in runs),
        {name: float(np.mean(values)) for name, values in figures.items()},
        {name: float(np.std(values, ddof=1)) for name, values in figures.items()},
    )


def paired_differences(model: Predictions, other: Predictions, seed: int = 0) -> Iterator[Difference]:
    """How far `model` is ahead of `other` at the finest level. Both must hold the same rows in the same order."""
    ours, theirs = _measures(_confusions(model, None, seed)), _measures(_confusions(other, None, seed))
    for name in ours:
        yield difference(model.name, other.name, name, ours[name] - theirs[name])


def compared(model: Predictions, simpler: Predictions, description: str, seed: int) -> Comparator:
    differences = tuple(paired_differences(model, simpler, seed))
    return Comparator(model.name, description, score_trial(simpler, seed), differences)


def difference(model: str, other: str, measure: str, figures: Floats) -> Difference:
    gap = estimate(figures)
    clear = gap.low is not None and gap.high is not None and (gap.low > 0 or gap.high < 0)
    return Difference(model, other, measure, gap, clear)


def _confusions(predictions: Predictions, level: str | None, seed: int) -> Floats:
    """A row for each true class; a column for each predicted class, and a last one for no answer."""
    size = len(predictions.taxonomy.classes(level))
    cells = predictions.class_ids("label", level) * (size + 1) + predictions.class_ids("predicted", level)
    return resampled_counts(cells, size * (size + 1), predictions.groups, seed).reshape(-1, size, size + 1)


def _times_predicted(stack: Floats) -> Floats:
    return np.asarray(stack[..., :-1].sum(axis=-2))


def _ratio(part: Floats, whole: Floats) -> Floats:
    """Each part divided by its whole; NaN where the whole is zero."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan))


def _mean_of_known(figures: Floats) -> Floats:
    return _ratio(np.nansum(figures, axis=-1), (~np.isnan(figures)).sum(axis=-1))


def _hits(stack: Floats) -> Floats:
    return np.diagonal(stack, axis1=-2, axis2=-1)


def _f1(stack: Floats) -> Floats:
    return _ratio(2 * _hits(stack), stack.sum(axis=-1) + _times_predicted(stack))


def _measures(stack: Floats) -> dict[str, Floats]:
    """As in scikit-learn, macro F1 is the mean over the classes that occur or are predicted."""
    f1 = _f1(stack)
    measures = {MACRO_F1: _mean_of_known(f1), ACCURACY: _ratio(_hits(stack).sum(axis=-1), stack.sum(axis=(-2, -1)))}
    # The common classes are chosen on the observed rows, and are the same in every resample.
    is_common = stack[0].sum(axis=-1) >= ENOUGH_ROWS
    if is_common.any():
        measures[COMMON_MACRO_F1] = _mean_of_known(f1[:, is_common])
    return measures


def _estimates(stack: Floats) -> dict[str, Estimate]:
    return {name: estimate(figures) for name, figures in _measures(stack).items()}


def _level_scores(predictions: Predictions, level: str, seed: int) -> LevelScores:
    stack = _confusions(predictions, level, seed)
    observed, scores = stack[0], _estimates(stack)
    support, f1 = observed.sum(axis=1), _f1(observed)
    precision, recall = _ratio(_hits(observed), _times_predicted(observed)), _ratio(_hits(observed), support)
    taxonomy = predictions.taxonomy
    holds = {
        name: tuple(leaf for leaf in taxonomy.leaves if taxonomy.ancestor(leaf, level) == name)
        for name in taxonomy.classes(level)
    }
    return LevelScores(
        level=level,
        title=_title(taxonomy, level),
        accuracy=scores[ACCURACY],
        macro_f1=scores[MACRO_F1],
        weighted_f1=float(np.nansum(f1 * support) / support.sum()),
        classes=tuple(
            ClassScores(name, _known(precision[i]), _known(recall[i]), _known(f1[i]), int(support[i]), leaves)
            for i, (name, leaves) in enumerate(holds.items())
        ),
        confusion=tuple(map(tuple, observed[:, :-1].astype(int).tolist())),
        common_macro_f1=scores.get(COMMON_MACRO_F1),
    )


def _known(figure: float) -> float | None:
    return None if np.isnan(figure) else float(figure)


def _title(taxonomy: Taxonomy, level: str) -> str:
    """Only PyMETA's levels are known by their letters."""
    return f"Task {level.upper()}" if taxonomy.name == PYMETA.name else f"{len(taxonomy.classes(level))}-class task"


def _overprediction(predictions: Predictions, seed: int) -> Overprediction | None:
    leaves = predictions.taxonomy.leaves
    if LOGIC_ERROR not in leaves or (predictions.rows["label"] == LOGIC_ERROR).all():
        return None
    stack, logic = _confusions(predictions, None, seed), leaves.index(LOGIC_ERROR)
    shares = _ratio(stack[:, :, logic], stack.sum(axis=-1))
    shares[:, logic] = np.nan
    by_class = {leaf: float(share) for leaf, share in zip(leaves, shares[0], strict=True) if not np.isnan(share)}
    return Overprediction(estimate(_mean_of_known(shares)), by_class)


def _by_part(predictions: Predictions, column: str) -> tuple[PartScores, ...]:
    """Worst first. There are none unless the rows have two or more values in this column."""
    rows = predictions.rows
    parts = []
    for name, own in rows[rows[column] != ""].groupby(column) if column in rows else ():
        wrong = Counter(pair for pair in zip(own["label"], own["predicted"], strict=True) if pair[0] != pair[1])
        commonest, count = wrong.most_common(1)[0] if wrong else (None, 0)
        parts.append(PartScores(str(name), len(own), wrong.total(), 1 - wrong.total() / len(own), commonest, count))
    return tuple(sorted(parts, key=lambda part: (part.accuracy, -part.rows))) if len(parts) > 1 else ()


def _by_source(predictions: Predictions, seed: int) -> tuple[QuickFit, ...]:
    sources = predictions.rows.groupby("source")
    if not 2 <= sources.ngroups <= _MOST_SOURCES:
        return ()
    return tuple(
        score_trial(replace(predictions, name=str(name) or "not known", rows=rows), seed) for name, rows in sources
    )
