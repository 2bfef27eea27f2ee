"""Turns a failed run into a finding."""

import re
from dataclasses import replace

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.causes.catalogue.advice import OUR_CLAIMS
from misstep.features.causes.exception_advice import explain
from misstep.features.causes.findings import Finding
from misstep.features.causes.output_advice import difference, variant_of
from misstep.features.engines.assertions import failed_assertion
from misstep.features.engines.engine import End, Run
from misstep.features.engines.matching import shown, wrong_file
from misstep.features.engines.stand_ins import DRAWING
from misstep.features.engines.transcript import Transcript
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

_OUTPUT_OF_ENDLESS_RUN, _LONGEST_DETAIL = 1000, 100
_OF_A_VALUE = ("TypeError", "AttributeError", "IndexError", "KeyError", "ValueError")


def finding_of(program: Program, case: Case, run: Run, expected: Transcript, comparison: Comparison) -> Finding:
    """What went wrong in a run that raised, did not end, or printed something other than was expected.

    Both outputs are quoted as the comparison sees them.
    """
    if run.fails_test_assertion:
        claim, value = failed_assertion(run)
        advice = advise("fails-test-assertion", _kind_of_claim(claim), claim=claim)
        return Finding(None, None, advice, True, replace(case, expected=""), value)
    if run.end is End.FINISHED and (file := wrong_file(run.transcript, expected, comparison)):
        variant = "drawing" if file.name == DRAWING else "missing" if file.actual is None else ""
        advice = advise("wrong-file", variant, name=file.name)
        return Finding(None, None, advice, True, replace(case, expected=file.expected), file.actual)
    wanted, actual = shown(expected, comparison), shown(run.transcript, comparison)
    if Transcript(case.expected).plain != wanted:
        case = replace(case, expected=wanted)
    if run.end is End.RAISED:
        advice = explain(program, run.line, run.exception, run.message).without_hint()
        if case.call and run.line is None and run.exception in _OF_A_VALUE:
            advice = _in_test(advice, run)
        elif advice.cause == "reads-too-much" and not case.stdin and not run.unit:  # a unit test may supply its own
            advice = advise("reads-too-much", "no-input")
        return Finding(run.exception, run.line, advice, True, case, actual, complaint=run.message)
    if run.end is End.UNFINISHED:
        return Finding(None, run.line, advise("does-not-end"), False, case, actual[:_OUTPUT_OF_ENDLESS_RUN])
    cause = cause_of_difference(run, expected, comparison)
    return Finding(None, None, advise(cause, variant_of(cause, wanted, actual)).without_hint(), True, case, actual)


def _kind_of_claim(claim: str) -> str:
    if claim in OUR_CLAIMS:
        return "described"
    if re.match(r"""['"].*['"] in place of ['"]""", claim):
        return "doctest"
    return "quoted" if claim.startswith("assert") else "message" if claim else ""


def _in_test(advice: Advice, run: Run) -> Advice:
    """A line of the test's raised, so to say what "the program" did there would be false."""
    if advice.cause == "wrong-arguments":
        return advise("wrong-arguments", "from-test", **dict(advice.values))
    return advise("uncaught-exception", "in-test", exception=run.exception, detail=run.message[:_LONGEST_DETAIL])


def cause_of_difference(run: Run, expected: Transcript, comparison: Comparison) -> str:
    if run.fails_test_assertion:
        return "fails-test-assertion"
    if wrong_file(run.transcript, expected, comparison):
        return "wrong-file"
    cause = difference(shown(expected, comparison), shown(run.transcript, comparison))
    # A comparison of returned values does not see what was printed in their place.
    if cause == "returns-nothing" and difference(expected.answer, run.output) == "prints-instead-of-returning":
        return "prints-instead-of-returning"
    return cause
