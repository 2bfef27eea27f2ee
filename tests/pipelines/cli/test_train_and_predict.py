import csv
import importlib.metadata
import io
import json
import subprocess
from pathlib import Path

import pytest
from command import COMMAND, misstep
from small_course import READ, course

pytestmark = pytest.mark.xdist_group("train and predict")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    table = course()
    table.loc[0, "all_errortype2"] = table.loc[0, "testOutcome"] = ""
    table.to_csv(folder / "course.csv", index=False)
    done = misstep("train", "course.csv", "--model", "model.joblib", cwd=folder)
    assert "dry-run evidence, trained on 251 rows" in done.stdout
    assert "Left out 1 row: no label" in done.stderr
    return folder


def predict(folder, *arguments, **options):
    return misstep("predict", *arguments, "--model", "model.joblib", cwd=folder, **options)


def test_jsonl_follows_the_contract(folder):
    rows = [json.loads(line) for line in predict(folder, "course.csv", "--format", "jsonl").stdout.splitlines()]
    assert [row["id"] for row in rows] == list(course()["attemptstepid"])
    assert rows[0]["errors"] == []
    misspelt = rows[4]
    assert 0.5 < misspelt.pop("confidence") <= 1
    assert misspelt.pop("entropy") > 0
    assert misspelt.pop("cell") is misspelt.pop("file") is None
    assert "answr" in misspelt.pop("reason")
    probabilities = misspelt.pop("probabilities")
    assert (len(probabilities), max(probabilities, key=probabilities.get)) == (14, "Name Error")
    assert misspelt.pop("case")["stdin"].strip().isdecimal()
    assert "`answr`" in misspelt.pop("happened")
    assert misspelt.pop("change")["instruction"] == "write `print(answer)`"
    assert misspelt == {
        "id": "s4",
        "evidence": "dry-run",
        "task_a": "Error",
        "task_b": "Explicit Error",
        "task_c": "Name Error",
        "unsure": False,
        "line": 3,
        "errors": ["Name Error"],
        "ran": "monty",
        "cause": "misspelt-name",
        "actual": "",
        "fix": None,
        "exception": "NameError",
    }


def test_the_terminal_view_marks_the_line_and_defuses_the_code(folder):
    (folder / "homework.py").write_text("# \x1b[2J 总 [bold]\nprint(total)\n", encoding="utf-8")
    shown = predict(folder, "homework.py", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert shown.startswith("homework.py: Name Error")
    assert ">   2 | print(total)" in shown
    assert r"# \x1b[2J \u603b [bold]" in shown


def test_a_reference_shows_a_logic_error_in_a_program_on_stdin(folder):
    (folder / "right.py").write_text(f"{READ}print(n * 2)")
    shown = predict(folder, "-", "--reference", "right.py", stdin=f"{READ}print(n * 2 + 1)").stdout
    assert shown.startswith("-: Logic Error")
    assert "expected" in shown


def test_exercises_that_cannot_check_answers_are_counted(folder, tmp_path):
    problems = [
        {"id": "broken", "reference": "print(1"},
        {"id": "hidden", "tests": [{"expected": "1"}]},
        {"id": "fine", "reference": "print(1)"},
    ]
    (tmp_path / "problems.jsonl").write_text("\n".join(map(json.dumps, problems)))
    (tmp_path / "submissions.csv").write_text("problem,code\nbroken,x\nhidden,x\nhidden,y\nfine,x")
    broken, hidden = predict(folder, tmp_path).stderr.splitlines()[-2:]
    assert "the reference does not compile" in broken and broken.endswith(": 1.")
    assert "no reference or example" in hidden and hidden.endswith(": 2.")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_is_named(folder):
    with Path("/dev/full").open("w") as full:
        command = [COMMAND, "predict", "-", "--model", "model.joblib"]
        done = subprocess.run(command, cwd=folder, input="x", stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].startswith("Cannot write the results (No space left")


def test_the_version():
    assert misstep("--version").stdout == f"misstep {importlib.metadata.version('misstep')}\n"


def test_csv_cells_cannot_be_formulas(folder):
    (folder / "=1+1.py").write_text("print(x)")
    assert predict(folder, "=1+1.py", "--out", "out.csv").stdout == ""
    [row] = csv.DictReader(io.StringIO((folder / "out.csv").read_text(encoding="utf-8")))
    assert (row["id"], row["task_c"]) == ("'=1+1.py", "Name Error")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train absent.csv --model model.joblib", "absent.csv"),
        ("train course.csv --model course.csv", "would be overwritten"),
        ("train absent.csv --model new/model.joblib", "absent.csv"),
        ("train course.csv --model course.csv/model.joblib", "Cannot write to course.csv"),
        pytest.param(f"train course.csv --model {'m' * 300}", "Cannot write mmm", id="long name"),
        ("predict . --model model.joblib --out results.xlsx", "Cannot tell a format from results.xlsx"),
        ("predict course.csv --model course.csv", "course.csv is damaged or is no model"),
        ("predict course.csv --model model.joblib --out .", "is a folder"),
        ("predict course.csv --model model.joblib --reference absent.py", "absent.py is no .py file"),
    ],
)
def test_bad_input_gets_one_sentence_and_nothing_is_lost(folder, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    done = misstep(*arguments.split(), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
