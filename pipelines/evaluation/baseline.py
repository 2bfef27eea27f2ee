"""The baseline from end to end: split, extract, fit and score. It writes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from misstep.features.families.dry_run import DryRun
from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.evaluation.background import Background
from misstep.pipelines.evaluation.cautions import with_cautions
from misstep.pipelines.evaluation.comparators import Linting, without_trees
from misstep.pipelines.evaluation.coverage import coverage_sections
from misstep.pipelines.evaluation.defects import defect_sections
from misstep.pipelines.evaluation.diagnoses import ErrorSetTest
from misstep.pipelines.evaluation.experiments import Experiments
from misstep.pipelines.evaluation.fitting import Fits, held_out_predictions
from misstep.pipelines.evaluation.latency import prediction_milliseconds
from misstep.pipelines.evaluation.leakage import overlaps
from misstep.pipelines.evaluation.metrics import paired_differences, score_model, score_trial, spread
from misstep.pipelines.evaluation.mistakes import Quoter, examples_of_confusions, misclassifications
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.published import PYMETA_CHECKS, PYMETA_SCORES
from misstep.pipelines.evaluation.results import Leakage, Misclassification, ModelResults, Results
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.evaluation.summaries import Stopwatch, summarise_data, summarise_split, unit_of
from misstep.pipelines.evaluation.tuning import require_optuna
from misstep.pipelines.model.families import default_evidences, possible_evidences
from misstep.pipelines.model.taxonomy import DEFECTS, Evidence
from misstep.pipelines.splits import plan_split, problem_groups
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice, engine_and_python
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

    runs_programs = Evidence.DRY_RUN in chosen
    dry_run = DryRun().with_run_time_settings(engine=engine) if runs_programs and dataset.taxonomy != DEFECTS else None
    error_sets, quoter = ErrorSetTest(study), Quoter(dataset, dry_run)
    # The stopwatch follows this thread. Whatever it is doing, the background keeps the other cores busy.
    with Background() as background:
        linting = Linting(study, chosen, background)
        with stopwatch.timing("tune and learn tests" if tune else "learn tests"):
            fits = Fits(study, chosen, background, tune)
        experiments = Experiments(study, chosen, sample_rows or _affordable_sample(study, chosen), background)
        evaluated = (_evaluate(study, one, fits, error_sets, quoter, stopwatch, seeds) for one in chosen)
        scores, predictions, models = zip(*evaluated, strict=True)
        fair = [one for one in predictions if one.evidence != Evidence.JUDGED]
        with stopwatch.timing("side experiments"):
            linted, notes = linting.beside(fair)
            experiments.wait()
            ablation = experiments.ablation()
            leakage = Leakage(tuple(overlaps(dataset.frame, problems, unit, plan)), *experiments.split_gaps())
    for note in notes:
        progress.say(note)

    names = [evidence.value for evidence in chosen]
    kept = dict(zip(names, models, strict=True))
    with stopwatch.timing("time predictions"), progress.task("Timing predictions"):  # now that nothing else runs
        milliseconds = {one.value: prediction_milliseconds(study, fits.first_model(one)) for one in chosen}
    engine_name, python = engine_and_python(engine if runs_programs else None)
    if dataset.taxonomy == DEFECTS:
        sections, cautions = defect_sections(study, experiments)
    else:
        sections, cautions = list(coverage_sections(study, predictions, kept)), ()
    results = Results(
        data=summarise_data(replace(dataset, notes=(*dataset.notes, *notes)), problems, measured.data_hash),
        split=summarise_split(plan, problems, unit, error_sets.description),
        run=replace(
            stopwatch.summary(command, seed),
            engine=engine_name,
            judging_python=python,
            prediction_milliseconds=milliseconds,
        ),
        models=scores,
        cautions=cautions,
        differences=tuple(gap for one in fair[1:] for gap in paired_differences(one, fair[0], seed)),
        comparators=(*(simpler for one in fair for simpler in without_trees(one, seed)), *linted),
        ablation=ablation,
        leakage=leakage,
        published=PYMETA_SCORES if dataset.release else (),
        published_checks=PYMETA_CHECKS if dataset.release else None,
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
    study: Study,
    evidence: Evidence,
    fits: Fits,
    error_sets: ErrorSetTest,
    quoter: Quoter,
    stopwatch: Stopwatch,
    seeds: int,
) -> tuple[ModelResults, Predictions, ErrorClassifier]:
    plan = study.plan
    with stopwatch.timing(f"fit {evidence}"):
        models = fits.models(evidence)
    fold_models, kept = models[: len(plan.folds)], models[-1]

    with stopwatch.timing("predict and score"):
        predictions = held_out_predictions(study, evidence, fold_models)
        scores = replace(score_model(predictions, study.seed), settings=fits.settings(evidence))
        if plan.cross_validated:
            parts = zip(scores.settings, plan.folds, strict=False)
            folds = (study.predictions(side.name, predictions.rows.loc[fold.test]) for side, fold in parts)
            scores = replace(scores, folds=tuple(score_trial(fold, study.seed) for fold in folds))
    if seeds > 1:
        with stopwatch.timing("further seeds"):
            runs = {study.seed: predictions}
            for seed in range(study.seed + 1, study.seed + seeds):
                runs[seed] = fits.with_another_seed(evidence, seed)
            named = [replace(run, name=f"seed {seed}") for seed, run in runs.items()]
            scores = replace(scores, spread=spread(named, study.seed))
    with stopwatch.timing("error sets"):
        scores = error_sets.with_scores(evidence, fold_models, scores)
    with stopwatch.timing("explain mistakes"), progress.task(f"Explaining the mistakes of {evidence}"):
        mistakes = _explained_mistakes(study, predictions, fold_models, quoter)
    ranked = sorted(kept.feature_importances().items(), key=lambda item: (-item[1], item[0]))
    importances = {name: float(share) for name, share in ranked[:_FEATURES_SHOWN]}
    scores = replace(scores, mistakes=mistakes, importances=importances, rebalancing=kept.rebalancing_)
    return scores, predictions, kept


def _explained_mistakes(
    study: Study, predictions: Predictions, fold_models: Sequence[ErrorClassifier], quoter: Quoter
) -> tuple[Misclassification, ...]:
    """Each is explained by the model that made it, which had not seen it."""
    examples = examples_of_confusions(predictions)
    by_row: dict[int, Misclassification] = {}
    for model, fold in zip(fold_models, study.plan.folds, strict=True):
        if len(own := examples[examples.index.isin(fold.test)]):
            submissions = [study.measured.submissions[row] for row in own.index]
            by_row |= dict(
                zip(own.index, quoter.quote(misclassifications(own), submissions, model.predictor_), strict=True)
            )
    return tuple(by_row[row] for row in examples.index)


def _affordable_sample(study: Study, evidences: Sequence[Evidence]) -> int:
    """A sample that keeps the side experiments to about a fifth of the run."""
    if study.dataset.taxonomy == DEFECTS:
        return 20_000  # there, the scores under both splits are a main result
    rows_fitted = len(evidences) * sum(len(fold.train) for fold in study.plan.folds)
    return int(np.clip(round(rows_fitted / 24, -2), 1_500, 6_000))
