"""A report's sections on problems: which have inputs and learnt tests, and the scores on seen and unseen ones."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from misstep.features.families.dry_run import DryRun
from misstep.features.judging.trials import Mark
from misstep.pipelines.evaluation.metrics import score_trial
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.evaluation.results import ResultTable, Section
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.training.classifier import ErrorClassifier

_MOST_LISTED = 50
_CHECKED = {f"{mark} on ordinary inputs": column for column, mark in enumerate((Mark.AGREES, Mark.DIFFERS))}


def coverage_sections(
    study: Study, predictions: Sequence[Predictions], models: Mapping[str, ErrorClassifier]
) -> Iterator[Section]:
    if model := models.get(Evidence.DRY_RUN):
        yield from _inputs(study, model)
    if (study.rows["problem"] != "").any():
        yield _seen_and_unseen(study, predictions)


def _inputs(study: Study, model: ErrorClassifier) -> Iterator[Section]:
    shares = model.predictor_.share_out(study.measured.submissions)
    learnt = [row for own, rows in shares if own.has_learnt_tests for row in rows]
    checked = study.measured.families[DryRun.family].select(_CHECKED).row_of_each_value()
    rows = study.rows.assign(checked=study.rows.index.isin(checked), learnt=study.rows.index.isin(learnt), size=1)
    problems = rows[rows["problem"] != ""].groupby("problem")[["checked", "learnt", "size"]].sum()
    if problems.empty:
        return
    has_inputs, has_tests = problems["checked"] > 0, problems["learnt"] > 0
    kinds = {
        "All": problems,
        "With usable inputs": problems[has_inputs],
        "With learnt tests": problems[has_tests],
        "With neither": problems[~has_inputs & ~has_tests],
    }
    counts = tuple((name, len(some), int(some["size"].sum())) for name, some in kinds.items())
    largest = kinds["With neither"]["size"].sort_values(ascending=False, kind="stable")[:_MOST_LISTED]
    tables = (
        ResultTable("", ("Problems", "Number", "Rows"), counts),
        ResultTable(
            "Problems with neither, largest first",
            ("Problem", "Rows"),
            tuple((str(name), int(size)) for name, size in largest.items()),
        ),
    )
    text = (
        "An input is usable if an example or the reference says what it should give; without one, the dry run cannot "
        "see wrong answers. The saved model has learnt tests for each problem that had enough labelled training rows, "
        "unless the data is synthetic and only unseen problems were scored."
    )
    yield Section("Inputs for each problem", text, tuple(table for table in tables if table.rows))


def _seen_and_unseen(study: Study, predictions: Sequence[Predictions]) -> Section:
    seen: NDArray[np.bool_] = np.zeros(len(study.rows), dtype=bool)
    for fold in study.plan.folds:
        seen[fold.test] = np.isin(study.problems[fold.test], study.problems[fold.train])
    rows = []
    for one in predictions:
        for name, wanted in (("Seen in training", True), ("Unseen", False)):
            part = one.rows[seen[one.rows.index] == wanted]
            if len(part):
                scores = score_trial(study.predictions(one.name, part), study.seed)
                rows.append((one.name, name, len(part), scores.macro_f1.value, scores.accuracy.value))
    text = (
        "A problem counts as seen if it, or a variant of it, was on the training side. Only there can neighbours and "
        "learnt tests help, so the two kinds of score do not compare."
    )
    table = ResultTable("", ("Evidence", "Problems", "Rows", "Macro F1", "Accuracy"), tuple(rows))
    return Section("Seen and unseen problems", text, (table,))
