import csv
import json
import os
import signal
import subprocess
import sysconfig
import time
from pathlib import Path

import psutil
import pytest
from command import misstep

from misstep.features.engines.choice import EngineChoice
from misstep.features.program.errors import InputError
from misstep.pipelines.data.load import load
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.table import label_table

RIGHT = "print(int(input()) * 2)"


class Course:
    def __init__(self, folder):
        self.folder = folder
        self.data, self.problems, self.out = (folder / name for name in ("rows.csv", "problems.jsonl", "out.csv"))
        self.journal = folder / ".out.csv.journal"
        self.arguments = ("label", self.data, "--problems", self.problems, "--out", self.out)
        self.set_tests("4")
        self.submit(RIGHT)

    def set_tests(self, expected):
        double = {"id": "double", "tests": [{"stdin": "2\n", "expected": expected, "example": True}]}
        broken = {**double, "id": "broken", "prelude": "import not_installed"}
        self.problems.write_text("\n".join(map(json.dumps, (double, broken, {"id": "essay", "tests": []}))))

    def submit(self, *codes):
        self.write([["questionId", "studentAnswer"], *(["double", code] for code in codes)])

    def write(self, rows):
        with self.data.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)

    def label(self, data=None, out=None, **settings):
        judge = Labeller(workers=1, **settings)
        return label_table(data or self.data, ReadOptions(problems=self.problems), out or self.out, judge)

    def column(self, name):
        with self.out.open(encoding="utf-8", newline="") as file:
            return [row[name] for row in csv.DictReader(file)]


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.fixture
def judged(monkeypatch):
    """The programs that really reach the judge."""
    codes, run_each = [], Labeller.run_each

    def recording(self, pairs):
        pairs = list(pairs)
        codes.extend(code for code, _ in pairs)
        return run_each(self, pairs)

    monkeypatch.setattr(Labeller, "run_each", recording)
    return codes


def test_every_row_and_column_is_written_with_its_label(course):
    codes = [RIGHT, "print(5)\r\n", "None", "", "=1+1", "1 / 0", "class NoError(Exception): pass\nraise NoError"]
    rows = [["double", code, f"00{number}", "stale"] for number, code in enumerate(codes)]
    rows += [["essay", RIGHT, "NA", "stale"], ["lost", RIGHT, "备注", "stale"]]
    course.write([["questionId", "studentAnswer", "remark", "testOutcome"], *rows])
    done = misstep(*course.arguments)
    assert done.returncode == 0
    assert "Labelled 7 of 9 rows" in done.stdout
    assert "has no tests: 1" in done.stderr
    assert "no problem matches the row: 1" in done.stderr
    logic = ["LogicError"] * 3
    assert course.column("all_errortype2") == [
        "No error",
        *logic,
        "SyntaxError",
        "ZeroDivisionError",
        "Exception",
        "",
        "",
    ]
    assert course.column("error_category") == ["no_error", *["error"] * 6, "", ""]
    assert course.column("testOutcome")[:2] == ["Passed all tests", "Test 1 failed\nExpected: 4\nGot: 5"]
    assert course.column("testOutcome")[-2:] == ["stale", "stale"]
    assert course.column("remark") == [row[2] for row in rows]
    assert course.column("studentAnswer")[4] == "'=1+1"
    assert not course.journal.exists()
    read_back = load(course.out).frame
    assert read_back["code"].tolist() == codes
    assert read_back["label"].tolist()[-3:] == ["Syntax Error", "Other Errors", "Other Errors"]


def test_a_folder_of_programs_keeps_its_problems(course):
    folder = course.folder / "handed in" / "double"
    folder.mkdir(parents=True)
    (folder / "a.py").write_text(RIGHT)
    course.label(folder.parent)
    assert (course.column("questionId"), course.column("all_errortype2")) == (["double"], ["No error"])


@pytest.mark.parametrize(("reference", "warnings"), [(RIGHT, 0), ("print(5)", 1)])
def test_a_reference_that_fails_its_own_tests_is_named(course, reference, warnings):
    problem = {"id": "double", "reference": reference, "tests": [{"stdin": "2", "expected": "4"}]}
    course.problems.write_text(json.dumps(problem))
    summary = course.label()
    assert summary.labels == {"No Error": 1}
    assert summary.notes == ("References that fail their own tests, which may be wrong: 'double'.",) * warnings


def test_repeats_are_judged_once(course, judged):
    course.submit(RIGHT, "x", RIGHT, RIGHT)
    assert course.label().labels == {"No Error": 3, "Name Error": 1}
    assert judged == [RIGHT, "x"]


def test_the_journal_serves_only_the_same_code_tests_and_settings(course, judged):
    course.write([["questionId", "studentAnswer"], ["double", RIGHT], ["broken", "pass"]])

    def judged_by(**settings):
        judged.clear()
        course.label(**settings)
        return judged

    assert judged_by() == [RIGHT, "pass"]
    assert course.column("all_errortype2") == ["No error", ""]
    with course.journal.open("ab") as journal:
        journal.write(b'\n["cut sh\xe4')
    assert judged_by() == ["pass"]
    assert judged_by(time_limit=3) == [RIGHT, "pass"]
    assert judged_by(time_limit=3) == ["pass"]
    course.set_tests("5")
    assert judged_by() == [RIGHT, "pass"]
    assert course.column("all_errortype2") == ["LogicError", ""]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("number", "flags"),
    [("SIGINT", []), ("SIGKILL", []), ("SIGKILL", ["--trusted"])],
    ids=["ctrl-c", "kill", "trusted"],
)
def test_an_interruption_loses_nothing_and_leaves_nothing(course, judged, number, flags):
    course.submit(RIGHT, "x", "import time\ntime.sleep(600)")
    course.out.write_text("earlier labels")
    scratch = course.folder / "scratch"
    scratch.mkdir()
    command = [Path(sysconfig.get_path("scripts"), "misstep"), *course.arguments, *flags]
    processes = 2 if flags else 1 if EngineChoice().why_no_cpython() else 3
    with psutil.Popen(
        [*command, "--workers", "1", "--time-limit", "60"],
        env={**os.environ, "TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as running:
        try:
            eventually(lambda: course.journal.exists() and course.journal.read_text().count("\n") == 2)
            eventually(lambda: len(running.children(recursive=True)) == processes)
            started = running.children(recursive=True)
        finally:
            running.send_signal(getattr(signal, number))
        said = running.communicate()[1]
    eventually(lambda: all(map(is_gone, started)))
    if number == "SIGINT":
        assert running.returncode == 130
        assert b"run the same command again" in said
    assert not list(scratch.iterdir())
    assert course.out.read_text() == "earlier labels"
    course.submit(RIGHT, "x", "print(3)")
    course.label(time_limit=60.0, trusted=bool(flags))
    assert judged == ["print(3)"]
    assert course.column("all_errortype2") == ["No error", "NameError", "LogicError"]


def test_bad_input_is_named_and_nothing_is_written(course):
    before = set(course.folder.iterdir())
    for out, message in ((course.data, "is one of the inputs"), (course.folder / "a.xlsx", r"\.csv file")):
        with pytest.raises(InputError, match=message):
            course.label(out=out)
    with pytest.raises(InputError, match="Cannot write"):
        course.label(out=course.data / "out.csv")
    with pytest.raises(InputError, match="--problems"):
        label_table(course.data, ReadOptions(), course.out, Labeller(workers=1))
    for problem, message in (("other", "names one of the problems 'double'"), ("essay", "has no tests")):
        course.write([["questionId", "studentAnswer"], [problem, RIGHT]])
        with pytest.raises(InputError, match=message):
            course.label()
    assert set(course.folder.iterdir()) == before


@pytest.mark.parametrize("settings", [{"time_limit": 0}, {"time_limit": float("nan")}, {"workers": 0}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError, match="give"):
        Labeller(**settings)


@pytest.mark.skipif(os.name != "posix", reason="the judge needs fork")
def test_without_a_sandbox_only_trusted_code_runs_natively(course, monkeypatch):
    monkeypatch.setenv("PATH", str(course.folder))
    monkeypatch.setattr("misstep.features.engines.choice._cpython_obstacles", {})
    with pytest.raises(InputError, match=r"(install bubblewrap|needs Linux).*--trusted"):
        course.label(engine="cpython")
    assert not course.out.exists()
    assert course.label(engine="wasm").labels == course.label(trusted=True).labels == {"No Error": 1}


def test_a_sandbox_that_will_not_start_labels_nobody(course, monkeypatch):
    mock = course.folder / "bwrap"
    mock.write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
    mock.chmod(0o755)
    monkeypatch.setenv("PATH", str(course.folder))
    monkeypatch.setattr("misstep.features.engines.choice._cpython_obstacles", {})
    with pytest.raises(InputError, match=r"No permissions to create new namespace.*--trusted"):
        course.label(engine="cpython")
    assert not course.out.exists()
