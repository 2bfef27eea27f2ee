from dataclasses import replace

import pytest

from misstep.features.program.program import Program
from misstep.features.program.submission import Case
from misstep.pipelines.diagnosis.records import RecordedOutcome, read_record
from misstep.pipelines.overview import summary
from misstep.pipelines.overview.results import Basis, Reach
from misstep.pipelines.report.overview import render_overview

pytestmark = pytest.mark.xdist_group("overview")

HEAD = "def shortest(words):\n"
RIGHT = f"{HEAD}    return min(map(len, words)) if words else None\n"
INDEXES = f"{HEAD}    first = words[0]\n    return min(map(len, words))\n"
MISSPELLS = f"{HEAD}    return min(map(len, words)) if words else none\n"
GIVES_ZERO = f"{HEAD}    return min(map(len, words), default=0)\n"
CAPS_AT_NINE = f"{HEAD}    return min(9, *map(len, words)) if words else None\n"
DOUBLES = "print(2 * int(input()))"


def row(student, code, problem="q1", **more):
    return {"student": student, "problem": problem, "code": code, **more}


def test_one_failing_input_is_one_mistake_whatever_it_raises(overview_of):
    rows = [row("s1", INDEXES), row("s2", INDEXES), row("s3", MISSPELLS), row("s4", GIVES_ZERO)]
    (problem,) = overview_of([*rows, *[row("s5", CAPS_AT_NINE)] * 9, row("s1", RIGHT)]).problems
    empty, capped = problem.mistakes
    assert (empty.input.given, empty.reach) == ("shortest([])", Reach(submissions=4, students=4, stuck=3))
    assert [symptom.error for symptom in empty.symptoms] == ["IndexError", "NameError", "Wrong answer"]
    example = empty.symptoms[0].example
    assert dict(example.lines)[example.marked] == "    first = words[0]"
    assert (capped.input.test, capped.symptoms[0].difference.actual.differing, capped.reach) == (2, "9", Reach(9, 1, 1))
    assert (problem.passed, problem.outcomes) == (1, ((Basis.TESTED, 14),))


def test_a_number_too_long_to_print_stops_nothing(overview_of, dry_run_model):
    failing = ["a = [1]\ndel a[N]", "a = input().split()\nprint(a[N])", "print({N: 1}[0])", "print(N + input())"]
    passing = "n = int(input())\nif n == N: print(1)\nelif n == (N, 1): print(2)\nelse: print(2 * n)"
    rows = [row(f"s{n}", code.replace("N", "0x" + "f" * 5_000), "q2") for n, code in enumerate([*failing, passing])]
    rows = [{**one, "passed": one is rows[-1]} for one in rows]
    (problem,) = overview_of(rows, dry_run_model).problems
    assert (problem.tried.students, problem.passed, problem.lookups) == (5, 1, None)
    assert len(dry_run_model.predict([one["code"] for one in rows])) == 5


def test_programs_that_fail_everywhere_are_grouped_by_cause_or_shared_answer(overview_of):
    bodies = ["return wrods", "return wrds", "return 70", "return 7 * 10", "return 50", "return 60", "return (1"]
    (problem,) = overview_of([row(f"s{n}", f"{HEAD}    {body}") for n, body in enumerate(bodies)]).problems
    assert [(mistake.title, mistake.reach.students) for mistake in problem.mistakes] == [
        ("Misspelt name", 2),
        ("Gives `70` instead of `1`, on test 1 (`shortest(['ab', 'c'])`)", 2),
        ("Unclosed bracket", 1),
        ("Wrong answers that no two students share", 2),
    ]
    assert problem.mistakes[-2].outcomes == ((Basis.COMPILED, 1),)


def test_a_special_input_is_one_mistake_even_as_the_first_test(overview_of):
    tests = [{"call": "print(shortest([]))", "expected": "None"}, {"call": "print(shortest(['a']))", "expected": "1"}]
    overview = overview_of([row("s1", INDEXES), row("s2", GIVES_ZERO)], problems=[{"id": "q1", "tests": tests}])
    assert [(mistake.title, mistake.reach.students) for mistake in overview.problems[0].mistakes] == [
        ("Fails test 1 (`shortest([])`)", 2)
    ]


def test_the_record_outranks_the_dry_run_and_the_model(overview_of, dry_run_model):
    rows = [
        row("s1", INDEXES, passed="true"),
        row("s2", RIGHT, testOutcome="Test 2 failed\nExpected: 12\nGot: 40"),
        row("s3", INDEXES, label="KeyError"),
        row("s4", INDEXES, passed="false"),
    ]
    (problem,) = overview_of(rows, dry_run_model).problems
    assert (problem.passed, problem.outcomes) == (1, ((Basis.RECORDED, 4),))
    assert [
        (mistake.input and mistake.input.test, mistake.exceptions, mistake.causes) for mistake in problem.mistakes
    ] == [
        (2, (), ((Basis.RECORDED, 1),)),
        (3, ("IndexError",), ((Basis.TESTED, 1),)),
        (None, ("KeyError",), ((Basis.RECORDED, 1),)),
    ]
    assert problem.mistakes[-1].title == "KeyError, cause not found"


def test_one_cause_is_never_split_over_two_groups(overview_of):
    always = f"{HEAD}    return len(words[5])\n"
    (problem,) = overview_of([row("s1", INDEXES), row("s2", INDEXES), row("s3", always)]).problems
    (mistake,) = problem.mistakes
    assert (mistake.title, mistake.reach.students) == ("Index out of range", 3)
    assert [(symptom.input.test, symptom.students) for symptom in mistake.symptoms] == [(3, 2), (1, 1)]


def test_a_student_has_each_exercise_with_its_attempts_and_present_mistake(overview_of):
    rows = [row("s1", code) for code in (INDEXES, INDEXES, RIGHT)] + [row("s2", RIGHT), row("s2", "print(1 / 0)", "q2")]
    overview = overview_of(rows, names=True)
    stuck, done = overview.students
    assert [(one.name, one.stuck, one.passed) for one in overview.students] == [("s2", 1, 1), ("s1", 0, 1)]
    assert stuck.exercises[0].mistake.error == "ZeroDivisionError"
    assert [(streak.title, streak.attempts) for streak in done.exercises[1].history] == [
        ("Index out of range", 2),
        ("Passed", 1),
    ]
    assert "Other Errors" not in render_overview(overview)


def test_without_names_a_students_number_does_not_follow_the_class_list(overview_of):
    rows = [row(f"s{n}", f"{HEAD}    return ({n}") for n in range(5)]
    forwards, backwards = (overview_of(some).students for some in (rows, rows[::-1]))
    assert forwards == backwards and forwards[0].name == "Student 1"


def test_a_dry_run_finds_the_stdin_behind_a_traceback(overview_of):
    code = "n = int(input())\nprint(2 * n * n // n)"
    traceback = 'Traceback (most recent call last):\n  File "p.py", line 2, in <module>\nZeroDivisionError: by zero'
    (mistake,) = overview_of([row("s1", code, "q2", testOutcome=traceback)]).problems[0].mistakes
    assert (mistake.input.test, mistake.input.given) == (2, "0")
    assert (mistake.outcomes, mistake.causes) == (((Basis.RECORDED, 1),), ((Basis.TESTED, 1),))


def test_the_model_never_sees_a_hidden_test(overview_of, dry_run_model, monkeypatch):
    from misstep.pipelines.overview import assessments

    seen, classify = [], assessments.classify
    monkeypatch.setattr(assessments, "classify", lambda model, some: seen.extend(some) or classify(model, some))
    overview_of([row("s1", f"{HEAD}    return min(map(len, words), default=None)", passed="false")], dry_run_model)
    assert [[case.expected for case in submission.exercise.examples] for submission in seen] == [["1"]]


def test_bare_programs_are_predicted_and_the_page_says_what_is_missing(overview_of, dry_run_model):
    codes = ["n = int(input())\nanswer = n * 2\nprint(answr)\n"] * 2
    overview = overview_of([{"code": code} for code in codes], dry_run_model, problems=None)
    assert (overview.everyone, overview.outcomes) == (Reach(2, 2, None), ((Basis.PREDICTED, 2),))
    assert overview.problems[0].mistakes[0].symptoms[0].example.marked == 3
    assert not overview.flagged
    page = render_overview(overview)
    assert all(words in page for words in ("no students", "no problems", "no tests", "a guess by a model"))


@pytest.mark.parametrize(
    ("times", "stuck"),
    [
        (("2024-03-02T10:00", "2024-03-01T10:00"), 1),
        (("2024-03-01T10:00+02:00", "2024-03-01T09:00"), 0),
        (("", ""), 0),
    ],
)
def test_still_stuck_goes_by_time_and_else_by_order(overview_of, times, stuck):
    overview = overview_of([row("s1", INDEXES, time=times[0]), row("s1", RIGHT, time=times[1])])
    (problem,) = overview.problems
    assert (problem.mistakes[0].reach.stuck, problem.tried.stuck, problem.relapsed) == (stuck,) * 3
    assert any("no times" in gap for gap in overview.gaps) == (not times[0])


def test_a_faulty_question_is_flagged(overview_of):
    faulty = {"id": "q2", "tests": [{"stdin": "1", "expected": "2"}, {"stdin": "4", "expected": "80"}]}
    rows = [row(f"s{n}", DOUBLES, "q2") for n in range(3)]
    (problem,) = overview_of([*rows, row("s8", "print(", "q2")], problems=[faulty]).problems
    assert problem.nobody_passes
    mismatch = problem.mismatch
    assert (mismatch.input.test, mismatch.difference.actual.differing, mismatch.reach.students) == (2, "8", 3)
    others = [row(f"s{n}", "print(2 if input() == '1' else 80)", "q2") for n in (5, 6, 7)]
    assert overview_of([*rows, *others], problems=[faulty]).flagged == ()


@pytest.mark.parametrize(
    ("reference", "others", "also_given_by"),
    [
        ("print(2 * int(input()) ** 2)", [], None),
        ("", [row("s9", "print(2 * int(input()) ** 2)", "q2")], None),
        (DOUBLES, [row("s9", "print(2 * int(input()) ** 2)", "q2")], "the reference"),
        ("", [row("s9", DOUBLES, "q2", passed="true")], "a program recorded as passing"),
    ],
)
def test_a_shared_wrong_answer_blames_the_question_only_if_a_right_program_gives_it(
    overview_of, reference, others, also_given_by
):
    tests = [{"stdin": "1", "expected": "2"}, {"stdin": "4", "expected": "32"}]
    rows = [*(row(f"s{n}", DOUBLES, "q2") for n in range(4)), *others]
    overview = overview_of(rows, problems=[{"id": "q2", "reference": reference, "tests": tests}])
    mismatch = overview.problems[0].mismatch
    assert (mismatch and mismatch.also_given_by) == also_given_by
    assert ("may be at fault" in render_overview(overview)) == bool(also_given_by)


def test_concepts_count_each_student_once_across_exercises(overview_of):
    rows = [
        *(row(student, f"{HEAD}    return wrods") for student in ("s1", "s2")),
        *(row(student, "print(2 * nmber)", "q2") for student in ("s2", "s3")),
        *(row(student, code) for student in ("s4", "s5", "s6", "s7") for code in (INDEXES, RIGHT)),
        row("s8", "print(input() * 0 + 'what?')", "q2"),
    ]
    overview = overview_of(rows)
    assert [(concept.name, concept.reach, len(concept.mistakes)) for concept in overview.concepts] == [
        ("names and scope", Reach(submissions=4, students=3, stuck=3), 2),
        ("lists and indexes", Reach(submissions=4, students=4, stuck=0), 1),
    ]
    assert overview.without_concept == 1


def test_a_long_output_is_shown_where_it_differs(overview_of):
    lines = [f"row {n}" for n in range(1, 200)]
    problem = {"id": "q3", "tests": [{"expected": "\n".join(lines)}]}
    code = "for n in range(1, 200):\n    print('row', 7777 if n == 150 else n)"
    page = render_overview(overview_of([row("s1", code, "q3")], problems=[problem]))
    assert "row 149\nrow <ins>150</ins>\nrow 151" in page and "row <del>7777</del>" in page
    assert "first differ on line 150" in page


def test_a_record_that_stops_before_the_difference_says_so(overview_of):
    problem = {"id": "q3", "tests": [{"expected": "5 " * 200 + "6"}]}
    outcome = f"Test 1 failed\nExpected: {'5 ' * 150}\nGot: {'5 ' * 150}"
    page = render_overview(overview_of([row("s1", "print('5 ' * 201)", "q3", testOutcome=outcome)], problems=[problem]))
    assert "The record stops before they differ" in page and "ends here" not in page


def test_a_run_that_was_cut_is_not_said_to_end_there(overview_of):
    problem = {"id": "q3", "tests": [{"expected": "567 " * 900 + "8"}]}
    page = render_overview(overview_of([row("s1", "print('567 ' * 900 + '1234')", "q3")], problems=[problem]))
    assert "The record stops before they differ" in page and "ends here" not in page


def test_a_broken_template_is_not_the_students_error(overview_of):
    message = '  File "prog.py", line 9\n    print(shortest(\nSyntaxError: invalid syntax'
    fields = f's:6:"status";i:2;s:12:"errormessage";s:{len(message)}:"{message}";'
    outcome = f'O:32:"qtype_coderunner_testing_outcome":2:{{{fields}}}'
    overview = overview_of([row("s1", code, testOutcome=outcome, passed="false") for code in (RIGHT, GIVES_ZERO)])
    assert (overview.failing, overview.not_judged, overview.everyone.stuck, overview.concepts) == (0, 2, 0, ())
    assert "template failed" in render_overview(overview)


def test_a_pass_that_looks_its_answers_up_is_flagged(overview_of):
    table = "n = input()\nif n == '1021':\n    print(2042)\nelif n == '7345':\n    print(14690)\nelse:\n    print(0)"
    overview = overview_of([row("s1", table, "q2"), row("s2", DOUBLES, "q2")])
    assert (overview.flagged, overview.problems[0].passed, overview.problems[0].lookups.reach.students) == ((0,), 2, 1)


def test_a_traceback_is_placed_by_its_text_and_its_call():
    tests = [Case(call="print(shortest(['a']))"), Case(call="print(shortest([]))")]
    traceback = (
        'Traceback (most recent call last):\n  File "p.py", line 25, in <module>\n    print(shortest([]))\n'
        '  File "p.py", line 12, in shortest\n    first = words[0]\n            ~~~~~^^^\n'
        '  File "/lib/other.py", line 1, in f\nIndexError: list index out of range\n'
    )
    record = read_record(traceback, Program(INDEXES), tests)
    assert record == RecordedOutcome(False, 2, tests[1], None, "IndexError", "list index out of range", 2)


@pytest.mark.parametrize(
    ("output", "record"),
    [
        ("", RecordedOutcome()),
        ("the judge failed (no answer)", RecordedOutcome()),
        ("All tests passed", RecordedOutcome(True)),
        ("Test 7: ***Time limit exceeded***", RecordedOutcome(False, 7, stopped=True)),
        ("Test 1 failed\nExpected: 5\nGot: 6", RecordedOutcome(False, 1, Case(expected="5"), "6")),
        (
            f"Test 1 failed\nExpected: {'5' * 300}\nGot: ",
            RecordedOutcome(False, 1, Case("in", "", "5" * 400), "", cut=True),
        ),
    ],
)
def test_judge_output_is_read(output, record):
    assert read_record(output, Program(""), [Case("in", "", "5" * 400)]) == record


SIGNED = (
    '"""By Ottoline Vask,\nwith Tutor Brill"""\n__author__ = "Nick Quarrel"\n# thanks to Hesper Moule\n'
    "print('ottoline.vask@uni.example', 'VASK', '我是王小明', '#1', max(1, 2))\n"
    "open('/home/ovk/data') + ottolineTotal + IdrisPell  # Hesper again\n"
)
PRIVATE = ("ottoline", "vask", "brill", "quarrel", "hesper", "uni.example", "王小明", "ovk", "idris", "pell")


def test_nobody_is_named_unless_asked(overview_of):
    outcome = "Test 1 failed\nExpected: 2042\nGot: Ottoline Vask"
    rows = [
        row("ottoline.vask@uni.example", SIGNED, "q2", id="Ottoline-1", testOutcome=outcome),
        *(row(name, DOUBLES, "q2", id=name) for name in ("Idris Pell", "王小明", "Max Pell")),
    ]
    hidden, shown = (render_overview(overview_of(rows, names=names)).lower() for names in (False, True))
    assert [word for word in PRIVATE if word in hidden] == []
    assert "<i>5</i>print(" in hidden and "#1&#39;, max(1, 2))" in hidden
    assert [word for word in PRIVATE if word not in shown] == []
    assert 'still stuck:</b> <a href="#s0">ottoline.vask@uni.example' in shown


def test_paths_name_nobody(overview_of, tmp_path):
    for name, code in {"Ottoline_Vask": "print('Vask'", "idris@uni.example": "x = (", "Brill": "#" * 300_000}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "q1.py").write_text(code, encoding="utf-8")
    page = render_overview(overview_of(tmp_path)).lower()
    assert "unclosed bracket" in page and "left out 1 row" in page
    assert [word for word in PRIVATE if word in page] == []
    assert "vask" not in render_overview(overview_of((tmp_path / "Ottoline_Vask/q1.py").rename(tmp_path / "vask.py")))


def test_a_note_on_a_file_does_not_give_its_students_number(course_of):
    course = course_of([row("s1", RIGHT, id="Ana_4170_file/late.py")])
    noted = replace(course.dataset, notes=("Taken as an answer to q1: Ana_4170_file/late.py.",))
    overview = summary.summarise(replace(course, dataset=noted), "a model")
    assert overview.notes == ("Taken as an answer to q1: a student's file.",)


def test_an_endless_loop_is_no_wrong_answer_once_its_mistake_is_known(overview_of):
    code = "n = int(input())\nk = 0\nwhile k != n + 0.5:\n    k += 1\nprint(2 * n)"
    (symptom,) = overview_of([row("s1", code, "q2")]).problems[0].mistakes[0].symptoms
    assert (symptom.error, symptom.difference) == ("Does not end", None)


def test_a_very_large_course_has_fewer_examples_but_every_mistake(overview_of, monkeypatch):
    monkeypatch.setattr(summary, "_EXAMPLES_IN_ALL", 200)
    rows = [
        row(f"s{n}", "x = 1", f"p{problem}", testOutcome=f"Test {max(n, 2)} failed\nExpected: 1\nGot: {n + 5}0")
        for problem in range(70)
        for n in range(4)
    ]
    overview = overview_of(rows, problems=None)
    shapes = {tuple((len(one.symptoms), one.other_symptoms) for one in some.mistakes) for some in overview.problems}
    assert shapes == {((1, 2), (1, 0))}
    assert render_overview(overview).count('class="row mistake"') == 140
