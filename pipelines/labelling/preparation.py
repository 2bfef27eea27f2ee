"""Makes problems ready for judging, by running their references. One whose tests cannot be trusted is left unjudged."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.engine import End, Engine, Job, RunOptions
from misstep.features.engines.matching import shown
from misstep.features.inputs.suite import suite_for
from misstep.features.judging.judge import judge
from misstep.features.judging.running import run_in_exercise
from misstep.features.judging.tests import Origin
from misstep.features.program.chance import depends_on_chance
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.pipelines.data.columns import listed
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.labelling.course_tests import course_tests
from misstep.pipelines.labelling.outcome import outcome_of
from misstep.pipelines.support import progress


def prepared(dataset: Dataset, engine: Engine, dry_run: EngineChoice) -> Dataset:
    """The data set with the problems that its rows answer made ready, and notes on them. `dry_run` makes up inputs."""
    used = [dataset.problems[key] for key in dict.fromkeys(dataset.column("problem")) if key in dataset.problems]
    ready = {problem.id: problem for problem in used}
    if waiting := [problem for problem in used if _needs_preparing(problem)]:
        with progress.task("Checking the tests", len(waiting)) as advance:
            for problem in waiting:
                ready[problem.id] = _prepared(problem, engine, dry_run)
                advance(1)
    return replace(dataset, problems={**dataset.problems, **ready}, notes=(*dataset.notes, *_notes(ready)))


def _needs_preparing(problem: Problem) -> bool:
    return bool(problem.reference_must_pass or problem.unanswered or problem.makes_up_tests or problem.unit_tests)


def with_checked_examples(dataset: Dataset, dry_run: EngineChoice) -> Dataset:
    """For a model's dry run: without examples that the reference fails, and with those that it has to answer."""
    used = dataset.problems.keys() & set(dataset.column("problem"))
    checked = {key: _on_examples(dataset.problems[key], dry_run) for key in used}
    return replace(dataset, problems={**dataset.problems, **checked})


@lru_cache(maxsize=4096)
def _on_examples(problem: Problem, dry_run: EngineChoice) -> Problem:
    """No hidden test has a say in what a model sees."""
    exercise = problem.exercise
    unanswered = [problem.tests[position] for position, is_example in problem.unanswered if is_example]
    if not exercise.reference or not (unanswered or (problem.reference_must_pass and exercise.examples)):
        return problem
    positions = tuple((position, True) for position in range(len(unanswered)))
    visible = replace(problem, tests=(*unanswered, *exercise.examples), unanswered=positions, unit_tests=None)
    visible = _prepared(visible, dry_run.engine(), dry_run)
    if visible.unjudged:
        return visible
    return replace(problem, exercise=replace(exercise, examples=visible.exercise.examples))


def _notes(problems: dict[str, Problem]) -> Iterator[str]:
    by_reason: dict[str, list[str]] = {}
    for key, problem in problems.items():
        by_reason.setdefault(problem.unjudged, []).append(key)
        if problem.makes_up_tests:
            yield (
                f"The tests of {key}, {len(problem.tests)} in all, were made up from its reference, and compared as "
                f"`{problem.exercise.compare}`. They may miss a fault, or use an input that the task rules out."
            )
    yield from (
        f"Not judged by its tests, since {reason}: {listed(keys)}." for reason, keys in by_reason.items() if reason
    )


def _prepared(problem: Problem, engine: Engine, dry_run: EngineChoice) -> Problem:
    has_reference = bool(problem.exercise.reference.strip())
    problem = replace(problem, makes_up_tests=problem.makes_up_tests and has_reference and not problem.has_tests)
    if problem.makes_up_tests:
        problem = _with_made_up_tests(problem, dry_run)
    if problem.unanswered:
        if not has_reference:
            return problem.left_unjudged("a test has no expected output, and there is no reference to give it")
        problem = _answered(problem, engine)
    if not problem.has_tests:
        return problem
    if has_reference and problem.reference_must_pass:
        problem = _passed_by_reference(problem, engine)
    may_check_nothing = problem.unit_tests or problem.makes_up_tests
    if may_check_nothing and judge(Program(""), course_tests(problem, engine).tests, engine).passed:
        return problem.left_unjudged("even an empty program passes its tests")
    return problem


def _with_made_up_tests(problem: Problem, dry_run: EngineChoice) -> Problem:
    """Edge cases are left out, as the task may rule them out. So is wording, unless a comparison was stated."""
    exercise = problem.exercise
    probes = [probe for probe in suite_for(exercise, dry_run.engine()).probes if probe.reference]
    probes = [probe for probe in probes if probe.origin is not Origin.EDGE]
    probes = [probe for probe in probes if not probe.is_optional] or probes
    if not probes:
        return problem.left_unjudged("it has no tests, and none could be made up from its reference")
    return replace(
        problem,
        exercise=replace(exercise, compare=exercise.compare or Comparison.CONTAINS),
        tests=tuple(probe.input for probe in probes),
        unanswered=tuple((position, False) for position in range(len(probes))),
    )


def _answered(problem: Problem, engine: Engine) -> Problem:
    exercise, tests = problem.exercise, list(problem.tests)
    if depends_on_chance(exercise.reference):
        return problem.left_unjudged("its tests state no output, and its reference depends on chance or the date")
    if exercise.compare == Comparison.REGEX:
        return problem.left_unjudged("a test has no pattern")
    stated = tuple(test for position, test in enumerate(tests) if position not in dict(problem.unanswered))
    comparison = course_tests(replace(problem, tests=stated, unit_tests=None), engine).tests.comparisons[0]
    jobs = [Job(tests[position]) for position, _ in problem.unanswered]
    options = RunOptions(stop_at_crash=True, seconds=problem.time_limit)
    runs = run_in_exercise(engine, Program(exercise.reference), exercise, jobs, options)
    if len(runs) < len(problem.unanswered) or any(run.end is not End.FINISHED for run in runs):
        return problem.left_unjudged("its reference does not finish a test that has no expected output")
    for (position, _), run in zip(problem.unanswered, runs, strict=True):
        tests[position] = replace(tests[position], expected=shown(run.transcript, comparison))
    examples = (*exercise.examples, *(tests[position] for position, is_example in problem.unanswered if is_example))
    return replace(problem, exercise=replace(exercise, examples=examples), tests=tuple(tests), unanswered=())


def _passed_by_reference(problem: Problem, engine: Engine) -> Problem:
    tests, verdict = course_tests(problem, engine)
    if verdict is None or verdict.passed:
        return problem
    outcome = outcome_of(verdict)
    if outcome.label:
        cause = outcome.exception or outcome.output.partition("\n")[0]
        return problem.left_unjudged(f"its reference fails its own tests ({cause})")
    missing_file = tests.reference and tests.reference.missing_file
    return problem.left_unjudged(f"its reference cannot be judged: {missing_file or outcome.output}")
