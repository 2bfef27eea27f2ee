"""What a reader needs in order to repeat a run: its data, split, versions, hardware and timings."""

import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import xgboost

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.evaluation.results import DataSummary, RunSummary, SplitSummary
from misstep.pipelines.model.taxonomy import DEFECTS, Taxonomy
from misstep.pipelines.splits.plans import Indices, Plan

_PACKAGES = ("misstep", "scikit-learn", "imbalanced-learn", "numpy", "pandas", "pydantic-monty", "componentize-py")
_NONE_SHARED = {
    "problems": "No problem, nor any variant of it, is on both sides.",
    "groups": "No group of snippets, such as a template's, a file's or a question's, is on both sides.",
}
_KEPT_APART = {
    "student": "No student is on both sides, but {} are.",
    "random": "Rows were dealt at random, so {} and their authors are on both sides.",
    "official": "The sides are the data's own: train and dev to learn from, test to score.",
}


class Stopwatch:
    def __init__(self) -> None:
        self._start = time.perf_counter()
        self._seconds: dict[str, float] = {}

    @contextmanager
    def timing(self, step: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[step] = self._seconds.get(step, 0) + time.perf_counter() - start

    def summary(self, command: str, seed: int) -> RunSummary:
        seconds = {**self._seconds, "total": time.perf_counter() - self._start}
        return RunSummary(command, seed, _hardware(), _versions(), {step: round(s, 2) for step, s in seconds.items()})


def summarise_rows(name: str, taxonomy: Taxonomy, rows: pd.DataFrame, problem_groups: int) -> DataSummary:
    counts = rows["label"].value_counts()
    classes = {leaf: int(counts.get(leaf, 0)) for leaf in taxonomy.leaves}
    return DataSummary(name, taxonomy.name, False, len(rows), classes, len(set(rows["problem"]) - {""}), problem_groups)


def summarise_data(dataset: Dataset, problems: Indices, data_hash: str) -> DataSummary:
    return replace(
        summarise_rows(dataset.name, dataset.taxonomy, dataset.frame, len(np.unique(problems))),
        synthetic=dataset.synthetic,
        students=len(set(dataset.frame["student"]) - {""}),
        skipped={reason: int(count) for reason, count in dataset.skipped.items()},
        notes=dataset.notes,
        release=dataset.release,
        data_hash=data_hash,
    )


def unit_of(taxonomy: Taxonomy) -> str:
    """What is kept on one side. Snippets answer no problem: they are grouped by their template, file or question."""
    return "groups" if taxonomy == DEFECTS else "problems"


def summarise_split(plan: Plan, problems: Indices, unit: str, error_sets: str = "") -> SplitSummary:
    scored = plan.scored
    if plan.cross_validated:
        method = f"{len(plan.folds)}-fold cross-validation: each of the {len(scored):,} rows is scored once."
        saved = f"The saved models were then trained on all {len(scored):,} rows."
    else:
        method = f"One hold-out: {len(plan.folds[0].train):,} rows to learn from and {len(scored):,} to score."
        saved = "The saved models are the ones scored here, trained on the training side only."
    apart = _NONE_SHARED[unit] if plan.kind == "problem" else _KEPT_APART[plan.kind].format(unit)
    return SplitSummary(
        kind=plan.kind,
        description=f"{method} {apart}",
        scored_rows=len(scored),
        resampled=unit,
        units=len(np.unique(problems[scored])),
        folds=len(plan.folds),
        saved_models=saved,
        error_sets=error_sets,
    )


def _hardware() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):  # only Linux names the processor here
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
        processor = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    cores = joblib.cpu_count()
    return f"{processor}, {cores} {'core' if cores == 1 else 'cores'}, {platform.system()}, no GPU"


def _versions() -> dict[str, str]:
    versions = {"Python": platform.python_version(), "xgboost": xgboost.__version__}
    for package in _PACKAGES:
        with suppress(PackageNotFoundError):  # Monty has no wheel for some platforms
            versions[package] = version(package)
    return versions
