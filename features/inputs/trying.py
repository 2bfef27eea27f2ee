"""The dry run of one program: on its exercise's inputs or, if there are none, on inputs guessed from its own code."""

import re
from dataclasses import replace

from misstep.features.engines.engine import End, Engine, Run
from misstep.features.inputs.from_program import try_own_inputs
from misstep.features.inputs.suite import suite_for
from misstep.features.judging.judge import judge
from misstep.features.judging.running import REFERENCE_STEPS
from misstep.features.judging.tests import Origin, Test, Tests
from misstep.features.judging.trials import Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.program import UNWRITABLE
from misstep.features.program.submission import Case, Submission

_STEPS_FOR_EACH_NUMBER_COUNTED = 3


def dry_run(submission: Submission, engine: Engine) -> Verdict:
    """The program must compile. Trials that it was spared are left out."""
    program, suite = submission.program, suite_for(submission.exercise, engine)
    if suite.probes:
        tests = suite.shared_tests(program).recording(lines=True)
        if tests.each and tests.each[0].origin is Origin.GIVEN and "assert" not in tests.each[0].case.call:
            # The judge will meet that exception too, so no other input could change the class.
            tests = replace(tests, options=replace(tests.options, stop_if_first_raises=True))
        verdict = judge(program, tests, engine)
        if more_steps := _steps_to_count_up(verdict.failure, program.source):
            verdict = judge(program, _with_more_steps(tests, more_steps), engine)
            # It is known to be slow, so to be stopped on an input that we made larger still shows nothing.
            verdict = verdict.among(t for t in verdict.trials if t.origin.is_example or t.mark is not Mark.DOES_NOT_END)
        trials = verdict.trials
        if not verdict.gap and all(one.origin is Origin.EDGE or one.differs_strictly for one in verdict.failures):
            suggested = suite.suggested_tests(program).recording(lines=True)
            trials += judge(program, suggested, engine).trials if suggested.each else ()
        return verdict.among(trial for trial in trials if trial.mark is not Mark.SPARED)
    # Such an input is made up line by line as the program asks, so it has been run by the time that it is known.
    try:
        tried = [(one.case, one.run) for one in try_own_inputs(engine, program, submission.exercise)]
    except UNWRITABLE:
        tried = [(Case(), Run(End.CANNOT_RUN, message="it is nested too deeply"))]
    own = (
        Trial(Test(replace(case, expected=""), Origin.OWN), _unless_refused(case, run), suite.comparisons)
        for case, run in tried
    )
    return Verdict(tuple(own))


def _unless_refused(case: Case, run: Run) -> Run:
    """A right program also refuses arguments that were guessed: it finds no such file, or exits with its usage."""
    lacks_file = run.exception == "FileNotFoundError" and any(repr(one) in run.message for one in case.args)
    if lacks_file or (case.args and run.exception == "SystemExit"):
        return replace(
            run, end=End.CANNOT_RUN, message="its arguments could not be guessed; give an example with `args`"
        )
    return run


def _steps_to_count_up(failure: Trial | None, code: str) -> int:
    """A program that ran out of steps on an example may be counting to a large number, where the reference does not.

    To give every endless loop that long would slow the dry run down, so the number must stand in the input or the code.
    """
    if failure is None or failure.run.steps < failure.test.steps or not failure.origin.is_example:
        return 0
    text = f"{failure.case.stdin} {failure.case.call} {code}".replace("_", "")
    numbers = [int(digits) for digits in re.findall(r"(?<![\d.])\d{5,7}(?!\d)", text)]
    numbers += [10 ** int(power) for power in re.findall(r"\b(?:10 *\*\* *|1e)(\d)\b", text)]
    steps = _STEPS_FOR_EACH_NUMBER_COUNTED * max((number for number in numbers if number <= REFERENCE_STEPS), default=0)
    return steps if steps > failure.test.steps else 0


def _with_more_steps(tests: Tests, steps: int) -> Tests:
    """The budget grows by one test's worth, so a program that is endless after all is stopped only once."""
    more = tests.only(replace(test, fixed_steps=test.steps + steps) for test in tests.each)
    return replace(more, options=replace(tests.options, budget=tests.options.budget + steps, backstop=0))
