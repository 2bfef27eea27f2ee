"""The smallest edits that get a program past the compiler. They work on text, as there is no tree yet."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from misstep.features.causes.syntax_advice import plain_spelling
from misstep.features.edits.rewrites import rewrites
from misstep.features.edits.statement import HEADER, STRING_OR_COMMENT, margin_of
from misstep.features.edits.syntax_reasons import broken_statement, rejected_character
from misstep.features.program.edit import Edit
from misstep.features.program.layout import Layout
from misstep.features.program.program import CompileFailure, Program, parse

MOST_CHOICES = 3
_MOST_STEPS = 12
_MOST_CANDIDATES_MADE = 120
_MOST_CANDIDATES_COMPILED = 30
_MOST_MARGINS = 3
_COLUMNS_AN_EDIT_ADDS = 2  # a failure that moves no further than this is the same failure
_INDENT = 4
_TAB_WIDTHS = (4, 8, 2)
_HEADER = re.compile(rf"\s*{HEADER}")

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
        compiled, furthest = _try(_candidates(program, row, failure), program, failure, most_choices)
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


def _candidates(program: Program, row: int, failure: CompileFailure) -> Iterator[_Candidate]:
    lines, code = program.lines, _code_of(program.lines[row])
    if rejected_character(program, failure):
        yield _Candidate("use plain characters", [_plain_characters(line) for line in lines])
        return
    if statement := broken_statement(program, failure):
        for rewrite in rewrites(statement):
            if rewrite.code is not None and len(rewritten := statement.lines_with(rewrite.code)) == len(lines):
                yield _Candidate(rewrite.why, rewritten)
    yield from (_Candidate("change the indentation", moved) for moved in _reindented(lines, row, failure))
    if "outside function" in failure.message:
        yield _Candidate("call `print`", _with_code(lines, row, re.sub(r"\breturn\b\s*(.*)", r"print(\1)", code)))
    if "loop" in failure.message:
        without_jump = re.sub(r"\b(break|continue)\b", "pass", code)
        yield _Candidate("remove a jump that is outside any loop", _with_code(lines, row, without_jump))
    if failure.exception == "SyntaxError" and failure.column:
        shorter = code[: failure.column - 1] + code[failure.column :]
        yield _Candidate("remove a stray character", _with_code(lines, row, shorter))


def _reindented(lines: Lines, row: int, failure: CompileFailure) -> Iterator[Lines]:
    if any("\t" in line[: margin_of(line)] for line in lines[: row + 1]):
        for width in _TAB_WIDTHS:
            yield [line.expandtabs(width) for line in lines]
        lines = [line.expandtabs(_INDENT) for line in lines]
    above = _code_row_above(lines, row)
    own = margin_of(lines[row])
    # The line alone, then with its block, then with all that follows at its depth.
    ends = [row + 1, _first_row_left_of(lines, row, own + 1), _first_row_left_of(lines, row, own)]
    if above is not None and "expected an indented block" in failure.message:
        ends.insert(0, _end_of_unindented_body(lines, above, row))
    margins = _likely_margins(lines, row, above)
    for end in dict.fromkeys(ends):
        for margin in margins:
            moved = [" " * max(margin_of(line) + margin - own, 0) + line.lstrip() for line in lines[row:end]]
            yield [*lines[:row], *moved, *lines[end:]]
    if above is not None and failure.exception != "SyntaxError":
        if "expected an indented block" in failure.message:
            yield _with_code(lines, above, f"{_code_of(lines[above])} pass")
        for margin in sorted({own, max(own - _INDENT, 0)} - {margin_of(lines[above])}):
            yield _with_line(lines, above, " " * margin + lines[above].lstrip())


def _end_of_unindented_body(lines: Lines, header: int, row: int) -> int:
    """A function takes all that follows at its depth, and a loop or branch all up to a gap or what usually ends it."""
    own = margin_of(lines[row])
    end = _first_row_left_of(lines, row, own)
    if lines[header].lstrip().startswith("def"):
        returns = (below for below in range(row, end) if lines[below][own:].startswith("return"))
        return next(returns, end - 1) + 1
    is_loop = lines[header].lstrip().startswith(("for", "while"))
    follower = re.compile(r"return\b|def\b" if is_loop else r"(?:return|def|if|elif|else)\b|\w+ *\+= *1\b")
    for below in range(row + 1, end):
        is_last_print = below >= end - 2 and own == 0 and lines[below].startswith("print")
        if not lines[below].strip() or follower.match(lines[below][own:]) or is_last_print:
            return below
    return end


def _likely_margins(lines: Lines, row: int, above: int | None) -> list[int]:
    """Under a header, the margin of its block. Elsewhere, the nearest margins that are already in use."""
    if above is not None and _code_of(lines[above]).endswith(":"):
        outer = margin_of(lines[above])
        deeper = [margin for margin in map(margin_of, lines[row + 1 :]) if margin > outer]
        return list(dict.fromkeys([*deeper[:1], outer + _INDENT]))
    own = margin_of(lines[row])
    in_use = {0, *map(margin_of, lines[:row])} - {own}
    return sorted(in_use, key=lambda margin: (abs(margin - own), -margin))[:_MOST_MARGINS]


def _first_row_left_of(lines: Lines, row: int, margin: int) -> int:
    """The first row of code after `row` with less than this margin, or else the end."""
    for below in range(row + 1, len(lines)):
        if _code_of(lines[below]) and margin_of(lines[below]) < margin:
            return below
    return len(lines)


def _dropped(lines: Lines, row: int) -> Iterator[_Candidate]:
    indent = " " * margin_of(lines[row])
    stand_ins = ["if True:", "pass"] if _HEADER.match(lines[row]) else ["pass", "if True:"]
    for stand_in in (*(indent + text for text in stand_ins), "", f"{lines[row]} pass"):
        yield _Candidate("leave out a line", _with_line(lines, row, stand_in))


def _plain_characters(line: str) -> str:
    def plain(text: str) -> str:
        return "".join(c if c.isalnum() or c in "\t" or " " <= c <= "~" else plain_spelling(c) for c in text)

    # Text between curly quotes is a string, whose own punctuation must stay.
    parts = STRING_OR_COMMENT.split(line if '"' in line else re.sub("[“”]([^“”]*)[“”]", r'"\1"', line))
    return "".join(part if position % 2 else plain(part) for position, part in enumerate(parts)).replace("\0", "")


def _code_of(line: str) -> str:
    """The line without its comment."""
    return STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], line).rstrip()


def _code_row_above(lines: Lines, row: int) -> int | None:
    return next((above for above in reversed(range(row)) if _code_of(lines[above])), None)


def _with_line(lines: Lines, row: int, line: str) -> Lines:
    return [*lines[:row], line, *lines[row + 1 :]]


def _with_code(lines: Lines, row: int, code: str) -> Lines:
    """Replaces a line's code, and keeps its comment."""
    comment = lines[row][len(_code_of(lines[row])) :]
    return _with_line(lines, row, code + comment if comment.strip() else code)
