"""The values involved in a crash, and in a test's failed assertion, under each engine."""

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.families.dry_run import DryRun
from misstep.features.judging.operands import with_values
from misstep.features.program.submission import Case, Exercise, Submission


@pytest.fixture(params=["monty", "wasm", pytest.param("cpython", marks=needs_sandbox), "auto"])
def dry_run(request):
    return DryRun().with_run_time_settings(engine=EngineChoice(request.param))


@pytest.mark.parametrize(
    ("code", "values"),
    [
        ("a = [5, 6]\nfor i in range(3):\n    print(a[i])", "the index is `i` = 2, and `a` has length 2"),
        ("g = [[1], [2]]\nprint(g[1][g[0][0]])", "the index is `g[0][0]` = 1, and `g[1]` has length 1"),
        ("len = 1\na = 'é'\nprint(f'{a[3]}')", "the index is 3, and `a` has length 1"),
        ("d = {1: 5, 2: 9}\nprint(d[101])", "`d` has keys such as 1, 2"),
        ("d = {}\nd['a'] += 1", "`d` is empty"),
        ("age = '7'\nprint(age > 17)", "`age` is the str '7' and 17 is an int"),
        ("n = 0\nfor c in '1\\x1b':\n    n += c", "`n` is the int 0 and `c` is the str '1'"),
        ("def f(xs):\n    return sum(xs) / len(xs)\nf([])", "`len(xs)` is 0"),
    ],
)
def test_a_crash_shows_its_values(dry_run, code, values):
    submission = Submission(code)
    found = dry_run.measure(submission).findings[0]
    assert with_values(found, submission, dry_run.engine.engine()).happened == f"{found.happened} ({values})"


def test_a_crash_in_no_operation_shows_no_values(dry_run):
    submission = Submission("n = 5\nprint(len(n + 1))")
    found = dry_run.measure(submission).findings[0]
    assert with_values(found, submission, dry_run.engine.engine()) == found


@pytest.mark.parametrize(
    "call",
    [
        "assert twice(3) == 6",
        "assert 6 == twice(3), 'wrong'",
        "assert(abs(twice(3) - 6) < 0.1)",
        "got = twice(3)\nassert got == 6",
    ],
)
def test_a_failed_assertion_of_the_test_is_a_wrong_answer_with_its_value(dry_run, call):
    exercise = Exercise(examples=[Case(call=call)])
    found = dry_run.measure(Submission("def twice(n):\n    return n * n", exercise)).findings[0]
    assert (found.exception, found.cause, found.actual) == (None, "fails-test-assertion", "9")
    assert not dry_run.measure(Submission("def twice(n):\n    return n + n", exercise)).findings


def test_an_assertion_of_the_program_stays_an_exception(dry_run):
    exercise = Exercise(examples=[Case(call=f"assert twice({n}) == {2 * n}") for n in (3, 4)])
    [found] = dry_run.measure(Submission("def twice(n):\n    assert n < 0", exercise)).findings
    assert (found.exception, found.line) == ("AssertionError", 2)
