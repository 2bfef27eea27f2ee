"""The full fits behind the headline: a model for each fold, one to save, and any with further seeds."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from misstep.pipelines.evaluation.background import Background, results_of
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import FitSettings
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.evaluation.tuning import tuned_settings
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.splits.plans import Indices
from misstep.pipelines.training.classifier import ErrorClassifier
from misstep.pipelines.training.examples import SharedColumns
from misstep.pipelines.training.known_problems import LearntProblems


@dataclass(frozen=True)
class TrainingSide:
    """`learns_tests` holds for the evidence that can."""

    name: str
    rows: Indices
    learns_tests: bool


class Fits:
    """Every full fit of a run. Each side's tests are learnt once, and its evidences share their families' columns."""

    def __init__(self, study: Study, evidences: Sequence[Evidence], background: Background, tune: int) -> None:
        self._study, self._background, self._sides = study, background, _training_sides(study)
        self._tuned: dict[tuple[Evidence, str], dict[str, Any]] = {
            (evidence, side.name): tuned_settings(study, evidence, side.rows, tune)
            for evidence in evidences
            for side in self._sides
            if tune and evidence != Evidence.JUDGED
        }
        self._learnt: dict[str, LearntProblems] = {}
        self._jobs = self._start(evidences, self._sides, study.seed)

    def models(self, evidence: Evidence) -> list[ErrorClassifier]:
        """One for each side. The last is the one to save."""
        return results_of(f"Fitting {evidence} models", self._jobs[evidence])

    def first_model(self, evidence: Evidence) -> ErrorClassifier:
        """That of the first fold."""
        return self._jobs[evidence][0].result()

    def settings(self, evidence: Evidence) -> tuple[FitSettings, ...]:
        settings = []
        for side, job in zip(self._sides, self._jobs[evidence], strict=True):
            model, is_tuned = job.result(), (evidence, side.name) in self._tuned
            rounds = {level: trees.rounds for level, trees in model.predictor_.hierarchy.levels.items()}
            settings.append(FitSettings(side.name, model.provenance_["settings"], rounds, model.rebalancing_, is_tuned))
        return tuple(settings)

    def with_another_seed(self, evidence: Evidence, seed: int) -> Predictions:
        """The split, the settings and the learnt tests stay, so that only training varies."""
        study = self._study
        scored = [
            replace(side, learns_tests=study.shares_a_problem(fold.train, fold.test))
            for side, fold in zip(self._sides, study.plan.folds, strict=False)
        ]
        models = results_of(f"Fitting {evidence} with seed {seed}", self._start([evidence], scored, seed)[evidence])
        return held_out_predictions(study, evidence, models)

    def _start(
        self, evidences: Sequence[Evidence], sides: Sequence[TrainingSide], seed: int
    ) -> dict[Evidence, list[Future[ErrorClassifier]]]:
        """Fits that need no learnt tests start first, and so go on while this thread learns them."""
        study, jobs, waiting = self._study, {}, []
        for side in sides:
            columns = SharedColumns()
            for evidence in evidences:
                parameters = {"seed": seed, **self._tuned.get((evidence, side.name), {})}
                fit = partial(study.fit, evidence, side.rows, study.plan.groups, **parameters)
                if side.learns_tests and study.can_learn_tests(evidence):
                    waiting.append((evidence, side, partial(fit, columns=columns)))
                else:
                    jobs[evidence, side.name] = self._background.start(partial(fit, columns=columns))
        for evidence, side, fit in waiting:
            if side.name not in self._learnt:
                self._learnt[side.name] = study.learn_tests(side.rows)
            jobs[evidence, side.name] = self._background.start(partial(fit, learnt=self._learnt[side.name]))
        return {evidence: [jobs[evidence, side.name] for side in sides] for evidence in evidences}


def _training_sides(study: Study) -> list[TrainingSide]:
    """One for each fold. The last is that of the saved model: under cross-validation, a further one of all rows."""
    plan = study.plan
    # Learnt tests change nothing for unseen problems, so they are worth their time only where a seen one may be met.
    sides = [
        TrainingSide(f"fold {number}", fold.train, study.shares_a_problem(fold.train, fold.test))
        for number, fold in enumerate(plan.folds, 1)
    ]
    last = TrainingSide("", np.arange(len(study.rows)), False) if plan.cross_validated else sides.pop()
    meets_next_class = not study.dataset.synthetic
    return [*sides, replace(last, name="saved", learns_tests=last.learns_tests or meets_next_class)]


def held_out_predictions(study: Study, evidence: Evidence, fold_models: Sequence[ErrorClassifier]) -> Predictions:
    answers = [study.answers(model, fold.test) for model, fold in zip(fold_models, study.plan.folds, strict=True)]
    return study.predictions(evidence.value, pd.concat(answers).sort_index(), evidence.value)
