"""Fits the levels and their decoder, making every choice on whole groups set aside from the training rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from misstep.features.core.errors import InputError
from misstep.pipelines.inference.arrays import Ids
from misstep.pipelines.inference.hierarchy import Hierarchy, score_levels
from misstep.pipelines.taxonomy import Taxonomy
from misstep.pipelines.training import rebalancing
from misstep.pipelines.training.boosting import FULL, QUICK, TRIAL, Examples, Level, TreeLimits, fit_level
from misstep.pipelines.training.decoding import fit_decoder, macro_f1, unsure_threshold
from misstep.pipelines.training.prior import fit_prior

_VALIDATION_SHARE = 0.15
_SMALL_VALIDATION_SHARE = 0.25
_FEW_ROWS = 7_000  # with fewer rows, the validation rows are too precious to leave out, and refitting is cheap
_TRIAL_ROWS = 6_000


def fit_hierarchy(
    examples: Examples,
    groups: Ids,
    vote_kinds: list[str],
    taxonomy: Taxonomy,
    seed: int,
    quick: bool,
    class_prior: Sequence[float] | None,
    trees: TreeLimits,
    advance: Callable[[int], None],
) -> Hierarchy:
    small = len(groups) < _FEW_ROWS and not quick
    held = _validation_rows(examples.classes, groups, _SMALL_VALIDATION_SHARE if small else _VALIDATION_SHARE, seed)
    training, validation = examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))
    weights = rebalancing.weigh(training, seed).weights
    prior = fit_prior(training.matrix, training.classes, weights, vote_kinds, len(taxonomy.leaves))
    names = taxonomy.levels[-1:] if quick else taxonomy.levels
    levels = {name: Level(taxonomy.class_ids(name), prior.log_probabilities) for name in names}

    method = "class weights" if quick else _best_rebalancing(training, validation, levels[names[-1]], trees, seed)
    balanced, watched = rebalancing.METHODS[method](training, seed), rebalancing.weigh(validation, seed)
    effort = replace(QUICK if quick else FULL, trees=trees)
    models = {name: fit_level(balanced, watched, level, effort, seed, advance) for name, level in levels.items()}

    level_scores = score_levels(prior, models, validation.matrix, taxonomy)
    class_sizes = np.bincount(training.classes, minlength=len(taxonomy.leaves))
    decoder = fit_decoder(level_scores, validation.classes, class_sizes, class_prior)
    threshold = unsure_threshold(decoder.probabilities(level_scores), validation.classes)
    if small:
        balanced = rebalancing.METHODS[method](examples, seed)
        for name, level in levels.items():
            settled = replace(effort, rounds=max(models[name].rounds, 1))
            models[name] = fit_level(balanced, None, level, settled, seed, advance)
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


def _best_rebalancing(training: Examples, validation: Examples, level: Level, trees: TreeLimits, seed: int) -> str:
    sample = training.take(np.sort(np.random.default_rng(seed).permutation(len(training.classes))[:_TRIAL_ROWS]))
    start = level.prior(validation.matrix)

    def score(method: str) -> float:
        balanced = rebalancing.METHODS[method](sample, seed)
        model = fit_level(balanced, None, level, replace(TRIAL, trees=trees), seed, lambda _: None)
        return macro_f1(validation.classes, model.log_probabilities(validation.matrix, start).argmax(axis=1))

    return max(rebalancing.METHODS, key=score)
