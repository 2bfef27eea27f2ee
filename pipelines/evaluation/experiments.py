"""Side experiments, by quick fits on a sample: what each feature family adds, and what a random split would claim."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from xgboost import XGBClassifier

from misstep.features.families.tfidf import JudgeTfidf
from misstep.features.program.errors import InputError
from misstep.pipelines.evaluation.background import Background, results_of
from misstep.pipelines.evaluation.metrics import compared, score_trial
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import Ablation, Comparator, QuickFit, SplitGap
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.splits.plans import Fold, Indices, Plan, plan_split
from misstep.pipelines.training.examples import SharedColumns
from misstep.pipelines.training.extractors import Extractor

MAJORITY = "Majority class"
TF_IDF = "Default TF-IDF + XGBoost"
_ROWS_KEPT_OF_EACH_CLASS = 20


@dataclass
class _TrialRunner:
    """One training sample and one held-out side, on which recipes are tried. No recipe is fitted twice."""

    study: Study
    fold: Fold
    groups: Indices
    background: Background
    _columns: SharedColumns = field(default_factory=SharedColumns)
    jobs: dict[tuple[str, ...], Future[str | np.ndarray]] = field(default_factory=dict)
    """Each recipe's predictions, by its families' names. TF-IDF has none."""

    def start(self, recipes: Iterable[tuple[Evidence, Sequence[Extractor]]]) -> None:
        """Starts to fit TF-IDF and these recipes in the background."""
        fits: dict[tuple[str, ...], Callable[[], str | np.ndarray]] = {(): self._fit_tf_idf}
        fits |= {_names(extractors): partial(self._fit, evidence, extractors) for evidence, extractors in recipes}
        self.jobs |= {key: self.background.start(fit) for key, fit in fits.items() if key not in self.jobs}

    def majority(self) -> Predictions:
        return self._named(MAJORITY, self._commonest_label())

    @property
    def tf_idf(self) -> Predictions:
        return self.families(TF_IDF, ())

    def families(self, name: str, extractors: Sequence[Extractor]) -> Predictions:
        """The predictions of a recipe that was started."""
        return self._named(name, self.jobs[_names(extractors)].result())

    def _commonest_label(self) -> str:
        return str(self.study.rows["label"].iloc[self.fold.train].mode()[0])

    def _fit_tf_idf(self) -> str | np.ndarray:
        train, test = self.study.rows.iloc[self.fold.train], self.study.rows.iloc[self.fold.test]
        words = TfidfVectorizer()
        if not any(map(words.build_analyzer(), train["code"])):
            return self._commonest_label()  # with no word to split on, it can learn no more
        ids, classes = pd.factorize(train["label"])
        model = XGBClassifier(random_state=self.study.seed).fit(words.fit_transform(train["code"]), ids)
        return np.asarray(classes.to_numpy()[model.predict(words.transform(test["code"]))])

    def _fit(self, evidence: Evidence, extractors: Sequence[Extractor]) -> np.ndarray:
        model = self.study.fit(evidence, self.fold.train, self.groups, extractors, quick=True, columns=self._columns)
        return model.predict(self.study.measured.take(self.fold.test))

    def _named(self, name: str, predicted: str | np.ndarray) -> Predictions:
        return self.study.predictions(name, self.study.rows.iloc[self.fold.test].assign(predicted=predicted))


class Experiments:
    """The side experiments: ablation and the gap between splits. Each model learns from at most `sample_rows` rows."""

    def __init__(self, study: Study, evidences: Sequence[Evidence], sample_rows: int, background: Background) -> None:
        """Starts every fit."""
        self._study, self._sample_rows, self._background = study, sample_rows, background
        self._recipes = {evidence: study.recipe(evidence) for evidence in Evidence if evidence in evidences}
        built_in = {evidence: recipe[: len(recipe) - len(study.own)] for evidence, recipe in self._recipes.items()}
        self._fullest = next((one for one in reversed(self._recipes) if one != Evidence.JUDGED), Evidence.JUDGED)
        whole = self._recipes[self._fullest]
        self._growing = [
            (evidence, recipe[:count])
            for evidence, recipe in {**built_in, self._fullest: whole}.items()
            for count in range(1, len(recipe) + 1)
        ]
        self._without = {one.family: [other for other in whole if other is not one] for one in whole}
        self._main = self._runner_for(study.plan)
        self._main.start([*self._growing, *((self._fullest, rest) for rest in self._without.values())])
        self.compared = self._runners_by_split()
        """The runner of a random split and of a grouped one; neither if the rows cannot be split by problem."""
        for runner in self.compared.values():
            runner.start(self._recipes.items())

    def wait(self) -> None:
        runners = (self._main, *self.compared.values())
        results_of("Fitting side experiments", list({job: None for one in runners for job in one.jobs.values()}))

    def ablation(self) -> Ablation:
        reached: dict[tuple[str, ...], QuickFit] = {(): score_trial(self._main.majority(), self._study.seed)}
        steps = [reached[()], self._after(reached[()], self._main.tf_idf)]
        for _, extractors in self._growing:
            if (families := _names(extractors)) not in reached:
                before = reached[families[:-1]]
                name = _step_name(families, follows=before is steps[-1])
                step = self._after(before, self._main.families(name, extractors))
                reached[families] = replace(step, family=families[-1])
                steps.append(reached[families])
        side = "first fold" if self._study.plan.cross_validated else "held-out side"
        fold = self._main.fold
        sample = (
            f"Quick fits on {len(fold.train):,} training rows, scored on the {len(fold.test):,} rows of the {side}."
        )
        return Ablation(sample, tuple(steps), tuple(self._left_out(*one) for one in self._without.items()))

    def _after(self, before: QuickFit, predictions: Predictions) -> QuickFit:
        trial = score_trial(predictions, self._study.seed)
        return replace(trial, gain=trial.macro_f1.value - before.macro_f1.value)

    def _left_out(self, family: str, others: Sequence[Extractor]) -> Comparator:
        whole = self._main.families(self._fullest.value, self._recipes[self._fullest])
        return compared(whole, self._main.families(family, others), f"Without {family}.", self._study.seed)

    def split_gaps(self) -> tuple[str, tuple[SplitGap, ...]]:
        """How the comparison was made, and each recipe's scores on unseen problems and on random rows."""
        if not self.compared:
            return "These rows cannot be split by problem, so there is no grouped score to compare.", ()
        study, grouped, random = self._study, self.compared["grouped"], self.compared["random"]
        train_rows, test_rows = len(grouped.fold.train), len(grouped.fold.test)
        pairs = zip(self._scores(grouped), self._scores(random), strict=True)
        gaps = (SplitGap(one.name, one, other, other.macro_f1.value - one.macro_f1.value) for one, other in pairs)
        sample = f"Quick fits; under either split, {train_rows:,} rows to learn from and {test_rows:,} to score."
        if train_rows + test_rows < len(study.rows):
            sample += " A sample holds fewer copies of held-out programs than the whole, so it understates the gap."
        return sample, tuple(gaps)

    def _runners_by_split(self) -> dict[str, _TrialRunner]:
        study, grouped = self._study, self._main
        if study.plan.kind != "problem":
            try:
                grouped = self._runner_for(plan_split(study.dataset, "problem", study.seed, study.problems))
            except InputError:
                return {}
        shuffled, test_rows = np.random.default_rng(study.seed).permutation(len(study.rows)), len(grouped.fold.test)
        fold = Fold(self._sample(shuffled[test_rows:]), np.sort(shuffled[:test_rows]))
        return {"random": _TrialRunner(study, fold, np.arange(len(study.rows)), self._background), "grouped": grouped}

    def _scores(self, runner: _TrialRunner) -> list[QuickFit]:
        ours = (runner.families(evidence.value, recipe) for evidence, recipe in self._recipes.items())
        return [score_trial(one, self._study.seed) for one in (runner.tf_idf, *ours)]

    def _runner_for(self, plan: Plan) -> _TrialRunner:
        fold = plan.folds[0]
        return _TrialRunner(self._study, Fold(self._sample(fold.train), fold.test), plan.groups, self._background)

    def _sample(self, rows: Indices) -> Indices:
        """A random sample in which rare classes survive."""
        shuffled = np.random.default_rng(self._study.seed).permutation(rows)
        turn_in_class = self._study.rows.iloc[shuffled].groupby("label").cumcount().to_numpy()
        order = np.argsort(np.minimum(turn_in_class, _ROWS_KEPT_OF_EACH_CLASS), kind="stable")
        return np.sort(shuffled[order[: self._sample_rows]])


def _names(extractors: Sequence[Extractor]) -> tuple[str, ...]:
    return tuple(extractor.family for extractor in extractors)


def _step_name(families: tuple[str, ...], follows: bool) -> str:
    """An evidence builds on the families that it shares with an earlier one, which may not be the step just above."""
    if len(families) == 1:
        return f"{families[0]} alone"
    name = f"+ {families[-1]}" if follows else f"+ {families[-1]}, after {families[-2]}"
    return f"{name} (reads the answer)" if families[-1] == JudgeTfidf.family else name
