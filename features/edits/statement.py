"""The statement that the compiler stopped at, cut out of its program so that rewrites of it can be checked quickly."""

import re
from dataclasses import dataclass

from misstep.features.program.caching import cached_property
from misstep.features.program.program import Program

CLOSER = {"(": ")", "[": "]", "{": "}"}
HEADER = r"(?:if|elif|else|for|while|def|class|try|except|finally|with)\b"
STRING_OR_COMMENT = re.compile(
    r"""("{3}(?:[^\\]|\\.)*?"{3}|'{3}(?:[^\\]|\\.)*?'{3}|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|#[^\n]*)""", re.S
)
_HIDDEN = "\ue000"
_CONTINUES = tuple(",([{+-*/\\")
_BRACKET = re.compile(r"[()\[\]{}]")
_LINES_SEARCHED = 60
# What must stand before and after a part of a compound statement for it to compile.
_BEFORE = {"elif": "if 1: pass", "else": "if 1: pass", "except": "try: pass", "finally": "try: pass"}
_AFTER = {"try": "finally: pass"}


def masked(code: str) -> str:
    """The code at the same length, with the inside of each string hidden and each comment blank."""

    def hide(match: re.Match[str]) -> str:
        text = match[0]
        return " " * len(text) if text[0] == "#" else text[0] + _HIDDEN * (len(text) - 2) + text[-1]

    return STRING_OR_COMMENT.sub(hide, code)


def margin_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t")) if line.strip() else 0


def compiles_alone(code: str) -> bool:
    """Whether a statement would compile in the right place: in a loop, in a function, after its `if` or `try`."""
    word = re.split(r"\W", code, maxsplit=1)[0]
    body = " pass" if masked(code).rstrip().endswith(":") and re.match(HEADER, code) else ""
    parts = (_BEFORE.get(word, "pass"), code + body, _AFTER.get(word, "pass"))
    if word == "from":  # a function may not import *
        return Program(code).failure is None
    return Program("def _():\n while 1:\n  " + "\n  ".join(parts)).failure is None


@dataclass(frozen=True)
class BrokenStatement:
    """`code` is the text from `start` up to `end` in the program's lines, without its margin or last comment.

    column: where in `code` the compiler stopped.
    opens_block: the next line of code is indented further.
    """

    text: str
    start: int
    end: int
    column: int
    opens_block: bool

    @property
    def code(self) -> str:
        return self.text[self.start : self.end]

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names that the program assigns or takes as parameters, as far as its text shows."""
        bare = masked(self.text)
        parameters = " ".join(re.findall(r"\bdef \w+ ?\((.*)", bare))
        return frozenset(re.findall(r"\b(\w+) *=(?!=)", bare) + re.findall(r"\w+", parameters))

    def line_of(self, position: int) -> int:
        return self.text.count("\n", 0, self.start + position) + 1

    def lines_with(self, code: str) -> list[str]:
        return (self.text[: self.start] + code + self.text[self.end :]).split("\n")


def statement_at(lines: list[str], row: int, column: int) -> BrokenStatement:
    """The statement that holds this row or, if a bracket was left open above it, the one that opened the bracket."""
    text = "\n".join(lines)
    bare = masked(text)
    place = sum(map(len, lines[:row])) + row
    start = 0
    while True:
        end, is_closed = _end_of_statement(bare, start)
        if end >= place or not is_closed:
            break
        start = end + 1
    code = bare[start:end]
    margin = margin_of(code)
    following = re.compile(r"\n([ \t]*)\S").search(bare, end)
    opens_block = bool(following and len(following[1].expandtabs()) > len(code[:margin].expandtabs()))
    first = start + margin
    return BrokenStatement(text, first, start + len(code.rstrip()), place + column - first, opens_block)


def _end_of_statement(bare: str, start: int) -> tuple[int, bool]:
    """Where it ends, and whether its brackets close. If they never do, it ends with the first line that looks whole."""
    depth, looks_whole_at, position = 0, None, start
    for count in range(len(bare) + 1):
        end = bare.find("\n", position)
        end = len(bare) if end < 0 else end
        line = bare[position:end].strip()
        if looks_whole_at is not None and (_starts_statement(line) or count > _LINES_SEARCHED):
            break
        depth += sum(1 if bracket in CLOSER else -1 for bracket in _BRACKET.findall(line))
        if depth <= 0 and not (line.endswith("\\") and bare[end : end + 2].strip("\n")):
            return end, True
        if looks_whole_at is None and line and not line.endswith(_CONTINUES):
            looks_whole_at = end
        if end == len(bare):
            break
        position = end + 1
    return end if looks_whole_at is None else looks_whole_at, False


def _starts_statement(line: str) -> bool:
    return bool(re.match(r"(?:def|return|while|elif|import|print)\b|\w+ [-+]?= .*[^,]$|(?:if|for|else)\b.*:$", line))
