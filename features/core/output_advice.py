"""Says how an output differs from the one expected."""

import math
import re

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_WORD = re.compile(r"-?\d+(?:\.\d+)?|\w+")

ADVICE = {
    "no-output": "prints nothing: print the result",
    "returns-nothing": "gives None: make every path through the function end with `return` and a value",
    "prints-instead-of-returning": "prints the result but gives None: use `return` in place of print()",
    "wrong-spacing": "prints the right values with the wrong spaces or line breaks: check `sep` and `end`",
    "wrong-case": "prints the right words with the wrong capital letters",
    "wrong-punctuation": "prints the right values with other brackets, quotes or punctuation than the task asks for",
    "number-format": "prints the right number in another form, such as 2.0 for 2: check rounding, `/` and `//`",
    "extra-output": "prints more than the task asks for: remove prompts and extra print() calls",
    "missing-output": "prints only part of the answer: check where the loop or the function stops",
    "wrong-order": "prints the right values in the wrong order",
    "wrong-wording": "prints the right numbers with other words than the task asks for",
    "off-by-one": "gives a number that is off by one: check where counting starts and stops",
    "wrong-value": "gives the wrong answer: follow it by hand on this input",
}
LAYOUT = frozenset(
    {"wrong-spacing", "wrong-case", "wrong-punctuation", "number-format", "extra-output", "wrong-wording"}
)
"""The differences that leave the answer itself right."""


def difference(expected: str, actual: str) -> str:
    """A key of ADVICE, for two outputs that are not equal."""
    expected, actual = expected[:2000], actual[:2000]
    if not actual:
        return "no-output"
    if actual.endswith("None") and not expected.endswith("None"):
        printed = actual.removesuffix("None").strip()
        return "prints-instead-of-returning" if printed and printed == expected.strip("'") else "returns-nothing"
    if "".join(expected.split()) == "".join(actual.split()):
        return "wrong-spacing"
    if expected.lower() == actual.lower():
        return "wrong-case"
    wanted, got = _WORD.findall(expected), _WORD.findall(actual)
    if wanted == got:
        return "wrong-punctuation"
    if sorted(wanted) == sorted(got):
        return "wrong-order"
    return _difference_in_content(expected, actual, wanted, got)


def _difference_in_content(expected: str, actual: str, wanted: list[str], got: list[str]) -> str:
    right, found = ([float(number) for number in _NUMBER.findall(text)] for text in (expected, actual))
    pairs = list(zip(right, found, strict=True)) if len(right) == len(found) else []
    if pairs and _NUMBER.sub("", expected) == _NUMBER.sub("", actual):
        if "." in expected + actual and all(math.isclose(a, b, abs_tol=0.006) for a, b in pairs):
            return "number-format"
        if all(abs(a - b) in (0, 1) for a, b in pairs):
            return "off-by-one"
    if wanted and len(got) > len(wanted) and wanted in (got[: len(wanted)], got[-len(wanted) :]):
        return "extra-output"
    if got and len(got) < len(wanted) and got == wanted[: len(got)]:
        return "missing-output"
    return "wrong-wording" if pairs and right == found else "wrong-value"
