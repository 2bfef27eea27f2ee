"""A problem's own tests, hidden ones too, as the judge takes them. No model may see these, or a verdict on them."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from misstep.features.engines.engine import UNLIMITED, Engine, RunOptions
from misstep.features.engines.transcript import Transcript
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Origin, ReferenceResult, Test, Tests
from misstep.features.judging.verdict import Verdict
from misstep.features.program.comparison import Comparison, comparisons_allowed
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Case
from misstep.pipelines.data.dataset import Problem

OUTPUT_LIMIT = 1 << 20


class CourseTests(NamedTuple):
    """`reference` is the verdict on the problem's reference, if it has one."""

    tests: Tests
    reference: Verdict | None


@lru_cache(maxsize=16_384)
def course_tests(problem: Problem, engine: Engine) -> CourseTests:
    """The reference is judged first. It shows how the course compares output, and what a right program gets."""
    tests = _as_written(problem)
    if tests.gap or not problem.exercise.reference.strip():
        return CourseTests(tests, None)
    verdict = judge(Program(problem.exercise.reference), tests, engine)
    verdict = verdict.under(comparisons := verdict.comparisons_passed(tests.comparisons))
    answered = [trial.test.with_files_of(trial.run) for trial in verdict.trials]
    tests = tests.only([*answered, *tests.each[len(answered) :]])
    shown = ReferenceResult(verdict.passed_tests, _missing_file(verdict))
    return CourseTests(replace(compared_by(tests, comparisons), reference=shown), verdict)


def compared_by(tests: Tests, comparisons: tuple[Comparison, ...]) -> Tests:
    """Prompts and typed lines are recorded only if one of the comparisons needs them."""
    marks = not all(way.sees_plain_stdout for way in comparisons)
    options = replace(tests.options, marks=marks, typed_lines=Comparison.ECHO in comparisons)
    return replace(tests, comparisons=comparisons, options=options)


def _as_written(problem: Problem) -> Tests:
    each = [Test.stated(case, _origin(case, problem), UNLIMITED) for case in problem.tests]
    if problem.unit_tests:
        each.append(Test(Case(), Origin.HIDDEN, (Transcript(),), unit_tests=problem.unit_tests))
    comparisons = comparisons_allowed(problem.exercise.compare)
    # Typed lines count as output, so to record a long input could stop a right program.
    if len(comparisons) > 1 and any(len(case.stdin) > OUTPUT_LIMIT // 16 for case in problem.tests):
        comparisons = tuple(way for way in comparisons if way is not Comparison.ECHO)
    options = RunOptions(stop_at_crash=True, lines=True, seconds=problem.time_limit)
    return compared_by(Tests(problem.exercise, tuple(each), (), options, gap=_gap(problem)), comparisons)


def _origin(case: Case, problem: Problem) -> Origin:
    if problem.makes_up_tests:
        return Origin.STAND_IN
    return Origin.GIVEN if case in problem.exercise.examples else Origin.HIDDEN


def _gap(problem: Problem) -> str:
    """Why no program could be fairly judged on this problem."""
    if problem.unjudged:
        return problem.unjudged
    if not problem.has_tests:
        return "the problem has no tests"
    for number, case in enumerate(problem.tests, 1):
        if case.call and parse(case.call).failure:
            return f"the code of test {number} does not compile"
        if len(case.expected.encode("utf-8", "replace")) >= OUTPUT_LIMIT:
            return f"test {number} expects more output than the limit allows"
    return ""


def _missing_file(reference: Verdict) -> str:
    run = next((trial.run for trial in reference.trials if trial.run.exception == "FileNotFoundError"), None)
    return f"the reference needs a file that is not among the problem's files ({run.message})" if run else ""
