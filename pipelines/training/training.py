"""Fits the levels and their decoder, making every choice on whole groups set aside from the training rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from misstep.features.program.errors import InputError
from misstep.pipelines.model.arrays import Ids
from misstep.pipelines.model.hierarchy import Hierarchy, score_levels
from misstep.pipelines.model.prior import Prior
from misstep.pipelines.model.taxonomy import Taxonomy
from misstep.pipelines.training import rebalancing
from misstep.pipelines.training.boosting import Examples, fit_levels, thinned
from misstep.pipelines.training.decoding import fit_decoder, macro_f1, unsure_threshold
from misstep.pipelines.training.prior import fit_prior
from misstep.pipelines.training.settings import Settings

_VALIDATION_SHARE = 0.15
_SMALL_VALIDATION_SHARE = 0.25
_FEW_ROWS = 7_000  # with fewer rows, the validation rows are too precious to leave out, and refitting is cheap
_TRIAL_ROWS, _TRIAL_RATE, _TRIAL_ROUNDS = 6_000, 0.5, 12


def fit_hierarchy(
    examples: Examples,
    groups: Ids,
    vote_kinds: list[str],
    taxonomy: Taxonomy,
    seed: int,
    quick: bool,
    class_prior: Sequence[float] | None,
    settings: Settings,
    rebalances_lightly: bool,
    may_thin: bool,
    advance: Callable[[int], None],
) -> Hierarchy:
    small = len(groups) < _FEW_ROWS and not quick
    held = _validation_rows(examples.classes, groups, _SMALL_VALIDATION_SHARE if small else _VALIDATION_SHARE, seed)
    training, validation = examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))
    method = rebalancing.LIGHT_WEIGHTS if rebalances_lightly else rebalancing.WEIGHTS
    weigh = rebalancing.METHODS[method]
    weights = weigh(training, seed).weights
    prior = fit_prior(training.matrix, training.classes, weights, vote_kinds, len(taxonomy.leaves))
    names = taxonomy.levels[-1:] if quick else taxonomy.levels
    levels = [(taxonomy.class_ids(name), settings) for name in names]

    if not (quick or rebalances_lightly):
        method = _best_rebalancing(training, validation, prior, settings, seed)
    balanced, watched = rebalancing.METHODS[method](training, seed), weigh(validation, seed)
    if may_thin and len(groups) >= _FEW_ROWS:
        balanced = thinned(balanced, prior, seed)
    models = dict(zip(names, fit_levels(balanced, watched, levels, prior, seed, advance), strict=True))

    level_scores = score_levels(prior, models, validation.matrix, taxonomy)
    class_sizes = np.bincount(training.classes, training.weights, minlength=len(taxonomy.leaves)).astype(float)
    decoder = fit_decoder(
        level_scores, validation.classes, validation.weights, class_sizes, class_prior, may_tilt=not rebalances_lightly
    )
    threshold = unsure_threshold(decoder.probabilities(level_scores), validation.classes)
    if small:
        balanced = rebalancing.METHODS[method](examples, seed)
        settled = [(taxonomy.class_ids(n), replace(settings, n_estimators=max(models[n].rounds, 1))) for n in names]
        models = dict(zip(names, fit_levels(balanced, None, settled, prior, seed, advance), strict=True))
    return Hierarchy(prior, models, decoder, threshold, method)


def _validation_rows(classes: Ids, groups: Ids, share: float, seed: int) -> np.typing.NDArray[np.bool_]:
    """Whole groups at random, passing over any that would take more than half of a class out of training."""
    if groups.max() == groups.min():
        raise InputError("All the training rows belong to one problem, so none can validate; add another problem.")
    sizes = sparse.coo_matrix((np.ones(len(groups)), (groups, classes))).toarray()
    spare, chosen = sizes.sum(axis=0) / 2, []
    wanted = share * len(groups)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        if wanted > 0 and (sizes[group] <= spare).all():
            chosen.append(group)
            spare -= sizes[group]
            wanted -= sizes[group].sum()
    return np.isin(groups, chosen or [sizes.sum(axis=1).argmin()])


def _best_rebalancing(training: Examples, validation: Examples, prior: Prior, settings: Settings, seed: int) -> str:
    sample = training.take(np.sort(np.random.default_rng(seed).permutation(len(training.classes))[:_TRIAL_ROWS]))
    start = prior.log_probabilities(validation.matrix)
    leaf_level = list(range(start.shape[1])), replace(settings, learning_rate=_TRIAL_RATE, n_estimators=_TRIAL_ROUNDS)

    def score(method: str) -> float:
        balanced = rebalancing.METHODS[method](sample, seed)
        [model] = fit_levels(balanced, None, [leaf_level], prior, seed, lambda _: None)
        return macro_f1(
            validation.classes, model.log_probabilities(validation.matrix, start).argmax(axis=1), validation.weights
        )

    return max((rebalancing.WEIGHTS, rebalancing.RESAMPLING), key=score)
