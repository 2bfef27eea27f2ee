"""Ways to make rare classes count for more. They are for training rows only."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.training.boosting import Examples

_LARGEST_WEIGHT = 12
# How far to go towards balance, on a log scale. Full balance lets a handful of rows outweigh a whole course.
_HALF_WAY, _A_LITTLE = 0.5, 0.2


def _class_weights(classes: Ids, power: float) -> Floats:
    sizes = np.bincount(classes)
    weights: Floats = ((sizes.max() / sizes.clip(1)) ** power).clip(max=_LARGEST_WEIGHT)
    return weights / float(weights[classes].mean())


def weigh(examples: Examples, seed: int, power: float = _HALF_WAY) -> Examples:
    return replace(examples, weights=examples.weights * _class_weights(examples.classes, power)[examples.classes])


def resample(examples: Examples, seed: int) -> Examples:
    """Drops and repeats rows. SMOTE would fail on tiny classes, and a blend of two programs is no program."""
    from imblearn.over_sampling import RandomOverSampler  # slow to import, and a loaded model never needs it
    from imblearn.under_sampling import RandomUnderSampler

    sizes = np.bincount(examples.classes)
    if np.count_nonzero(sizes) < 2:
        return examples
    targets = np.ceil(sizes * _class_weights(examples.classes, _HALF_WAY)).astype(int)
    rows, classes = np.arange(len(examples.classes)).reshape(-1, 1), examples.classes
    for sampler, counts in ((RandomUnderSampler, np.minimum(sizes, targets)), (RandomOverSampler, targets)):
        strategy = {int(i): int(counts[i]) for i in np.flatnonzero(sizes)}
        rows, classes = sampler(sampling_strategy=strategy, random_state=seed).fit_resample(rows, classes)
    return examples.take(rows.ravel())


WEIGHTS, LIGHT_WEIGHTS, RESAMPLING = "class weights", "light class weights", "resampling"
METHODS: dict[str, Callable[[Examples, int], Examples]] = {
    WEIGHTS: weigh,
    # For a model whose findings name the rare classes. Favouring those any more only adds false alarms.
    LIGHT_WEIGHTS: partial(weigh, power=_A_LITTLE),
    RESAMPLING: resample,
}
