"""Scores a baseline's error sets on the rows whose errors are all known."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from misstep.pipelines.diagnosis.diagnose import diagnose
from misstep.pipelines.evaluation.error_sets import KnownErrors
from misstep.pipelines.evaluation.results import ModelResults
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.support import progress
from misstep.pipelines.training.classifier import ErrorClassifier

_MOST_ROWS = 500
_SCARCE_SHARE = 0.05


class ErrorSetTest:
    """Chooses the rows once, so that every evidence is scored on the same ones."""

    def __init__(self, study: Study) -> None:
        self._study = study
        plan = study.plan
        known = np.flatnonzero(study.dataset.frame["errors"] != "")
        held_out = np.intersect1d(known, plan.scored)
        # PyMETA knows the errors of 97 rows, most of them on the training side: too few to give any up.
        self._needs_own_model = len(held_out) < len(known) < _SCARCE_SHARE * len(study.rows)
        self._eligible = known if self._needs_own_model else held_out
        self._rows = np.sort(np.random.default_rng(study.seed).permutation(self._eligible)[:_MOST_ROWS])

    @property
    def description(self) -> str:
        if not len(self._rows):
            return ""
        rows = f"{len(self._eligible):,} {'' if self._needs_own_model else 'held-out '}rows whose errors are all known"
        text = (
            f"Scored on a random {len(self._rows)} of the {rows}."
            if len(self._rows) < len(self._eligible)
            else f"Scored on the {rows}."
        )
        if self._needs_own_model:
            text += (
                " Some are on the training side, so an extra model was trained without them or any copy of their code;"
                " it has seen other answers to their problems. No other figure comes from that model."
            )
        return text

    def with_scores(
        self, evidence: Evidence, fold_models: Sequence[ErrorClassifier], scores: ModelResults
    ) -> ModelResults:
        """Adds the scores for naming every error. There are none for `judged`, as a judge stops at the first."""
        if evidence == Evidence.JUDGED or not len(self._rows):
            return scores
        study = self._study
        if self._needs_own_model:
            parts = [(self._own_model(evidence), self._rows)]
        else:
            folds = zip(fold_models, study.plan.folds, strict=True)
            parts = [(model, np.intersect1d(self._rows, fold.test)) for model, fold in folds]
        submissions = study.measured.submissions
        diagnoses = []
        with progress.task(f"Finding every error with {evidence}", len(self._rows)) as advance:
            for model, part in parts:
                if len(part):
                    diagnoses += diagnose(model, [submissions[row] for row in part])
                    advance(len(part))
        rows = np.concatenate([part for _, part in parts])
        frame = study.dataset.frame.iloc[rows]
        errors = [tuple(text.split("|")) for text in frame["errors"]]
        known = KnownErrors(study.dataset.taxonomy, errors, frame["label"].tolist(), study.problems[rows])
        first = [one.label for one in diagnoses]
        return replace(
            scores,
            error_sets=known.score([one.errors for one in diagnoses], first, study.seed),
            within_set=known.within_set(first, [one.entropy for one in diagnoses], study.seed),
        )

    def _own_model(self, evidence: Evidence) -> ErrorClassifier:
        study = self._study
        code, train = study.rows["code"], study.plan.folds[0].train
        unseen = ~code.iloc[train].isin(code.iloc[self._rows]).to_numpy()
        learnt = study.learn_tests(train[unseen]) if study.can_learn_tests(evidence) else None
        with progress.task(f"Fitting {evidence} without the rows whose errors are all known"):
            return study.fit(evidence, train[unseen], study.plan.groups, learnt=learnt)
