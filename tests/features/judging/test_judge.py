from dataclasses import replace

import pytest

from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.engines.engine import RunOptions
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Origin, Test, Tests
from misstep.features.judging.trials import Mark
from misstep.features.program.comparison import INFERRED_COMPARISONS, Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise

ACTIONS = {
    "right": "print(n)",
    "wrong": "print(n + 50)",
    "layout": "print('It is', n)",
    "raises": "print(n // 0)",
    "hangs": "while n >= 0: n += 1",
    "lacks": "import wxPython",
    "asks": "input()",
}


def verdict_on(actions, origin=Origin.HIDDEN, **fields):
    """Of a program that does each action on the test in that place."""
    actions = actions.split()
    code = "n = int(input())\n" + "".join(
        f"{'el' * bool(n)}if n == {n}:\n    {ACTIONS[one]}\n" for n, one in enumerate(actions)
    )
    each = tuple(Test.stated(Case(f"{n}\n", expected=f"{n}"), origin, 1000) for n in range(len(actions)))
    tests = replace(Tests(Exercise(), each, INFERRED_COMPARISONS), **fields)
    return judge(Program(code), tests, DEFAULT_ENGINE.engine())


@pytest.mark.parametrize(
    ("actions", "test", "mark"),
    [
        ("right wrong wrong", 2, Mark.DIFFERS),
        ("wrong raises raises", 2, Mark.RAISES),
        ("hangs raises", 1, Mark.DOES_NOT_END),
        ("wrong hangs raises", 1, Mark.DIFFERS),
        ("raises lacks", 1, Mark.RAISES),
        ("layout wrong", 2, Mark.DIFFERS),
        ("layout hangs", 2, Mark.DOES_NOT_END),
    ],
)
@pytest.mark.parametrize("stop_at_crash", [False, True])
def test_which_failure_counts_whether_or_not_the_runs_go_on(actions, test, mark, stop_at_crash):
    verdict = verdict_on(actions, options=RunOptions(stop_at_crash=stop_at_crash))
    assert (verdict.failed_test, verdict.failure.mark, verdict.passed, verdict.gap) == (test, mark, False, "")


def test_a_course_may_stop_at_wrong_output():
    assert verdict_on("wrong raises", stops_at_wrong_output=True).failed_test == 1


def test_a_pass_needs_every_test():
    verdict = verdict_on("right right")
    assert (verdict.passed, verdict.passed_tests, verdict.failure, verdict.gap) == (True, {1, 2}, None, "")
    assert not verdict_on("right", each=()).passed
    assert verdict_on("right", gap="the tests are broken").gap == "the tests are broken"
    unchecked = verdict_on("right", each=(Test(Case("0\n"), Origin.MADE_UP),))
    assert (unchecked.passed, unchecked.failure) == (False, None)


def test_what_is_missing_here_is_neither_a_pass_nor_a_failure():
    verdict = verdict_on("right lacks")
    assert (verdict.passed, verdict.failure) == (False, None)
    assert verdict.gap


def test_only_an_edge_case_may_be_asked_for_again():
    assert verdict_on("right asks", Origin.EDGE).passed
    assert verdict_on("right asks", Origin.MADE_UP).failure.run.exception == "EOFError"


def test_a_failure_is_strict_only_if_one_comparison_passes_every_test():
    assert verdict_on("layout right").fails_only_strictly
    assert not verdict_on("layout wrong").fails_only_strictly
    assert not verdict_on("layout", comparisons=(Comparison.EXACT,)).fails_only_strictly


@pytest.mark.parametrize(
    ("expected", "ways"),
    [("4", ("no-prompts", "values", "contains")), ("n? 2\n4", ("echo",)), ("5", INFERRED_COMPARISONS)],
)
def test_the_reference_narrows_the_comparisons(expected, ways):
    tests = Tests(Exercise(), (Test.stated(Case("2\n", expected=expected), Origin.GIVEN),), INFERRED_COMPARISONS)
    verdict = judge(Program("print(2 * int(input('n? ')))"), tests, DEFAULT_ENGINE.engine())
    assert verdict.comparisons_passed(INFERRED_COMPARISONS) == ways


def test_a_failed_assertion_of_a_test_is_a_wrong_answer_with_its_value():
    each = tuple(Test.stated(Case(call=f"assert twice({n}) == {2 * n}"), Origin.HIDDEN) for n in (2, 3))
    program = Program("def twice(n):\n    return n * n")
    verdict = judge(program, Tests(Exercise(), each, INFERRED_COMPARISONS), DEFAULT_ENGINE.engine())
    assert (verdict.failed_test, verdict.finding(program).exception, verdict.finding(program).actual) == (2, None, "9")
