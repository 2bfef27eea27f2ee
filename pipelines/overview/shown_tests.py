"""The unit tests that students may see: a `test_example…`, or a doctest that stands in what they were given."""

import ast
import re
from textwrap import dedent

from misstep.features.program.nodes import last_line
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Files
from misstep.pipelines.data.dataset import Problem

_EXAMPLE = re.compile(r"(?:^|::|\.)(test_example\w*)(?:\[.*\])?$")


def source_of_example(case: Case, problem: Problem, students_code: str) -> str:
    """The whole of the failed test, or "" if it is hidden. `case` has its name, and then the statement that failed."""
    name, _, statement = case.call.partition("\n")
    if not problem.needs_pytest:
        return ""
    if example := _EXAMPLE.search(name):
        files = problem.unit_tests.files if problem.unit_tests else ()
        files = tuple(file for file in files if name.startswith(f"{file[0]}::")) or files
        for program in map(Program, (*(text for _, text in files), *(test.call for test in problem.tests))):
            for function in program.index.all(ast.FunctionDef):
                first = min([function.lineno, *(node.lineno for node in function.decorator_list)])
                source = dedent("\n".join(program.lines[first - 1 : last_line(function)]))
                if function.name == example[1] and statement in source:
                    return source
        return statement
    given = (problem.exercise.starter, problem.exercise.statement, students_code)
    return f">>> {statement}" if statement and any(f">>> {statement}" in text for text in given) else ""


def files_of_example(source: str, problem: Problem) -> Files:
    """The data files that an example names. One that only the tests can read is hidden if another test names it too."""
    private = problem.unit_tests.files if problem.unit_tests else ()
    tests = "\n".join(text for name, text in private if name.endswith(".py"))
    own = [(name, text) for name, text in private if tests.count(name) == source.count(name)]
    files = dict((*own, *problem.exercise.files)).items()
    return tuple(
        (name, text)
        for name, text in files
        if re.search(rf"['\"]{re.escape(name)}['\"]", source) and not name.endswith((".py", ".ipynb"))
    )
