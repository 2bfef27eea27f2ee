"""What the readers of exercises share: which of a teacher's tests are examples, and a reference's doctests."""

import ast
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from misstep.features.engines.unit_tests import UnitTests, tests_in_call
from misstep.features.program.program import Program
from misstep.features.program.several_files import files_in
from misstep.features.program.submission import Case
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.example_checks import plain_examples

_DOCTEST_MODULE = "submission.py"
_DOCTESTS = "doctests of "
_LONGEST_TIME_LIMIT = 60.0
_Definition = ast.FunctionDef | ast.ClassDef


class CannotFollowError(Exception):
    """Its message says why an exercise's programs cannot be judged as its course judges them."""


class WrittenTest(NamedTuple):
    case: Case
    is_example: bool
    has_expected: bool = True


def problem_with(problem: Problem, tests: Sequence[WrittenTest]) -> Problem:
    examples: list[Case] = []
    for test in tests:
        if test.is_example and test.has_expected:
            is_plain = tests_in_call(test.case.call) is None
            examples += [test.case] if is_plain else plain_examples(test.case.call, "", all_are_examples=True)
    return replace(
        problem,
        exercise=replace(problem.exercise, examples=tuple(examples)),
        tests=tuple(test.case for test in tests),
        unanswered=tuple((position, test.is_example) for position, test in enumerate(tests) if not test.has_expected),
    )


def checked_points(points: object, test: str) -> float:
    with suppress(ValueError):
        if 0 <= (number := float(str(points))) < float("inf"):
            return number
    raise CannotFollowError(f"the points of {test} are not a number")


def seconds(text: object) -> float:
    """A stated time limit, within reason; 0 if there is none."""
    with suppress(ValueError):
        if math.isfinite(limit := float(str(text))) and limit > 0:
            return min(limit, _LONGEST_TIME_LIMIT)
    return 0.0


def with_doctests(problem: Problem) -> Problem:
    """The problem with its reference's doctests among its tests.

    Where it has other tests, a function that nothing else names is the reference's own helper, which no student needs.
    """
    if problem.unit_tests and problem.unit_tests.cells:
        return problem
    exercise, given = problem.exercise, _without_doctests(problem.unit_tests)
    problem = replace(problem, unit_tests=given)
    if ">>>" not in exercise.reference or (tree := Program(files_in(exercise.reference)[-1].text).tree) is None:
        return problem
    tests = given or UnitTests(_DOCTEST_MODULE, (), ())
    told = [
        exercise.statement,
        exercise.starter,
        *(text for _, text in tests.files),
        *(one.call for one in problem.tests),
    ]
    named = set(re.findall(r"\w+", "\n".join(told)))
    has_others = bool(given or problem.tests)
    docstrings = {} if has_others else {"module": ast.get_docstring(tree) or ""}
    for node in tree.body:
        if isinstance(node, _Definition) and not node.name.startswith("_") and (node.name in named or not has_others):
            docstrings[node.name] = ast.get_docstring(node) or ""
            methods = [
                member for member in node.body if isinstance(node, ast.ClassDef) and isinstance(member, _Definition)
            ]
            docstrings |= {f"{node.name}.{method.name}": ast.get_docstring(method) or "" for method in methods}
    module = tests.module.removesuffix(".py").replace("/", ".")
    imports = [ast.unparse(node) for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    opening = [*imports, f"from {module} import *"]
    header = "".join(f">>> {line}\n" for line in opening if "__future__" not in line)
    files = {f"{_DOCTESTS}{name}.txt": f"{header}\n{text}\n" for name, text in docstrings.items() if _has_doctest(text)}
    if not files:
        return problem
    return replace(problem, unit_tests=UnitTests(tests.module, (*tests.paths, *files), (*tests.files, *files.items())))


def _without_doctests(tests: UnitTests | None) -> UnitTests | None:
    """Those of a reference that has been replaced."""
    if tests is None or not (paths := tuple(path for path in tests.paths if not path.startswith(_DOCTESTS))):
        return None
    return UnitTests(tests.module, paths, tuple(file for file in tests.files if not file[0].startswith(_DOCTESTS)))


def _has_doctest(docstring: str) -> bool:
    import doctest  # slow to import

    try:
        return bool(doctest.DocTestParser().get_examples(docstring))
    except ValueError:  # pytest then reports it, and the reference fails
        return True
