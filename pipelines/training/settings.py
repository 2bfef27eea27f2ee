"""XGBoost's main settings: their defaults, which depend on the evidence, and the values that a user may give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from math import inf
from numbers import Integral, Real
from typing import Any

from misstep.features.families.dry_run import DryRun
from misstep.features.families.learnt_tests import LearntTests
from misstep.features.families.tfidf import JudgeTfidf
from misstep.features.program.errors import InputError


@dataclass(frozen=True)
class Settings:
    """XGBoost's parameters of these names. `n_estimators` is the most rounds, since boosting stops early."""

    max_depth: int = 5
    learning_rate: float = 0.15
    n_estimators: int = 160
    min_child_weight: float = 3
    reg_lambda: float = 1
    subsample: float = 1
    colsample_bytree: float = 0.4


NAMES = tuple(field.name for field in fields(Settings))
_WHOLE_NUMBERS = ("max_depth", "n_estimators")
_SHARES = ("learning_rate", "subsample", "colsample_bytree")


def runs_unseen_problems(families: Sequence[str]) -> bool:
    """With learnt tests the problem is a training one."""
    return DryRun.family in families and LearntTests.family not in families


def default_settings(families: Sequence[str], quick: bool = False) -> Settings:
    """A dry run's findings hold on any problem, and deep trees overrule them by what they recall of training ones."""
    settings = Settings(learning_rate=0.3, n_estimators=40) if quick else Settings()
    if JudgeTfidf.family in families:  # it only has to find the exception's name, which a few long steps do
        return replace(settings, max_depth=3, learning_rate=0.4)
    if runs_unseen_problems(families):
        return replace(settings, max_depth=3, min_child_weight=10, reg_lambda=20)
    return settings


def given_settings(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The settings among these parameters that are not None, as plain numbers that a model file can hold."""
    return {name: _checked(name, parameters[name]) for name in NAMES if parameters.get(name) is not None}


def _checked(name: str, value: Any) -> float:
    if name in _WHOLE_NUMBERS:
        if isinstance(value, Integral) and int(value) >= 1:
            return int(value)
        wanted = "a whole number of 1 or more"
    elif name in _SHARES:
        if isinstance(value, Real) and 0 < float(value) <= 1:
            return float(value)
        wanted = "a number above 0 and at most 1"
    else:
        if isinstance(value, Real) and 0 <= float(value) < inf:
            return float(value)
        wanted = "a number of 0 or more"
    raise InputError(f"{name} is {value!r}; give {wanted}, or None for the default.")
