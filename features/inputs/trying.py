"""The dry run of one program: on its exercise's inputs or, if there are none, on inputs guessed from its own code."""

from dataclasses import replace

from misstep.features.engines.engine import End, Engine, Run
from misstep.features.inputs.from_program import try_own_inputs
from misstep.features.inputs.suite import suite_for
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Origin, Test
from misstep.features.judging.trials import Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.program import UNWRITABLE
from misstep.features.program.submission import Case, Submission


def dry_run(submission: Submission, engine: Engine) -> Verdict:
    """The program must compile. Trials that it was spared are left out."""
    program, suite = submission.program, suite_for(submission.exercise, engine)
    if suite.probes:
        verdict = judge(program, suite.tests_for(program).recording(lines=True), engine)
        return verdict.among(trial for trial in verdict.trials if trial.mark is not Mark.SPARED)
    # Such an input is made up line by line as the program asks, so it has been run by the time that it is known.
    try:
        tried = [(one.case, one.run) for one in try_own_inputs(engine, program, submission.exercise)]
    except UNWRITABLE:
        tried = [(Case(), Run(End.CANNOT_RUN, message="it is nested too deeply"))]
    own = (Trial(Test(replace(case, expected=""), Origin.OWN), run, suite.comparisons) for case, run in tried)
    return Verdict(tuple(own))
