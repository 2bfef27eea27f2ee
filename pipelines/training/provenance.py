"""What a model was made from."""

import hashlib
import importlib.metadata
import platform
from dataclasses import asdict
from typing import Any

import numpy as np
import sklearn
import xgboost

from misstep.features import FEATURE_VERSION
from misstep.pipelines.training.boosting import Examples
from misstep.pipelines.training.settings import Settings


def provenance(
    examples: Examples, rows: int, evidence: str, seed: int, synthetic: bool, settings: Settings
) -> dict[str, Any]:
    digest = hashlib.sha256()
    for part in (examples.matrix.data, examples.matrix.indices, examples.classes):
        digest.update(np.ascontiguousarray(part).data)
    return {
        "evidence": evidence,
        "seed": seed,
        "settings": asdict(settings),
        "rows": rows,
        "synthetic": synthetic,
        "data_hash": digest.hexdigest(),
        "feature_version": FEATURE_VERSION,
        "versions": {
            "misstep": importlib.metadata.version("misstep"),
            "python": platform.python_version(),
            "scikit-learn": sklearn.__version__,
            "xgboost": str(xgboost.__version__),
        },
    }
