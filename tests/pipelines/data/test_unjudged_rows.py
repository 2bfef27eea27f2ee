"""Work that misstep cannot run as the course does gets a reason, and no verdict."""

import json

import pytest

from misstep.pipelines.data.load import load, load_with_rows, stream
from misstep.pipelines.data.notebooks import IGNORES_TESTS
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.problems import read_reference, with_reference_in_every_row
from misstep.pipelines.data.tryouts import without_tryouts
from misstep.pipelines.data.writing import write_csv

SHOP, CART, WRONG_CART = "from cart import size\n", "def size():\n    return 1\n", "def size():\n    return 2\n"
REPLACED = "the student's own cart.py would be replaced by the exercise's, as a program is run alone"
EVENS = "def evens(n):\n    return list(range(2, n, 2))\n"


@pytest.fixture
def options(save, tmp_path):
    files = {"solution.py": SHOP, "cart.py": CART, "demo.py": "", "test_shop.py": "import cart, shop\n"}
    for name, code in files.items():
        save(code, f"shop/{name}")
    return ReadOptions(problems=tmp_path / "shop")


@pytest.mark.parametrize("folder", ["ada/", "Ada L_1_assignsubmission_file/", "ada_12_3456_"])
@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"shop.py": SHOP, "cart.py": WRONG_CART}, REPLACED),
        ({"shop.py": "# only the tests import it", "cart.py": WRONG_CART}, REPLACED),
        ({"shop.py": "import tax", "tax.py": ""}, "it imports the student's own tax.py, and a program is run alone"),
        ({"shop.py": SHOP, "cart.py": CART.replace("\n", "\r\n")}, ""),
        ({"shop.py": SHOP + "if", "cart.py": WRONG_CART}, ""),
        ({"shop.py": SHOP}, ""),
    ],
)
def test_a_students_second_module_is_never_replaced_in_silence(save, tmp_path, options, folder, files, reason):
    for name, code in files.items():
        save(code, f"class/{folder}{name}")
    dataset = load(tmp_path / "class", options, labelled=False)
    assert (dataset.column("code"), dataset.why_unjudged()) == ([files["shop.py"]], [reason])


def test_files_that_are_named_one_by_one_are_all_read(save, options):
    files = [save(SHOP, "ada/shop.py"), save(SHOP, "bo/shop.py"), save(WRONG_CART, "ada/cart.py")]
    [batch] = stream(files, options)
    assert (batch.column("id"), batch.why_unjudged()) == (list(map(str, files)), [REPLACED, "", ""])


def test_a_name_alike_is_no_module(save, tmp_path):
    for name, code in {"lcm.py": "import random\nfrom math import gcd", "gcd.py": "", "random.py": ""}.items():
        save(code, f"class/{name}")
    assert load(tmp_path / "class", labelled=False).why_unjudged() == ["", "", ""]


def test_the_reason_stays_with_a_row_that_is_written_back_or_loses_its_address(save, tmp_path, options):
    for name, code in {"ada@uni.org/shop.py": SHOP, "ada@uni.org/cart.py": WRONG_CART, "bo/shop.py": SHOP}.items():
        save(code, f"class/{name}")
    dataset, rows = load_with_rows(tmp_path / "class", options)
    write_csv(tmp_path / "out.csv", rows)
    again = load(tmp_path / "out.csv", options, labelled=False)
    assert dataset.why_unjudged() == again.why_unjudged() == [REPLACED, ""]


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
