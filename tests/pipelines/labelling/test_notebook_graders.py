"""nbgrader's and otter's assignments. The points are those that the two graders themselves give."""

import html
import json

import pytest

from misstep.pipelines.data.load import load
from misstep.pipelines.data.notebooks import program_of
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.places import line_places
from misstep.pipelines.data.problems import read_problems
from misstep.pipelines.labelling.points import points_of, weights_of
from misstep.pipelines.overview.course import assess_course
from misstep.pipelines.overview.feedback import feedback_of
from misstep.pipelines.overview.summary import summarise
from misstep.pipelines.report.overview import render_feedback, render_overview

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TOTAL, AREA, WORDS = "answer = sum(prices)", "def area(r):\n    return math.pi * r * r", "answer = ['one', 'two']"


def cell(source, grade_id=None, **marks):
    metadata = {"nbgrader": {"grade_id": grade_id, **marks}} if grade_id else {}
    return {"cell_type": "code", "source": source, "metadata": metadata}


def notebook(*cells, **metadata):
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": metadata, "cells": cells})


def lab(total=TOTAL, area=AREA, words=WORDS):
    hidden = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS".format
    return [
        cell("import math\nfrom nose.tools import assert_equal\nprices = [3, 4, 5]", "setup", locked=True),
        cell(total, "total", solution=True),
        cell(f"assert answer > 0\n{hidden('assert_equal(answer, 12)')}", "t1", grade=True, points=2),
        cell(area, "area", solution=True),
        cell("display(area(1))"),
        cell(
            f"assert area(0) == 0\n{hidden('assert math.isclose(area(7), 49 * math.pi)')}", "t2", grade=True, points=3
        ),
        cell(words, "words", solution=True),
        cell("(len(answer) == 2) + (answer[0] == 'one') / 2", "t3", grade=True, points=1.5),
        cell("pass", "essay", solution=True, grade=True, points=4),
    ]


def problem_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (problem,) = read_problems(folder).values()
    return problem


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return problem_in(tmp_path_factory.mktemp("course"), {"source/week1/lab.ipynb": notebook(*lab())})


def graded(judge, problem, cells):
    """The label, the cell of the error, and the points."""
    code = cells if isinstance(cells, str) else program_of(notebook(*cells).encode())
    [outcome] = judge.run_all([(code, problem)])
    points = points_of(outcome.results, weights_of(problem, outcome.results), False).points
    return outcome.label, line_places(code).get(outcome.line, [None])[0], points


def test_hidden_tests_reach_no_model(source):
    assert (source.id, source.aliases, source.points_by_hand) == ("week1/lab", ("week1", "lab"), 4)
    assert [(case.call, case.expected) for case in source.exercise.examples] == [("print(area(0))", "0")]
    assert "isclose" not in repr(source.exercise) and "12" not in repr(source.exercise)


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        (lab(), ("No Error", None, 6.5)),
        (lab(total=STUB), ("Other Errors", 2, 4.5)),
        (lab(total=STUB, area="def area(r):\n    return r / 0"), ("Other Errors", 4, 1.5)),
        (lab(total="answer = sum(price)"), ("Name Error", 2, 4.5)),
        (lab(total="answer = 11"), ("Logic Error", None, 4.5)),
        (lab(area="def area(r):\n    return '''"), ("Syntax Error", 4, 3.5)),
        (lab(area="def area(r):\n    # to do"), ("Indentation Error", 4, 3.5)),
        (lab(words="answer = ['a', 'b']"), ("Logic Error", None, 6)),
        (lab(area="def area(r):\n    while r > 5: pass\n    return 0"), ("Logic Error", None, 3.5)),
        ([cell("print(oops"), *lab(), cell("1 / 0")], ("No Error", None, 6.5)),
        ([cell("import not_installed"), *lab(total="answer = 1")], (None, None, 0)),
    ],
)
def test_each_question_earns_its_own_points(judge, source, cells, wanted):
    assert graded(judge, source, cells) == wanted


def test_changes_to_the_teachers_cells_are_ignored(judge, source):
    cells = lab(total="answer = 5")
    cells[0]["source"] = "prices = []"
    cells[2] = cell("answer = 12", "t1", solution=True)
    del cells[5]
    assert graded(judge, source, cells) == ("Logic Error", None, 4.5)


OK_TESTS = {
    "q1": {"points": 3, "cases": [{"code": ">>> answer\n5", "hidden": False}, {"code": ">>> answer % 5\n0"}]},
    "q2": {"cases": [{"code": ">>> square(3)\n9", "hidden": False}, {"code": ">>> square(-4)\n16", "points": 2}]},
    "q3": {"all_or_nothing": True, "cases": [{"code": ">>> answer < 3\nTrue"}, {"code": ">>> assert answer == 2"}]},
}
FUNCTION_TESTS = """from otter.test_files import test_case
OK_FORMAT = False
name = "q2"
points = 4

@test_case(points=1)
def test_three(square):
    assert square(3) == 9

@test_case(hidden=True)
def test_negative(env):
    assert env["square"](-4) == 16
"""


def homework(first="5", square="x * x", last="2"):
    sources = ("import otter\ngrader = otter.Notebook()", f"answer = {first}", "grader.check('q1')")
    return [cell(text) for text in (*sources, f"def square(x):\n    return {square}", f"answer = {last}")]


@pytest.mark.parametrize("in_files", [True, False])
def test_otters_doctests_run_where_they_are_checked(judge, tmp_path, in_files):
    tests = {name: {**test, "name": name, "suites": [{"cases": test["cases"]}]} for name, test in OK_TESTS.items()}
    files = {f"tests/{name}.py": f"OK_FORMAT = True\ntest = {test}" for name, test in tests.items()}
    in_metadata = {"dist/autograder/hw.ipynb": notebook(*homework(), otter={"OK_FORMAT": True, "tests": tests})}
    problem = problem_in(tmp_path, files if in_files else in_metadata)
    assert [case.call for case in problem.exercise.examples] == ["print(square(3))"]
    assert graded(judge, problem, homework()) == ("No Error", None, 6)
    assert graded(judge, problem, homework("10", "x * abs(x)", "1")) == ("Logic Error", None, 1.5)
    assert graded(judge, problem, homework("...", "x / 0")) == ("Other Errors", 4, 1)


def test_otters_functions_test_a_script_that_imports_otter(judge, tmp_path):
    problem = problem_in(tmp_path, {"tests/q2.py": FUNCTION_TESTS})
    script = "import otter\ngrader = otter.Notebook()\ndef square(x):\n    return x * abs(x)\nprint(grader.check('q2'))"
    assert graded(judge, problem, script) == ("Logic Error", None, 1)
    assert graded(judge, problem, "def squared(x):\n    return x * x") == ("Name Error", None, 0)


def test_a_file_that_a_command_would_fetch_is_not_held_against_the_student(judge, tmp_path):
    problem = problem_in(tmp_path, {"solution.py": "print(3)", "1.in": "", "1.out": "3"})
    reads = cell("print(len(open('marks.csv').read()))")
    assert graded(judge, problem, [cell("!wget -q example.org/marks.csv"), reads])[0] is None
    assert graded(judge, problem, [cell("!pip install rich"), reads])[0] == "Other Errors"


@pytest.mark.parametrize(
    ("files", "word"),
    [
        ({"solution.py": "print(input())", "__init__.py": "import check50"}, "check50"),
        ({"hello/solution.py": "print(input())", "hello/.cs50.yml": "check50: true"}, "check50"),
        ({"solution.py": "print(1)", "1.in": "", "1.out": "1", "checker.py": ""}, "checker.py"),
        ({"ps1/a.ipynb": notebook(cell("### AUTOTEST f(1)", "t", grade=True, points=1))}, "AUTOTEST"),
        ({"ps1/a.ipynb": notebook(cell("x = 1", "t", grade=True, solution=True, points=1))}, "by hand"),
        ({"hw.ipynb": notebook(cell("# BEGIN TESTS"))}, "otter assign"),
        ({"tests/q1.py": "OK_FORMAT = True\ntest = {'suites': make()}"}, "computes"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(tmp_path, files, word):
    problem = problem_in(tmp_path, files)
    assert word in problem.unjudged and not problem.has_tests and not problem.exercise.reference


def test_a_page_explains_each_question_and_shows_only_visible_tests(tmp_path):
    problem_in(tmp_path, {"source/week1/lab.ipynb": notebook(*lab())})
    answer = tmp_path / "submitted/s1/week1/lab.ipynb"
    answer.parent.mkdir(parents=True)
    answer.write_text(notebook(*lab("answer = 11", "def area(r):\n    return 1", STUB)))
    dataset = load(tmp_path / "submitted", ReadOptions(problems=tmp_path / "source", names=True), labelled=False)
    course = assess_course(dataset, lambda: pytest.fail("no model is needed"))
    assert render_overview(summarise(course, "a model")).count("In another question") == 2
    [feedback] = feedback_of(course)
    page = html.unescape(render_feedback(feedback))
    assert all(text in page for text in ("Test t1 (hidden)", "assert area(0) == 0", "Test t3", "NotImplementedError"))
    assert not any(hidden in page for hidden in ("!= 12", "answer, 12", "isclose"))
