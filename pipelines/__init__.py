"""Read, split, fit, score and render.

The names in `__all__` are the public API. They load on first use, so that `misstep --help` stays quick.
"""

import importlib
from typing import Any

_HOMES = {
    "Case": "misstep.features.submission",
    "Diagnosis": "misstep.pipelines.diagnosis.result",
    "ErrorClassifier": "misstep.pipelines.model.classifier",
    "Exercise": "misstep.features.submission",
    "Extractor": "misstep.features.base",
    "InputError": "misstep.pipelines.errors",
    "Submission": "misstep.features.submission",
    "default_extractors": "misstep.pipelines.model.families",
    "diagnose": "misstep.pipelines.diagnosis.diagnose",
    "load": "misstep.pipelines.stored",
    "load_data": "misstep.pipelines.data.load",
    "problem_groups": "misstep.pipelines.splits",
    "read_metrics": "misstep.pipelines.evaluation.metrics_file",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
