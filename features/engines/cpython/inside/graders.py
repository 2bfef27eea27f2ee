"""Stand-ins for the parts of autograders' libraries that tests and notebooks import, so that none need be installed."""

import os
import re
import sys
import types
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec
from typing import Any

WEIGHT, SCORE = "__weight__", "__score__"
"""The attributes of a test function in which gradescope_utils keeps its points, and those that it has awarded."""
_GRADESCOPE = "gradescope_utils.autograder_utils"
Decorator = Callable[[Any], Any]


def _without_effect(*_: object, **__: object) -> Decorator:
    return lambda test: test


def _weight(val: float) -> Decorator:
    def decorate(test: Any) -> Any:
        setattr(test, WEIGHT, val)
        return test

    return decorate


def _calling_with(test: Any, keyword: str, attribute: str) -> Any:
    """The test, given a function under this keyword that keeps a value in this attribute."""
    from functools import wraps

    @wraps(test)
    def wrapper(*arguments: Any, **named: Any) -> Any:
        return test(*arguments, **named, **{keyword: lambda value: setattr(wrapper, attribute, value)})

    return wrapper


def _missing_files(paths: Iterable[str], base: str = "") -> list[str]:
    """Only a submission's programs are here, so nothing can be said about its other files."""
    import unittest

    missing = [path for path in paths if not os.path.isfile(path)]  # noqa: PTH113
    if any(not path.endswith(".py") for path in missing):
        raise unittest.SkipTest("it asks for a file that is no program")
    return missing


def _gradescope_decorators() -> dict[str, Any]:
    return dict.fromkeys(("number", "visibility", "hide_errors", "tags"), _without_effect) | {
        "weight": _weight,
        "partial_credit": lambda weight: lambda test: _calling_with(_weight(weight)(test), "set_score", SCORE),
        "leaderboard": lambda *_, **__: lambda test: _calling_with(test, "set_leaderboard_value", "leaderboard"),
    }


def _nose_tools() -> dict[str, Any]:
    """nose, which nbgrader's manual once taught, gave unittest's checks under names such as `assert_equal`."""
    import unittest

    case = unittest.TestCase()
    names = {
        re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", name): getattr(case, name)
        for name in dir(case)
        if name.startswith("assert") and "_" not in name and not name.endswith("Equals")
    }
    plurals = {f"{name}s": check for name, check in names.items() if name.endswith("_equal")}
    return names | plurals | {"eq_": case.assertEqual, "ok_": case.assertTrue}


class _Grader:
    """`otter.Notebook`, whose methods check and export a notebook, and compute nothing."""

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_, **__: None


_MODULES: dict[str, Callable[[], dict[str, Any]]] = {
    "gradescope_utils": dict,
    _GRADESCOPE: dict,
    f"{_GRADESCOPE}.decorators": _gradescope_decorators,
    f"{_GRADESCOPE}.files": lambda: {"check_submitted_files": _missing_files, "SUBMISSION_BASE": "."},
    f"{_GRADESCOPE}.json_test_runner": lambda: {"JSONTestRunner": None},
    "nose": dict,
    "nose.tools": _nose_tools,
    "otter": lambda: {"Notebook": _Grader},
    "otter.test_files": lambda: {"test_case": _without_effect},
}


class _Finder:
    """It comes before any installed library, but gives way to a file such as a student's own otter.py."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in _MODULES or os.path.exists(f"{name.partition('.')[0]}.py"):  # noqa: PTH110
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module).update(_MODULES[module.__name__]())


def stand_in_for_graders() -> None:
    sys.meta_path.insert(0, _Finder())
