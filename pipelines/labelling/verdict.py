"""From runs to a label, by CodeRunner's rules: an exception outranks a failed test, and ends the testing."""

import builtins
import sys
import sysconfig
from dataclasses import dataclass, replace
from functools import lru_cache

from misstep.features.core.comparison import Comparison
from misstep.features.core.program import Program, parse
from misstep.features.core.submission import Case, Exercise, comparable_output
from misstep.features.execution.assertions import failed_assertion
from misstep.features.execution.cpython.sandbox import package_folders
from misstep.features.execution.engine import End, Engine, Job, Run, RunOptions
from misstep.features.execution.grading import Mark, expected_by, grade
from misstep.features.execution.libraries import excused
from misstep.features.execution.matching import shown
from misstep.features.execution.transcript import without_addresses
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR, OTHER_ERRORS, class_of_exception

JUDGE_FAILED = "the judge failed"
_CHARACTERS_SHOWN = 300
_COMPILE_ERRORS = ("SyntaxError", "IndentationError", "TabError", "SyntaxWarning")


@dataclass(frozen=True)
class Verdict:
    """What the judge made of one program.

    `label` is a PyMETA class, or None if the program could not be judged, and then `output` says why. `line` is where
    in the student's own code the exception was raised. `outputs` holds what each test that ran printed, as
    the problem's comparison sees it.
    """

    label: str | None
    exception: str | None = None
    line: int | None = None
    output: str = ""
    outputs: tuple[str, ...] = ()


def decide(engine: Engine, program: Program, problem: Problem) -> Verdict:
    tests, exercise = problem.tests, problem.exercise
    comparison = Comparison(exercise.compare or Comparison.EXACT)
    marks, typed_lines = comparison not in (Comparison.EXACT, Comparison.TOKENS), comparison is Comparison.ECHO
    options = RunOptions(exercise.prelude, exercise.files, marks, typed_lines, stop_at_crash=True)
    runs = engine.run(program, [Job(case) for case in tests], options)
    grading = grade(runs, expected_by(tests), comparison)
    if (broken := grading.first(Mark.CANNOT_RUN)) is not None:
        return Verdict(None, output=f"{JUDGE_FAILED} ({_portable(runs[broken].message)})")
    outputs = tuple(shown(run.transcript, comparison) if marks else run.transcript.stdout for run in runs)
    failed = grading.failure(Mark.DOES_NOT_END)
    if failed is None:
        return Verdict(NO_ERROR, output="Passed all tests", outputs=outputs)
    run, mark = runs[failed], grading.marks[failed]
    if lacking := _what_is_lacking(engine, run, tests[failed], problem):
        return Verdict(None, output=lacking)
    if mark is Mark.RAISES:
        return _crashed(run, program, outputs)
    if mark is Mark.DOES_NOT_END:
        return Verdict(LOGIC_ERROR, output=f"Test {failed + 1}: {run.message}", outputs=outputs)
    if run.fails_test_assertion:
        claim, actual = failed_assertion(run)
        parts = (f"Test {failed + 1} failed", claim, "" if actual is None else f"Got: {_excerpt(actual)}")
        return Verdict(LOGIC_ERROR, output=_portable("\n".join(filter(None, parts))), outputs=outputs)
    expected, got = _excerpt(tests[failed].expected), _excerpt(_portable(outputs[failed]))
    return Verdict(LOGIC_ERROR, output=f"Test {failed + 1} failed\nExpected: {expected}\nGot: {got}", outputs=outputs)


def why_unjudgeable(problem: Problem, output_limit: int) -> str | None:
    """Why no program could be fairly judged on this problem."""
    if not problem.tests:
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
    if exercise.reference:
        # Without its data a program can fail in any way, since it may catch the exception.
        if missing := _file_that_reference_lacks(engine, exercise, problem.tests):
            return missing
        if failure.exception == "FileNotFoundError":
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


def _crashed(run: Run, program: Program, outputs: tuple[str, ...]) -> Verdict:
    # A student may call an exception anything, even NoError.
    label = class_of_exception(run.exception) if run.exception in vars(builtins) else OTHER_ERRORS
    line = run.line if run.line and 0 < run.line <= len(program.lines) else None
    return Verdict(label, run.exception, line, _portable(run.traceback), outputs)


def _excerpt(output: str) -> str:
    return comparable_output(output)[:_CHARACTERS_SHOWN]


def _portable(text: str) -> str:
    """Text that is the same on every run and machine. Only trusted code sees this machine's paths."""
    library = {sysconfig.get_path("stdlib"): f"/python/lib/python3.{sys.version_info.minor}"}
    if "/" in text:
        for folder, name in (package_folders() | library).items():
            text = text.replace(f"{folder}/", f"{name}/")
    return without_addresses(text)
