"""The judge's output as plain text. CodeRunner's serialized outcome also gives a label.

Only the fields named here are copied out of an outcome, so `sandboxinfo`, which can hold the site's key, never is.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import phpserialize

from misstep.features.program.markup import remark_text
from misstep.features.program.program import parse
from misstep.pipelines.data.columns import squashed
from misstep.pipelines.data.privacy import without_addresses
from misstep.pipelines.data.tracebacks import read_traceback
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, class_of_exception, is_builtin_exception

_SERIALIZED = re.compile(r'\s*[Oa]:\d+:["{]')
_SANDBOX_DETAILS = ("sandboxinfo", "jobeapikey")
_FIELD = re.compile(
    r's:\d+:"(status|errorcount|errormessage|isprecheck|actualmark|maxpossmark|expected|got|iscorrect)";'
    r'(?:[ibd]:([^;]{0,40});|s:(\d{1,9}):"(.*?)(?:(";)(?=s:\d+:"|\}|\Z)|(?=sandboxinfo|jobeapikey)|\Z))',
    re.DOTALL,
)
_TEST_FIELDS = ("expected", "got", "iscorrect")
_CRASH = re.compile(r"\*\*\*(?:Run ?(?:time )?error|Error)\*\*\*|Traceback \(most recent call last\)", re.IGNORECASE)
_EXCEPTION = re.compile(r"(?<![\w.])([\w.]*(?:Error|Exception|Warning))(?::|$)", re.MULTILINE)
_TEMPLATE_FAULT = re.compile(r"[\s*]*template error", re.IGNORECASE)
_OTHER_COMPILER = re.compile(r"^\S{1,200}\.(?:c|cc|cpp|cs|go|hs|java|js|kt|m|pas|rb|ts)[:(]", re.MULTILINE)
_RAISED = re.compile(r"^(\w+): ", re.MULTILINE)
_TEACHERS_COLUMNS = ("expected", "test", "testcode", "input", "stdin", "extra")
COMPILE_ERRORS = ("Syntax Error", "Indentation Error", "Tab Error")
_MARK_TOLERANCE = 1e-5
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
    failed: bool = False
    """It did not pass, whether or not `label` says why."""
    not_compiled: bool = False
    other_language: bool = False


@lru_cache(maxsize=2)  # a Moodle export's reader looks at each outcome just before its row is read
def read_outcome(raw: str) -> Outcome:
    if not _is_serialized(raw):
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


def without_sandbox_details(header: str, cell: str) -> str:
    """A cell of a column that we do not know, fit to be copied: a raw outcome in it becomes plain text."""
    if squashed(header) in _SANDBOX_DETAILS:
        return ""
    is_raw = _is_serialized(cell) or any(word in cell for word in _SANDBOX_DETAILS)
    return read_outcome(cell).text if is_raw else cell


def blames_the_template(outcome: Outcome, code: str) -> bool:
    """Whether a compile error lies in the teacher's template: the program compiles, and lacks the line quoted."""
    if not (outcome.not_compiled and outcome.label in COMPILE_ERRORS) or parse(code).failure:
        return False
    quoted = [frame.text for frame in read_traceback(outcome.text).frames if frame.text]
    # The judge's Python may be older than ours, and refuse a line of the student's that ours accepts.
    return not (quoted and quoted[-1] in code)


def _is_serialized(raw: str) -> bool:
    return bool(_SERIALIZED.match(raw)) or "qtype_coderunner_" in raw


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
    message = _text(fields.get("errormessage"))
    if status in PLATFORM_FAILED or _TEMPLATE_FAULT.match(message):  # the message is not about the program
        return Outcome("", platform_failed=True, precheck=precheck)
    if status == _DID_NOT_COMPILE:
        return replace(_compile_error(without_addresses(message)), precheck=precheck)
    text, label = _verdict_of_tests(fields) if status == _RAN else ("", "")
    return Outcome(without_addresses(text), label, precheck=precheck, failed=bool(text) and label != NO_ERROR)


def _compile_error(message: str) -> Outcome:
    has_frames = 'File "' in message
    if not has_frames and _OTHER_COMPILER.search(message):
        return Outcome(message, other_language=True)
    exception = _exception_in(message) or ("SyntaxError" if has_frames else None)
    return Outcome(message, class_of_exception(exception) if exception else "", failed=True, not_compiled=True)


def _verdict_of_tests(fields: dict[Any, Any]) -> tuple[str, str]:
    """The judge's output as text, and its label."""
    tests, is_table = _tests(fields.get("testresults"))
    mark, full_mark = _number(fields.get("actualmark")), _number(fields.get("maxpossmark")) or 1
    lost_marks = mark is not None and mark < full_mark - _MARK_TOLERANCE
    if is_table and mark is not None and not lost_marks:  # a combinator's rows are only for show
        return "All tests passed", NO_ERROR
    unticked = [(number, test) for number, test in enumerate(tests, 1) if not _is_true(test.get("iscorrect"))]
    for number, test in unticked:
        for cell in (_text(cell) for name, cell in test.items() if name not in _TEACHERS_COLUMNS):
            if crash := _CRASH.search(cell):
                return f"Test {number} failed\n{cell}", class_of_exception(_exception_in(cell[crash.start() :]))
    for remark in (remark_text(_text(fields.get(name))) for name in ("prologuehtml", "epiloguehtml")):
        if lost_marks and (exception := exception_reported(remark)):
            return f"Tests failed\n{remark}", class_of_exception(exception)
    for number, test in unticked:
        if "iscorrect" in test or not is_table:
            got = _text(test.get("got", test.get("output")))
            return f"Test {number} failed\nExpected: {_text(test.get('expected'))}\nGot: {got}", LOGIC_ERROR
    if lost_marks or _is_true(fields.get("errorcount")):
        # With no failed test to look at, a crash cannot be told from wrong output.
        return "Tests failed", ""
    if mark is not None or (tests and not unticked):
        return "All tests passed", NO_ERROR
    return "", ""


def _tests(results: object) -> tuple[list[dict[Any, Any]], bool]:
    """Each test's fields, and whether they came as a combinator grader's table, whose first row is its header."""
    rows = [row for row in results.values() if isinstance(row, dict)] if isinstance(results, dict) else []
    if not rows or 0 not in rows[0]:
        return rows, False
    header = {position: _text(name).lower() or str(position) for position, name in rows[0].items()}
    return [{name: row.get(position) for position, name in header.items()} for row in rows[1:]], True


def exception_reported(remark: str) -> str | None:
    """The exception in a grader's own words, which may also just mention one."""
    if 'File "' in remark:
        return _exception_in(remark)
    return next(
        (name for name in _RAISED.findall(remark) if name.endswith("Error") and is_builtin_exception(name)), None
    )


def _exception_in(message: str) -> str | None:
    """The exception that ended a traceback, or else the first that is named."""
    return read_traceback(message).exception or next(iter(_EXCEPTION.findall(message)), None)


def _text(value: object) -> str:
    if isinstance(value, dict) and isinstance(value.get("html"), str):  # a cell that wraps HTML
        value = remark_text(value["html"])
    return str(value).replace("\r\n", "\n") if isinstance(value, str | int | float) else ""


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def _is_true(value: object) -> bool:
    return bool(_number(value))
