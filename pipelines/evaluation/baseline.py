"""The baseline from end to end: split, extract, fit and score. It writes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.evaluation.cautions import with_cautions
from misstep.pipelines.evaluation.comparators import with_pylint, without_trees
from misstep.pipelines.evaluation.coverage import coverage_sections
from misstep.pipelines.evaluation.defects import defect_sections
from misstep.pipelines.evaluation.diagnoses import ErrorSetTest
from misstep.pipelines.evaluation.experiments import Experiments
from misstep.pipelines.evaluation.fitting import (
    fit_sides,
    held_out_predictions,
    settings_of,
    training_sides,
    with_another_seed,
)
from misstep.pipelines.evaluation.leakage import overlaps
from misstep.pipelines.evaluation.metrics import paired_differences, score_model, score_trial, spread
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.published import PYMETA_SCORES
from misstep.pipelines.evaluation.results import Leakage, ModelResults, Results
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.evaluation.summaries import Stopwatch, summarise_data, summarise_split, unit_of
from misstep.pipelines.evaluation.tuning import require_optuna
from misstep.pipelines.model.families import default_evidences, possible_evidences
from misstep.pipelines.model.taxonomy import DEFECTS, Evidence
from misstep.pipelines.splits import plan_split, problem_groups
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.training.classifier import ErrorClassifier
from misstep.pipelines.training.extractors import Extractor
from misstep.pipelines.training.measured import measure_dataset

_FEATURES_SHOWN = 15


@dataclass(frozen=True)
class Baseline:
    """A run's figures; and, by evidence, its held-out predictions and the models to keep."""

    results: Results
    predictions: Mapping[str, Predictions]
    models: Mapping[str, ErrorClassifier]


def run_baseline(
    dataset: Dataset,
    split: str = "problem",
    evidences: Sequence[str] = (),
    seed: int = 0,
    sample_rows: int | None = None,
    command: str = "",
    engine: EngineChoice = DEFAULT_ENGINE,
    extractors: Sequence[Extractor] = (),
    tune: int = 0,
    seeds: int = 1,
) -> Baseline:
    """Train and score one model for each evidence; by default, for each that the data allows.

    `sample_rows` bounds the training rows of the side experiments. `command` is only recorded. `extractors` are added
    to the built-in ones. `tune` settings are tried on each training side, and each is trained with `seeds` seeds.
    """
    stopwatch = Stopwatch()
    if tune:
        require_optuna()
    dataset, chosen = _choose_evidences(_labelled(dataset), evidences, engine)
    with stopwatch.timing("split"):
        problems = problem_groups(dataset)
        plan = plan_split(dataset, split, seed, problems)
    unit = unit_of(dataset.taxonomy)
    progress.say(summarise_split(plan, problems, unit).description)
    with stopwatch.timing("extract features"):
        measured = measure_dataset(dataset, chosen, engine, extractors)
        study = Study(dataset, problems, plan, measured, seed, engine, extractors)

    error_sets = ErrorSetTest(study)
    evaluated = (_evaluate(study, one, error_sets, stopwatch, tune, seeds) for one in chosen)
    scores, predictions, models = zip(*evaluated, strict=True)
    fair = [one for one in predictions if one.evidence != Evidence.JUDGED]
    with stopwatch.timing("compile + pylint"), progress.task("Asking pylint"):
        linted, notes = with_pylint(study, fair)
    for note in notes:
        progress.say(note)
    with stopwatch.timing("side experiments"):
        experiments = Experiments(study, chosen, sample_rows or _affordable_sample(study, chosen))
        ablation = experiments.ablation()
        leakage = Leakage(tuple(overlaps(dataset.frame, problems, unit, plan)), *experiments.split_gaps())

    names = [evidence.value for evidence in chosen]
    kept = dict(zip(names, models, strict=True))
    if dataset.taxonomy == DEFECTS:
        sections, cautions = defect_sections(study, experiments)
    else:
        sections, cautions = list(coverage_sections(study, predictions, kept)), ()
    results = Results(
        data=summarise_data(replace(dataset, notes=(*dataset.notes, *notes)), problems),
        split=summarise_split(plan, problems, unit, error_sets.description),
        run=stopwatch.summary(command, seed),
        models=scores,
        cautions=cautions,
        differences=tuple(gap for one in fair[1:] for gap in paired_differences(one, fair[0], seed)),
        comparators=(*(simpler for one in fair for simpler in without_trees(one, seed)), *linted),
        ablation=ablation,
        leakage=leakage,
        published=PYMETA_SCORES if dataset.release else (),
        sections=tuple(sections),
    )
    return Baseline(with_cautions(results), dict(zip(names, predictions, strict=True)), kept)


def _labelled(dataset: Dataset) -> Dataset:
    labelled = dataset.frame["label"] != ""
    if labelled.all():
        return dataset
    if not labelled.any():
        raise InputError(f"{dataset.name} has no labels; add an all_errortype2 column, or run `misstep label` first.")
    skipped = {**dataset.skipped, "no label": dataset.skipped.get("no label", 0) + int((~labelled).sum())}
    return replace(dataset, table=dataset.frame[labelled].reset_index(drop=True), skipped=skipped)


def _choose_evidences(dataset: Dataset, asked: Sequence[str], engine: EngineChoice) -> tuple[Dataset, list[Evidence]]:
    """The evidences to run, and the data with a note of any that was left out."""
    allowed = (possible_evidences if asked else default_evidences)(dataset.taxonomy, engine)
    if unknown := set(asked) - set(allowed):
        raise InputError(f"{dataset.name} cannot have {min(unknown)} evidence; choose from {', '.join(allowed)}.")
    chosen = [evidence for evidence in allowed if evidence in (asked or allowed)]
    if Evidence.JUDGED in chosen and (dataset.frame["judge_output"] == "").all():
        if asked:
            raise InputError(
                f"{dataset.name} has no judge output; add a testOutcome column, or leave out --evidence judged."
            )
        chosen.remove(Evidence.JUDGED)
        note = "The judged evidence is left out, as the data has no judge output."
        progress.say(note)
        dataset = replace(dataset, notes=(*dataset.notes, note))
    return dataset, chosen


def _evaluate(
    study: Study, evidence: Evidence, error_sets: ErrorSetTest, stopwatch: Stopwatch, tune: int, seeds: int
) -> tuple[ModelResults, Predictions, ErrorClassifier]:
    plan = study.plan
    with stopwatch.timing(f"fit {evidence}"):
        sides = training_sides(study, evidence, tune)
        models = fit_sides(study, evidence, sides, study.seed)
    fold_models, kept = models[: len(plan.folds)], models[-1]

    with stopwatch.timing("predict and score"):
        predictions = held_out_predictions(study, evidence, fold_models)
        scores = replace(score_model(predictions, study.seed), settings=tuple(map(settings_of, sides, models)))
        if plan.cross_validated:
            parts = zip(sides, plan.folds, strict=False)
            folds = (study.predictions(side.name, predictions.rows.loc[fold.test]) for side, fold in parts)
            scores = replace(scores, folds=tuple(score_trial(fold, study.seed) for fold in folds))
    if seeds > 1:
        with stopwatch.timing("further seeds"):
            runs = {study.seed: predictions}
            for seed in range(study.seed + 1, study.seed + seeds):
                runs[seed] = with_another_seed(study, evidence, sides, seed)
            named = [replace(run, name=f"seed {seed}") for seed, run in runs.items()]
            scores = replace(scores, spread=spread(named, study.seed))
    with stopwatch.timing("error sets"):
        set_scores = error_sets.score(evidence, fold_models)
    ranked = sorted(kept.feature_importances().items(), key=lambda item: (-item[1], item[0]))
    importances = {name: float(share) for name, share in ranked[:_FEATURES_SHOWN]}
    scores = replace(scores, error_sets=set_scores, importances=importances, rebalancing=kept.rebalancing_)
    return scores, predictions, kept


def _affordable_sample(study: Study, evidences: Sequence[Evidence]) -> int:
    """A sample that keeps the side experiments to about a fifth of the run."""
    if study.dataset.taxonomy == DEFECTS:
        return 20_000  # there, the scores under both splits are a main result
    rows_fitted = len(evidences) * sum(len(fold.train) for fold in study.plan.folds)
    return int(np.clip(round(rows_fitted / 24, -2), 1_500, 6_000))
