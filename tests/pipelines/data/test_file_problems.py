"""Which exercise a file answers, and that every file which answers none is named."""

import json

import pytest

from misstep.pipelines.data.load import load
from misstep.pipelines.data.options import ReadOptions

DEPOSIT = 'pay = float(input("Yearly pay: "))\nprice = float(input("Price: "))\nprint("Months:", price / pay)\n'
REFERENCES = {
    "deposit": DEPOSIT,
    "hw02": "def fold(f): pass\ndef repeat(f): pass\ndef main(): pass",
    "ps1": "print(input('Price: '))",
    "bus": "print(1)",
    "buscard": "class Card: pass",
}


@pytest.fixture
def read(save, tmp_path):
    def read(files, references=REFERENCES):
        problems = "\n".join(json.dumps({"id": key, "reference": code}) for key, code in references.items())
        for name, code in files.items():
            save(code, f"class/{name}")
        return load(tmp_path / "class", ReadOptions(problems=save(problems, "problems.jsonl")), labelled=False)

    return read


def moodle(files):
    return {f"Student 1_7_assignsubmission_file/{name}": code for name, code in files.items()}


@pytest.mark.parametrize(
    ("name", "code", "problem"),
    [
        ("deposit_final.py", "", "deposit"),
        ("myDeposit2.py", "", "deposit"),
        ("HW-2 v3.py", "", "hw02"),
        ("bus_card.py", "", "buscard"),
        ("ps1b.py", DEPOSIT.replace("pay =", "salary ="), "deposit"),
        ("untitled.py", "def repeat(f)\n    return f", "hw02"),
        ("ps1b.py", "", ""),
        ("ps10.py", "", ""),
        ("business.py", "", ""),
        ("deposit_and_hw2.py", "", ""),
        ("deposit_final.py", "class Card: pass", ""),
        ("untitled.py", "def main():\n    input('Price: ')", ""),
    ],
)
def test_a_file_is_matched_only_where_that_is_clear(read, name, code, problem):
    dataset = read(moodle({name: code}))
    assert dataset.column("problem") == [problem]
    assert any(name in note for note in dataset.notes) == bool(problem)


@pytest.mark.parametrize(("other", "problems"), [("deposit.py", ["deposit", ""]), ("deposit_new.py", ["", ""])])
def test_a_guess_displaces_no_other_file(read, other, problems):
    assert read(moodle({other: "", "deposit_old.py": ""})).column("problem") == problems


def test_a_named_file_outranks_others_in_its_folder_and_a_pdf_is_named(read):
    dataset = read(moodle({"bus/bus.py": "", "bus/notes.py": "", "deposit.pdf": "", "bus/bus.pdf": ""}))
    said = " ".join(dataset.notes)
    assert dataset.row_count == 1 and "notes.py" in said and "deposit.pdf" in said and "bus.pdf" not in said


def test_a_notebook_of_another_nbgrader_assignment_answers_nothing(read):
    notebook = json.dumps({"nbformat": 4, "metadata": {}, "cells": []})
    dataset = read({f"submitted/s1/{one}/lab.ipynb": notebook for one in ("ps1", "ps2")}, {"ps1/lab": ""})
    assert [key in dataset.problems for key in dataset.column("problem")] == [True, False]


def test_only_the_submissions_in_a_kattis_package_are_read(save, tmp_path):
    for name in (
        "problem.yaml",
        "input_validators/validate.py",
        "submissions/accepted/a.py",
        "submissions/wrong/b.cpp",
    ):
        save("", f"hello/{name}")
    dataset = load(tmp_path / "hello", ReadOptions(problems=tmp_path / "hello"), labelled=False)
    assert [name[-4:] for name in dataset.column("id")] == ["a.py"]
    assert all(name in " ".join(dataset.notes) for name in ("validate.py", "b.cpp"))
