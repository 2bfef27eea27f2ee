"""The judge's output as plain text. CodeRunner's serialized outcome also gives a label.

Only the fields named here are copied out of an outcome, so `sandboxinfo`, which can hold the site's key, never is.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import phpserialize

from misstep.pipelines.data.privacy import without_addresses
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR, class_of_exception

_SERIALIZED = re.compile(r'\s*[Oa]:\d+:["{]')
_SANDBOX_DETAILS = ("sandboxinfo", "jobeapikey")
_FIELD = re.compile(
    r's:\d+:"(status|errorcount|errormessage|isprecheck|actualmark|maxpossmark|expected|got|iscorrect)";'
    r'(?:[ibd]:([^;]{0,40});|s:(\d{1,9}):"(.*?)(?:(";)(?=s:\d+:"|\}|\Z)|(?=sandboxinfo|jobeapikey)|\Z))',
    re.DOTALL,
)
_TEST_FIELDS = ("expected", "got", "iscorrect")
_CRASH = re.compile(r"\*\*\*(?:Run ?(?:time )?error|Error)\*\*\*|Traceback \(most recent call last\)", re.IGNORECASE)
_NAME_THEN_MESSAGE = re.compile(r"([A-Za-z_][\w.]*+)(?::|$)")
_EXCEPTION = re.compile(r"(?<![\w.])([\w.]*(?:Error|Exception|Warning))(?::|$)", re.MULTILINE)
_RAN, _DID_NOT_COMPILE = "1", "2"
PLATFORM_FAILED = ("3", "4", "5", "6")


@dataclass(frozen=True)
class Outcome:
    text: str
    label: str = ""
    platform_failed: bool = False
    precheck: bool = False
    damaged: bool = False
    """It did not parse, and its fields were picked out of its text."""


@lru_cache(maxsize=2)  # a Moodle export's reader looks at each outcome just before its row is read
def read_outcome(raw: str) -> Outcome:
    if not (_SERIALIZED.match(raw) or "qtype_coderunner_" in raw):
        starts = [start for word in _SANDBOX_DETAILS if (start := raw.find(word)) >= 0]
        return Outcome(without_addresses(raw[: min(starts, default=None)]))
    # Its lengths count bytes, so a tool that changed the file's line ends broke them.
    fields = _parsed(raw) or ("\r\n" in raw and _parsed(raw.replace("\r\n", "\n")))
    if fields:
        return _outcome(fields)
    fields = _picked_out(raw)
    outcome = replace(_outcome(fields), damaged=True)
    is_whole = raw.rstrip().endswith((";}", "}}"))
    is_certain = outcome.label not in (NO_ERROR, LOGIC_ERROR) or _has_every_failure(fields)
    return outcome if is_whole and is_certain else replace(outcome, label="")


def _parsed(raw: str) -> dict[Any, Any] | None:
    try:
        fields = phpserialize.loads(
            raw.strip().encode("utf-8", "replace"),
            errors="replace",
            decode_strings=True,
            object_hook=lambda _, members: {str(name).rpartition("\0")[2]: value for name, value in members.items()},
        )
    except (ValueError, TypeError, OverflowError, MemoryError, RecursionError):
        return None
    return fields if isinstance(fields, dict) and "status" in fields else None


def _picked_out(raw: str) -> dict[Any, Any]:
    fields: dict[Any, Any] = {}
    tests: list[dict[str, str]] = []
    sandbox_start = raw.rfind("sandboxinfo")
    for match in _FIELD.finditer(raw):
        name, number, length, text, closed = match.groups("")
        if closed and match.end() > sandbox_start and not _has_length(text, int(length)):
            continue  # a piece is missing, so this may run on into the key
        if name not in _TEST_FIELDS:
            fields.setdefault(name, number or text)
            continue
        if not tests or name in tests[-1]:
            tests.append({})
        tests[-1][name] = number or text
    return {**fields, "testresults": dict(enumerate(tests))}


def _has_length(text: str, length: int) -> bool:
    """Whether it has this many bytes, give or take changed line ends."""
    return abs(len(text.encode("utf-8", "replace")) - length) <= text.count("\n")


def _has_every_failure(fields: dict[Any, Any]) -> bool:
    """Whether no failed test was lost, which might have been a crash."""
    tests = fields["testresults"].values()
    failures = sum(not _is_true(test.get("iscorrect")) for test in tests)
    return failures == _number(fields.get("errorcount")) and all({"got", "iscorrect"} <= set(test) for test in tests)


def _outcome(fields: dict[Any, Any]) -> Outcome:
    status, precheck = _text(fields.get("status")), _is_true(fields.get("isprecheck"))
    if status in PLATFORM_FAILED:  # its message is about the server, not the program
        return Outcome("", platform_failed=True, precheck=precheck)
    text = label = ""
    if status == _DID_NOT_COMPILE:
        text = _text(fields.get("errormessage"))
        label = class_of_exception(_exception_in(text) or "SyntaxError")
    elif status == _RAN:
        text, label = _verdict_of_tests(fields)
    return Outcome(without_addresses(text), label, precheck=precheck)


def _verdict_of_tests(fields: dict[Any, Any]) -> tuple[str, str]:
    tests = _tests(fields.get("testresults"))
    failed = [(number, test) for number, test in enumerate(tests, 1) if not _is_true(test.get("iscorrect"))]
    for number, test in failed:
        got = _text(test.get("got"))
        if crash := _CRASH.search(got):
            return f"Test {number} failed\n{got}", class_of_exception(_exception_in(got[crash.start() :]))
    if failed:
        number, test = failed[0]
        text = f"Test {number} failed\nExpected: {_text(test.get('expected'))}\nGot: {_text(test.get('got'))}"
        return text, LOGIC_ERROR
    mark, full_mark = _number(fields.get("actualmark")), _number(fields.get("maxpossmark")) or 1
    if _is_true(fields.get("errorcount")) or (not tests and mark is not None and mark < full_mark - 1e-5):
        # With no failed test to look at, a crash cannot be told from wrong output.
        return "Tests failed", ""
    if tests or mark is not None:
        return "All tests passed", NO_ERROR
    return "", ""


def _tests(results: object) -> list[dict[Any, Any]]:
    rows = [row for row in results.values() if isinstance(row, dict)] if isinstance(results, dict) else []
    if not rows or 0 not in rows[0]:
        return rows
    # A combinator grader gives a table whose first row is its header.
    header = {position: _text(name).lower() for position, name in rows[0].items()}
    if "iscorrect" not in header.values():
        return []
    return [{name: row.get(position) for position, name in header.items()} for row in rows[1:]]


def _exception_in(message: str) -> str | None:
    """The exception that ended a traceback. Its own message may name others."""
    name, in_frames = None, False
    for line in message.split("\n"):
        if line.startswith((" ", "\t")):
            in_frames = in_frames or line.lstrip().startswith('File "')
            continue
        if in_frames and (match := _NAME_THEN_MESSAGE.match(line)):
            name = match[1]
        in_frames = False
    return name or next(iter(_EXCEPTION.findall(message)), None)


def _text(value: object) -> str:
    return str(value).replace("\r\n", "\n") if isinstance(value, str | int | float) else ""


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def _is_true(value: object) -> bool:
    return bool(_number(value))
