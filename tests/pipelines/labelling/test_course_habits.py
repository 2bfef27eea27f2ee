"""`label` grades as the course does, and blames nobody for what the course has and this machine lacks."""

import csv
import json

import pytest
from command import misstep

from misstep.features.program.submission import Case, Exercise
from misstep.pipelines.data.dataset import Problem

READS = "print(open('marks.txt').read())"
CATCHES = f"try:\n    {READS}\nexcept OSError:\n    print('no file')"
IMPORTS = "import course_tools\nprint(7)"


@pytest.mark.parametrize(
    ("exercise", "code", "label", "words"),
    [
        (Exercise(reference=IMPORTS), IMPORTS, None, "module course_tools is not installed"),
        (Exercise(reference=IMPORTS), "import course_tols", "Other Errors", "course_tols"),
        (Exercise(reference=IMPORTS), "print(8)", "Logic Error", "Got: 8"),
        (Exercise(reference=READS), READS, None, "marks.txt"),
        (Exercise(reference=READS), CATCHES, None, "marks.txt"),
        (Exercise(reference=READS, files={"other.txt": ""}), READS, None, "marks.txt"),
        (Exercise(reference=READS), "print(", "Syntax Error", "never closed"),
        (Exercise(statement="Show marks.txt."), READS, None, "marks.txt was not given"),
        (Exercise(statement="Show marks.txt."), "open('marks')", "Other Errors", "FileNotFoundError"),
        (Exercise(reference=f"open('marks.txt', 'w').write('7')\n{READS}"), READS, "Other Errors", "FileNotFound"),
        (Exercise(reference=READS, files={"marks.txt": "7"}), READS, "No Error", "Passed"),
    ],
)
def test_only_what_the_course_would_have_given_is_excused(judge, exercise, code, label, words):
    [verdict] = judge.run_all([(code, Problem("p", exercise, (Case(expected="7"),)))])
    assert verdict.label == label
    assert words in verdict.output


@pytest.mark.parametrize(
    ("options", "labels"),
    [((), ["LogicError", "No error", ""]), (("--compare", "no-prompts"), ["No error", "No error", ""])],
)
def test_the_command_compares_exactly_unless_told_otherwise(tmp_path, options, labels):
    tests = [{"stdin": "2\n", "expected": "4"}]
    problems = [
        {"id": "unstated", "tests": tests},
        {"id": "stated", "tests": tests, "compare": "contains"},
        {"id": "lacking", "tests": tests, "reference": READS},
    ]
    rows = [{"problem": problem["id"], "code": "print(2 * int(input('n? ')) + 0)"} for problem in problems]
    rows[-1]["code"] = READS
    for name, lines in (("problems.jsonl", problems), ("rows.jsonl", rows)):
        (tmp_path / name).write_text("\n".join(map(json.dumps, lines)))
    done = misstep("label", "rows.jsonl", "--problems", "problems.jsonl", "--out", "out.csv", *options, cwd=tmp_path)
    with (tmp_path / "out.csv").open(newline="") as file:
        assert [row["all_errortype2"] for row in csv.DictReader(file)] == labels
    assert "marks.txt" in done.stderr
