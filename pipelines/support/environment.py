"""Checks that the compiled libraries load, so that a broken set-up fails before any long work."""

import sys

from misstep.features.program.errors import InputError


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
