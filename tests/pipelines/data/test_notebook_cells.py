import json

import pytest

from misstep.features.program.program import Program
from misstep.pipelines.data.notebooks import UnusableNotebookError, line_places, program_of, with_cells


def notebook(*cells, **metadata):
    cells = [cell if isinstance(cell, dict) else {"source": cell} for cell in cells]
    cells = [{"cell_type": "code", "metadata": {}, "outputs": []} | cell for cell in cells]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}).encode()


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\nx = 1",
        "!pip install \\\n  numpy\nx = 1",
        "pip install numpy",
        "for n in range(2):\n    !echo it's {n}",
        "files = !ls",
        "len?",
        "%%bash\nls -l | wc",
        "%%time\nx = 1",
        "  x = 1\n  y = 2",
    ],
)
def test_what_ipython_accepts_compiles_line_for_line(cell):
    code = program_of(notebook(cell))
    assert Program(code).failure is None
    assert code.count("\n") == cell.count("\n") + 2


@pytest.mark.parametrize(
    "cell", ["x = (7\n  % 2\n  != 0)", "s = '''\n!loud\n%d\n'''", "x = 7 \\\n % 2", "ls = [1]", "x = 1  # why?"]
)
def test_python_that_looks_like_a_magic_is_left_alone(cell):
    assert program_of(notebook(cell)).endswith(f"\n{cell}\n")


def test_what_a_notebook_gives_a_program_is_there():
    assert "\ntotal = 1\n" in program_of(notebook("%time total = 1"))
    assert program_of(notebook("display(1)")).startswith("display = print")


def test_a_line_is_given_with_its_cell():
    code = program_of(notebook({"cell_type": "markdown", "source": "# Lab"}, "x = 1", ["%pwd\n", "if x\n", "  pass"]))
    line, places = Program(code).failure.line, line_places(code)
    assert places[line] == (3, 2)
    assert with_cells(f"line {line} prints 'line 2'", places) == "cell 3, line 2 prints 'line 2'"
    assert line_places("x = 1") == {}


def test_nbgraders_tests_are_not_the_students_work():
    marks = {"given": {"locked": True}, "answer": {"solution": True, "grade": True}, "test": {"grade": True}}
    code = program_of(notebook(*({"source": name, "metadata": {"nbgrader": mark}} for name, mark in marks.items())))
    assert code.split("\n")[1::2] == ["given", "answer"]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"[1]", "damaged"),
        (notebook("x")[:-9], "damaged"),
        (notebook({"source": 5}), "damaged"),
        (notebook("x <- 1", kernelspec={"language": "R"}), "not in Python"),
        (notebook("%run helpers.py"), "needs other code"),
        (notebook("await task()"), "await"),
    ],
)
def test_a_notebook_that_cannot_be_judged_says_why(raw, cause):
    with pytest.raises(UnusableNotebookError, match=cause):
        program_of(raw)
