"""What a model cannot know is never given as sure."""

from dataclasses import replace

import pytest
from sandbox import needs_sandbox

from misstep.pipelines import Case, Exercise, Submission, diagnose, load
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
    strict, plain = diagnose(replace(never_doubting, synthetic=synthetic), programs)
    assert (strict.unsure, plain.unsure) == (synthetic, False)
    assert "only a strict grader" in strict.reason
    assert "only a strict grader" not in plain.reason


def test_the_default_model_doubts_a_crash_that_only_varied_data_shows():
    exercise = Exercise(
        reference="print(max(map(int, input().split())))", examples=(Case("3 9 4 6\n", expected="9\n"),)
    )
    code = "items = [int(item) for item in input().split()]\nprint(max(items) + 0 * items[items.index(max(items)) + 1])"
    [found] = diagnose(load("starter"), [Submission(code, exercise)])
    assert found.unsure
    assert "index" in found.reason
