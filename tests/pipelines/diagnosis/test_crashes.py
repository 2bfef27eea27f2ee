import pytest
from small_course import course

from misstep.features.program.program import Program
from misstep.pipelines import Case, ErrorClassifier, Exercise, Submission, diagnose
from misstep.pipelines.diagnosis.records import read_record


def traceback(line, text, last):
    return f'Traceback (most recent call last):\n  File "prog.py", line {line}, in <module>\n    {text}\n{last}\n'


@pytest.fixture(scope="module")
def judged_model():
    table = course()
    return ErrorClassifier("judged").fit(table, table["all_errortype2"])


def test_a_reason_shows_the_values_of_a_crash(dry_run_model):
    exercise = Exercise(examples=[Case("2\n", expected="6")])
    [found] = diagnose(dry_run_model, [Submission("n = int(input())\nprint([5, 6][n])", exercise)])
    assert "the index is `n` = 2, and `[5, 6]` has length 2" in found.reason


def test_a_judged_model_explains_the_traceback_and_quotes_no_value_of_a_hidden_test(judged_model):
    # Flow analysis blames line 3, but the judge's run ended on line 2.
    code = "n = int(input())\nprint(eval(input()))\nprint(answr)"
    output = traceback(2, "print(eval(input()))", "NameError: name 'hidden' is not defined")
    [found] = diagnose(judged_model, [Submission(code, judge_output=output)])
    assert (found.label, found.line, found.cause) == ("Name Error", 2, "eval-of-text")
    assert "hidden" not in found.reason


def test_a_recorded_assertion_is_an_exception_only_in_the_students_code():
    program = Program("def twice(n):\n    assert n < 0")
    in_test = read_record(traceback(4, "assert twice(3) == 6", "AssertionError"), program, ())
    in_program = read_record(traceback(2, "assert n < 0", "AssertionError"), program, ())
    assert (in_test.passed, in_test.exception) == (False, None)
    assert (in_program.exception, in_program.line) == ("AssertionError", 2)
