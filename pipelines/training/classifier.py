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
from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.families import usual_evidence
from misstep.pipelines.model.measuring import measure
from misstep.pipelines.model.model_file import State
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import PYMETA, Evidence, Taxonomy
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.support.files import replacing
from misstep.pipelines.training import saving
from misstep.pipelines.training.boosting import Examples, gain_by_column
from misstep.pipelines.training.examples import LabelledRows, training_examples
from misstep.pipelines.training.extractors import EXTRACTORS, Extractor, new_extractors
from misstep.pipelines.training.inputs import as_submissions, default_groups, leaf_ids, leaf_sizes, row_weights
from misstep.pipelines.training.known_problems import known_problem_rows
from misstep.pipelines.training.measured import Measured, measure_for_training, measured_shares
from misstep.pipelines.training.prior import for_real_courses
from misstep.pipelines.training.provenance import provenance
from misstep.pipelines.training.settings import default_settings, given_settings, runs_unseen_problems
from misstep.pipelines.training.training import fit_hierarchy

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
        The evidence, seed, XGBoost's settings, number of rows, hash of the data and versions of the libraries.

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
        self, X: Programs, y: ArrayLike, groups: ArrayLike | None = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Train the model.

        Parameters
        ----------
        X : list of str or Submission, DataFrame, or Dataset
            The programs. A DataFrame has the columns of a table that the commands read.
        y : array-like of str
            The class of each program, in any spelling: "NameError" or "Name Error".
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
        leaves = leaf_ids(y, self.taxonomy)
        weights = row_weights(sample_weight, leaves)
        leaf_sizes(self.class_prior, self.taxonomy)  # these two refuse a bad value before any long work
        given_settings(vars(self))
        if not isinstance(X, Measured | Dataset | pd.DataFrame):
            X = as_submissions(X)
        group_ids = pd.factorize(np.asarray(default_groups(X) if groups is None else groups), use_na_sentinel=False)[0]
        measured = X if isinstance(X, Measured) else measure_for_training(self.submissions(X), extractors)
        if not len(measured) == len(leaves) == len(group_ids):
            raise InputError(
                f"{len(measured)} programs, {len(leaves)} labels and {len(group_ids)} groups do not line up."
            )

        synthetic = isinstance(X, Dataset | Measured) and X.synthetic
        rows = LabelledRows(measured, leaves, group_ids, weights)
        del measured
        if not weights.all():
            rows = rows.take(np.flatnonzero(weights))
        second = self._fit_for_known_problems(rows, extractors, synthetic)
        prepared, groups = training_examples(rows, extractors, self.taxonomy), rows.groups
        del rows  # twice the size of the examples, and boosting needs the room
        self._trained = replace(self._boost(*prepared, groups, extractors, synthetic), for_known_problems=second)
        return self

    def _boost(
        self,
        examples: Examples,
        origins: Ids,
        kinds: list[str],
        groups: Ids,
        extractors: list[Extractor],
        synthetic: bool,
    ) -> Predictor:
        sizes = leaf_sizes(self.class_prior, self.taxonomy)
        families = [extractor.family for extractor in extractors]
        settings = replace(default_settings(families, self.quick), **given_settings(vars(self)))
        light = runs_unseen_problems(families) and sizes is None
        with progress.task(f"Boosting the {self.evidence} model") as advance:
            hierarchy = fit_hierarchy(
                examples, groups[origins], kinds, self.taxonomy, self.seed, self.quick, sizes, settings, light, advance
            )
        if synthetic and sizes:
            hierarchy = replace(hierarchy, prior=for_real_courses(hierarchy.prior))
        made_from = provenance(examples, len(groups), str(self.evidence), self.seed, synthetic, settings)
        return Predictor(self.evidence, self.taxonomy, extractors, hierarchy, made_from)

    def _fit_for_known_problems(
        self, rows: LabelledRows, extractors: list[Extractor], synthetic: bool
    ) -> Predictor | None:
        """A model of its own, so that the first stays just as it would be without learnt tests."""
        runs_programs = any(isinstance(extractor, DryRun) for extractor in extractors)
        if self.quick or not (self.learn_tests and runs_programs and self.taxonomy == PYMETA):
            return None
        if (known := known_problem_rows(rows, extractors, self._engine_choice)) is None:
            return None
        prepared = training_examples(known.rows, known.extractors, self.taxonomy)
        return self._boost(*prepared, known.rows.groups, known.extractors, synthetic)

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
        leaves = [self.taxonomy.leaves[i] for i in leaf_ids(y, self.taxonomy, at_least=1)]
        return float(super().score(X, leaves, sample_weight))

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
        return model

    def __reduce__(self) -> tuple[Any, ...]:
        # The function is part of the file format, and is found by its name, as pickle will find it.
        return pkgutil.resolve_name(model_file.RESTORING_FUNCTION), (self.plain_state(),)

    def __sklearn_is_fitted__(self) -> bool:
        return self._trained is not None

    @property
    def _engine_choice(self) -> EngineChoice:
        return EngineChoice(self.engine, self.trusted)

    def _ancestors(self, level: str | None) -> NDArray[np.object_]:
        return np.array([self.taxonomy.ancestor(leaf, level) for leaf in self.taxonomy.leaves], dtype=object)

    def _leaf_probabilities(self, X: Programs) -> Floats:
        """In the taxonomy's order."""
        programs = X if isinstance(X, Measured) else self.submissions(X)
        probabilities = np.empty((len(programs), len(self.taxonomy.leaves)))
        for model, rows, measured in measured_shares(self.predictor_, programs):
            probabilities[rows] = model.probabilities(measured)
        return probabilities


def train(
    dataset: Dataset,
    evidence: Evidence | None = None,
    seed: int = 0,
    engine: EngineChoice = DEFAULT_ENGINE,
    learn_tests: bool = True,
) -> ErrorClassifier:
    """A model trained on the whole of a data set."""
    evidence = evidence or usual_evidence(dataset.taxonomy, engine)
    model = ErrorClassifier(evidence, seed=seed, taxonomy=dataset.taxonomy, class_prior=dataset.real_class_sizes)
    # No real submission answers a made-up corpus's problems, so their tests are not worth learning.
    model.set_params(engine=engine.name, trusted=engine.trusted, learn_tests=learn_tests and not dataset.synthetic)
    return model.fit(dataset, dataset.frame["label"])
