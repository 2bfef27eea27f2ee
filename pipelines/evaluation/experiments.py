"""Side experiments, by quick fits on a sample: what each feature family adds, and what a random split would claim."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from xgboost import XGBClassifier

from misstep.features.families.tfidf import JudgeTfidf
from misstep.features.program.caching import cached_property
from misstep.features.program.errors import InputError
from misstep.pipelines.evaluation.metrics import compared, score_trial
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import Ablation, Comparator, QuickFit, SplitGap
from misstep.pipelines.evaluation.side_by_side import side_by_side
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.splits.plans import Fold, Indices, Plan, plan_split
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
    _predicted: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict)

    def majority(self, name: str = MAJORITY) -> Predictions:
        return self._named(name, self.study.rows["label"].iloc[self.fold.train].mode()[0])

    @cached_property
    def tf_idf(self) -> Predictions:
        train, test = self.study.rows.iloc[self.fold.train], self.study.rows.iloc[self.fold.test]
        words = TfidfVectorizer()
        if not any(map(words.build_analyzer(), train["code"])):
            return self.majority(TF_IDF)  # with no word to split on, it can learn no more
        ids, classes = pd.factorize(train["label"])
        model = XGBClassifier(random_state=self.study.seed).fit(words.fit_transform(train["code"]), ids)
        return self._named(TF_IDF, classes.to_numpy()[model.predict(words.transform(test["code"]))])

    def families(self, name: str, evidence: Evidence, extractors: Sequence[Extractor]) -> Predictions:
        key = _names(extractors)
        if key not in self._predicted:
            model = self.study.fit(evidence, self.fold.train, self.groups, extractors, quick=True)
            self._predicted[key] = model.predict(self.study.measured.take(self.fold.test))
        return self._named(name, self._predicted[key])

    def fit_ahead(self, description: str, recipes: Iterable[tuple[Evidence, Sequence[Extractor]]]) -> None:
        """Fits TF-IDF and these recipes side by side, so that asking for their predictions takes no time."""
        jobs = {
            _names(extractors): partial(self.families, "", evidence, extractors) for evidence, extractors in recipes
        }
        fits: list[Callable[[], Predictions]] = [lambda: self.tf_idf, *jobs.values()]
        side_by_side(description, fits)

    def _named(self, name: str, predicted: str | np.ndarray) -> Predictions:
        return self.study.predictions(name, self.study.rows.iloc[self.fold.test].assign(predicted=predicted))


class Experiments:
    """The side experiments: ablation and the gap between splits. Each model learns from at most `sample_rows` rows."""

    def __init__(self, study: Study, evidences: Sequence[Evidence], sample_rows: int) -> None:
        self._study = study
        self._sample_rows = sample_rows
        self._recipes = {evidence: study.recipe(evidence) for evidence in Evidence if evidence in evidences}
        self._main = self._runner_for(study.plan)
        self.compared: dict[str, _TrialRunner] = {}
        """The runner of each split, once `split_gaps` has run."""

    def ablation(self) -> Ablation:
        own = list(self._study.own)
        built_in = {evidence: recipe[: len(recipe) - len(own)] for evidence, recipe in self._recipes.items()}
        fullest = next((one for one in reversed(self._recipes) if one != Evidence.JUDGED), Evidence.JUDGED)
        growing = [
            (evidence, recipe[:count])
            for evidence, recipe in {**built_in, fullest: self._recipes[fullest]}.items()
            for count in range(1, len(recipe) + 1)
        ]
        whole = self._recipes[fullest]
        without = {one.family: [other for other in whole if other is not one] for one in whole}
        recipes = [*growing, *((fullest, rest) for rest in without.values())]
        self._main.fit_ahead("Adding and leaving out feature families", recipes)

        reached: dict[tuple[str, ...], QuickFit] = {(): score_trial(self._main.majority(), self._study.seed)}
        steps = [reached[()], self._after(reached[()], self._main.tf_idf)]
        for evidence, extractors in growing:
            if (families := _names(extractors)) not in reached:
                before = reached[families[:-1]]
                name = _step_name(families, follows=before is steps[-1])
                reached[families] = self._after(before, self._main.families(name, evidence, extractors))
                steps.append(reached[families])
        side = "first fold" if self._study.plan.cross_validated else "held-out side"
        fold = self._main.fold
        sample = (
            f"Quick fits on {len(fold.train):,} training rows, scored on the {len(fold.test):,} rows of the {side}."
        )
        return Ablation(sample, tuple(steps), tuple(self._left_out(fullest, *one) for one in without.items()))

    def _after(self, before: QuickFit, predictions: Predictions) -> QuickFit:
        trial = score_trial(predictions, self._study.seed)
        return replace(trial, gain=trial.macro_f1.value - before.macro_f1.value)

    def _left_out(self, evidence: Evidence, family: str, others: Sequence[Extractor]) -> Comparator:
        whole = self._main.families(evidence.value, evidence, self._recipes[evidence])
        return compared(whole, self._main.families(family, evidence, others), f"Without {family}.", self._study.seed)

    def split_gaps(self) -> tuple[str, tuple[SplitGap, ...]]:
        """How the comparison was made, and each recipe's scores on unseen problems and on random rows."""
        study = self._study
        grouped = self._main
        if study.plan.kind != "problem":
            try:
                grouped = self._runner_for(plan_split(study.dataset, "problem", study.seed, study.problems))
            except InputError:
                return "These rows cannot be split by problem, so there is no grouped score to compare.", ()
        train_rows, test_rows = len(grouped.fold.train), len(grouped.fold.test)
        shuffled = np.random.default_rng(study.seed).permutation(len(study.rows))
        fold = Fold(self._sample(shuffled[test_rows:]), np.sort(shuffled[:test_rows]))
        random = _TrialRunner(study, fold, np.arange(len(study.rows)))
        self.compared = {"random": random, "grouped": grouped}
        for name, runner in self.compared.items():
            runner.fit_ahead(f"Fitting for a {name} split", self._recipes.items())
        pairs = zip(self._scores(grouped), self._scores(random), strict=True)
        gaps = (SplitGap(one.name, one, other, other.macro_f1.value - one.macro_f1.value) for one, other in pairs)
        sample = f"Quick fits; under either split, {train_rows:,} rows to learn from and {test_rows:,} to score."
        if train_rows + test_rows < len(study.rows):
            sample += " A sample holds fewer copies of held-out programs than the whole, so it understates the gap."
        return sample, tuple(gaps)

    def _scores(self, runner: _TrialRunner) -> list[QuickFit]:
        ours = (runner.families(evidence.value, evidence, recipe) for evidence, recipe in self._recipes.items())
        return [score_trial(one, self._study.seed) for one in (runner.tf_idf, *ours)]

    def _runner_for(self, plan: Plan) -> _TrialRunner:
        fold = plan.folds[0]
        return _TrialRunner(self._study, Fold(self._sample(fold.train), fold.test), plan.groups)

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
