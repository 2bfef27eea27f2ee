"""otter's tests, from `tests/*.py` or a notebook's metadata. The files are parsed here, and run only in the sandbox."""

import ast
import doctest
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from misstep.features.engines.cpython.inside.protocol import DOCTEST, TEST_FUNCTION
from misstep.features.engines.unit_tests import TeachersCell
from misstep.features.program.program import Program
from misstep.features.program.submission import Case
from misstep.pipelines.data.example_checks import leading_checks
from misstep.pipelines.data.exercise_files import program_text
from misstep.pipelines.data.notebook_exercise import (
    NotebookTests,
    imports_for_tests,
    mentions,
    read_notebook,
    statements_of,
)
from misstep.pipelines.data.written_tests import CannotFollowError, checked_points

_TEST_FILE = re.compile(rb"^(?:\xef\xbb\xbf)?(?:OK_FORMAT *=|test *= *\{|@test_case\b)", re.MULTILINE)
_GAP_TO_FILL = re.compile(r"^[ \t]*(?:[\w, ]+= *|return +)?\.\.\.[ \t]*$", re.MULTILINE)
_TEST_CASE_PARAMETERS = ("name", "points", "hidden")


class _OtterCase(NamedTuple):
    """`points` is None where the test does not state them."""

    cell: TeachersCell
    points: object
    examples: list[Case]


def test_files(folder: Path) -> list[Path]:
    """In natural order, so that q2 comes before q10."""
    files = [path for path in (folder / "tests").glob("*.py") if _TEST_FILE.search(path.read_bytes())]
    return sorted(files, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name))


def has_tests(notebook: Path) -> bool:
    return mentions(notebook, b'"OK_FORMAT"', b'"suites"') or is_master(notebook)


def is_master(notebook: Path) -> bool:
    """Whether it is the notebook from which `otter assign` makes the students' one and the tests."""
    return mentions(notebook, b"# BEGIN TESTS")


def is_unsolved(program: str) -> bool:
    """The students' version has `...` wherever the teacher's has a solution."""
    return bool(_GAP_TO_FILL.search(program)) and "SOLUTION" not in program


def tests_of(files: list[Path], notebook: Path | None) -> NotebookTests:
    """As in otter, the files are used if there are any."""
    questions: dict[str, Any] = {path.stem: program_text(path) for path in files}
    if notebook and not files:
        if is_master(notebook):
            raise CannotFollowError("it is a master notebook; run `otter assign`, and give its autograder folder")
        questions = read_notebook(notebook)["metadata"].get("otter", {}).get("tests") or {}
    try:
        cases = [case for question, test in questions.items() for case in _question(question, test)]
    except (KeyError, TypeError, AttributeError, ValueError):
        raise CannotFollowError("its tests are not in either of otter's formats") from None
    if not cases:
        raise CannotFollowError("its notebook holds none of otter's tests")
    examples = tuple(example for case in cases for example in case.examples)
    return NotebookTests((imports_for_tests([]), *(case.cell for case in cases)), examples)


def _question(question: str, test: str | Mapping[str, Any]) -> Iterator[_OtterCase]:
    if isinstance(test, str):
        statements = statements_of(test, question)
        settings = _constants(statements, question)
        test, cases = settings.get("test", settings), list(_function_cases(question, test, statements))
    else:
        cases = []
    assert not isinstance(test, str)
    cases = cases or list(_doctest_cases(question, test))
    for number, (case, points) in enumerate(zip(cases, _points(question, test.get("points"), cases), strict=True), 1):
        cell = replace(case.cell, name=f"{question} - {number}", question=question, points=points)
        yield case._replace(cell=replace(cell, all_or_nothing=bool(test.get("all_or_nothing"))))


def _constants(statements: list[ast.stmt], question: str) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name("test" | "points" | "all_or_nothing" as name)], value):
                found[name] = _literal(value, question)
    return found


def _literal(node: ast.expr, question: str) -> Any:
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise CannotFollowError(f"the test {question} computes its cases or points; write them out") from None


def _function_cases(question: str, source: str, statements: list[ast.stmt]) -> Iterator[_OtterCase]:
    """The exception-based format: a function for each case, under `@test_case(...)`."""
    functions = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}
    for name, function in functions.items():
        for call in function.decorator_list:
            if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("test_case"):
                given = dict(zip(_TEST_CASE_PARAMETERS, call.args, strict=False))
                given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
                points, hidden = (
                    _literal(given[key], question) if key in given else None for key in ("points", "hidden")
                )
                shown_lines = 0 if hidden else source.count("\n") + 1
                examples = [] if hidden else list(leading_checks(function.body, ""))
                yield _OtterCase(
                    TeachersCell("", TEST_FUNCTION, source, 0, shown_lines, function=name), points, examples
                )


def _doctest_cases(question: str, test: Mapping[str, Any]) -> Iterator[_OtterCase]:
    """The OK format, in which a case is hidden unless it says otherwise."""
    for suite in test["suites"]:
        if suite.get("type", "doctest") != "doctest":
            raise CannotFollowError(f"the test {question} is no doctest")
        for case in suite["cases"]:
            parts = (suite.get("setup") or "", case["code"], suite.get("teardown") or "")
            code = "\n\n".join(filter(str.strip, map(textwrap.dedent, parts)))
            checks = doctest.DocTestParser().get_examples(code)
            is_hidden = case.get("hidden", True)
            cell = TeachersCell("", DOCTEST, code, shown_lines=0 if is_hidden else code.count("\n") + 1)
            yield _OtterCase(cell, case.get("points"), [] if is_hidden else _as_examples(checks))


def _as_examples(checks: list[doctest.Example]) -> list[Case]:
    lines = []
    for check in checks:
        source, wanted = check.source.strip(), check.want.strip()
        is_claim = wanted == "True" and "==" in source
        lines.append(f"assert {source}" if is_claim else f"assert {source} == {wanted}" if wanted else source)
    tree = Program("\n".join(lines)).tree
    return list(leading_checks(tree.body, "")) if tree else []


def _points(question: str, total: object, cases: list[_OtterCase]) -> list[float]:
    """Cases that state no points share what is left of the question's. If it states none either, it is worth one
    point, unless some of its cases have points.
    """
    given = total if isinstance(total, list) else [case.points for case in cases]
    stated = [None if points is None else checked_points(points, question) for points in given]
    taken = sum(points or 0 for points in stated)
    whole = (taken or 1) if total is None or isinstance(total, list) else checked_points(total, question)
    if len(stated) != len(cases) or taken > whole + 1e-9:
        raise CannotFollowError(f"the points of {question} do not fit its cases")
    return [(whole - taken) / stated.count(None) if points is None else points for points in stated]
