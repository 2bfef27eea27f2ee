"""The smallest edits that get a program past the compiler. They work on text, as there is no tree yet."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from misstep.features.core.program import CompileFailure, Program, parse
from misstep.features.core.spelling import similar_names
from misstep.features.core.syntax_advice import plain_spelling
from misstep.features.edits.edit import Edit
from misstep.features.edits.layout import Layout

MOST_CHOICES = 3
_MOST_STEPS = 12
_MOST_CANDIDATES_MADE = 120
_MOST_CANDIDATES_COMPILED = 30
_MOST_MARGINS = 3
_COLUMNS_AN_EDIT_ADDS = 2  # a failure that moves no further than this is the same failure
_INDENT = 4
_TAB_WIDTHS = (4, 8, 2)
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_HEADER = re.compile(r"\s*(if|elif|else|for|while|def|class|try|except|finally|with)\b")
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|#.*)""")
_GAP_BETWEEN_VALUES = re.compile(r"""(?<=[\w)\]"'])(\s+|(?<=["'])(?=\w)|(?<=\w)(?=["']))(?=[\w("'])""")
_RESPELLINGS = (
    (r"\belse\s+if\b", "elif"),
    (r"\belse\s+(?=[^:\s].*:)", "elif "),
    (r"\belse\s+[^:]+:", "else:"),
    (r"\belif\s*:", "else:"),
    (r"=([<>!])", r"\1="),
    (r"([<>=!+\-*/]) =", r"\1="),
    (r"<>", "!="),
    (r"===", "=="),
    (r"(?<![=<>!+\-*/%])=(?!=)", "=="),
    (r"(?<=\s)of(?=\s)", "or"),
    (r"&&", " and "),
    (r"\|\|", " or "),
    (r"!(?!=)", " not "),
    (r"([+-])\1\s*$", r" \1= 1"),
    (r"(\bfor\s+\w+)\s+(?:of\s+|=\s*)?(?!in\b)", r"\1 in "),
    (r"\bis (not )?in\b", r"\1in"),
    (r"\b0+(?=\d)", ""),
    (r"(?<![\w.])(\d+)(?=[A-Za-z(])", r"\1*"),
    (r"(\d)\.(?=[A-Za-z])", r"\1,"),
    (r"\\", "/"),
    (r"\\", ""),
    (r";\s*$", ":"),
    (r"[:,.]\s*$", ""),
    (r"^(\s*)(?:int|float|var|let|str)\s+(?=\w)", r"\1"),
    (r"^(\s*)(?=\w+\(.*\)\s*:)", r"\1def "),
    (r"^(\s*)(?:function|fun|define)\b", r"\1def"),
)

Lines = list[str]


class _Candidate(NamedTuple):
    """The program's lines after one step of mending. Their number never changes."""

    why: str
    lines: Lines


@dataclass(frozen=True)
class SyntaxRepairs:
    exceptions: list[str]
    """What the compiler raised on the way, in order."""
    edits: list[Edit]
    """Alternatives that each make the program compile, likeliest first. They guess if a line had to be dropped."""


def mend(program: Program, most_choices: int = MOST_CHOICES) -> SyntaxRepairs:
    """Mends one compile failure at a time, as a student would, until the program compiles or nothing helps."""
    layout = Layout(program)
    exceptions: list[str] = []
    steps: list[str] = []
    dropped_a_line = False
    for _ in range(_MOST_STEPS):
        failure = program.failure
        if failure is None or program.beyond_limits:
            break
        if not dropped_a_line:  # dropping one can itself cause a failure
            exceptions.append(failure.exception)
        row = min((failure.line or 1), len(program.lines)) - 1
        compiled, furthest = _try(_candidates(program.lines, row, failure), program, failure, most_choices)
        if not compiled and not furthest:
            dropped_a_line = True
            compiled, furthest = _try(_dropped(program.lines, row), program, failure, most_choices)
        if compiled or furthest is None:
            edits = [
                Edit(layout.change_lines(lines), "; ".join(dict.fromkeys([*steps, why])), guesses=dropped_a_line)
                for why, lines in compiled
            ]
            return SyntaxRepairs(exceptions, edits)
        steps.append(furthest.why)
        program = parse("\n".join(furthest.lines))
    return SyntaxRepairs(exceptions, [])


def _try(
    candidates: Iterator[_Candidate], before: Program, failure: CompileFailure, most: int
) -> tuple[list[_Candidate], _Candidate | None]:
    """The candidates that compile, and of the others the one that gets furthest past the failure."""
    by_source: dict[str, _Candidate] = {}
    for candidate in islice(candidates, _MOST_CANDIDATES_MADE):
        if candidate.lines != before.lines:
            by_source.setdefault("\n".join(candidate.lines), candidate)
    compiled: list[_Candidate] = []
    furthest, best_reach = None, (failure.line or 0, (failure.column or 0) + _COLUMNS_AN_EDIT_ADDS)
    for source, candidate in islice(by_source.items(), _MOST_CANDIDATES_COMPILED):
        edited = parse(source)
        if edited.failure is None:
            compiled.append(candidate)
            # Only indentation and brackets leave real doubt about what was meant.
            if len(compiled) == most or not re.search("indent|closed|unmatched", failure.message):
                break
        elif (reach := _reach(edited.failure, failure)) > best_reach:
            furthest, best_reach = candidate, reach
    return compiled, furthest


def _reach(new: CompileFailure, old: CompileFailure) -> tuple[int, int]:
    """The line and column that the compiler gets to after an edit."""
    # The tokenizer's complaints, and an unclosed bracket's, can hide failures on earlier lines.
    if new.message != old.message and re.search("character|unterminated|literal|unmatched|tabs", old.message):
        return max(new.line or 0, old.line or 0), (old.column or 0) + _COLUMNS_AN_EDIT_ADDS + 1
    return new.line or 0, new.column or 0


def _candidates(lines: Lines, row: int, failure: CompileFailure) -> Iterator[_Candidate]:
    reindented = (_Candidate("change the indentation", moved) for moved in _reindented(lines, row, failure))
    if failure.exception != "SyntaxError":
        yield from reindented
    elif "U+" in failure.message or "null bytes" in failure.message:
        yield _Candidate("use plain characters", [_plain_characters(line) for line in lines])
    else:
        if "unterminated" in failure.message:
            for line in _quoted(lines[row].rstrip(), _column(failure)):
                yield _Candidate("close the quotes", _with_line(lines, row, line))
        for why, code in _rewritten(_code_of(lines[row]), failure):
            yield _Candidate(why, _with_code(lines, row, code))
        yield from reindented
        if (above := _code_row_above(lines, row)) is not None:
            for code in _balanced(_code_of(lines[above])):
                yield _Candidate("balance the brackets", _with_code(lines, above, code))


def _column(failure: CompileFailure) -> int:
    return max((failure.column or 1) - 1, 0)


def _rewritten(code: str, failure: CompileFailure) -> Iterator[tuple[str, str]]:
    """Other ways to write the failing line, each after its reason."""
    column = _column(failure)
    if "outside function" in failure.message or "Missing parentheses" in failure.message:
        yield "call `print`", re.sub(r"\b(?:return|print)\b\s*(.*?)(,?)$", _print_call, code)
    if "loop" in failure.message:
        yield "remove a jump that is outside any loop", re.sub(r"\b(break|continue)\b", "pass", code)
    if _HEADER.match(code) and not code.endswith(":"):
        yield "add a colon", f"{code.rstrip(';')}:"
        yield "add a colon", f"{code[:column]}:{code[column:]}"
    for balanced in _balanced(code):
        yield "balance the brackets", balanced
    for pattern, replacement in _RESPELLINGS:
        if (respelt := _outside_strings(code, pattern, replacement)) != code:
            yield "use Python's notation", respelt
    first_word = re.match(r"(\s*)([A-Za-z]{2,9})\b", code)
    if first_word and not keyword.iskeyword(first_word[2]):
        for meant in similar_names(first_word[2], keyword.kwlist)[:1]:
            yield f"write `{meant}` for `{first_word[2]}`", f"{first_word[1]}{meant}{code[first_word.end() :]}"
    for gap in _GAP_BETWEEN_VALUES.finditer(code):
        if gap.start() >= column - 1:
            yield "add a comma", f"{code[: gap.start()]},{code[gap.end() :]}"
    yield "remove a stray character", code[:column] + code[column + 1 :]


def _print_call(statement: re.Match[str]) -> str:
    """In Python 2, a comma at the end of `print` kept the output on one line."""
    values, comma = statement.groups()
    return f"print({values}, end=chr(32))" if comma else f"print({values})"


def _balanced(code: str) -> Iterator[str]:
    bare = _STRING_OR_COMMENT.sub(lambda match: " " * len(match[0]), code)
    opened: list[int] = []
    for position, character in enumerate(bare):
        if character in _CLOSER:
            opened.append(position)
        elif character in _CLOSER.values():
            wanted = _CLOSER[bare[opened.pop()]] if opened else ""
            if wanted != character:
                yield code[:position] + wanted + code[position + 1 :]
                yield code[:position] + wanted + code[position:]
                return
    if opened:
        closers = "".join(_CLOSER[bare[position]] for position in reversed(opened))
        end = len(code) - code.endswith(":")
        yield code[:end] + closers + code[end:]
        for later in re.finditer(r"\)(?=\s*[^\s):])", bare[opened[-1] :]):
            yield code[: opened[-1] + later.end()] + closers + code[opened[-1] + later.end() :]
        yield code[: opened[-1]] + code[opened[-1] + 1 :]


def _quoted(line: str, column: int) -> Iterator[str]:
    start = next((match.start() for match in re.finditer("[\"']", line) if match.start() >= column), None)
    if start is None:
        return
    quote, head, rest = line[start], line[: start + 1], line[start + 1 :]
    yield head + re.sub("[\"'“”‘’]", quote, rest, count=1)
    for end in re.finditer(r"[,)\]]|:?$", rest):
        yield head + rest[: end.start()] + quote + rest[end.start() :]
    for opening in reversed(list(re.finditer(r"[(=,]\s*", line[:start]))):
        yield line[: opening.end()] + quote + line[opening.end() :]
    # A quote lost early in the line pairs the later ones wrongly.
    for end in re.finditer(r"[,)\]]", line[:start]):
        yield line[: end.start()] + quote + line[end.start() :]


def _reindented(lines: Lines, row: int, failure: CompileFailure) -> Iterator[Lines]:
    if any("\t" in line[: _margin(line)] for line in lines[: row + 1]):
        for width in _TAB_WIDTHS:
            yield [line.expandtabs(width) for line in lines]
        lines = [line.expandtabs(_INDENT) for line in lines]
    above = _code_row_above(lines, row)
    own = _margin(lines[row])
    # The line alone, then with its block, then with all that follows at its depth.
    ends = [row + 1, _first_row_left_of(lines, row, own + 1), _first_row_left_of(lines, row, own)]
    margins = _likely_margins(lines, row, above)
    for end in dict.fromkeys(ends):
        for margin in margins:
            moved = [" " * max(_margin(line) + margin - own, 0) + line.lstrip() for line in lines[row:end]]
            yield [*lines[:row], *moved, *lines[end:]]
    if above is not None and failure.exception != "SyntaxError":
        if "expected an indented block" in failure.message:
            yield _with_code(lines, above, f"{_code_of(lines[above])} pass")
        for margin in sorted({own, max(own - _INDENT, 0)} - {_margin(lines[above])}):
            yield _with_line(lines, above, " " * margin + lines[above].lstrip())


def _likely_margins(lines: Lines, row: int, above: int | None) -> list[int]:
    """Under a header, the margin of its block. Elsewhere, the nearest margins that are already in use."""
    if above is not None and _code_of(lines[above]).endswith(":"):
        outer = _margin(lines[above])
        deeper = [margin for margin in map(_margin, lines[row + 1 :]) if margin > outer]
        return list(dict.fromkeys([*deeper[:1], outer + _INDENT]))
    own = _margin(lines[row])
    in_use = {0, *map(_margin, lines[:row])} - {own}
    return sorted(in_use, key=lambda margin: (abs(margin - own), -margin))[:_MOST_MARGINS]


def _first_row_left_of(lines: Lines, row: int, margin: int) -> int:
    """The first row of code after `row` with less than this margin, or else the end."""
    for below in range(row + 1, len(lines)):
        if _code_of(lines[below]) and _margin(lines[below]) < margin:
            return below
    return len(lines)


def _dropped(lines: Lines, row: int) -> Iterator[_Candidate]:
    indent = " " * _margin(lines[row])
    stand_ins = ["if True:", "pass"] if _HEADER.match(lines[row]) else ["pass", "if True:"]
    for stand_in in (*(indent + text for text in stand_ins), "", f"{lines[row]} pass"):
        yield _Candidate("leave out a line", _with_line(lines, row, stand_in))


def _plain_characters(line: str) -> str:
    def plain(text: str) -> str:
        return "".join(c if c.isalnum() or c in "\t" or " " <= c <= "~" else plain_spelling(c) for c in text)

    # Text between curly quotes is a string, whose own punctuation must stay.
    parts = _STRING_OR_COMMENT.split(line if '"' in line else re.sub("[“”]([^“”]*)[“”]", r'"\1"', line))
    return "".join(part if position % 2 else plain(part) for position, part in enumerate(parts)).replace("\0", "")


def _outside_strings(code: str, pattern: str, replacement: str) -> str:
    strings = iter(_STRING_OR_COMMENT.findall(code))
    respelt = re.sub(pattern, replacement, _STRING_OR_COMMENT.sub("\ue000", code))
    return re.sub("\ue000", lambda _: next(strings, ""), respelt)


def _code_of(line: str) -> str:
    """The line without its comment."""
    return _STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], line).rstrip()


def _code_row_above(lines: Lines, row: int) -> int | None:
    return next((above for above in reversed(range(row)) if _code_of(lines[above])), None)


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" \t")) if line.strip() else 0


def _with_line(lines: Lines, row: int, line: str) -> Lines:
    return [*lines[:row], line, *lines[row + 1 :]]


def _with_code(lines: Lines, row: int, code: str) -> Lines:
    """Replaces a line's code, and keeps its comment."""
    comment = lines[row][len(_code_of(lines[row])) :]
    return _with_line(lines, row, code + comment if comment.strip() else code)
