"""From runs to a label, by CodeRunner's rules: an exception outranks a failed test, and ends the testing."""

import builtins
import re
import sys
import sysconfig
from dataclasses import dataclass, field, replace
from functools import lru_cache

from misstep.features.engines.assertions import failed_assertion
from misstep.features.engines.cpython.sandbox import package_folders
from misstep.features.engines.engine import End, Engine, Job, Run, RunOptions
from misstep.features.engines.libraries import excused
from misstep.features.engines.matching import shown
from misstep.features.engines.transcript import without_addresses
from misstep.features.judging.grading import Mark, expected_by, grade
from misstep.features.judging.trials import Trial
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Case, Exercise, comparable_output
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, OTHER_ERRORS, class_of_exception

JUDGE_FAILED = "the judge failed"
_CHARACTERS_SHOWN = 300
_OF_PLAIN_STDOUT = (Comparison.EXACT, Comparison.TOKENS, Comparison.NEAR, Comparison.REGEX)
_COMPILE_ERRORS = ("SyntaxError", "IndentationError", "TabError", "SyntaxWarning")


@dataclass(frozen=True)
class Verdict:
    """What the judge made of one program.

    `label` is a PyMETA class, or None if the program could not be judged, and then `output` says why. `line` is where
    in the student's own code the exception was raised. `outputs` holds what each test that ran printed, as
    the problem's comparison sees it. Tests are numbered from 1, with those of test files last: `passed` has some, and
    `test` is the one that `trial` failed.
    """

    label: str | None
    exception: str | None = None
    line: int | None = None
    output: str = ""
    outputs: tuple[str, ...] = ()
    passed: frozenset[int] = field(default=frozenset(), compare=False)
    test: int | None = field(default=None, compare=False)
    trial: Trial | None = field(default=None, compare=False, repr=False)


def decide(engine: Engine, program: Program, problem: Problem) -> Verdict:
    exercise = problem.exercise
    comparison = Comparison(exercise.compare or Comparison.EXACT)
    marks, typed_lines = comparison.without_flags not in _OF_PLAIN_STDOUT, comparison is Comparison.ECHO
    options = RunOptions(
        exercise.prelude, exercise.files, marks, typed_lines, stop_at_crash=True, seconds=problem.time_limit
    )
    jobs = [Job(case) for case in problem.tests]
    jobs += [Job(Case(), unit_tests=problem.unit_tests)] if problem.unit_tests else []
    runs = engine.run(program, jobs, options)
    accepted = expected_by(job.case for job in jobs)
    grading = grade(runs, accepted, comparison)
    if (broken := grading.first(Mark.CANNOT_RUN)) is not None:
        message = _portable(runs[broken].message)
        return Verdict(None, output=message if runs[broken].unit else f"{JUDGE_FAILED} ({message})")
    outputs = tuple(shown(run.transcript, comparison) if marks else run.transcript.stdout for run in runs)
    passed = {number for number, mark in enumerate(grading.marks[: len(problem.tests)], 1) if mark is Mark.AGREES}
    units = runs[-1].unit if len(runs) > len(problem.tests) else None
    passed |= {len(problem.tests) + number for number in (units.passed if units else ())}
    failed = grading.failure(Mark.DOES_NOT_END)
    if failed is None:
        if units and len(units.passed) < problem.unit_tests_to_pass:
            return Verdict(None, output="some tests that the reference passes were skipped")
        return Verdict(NO_ERROR, output="Passed all tests", outputs=outputs, passed=frozenset(passed))
    run, case, test = runs[failed], jobs[failed].case, failed + 1
    if doubt := _what_is_lacking(engine, run, case, problem) or _why_not_the_students(run, program, problem):
        return Verdict(None, output=doubt)
    if units and run.unit is units:
        case, test = Case(call=units.description), units.failed and failed + units.failed
    trial = Trial(case, run, accepted[failed], (comparison,))
    verdict = _failed(trial, test, program, outputs[failed])
    return replace(verdict, outputs=outputs, passed=frozenset(passed), test=test or None, trial=trial)


def _failed(trial: Trial, test: int, program: Program, output: str) -> Verdict:
    run, heading = trial.run, f"Test {test}" if test else "Tests"
    description = run.unit.description if run.unit and test else ""
    if trial.mark is Mark.RAISES:
        # A student may call an exception anything, even NoError.
        label = class_of_exception(run.exception) if run.exception in vars(builtins) else OTHER_ERRORS
        line = run.line if run.line and 0 < run.line <= len(program.lines) else None
        name = description.partition("\n")[0]
        return Verdict(label, run.exception, line, _lines(name and f"{heading}: {name}", run.traceback))
    if trial.mark is Mark.DOES_NOT_END:
        return Verdict(LOGIC_ERROR, output=_lines(f"{heading}: {run.message}", description))
    if run.fails_test_assertion:
        claim, actual = failed_assertion(run)
        got = "" if actual is None else f"Got: {_excerpt(actual)}"
        claim = "" if claim in description else claim
        return Verdict(LOGIC_ERROR, output=_lines(f"{heading} failed", description, claim, got))
    expected, got = _excerpt(trial.case.expected), _excerpt(_portable(output))
    return Verdict(LOGIC_ERROR, output=f"{heading} failed\nExpected: {expected}\nGot: {got}")


def _lines(*parts: str) -> str:
    return _portable("\n".join(filter(None, parts)))


def _why_not_the_students(run: Run, program: Program, problem: Problem) -> str:
    """For an exception that no line of the program raised, where no reference shows that the tests are sound."""
    if run.end is not End.RAISED or run.line is not None or run.fails_test_assertion:
        return ""
    if problem.makes_up_tests and run.exception == "NameError":
        return "the program lacks a name that the made-up tests take from the reference"
    if run.unit is None or program.failure or (problem.exercise.reference and run.exception != "ModuleNotFoundError"):
        return ""
    if run.exception == "NameError" and run.unit.lacks_name:
        return ""
    own = {"NoneType", *re.findall(r"\b(?:def|class) +(\w+)", program.source)}
    if run.exception in ("TypeError", "AttributeError") and not own.isdisjoint(re.findall(r"\w+", run.message)):
        return ""
    if run.exception == "ModuleNotFoundError":
        return f"the tests need a module that is not installed here ({run.message})"
    return f"the tests themselves raise {run.exception}, and there is no reference to show that they are sound"


def why_unjudgeable(problem: Problem, output_limit: int) -> str | None:
    """Why no program could be fairly judged on this problem."""
    if problem.unjudged:
        return problem.unjudged
    if not problem.has_tests:
        return "the problem has no tests"
    for number, case in enumerate(problem.tests, 1):
        if case.call and parse(case.call).failure:
            return f"the code of test {number} does not compile"
        if len(case.expected.encode("utf-8", "replace")) >= output_limit:
            return f"test {number} expects more output than the limit allows"
    return None


def _what_is_lacking(engine: Engine, failure: Run, case: Case, problem: Problem) -> str:
    """What the course gives its programs and this machine does not, if the failure may be for want of it."""
    exercise = problem.exercise
    if failure.exception in _COMPILE_ERRORS and not failure.output:
        return ""
    if exercise.reference and problem.tests:
        # Without its data a program can fail in any way, since it may catch the exception.
        if missing := _file_that_reference_lacks(engine, exercise, problem.tests):
            return missing
        if failure.exception == "FileNotFoundError":
            return ""
    if exercise.reference and failure.unit and failure.exception == "FileNotFoundError":
        return ""
    run = excused(replace(failure, message=_message(failure)), case, exercise)
    return run.message if run.end is End.CANNOT_RUN else ""


@lru_cache(maxsize=1024)
def _file_that_reference_lacks(engine: Engine, exercise: Exercise, tests: tuple[Case, ...]) -> str:
    options = RunOptions(exercise.prelude, exercise.files, marks=False, stop_at_crash=True)
    last = engine.run(Program(exercise.reference), [Job(case) for case in tests], options)[-1]
    if last.exception != "FileNotFoundError":
        return ""
    return f"the reference needs a file that is not among the problem's files ({_message(last).rpartition(': ')[2]})"


def _message(run: Run) -> str:
    return _portable(run.traceback).strip().rpartition(f"{run.exception}: ")[2]


def _excerpt(output: str) -> str:
    return comparable_output(output)[:_CHARACTERS_SHOWN]


def _portable(text: str) -> str:
    """Text that is the same on every run and machine. Only trusted code sees this machine's paths."""
    library = {sysconfig.get_path("stdlib"): f"/python/lib/python3.{sys.version_info.minor}"}
    if "/" in text:
        for folder, name in (package_folders() | library).items():
            text = text.replace(f"{folder}/", f"{name}/")
    return without_addresses(text)
