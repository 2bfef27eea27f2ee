"""Labelled rows with their features measured once, ready for any number of fits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import entropy

from misstep.features.program.caching import cached_property
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.evaluation.findings_alone import first_finding, weighed_findings
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.model.taxonomy import PYMETA, Evidence
from misstep.pipelines.splits.plans import Indices, Plan
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.training.classifier import ErrorClassifier
from misstep.pipelines.training.examples import SharedColumns
from misstep.pipelines.training.extractors import Extractor, default_extractors
from misstep.pipelines.training.inputs import leaf_ids
from misstep.pipelines.training.known_problems import LearntProblems, learn_every_problem
from misstep.pipelines.training.measured import Measured, measured_shares
from misstep.pipelines.training.recipe import PartlyFitted


@dataclass(frozen=True)
class Study:
    """`problems` numbers each row's problem with its variants; `plan` is the split that the headline uses.

    `own` are the user's extractors, which every evidence gets after its built-in ones.
    """

    dataset: Dataset
    problems: Indices
    plan: Plan
    measured: Measured
    seed: int = 0
    engine: EngineChoice = DEFAULT_ENGINE
    own: Sequence[Extractor] = ()

    @cached_property
    def rows(self) -> pd.DataFrame:
        """What is known of each row before any prediction, indexed by position."""
        known = self.dataset.frame[["id", "problem", "code", "source", "lesson", "label"]]
        return known.reset_index(drop=True).assign(group=self.problems)

    def recipe(self, evidence: Evidence) -> list[Extractor]:
        return [*default_extractors(evidence, self.dataset.taxonomy), *self.own]

    def fit(
        self,
        evidence: Evidence,
        rows: Indices,
        groups: Indices,
        extractors: Sequence[Extractor] | None = None,
        quick: bool = False,
        columns: SharedColumns | None = None,
        learnt: LearntProblems | None = None,
        **parameters: Any,
    ) -> ErrorClassifier:
        """A model that has seen only these rows. `groups` covers the whole data; `parameters` are the classifier's.

        `columns` and `learnt` belong to these same rows. Without `learnt`, the model has no learnt tests.
        """
        data = self.dataset
        model = ErrorClassifier(
            evidence,
            extractors=extractors or (self.recipe(evidence) if self.own else None),
            seed=self.seed,
            taxonomy=data.taxonomy,
            class_prior=data.real_class_sizes,
            quick=quick,
            learn_tests=learnt is not None,
            engine=self.engine.name,
            trusted=self.engine.trusted,
        )
        model.set_params(**parameters)
        programs = PartlyFitted(self.measured.take(rows), columns, learnt)
        return model.fit(programs, self.rows["label"].iloc[rows].tolist(), groups=groups[rows])

    def can_learn_tests(self, evidence: Evidence) -> bool:
        return evidence == Evidence.DRY_RUN and self.dataset.taxonomy == PYMETA

    def learn_tests(self, rows: Indices) -> LearntProblems:
        """It runs programs, and may start workers."""
        leaves = leaf_ids(self.rows["label"].iloc[rows].tolist(), self.dataset.taxonomy)
        return learn_every_problem(self.measured.take(rows), leaves, self.engine)

    def shares_a_problem(self, train: Indices, test: Indices) -> bool:
        return bool(np.isin(self.problems[test], self.problems[train]).any())

    def answers(self, model: ErrorClassifier, rows: Indices) -> pd.DataFrame:
        """These rows with the model's answer for each, how sure it is, and its answers without trees."""
        leaves = np.array(model.taxonomy.leaves, dtype=object)
        probabilities = np.empty((len(rows), len(leaves)))
        first, weighed = np.empty((2, len(rows)), dtype=np.intp)
        for predictor, share, measured in measured_shares(model.predictor_, self.measured.take(rows)):
            probabilities[share] = predictor.probabilities(measured)
            first[share], weighed[share] = first_finding(predictor, measured), weighed_findings(predictor, measured)
        return self.rows.iloc[rows].assign(
            predicted=leaves[probabilities.argmax(axis=1)],
            first_finding=leaves[first],
            weighed_findings=leaves[weighed],
            confidence=probabilities.max(axis=1),
            entropy=entropy(probabilities, axis=1),
            unsure_below=model.unsure_below_,
        )

    def predictions(self, name: str, answers: pd.DataFrame, evidence: str | None = None) -> Predictions:
        return Predictions(name, self.dataset.taxonomy, answers, evidence)
