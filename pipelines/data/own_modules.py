"""A program is run alone, beside the exercise's modules. This tells when that would not be the student's own work."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.modules import module_exists
from misstep.features.program.program import Program
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.imported_module import REFERENCE_NAMES

_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +import *(\([^()]*\)|[\w, ]*)|import +([\w., ]+))", re.MULTILINE)


def imported_names(code: str) -> set[str]:
    """Every name in an import that may be a student's module, such as `cart` in `from shop import cart`."""
    statements = _IMPORT.findall(code)
    words = (f"{source} {plain} {'' if module_exists(source) else members}" for source, members, plain in statements)
    return set(re.findall(r"\w+", " ".join(words)))


def modules_of(problem: Problem) -> dict[str, str]:
    """The code of each module that the exercise lays beside a program and makes use of, by its path."""
    exercise = problem.exercise
    files = (*exercise.files, *(problem.unit_tests.files if problem.unit_tests else ()))
    modules = {path: code for path, code in files if path.endswith(".py")}
    texts = (exercise.statement, exercise.reference, exercise.starter, exercise.prelude, *modules.values())
    used = set(re.findall(r"\w+", "\n".join((*texts, *(test.call for test in problem.tests))))) if modules else set()
    return {path: code for path, code in modules.items() if PurePosixPath(path).stem in used - {*REFERENCE_NAMES}}


def why_not_run_alone(name: str, code: str, own: Mapping[str, str], supplied: Mapping[str, str]) -> str:
    """`own` has the student's modules by name, this one among them, and `supplied` has the exercise's."""
    for module in sorted(module for module in imported_names(code) | {*supplied} if module in own and module != name):
        if module not in supplied:
            reason = f"it imports the student's own {module}.py, and a program is run alone"
        elif with_line_feeds(own[module]).rstrip() != with_line_feeds(supplied[module]).lstrip("\ufeff").rstrip():
            reason = f"the student's own {module}.py would be replaced by the exercise's, as a program is run alone"
        else:
            continue
        return "" if Program(code).failure else reason  # what does not compile imports nothing
    return ""
