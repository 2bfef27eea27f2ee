"""Tells Python 2 from broken code: its old syntax is rewritten, line for line, to see whether the rest compiles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.program.lexer import lex
from misstep.features.program.program import MAX_CHARACTERS, MEASURED_TOGETHER, Program

_LAYOUT = ("NEWLINE", "INDENT", "DEDENT")
_END = "END"


class PlacedToken(NamedTuple):
    """A token, where it starts, and how many brackets are open around it."""

    kind: str
    text: str
    start: int
    depth: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class OldSyntax(NamedTuple):
    line: int
    advice: Advice


@dataclass(frozen=True)
class Python2Translation:
    """`program` has the same lines as the original and serves only for parsing: it does not do the same."""

    found: tuple[OldSyntax, ...]
    program: Program

    @property
    def is_python2(self) -> bool:
        """Whether old syntax is all that keeps the original from compiling."""
        return bool(self.found) and self.program.tree is not None


class _Replacement(NamedTuple):
    start: int
    end: int
    text: str
    cause: str
    variant: str = ""


def placed_tokens(source: str) -> Iterator[PlacedToken]:
    """The tokens of text with LF line ends. Line breaks inside brackets or after a backslash are left out."""
    position = depth = 0
    continued = False
    for kind, text in lex(source):
        if kind in _LAYOUT:
            if not (depth or continued):
                yield PlacedToken(_END, "", position, 0)
            continued = False
            continue
        start = source.index(text, position)
        position, continued = start + len(text), text == "\\"
        depth = max(0, depth - (kind in (")", "]", "}")))
        if not continued:
            yield PlacedToken(kind, text, start, depth)
        depth += kind in ("(", "[", "{")


@lru_cache(maxsize=MEASURED_TOGETHER)
def translate(source: str) -> Python2Translation:
    source = source[:MAX_CHARACTERS].replace("\r\n", "\n").replace("\r", "\n")
    edge = PlacedToken(_END, "", len(source), 0)
    tokens = [edge, *(token for token in placed_tokens(source) if token.kind != "COMMENT"), edge]
    parts, found, position, line = [], [], 0, 1
    for edit in sorted([*_statements(tokens), *_spellings(tokens), *_backticks(tokens), *_tuple_parameters(tokens)]):
        if edit.start >= position:
            line += source.count("\n", position, edit.start)
            found.append(OldSyntax(line, advise(edit.cause, edit.variant)))
            breaks = source.count("\n", edit.start, edit.end)
            parts += [source[position : edit.start], edit.text, "\\\n" * breaks]
            position, line = edit.end, line + breaks
    # Python 2 took a tab for eight spaces.
    return Python2Translation(tuple(found), Program("".join([*parts, source[position:]]).expandtabs()))


def _statements(tokens: list[PlacedToken]) -> Iterator[_Replacement]:
    """A keyword becomes `0,`, so that what follows must still be a list of expressions."""
    opener = tokens[0]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if before.kind in (_END, ":", ";") and not before.depth:
            opener = token
            if token.kind in ("print", "exec") and after.kind not in (_END, "(", "=", ".", ",", ";"):
                end = after.end if after.kind == ">>" else token.end
                yield _Replacement(token.start, end, "0,", "python-2-call", f"{token.kind}-statement")
        elif token.kind == "," and not token.depth:
            if opener.kind == "except":
                yield _Replacement(token.start, token.end, " as ", "except-comma")
            elif opener.kind == "raise":
                yield _Replacement(opener.start, opener.end, "0,", "raise-comma")


def _spellings(tokens: list[PlacedToken]) -> Iterator[_Replacement]:
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        touching = token.end == after.start
        if token.kind == "<" and after.kind == ">" and touching:
            yield _Replacement(token.start, after.end, "!=", "misspelt-comparison", "diamond-operator")
        elif token.kind == "NUMBER" and after.text in ("L", "l") and touching:
            yield _Replacement(token.start, after.end, "0", "long-suffix")
        elif token.kind == "NUMBER" and re.fullmatch("0[xX][0-9a-fA-F]+[lL]", token.text):
            yield _Replacement(token.start, token.end, "0", "long-suffix")
        elif token.kind == "NUMBER" and re.fullmatch("0+[1-7][0-7]*", token.text):
            yield _Replacement(token.start, token.end, "0", "leading-zero", "old-octal")
        elif token.kind == "STRING" and token.text[:2].lower() == "ur":
            yield _Replacement(token.start, token.start + 1, "", "ur-prefix")
        elif token.kind in ("async", "await") and (before.kind in (".", "def") or after.kind in ("=", ",", ")", ":")):
            yield _Replacement(token.start, token.end, f"{token.text}_", "keyword-as-name")


def _backticks(tokens: list[PlacedToken]) -> Iterator[_Replacement]:
    ticks = [token for token in tokens if token.text == "`"]
    for opening, closing in zip(ticks[::2], ticks[1::2], strict=False):
        if opening.end < closing.start:  # not a Markdown fence
            yield _Replacement(opening.start, opening.end, "(", "backticks")
            yield _Replacement(closing.start, closing.end, ")", "backticks")


def _tuple_parameters(tokens: list[PlacedToken]) -> Iterator[_Replacement]:
    level: int | None = None  # the depth of the parameters being read
    opening: PlacedToken | None = None
    for before, token in pairwise(tokens):
        if token.kind in ("def", "lambda"):
            level, opening = token.depth + (token.kind == "def"), None
        elif level is None:
            continue
        elif token.kind == _END or (token.kind == ":" and token.depth <= level):
            level = None
        elif token.depth == level and token.kind == "(" and before.kind in ("lambda", "(", ","):
            opening = token
        elif token.depth == level and token.kind == ")" and opening:
            yield _Replacement(opening.start, token.end, f" _{opening.start}", "tuple-parameter")
            opening = None
