"""Scores predictions made elsewhere with the baseline's own metrics, and compares them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.evaluation.cautions import with_cautions
from misstep.pipelines.evaluation.error_sets import KnownErrors
from misstep.pipelines.evaluation.metrics import difference, paired_differences, score_model
from misstep.pipelines.evaluation.mistakes import Quoter, examples_of_confusions, misclassifications
from misstep.pipelines.evaluation.prediction_files import (
    LONGEST_QUOTE,
    PredictionFile,
    read_predictions,
    task_of,
    taxonomy_in,
)
from misstep.pipelines.evaluation.predictions import NO_ANSWER, Predictions
from misstep.pipelines.evaluation.published import PYMETA_CHECKS, PYMETA_SCORES
from misstep.pipelines.evaluation.results import Difference, Misclassification, ModelResults, Results, SplitSummary
from misstep.pipelines.evaluation.row_matching import true_labels, with_matching_rows
from misstep.pipelines.evaluation.summaries import Stopwatch, summarise_rows, unit_of
from misstep.pipelines.evaluation.tasks import Task
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.training.provenance import hash_of_dataset

_HIGHEST = {"confidence": 1.0, "entropy": 100.0}


def score_files(
    paths: Sequence[Path],
    dataset: Dataset | None = None,
    subset: bool = False,
    seed: int = 0,
    encoding: str | None = None,
    command: str = "",
    unreadable_as_wrong: bool = False,
) -> Results:
    """Score each file, and compare the first with each of the others.

    True labels come from `dataset` or from the files. With a dataset, the files must cover all of it, its test or dev
    side, or its rows with error sets, unless `subset` is set. All are scored on the coarsest task among them.
    """
    stopwatch = Stopwatch()
    read = [read_predictions(path, encoding, unreadable_as_wrong) for path in paths]
    files = with_matching_rows(read, dataset)
    taxonomy = dataset.taxonomy if dataset else taxonomy_in(files)
    task = task_of(files, taxonomy)
    rows = true_labels(files, task, dataset, subset)
    names = _names(paths)

    predictions = [_predictions(name, file, rows, task) for name, file in zip(names, files, strict=True)]
    models = [score_model(one, seed) for one in predictions]
    models = [replace(model, mistakes=own) for model, own in zip(models, _mistakes(predictions, dataset), strict=True)]
    differences = [gap for other in predictions[1:] for gap in paired_differences(predictions[0], other, seed)]
    with_sets = int((rows["errors"] != "").sum())
    if with_sets:
        models, set_differences = _with_error_sets(models, predictions, files, task, seed)
        differences += set_differences

    unlabelled = max(len(file.cells) for file in read) - len(rows)
    groups = 0 if (rows["group"] == rows["id"]).all() else rows["group"].nunique()
    data = summarise_rows(" and ".join(names), task.taxonomy, rows, groups)
    data = replace(data, skipped={"no true label": unlabelled} if unlabelled else {})
    if dataset is not None:
        data = replace(data, name=dataset.name, synthetic=dataset.synthetic, release=dataset.release)
        data = replace(data, data_hash=hash_of_dataset(dataset))
    is_published_task = bool(data.release) and task.is_finest
    results = Results(
        data=replace(data, notes=(*(dataset.notes if dataset else ()), *_unused_columns(files, predictions))),
        split=SplitSummary(
            kind="given rows",
            description=f"Predictions for {len(rows):,} rows, whose training data is not known here.",
            scored_rows=len(rows),
            resampled=unit_of(taxonomy) if data.problem_groups else "rows",
            units=rows["group"].nunique(),
            error_sets=f"Scored on the {with_sets:,} rows whose errors are all known." if with_sets else "",
        ),
        run=stopwatch.summary(command, seed),
        models=tuple(models),
        cautions=tuple(_unreadable_answers(files, predictions)),
        differences=tuple(differences),
        published=PYMETA_SCORES if is_published_task else (),
        published_checks=PYMETA_CHECKS if is_published_task else None,
    )
    return with_cautions(results)


def _names(paths: Sequence[Path]) -> list[str]:
    """The shortest names that tell the files apart."""
    in_folders = [f"{path.absolute().parent.name}/{path.name}" for path in paths]
    for names in ([path.stem for path in paths], [path.name for path in paths], in_folders):
        if len(set(names)) == len(names):
            return names
    return [f"{path.stem} ({number})" for number, path in enumerate(paths, 1)]


def _predictions(name: str, file: PredictionFile, rows: pd.DataFrame, task: Task) -> Predictions:
    answers = rows.assign(predicted=file.predicted_labels(task))
    for column, highest in _HIGHEST.items():
        if (numbers := file.numbers(column, highest)) is not None:
            answers[column] = numbers
    named = set(file.cells.get("evidence", ()))
    evidence = next((one.value for one in reversed(Evidence) if one in named), None)
    return Predictions(name, task.taxonomy, answers, evidence)


def _mistakes(predictions: Sequence[Predictions], dataset: Dataset | None) -> list[tuple[Misclassification, ...]]:
    examples = list(map(examples_of_confusions, predictions))
    if dataset is None:
        return list(map(misclassifications, examples))
    quoter, by_id = Quoter(dataset), dict(zip(dataset.column("id"), dataset.submissions(), strict=True))
    return [tuple(quoter.quote(misclassifications(rows), [by_id[key] for key in rows["id"]])) for rows in examples]


def _unreadable_answers(files: Sequence[PredictionFile], predictions: Sequence[Predictions]) -> Iterator[str]:
    for file, one in zip(files, predictions, strict=True):
        if len(answers := file.answers()[one.rows["predicted"] == NO_ANSWER]):
            commonest = answers.mode()[0][:LONGEST_QUOTE]
            yield (
                f"Answers of {one.name} that name no class, and count as wrong: {len(answers):,} of {len(one.rows):,}. "
                f"The commonest is {repr(commonest) if commonest else 'blank'}. The confusion matrices leave them out."
            )


def _unused_columns(files: Sequence[PredictionFile], predictions: Sequence[Predictions]) -> list[str]:
    return [
        f"The {column} column of {one.name} is not used, as not every row has a number from 0 to {highest:g}."
        for file, one in zip(files, predictions, strict=True)
        for column, highest in _HIGHEST.items()
        if file.has(column) and column not in one.rows
    ]


def _with_error_sets(
    models: Sequence[ModelResults],
    predictions: Sequence[Predictions],
    files: Sequence[PredictionFile],
    task: Task,
    seed: int,
) -> tuple[list[ModelResults], list[Difference]]:
    first = predictions[0]
    has_set = (first.rows["errors"] != "").to_numpy()
    rows = first.rows[has_set]
    errors = [tuple(text.split("|")) for text in rows["errors"]]
    known = KnownErrors(first.taxonomy, errors, rows["label"].tolist(), first.groups[has_set])
    scored, matches = [], []
    for model, one, file in zip(models, predictions, files, strict=True):
        sets = replace(file, cells=file.cells[has_set]).predicted_sets(task)
        answers = one.rows[has_set]
        single, entropies = answers["predicted"].tolist(), answers["entropy"].tolist() if "entropy" in answers else None
        within_set = known.within_set(single, entropies, seed)
        scored.append(replace(model, error_sets=known.score(sets, single, seed), within_set=within_set))
        matches.append(known.exact_matches(sets, seed))
    others = zip(models[1:], matches[1:], strict=True)
    return scored, [
        difference(first.name, other.name, "Exact error set", matches[0] - theirs) for other, theirs in others
    ]
