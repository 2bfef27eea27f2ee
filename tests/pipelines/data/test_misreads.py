"""Inputs that could be misread without a word. Most are in tests/cases/files."""

import gzip
import subprocess
import sys
from datetime import date
from pathlib import Path

import openpyxl
import phpserialize
import pytest

from misstep.features.program.errors import InputError
from misstep.pipelines.data import limits
from misstep.pipelines.data.load import load, load_data, load_with_rows, stream
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.writing import write_csv

FILES = Path(__file__).parents[2] / "cases" / "files"
TRIPLE = "def triple(n):\n    return 3 * n\n"
PASS, NAME, LOGIC = "No Error", "Name Error", "Logic Error"


def test_outcomes_are_read_by_their_mark_and_any_traceback():
    path = FILES / "coderunner/attempts-outcomes.csv"
    dataset = load_data(path, labelled=False)
    assert dataset.column("label") == [PASS, "", "", NAME, NAME, "Syntax Error", PASS, ""]
    assert dataset.column("passed") == ["true", "", "false", "false", "false", "false", "true", ""]
    assert dataset.column("code")[6] == TRIPLE
    (batch,) = stream([path])
    assert (batch.row_count, batch.notes) == (7, ("Refused because the program is not in Python: 108.",))


@pytest.mark.parametrize(("quoted", "label"), [("for test in tests", ""), ("return 3 * n", "Syntax Error")])
def test_a_syntax_error_in_the_template_is_not_the_students(save, quoted, label):
    message = f'  File "__tester__.python3", line 9\n    {quoted}\n    ^\nSyntaxError: invalid syntax\n'
    outcome = phpserialize.dumps({"status": 2, "errormessage": message}).decode()
    assert load_data(save([["code", "testOutcome"], [TRIPLE, outcome]]), labelled=False).column("label") == [label]


def test_an_exports_time_is_its_timestamp():
    (batch,) = stream([FILES / "coderunner/attempts-dates-zh.csv"], ReadOptions(since=date(2025, 1, 1)))
    assert batch.column("time") == ["2025-03-03T10:15:00+00:00"]


@pytest.mark.parametrize(
    ("name", "code"), [("directory", TRIPLE), ("directory/MainTable.csv", TRIPLE), ("sections", "print(1 + 1)\n")]
)
def test_progsnaps_folders_and_sections(name, code):
    (batch,) = stream([FILES / "progsnap" / name])
    assert batch.column("code") == [code]


def test_progsnaps_execution_results():
    dataset = load_data(FILES / "progsnap/results", labelled=False)
    assert dataset.column("label") == [PASS, LOGIC, LOGIC, ""]
    assert dataset.column("passed") == ["true", "false", "false", "false"]


def test_progsnaps_traceback_names_the_error_and_a_mere_run_is_no_pass(save):
    header = ["EventType", "CodeStateID", "Code", "ExecutionResult", "ProgramErrorOutput"]
    runs = [["Run.Program", "1", "m", "Error", "NameError: name 'm'"], ["Run.Program", "2", "1", "Success", ""]]
    assert load_data(save([header, *runs]), labelled=False).column("label") == [NAME, ""]


@pytest.mark.parametrize("name", ["moodle.zip", "canvas.zip"])
def test_every_student_of_a_download_is_read(name):
    dataset = load_data(FILES / "downloads" / name, FILES / "downloads/bmi.jsonl", labelled=False)
    assert (dataset.column("problem"), dataset.skipped) == (["bmi"] * 15, {})
    assert len(set(dataset.column("student")) - {""}) == 15


@pytest.mark.parametrize(("name", "unread"), [("twoweeks", "week2/week2.csv"), ("tl2.zip", "submissions (1).csv")])
def test_a_table_that_is_not_read_is_named(name, unread):
    (batch,) = stream([FILES / "tables" / name])
    assert batch.row_count == 5
    assert f"not read: {unread}." in batch.notes[0]


@pytest.mark.parametrize("text", [None, "1,answer\n2,print(1)", "a,print(1)\nb,print(2)", "x = 1\nanswer\nx = 2"])
def test_a_table_with_no_header_is_refused(save, text):
    with pytest.raises(InputError, match="no header"):
        list(stream([save(text) if text else FILES / "tables/headerless.csv"]))


@pytest.mark.parametrize("header", ["all_errortype2", "label"])
def test_labels_that_say_only_error_are_refused(save, header):
    with pytest.raises(InputError, match=r"not which error.*misstep label"):
        load(save([["code", header], ["a", "no error"], ["b", "Error"]]))


def test_lab_groups_that_did_different_problems_are_not_problem_groups(save):
    path = save("student,Group,problem,code\ns1,Mon,q1,x\ns1,Mon,q2,x\ns2,Tue,q3,x\ns2,Tue,q4,x")
    dataset = load_data(path, labelled=False)
    assert not any(dataset.column("group"))
    assert "'Group'" in dataset.notes[0]
    assert all(load_data(path, labelled=False, columns={"group": "Group"}).column("group"))


def test_a_raw_outcome_under_any_header_is_not_copied(save, outcomes):
    _, own = load_with_rows(save([["code", "Ergebnis", "jobeapikey"], ["x", outcomes["passed"], "MADE-UP-KEY"]]))
    assert own.to_numpy().tolist() == [["x", "All tests passed", ""]]


def test_a_formula_with_no_stored_value_is_no_empty_program(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "code", "total"], ["a", "=B3", 1], ["b", "x", "=1+1"], ["c", None, 1], ["d", "=B3", 1]):
        book.active.append(row)
    book.active["B4"].number_format = "@"  # so that the empty cell is in the file
    book.save(path := tmp_path / "course.xlsx")
    dataset = load_data(path, labelled=False)
    assert dataset.column("code") == ["x", ""]
    assert dataset.notes[0].endswith(f"spreadsheet): {path} row 2, {path} row 5.")


def test_bytes_that_are_not_text_survive_a_written_table(save, tmp_path):
    save(b"print('\xc7\xf3', '\\udcc7', '\\\\n')", "class/ada.py")
    dataset, own = load_with_rows(tmp_path / "class")
    write_csv(out := tmp_path / "out.csv", own)
    assert load_data(out, labelled=False).column("code") == dataset.column("code")


def test_a_file_that_swells_out_of_proportion_is_refused(save, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_AT_ANY_RATIO", 1000)
    with pytest.raises(InputError, match="100 times its own size"):
        load(save(gzip.compress(b"code\n" + b"x" * 1_000_000), "small.csv.gz"))


def test_reading_a_program_imports_nothing_slow(save):
    script = (
        "import sys; from misstep.pipelines.data.load import stream; next(stream(sys.argv[1:])).submissions(); "
        "print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script, save("x", "a.py")], capture_output=True, text=True, check=True)
    slow = "pandas numpy openpyxl pyarrow nbformat yaml huggingface_hub charset_normalizer defusedxml"
    assert set(run.stdout.split()) & set(slow.split()) == set()


@pytest.mark.parametrize(
    ("header", "spellings", "pseudonym"),
    [
        ("student", ["Zoë Li", "Zoë\xa0Li", "Zoe\u0308 Li", "Zoë\u3000Li\u200b", "\u202aZoë  Li\u202c"], "person 1"),
        ("userId", ["s1234", "\ufeffs1234", "s12\xad34", "ｓ１２３４", "s1234\u202f"], "s1234"),
    ],
)
def test_a_name_is_one_student_however_it_is_encoded(save, header, spellings, pseudonym):
    problems = ["lab 1", "lab\xa01", "lab 1\u200b", "\u2060lab 1", "lab\u20091"]
    rows = [[header, "problem", "code"], *([*pair, "x"] for pair in zip(spellings, problems, strict=True))]
    dataset = load(save(rows), labelled=False)
    assert (set(dataset.column("student")), set(dataset.column("problem"))) == ({pseudonym}, {"lab 1"})
