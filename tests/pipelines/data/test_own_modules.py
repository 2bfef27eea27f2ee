"""A student's several files are one submission, and the exercise supplies only what they were not asked to write."""

import io
import json
import zipfile

import pytest

from misstep.features.program.several_files import files_in
from misstep.pipelines.data.asked_files import named_as_asked
from misstep.pipelines.data.load import load, load_with_rows, stream
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.own_modules import imported_paths
from misstep.pipelines.data.problems import read_problems
from misstep.pipelines.data.writing import write_csv

SHOP, CART, OWN_CART = "from cart import size\n", "def size():\n    return 1\n", "def size():\n    return 2\n"


@pytest.fixture
def saved(save, tmp_path):
    def saved(folder, files):
        for name, code in files.items():
            save(code, f"{folder}{name}")
        return tmp_path / folder.partition("/")[0]

    return saved


@pytest.fixture
def options(saved):
    files = {"solution.py": SHOP, "cart.py": CART, "demo.py": "", "test_shop.py": "import cart, shop\n"}
    return ReadOptions(problems=saved("shop/", files))


def names_in(dataset):
    return [[file.name for file in files_in(code)] for code in dataset.column("code")]


@pytest.mark.parametrize("folder", ["ada/", "Ada L_1_assignsubmission_file/", "ada_12_3456_"])
@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"shop.py": SHOP, "cart.py": OWN_CART}, ["cart.py", "shop.py"]),
        ({"shop.py": "# only the tests import it", "cart.py": OWN_CART}, ["cart.py", "shop.py"]),
        ({"shop.py": "import tax", "tax.py": "import rate, shop", "rate.py": "if"}, ["rate.py", "tax.py", "shop.py"]),
        ({"main.py": "import statistics", "statistics.py": "x = 1"}, ["statistics.py", "main.py"]),
        ({"shop.py": SHOP, "cart.py": CART.replace("\n", "\r\n")}, [""]),
        ({"shop.py": SHOP}, [""]),
    ],
)
def test_a_hand_in_is_one_row(saved, options, folder, files, names):
    dataset = load(saved(f"class/{folder}", files), options, labelled=False)
    assert (names_in(dataset), dataset.why_unjudged(), dataset.skipped) == ([names], [""], {})


def test_packages_zips_and_spare_files(save, saved, options):
    package = {
        "shop.py": "from kit import a",
        "kit/__init__.py": "X = 1",
        "kit/a.py": "from . import b",
        "kit/b.py": "1",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, code in package.items():
            archive.writestr(f"work/{name}", code)
    save(packed.getvalue(), "class/ada.zip")
    dataset = load(saved("class/bo/", {"shop.py": SHOP, "scratch.py": "1"}), options, labelled=False)
    assert names_in(dataset) == [["kit/__init__.py", "kit/b.py", "kit/a.py", "shop.py"], [""]]
    assert "scratch.py" in " ".join(dataset.notes)


def test_a_file_that_canvas_has_numbered_keeps_its_name(saved, options):
    files = {"1001_shop-1.py": SHOP, "1002_cart.py": CART, "1003_cart-1.py": OWN_CART}
    [code] = load(saved("class/ada_12_", files), options, labelled=False).column("code")
    assert [file[:2] for file in files_in(code)] == [("cart.py", OWN_CART), ("shop.py", SHOP)]


def test_a_named_file_brings_its_modules(save, options):
    files = [save(SHOP, "ada/shop.py"), save(SHOP, "bo/shop.py"), save(OWN_CART, "ada/cart.py")]
    for named in (files, files[:2]):
        assert names_in(next(stream(named, options))) == [["cart.py", "shop.py"], [""]]


def test_a_classmates_file_with_a_librarys_name_is_no_module(saved):
    folder = saved("class/", {"lcm.py": "import random\nfrom math import gcd", "gcd.py": "", "random.py": ""})
    assert names_in(load(folder, labelled=False)) == [[""]] * 3


def test_the_modules_and_any_doubt_stay_with_a_row_that_is_written_back(saved, tmp_path, options):
    saved("class/ada@uni.org/", {"shop.py": SHOP, "cart.py": "#" * 1_000_000})
    dataset, rows = load_with_rows(saved("class/bo/", {"shop.py": SHOP, "cart.py": OWN_CART}), options)
    write_csv(tmp_path / "out.csv", rows)
    again = load(tmp_path / "out.csv", options, labelled=False)
    assert dataset.why_unjudged() == again.why_unjudged() and "cart.py was not read" in again.why_unjudged()[0]
    assert names_in(again) == [[""], ["cart.py", "shop.py"]]


def test_a_module_that_only_the_tests_name_is_not_replaced_in_silence(saved):
    problems = saved("shop/", {"solution.py": "", "cart.py": CART, "test_shop.py": "import cart, shop"})
    dataset = load(saved("class/ada/", {"shop.py": SHOP, "cart.py": OWN_CART}), ReadOptions(problems), labelled=False)
    assert "only the tests name" in dataset.why_unjudged()[0]


def test_a_code_state_of_several_files_is_one_submission(save):
    save(
        [["CodeStateID", "CodeStateSection", "Code"], ["1", "cart.py", CART], ["1", "till.py", SHOP]], "CodeStates.csv"
    )
    header = ["EventID", "EventType", "CodeStateID", "CodeStateSection"]
    dataset = load(save([header, ["e", "Submit", "1", "cart.py"]], "MainTable.csv"), labelled=False)
    assert names_in(dataset) == [["cart.py", "till.py"]]


@pytest.mark.parametrize(
    "files",
    [
        {"solution.py": SHOP, "cart.py": CART, "README.md": "Write `shop.py` and `cart.py`, using `tax.py`."},
        {"solution.py": SHOP, "cart.py": CART, "test_cart.py": "import cart"},
        {"solution/shop.py": SHOP, "solution/cart.py": CART, "starter/cart.py": "def size(): ..."},
    ],
)
@pytest.mark.parametrize("tests", [{}, {"test_shop.py": "import shop"}])
def test_an_asked_module_is_part_of_the_reference_and_is_not_supplied(saved, files, tests):
    [problem] = read_problems(saved("shop/", files | tests | {"tax.py": "RATE = 2"})).values()
    exercise = problem.exercise
    assert (exercise.modules, dict(exercise.files)) == (("cart.py",), {"tax.py": "RATE = 2"})
    assert [file.text for file in files_in(exercise.reference)] == [CART, SHOP]
    assert not problem.unit_tests or CART not in dict(problem.unit_tests.files).values()


def test_what_students_start_with_is_supplied_unless_the_solution_changes_it(saved):
    files = {"solution/run.py": SHOP, "solution/cart.py": CART, "starter/run.py": "pass", "starter/cart.py": CART}
    exercise = read_problems(saved("shop/", files | {"starter/stock.csv": "1"}))["shop"].exercise
    assert (exercise.reference, exercise.starter, exercise.modules) == (SHOP, "pass", ())
    assert dict(exercise.files) == {"cart.py": CART, "stock.csv": "1"}


@pytest.mark.parametrize(
    ("statement", "asked"),
    [
        ("Hand in these two files:\n\n- `a.py` (the class)\n- **b.py**\n\nWe give you c.py.", "ab"),
        ("Implement the class Cart in the module a.py. Then, in b.py, write a menu.", "ab"),
        ("Split the work into two files: a.py and b.py. Put g.py in the same folder. Test your c.py.", "abc"),
        ("a.py must define Cart. b.py has all that you need.", "a"),
        ("Write a.py, and b.py is given. Submit a.py and c.py (unchanged).", "a"),
        ("Write a program that uses b.py. Complete it by calling the functions in c.py. Do not change d.py.", ""),
    ],
)
def test_a_statement_says_what_to_write(statement, asked):
    assert named_as_asked(statement) == {f"{letter}.py" for letter in asked}


def test_every_way_to_import_is_seen():
    code = "import a as z, b.c; import d\nif x: from e import (f,  # g\n h as y)\nimport_module('i')\n# import j"
    assert {path for path in imported_paths(code) if "__" not in path} == {
        f"{name}.py" for name in ("a", "b", "b/c", "d", "e", "e/f", "e/h", "i")
    }


def test_unknown_keys_in_problems_are_named(save):
    def problems(**test):
        return save(json.dumps({"id": "q", "Hint": "", "tests": [{"expected": "", **test}]}), "problems.jsonl")

    [case] = read_problems(problems(args=["a b", 3], title="t"), notes := [])["q"].tests
    assert case.args == ("a b", "3") and "'Hint', 'title'" in notes[0]
    for test in ({"argv": []}, {"arg": []}, {"args": "a b"}):
        with pytest.raises(ValueError, match=f'"{next(iter(test))}"'):
            read_problems(problems(**test))
