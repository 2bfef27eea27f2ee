"""Turns lines and syntax-tree nodes into positions in a program's text, whatever its line ends."""

import ast
import re
from bisect import bisect_right
from collections.abc import Iterable

from rapidfuzz.distance import Postfix, Prefix

from misstep.features.program.edit import Splice, Splices, character_column
from misstep.features.program.program import Program

Placed = ast.expr | ast.stmt | ast.arg | ast.keyword
_LINE_END = re.compile(r"\r\n?|\n")


class Layout:
    """Makes splices for one program. Lines are numbered from 1."""

    def __init__(self, program: Program) -> None:
        self._source, self._lines = program.source, program.lines
        line_ends = list(_LINE_END.finditer(program.source))
        self._starts = [0, *(line_end.end() for line_end in line_ends)]
        self._line_end = line_ends[0][0] if line_ends else "\n"

    def span(self, node: Placed) -> tuple[int, int]:
        """Where a node starts and ends, without its own parentheses."""
        assert node.end_lineno is not None and node.end_col_offset is not None
        return self._position(node.lineno, node.col_offset), self._position(node.end_lineno, node.end_col_offset)

    def _position(self, line: int, byte_column: int) -> int:
        text = self._lines[line - 1]
        return self._starts[line - 1] + (byte_column if text.isascii() else character_column(text, byte_column))

    def line_span(self, line: int, with_end: bool = False) -> tuple[int, int]:
        start = self._starts[line - 1]
        has_end = with_end and line < len(self._starts)
        return start, self._starts[line] if has_end else start + len(self._lines[line - 1])

    def line_at(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def text(self, node: Placed) -> str:
        start, end = self.span(node)
        return self._source[start:end]

    def before(self, statement: ast.stmt) -> str:
        """What precedes a statement on its first line, which is usually its indentation."""
        line = self._lines[statement.lineno - 1]
        return line[: character_column(line, statement.col_offset)]

    def replace(self, nodes: Iterable[ast.expr], text: str) -> Splices:
        """Puts the text in place of each node. Those that span lines are left alone, so that no line is lost."""
        return tuple(Splice(*self.span(node), text) for node in nodes if node.lineno == node.end_lineno)

    def wrap(self, nodes: Iterable[ast.expr], before: str, after: str) -> Splices:
        """Puts text around each node that is on one line. The nodes may be inside one another."""
        splices = []
        for node in nodes:
            if node.lineno == node.end_lineno:
                start, end = self.span(node)
                splices += [Splice(start, start, before), Splice(end, end, after)]
        return tuple(splices)

    def substitute(self, pattern: str, replacement: str, line: int | None = None) -> Splices:
        """Does as `re.sub` does, on one line or else on each."""
        return tuple(
            Splice(start + match.start(), start + match.end(), match.expand(replacement))
            for number, (start, text) in enumerate(zip(self._starts, self._lines, strict=True), 1)
            if line in (None, number)
            for match in re.finditer(pattern, text)
        )

    def insert_line(self, line: int, text: str) -> Splices:
        """Adds a line above the one given."""
        start = self._starts[line - 1]
        return (Splice(start, start, text + self._line_end),)

    def append_line(self, line: int, text: str) -> Splices:
        """Adds a line below the one given."""
        _, end = self.line_span(line)
        return (Splice(end, end, self._line_end + text),)

    def remove_lines(self, first: int, last: int) -> Splices:
        return (Splice(self._starts[first - 1], self.line_span(last, with_end=True)[1], ""),)

    def change_lines(self, lines: list[str]) -> Splices:
        """Turns the program's lines into these, one for one, replacing only the part of each that differs."""
        splices = []
        for start, old, new in zip(self._starts, self._lines, lines, strict=True):
            if old != new:
                head = Prefix.similarity(old, new)
                tail = Postfix.similarity(old[head:], new[head:])
                splices.append(Splice(start + head, start + len(old) - tail, new[head : len(new) - tail]))
        return tuple(splices)
