"""Turns a failed run into a finding."""

from misstep.features.core.causes import advise
from misstep.features.core.exception_advice import explain
from misstep.features.core.findings import Finding
from misstep.features.core.output_advice import difference
from misstep.features.core.program import Program
from misstep.features.core.submission import Case, comparable_output
from misstep.features.execution.engine import End, Run

_OUTPUT_OF_ENDLESS_RUN = 1000


def finding_of(program: Program, case: Case, run: Run, certain: bool = True) -> Finding:
    """What went wrong in a run that raised, did not end, or printed something other than `case.expected`."""
    if run.end is End.RAISED:
        advice = explain(program, run.line, run.exception, run.message)
        return Finding.from_advice(run.exception, run.line, advice, certain, case, run.output)
    if run.end is End.UNFINISHED:
        return Finding.from_advice(
            None, run.line, advise("does-not-end"), False, case, run.output[:_OUTPUT_OF_ENDLESS_RUN]
        )
    cause = difference(comparable_output(case.expected), run.output)
    return Finding.from_advice(None, None, advise(cause), certain, case, run.output)
