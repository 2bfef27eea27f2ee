"""A problem in the Kattis package format, old or new."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from misstep.features.program.comparison import Comparison, comparison_named
from misstep.features.program.errors import InputError
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.exercise_files import input_tests, program_text, text
from misstep.pipelines.data.written_tests import CannotFollowError, problem_with, seconds

_SETTINGS = "problem.yaml"
_TEST_FOLDERS = ("data/sample/", "data/secret/")
_GROUP_SETTINGS = ("testdata.yaml", "test_group.yaml")
_FLAG_KEYS = ("validator_flags", "output_validator_flags", "output_validator_args")
_OTHER_TYPES = ("interactive", "multi-pass", "submit-answer")


def is_package(folder: Path) -> bool:
    return (folder / _SETTINGS).is_file()


def read_package(key: str, paths: Mapping[str, Path]) -> Problem:
    settings = _settings(paths, _SETTINGS)
    _check_plain(settings, paths)
    tests, test_files = input_tests({name: path for name, path in paths.items() if name.startswith(_TEST_FOLDERS)})
    comparisons = {_comparison(settings, paths, name) for name in test_files if name.endswith(".in")}
    if len(comparisons) > 1:
        raise CannotFollowError("its groups of tests have different validator flags")
    accepted = [path for name, path in paths.items() if PurePosixPath(name).match("submissions/accepted/*.py")]
    references = [code for code in map(program_text, accepted) if _is_python_3(code)]
    statements = [path for name, path in paths.items() if PurePosixPath(name).match("*statement/problem*")]
    statements = [path for path in statements if path.suffix in (".md", ".tex")]
    statement = text(min(statements, key=lambda path: ".en." not in path.name)) if statements else ""
    exercise = Exercise(statement, next(iter(references), ""), compare=next(iter(comparisons), Comparison.TOKENS))
    limits = settings.get("limits")
    time_limit = seconds(limits.get("time_limit")) if isinstance(limits, dict) else 0.0
    if (legacy := paths[_SETTINGS].with_name(".timelimit")).is_file():
        time_limit = time_limit or seconds(text(legacy))
    aliases = (name,) if isinstance(name := settings.get("name"), str) else ()
    return problem_with(Problem(key, exercise, aliases=aliases, time_limit=time_limit, reference_must_pass=True), tests)


def _is_python_3(code: str) -> bool:
    return not ("python2" in code.partition("\n")[0] or "raw_input" in code or Program(code).failure)


def _settings(paths: Mapping[str, Path], name: str) -> dict[str, Any]:
    """Every value is read as text. Only texts and lists of texts are used, since aliases can make others huge."""
    try:
        settings = yaml.load(text(paths[name]), yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise CannotFollowError(f"its {name} is not valid YAML")
    if isinstance(limits := settings.get("limits"), dict) and not isinstance(limits.get("time_limit", ""), str):
        raise CannotFollowError(f"the time limit in its {name} is not a number")
    return settings


def _words(value: object) -> list[str]:
    parts = value if isinstance(value, list) else [value]
    return [word for part in parts if isinstance(part, str) for word in part.split()]


def _check_plain(settings: Mapping[str, Any], paths: Mapping[str, Path]) -> None:
    validation = _words(settings.get("validation"))
    if "custom" in validation or any(name.startswith(("output_validator/", "output_validators/")) for name in paths):
        raise CannotFollowError("it has an output validator of its own")
    if kinds := [kind for kind in _words(settings.get("type")) if kind in _OTHER_TYPES]:
        raise CannotFollowError(f"it is of the type {kinds[0]}")
    if any(name.startswith(("include/default/", "include/python")) or ".files/" in name for name in paths):
        raise CannotFollowError("it adds files of its own to each submission")


def _comparison(settings: Mapping[str, Any], paths: Mapping[str, Path], test: str) -> Comparison:
    """By the problem's flags, and those that the test or the nearest of its groups has."""
    path = PurePosixPath(test)
    places = [
        str(path.with_suffix(".yaml")),
        *(f"{group}/{name}" for group in path.parents for name in _GROUP_SETTINGS),
    ]
    nearer = [_settings(paths, name) for name in places if name in paths]
    if any(one.get("args") for one in nearer):
        raise CannotFollowError("its tests give arguments on the command line")
    own = next((one[key] for one in nearer for key in _FLAG_KEYS if key in one), "")
    flags = [*_words(settings.get("validator_flags")), *_words(own)]
    try:
        return comparison_named(" ".join([Comparison.TOKENS, *flags]))
    except InputError:
        raise CannotFollowError(f"its validator flags are not the standard ones ({' '.join(flags)[:80]})") from None
