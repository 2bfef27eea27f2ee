"""Sets up misstep's own processes, and checks that the compiled libraries load before any long work."""

import gc
import sys

from misstep.features.core.errors import InputError
from misstep.features.execution.monty.session import skip_search_for_telemetry

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def tune_own_process() -> None:
    """For the command and its workers. A program that uses misstep as a library keeps its own settings."""
    # At the usual 700, imports and syntax trees set the collector off so often that it takes an eighth of the time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    skip_search_for_telemetry()


def require_xgboost() -> None:
    try:
        import xgboost  # noqa: F401
    except (ImportError, OSError, ValueError) as error:  # XGBoostError, for a missing libomp, is a ValueError
        mend = "run `brew install libomp`" if sys.platform == "darwin" else "install misstep again"
        raise InputError(f"XGBoost cannot be loaded ({str(error).strip().splitlines()[0]}); {mend}.") from error


if __name__ == "__main__":
    try:
        require_xgboost()
    except InputError as problem:
        sys.exit(str(problem))
