"""Tests that pytest runs: a teacher's files, or a test's code that is written for pytest or unittest."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache

from misstep.features.program.program import Program
from misstep.features.program.submission import Files

HIDDEN_PART = " (hidden)"
"""Follows the name of a notebook's test, where the part that failed is one that students cannot see."""
_RUNNER = re.compile(r"\b(?:unittest|pytest)\b")
_DEFINES_TEST = re.compile(r"^(?:def test|class Test)", re.MULTILINE)


@dataclass(frozen=True)
class TeachersCell:
    """A test of a notebook, or one of the other cells that the teacher's notebook has.

    name: nbgrader's id of the cell, or a name for otter's test. No two are alike.
    kind: one of the kinds of step in `protocol`.
    shown_lines: how many of its first lines students can see.
    question, function, all_or_nothing: otter's question, the test's function in `code`, and the question's setting.
    """

    name: str
    kind: str
    code: str = ""
    points: float = 0.0
    shown_lines: int = 0
    question: str = ""
    function: str = ""
    all_or_nothing: bool = False


@dataclass(frozen=True)
class UnitTests:
    """module: the file that the submission stands in for, such as `bmi.py`.
    paths: the files that hold tests. One that ends in `.txt` holds doctests.
    files: those, and whatever else only the tests may read.
    cells: in place of a module and paths, what is run among the cells of a notebook.
    """

    module: str
    paths: tuple[str, ...]
    files: Files
    cells: tuple[TeachersCell, ...] = ()


@lru_cache(maxsize=4096)
def tests_in_call(call: str) -> tuple[str, ...] | None:
    """The tests that a test's code defines and leaves to a runner to find. None if it has no need of a runner."""
    if not (_RUNNER.search(call) or _DEFINES_TEST.search(call)) or (tree := Program(call).tree) is None:
        return None
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    definitions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    tests = [node for node in definitions if _is_test(node)]
    if any(node.name not in used or _is_test_case(node) for node in tests):
        return tuple(node.name for node in definitions)  # fixtures too
    callees = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call) and _is_dotted(node)}
    return () if callees & {"unittest.main", "pytest.main"} else None


def _is_dotted(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Name)


def _is_test(node: ast.FunctionDef | ast.ClassDef) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name.startswith("test")
    has_tests = any(isinstance(member, ast.FunctionDef) and _is_test(member) for member in node.body)
    return has_tests and (node.name.startswith("Test") or _is_test_case(node))


def _is_test_case(node: ast.FunctionDef | ast.ClassDef) -> bool:
    return isinstance(node, ast.ClassDef) and any(ast.unparse(base).endswith("TestCase") for base in node.bases)
