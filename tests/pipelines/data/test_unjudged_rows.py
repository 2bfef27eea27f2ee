"""Work that misstep cannot run as the course does gets a reason, and no verdict."""

import json

import pytest

from misstep.pipelines.data.load import load, stream
from misstep.pipelines.data.notebooks import IGNORES_TESTS
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.problems import read_reference, with_reference_in_every_row
from misstep.pipelines.data.tryouts import without_tryouts

EVENS = "def evens(n):\n    return list(range(2, n, 2))\n"


def test_nbgraders_source_notebook_judges_nothing(save):
    sources = {"solution": EVENS, "grade": "assert evens(3) == [2]"}
    cells = [{"cell_type": "code", "source": s, "metadata": {"nbgrader": {mark: True}}} for mark, s in sources.items()]
    source = save(json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}), "ex/solution.ipynb")
    answer = save(EVENS, "ada.py")
    for options in (ReadOptions(reference=source), ReadOptions(problems=source.parent)):
        assert load(answer, options, labelled=False).why_unjudged() == [IGNORES_TESTS]
    [batch] = stream([answer])
    assert with_reference_in_every_row(batch, read_reference(source, None)).why_unjudged() == [IGNORES_TESTS]


@pytest.mark.parametrize(
    "tryout", ["evens(3)", "print('evens:', evens(3))", "x = evens(3)\nx[0]", "if __name__ == '__main__':\n  evens(3)"]
)
def test_a_references_tryout_is_not_part_of_the_task(tryout):
    assert without_tryouts(f"N = 3\n{EVENS}{tryout}").replace("pass", "").strip() == f"N = 3\n{EVENS}".strip()


@pytest.mark.parametrize(
    "rest", ["print(evens(int(input())))", "def main():\n  print(evens(3))\nmain()", "print('no call')"]
)
def test_a_script_is_no_tryout(rest):
    assert without_tryouts(EVENS + rest) == EVENS + rest
