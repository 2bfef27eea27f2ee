"""Says how an output differs from the one expected."""

import math
import re

_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_CHARACTERS_COMPARED = 2000
_ROUNDING = 0.006  # a little more than rounding to two decimals can change
_LEADING_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)")
_WORD = re.compile(r"-?\d+(?:\.\d+)?|\w+")

LAYOUT = frozenset(
    {
        "wrong-spacing",
        "wrong-case",
        "wrong-punctuation",
        "number-format",
        "extra-output",
        "wrong-wording",
        "wrong-prompt",
    }
)
"""The differences that leave the answer itself right."""


def difference(expected: str, actual: str) -> str:
    """The id of a cause, for two outputs that are not equal."""
    expected, actual = expected[:_CHARACTERS_COMPARED], actual[:_CHARACTERS_COMPARED]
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


def variant_of(cause: str, expected: str, actual: str) -> str:
    """The catalogue's variant of a cause, where its plain sentence would call more of the output right than is."""
    expected, actual = expected[:_CHARACTERS_COMPARED], actual[:_CHARACTERS_COMPARED]
    if cause == "wrong-punctuation" and not _WORD.search(expected):
        return "no-words"
    if cause == "wrong-wording":
        numbers = _NUMBER.findall(expected)
        if set(numbers).isdisjoint(_WORD.findall(expected)):
            return "in-a-word"
        if numbers != _NUMBER.findall(actual):
            return "and-format"
    return ""


def holds_another_answer(expected: str, actual: str) -> bool:
    """Whether an output that some grader passes has more wrong with it than its form."""
    cause = difference(expected, actual)
    if cause != "extra-output":
        return cause == "wrong-value"
    has_more_lines = actual.count("\n") > expected.count("\n")
    return has_more_lines or len(_NUMBER.findall(actual)) > len(_NUMBER.findall(expected))


def _difference_in_content(expected: str, actual: str, wanted: list[str], got: list[str]) -> str:
    right, found = ([float(number) for number in _NUMBER.findall(text)] for text in (expected, actual))
    pairs = list(zip(right, found, strict=True)) if len(right) == len(found) else []
    if pairs and _NUMBER.sub("", expected) == _NUMBER.sub("", actual):
        is_rounded = "." in expected + actual and all(math.isclose(a, b, abs_tol=_ROUNDING) for a, b in pairs)
        if is_rounded or _LEADING_ZEROS.sub("", expected) == _LEADING_ZEROS.sub("", actual):
            return "number-format"
        if right != found and all(abs(a - b) in (0, 1) for a, b in pairs):
            return "off-by-one"
    if wanted and len(got) > len(wanted) and wanted in (got[: len(wanted)], got[-len(wanted) :]):
        return "extra-output"
    if got and len(got) < len(wanted) and got == wanted[: len(got)]:
        return "missing-output"
    is_reworded = pairs and right == found and _NUMBER.sub("", expected) != _NUMBER.sub("", actual)
    return "wrong-wording" if is_reworded else "wrong-value"
