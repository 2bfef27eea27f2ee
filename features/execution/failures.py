"""Turns a failed run into a finding."""

from misstep.features.core.exception_advice import explain
from misstep.features.core.findings import Finding
from misstep.features.core.output_advice import ADVICE, difference
from misstep.features.core.program import Program
from misstep.features.core.submission import Case, comparable_output
from misstep.features.execution.engine import End, Run

_OUTPUT_OF_ENDLESS_RUN = 1000


def finding_of(program: Program, case: Case, run: Run, certain: bool = True) -> Finding:
    """What went wrong in a run that raised, did not end, or printed something other than `case.expected`."""
    if run.end is End.RAISED:
        cause, message = explain(program, run.line, run.exception, run.message)
        return Finding(run.exception, run.line, cause, message, certain, case, run.output)
    if run.end is End.UNFINISHED:
        message = "is still running long after it should have ended: check that every loop moves towards its end"
        return Finding(None, run.line, "does-not-end", message, False, case, run.output[:_OUTPUT_OF_ENDLESS_RUN])
    cause = difference(comparable_output(case.expected), run.output)
    return Finding(None, None, cause, ADVICE[cause], certain, case, run.output)
