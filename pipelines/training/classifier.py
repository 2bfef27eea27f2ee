"""The estimator that users fit, save and load."""

import pkgutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import joblib
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from misstep.features.families.dry_run import DryRun
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Submission
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.model import model_file
from misstep.pipelines.model.arrays import Floats
from misstep.pipelines.model.measuring import measure
from misstep.pipelines.model.model_file import State
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import PYMETA, Evidence, Taxonomy
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.files import replacing
from misstep.pipelines.training import saving
from misstep.pipelines.training.boosting import gain_by_column
from misstep.pipelines.training.examples import LabelledRows, training_examples
from misstep.pipelines.training.extractors import EXTRACTORS, Extractor, new_extractors
from misstep.pipelines.training.inputs import (
    as_submissions,
    class_numbers,
    leaf_ids,
    leaf_sizes,
    measured_with_groups,
    row_weights,
)
from misstep.pipelines.training.known_problems import learn_every_problem
from misstep.pipelines.training.measured import Measured, measured_shares
from misstep.pipelines.training.numbered import NumberedClasses, are_numbers
from misstep.pipelines.training.recipe import PartlyFitted, Recipe
from misstep.pipelines.training.settings import given_settings

Programs = Iterable[str | Submission] | pd.DataFrame | Dataset | Measured


class ErrorClassifier(ClassifierMixin, BaseEstimator):
    """Names the error in a program: one XGBoost model for each level of a taxonomy, decoded together.

    Parameters
    ----------
    evidence : {"dry-run", "static", "judged"}, default="dry-run"
        What the model may see. It chooses the extractors, unless `extractors` lists them.
    extractors : list of Extractor, optional
        The feature families, each with a `family` name of its own. They are cloned, not changed.
    seed : int, default=0
        The same seed and rows give the same model.
    taxonomy : Taxonomy, default=PyMETA's classes
        The classes and their levels: a data set's `taxonomy`.
    class_prior : mapping of str to float, optional
        How common each class will be in use, if not as in training. Only the proportions matter.
    quick : bool, default=False
        Fit only the finest level, briefly. This is for comparing feature sets, not for use.
    engine : {"auto", "cpython", "wasm", "monty"}, default="auto"
        What runs programs in the dry run. "auto" is CPython wherever its sandbox works, else wasm. It is not saved
        with a trained model, which serves both: choose it after loading, with `set_params`.
    trusted : bool, default=False
        Let CPython run programs with no sandbox, and so with your files and network. It is not saved either.
    learn_tests : bool, default=True
        With a dry run, learn tests for each problem that has enough labelled rows, and a second set of trees for those
        problems. It changes nothing for any other problem, so turn it off to save time if only those will be scored.
    max_depth, learning_rate, n_estimators, min_child_weight, reg_lambda, subsample, colsample_bytree : optional
        XGBoost's parameters of these names, for every level. None means the default for this evidence.
        `n_estimators` is the most rounds, since boosting stops when validation no longer improves.

    Attributes
    ----------
    classes_ : ndarray of str
        Every class at the finest level, sorted, even those that training lacked.
    unsure_below_ : float
        The confidence under which a diagnosis is marked unsure.
    provenance_ : dict
        The evidence, seed, XGBoost's settings, rows, `data_hash`, `engine`, `judging_python` and `versions`.

    Examples
    --------
    >>> from misstep.pipelines import ErrorClassifier, load_data
    >>> data = load_data("starter")
    >>> programs, labels = data.submissions()[::40], data.frame["label"][::40]
    >>> model = ErrorClassifier("static", quick=True).fit(programs, labels)
    >>> model.predict(["print(x)", "print((1)"]).tolist()
    ['Name Error', 'Syntax Error']
    >>> model.predict(["print(x)"], level="b").tolist()
    ['Explicit Error']
    """

    _trained: Predictor | None = None
    _numbered: NumberedClasses | None = None

    def __init__(
        self,
        evidence: Evidence | str = "dry-run",
        *,
        extractors: Sequence[Extractor] | None = None,
        seed: int = 0,
        taxonomy: Taxonomy = PYMETA,
        class_prior: Mapping[str, float] | None = None,
        quick: bool = False,
        engine: str = "auto",
        trusted: bool = False,
        learn_tests: bool = True,
        max_depth: int | None = None,
        learning_rate: float | None = None,
        n_estimators: int | None = None,
        min_child_weight: float | None = None,
        reg_lambda: float | None = None,
        subsample: float | None = None,
        colsample_bytree: float | None = None,
    ) -> None:
        self.evidence = evidence
        self.taxonomy = taxonomy
        self.extractors = extractors
        self.seed = seed
        self.quick = quick
        self.class_prior = class_prior
        self.engine = engine
        self.trusted = trusted
        self.learn_tests = learn_tests
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.min_child_weight = min_child_weight
        self.reg_lambda = reg_lambda
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree

    def fit(
        self,
        X: Programs | PartlyFitted,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Train the model.

        Parameters
        ----------
        X : list of str or Submission, DataFrame, or Dataset
            The programs. A DataFrame has the columns of a table that the commands read.
        y : array-like of str or int
            The class of each program, in any spelling: "NameError" or "Name Error". Given numbers, as by
            scikit-learn's ensembles, the model answers in those numbers, and at the finest level only.
        groups : array-like, optional
            Validation sets whole groups aside. By default, a problem and its variants are one group.
        sample_weight : array-like of float, optional
            How much each program counts in the votes, the trees and calibration. Only the proportions matter. A
            program of weight 0 is left out; any other counts once among neighbours and in learning tests.

        Returns
        -------
        ErrorClassifier
            This model, trained.
        """
        new = new_extractors(self.extractors, self.evidence, self.taxonomy)
        extractors = [one.with_run_time_settings(engine=self._engine_choice) for one in new]
        # These refuse a bad value before any long work.
        classes = class_numbers(y) if are_numbers(y) else leaf_ids(y, self.taxonomy)
        weights = row_weights(sample_weight, classes)
        sizes, settings = leaf_sizes(self.class_prior, self.taxonomy), given_settings(vars(self))
        measured, group_ids = measured_with_groups(
            X.measured if isinstance(X, PartlyFitted) else X, groups, extractors, self.evidence, len(classes)
        )
        columns, learnt = (X.columns, X.learnt) if isinstance(X, PartlyFitted) else (None, None)

        numbered = NumberedClasses.matched(y, measured.families, self.taxonomy) if are_numbers(y) else None
        rows = LabelledRows(measured, numbered.leaf_ids(y) if numbered else classes, group_ids, weights)
        del measured
        if not weights.all():
            rows = rows.take(np.flatnonzero(weights))
        recipe = Recipe(
            self.evidence, self.taxonomy, self.seed, self.quick, sizes, settings, rows.record(self.taxonomy)
        )
        second = None
        runs_programs = any(isinstance(extractor, DryRun) for extractor in extractors)
        if self.learn_tests and runs_programs and self.taxonomy == PYMETA and not self.quick:
            learnt = learnt or learn_every_problem(rows.measured, rows.leaves, self._engine_choice)
            second = recipe.for_known_problems(rows, extractors, learnt)
        prepared = training_examples(rows, extractors, self.taxonomy, columns)
        del rows  # twice the size of the examples, and boosting needs the room
        self._trained, self._numbered = replace(recipe.boost(prepared), for_known_problems=second), numbered
        return self

    @property
    def classes_(self) -> NDArray[np.object_]:
        """Every leaf of the taxonomy, even one that training lacked."""
        check_is_fitted(self)
        return self.classes_at(None)

    def classes_at(self, level: str | None) -> NDArray[np.object_]:
        """Name the columns of `predict_proba`.

        Parameters
        ----------
        level : str, optional
            A level of the taxonomy, such as "a", "b" or "c". The default is the finest.

        Returns
        -------
        ndarray of str
            The level's classes, sorted, as scikit-learn's scorers assume.
        """
        if numbered := self._numbered_at(level):
            return np.array(numbered.numbers)
        return np.array(sorted(self.taxonomy.classes(level)), dtype=object)

    @property
    def predictor_(self) -> Predictor:
        """The trained model without its scikit-learn interface."""
        if self._trained is None:
            raise NotFittedError("This ErrorClassifier is not fitted yet; call `fit` first.")
        return self._trained.with_run_time_settings(engine=self._engine_choice)

    @property
    def provenance_(self) -> dict[str, Any]:
        return self.predictor_.provenance

    @property
    def unsure_below_(self) -> float:
        return self.predictor_.unsure_below

    @property
    def rebalancing_(self) -> str:
        return self.predictor_.hierarchy.rebalancing

    def predict(self, X: Programs, level: str | None = None) -> NDArray[np.object_]:
        """Name the first error in each program.

        Parameters
        ----------
        X : list of str or Submission, DataFrame, or Dataset
            The programs. A DataFrame has the columns of a table that the commands read.
        level : str, optional
            A level of the taxonomy, such as "a", "b" or "c". The default is the finest.

        Returns
        -------
        ndarray of str
            The likeliest class at the finest level or, at a coarser one, the class that holds it.
        """
        if self._numbered_at(level):
            return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
        ancestors = self._ancestors(level)
        likeliest_leaves = self._leaf_probabilities(X).argmax(axis=1)
        return np.array(ancestors[likeliest_leaves], dtype=object)

    def predict_proba(self, X: Programs, level: str | None = None) -> Floats:
        """Give the calibrated probability of each class.

        Parameters
        ----------
        X : list of str or Submission, DataFrame, or Dataset
            The programs. A DataFrame has the columns of a table that the commands read.
        level : str, optional
            A level of the taxonomy, such as "a", "b" or "c". The default is the finest.

        Returns
        -------
        ndarray of float
            A row for each program, and a column for each of `classes_at(level)`.
        """
        if numbered := self._numbered_at(level):
            return numbered.probabilities(self._leaf_probabilities(X))
        membership = self._ancestors(level)[:, None] == self.classes_at(level)
        result: Floats = (self._leaf_probabilities(X)[:, :, None] * membership).sum(axis=1)
        return result

    def score(self, X: Programs, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Measure accuracy at the finest level.

        Parameters
        ----------
        X : list of str or Submission, DataFrame, or Dataset
            The programs. A DataFrame has the columns of a table that the commands read.
        y : array-like of str
            The class of each program, in any spelling: "NameError" or "Name Error".
        sample_weight : array-like of float, optional
            How much each program counts.

        Returns
        -------
        float
            The share of programs that get their class.
        """
        if not self._numbered:
            y = [self.taxonomy.leaves[i] for i in leaf_ids(y, self.taxonomy, at_least=1)]
        return float(super().score(X, y, sample_weight))

    def get_feature_names_out(self) -> NDArray[np.object_]:
        return self.predictor_.feature_names()

    def feature_matrix(self, X: Programs) -> pd.DataFrame:
        """Give the numbers that the trees see, without those of learnt tests.

        Parameters
        ----------
        X : list of str or Submission, DataFrame, or Dataset
            The programs. A DataFrame has the columns of a table that the commands read.

        Returns
        -------
        DataFrame
            A row for each program and a named column for each feature. NaN stands for zero or absent.
        """
        predictor = self.predictor_
        measured = X.families if isinstance(X, Measured) else measure(self.submissions(X), predictor.families)
        return pd.DataFrame(predictor.feature_matrix(measured), columns=predictor.feature_names())

    def feature_importances(self) -> dict[str, float]:
        """Say which features the trees of the finest level rely on.

        Returns
        -------
        dict of str to float
            Each feature's share of the gain, largest first.
        """
        gains = gain_by_column(self.predictor_.hierarchy.levels[self.taxonomy.levels[-1]])
        names, total = self.get_feature_names_out(), sum(gains.values())
        largest_first = sorted(gains, key=lambda column: -gains[column])
        return {names[column]: gains[column] / total for column in largest_first}

    def submissions(self, X: Iterable[str | Submission] | pd.DataFrame | Dataset) -> list[Submission]:
        return as_submissions(X, self.evidence)

    def save(self, path: Path | str) -> None:
        """Write the model to a file that `load` and `joblib.load` open.

        Parameters
        ----------
        path : str or Path
            The file. One that exists is replaced only when the new one is whole.
        """
        with replacing(Path(path)) as scratch:
            joblib.dump(self, scratch, compress=("zlib", 3))

    def plain_state(self) -> State:
        """What a model file holds."""
        return saving.plain_state(self, self._trained)

    @classmethod
    def from_plain_state(cls, state: State) -> Self:
        trained = model_file.restore_predictor(state, EXTRACTORS)  # first, since it also migrates the state
        model = cls(**saving.parameters_in(state))
        model._trained = trained
        if numbered := state.get("numbered classes"):
            model._numbered = NumberedClasses(**numbered)
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        # The function is part of the file format, and is found by its name, as pickle will find it.
        return pkgutil.resolve_name(model_file.RESTORING_FUNCTION), (self.plain_state(),)

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained is not None

    @property
    def _engine_choice(self) -> EngineChoice:
        return EngineChoice(self.engine, self.trusted)

    def _numbered_at(self, level: str | None) -> NumberedClasses | None:
        if self._numbered and level not in (None, self.taxonomy.levels[-1]):
            raise InputError(f"This model was fitted on numbers, so it has no level {level!r}; fit it on class names.")
        return self._numbered

    def _ancestors(self, level: str | None) -> NDArray[np.object_]:
        return np.array([self.taxonomy.ancestor(leaf, level) for leaf in self.taxonomy.leaves], dtype=object)

    def _leaf_probabilities(self, X: Programs) -> Floats:
        """In the taxonomy's order."""
        programs = X if isinstance(X, Measured) else self.submissions(X)
        probabilities = np.empty((len(programs), len(self.taxonomy.leaves)))
        for model, rows, measured in measured_shares(self.predictor_, programs):
            probabilities[rows] = model.probabilities(measured)
        return probabilities
