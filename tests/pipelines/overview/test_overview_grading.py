"""What the overview does with programs that it cannot judge, and with a course that does not say how it grades."""

import pytest

from misstep.pipelines.overview.results import Basis
from misstep.pipelines.report.overview import render_overview

pytestmark = pytest.mark.xdist_group("overview")

TESTS = [{"stdin": str(n), "expected": str(2 * n)} for n in (3, 0, 70)]
DOUBLE = {"id": "q", "reference": "print(2 * int(input()))", "tests": TESTS}
PROMPTS = "print(2 * int(input('Number? ')))"
PROMPTS_AND_IS_WRONG = "print(2 * int(input('Number? ')) % 100)"
NEEDS_A_LIBRARY = "import course_tools\nprint(2 * int(input()))"


def rows(*codes, **more):
    return [{"student": f"s{number}", "problem": "q", "code": code, **more} for number, code in enumerate(codes)]


def test_a_program_that_did_not_run_is_not_judged(overview_of, static_model):
    problems = [{**DOUBLE, "reference": NEEDS_A_LIBRARY}]
    overview = overview_of(rows(NEEDS_A_LIBRARY), static_model, problems=problems)
    (problem,) = overview.problems
    assert (problem.passed, overview.failing, overview.not_judged, problem.nobody_passes) == (0, 0, 1, False)
    assert problem.outcomes == ((Basis.NOT_JUDGED, 1),)
    page = render_overview(overview)
    assert "1 could not be judged" in page and "the module course_tools is not installed here" in page
    assert overview_of(rows(NEEDS_A_LIBRARY, passed="true"), problems=problems).problems[0].passed == 1


def test_a_gap_in_the_models_own_dry_run_is_not_a_pass(overview_of, dry_run_model):
    problems = [{"id": "q", "reference": NEEDS_A_LIBRARY, "tests": []}]
    overview = overview_of(rows(NEEDS_A_LIBRARY), dry_run_model, problems=problems)
    assert (overview.problems[0].passed, overview.not_judged) == (0, 1)


def test_a_program_that_was_stopped_on_a_hidden_test_has_not_passed(overview_of, dry_run_model):
    stuck = "n = int(input())\nwhile n == 70:\n    pass\nprint(n * 2)"
    assert overview_of(rows(stuck), dry_run_model, problems=[DOUBLE]).problems[0].passed == 0


def test_strict_failures_stand_apart_and_real_ones_come_first(overview_of):
    overview = overview_of(rows(PROMPTS, PROMPTS, PROMPTS_AND_IS_WRONG), problems=[DOUBLE])
    real, strict = overview.problems[0].mistakes
    assert (real.strict, real.input.test, real.symptoms[0].difference.actual.differing) == (False, 3, "40")
    assert (strict.strict, strict.reach.students, overview.strict, overview.commonest) == (True, 2, 2, ((0, 0),))
    page = render_overview(overview)
    assert "2 of them only for a strict grader" in page and "compared exactly, prompts included" in page
    assert "run in cpython" in page.lower() and overview.engines in (("cpython",), ("wasm",))


@pytest.mark.parametrize(("compare", "passed"), [("exact", 0), ("no-prompts", 1)])
def test_a_stated_comparison_decides(overview_of, compare, passed):
    (problem,) = overview_of(rows(PROMPTS), problems=[{**DOUBLE, "compare": compare}]).problems
    assert (problem.passed, problem.strict, problem.comparisons) == (passed, 0, (compare,))


def test_a_recorded_failure_is_not_put_down_to_strictness(overview_of):
    overview = overview_of(rows(PROMPTS, passed="false"), problems=[DOUBLE])
    assert (overview.failing, overview.strict, overview.outcomes) == (1, 0, ((Basis.RECORDED, 1),))
