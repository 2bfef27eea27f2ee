"""Runs a program on its tests, and excuses the failures that are not its own."""

import re
from dataclasses import replace
from functools import partial

from misstep.features.engines.engine import End, Engine, Run
from misstep.features.engines.libraries import lacks_asked_module
from misstep.features.judging.running import run_in_exercise
from misstep.features.judging.tests import Origin, Test, Tests
from misstep.features.judging.trials import Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.program import Program

_COMPILE_ERRORS = ("SyntaxError", "IndentationError", "TabError", "SyntaxWarning")


def judge(program: Program, tests: Tests, engine: Engine) -> Verdict:
    if tests.gap:
        return Verdict(doubt=tests.gap)
    jobs = [test.job for test in tests.each]
    runs = run_in_exercise(engine, program, tests.exercise, jobs, tests.options, has_files=tests.reference is not None)
    trials = tuple(
        Trial(
            test, run.changed_throughout(partial(_excused, test=test, tests=tests, program=program)), tests.comparisons
        )
        for test, run in zip(tests.each, runs, strict=False)
    )
    count = max(len(tests.each), len(tests.reference.passed) if tests.reference else 0)
    verdict = Verdict(trials, count, stops_at_wrong_output=tests.stops_at_wrong_output)
    return replace(verdict, doubt=doubt) if (doubt := _doubt(verdict, tests, program)) else verdict


def _doubt(verdict: Verdict, tests: Tests, program: Program) -> str:
    runs, reference = [trial.run for trial in verdict.trials], tests.reference
    if len(runs) < len(tests.each) and all(run.end is End.FINISHED or run.fails_test_assertion for run in runs):
        return "it was not run on every test"
    cells = [cell for run in runs if run.unit for cell in run.unit.failed_cells if cell.end is End.CANNOT_RUN]
    if cells and not verdict.passed:  # any failure may follow from that cell's
        return cells[0].message
    if reference is None or not runs:
        return ""
    if verdict.passed:
        was_skipped = len(verdict.passed_tests) < verdict.test_count
        return "some tests that the reference passes were skipped" if was_skipped else ""
    differs = verdict.failure and verdict.failure.mark is Mark.DIFFERS and not verdict.failure.run.unit
    caveat = verdict.failure and verdict.failure.run.caveat
    if differs and caveat and verdict.failed_test not in reference.passed:
        return reference.missing_file or f"it fails a test that the reference fails too, perhaps because of {caveat}"
    never_started = runs[0].exception in _COMPILE_ERRORS and not runs[0].output
    return "" if never_started else reference.missing_file


def _excused(run: Run, test: Test, tests: Tests, program: Program) -> Run:
    """An exception that no line of the program raised may be the fault of the tests."""
    if run.end is not End.RAISED or run.line is not None or run.fails_test_assertion:
        return run
    is_notebook = bool(test.unit_tests and test.unit_tests.cells)  # whose tests take any variable as they find it
    if test.origin is Origin.STAND_IN and run.exception == "NameError":
        reason = "the program lacks a name that the made-up tests take from the reference"
    elif run.unit is None or (program.failure and not is_notebook):
        return run
    elif run.exception == "FileNotFoundError" and tests.reference and not tests.reference.missing_file:
        name = run.message.rpartition(": ")[2].strip("'").rpartition("/")[2]  # the tests found it after the reference
        return replace(run, exception="AssertionError", message=f"the program does not write {name}")
    elif run.exception == "ModuleNotFoundError":
        if lacks_asked_module(run, tests.exercise):
            return run
        reason = f"the tests need a module that is not installed here ({run.message})"
    elif tests.exercise.reference or is_notebook or _is_about_the_program(run, program):
        return run
    else:
        reason = f"the tests themselves raise {run.exception}, and there is no reference to show that they are sound"
    return replace(run, end=End.CANNOT_RUN, message=reason)


def _is_about_the_program(run: Run, program: Program) -> bool:
    """Whether the tests raised for want of a name that the program should have, or over a value that it made."""
    if run.exception == "NameError":
        return bool(run.unit and run.unit.lacks_name)
    own = {"NoneType", *re.findall(r"\b(?:def|class) +(\w+)", program.source)}
    return run.exception in ("TypeError", "AttributeError") and not own.isdisjoint(re.findall(r"\w+", run.message))
