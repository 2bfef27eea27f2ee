import csv
import json
import zipfile

import pytest

from misstep.features.program.errors import InputError
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.marks_files import MarksFiles
from misstep.pipelines.labelling.table import label_table

INVERSE = "print(12 // int(input()))"
GRADESCOPE = """import unittest
from gradescope_utils.autograder_utils.decorators import number, partial_credit, visibility, weight
from gradescope_utils.autograder_utils.files import check_submitted_files
from fare import fare

class Fares(unittest.TestCase):
    @weight(1)
    def test_a(self):
        self.assertEqual(fare(0), 3)

    @weight(2.5)
    @visibility("hidden")
    def test_b(self):
        self.assertEqual(fare(1), 5)

    @partial_credit(4)
    @number("3")
    def test_c(self, set_score=None):
        set_score(2 * (fare(2) == 7) + 2 * (fare(3) == 9))

    def test_files(self):
        self.assertEqual(check_submitted_files(["fare.py"]), [])
"""


class Week:
    def __init__(self, folder):
        self.folder, self.files = folder, MarksFiles(folder / "marks.csv", folder / "gradebook.csv")
        tests = [{"stdin": str(number), "expected": str(12 // number)} for number in (1, 2, 3)]
        self.save({"problems.jsonl": json.dumps({"id": "inverse", "tests": tests})})

    def save(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")

    def mark(self, download, problems="problems.jsonl", data="download.zip"):
        with zipfile.ZipFile(self.folder / "download.zip", "w") as archive:
            for name, code in download.items():
                archive.writestr(name, code)
        labeller = Labeller(workers=1, time_limit=0.3, every_test=True)
        options = ReadOptions(problems=self.folder / problems)
        self.said = " ".join(label_table(self.folder / data, options, None, labeller, self.files).notes)
        return self.rows("marks.csv")[1:]

    def rows(self, name):
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            return [",".join(row) for row in csv.reader(file)]


@pytest.fixture
def week(tmp_path):
    return Week(tmp_path)


def test_moodles_students_get_a_point_a_test_and_no_mark_where_we_could_not_run_one(week):
    programs = {
        "Åsa Berg_7": INVERSE,
        "Bo Lund_8": "n = int(input())\nprint(12 // n + 0 // (n - 1))",
        "Cy Dahl_9": "n = int(input())\nprint(1 / 0) if n == 1 else __import__('not_installed')",
        "=Di Ek_10": "import not_installed",
    }
    assert week.mark({f"{name}_assignsubmission_file/inverse.py": code for name, code in programs.items()}) == [
        "10,'=Di Ek,inverse,,,,,",
        "8,Bo Lund,inverse,2,3,2,3,Other Errors",
        "9,Cy Dahl,inverse,,,,,Other Errors",
        "7,Åsa Berg,inverse,3,3,3,3,No Error",
    ]
    assert "=Di Ek (inverse.py)" in week.said and "Cy Dahl (inverse.py)" in week.said
    assert week.rows("gradebook.csv")[:3] == [
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade)",
        "Participant 10,'=Di Ek,,3,",
        "Participant 8,Bo Lund,2,3,",
    ]


def test_canvas_gets_its_own_ids_and_the_latest_file_counts(week):
    week.mark({"lundbo_501_9001_inverse.py": "print(12)", "ekdi_502_9002_inverse.py": INVERSE})
    assert week.rows("gradebook.csv") == [
        "Student,ID,Section,inverse",
        "Points Possible,,,3",
        "ekdi,502,,3",
        "lundbo,501,,1",
    ]
    week.mark({"lundbo_LATE_501_9003_inverse-1.py": INVERSE, "ekdi_502_9002_inverse.py": INVERSE})
    assert "Marks changed for: lundbo." in week.said


def test_work_that_cannot_be_read_has_a_row_and_no_mark(week):
    files = {"A_1_assignsubmission_file/inverse.py": INVERSE, "B_2_assignsubmission_file/inverse.ipynb": "{"}
    assert week.mark(files | {"C_3_assignsubmission_file/photo.jpg": ""})[1:] == [
        "2,B,inverse,,,,,",
        "3,C,inverse,,,,,",
    ]


def test_a_tables_latest_row_counts_under_the_students_own_id(week):
    rows = ["email,fullname,time,code", f"bo@x.org,Bo Lund,2025-03-02,{INVERSE}", "bo@x.org,Bo Lund,2025-03-01,x"]
    week.save({"rows.csv": "\n".join(rows)})
    assert week.mark({}, data="rows.csv") == ["bo@x.org,Bo Lund,inverse,3,3,3,3,No Error"]


def test_gradescopes_weights_count_past_a_crash_and_an_endless_loop(week):
    runner = "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\nopen('/autograder/x')"
    week.save({"fare/tests/test_fare.py": GRADESCOPE, "fare/run_tests.py": runner})
    programs = {
        "a.py": "def fare(km):\n    return 3 + 2 * km",
        "b.py": "def fare(km):\n    while km == 1: pass\n    return 3 + 2 * km + 0 // km",
        "c.py": "def fare(km):\n    return min(3 + 2 * km, 7)",
        "d.py": "def fare(km)",
        "e.py": "raise SystemExit(1)",
    }
    assert week.mark(programs, "fare") == [
        "a,a,fare,4,4,7.5,7.5,No Error",
        "b,b,fare,2,4,4,7.5,Other Errors",
        "c,c,fare,3,4,5.5,7.5,Logic Error",
        "d,d,fare,0,4,0,7.5,Syntax Error",
        "e,e,fare,0,4,0,7.5,Logic Error",
    ]


@pytest.mark.parametrize(("all_or_nothing", "points"), [(0, ["5.5", "0.5"]), (1, ["0", "0"])])
def test_coderunner_has_marks_and_stops_at_a_crash(week, all_or_nothing, points):
    tests = "".join(
        f'<testcase mark="{mark}"><stdin><text>{n}</text></stdin><expected><text>{12 // n}</text></expected></testcase>'
        for n, mark in ((1, 0.5), (2, 2), (3, 5))
    )
    question = f"<name><text>q</text></name><allornothing>{all_or_nothing}</allornothing><testcases>{tests}</testcases>"
    week.save({"bank.xml": f'<quiz><question type="coderunner">{question}</question></quiz>'})
    programs = {"a.py": "print({'1': 12, '3': 4}.get(input()))", "b.py": "print({'1': 12, '3': 4}[input()])"}
    assert [row.split(",")[5] for row in week.mark(programs, "bank.xml")] == points


def test_marks_that_someone_has_edited_are_never_replaced(week):
    week.mark({"a.py": "print(12)"})
    edited = week.files.marks.read_text().replace(",1,3,Logic", ",2,3,Logic")
    week.files.marks.write_text(edited)
    with pytest.raises(InputError, match=r"marks\.csv was edited"):
        week.mark({"a.py": INVERSE})
    assert week.files.marks.read_text() == edited
