"""What a judge's output says about a failure: the test, the outputs, the exception and its line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from misstep.features.causes.own_exceptions import exception_name
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, comparable_output
from misstep.pipelines.data.tracebacks import Frame, read_traceback

CUT_OFF = "…"
"""Ends an output of which only the start was kept."""
_TEST = re.compile(r"Test (\d{1,6})\b")
_OUTPUTS = re.compile(r"Test \d+ failed\nExpected: ?(.*?)\nGot: ?(.*)", re.DOTALL)
_LIMIT = re.compile(
    r"^(?:Test \d+: |\*\*\*).{0,40}(?:limit|too much|excessive|timed out)", re.IGNORECASE | re.MULTILINE
)
_SHORTEST_CUT = 200
_PASSED = ("Passed all tests", "All tests passed")


@dataclass(frozen=True)
class RecordedOutcome:
    """`test` counts from 1. `stopped`: the judge ended the run at a limit. `cut`: it kept only part of the outputs."""

    passed: bool | None = None
    test: int | None = None
    case: Case | None = None
    actual: str | None = None
    exception: str | None = None
    message: str = ""
    line: int | None = None
    stopped: bool = False
    cut: bool = False


def read_record(output: str, program: Program, tests: Sequence[Case]) -> RecordedOutcome:
    output = output.replace("\r\n", "\n").strip("\n")
    if output in _PASSED:
        return RecordedOutcome(passed=True)
    number = int(match[1]) if (match := _TEST.match(output)) else None
    case = tests[number - 1] if number and number <= len(tests) else None
    if outputs := _OUTPUTS.match(output):
        expected, actual = map(comparable_output, outputs.groups())
        whole = comparable_output(case.expected) if case else None
        cut = whole is not None and len(whole) > len(expected) >= _SHORTEST_CUT and whole.startswith(expected)
        if cut and len(actual) >= len(expected):
            actual += CUT_OFF
        # The test may have been edited since.
        return RecordedOutcome(
            False, number, case if cut or whole == expected else Case(expected=expected), actual, cut=cut
        )
    frames, exception, message = read_traceback(output)
    if exception:
        if not number and (number := _test_that_calls(frames[0], program, tests)):
            case = tests[number - 1]
        if exception == "AssertionError" and _is_all_test_code(frames, program):
            return RecordedOutcome(False, number, case)
        exception = exception_name(exception, program)
        return RecordedOutcome(False, number, case, None, exception, message, _line(frames, program))
    stopped = bool(_LIMIT.search(output))
    failed = stopped or output.startswith(("Tests failed", f"Test {number} failed"))
    return RecordedOutcome(False, number, case, stopped=stopped) if failed else RecordedOutcome()


def _test_that_calls(outermost: Frame, program: Program, tests: Sequence[Case]) -> int | None:
    text = outermost.text
    if not text or text in map(str.strip, program.lines):
        return None
    numbers = [number for number, test in enumerate(tests, 1) if text in map(str.strip, test.call.split("\n"))]
    return numbers[0] if len(numbers) == 1 else None


def _is_all_test_code(frames: Sequence[Frame], program: Program) -> bool:
    own_lines = set(map(str.strip, program.lines))
    return _line(frames, program) is None and not any(frame.text and frame.text in own_lines for frame in frames)


def _line(frames: Sequence[Frame], program: Program) -> int | None:
    """The innermost frame in the student's code. It is found by its text, as a judge may put code above the program."""
    own = {file.name: file for file in program.files if file.name}
    for file, number, text in reversed(frames):
        if (named := own.get(file)) and number <= named.text.count("\n"):
            return named.offset + number
        if file != frames[0].file:
            continue
        if not text and 0 < number <= len(program.lines):
            return number
        if text and (same := [n for n, line in enumerate(program.lines, 1) if line.strip() == text]):
            return min(same, key=lambda n: abs(n - number))
    return None
