"""Notebooks in a download, through the installed command."""

import csv
import html
import json
import zipfile

from command import misstep

SOLUTION = "def bmi(weight, height):\n    return round(weight / height**2, 1)\n"
TESTS = """from bmi import bmi

def test_example():
    assert bmi(80, 2) == 20.0

def test_is_rounded():
    assert bmi(73.25, 1.75) == 23.9
"""
CLASS = {
    "Ada Quill": ("No error", SOLUTION),
    "Ben Okoro": ("LogicError", "def bmi(weight, height):\n    return weight / height**2"),
    "Cleo Varga": ("NameError", "def bmi(weight, height):\n    return round(weight / heigth**2, 1)"),
    "Dev Rao": ("SyntaxError", "def bmi(weight, height)\n    return 0"),
}


def notebook(code):
    cells = [{"cell_type": "code", "metadata": {}, "source": text} for text in ("%matplotlib inline", code)]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})


def test_notebooks_in_a_moodle_zip_reach_labels_an_overview_and_feedback(tmp_path, static_model):
    (tmp_path / "solution.py").write_text(SOLUTION)
    (tmp_path / "test_bmi.py").write_text(TESTS)
    static_model.save(tmp_path / "model.joblib")
    with zipfile.ZipFile(tmp_path / "moodle.zip", "w") as download:
        for number, (name, (_, code)) in enumerate(CLASS.items(), 101):
            download.writestr(f"{name}_{number}_assignsubmission_file/Untitled{number}.ipynb", notebook(code))
    course = ("moodle.zip", "--problems", "test_bmi.py", "--reference", "solution.py")

    labelling = misstep("label", *course, "--out", "labelled.csv", cwd=tmp_path)
    assert labelling.returncode == 0, labelling.stderr
    with (tmp_path / "labelled.csv").open(newline="") as file:
        assert [row["all_errortype2"] for row in csv.DictReader(file)] == [label for label, _ in CLASS.values()]

    outputs = ("--out", "class.html", "--feedback", "pages", "--model", "model.joblib")
    overview = misstep("overview", *course, *outputs, cwd=tmp_path)
    assert overview.returncode == 0, overview.stderr
    page = html.unescape((tmp_path / "class.html").read_text())
    assert "test_bmi.py::test_is_rounded" in page and "assert bmi(73.25, 1.75) == 23.9" in page
    ada, ben, cleo, dev = (html.unescape(path.read_text()) for path in sorted((tmp_path / "pages").iterdir()))
    assert "Error" not in ada and "Wrong answer" in ben and "NameError" in cleo and "SyntaxError" in dev
    assert "cell 2, line 2" in cleo.lower()
    assert not any(hidden in own for own in (ada, ben, cleo, dev) for hidden in ("73.25", "23.9", "test_is_rounded"))
