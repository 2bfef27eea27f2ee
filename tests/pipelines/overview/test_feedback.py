import html
import json
import re
import zipfile

import pytest
from command import misstep

from misstep.features.engines.unit_tests import UnitTests
from misstep.features.program.submission import Exercise
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.overview.feedback import feedback_of, file_names
from misstep.pipelines.overview.shown_tests import files_of_example
from misstep.pipelines.report.overview import render_feedback

PRICES = {
    "id": "prices",
    "reference": "def price(item):\n    return {'tea': 2}.get(item, 86420)\n",
    "tests": [
        {"call": "print(price('tea'))", "expected": "2", "example": True},
        {"call": "print(price('quince'))", "expected": "86420"},
    ],
}
ON_HIDDEN_TEST = "def price(item):\n    if item == 'tea':\n        return 2\n    {}\n"


@pytest.fixture
def pages_of(course_of):
    def pages(rows, problems=(PRICES,)):
        return {
            page.student: text_of(render_feedback(page)) for page in feedback_of(course_of(rows, problems=problems))
        }

    return pages


def text_of(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2].rpartition("<script>")[0]))


def row(code, student="s1", **others):
    return {"student": student, "problem": "prices", "code": code, **others}


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("return {}[item]", "Line 4"),
        ("return int(item)", "Line 4"),
        ("raise ValueError(item)", "Line 4"),
        ("raise type(item, (Exception,), {})()", "Crashes"),
        ("return eval(item)", "Line 4"),
        ("return getattr([], item)", "Line 4"),
        ("return totl", "Line 4 uses totl"),
        ("return item + 1", "text"),
        ("return item", "Line 4"),
    ],
)
def test_a_hidden_test_gives_the_line_and_reason_but_none_of_its_values(pages_of, statement, said):
    page = pages_of([row(ON_HIDDEN_TEST.format(statement))])["s1"]
    assert said in page
    assert "not one of the examples" in page
    assert not re.search(r"quince|86420|\.get\(", page)


@pytest.mark.parametrize(
    "recorded",
    [
        "Test 2 failed\nExpected: 86420\nGot: quince",
        "Test 1 failed\nExpected: 86420\nGot: quince",  # the tests have been put in another order since
        "  File \"prog.py\", line 4, in price\n    return {}[item]\nKeyError: 'quince'",
    ],
)
def test_a_recorded_outcome_gives_no_value_away(pages_of, recorded):
    rows = [row(ON_HIDDEN_TEST.format("return {}[item]"), testOutcome=recorded)]
    for problems in ([PRICES], []):
        page = pages_of(rows, problems)["s1"]
        assert "1 to look at again" in page
        assert not re.search("quince|86420", page)


def test_an_example_is_shown_with_both_outputs(pages_of):
    page = pages_of([row("def price(item):\n    return 777")])["s1"]
    assert re.search(r"Example inputprice\('tea'\)\s*Expected2\s*Your output777", page)


def test_a_unit_tests_file_is_shown_only_if_it_is_the_examples_alone():
    example = "def test_example():\n    assert total('few.csv') == answers('all.json')[0]"
    hidden = "def test_many():\n    assert total('many.csv') == answers('all.json')[1]"
    files = (("all.json", "[3, 9]"), ("few.csv", "1,2"), ("many.csv", "4,5"), ("t.py", f"{example}\n{hidden}"))
    problem = Problem("total", Exercise(), unit_tests=UnitTests("total.py", ("t.py",), files))
    assert files_of_example(example, problem) == (("few.csv", "1,2"),)


def test_a_page_has_its_students_own_statement(pages_of):
    pages = pages_of([row("x = (", "s1", statement="Tea costs `2`."), row("x = (", "s2", statement="Tea costs `3`.")])
    assert "Tea costs 2." in pages["s1"] and "Tea costs 3." in pages["s2"] and "costs 2" not in pages["s2"]


def test_only_an_examples_own_input_files_are_shown(pages_of):
    problem = {
        "id": "prices",
        "statement": "Add up the numbers in sale.txt and rate.txt.",
        "files": {"rate.txt": "7", "kept.txt": "97531"},
        "tests": [
            {"files": {"sale.txt": "135"}, "args": ["-q", "a b"], "expected": "142", "example": True},
            {"files": {"sale.txt": "86420"}, "expected": "86427"},
        ],
    }
    pages = pages_of([row("open('kept.txt').close()\nprint(55)"), row("print(142)", "s2")], [problem])
    assert re.search(r"-q 'a b'.*rate.txt\s*7.*sale.txt\s*135.*Expected142", pages["s1"], re.DOTALL)
    assert not re.search("97531|8642", pages["s1"] + pages["s2"])


def test_a_page_has_its_students_latest_program_first_and_no_classmate(pages_of):
    rows = [
        row("newest = (", time="2024-03-02"),
        row("oldest = (", time="2024-03-01"),
        row("theirs = (", "s2", time="2024-03-01"),
    ]
    pages = pages_of(rows)
    assert pages["s1"].index("newest") < pages["s1"].index("Your 1 earlier attempt") < pages["s1"].index("oldest")
    assert not re.search("theirs|s2", pages["s1"])
    assert not re.search("est = |s1", pages["s2"])


def test_a_program_that_was_not_judged_says_so(pages_of):
    broken = 'O:32:"qtype_coderunner_testing_outcome":2:{s:6:"status";i:2;s:12:"errormessage";s:%d:"%s";}'
    message = '  File "prog.py", line 9\n    print(price(\nSyntaxError: invalid syntax'
    page = pages_of([row("def price(item):\n    return 1", testOutcome=broken % (len(message), message))])["s1"]
    assert "not judged: the platform or the question's template failed" in page
    assert "Error" not in page


def test_file_names_are_safe_and_distinct():
    names = file_names(
        ["Ana Sá", "ana sa", "Ana-Sá-2", "../../etc/passwd", "CON", "", "?", "李明", "é" * 400, "é" * 401]
    )
    assert names[:5] == [f"feedback-{stem}.html" for stem in ("Ana-Sá", "ana-sa-2", "Ana-Sá-2-2", "etc-passwd", "CON")]
    assert len(set(names)) == 10
    assert all(re.fullmatch(r"[\w-]+\.html", name) and len(name.encode()) < 200 for name in names)


def test_a_moodle_zip_of_notebooks_gives_each_namesake_a_page_with_the_cell(tmp_path):
    (tmp_path / "problems.jsonl").write_text(json.dumps(PRICES))
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for number, name in ((101, "totl"), (102, "summ")):
            sources = ["x = '<script>alert(1)</script>'", f"def price(item):\n    return {name}"]
            cells = [{"cell_type": "code", "source": source, "metadata": {}, "outputs": []} for source in sources]
            notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
            archive.writestr(f"Ana Silva_{number}_assignsubmission_file_/prices.ipynb", json.dumps(notebook))
    command = ["overview", tmp_path / "class.zip", "--problems", tmp_path / "problems.jsonl"]
    done = misstep(*command, "--feedback", tmp_path / "pages")
    assert done.returncode == 0, done.stderr
    first, second = sorted((tmp_path / "pages").iterdir())
    assert (first.name, second.name) == ("feedback-Ana-Silva-101.html", "feedback-Ana-Silva-102.html")
    page = first.read_text(encoding="utf-8")
    assert "Cell 2, line 2 uses totl" in text_of(page)
    assert page.count("<script") == 1
    assert "summ<" not in page

    again = misstep(*command, "--feedback", tmp_path / "pages")
    assert again.returncode == 0 and "No page changed" in again.stderr
    among = misstep(*command, "--feedback", tmp_path / "new", "--out", tmp_path / "new" / "class.html")
    assert among.returncode and "among the students' pages" in among.stderr
    assert not (tmp_path / "new").exists()
