"""Bulk downloads of assignments. Every file here is made up."""

import io
import json
import zipfile

import pytest

from misstep.pipelines.data import limits
from misstep.pipelines.data.load import load, load_with_rows
from misstep.pipelines.data.options import ReadOptions

TESTS = "from bmi import bmi\n\ndef test_bmi():\n    assert bmi(4, 2) == 1\n"
NOTEBOOK = json.dumps(
    {"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "metadata": {}, "source": "n = 1"}]}
)


def zipped(files):
    with zipfile.ZipFile(raw := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return raw.getvalue()


@pytest.fixture(params=["folder", "zip"])
def read(request, save, tmp_path):
    """Saves files as a folder or as a zip, and reads them with problems of these ids."""

    def read(files, *problems):
        path = save(zipped(files), "download.zip") if request.param == "zip" else tmp_path / "download"
        for name, content in files.items():
            save(content, f"download/{name}")
        listed = save("\n".join(json.dumps({"id": key}) for key in problems), "p.jsonl") if problems else None
        return load(path, ReadOptions(problems=listed, names=True), labelled=False)

    return read


def rows(dataset, *columns):
    students = [dataset.names.get(student) for student in dataset.column("student")]
    return sorted(zip(students, *map(dataset.column, columns), strict=True))


def test_moodle_in_folders_or_flat_with_namesakes(read):
    files = {
        "Bo Li_11_assignsubmission_file/Q1.py": "a",
        "Bo Li_11_assignsubmission_file/q2 (1).py.txt": "b",
        "Bo Li_12_assignsubmission_file_q1.py": "c",
        "Ada Quill_13_assignsubmission_file_/work.zip": zipped({"q2/main.py": "d", "__MACOSX/._main.py": ""}),
    }
    dataset = read(files, "q1", "q2")
    expected = [("Ada Quill", "d", "q2"), ("Bo Li", "a", "q1"), ("Bo Li", "b", "q2"), ("Bo Li", "c", "q1")]
    assert rows(dataset, "code", "problem") == expected
    assert len(set(dataset.column("student"))) == 3


def test_canvas_late_anonymous_and_sent_again(read):
    files = {"quillada_LATE_71_9001_q1-1.py": "a", "libo_72_9002_q_2.py": "b", "LATE_anon_x7Kq2_9003_q1.py": "c"}
    expected = [("anon_x7Kq2", "c", "q1"), ("libo", "b", "q_2"), ("quillada", "a", "q1")]
    assert rows(read(files, "q1", "q_2"), "code", "problem") == expected


def test_a_name_that_only_looks_like_canvas(read):
    dataset = read({"lab_1_2024_final.py": "a", "ada.py": "b", "bo.py": "c"})
    assert (dataset.column("student"), dataset.skipped) == (["", "", ""], {})


def test_blackboard_gives_times_and_titles(read):
    files = {
        "Lab_3_a_quill_attempt_2025-03-01-09-30-00.txt": "Name: Ada Quill (a_quill)\nAssignment: Lab_3\n",
        "Lab_3_a_quill_attempt_2025-03-01-09-30-00_my_work.py": "a",
        "Lab_3_b_quill_attempt_2025-03-02-10-00-00_x.py": "b",
        "Lab_3_cjones_attempt_2025-03-03-11-00-00_x.py": "c",
    }
    assert rows(read(files), "time", "problem") == [
        ("Ada Quill", "2025-03-01T09:30:00", "Lab_3"),
        ("b_quill", "2025-03-02T10:00:00", "Lab_3"),
        ("cjones", "2025-03-03T11:00:00", "Lab_3"),
    ]


def test_gradescope_names_come_from_its_metadata(read):
    metadata = (
        "---\nsubmission_51:\n  :submitters:\n  - :name: Ada Quill\n    :sid: '7'\n    :email: aq@example.org\n"
        "  :created_at: 2025-03-01 09:30:00.123456000 -08:00\n  :results: !ruby/hash:Anything\n    score: 1.0\n"
    )
    files = {"submission_metadata.yml": metadata, "submission_51/x.py": "a", "submission_52/x.py": "b"}
    dataset = read({f"assignment_9_export/{name}": text for name, text in files.items()}, "q1")
    assert rows(dataset, "time", "problem") == [
        ("Ada Quill", "2025-03-01T09:30:00-08:00", "q1"),
        ("submission_52", "", "q1"),
    ]


def test_of_an_nbgrader_course_only_what_was_submitted_is_read(read):
    files = {f"{folder}/ps1/q1.ipynb": NOTEBOOK for folder in ("source", "release", "autograded/ada", "submitted/ada")}
    files["submitted/ada/ps1/timestamp.txt"] = "2025-03-01 09:30:00.948203 UTC"
    assert rows(read(files), "time", "problem") == [("ada", "2025-03-01T09:30:00+00:00", "ps1/q1")]
    assert read(files, "q1", "q2").column("problem") == ["q1"]


@pytest.mark.parametrize("mark", [".git/HEAD", "README.md"])
def test_clones_hold_the_teachers_tests(read, mark):
    each = {mark: "", "tests/test_bmi.py": TESTS, "conftest.py": "", "bmi.py": "a", "scratch.py": "b"}
    dataset = read({f"lab3-{who}/{name}": text for who in ("ada", "al-li") for name, text in each.items()}, "bmi")
    assert rows(dataset, "code", "problem") == [("ada", "a", "bmi"), ("al-li", "a", "bmi")]
    assert dataset.skipped["it holds tests, and is no submission"] == 2


def test_an_answer_to_a_test_is_no_test_file(read):
    assert read({"Bo Li_1_assignsubmission_file/test_1.py": "print(1)"}).column("code") == ["print(1)"]


def test_with_one_problem_the_classs_usual_file_is_the_answer(read):
    files = {"A_1_assignsubmission_file_lab.py": "a", "B_2_assignsubmission_file_lab.py": "b"}
    dataset = read(files | {"B_2_assignsubmission_file_old.py": "c", "C_3_assignsubmission_file_mine.py": "d"}, "q1")
    assert dataset.column("code") == ["a", "b", "d"]


def test_every_student_without_a_usable_program_is_named(read, monkeypatch):
    monkeypatch.setattr(limits, "OWN_FILE_BYTES", 1000)
    files = {f"Pdf{number}_{number}_assignsubmission_file/lab.pdf": "" for number in range(25)}
    files |= {
        "Fine_31_assignsubmission_file/lab.py": "a",
        "Text_32_assignsubmission_onlinetext/onlinetext.html": "",
        "Torn_33_assignsubmission_file/lab.zip": "no zip",
        "Broken_34_assignsubmission_file/lab.ipynb": "{",
        "Nested_36_assignsubmission_file/lab.zip": zipped({"again.zip": zipped({"lab.py": "b"})}),
        "Huge_37_assignsubmission_file/lab.zip": zipped({"lab.py": "#" * 900_000}),
    }
    dataset = read(files, "q1")
    assert dataset.column("code") == ["a"]
    students = [name.partition("_")[0] for name in files if not name.startswith("Fine")]
    assert [name for name in students if f"{name}_" not in " ".join(dataset.notes)] == []


def test_a_table_outranks_the_teachers_notebook_beside_it(read):
    dataset = read({"week.csv": "code\nx", "analysis.ipynb": NOTEBOOK})
    assert dataset.column("code") == ["x"]
    assert dataset.notes == ("Programs and notebooks beside the table were not read: 1.",)


def test_the_rows_to_write_back_know_their_student_and_problem(save):
    options = ReadOptions(problems=save('{"id": "q1"}', "p.jsonl"))
    _, own = load_with_rows(save(zipped({"Bo Li_1_assignsubmission_file/x.py": "a"}), "class.zip"), options)
    assert own[["code", "questionId", "student"]].to_numpy().tolist() == [["a", "q1", "person 1"]]


def test_only_moodles_number_tells_apart_names_that_look_alike(read):
    places = ["a/Bo Li_1", "b/Bo\xa0Li_2", "a/Al Wu_3", "a/Al\xa0Wu_4"]
    dataset = read({f"{place}_assignsubmission_file/x.py": place for place in places})
    students = dict(zip(dataset.column("code"), dataset.column("student"), strict=True))
    assert [students[places[0]] == students[places[1]], students[places[2]] == students[places[3]]] == [True, False]
