"""From runs to a label, by CodeRunner's rules: an exception outranks a failed test, and ends the testing."""

import builtins
import sys
import sysconfig
from dataclasses import dataclass

from misstep.features.core.comparison import Comparison
from misstep.features.core.program import Program, parse
from misstep.features.core.submission import comparable_output
from misstep.features.execution.cpython.sandbox import package_folders
from misstep.features.execution.engine import Engine, Job, Run, RunOptions
from misstep.features.execution.grading import Mark, expected_by, grade
from misstep.features.execution.matching import shown
from misstep.features.execution.transcript import without_addresses
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR, OTHER_ERRORS, class_of_exception

JUDGE_FAILED = "the judge failed"
_CHARACTERS_SHOWN = 300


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
    if mark is Mark.RAISES:
        return _crashed(run, program, outputs)
    if mark is Mark.DOES_NOT_END:
        return Verdict(LOGIC_ERROR, output=f"Test {failed + 1}: {run.message}", outputs=outputs)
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
