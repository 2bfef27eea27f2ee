"""Many changed versions of a program as one, so that one call of an engine can try them all.

The joined program reads a number from its first line of input, and takes that version's statement wherever one differs.
It serves to sift changes. It is never the proof of one, since its versions share the module's names.
"""

import ast
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from misstep.features.edits.draft import Draft
from misstep.features.engines.transcript import PRINTED, TYPED, Transcript
from misstep.features.program.compiler import QuietCompiler
from misstep.features.program.edit import Splices, spliced
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.nodes import last_line
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.several_files import with_opening
from misstep.features.program.submission import Case

_SWITCH = "misstep_version"
_OPENING = f"{_SWITCH} = int(input())"
_TAB = 8  # as Python's own tokenizer counts


class _Lines(NamedTuple):
    """Whole statements of the program, which a version may replace."""

    first: int
    last: int
    margin: int


def case_for(version: int, case: Case) -> Case:
    return Case(f"{version}\n{case.stdin}", case.call, files=case.files, args=case.args)


def without_switch(version: int, transcript: Transcript) -> Transcript:
    return replace(transcript, marked=transcript.marked.replace(f"{TYPED}{version}\n{PRINTED}", "", 1))


def joined(draft: Draft, versions: Sequence[Splices], rebinding: Container[int] = ()) -> tuple[Program, list[int]]:
    """The joined program, and the versions in it by their place. Those that do not compile are left out.

    Any other number runs the program unchanged. `rebinding` has the versions that alter which names a scope has.
    """
    joiner = _Joiner(draft, parses_every_version=False)
    kept = [number for number, splices in enumerate(versions) if joiner.add(number, splices, number in rebinding)]
    program = joiner.program()
    if program.tree is None:  # rare, and compiling each version costs more than running it
        joiner = _Joiner(draft, parses_every_version=True)
        sound = (number for number in kept if Program(spliced(draft.program.source, versions[number])).tree)
        kept = [number for number in sound if joiner.add(number, versions[number], number in rebinding)]
        program = joiner.program()
    return program, kept if program.tree else []


class _Joiner:
    def __init__(self, draft: Draft, parses_every_version: bool) -> None:
        self._draft = draft
        self._parses_every_version = parses_every_version
        self._statements: dict[_Lines, dict[int, list[str]]] = {}
        self._headers: dict[ast.expr, dict[int, str]] = {}
        self._innermost: dict[int, ast.stmt] = {}
        for statement in draft.statements:  # the outer ones come first
            self._innermost.update(dict.fromkeys(range(statement.lineno, last_line(statement) + 1), statement))

    def add(self, version: int, splices: Splices, rebinds: bool) -> bool:
        """Notes the smallest part of the program that holds the change. False if the result does not parse."""
        layout = self._draft.layout
        start, end = min(splice.start for splice in splices), max(splice.end for splice in splices)
        statement = self._innermost.get(layout.line_at(start))
        if statement and rebinds:  # then its whole function or class is replaced
            statement = next(top for top in self._draft.tree.body if last_line(top) >= statement.lineno)
        is_trusted = not self._parses_every_version and self._is_within_statement(statement, start, end, splices)
        header = getattr(statement, "test", None) or getattr(statement, "iter", None)
        if isinstance(statement, ast.If | ast.While | ast.For) and header and header.lineno == header.end_lineno:
            first, last = layout.span(header)
            if first <= start and end <= last:
                text = self._changed(first, last, splices)
                if is_sound := is_trusted or _parses(f"({text})"):
                    self._headers.setdefault(header, {})[version] = text
                return is_sound
        for lines in self._around(statement):
            first, last = layout.line_span(lines.first)[0], layout.line_span(lines.last, with_end=True)[1]
            if first <= start and end <= last:
                block = _with_spaces(with_line_feeds(self._changed(first, last, splices)).rstrip().split("\n"))
                if is_trusted or _is_block(block, lines.margin):
                    self._statements.setdefault(lines, {})[version] = block
                    return True
        return False

    def _is_within_statement(self, statement: ast.stmt | None, start: int, end: int, splices: Splices) -> bool:
        """Such a change leaves the program's structure alone, and nearly always parses."""
        layout = self._draft.layout
        if statement is None or start <= layout.span(statement)[0] or layout.line_at(end) != statement.lineno:
            return False
        return not any("\n" in splice.text for splice in splices)

    def _changed(self, first: int, last: int, splices: Splices) -> str:
        moved = [(start - first, end - first, text) for start, end, text in splices]
        return spliced(self._draft.program.source[first:last], moved)

    def _around(self, statement: ast.stmt | None) -> Iterable[_Lines]:
        draft = self._draft
        for node in (statement, *draft.ancestors(statement)) if statement else ():
            if isinstance(node, ast.stmt) and (margin := draft.margin(node)) is not None and not draft.is_elif(node):
                first = min([node.lineno, *(one.lineno for one in getattr(node, "decorator_list", ()))])
                yield _Lines(first, last_line(node), len(margin.expandtabs(_TAB)))
        ends = [*(file.offset - 1 for file in draft.program.files[1:]), len(draft.program.lines)]
        yield from (_Lines(file.offset + 1, end, 0) for file, end in zip(draft.program.files, ends, strict=True))

    def program(self) -> Program:
        draft = self._draft
        choices = [draft.put(header, _choice(texts, draft.text(header)))[0] for header, texts in self._headers.items()]
        lines = _with_spaces(with_line_feeds(spliced(draft.program.source, choices)).split("\n"))
        depths = [0] * len(lines)
        above: list[list[str]] = [[] for _ in lines]
        for part in sorted(self._statements, key=lambda part: (part.first, -part.last)):
            above[part.first - 1] += _switch(self._statements[part], part.margin, depths[part.first - 1])
            for row in range(part.first - 1, part.last):
                depths[row] += 1
        text = []
        for switches, depth, line in zip(above, depths, lines, strict=True):
            text += [*switches, " " * depth + line]
        return Program(with_opening("\n".join(text), _OPENING))


def _choice(texts: dict[int, str], original: str) -> str:
    """An expression that halves the versions at each step, so that many nest little."""

    def among(versions: list[int]) -> str:
        if len(versions) == 1:
            return f"({texts[versions[0]]})"
        middle = len(versions) // 2
        return f"({among(versions[:middle])} if {_SWITCH} < {versions[middle]} else {among(versions[middle:])})"

    return f"({among(list(texts))} if {_SWITCH} in {tuple(texts)} else ({original}))"


def _switch(blocks: dict[int, list[str]], margin: int, depth: int) -> list[str]:
    """Lines that end with the `else` under which the unchanged statement goes, one space further in."""
    outer = " " * (margin + depth)
    lines = [f"{outer}if {_SWITCH} in {tuple(blocks)}:"]
    for version, block in blocks.items():
        lines.append(f"{outer} if {_SWITCH} == {version}:")
        lines += [" " * (depth + 2) + line for line in block] if _code_lines(block) else [f"{outer}  pass"]
    return [*lines, f"{outer}else:"]


def _with_spaces(lines: list[str]) -> list[str]:
    """Margins without tabs, so that a space can be put before any line."""
    return [_margin(line).expandtabs(_TAB) + line.lstrip() if "\t" in line else line for line in lines]


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _code_lines(block: list[str]) -> list[str]:
    return [line for line in block if line.strip() and not line.lstrip().startswith("#")]


def _is_block(block: list[str], margin: int) -> bool:
    """Whether the lines are whole statements at this margin."""
    code = _code_lines(block)
    if not code:
        return True
    text = "\n".join(block)
    if margin == 0:
        return _parses(text)
    stays_inside = all(len(_margin(line)) >= margin for line in code)
    return stays_inside and len(_margin(code[0])) == margin and _parses(f"if 1:\n{text}")


def _parses(text: str) -> bool:
    try:
        QuietCompiler().parse(text)
    except (SyntaxError, MemoryError, *UNWRITABLE):
        return False
    return True
