"""Courses whose programs have several modules, take arguments, or write files, from the folders to the labels."""

import csv
import json

import pytest

from misstep.features.families.dry_run import DryRun
from misstep.features.program.several_files import files_in, joined_files
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.pipelines import diagnose
from misstep.pipelines.data.load import load
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.places import line_places, with_places
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.table import label_table

CART = "def total(prices):\n    return sum(prices)\n"
SHOP = "from cart import total\n\ndef bill(prices):\n    return f'Pay {total(prices)}'\n"
UPPER = """import sys
with open(sys.argv[1]) as source, open(sys.argv[2], 'w') as target:
    target.write(source.read().upper())
print('done')
"""
SCRIPTS = {
    "right": (UPPER, "No error", "Passed"),
    "wrong": (UPPER.replace("upper", "title"), "LogicError", "Ab"),
    "elsewhere": (UPPER.replace("sys.argv[2]", "'mine.txt'"), "LogicError", "out.txt"),
    "crash": (UPPER.replace("[2]", "[3]"), "IndexError", "line 2"),
}
BY_SUBPROCESS = """import subprocess, sys
def test_upper(tmp_path):
    (tmp_path / 'in.txt').write_text('ab')
    subprocess.run([sys.executable, 'upper.py', tmp_path / 'in.txt', tmp_path / 'out.txt'], check=True)
    assert (tmp_path / 'out.txt').read_text() == 'AB'
"""
TEST = {"args": ["in.txt", "out.txt"], "files": {"in.txt": "ab"}, "expected": "done", "example": True}


def lay(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def labelled(data, problems, out):
    label_table(data, ReadOptions(problems), out, Labeller(workers=1))
    with out.open(encoding="utf-8", newline="") as table:
        return [(row["all_errortype2"], row["testOutcome"]) for row in csv.DictReader(table)]


def test_each_students_own_modules_are_judged(tmp_path):
    tests = {
        "test_cart.py": "import cart\ndef test_example():\n    assert cart.total([1, 2]) == 3",
        "test_shop.py": "from shop import bill\ndef test_bill():\n    assert bill([]) == 'Pay 0'",
    }
    problems = lay(tmp_path / "shop", {"solution.py": SHOP, "cart.py": CART, **tests})
    carts = {"a": CART, "b": CART.replace("sum", "len"), "c": CART.replace("sum", "max"), "d": CART.replace(":", "")}
    files = {f"{who}/cart.py": cart for who, cart in carts.items()} | {f"{who}/shop.py": SHOP for who in "abcde"}
    rows = labelled(lay(tmp_path / "class", files), problems, tmp_path / "out.csv")
    assert [label for label, _ in rows] == [
        "No error",
        "LogicError",
        "ValueError",
        "SyntaxError",
        "ModuleNotFoundError",
    ]
    assert 'File "cart.py", line 2' in rows[2][1] and 'File "cart.py", line 1' in rows[3][1]
    assert labelled(tmp_path / "out.csv", problems, tmp_path / "again.csv") == rows


def test_a_diagnosis_names_the_file(tmp_path, dry_run_model):
    folder = lay(tmp_path / "ada", {"cart.py": CART.replace("(prices)\n", "(price)\n"), "main.py": SHOP + "bill([1])"})
    dataset = load(folder, labelled=False)
    [found] = diagnose(dry_run_model, dataset)
    assert with_places(found.reason, line_places(*dataset.column("code"))).startswith("cart.py, line 2 ")


@pytest.mark.parametrize(
    "exercise",
    [
        {"problems.jsonl": json.dumps({"id": "upper", "reference": UPPER, "tests": [TEST]})},
        {"problems.jsonl": json.dumps({"id": "upper", "tests": [TEST | {"writes": {"out.txt": "AB\n"}}]})},
        {"solution.py": UPPER, "one.args": "in.txt out.txt", "in.txt": "ab"},
        {"test_upper.py": BY_SUBPROCESS},
    ],
)
def test_a_script_is_judged_by_the_file_that_it_writes(tmp_path, exercise):
    data = lay(tmp_path / "class", {f"{name}.py": code for name, (code, *_) in SCRIPTS.items()})
    rows = labelled(data, lay(tmp_path / "upper", exercise), tmp_path / "out.csv")
    for (label, outcome), name in zip(rows, sorted(SCRIPTS), strict=True):
        assert label == SCRIPTS[name][1] and SCRIPTS[name][2] in outcome


def test_a_file_that_the_task_does_not_name_is_the_references_own(tmp_path):
    reference = "open('cache.txt', 'w').write('x')\nopen('sum.txt', 'w').write(input())"
    problems = lay(tmp_path / "p", {"solution.py": reference, "README.md": "Save it in sum.txt.", "1.in": "7"})
    data = lay(tmp_path / "class", {"a.py": reference.partition("\n")[2], "b.py": reference.partition("\n")[0]})
    assert [label for label, _ in labelled(data, problems, tmp_path / "out.csv")] == ["No error", "LogicError"]


def test_a_dry_run_reaches_a_boundary_in_a_module():
    def program(comparison):
        rule = f"def passes(mark):\n    return mark {comparison} 47\n"
        return joined_files({"rule.py": rule, "main.py": "import rule\nprint(rule.passes(3 + int(input())))\n"})

    exercise = Exercise(reference=program(">="), examples=[Case("80", expected="True")])
    assert DryRun().measure(Submission(program(">"), exercise)).findings[0].case.stdin.strip() == "44"


def test_a_script_is_not_blamed_for_arguments_that_were_guessed():
    measured = DryRun().measure(Submission(UPPER))
    assert not measured.findings and "arguments" in measured.facts["gap"]


@pytest.mark.parametrize(
    ("main", "lacking"),
    [
        ("import cart\nprint(total([2]))", "from cart import total"),
        ("from cart import total\nprint(math.floor(total([2])))", "import math"),
    ],
)
def test_an_import_is_advised_in_the_file_that_lacks_it(dry_run_model, main, lacking):
    code = joined_files({"cart.py": f"import math\n{CART}", "shop.py": main})
    [found] = diagnose(dry_run_model, [Submission(code, Exercise(examples=[Case(expected="2")]))], "fix")
    assert f"add `{lacking}` at the top of shop.py" in found.reason
    assert files_in(found.fix)[-1].text == f"{lacking}\n{main}\n"
