"""What a model was made from."""

import hashlib
import importlib.metadata
import platform
from collections.abc import Iterable, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any

import sklearn

from misstep.features import FEATURE_VERSION
from misstep.features.families.base import Family
from misstep.features.families.dry_run import RunsPrograms
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.submission import Exercise, Submission
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.support.engines import engine_and_python


def provenance(families: Sequence[Family]) -> dict[str, Any]:
    """The software that measured the rows and fitted the model."""
    import xgboost  # `misstep score` hashes its data too, and works where XGBoost does not load

    engine, python = engine_and_python(next((one.engine for one in families if isinstance(one, RunsPrograms)), None))
    return {
        "engine": engine,
        "judging_python": python,
        "feature_version": FEATURE_VERSION,
        "versions": {
            "misstep": importlib.metadata.version("misstep"),
            "python": platform.python_version(),
            "scikit-learn": sklearn.__version__,
            "xgboost": str(xgboost.__version__),
        },
    }


def hash_of_rows(submissions: Iterable[Submission], labels: Iterable[str]) -> str:
    """SHA-256 of each row's program, exercise and label, in order. The file's format plays no part."""
    digest = hashlib.sha256()
    for submission, label in zip(submissions, labels, strict=True):
        row = (with_line_feeds(submission.code), _hash_of_exercise(submission.exercise), label)
        digest.update(ascii(row).encode())
    return digest.hexdigest()


def hash_of_dataset(dataset: Dataset) -> str:
    """Of its labelled rows."""
    labelled = dataset.with_rows([bool(label) for label in dataset.column("label")])
    return hash_of_rows(labelled.submissions(), labelled.column("label"))


@lru_cache(maxsize=1024)
def _hash_of_exercise(exercise: Exercise) -> str:
    return hashlib.sha256(
        ascii(_filled_fields(exercise) + list(map(_filled_fields, exercise.examples))).encode()
    ).hexdigest()


def _filled_fields(record: Any) -> list[object]:
    """Empty fields are left out, so that a field which a later release adds leaves the hash as it was."""
    values = ((field.name, getattr(record, field.name)) for field in fields(record) if field.name != "examples")
    return [(name, value) for name, value in values if value]
