"""The full fits behind the headline: a model for each fold, one to save, and any with further seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import FitSettings
from misstep.pipelines.evaluation.side_by_side import side_by_side
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.evaluation.tuning import tuned_settings
from misstep.pipelines.model.taxonomy import PYMETA, Evidence
from misstep.pipelines.splits.plans import Indices
from misstep.pipelines.support import progress
from misstep.pipelines.training.classifier import ErrorClassifier


@dataclass(frozen=True)
class TrainingSide:
    name: str
    rows: Indices
    learn_tests: bool
    parameters: Mapping[str, Any]


def training_sides(study: Study, evidence: Evidence, tune: int) -> list[TrainingSide]:
    """One for each fold. The last is that of the saved model: under cross-validation, a further one of all rows."""
    plan = study.plan
    can_learn = evidence == Evidence.DRY_RUN and study.dataset.taxonomy == PYMETA
    # Learnt tests change nothing for unseen problems, so they are worth their time only where a seen one may be met.
    sides = [
        TrainingSide(f"fold {number}", fold.train, can_learn and study.shares_a_problem(fold.train, fold.test), {})
        for number, fold in enumerate(plan.folds, 1)
    ]
    last = TrainingSide("", np.arange(len(study.rows)), False, {}) if plan.cross_validated else sides.pop()
    meets_next_class = can_learn and not study.dataset.synthetic
    sides.append(replace(last, name="saved", learn_tests=last.learn_tests or meets_next_class))
    if tune and evidence != Evidence.JUDGED:
        return [replace(side, parameters=tuned_settings(study, evidence, side.rows, tune)) for side in sides]
    return sides


def fit_sides(study: Study, evidence: Evidence, sides: Sequence[TrainingSide], seed: int) -> list[ErrorClassifier]:
    def fit(side: TrainingSide) -> ErrorClassifier:
        groups = study.plan.groups
        return study.fit(evidence, side.rows, groups, learn_tests=side.learn_tests, seed=seed, **side.parameters)

    plain = {side.name: partial(fit, side) for side in sides if not side.learn_tests}
    models = (
        dict(zip(plain, side_by_side(f"Fitting {evidence} models", list(plain.values())), strict=True)) if plain else {}
    )
    for side in sides:
        if side.learn_tests:  # which starts workers
            progress.say(f"Fitting the {evidence} model ({side.name}) with learnt tests, on {len(side.rows):,} rows")
            models[side.name] = fit(side)
    return [models[side.name] for side in sides]


def held_out_predictions(study: Study, evidence: Evidence, fold_models: Sequence[ErrorClassifier]) -> Predictions:
    answers = [study.answers(model, fold.test) for model, fold in zip(fold_models, study.plan.folds, strict=True)]
    return study.predictions(evidence.value, pd.concat(answers).sort_index(), evidence.value)


def with_another_seed(study: Study, evidence: Evidence, sides: Sequence[TrainingSide], seed: int) -> Predictions:
    """The split and the settings stay, so that only training varies."""
    scored = [
        replace(side, learn_tests=side.learn_tests and study.shares_a_problem(fold.train, fold.test))
        for side, fold in zip(sides, study.plan.folds, strict=False)
    ]
    return held_out_predictions(study, evidence, fit_sides(study, evidence, scored, seed))


def settings_of(side: TrainingSide, model: ErrorClassifier) -> FitSettings:
    rounds = {level: trees.rounds for level, trees in model.predictor_.hierarchy.levels.items()}
    return FitSettings(side.name, model.provenance_["settings"], rounds, model.rebalancing_, bool(side.parameters))
