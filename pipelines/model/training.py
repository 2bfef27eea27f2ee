"""Fits the levels and their decoder, making every choice on whole groups set aside from the training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from misstep.pipelines.errors import InputError
from misstep.pipelines.model import rebalancing
from misstep.pipelines.model.boosting import FULL, QUICK, TRIAL, Examples, Floats, Ids, LevelModel, fit_level
from misstep.pipelines.model.decoding import Decoder, fit_decoder, macro_f1, unsure_threshold
from misstep.pipelines.taxonomy import Taxonomy

_VALIDATION_SHARE = 0.15
_SMALL_VALIDATION_SHARE = 0.25
_SMALL = 6_000  # with fewer rows, the validation rows are too precious to leave out, and refitting is cheap
_TRIAL_ROWS = 6_000


@dataclass(frozen=True)
class Hierarchy:
    """Everything learnt from the feature matrix."""

    levels: dict[str, LevelModel]
    decoder: Decoder
    unsure_below: float
    rebalancing: str
    class_sizes: list[int]

    def probabilities(self, matrix: sparse.csr_matrix, taxonomy: Taxonomy) -> Floats:
        return self.decoder.probabilities(_opinions(self.levels, matrix, taxonomy))


def fit_hierarchy(
    examples: Examples,
    groups: Ids,
    real_rows: int,
    taxonomy: Taxonomy,
    seed: int,
    quick: bool,
    advance: Callable[[int], None],
) -> Hierarchy:
    """Rows from `real_rows` on are copies with context withheld."""
    small = real_rows < _SMALL and not quick
    held = _validation_rows(examples.classes, groups, _SMALL_VALIDATION_SHARE if small else _VALIDATION_SHARE, seed)
    training, validation = examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))
    method = "class weights" if quick else _best_rebalancing(training, validation, taxonomy, seed)
    balanced, watched = rebalancing.METHODS[method](training, seed), rebalancing.weigh(validation, seed)

    effort, levels = QUICK if quick else FULL, {}
    for level in taxonomy.levels[-1:] if quick else taxonomy.levels:
        ids, count = taxonomy.class_ids(level), len(taxonomy.classes(level))
        levels[level] = fit_level(balanced.merged(ids), watched.merged(ids), count, effort, seed, advance)

    opinions = _opinions(levels, validation.matrix, taxonomy)
    decoder = fit_decoder(opinions, validation.classes, np.bincount(training.classes, minlength=len(taxonomy.leaves)))
    threshold = unsure_threshold(decoder.probabilities(opinions), validation.classes)
    if small:
        balanced = rebalancing.METHODS[method](examples, seed)
        for level, model in levels.items():
            settled = replace(effort, rounds=max(model.rounds, effort.patience))
            merged = balanced.merged(taxonomy.class_ids(level))
            levels[level] = fit_level(merged, None, model.class_count, settled, seed, advance)
    sizes = np.bincount(examples.classes[:real_rows], minlength=len(taxonomy.leaves))
    return Hierarchy(levels, decoder, threshold, method, sizes.tolist())


def _opinions(levels: dict[str, LevelModel], matrix: sparse.csr_matrix, taxonomy: Taxonomy) -> Floats:
    return np.dstack([model.log_probabilities(matrix)[:, taxonomy.class_ids(level)] for level, model in levels.items()])


def _validation_rows(classes: Ids, groups: Ids, share: float, seed: int) -> np.typing.NDArray[np.bool_]:
    """Whole groups at random, passing over any that would take more than half of a class out of training."""
    if groups.max() == 0:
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


def _best_rebalancing(training: Examples, validation: Examples, taxonomy: Taxonomy, seed: int) -> str:
    sample = training.take(np.sort(np.random.default_rng(seed).permutation(len(training.classes))[:_TRIAL_ROWS]))

    def score(method: str) -> float:
        balanced = rebalancing.METHODS[method](sample, seed)
        model = fit_level(balanced, None, len(taxonomy.leaves), TRIAL, seed, lambda _: None)
        return macro_f1(validation.classes, model.log_probabilities(validation.matrix).argmax(axis=1))

    return max(rebalancing.METHODS, key=score)
