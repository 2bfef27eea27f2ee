"""Builds the models that ship with misstep (`make models`), and records what they were made from."""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable
from pathlib import Path

from misstep.features import FEATURE_VERSION
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Submission
from misstep.pipelines import stored, training
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.load import load
from misstep.pipelines.model.families import BUILT_IN, family_names
from misstep.pipelines.model.measuring import measure_rows
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE
from misstep.pipelines.support.files import write_text
from misstep.pipelines.support.workers import tune_own_process
from misstep.pipelines.training.whole_dataset import train

MODELS = {"starter": (Evidence.STATIC, Evidence.DRY_RUN), "defects": (Evidence.STATIC, Evidence.DRY_RUN)}
"""For each corpus, the kinds of evidence that have a model."""
RECORD = stored.BUILT_IN_FOLDER / "made-from.json"
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"

_TRAINING = Path(training.__file__).parent
_NOT_TRAINING = ("cache.py",)
_SAMPLED_EXERCISES = 12
_SAMPLED_ROWS = 150
_SIGNIFICANT_DIGITS = 6


def build() -> None:
    if obstacle := DEFAULT_ENGINE.why_no_cpython():
        raise InputError(f"The built-in models must be trained with both engines. {obstacle}")
    made_from = {}
    for name, evidences in MODELS.items():
        dataset = load(name)
        for evidence in evidences:
            train(dataset, evidence).save(stored.built_in_file(name, evidence))
            made_from[f"{name}-{evidence}"] = ingredients(dataset, evidence)
    write_text(RECORD, json.dumps({"python": PYTHON, "models": made_from}, indent=2) + "\n")


def ingredients(dataset: Dataset, evidence: Evidence) -> dict[str, str]:
    """A digest of each thing that shapes a model. Comments, docstrings and the wording of advice are in none."""
    submissions = dataset.submissions()
    modules = sorted(path for path in _TRAINING.glob("*.py") if path.name not in _NOT_TRAINING)
    digests = {
        "feature version": str(FEATURE_VERSION),
        "corpus": _digest(zip(submissions, dataset.column("label"), dataset.column("group"), strict=True)),
        "classes": _digest([dataset.taxonomy, dataset.real_class_sizes]),
        "training code": _digest(code_without_prose(path.read_text(encoding="utf-8")) for path in modules),
    }
    families = [BUILT_IN[name]() for name in family_names(evidence, dataset.taxonomy)]
    rows = measure_rows(_sample(submissions), families)
    for family in families:
        numbers = [
            sorted((name, f"{value:.{_SIGNIFICANT_DIGITS}g}") for name, value in row[family.family].items() if value)
            for row in rows
        ]
        digests[f"{family.family} features"] = _digest([*numbers, sorted(vars(family).items())])
    return digests


def code_without_prose(source: str) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_docstring(statement)]
    return ast.dump(tree)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _sample(submissions: list[Submission]) -> list[Submission]:
    """From few exercises, since making an exercise's inputs costs more than measuring its programs."""
    exercises = list(dict.fromkeys(submission.exercise for submission in submissions))
    chosen = set(exercises[:: max(len(exercises) // _SAMPLED_EXERCISES, 1)])
    rows = [submission for submission in submissions if submission.exercise in chosen]
    return rows[:: max(len(rows) // _SAMPLED_ROWS, 1)]


def _digest(parts: Iterable[object]) -> str:
    digest = hashlib.blake2b(digest_size=8)
    for part in parts:
        digest.update(ascii(part).encode())
    return digest.hexdigest()


if __name__ == "__main__":
    tune_own_process()
    progress.show()
    try:
        build()
    except InputError as problem:
        sys.exit(str(problem))
