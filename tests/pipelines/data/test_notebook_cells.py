import io
import json
import sys
from contextlib import redirect_stdout

import pytest

from misstep.features.program.program import Program
from misstep.pipelines.data.ipython_syntax import UnusableNotebookError
from misstep.pipelines.data.notebooks import program_of
from misstep.pipelines.data.places import line_places, with_places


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
    assert with_places(f"line {line} prints 'line 2'", places) == "cell 3, line 2 prints 'line 2'"
    assert line_places("x = 1") == {}


def test_nbgraders_tests_are_not_the_students_work():
    marks = {"given": {"locked": True}, "answer": {"solution": True, "grade": True}, "test": {"grade": True}}
    code = program_of(notebook(*({"source": name, "metadata": {"nbgrader": mark}} for name, mark in marks.items())))
    assert code.split("\n")[1::2] == ["given", "answer", "# one of nbgrader's tests, left out"]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"[1]", "damaged"),
        (notebook("x")[:-9], "damaged"),
        (notebook({"source": 5}), "damaged"),
        (notebook("x <- 1", kernelspec={"language": "R"}), "not in Python"),
        (notebook("%run helpers.py"), "needs other code"),
        (notebook("await task()"), "await"),
        (notebook("1", "Out[1]"), "history"),
        (notebook("x = 1", "global x"), "only one by one"),
    ],
)
def test_a_notebook_that_cannot_be_judged_says_why(raw, cause):
    with pytest.raises(UnusableNotebookError, match=cause):
        program_of(raw)


def printed_by(*cells):
    """These cells are the tests' own, so they may run here."""
    out = io.StringIO()
    with redirect_stdout(out):
        exec(program_of(notebook(*cells)), {})
    return out.getvalue()


@pytest.mark.parametrize(
    "cells",
    [
        ["ls", "pwd", "\nls -l", "cd ..", "whos", "print(7)"],
        ["ls = 9", "l = 2", "time print(ls -l)"],
        ["history = []", "history .append(7)", "print(*history)"],
        [">>> def seven():\n...     return 7\n>>> print(seven())"],
        ["In [1]: for n in [7]:\n   ...:     print(n)"],
        ["x = 7", "from __future__ import annotations  # new\ndef f(a: Later): return a\nprint(f(x))"],
        ["3 + 4", "x = 1", "[].sort()", "8;", "print(_)"],
        ["3, 4", "sum(\n  _)", "print(_)"],
        ["for _ in [7]: pass", "8", "print(_)"],
        ["import otter, math\ngrader = otter.Notebook()", "grader.check('q1')", "print(7)", "grader.export(\n pdf=0)"],
        ["from client.api.notebook import Notebook\nok = Notebook('a.ok')", "_ = ok.grade('q1');", "print(7)"],
        ["from google.colab import drive\ndrive.mount('/content/drive')", "print(7)"],
        ["from IPython.display import display, Markdown", "display(Markdown('# A'))", "display(7)"],
        ["from IPython import display", "if True: display.clear_output(wait=True)", "display.HTML(str(print(7)))"],
        ["if 'colab' not in str(get_ipython()):\n    print(7)"],
        [{"source": "1 / 0", "metadata": {"tags": ["otter_ignore"]}}, "print(7)"],
    ],
)
def test_a_notebook_runs_as_in_ipython_without_it(cells, monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython", None)
    assert printed_by(*cells) == "7\n"


@pytest.mark.parametrize(
    ("cells", "error"),
    [
        (["from IPython.display import HTML", "HTML(str(1 / 0))"], ZeroDivisionError),
        (["from google.colab import files", "for name in files.upload(): pass"], ModuleNotFoundError),
        (["from google.colab import drive", "drive.mount('d')", "open('d/marks.csv')"], ModuleNotFoundError),
        (["ls\nx = 1"], NameError),
    ],
)
def test_what_would_fail_or_needs_a_tools_answer_is_not_dropped(cells, error):
    with pytest.raises(error):
        printed_by(*cells)


@pytest.mark.parametrize(
    ("cells", "place"),
    [
        (["if 1:\n    pass", "else:\n    pass", "x = 1"], (2, 1)),
        (["x = 1", "x = [1,", "2]"], (2, 1)),
        (["x = 1\nif x:", "x = 2"], (1, 2)),
        (["@staticmethod", "def f(): pass"], (1, 1)),
        (["pip install numpy\nimport numpy"], (1, 1)),
    ],
)
def test_each_cell_must_compile_by_itself(cells, place):
    code = program_of(notebook(*cells))
    assert line_places(code)[Program(code).failure.line] == place
