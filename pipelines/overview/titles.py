"""What the pages call an error and a mistake. People read the exception's name, never the benchmark's class."""

import re

from misstep.features.causes.catalogue import CAUSE_BY_ID
from misstep.features.causes.findings import Finding
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, OTHER_ERRORS, class_of_exception, is_builtin_exception
from misstep.pipelines.overview.assessments import Fault
from misstep.pipelines.overview.results import FailingInput, OutputDifference

WRONG_ANSWER = "Wrong answer"
_SOME_EXCEPTION = "Crashes"
# These causes say only that the answer is wrong.
_UNEXPLAINED = ("wrong-value", "off-by-one", "fails-test-assertion")
_LONGEST_IN_A_TITLE = 60
_NAMED_TEST = re.compile(r"\S+\.py(?:::\w+)*::(.+)|(doctests of .+)")


def raises(fault: Fault) -> bool:
    return bool(fault.finding.exception) if fault.finding else fault.label != LOGIC_ERROR


def is_unexplained(fault: Fault) -> bool:
    """A wrong answer with no mistake found behind it."""
    return fault.finding is not None and fault.finding.cause in _UNEXPLAINED


def fails_an_assertion(fault: Fault) -> bool:
    return fault.finding is not None and fault.finding.cause == "fails-test-assertion"


def error_name(fault: Fault) -> str:
    """What the student saw happen: `ZeroDivisionError`, or a few words if nothing was raised."""
    if fault.finding and fault.finding.exception:
        return fault.finding.exception.removeprefix("__main__.")
    if fault.label == LOGIC_ERROR:
        return "Does not end" if fault.finding and fault.finding.advice.cause == "does-not-end" else WRONG_ANSWER
    if fault.label == OTHER_ERRORS:
        return _SOME_EXCEPTION
    exception = fault.label.replace(" ", "")
    return exception if class_of_exception(exception) == fault.label else fault.label


def discreet_error_name(fault: Fault, code: str) -> str:
    """For a hidden test. A program can name an exception after its input, so a name from nowhere is left out."""
    name = error_name(fault)
    is_known = is_builtin_exception(name) or re.search(rf"\bclass\s+{re.escape(name)}\b", code)
    return name if is_known or not raises(fault) else _SOME_EXCEPTION


def cause_of(finding: Finding) -> str:
    """An exception that has no cause of its own goes by the mistake behind it, if one was found that has a topic."""
    if finding.cause == "uncaught-exception" and finding.mend:
        mistake = CAUSE_BY_ID[finding.mend.mistake.cause]
        return finding.cause if mistake.concept == "wrong answers" else mistake.id
    return finding.cause


def is_wrong_drawing(finding: Finding) -> bool:
    """A turtle's drawing is compared as a file would be, which no reader should have to know."""
    return (finding.cause, finding.advice.variant) == ("wrong-file", "drawing")


def cause_title(fault: Fault) -> str:
    finding = fault.finding
    if finding is None:
        return f"{error_name(fault)}, cause not found"
    if is_wrong_drawing(finding):
        return "Wrong drawing"
    if (cause := cause_of(finding)) == "uncaught-exception":
        return f"Raises {error_name(fault)}"
    return WRONG_ANSWER if is_unexplained(fault) else cause.replace("-", " ").capitalize()


def wrong_answer_title(difference: OutputDifference | None) -> str:
    """With both outputs if they are short, or else the parts that differ. A title is never cut."""
    if difference is None or difference.line is None:
        return WRONG_ANSWER
    sides = (difference.actual, difference.expected)
    whole = [side.before + side.differing + side.after for side in sides]
    if all(map(_fits, whole)):
        return "Gives {} instead of {}".format(*map(_quoted, whole))
    if all(_fits(side.differing) for side in sides):
        return "Has {} where the output needs {}".format(*(_quoted(side.differing) for side in sides))
    return WRONG_ANSWER


def test_name(shown: FailingInput | None) -> str:
    """Its number, and its name or else its input, if that is short."""
    name = f"test {shown.test}" if shown and shown.test else "a test"
    given = (shown.given or shown.arguments) if shown else ""
    given = named[1] or named[2] if (named := _NAMED_TEST.match(given)) else given.replace("\n", " ↵ ")
    return f"{name} (`{given}`)" if given and _fits(given) else name


def _fits(text: str) -> bool:
    return len(text) <= _LONGEST_IN_A_TITLE and not text.isspace() and not any(sign in text for sign in "`\n…")


def _quoted(text: str) -> str:
    return f"`{text}`" if text else "nothing"
