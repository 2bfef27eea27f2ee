"""What a model cannot know is never given as sure."""

from dataclasses import replace

import pytest
from command import misstep
from sandbox import needs_sandbox

from misstep.pipelines import Case, Exercise, Submission, diagnose, load, load_data
from misstep.pipelines.support.engines import EngineChoice

DOUBLE = Exercise(reference="print(2 * int(input()))", examples=(Case("4\n", expected="8\n"),))
WITH_NUMPY = Submission("import numpy\nprint(numpy.int64(input()) * 2)", DOUBLE)


@pytest.fixture
def never_doubting(dry_run_model):
    """Its threshold marks nothing, so only a rule can make it unsure."""
    model = dry_run_model.predictor_
    return replace(model, hierarchy=replace(model.hierarchy, unsure_below=0))


def test_a_program_that_did_not_run_is_no_sure_pass(never_doubting):
    [found] = diagnose(never_doubting.with_run_time_settings(engine=EngineChoice("monty")), [WITH_NUMPY])
    assert (found.label, found.ran, found.unsure) == ("No Error", None, True)
    assert "could not be run" in found.reason


@needs_sandbox
def test_it_is_a_sure_one_where_cpython_runs_it(never_doubting):
    [found] = diagnose(never_doubting, [WITH_NUMPY])
    assert (found.label, found.ran, found.unsure, found.reason) == ("No Error", "cpython", False, None)


@pytest.mark.parametrize("synthetic", [False, True])
def test_only_a_model_of_the_course_can_be_sure_of_a_strict_difference(never_doubting, synthetic, monkeypatch):
    monkeypatch.setattr("misstep.pipelines.model.predictor.HIGHEST_THRESHOLD", 0)
    prompting, wrong = "print(2 * int(input('Number? ')))", "print(3 * int(input()))"
    programs = [Submission(prompting, DOUBLE), Submission(wrong, DOUBLE)]
    strict, plain = diagnose(replace(never_doubting, provenance={"synthetic": synthetic}), programs)
    assert (strict.unsure, plain.unsure) == (synthetic, False)
    assert "only a strict grader" in strict.reason
    assert "only a strict grader" not in plain.reason


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("n = int(input())\nprint(2 * n, n)", "only a lenient grader would pass this"),
        ("print(2 * int(input()))\nprint('odd')", "only a lenient grader would pass this"),
        ("print(2.0 * int(input('Number? ')))", "writes a number in another way"),
        ("print(2 * int(input()), 'in all')", "only a strict grader would mark this"),
    ],
)
def test_no_more_of_an_output_is_called_right_than_is(code, said):
    [found] = diagnose(load("starter"), [Submission(code, DOUBLE)])
    assert said in found.reason


@pytest.mark.parametrize(("expected", "got"), [("[]", "['']"), ("S07SOJ", "S07JSO")])
def test_an_answer_with_no_word_or_number_right_is_just_wrong(expected, got):
    task = Exercise(examples=(Case("x\n", expected=expected),))
    [found] = diagnose(load("starter"), [Submission(f"input()\nprint({got!r})", task)])
    assert "gives the wrong answer" in found.happened


@pytest.mark.parametrize(
    "code",
    [
        "part1 = int(input())\nprint(part1 + part2 + 5)",
        "def f(total):\n    for _ in []:\n        totals = 0\n    return totals * 7 + 1\nprint(f(int(input())))",
    ],
)
def test_a_name_that_the_student_chose_is_not_called_misspelt_on_a_guess(code):
    [found] = diagnose(load("starter"), [Submission(code, DOUBLE)])
    assert "misspelt" not in found.reason and found.exception in ("NameError", "UnboundLocalError")


def test_the_default_model_doubts_a_crash_that_only_varied_data_shows():
    exercise = Exercise(
        reference="print(max(map(int, input().split())))", examples=(Case("3 9 4 6\n", expected="9\n"),)
    )
    code = "items = [int(item) for item in input().split()]\nprint(max(items) + 0 * items[items.index(max(items)) + 1])"
    [found] = diagnose(load("starter"), [Submission(code, exercise)])
    assert found.unsure
    assert "index" in found.reason


SUM_UP = Exercise(
    reference="n = int(input())\nprint(n * (n + 1) // 2)", examples=[Case("300000", expected="45000150000")]
)


@pytest.mark.parametrize(
    "loop", ["for i in range(n + 1):\n    total += i", "i = 0\nwhile i < n:\n    i += 1\n    total += i"]
)
def test_a_loop_may_count_up_to_a_large_input(loop):
    [found] = diagnose(load("starter"), [Submission(f"n = int(input())\ntotal = 0\n{loop}\nprint(total)", SUM_UP)])
    assert found.label == "No Error"


def test_a_program_that_may_only_be_slow_is_neither_a_sure_failure_nor_a_sure_pass(never_doubting):
    slow = "n = int(input())\nfor i in range(n ** 10):\n    pass\nprint(2 * n)"
    endless = "n = int(input())\nwhile n > 0:\n    n += 1\nprint(2 * n)"
    both = [Submission(code, DOUBLE) for code in (slow, endless)]
    found = diagnose(load("starter"), both)
    assert [(one.label, one.unsure) for one in found] == [("Logic Error", True), ("Logic Error", False)]
    # This model's course had no endless loop, so it may well excuse one.
    assert ("No Error", False) not in [(one.label, one.unsure) for one in diagnose(never_doubting, both)]


def test_tests_that_were_not_run_give_no_sure_pass(tmp_path):
    (tmp_path / "wrong.py").write_text("def add(a, b):\n    return a - b\n")
    (tmp_path / "test_calc.py").write_text("from calc import add\n\ndef test_add():\n    assert add(2, 3) == 5\n")
    [found] = diagnose(load("starter"), load_data(tmp_path / "wrong.py", tmp_path / "test_calc.py", labelled=False))
    assert (found.label, found.unsure) == ("No Error", True)
    assert "no answer was checked" in found.reason
    printed = misstep("predict", "wrong.py", "--problems", "test_calc.py", cwd=tmp_path).stdout
    assert "unsure" in printed and "`misstep label` runs the tests" in printed


def test_a_wrong_output_that_holds_the_answer_is_not_called_a_matter_of_strictness(never_doubting):
    [found] = diagnose(never_doubting, [Submission("print([3, 1, 2])", Exercise(examples=[Case(expected="1")]))])
    assert found.reason.endswith("only a lenient grader would pass this")


CUBE = Exercise(examples=(Case(call="print(f(3))", expected="27"),))


@pytest.mark.parametrize("engine", ["auto", "wasm"])
@pytest.mark.parametrize(
    ("code", "exercise", "start"),
    [
        ("def f(n):\n    if n == 0:\n        return 0\n    n += 1\nf(0)", CUBE, "line 4 is the end of `f`"),
        ("input()\nprint('abc')\nprint(print(end=''))", DOUBLE, "line 2 prints the first thing that differs"),
        (
            "s = input()\nif s == 'a':\n    print(1)\nelif s == 'a':\n    print(2)\nelse:\n    print('odd')",
            DOUBLE,
            "line 7 prints the first thing that differs",
        ),
    ],
)
def test_no_line_is_blamed_for_what_another_did(code, exercise, start, engine):
    [found] = diagnose(load("starter").set_params(engine=engine), [Submission(code, exercise)])
    assert found.reason.startswith(start)
