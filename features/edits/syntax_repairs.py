"""The smallest edits that get a program past the compiler. They work on text, as there is no tree yet."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from misstep.features.core.program import CompileFailure, Program, parse
from misstep.features.core.spelling import similar_names
from misstep.features.core.syntax_advice import plain_spelling

_MOST_STEPS = 12
_MOST_EDITS_TRIED = 30
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_HEADER = re.compile(r"\s*(if|elif|else|for|while|def|class|try|except|finally|with)\b")
_STRING_OR_COMMENT = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|#.*)""")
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


@dataclass(frozen=True)
class Mended:
    exceptions: list[str]
    """What the compiler raised on the way, in order."""
    choices: list[str]
    """Programs that compile, likeliest first; empty if there was no way through."""
    faithful: bool
    """False if some line had to be dropped."""


def mend(program: Program, most_choices: int = 3) -> Mended:
    """One failure at a time, as a student would."""
    exceptions, faithful = [], True
    for _ in range(_MOST_STEPS):
        failure = program.failure
        if failure is None or program.beyond_limits:
            break
        if faithful:  # or the failure may be our own doing
            exceptions.append(failure.exception)
        row = min((failure.line or 1), len(program.lines)) - 1
        compiled, further = _try(_edits(program.lines, row, failure), program, failure, most_choices)
        if not compiled and not further:
            faithful = False
            compiled, further = _try(_dropped(program.lines, row), program, failure, most_choices)
        if compiled or further is None:
            return Mended(exceptions, compiled, faithful)
        program = further
    return Mended(exceptions, [], faithful)


def _try(
    edits: Iterator[Lines], before: Program, failure: CompileFailure, most: int
) -> tuple[list[str], Program | None]:
    """The edits that compile, and otherwise the one that gets furthest."""
    compiled: list[str] = []
    further, furthest = None, (failure.line or 0, (failure.column or 0) + 2)
    sources = dict.fromkeys("\n".join(lines) for lines in islice(edits, 4 * _MOST_EDITS_TRIED) if lines != before.lines)
    for source in islice(sources, _MOST_EDITS_TRIED):
        edited = parse(source)
        if edited.failure is None:
            compiled.append(source)
            # Only indentation and brackets leave real doubt about what was meant.
            if len(compiled) == most or not re.search("indent|closed|unmatched", failure.message):
                break
        elif (reached := _reach(edited.failure, failure)) > furthest:
            further, furthest = edited, reached
    return compiled, further


def _reach(new: CompileFailure, old: CompileFailure) -> tuple[int, int]:
    # The tokenizer's complaints, and an unclosed bracket's, can hide failures on earlier lines.
    if new.message != old.message and re.search("character|unterminated|literal|unmatched|tabs", old.message):
        return max(new.line or 0, old.line or 0), (old.column or 0) + 3
    return new.line or 0, new.column or 0


def _edits(lines: Lines, row: int, failure: CompileFailure) -> Iterator[Lines]:
    if failure.exception != "SyntaxError":
        yield from _reindented(lines, row, failure)
    elif "U+" in failure.message or "null bytes" in failure.message:
        yield [_plain_characters(line) for line in lines]
    else:
        yield from (_with(lines, row, line) for line in _rewritten(lines[row], failure))
        yield from _reindented(lines, row, failure)
        if (above := _code_row_above(lines, row)) is not None:
            yield from (_with(lines, above, line) for line in _balanced(_code_of(lines[above])))


def _rewritten(line: str, failure: CompileFailure) -> Iterator[str]:
    code, column = _code_of(line), max((failure.column or 1) - 1, 0)
    if "unterminated" in failure.message:
        yield from _quoted(line.rstrip(), column)
    if "outside function" in failure.message or "Missing parentheses" in failure.message:
        yield re.sub(r"\b(?:return|print)\b\s*(.*?)(,?)$", lambda m: f"print({m[1]}{m[2] and ', end=chr(32)'})", code)
    if "loop" in failure.message:
        yield re.sub(r"\b(break|continue)\b", "pass", code)
    if _HEADER.match(code) and not code.endswith(":"):
        yield f"{code.rstrip(';')}:"
        yield f"{code[:column]}:{code[column:]}"
    yield from _balanced(code)
    for pattern, replacement in _RESPELLINGS:
        if (respelt := _outside_strings(code, pattern, replacement)) != code:
            yield respelt
    first_word = re.match(r"(\s*)([A-Za-z]{2,9})\b", code)
    if first_word and not keyword.iskeyword(first_word[2]):
        near = similar_names(first_word[2], keyword.kwlist)
        if near:
            yield f"{first_word[1]}{near[0]}{code[first_word.end() :]}"
    for gap in re.finditer(r"""(?<=[\w)\]"'])(\s+|(?<=["'])(?=\w)|(?<=\w)(?=["']))(?=[\w("'])""", code):
        if gap.start() >= column - 1:
            yield f"{code[: gap.start()]},{code[gap.end() :]}"
    yield code[:column] + code[column + 1 :]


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
        yield from ([line.expandtabs(width) for line in lines] for width in (4, 8, 2))
        lines = [line.expandtabs(4) for line in lines]
    above = _code_row_above(lines, row)
    outer, own = 0 if above is None else _margin(lines[above]), _margin(lines[row])
    if above is not None and _code_of(lines[above]).endswith(":"):
        margins = [next((_margin(line) for line in lines[row + 1 :] if _margin(line) > outer), outer + 4), outer + 4]
    else:
        margins = sorted({0, *map(_margin, lines[:row])} - {own}, key=lambda margin: (abs(margin - own), -margin))
    # The line alone, then with its block, then with all that follows at its depth.
    below = [end for end in range(row + 1, len(lines)) if _code_of(lines[end])]
    ends = [next((end for end in below if _margin(lines[end]) < floor), len(lines)) for floor in (own + 1, own)]
    for end in dict.fromkeys([row + 1, *ends]):
        for margin in dict.fromkeys(margins[:3]):
            moved = [" " * max(_margin(line) + margin - own, 0) + line.lstrip() for line in lines[row:end]]
            yield [*lines[:row], *moved, *lines[end:]]
    if above is not None and failure.exception != "SyntaxError":
        if "expected an indented block" in failure.message:
            yield _with(lines, above, f"{_code_of(lines[above])} pass")
        for margin in sorted({own, max(own - 4, 0)} - {outer}):
            yield _with(lines, above, " " * margin + lines[above].lstrip())


def _dropped(lines: Lines, row: int) -> Iterator[Lines]:
    indent = " " * _margin(lines[row])
    stand_ins = ["if True:", "pass"] if _HEADER.match(lines[row]) else ["pass", "if True:"]
    for stand_in in (*(indent + text for text in stand_ins), "", f"{lines[row]} pass"):
        yield _with(lines, row, stand_in)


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
    return _STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], line).rstrip()


def _code_row_above(lines: Lines, row: int) -> int | None:
    return next((above for above in reversed(range(row)) if _code_of(lines[above])), None)


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" \t")) if line.strip() else 0


def _with(lines: Lines, row: int, line: str) -> Lines:
    return [*lines[:row], line, *lines[row + 1 :]]
