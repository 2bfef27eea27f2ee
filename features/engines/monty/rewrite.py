"""Turns a plain program into the body of a function that Monty can call once for each input.

As a function's locals, the program's variables start afresh with each call, and it is parsed only once. The edits are
made in the text, since unparsing a tree costs more than the runs do.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from misstep.features.program.edit import character_column, spliced
from misstep.features.program.program import Program

INDENT = " " * 8
"""A whole tab stop, which leaves any mixture of tabs and spaces as consistent as it was."""

_WORD = re.compile(r"[^\W\d]\w*")
_STEP = "_m_next(_m_fuel)"
_EDITED_EXPRESSIONS = frozenset({ast.BinOp, ast.Constant, ast.JoinedStr, ast.comprehension})


@dataclass(frozen=True)
class Script:
    """Indented code. `origins` has the program's line for each of its lines; `shared` has the names declared global."""

    text: str
    origins: tuple[int, ...]
    words: frozenset[str]
    shared: frozenset[str]
    program: Program


def rewrite(program: Program, branches: bool = False, readers: Sequence[ast.Call] = ()) -> Script:
    """`branches` records the branches taken. Each call in `readers` reads from a supply of its own, not from stdin."""
    assert program.tree is not None
    editor = _Editor(program, branches)
    editor.edit(program.tree)
    for place, call in enumerate(readers):
        end = "" if isinstance(call.func, ast.Name) else "\n"
        editor.replace(call.func, f"_m_reader({place}, {end!r})", "_m_reader")
    return editor.script()


class _Editor:
    def __init__(self, program: Program, branches: bool) -> None:
        self.program = program
        self.branches = branches
        source = "\n".join(program.lines)
        self.words = set(_WORD.findall(source))
        self.shared: set[str] = set()
        self.edits: defaultdict[int, list[tuple[int, int, str]]] = defaultdict(list)
        self.added: defaultdict[int, list[str]] = defaultdict(list)
        self.verbatim: set[int] = set()

    def script(self) -> Script:
        lines, origins = [], []
        for number, line in enumerate(self.program.lines, 1):
            if number in self.added:
                lines += self.added[number]
                origins += [number] * len(self.added[number])
            if number in self.edits:
                line = _edited(line, self.edits[number])
            lines.append(line if number in self.verbatim else INDENT + line)
            origins.append(number)
        text = "\n".join(lines) + "\n"
        return Script(text, tuple(origins), frozenset(self.words), frozenset(self.shared), self.program)

    def edit(self, tree: ast.Module) -> None:
        pending: list[tuple[ast.stmt, bool]] = [(node, False) for node in tree.body]
        while pending:
            node, nested = pending.pop()
            self._edit_statement(node, nested)
            nested = nested or isinstance(node, ast.FunctionDef)
            pending += [(child, nested) for block in ("body", "orelse") for child in getattr(node, block, ())]
            if self.branches:
                self._mark_branches(node)
        # Positions within f-strings vary with the version, so nothing in one is edited.
        nodes = self.program.descendants.nodes
        formatted = {part for text in nodes if type(text) is ast.JoinedStr for part in ast.walk(text)}
        for part in nodes:
            if type(part) in _EDITED_EXPRESSIONS and (part not in formatted or type(part) is ast.JoinedStr):
                self._edit_expression(part)

    def _edit_statement(self, node: ast.stmt, nested: bool) -> None:
        if isinstance(node, ast.Global):
            self.shared.update(node.names)
            self.replace(node, f"nonlocal {', '.join(node.names)}" if nested else "pass")
        elif isinstance(node, ast.Import):  # a plain program uses no module but this one
            used = [ast.unparse(alias) for alias in node.names if alias.name == "math"]
            self.replace(node, f"import {', '.join(used)}" if used else "pass")
        elif isinstance(node, ast.For):
            self._wrap(node.iter, "_m_paced((", "), _m_fuel)")
        elif isinstance(node, ast.While):
            self._wrap(node.test, f" {_STEP} and (", ")")
        elif isinstance(node, ast.FunctionDef):
            self._precede(node.body[0], _STEP)

    def _edit_expression(self, node: ast.AST) -> None:
        match node:
            case ast.comprehension(iter=ast.Call() as size) | ast.BinOp(ast.List(), ast.Mult(), size):
                self._wrap(size, " _m_weighed(", ")")
                self.words.add("_m_weighed")
            case ast.Constant() | ast.JoinedStr():
                self.verbatim.update(range(node.lineno + 1, _end(node)[0] + 1))

    def _mark_branches(self, node: ast.AST) -> None:
        if isinstance(node, ast.If | ast.For | ast.While):
            for block in (node.body, node.orelse):
                if block and not self.program.lines[block[0].lineno - 1].lstrip().startswith("elif"):
                    self._precede(block[0], f"_m_hits.add({block[0].lineno})")

    def replace(self, node: ast.stmt | ast.expr, text: str, *needs: str) -> None:
        last, column = _end(node)
        self.words.update(needs)
        if last == node.lineno:
            self.edits[last].append((node.col_offset, column, text))
            return
        # Backslashes keep the statement whole, and its lines where they were.
        for line in range(node.lineno, last):
            start, opening = (node.col_offset, text) if line == node.lineno else (0, "")
            self.edits[line].append((start, len(self.program.lines[line - 1].encode()), opening + " \\"))
        self.edits[last].append((0, column, ";" if isinstance(node, ast.stmt) else ""))

    def _wrap(self, node: ast.expr, before: str, after: str) -> None:
        line, column = _end(node)
        if self.program.lines[node.lineno - 1][: node.col_offset].isspace() or not node.col_offset:
            before = before.lstrip()  # the space that parts it from a keyword would change the indentation
        self.edits[node.lineno].append((node.col_offset, node.col_offset, before))
        self.edits[line].insert(0, (column, column, after))  # what was opened last is closed first

    def _precede(self, node: ast.stmt, text: str) -> None:
        decorators = getattr(node, "decorator_list", None)
        number = decorators[0].lineno if decorators else node.lineno
        margin = self.program.lines[number - 1][: node.col_offset]
        if margin.strip():
            self.edits[number].append((node.col_offset, node.col_offset, f"{text}; "))
        else:
            self.added[number].append(INDENT + margin + text)


def _end(node: ast.stmt | ast.expr) -> tuple[int, int]:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return node.end_lineno, node.end_col_offset


def _edited(line: str, edits: list[tuple[int, int, str]]) -> str:
    if not line.isascii():
        edits = [(character_column(line, start), character_column(line, end), text) for start, end, text in edits]
    return spliced(line, edits)
