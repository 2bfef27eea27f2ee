"""Read, split, fit, score and render.

The names in `__all__` are the public API. They load on first use, so that `misstep --help` stays quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors and type checkers, which cannot follow `__getattr__`
    from misstep.features.program.errors import InputError as InputError
    from misstep.features.program.submission import Case as Case
    from misstep.features.program.submission import Exercise as Exercise
    from misstep.features.program.submission import Submission as Submission
    from misstep.pipelines.data.load import load_data as load_data
    from misstep.pipelines.diagnosis.diagnose import diagnose as diagnose
    from misstep.pipelines.diagnosis.result import Diagnosis as Diagnosis
    from misstep.pipelines.evaluation.metrics_file import read_metrics as read_metrics
    from misstep.pipelines.splits import problem_groups as problem_groups
    from misstep.pipelines.stored import load as load
    from misstep.pipelines.training.classifier import ErrorClassifier as ErrorClassifier
    from misstep.pipelines.training.extractors import Extractor as Extractor
    from misstep.pipelines.training.extractors import default_extractors as default_extractors

_MODULE_OF = {
    "Case": "misstep.features.program.submission",
    "Diagnosis": "misstep.pipelines.diagnosis.result",
    "ErrorClassifier": "misstep.pipelines.training.classifier",
    "Exercise": "misstep.features.program.submission",
    "Extractor": "misstep.pipelines.training.extractors",
    "InputError": "misstep.features.program.errors",
    "Submission": "misstep.features.program.submission",
    "default_extractors": "misstep.pipelines.training.extractors",
    "diagnose": "misstep.pipelines.diagnosis.diagnose",
    "load": "misstep.pipelines.stored",
    "load_data": "misstep.pipelines.data.load",
    "problem_groups": "misstep.pipelines.splits",
    "read_metrics": "misstep.pipelines.evaluation.metrics_file",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULE_OF[name]), name)
