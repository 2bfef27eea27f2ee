import pytest

from misstep.features.engines.unit_tests import UnitTests
from misstep.features.program.submission import Case, Exercise
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.overview import explaining
from misstep.pipelines.overview.feedback import feedback_of
from misstep.pipelines.overview.shown_tests import source_of_example
from misstep.pipelines.report.overview import render_feedback, render_overview

TOTAL = {
    "id": "total",
    "reference": "def total(numbers):\n    return sum(numbers)\n",
    "tests": [
        {"call": "print(total([4]))", "expected": "4", "example": True},
        {"call": "print(total([1, 2, 3]))", "expected": "6"},
        {"call": "print(total([50, 7]))", "expected": "57"},
    ],
}
RIGHT = "def total(xs):\n    NAME = 0\n    for x in xs:\n        NAME += x\n    return NAME\n"
RETURNS_EARLY = RIGHT.replace("    return", "        return")
OVERWRITES = RIGHT.replace("+=", "=")


def rows_of(*programs):
    return [
        {"student": f"s{n}", "problem": "total", "code": code.replace("NAME", f"sum{n}")}
        for n, code in enumerate(programs)
    ]


def test_wrong_answers_to_one_test_are_grouped_by_mistake_and_fix(overview_of):
    overview = overview_of(rows_of(*[RETURNS_EARLY] * 3, *[OVERWRITES] * 2), problems=[TOTAL])
    early, overwritten = overview.problems[0].mistakes
    assert [(one.title, one.input.test, one.reach.students) for one in (early, overwritten)] == [
        ("Loop runs once", 2, 3),
        ("Total overwritten", 2, 2),
    ]
    assert (early.symptoms[0].example.marked, overwritten.symptoms[0].example.marked) == (5, 4)
    assert [symptom.fix.students for symptom in (*early.symptoms, *overwritten.symptoms)] == [3, 2]
    (symptom,) = overwritten.symptoms
    line = dict(symptom.example.lines)[4].removeprefix("    ")
    assert symptom.fix.lines == ((" ", "for x in xs:"), ("-", line), ("+", line.replace("=", "+=")))
    assert [(concept.name, concept.reach.stuck) for concept in overview.concepts] == [("loops", 5)]


def test_a_small_fix_needs_none_of_the_long_searches(course_of, monkeypatch):
    monkeypatch.setattr(explaining, "_MOST_SEARCHES", 0)
    crashes, unclosed = RIGHT.replace("+= x", "+= y"), RIGHT.replace("(xs)", "(xs")
    faults = [one.fault for one in course_of(rows_of(OVERWRITES, crashes, unclosed), problems=[TOTAL]).assessments]
    assert [fault.fix.source for fault in faults] == [row["code"] for row in rows_of(RIGHT, RIGHT, RIGHT)]
    assert faults[1].finding.mend.instruction == "write `sum1 += x`"


def test_a_fix_is_borrowed_from_a_classmate_for_the_lecturer_alone(course_of, overview_of, monkeypatch):
    monkeypatch.setattr(explaining, "_MOST_SEARCHES", 0)
    loop = "def total(xs):\n    NAME = 0\n    while xs:\n        {}\n        {}\n    return NAME\n"
    lost, classmate = loop.format("NAME = 'a'", "break"), loop.format("NAME += xs[0] * 1", "xs = xs[1:]")
    rows = rows_of(lost, classmate)
    course = course_of(rows, problems=[TOTAL])
    fix = course.assessments[0].fault.fix
    assert fix.borrowed and "sum0 += xs[0] * 1" in fix.source
    assert "* 1" not in render_feedback(feedback_of(course)[0])
    assert "borrowed from a classmate" in render_overview(overview_of(rows, problems=[TOTAL]))


def test_a_unit_test_gets_a_line_and_a_fix(course_of):
    example = "def test_example_one():\n    numbers = [4]\n    assert total(numbers) == 4\n"
    problem = {"id": "total", "tests": [{"call": f"{example}def test_more():\n    assert total([50, 7]) == 57\n"}]}
    course = course_of(rows_of(OVERWRITES, RIGHT.replace("= 0", "= 1")), problems=[problem])
    assert [(one.fault.finding.line, bool(one.fault.fix)) for one in course.assessments] == [(4, True), (2, True)]
    assert "[50, 7]" not in render_feedback(feedback_of(course)[0])


def test_a_failed_example_is_shown_in_full_and_no_other_test_is():
    example = "def test_example_one():\n    numbers = [4]\n    assert total(numbers) == 4"
    files = (("test_total.py", f"{example}\ndef test_more():\n    assert total([]) == 0\n"),)
    problem = Problem("total", Exercise(), unit_tests=UnitTests("total.py", ("test_total.py",), files))
    failed = (
        "test_total.py::test_example_one\nassert total(numbers) == 4",
        "test_total.py::test_more\nassert total([])",
    )
    assert [source_of_example(Case(call=call), problem, "") for call in failed] == [example, ""]


def test_a_fix_that_fails_a_hidden_test_is_not_offered(course_of):
    problem = {"id": "total", "tests": [*TOTAL["tests"], {"call": "print(total([]))", "expected": "nothing"}]}
    (assessment,) = course_of(rows_of(OVERWRITES), problems=[problem]).assessments
    assert assessment.fault.fix is None


def test_a_recorded_failure_that_does_not_show_again_is_given_no_mistake(course_of):
    rows = [{**rows_of(RIGHT)[0], "testOutcome": "Test 2 failed\nExpected: 6\nGot: 40"}]
    (assessment,) = course_of(rows, problems=[TOTAL]).assessments
    assert (assessment.fault.finding.line, assessment.fault.named, assessment.fault.fix) == (None, False, None)


def test_the_student_gets_the_line_and_the_mistake_but_not_the_fix(course_of):
    course = course_of(rows_of(OVERWRITES), problems=[TOTAL])
    assert "sum0 += x" in course.assessments[0].fault.fix.source
    page = render_feedback(feedback_of(course)[0])
    assert "<b>Line 4</b> replaces its total on every pass" in page
    assert "sum0 += x" not in page and "[1, 2, 3]" not in page


@pytest.mark.parametrize("names", [False, True])
def test_a_fix_stays_text_and_hides_comments_unless_names_are_asked_for(overview_of, names):
    signed = OVERWRITES.replace("= x", "= x  # Hesper <img src=x>")
    page = render_overview(overview_of(rows_of(signed), problems=[TOTAL], names=names))
    assert "With this change" in page and "<img" not in page
    assert ("Hesper" in page) == names
