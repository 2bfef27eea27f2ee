"""The place where a program raised an exception, and edits around it that keep the rest of its text."""

import ast
import re
from functools import cached_property
from typing import TypeVar

from misstep.features.core.submission import Submission

Statement = TypeVar("Statement", bound=ast.stmt)


class Site:
    """The line where an exception was raised, and ways to edit the program around it."""

    def __init__(self, submission: Submission, line: int) -> None:
        self.program, self.reference, self.line = submission.program, submission.exercise.reference, line
        self.nodes = list(ast.walk(self.program.tree)) if self.program.tree else []
        self.here = [node for node in self.nodes if getattr(node, "lineno", None) == line]

    @cached_property
    def bound(self) -> list[str]:
        return list(dict.fromkeys(name for node in self.nodes if (name := bound_by(node))))

    @cached_property
    def unused(self) -> list[str]:
        used = {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        return [name for name in self.bound if name not in used]

    @cached_property
    def read_here(self) -> list[ast.Name]:
        return [node for node in self.here if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]

    def enclosing(self, *kinds: type[Statement]) -> list[Statement]:
        """Innermost first."""
        statements = (node for node in reversed(self.nodes) if isinstance(node, kinds))
        return [node for node in statements if node.lineno <= self.line <= (node.end_lineno or 0)]

    def text(self, node: ast.expr) -> str:
        return (
            self.program.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode(errors="replace")
        )

    def replaced(self, *edits: tuple[ast.expr, str]) -> str:
        """Each node's text put in a pattern such as "int({})". Nodes that span lines are left alone."""
        lines = [line.encode() for line in self.program.lines]
        for node, pattern in sorted(edits, key=lambda edit: -edit[0].col_offset):
            if node.lineno == node.end_lineno:
                line, new = lines[node.lineno - 1], pattern.replace("{}", self.text(node)).encode()
                lines[node.lineno - 1] = line[: node.col_offset] + new + line[node.end_col_offset :]
        return b"\n".join(lines).decode(errors="replace")

    def renamed(self, old: str, new: str) -> str:
        return self.replaced(*((node, new) for node in self.nodes if isinstance(node, ast.Name) and node.id == old))

    def substituted(self, pattern: str, replacement: str, line: int | None = None) -> str:
        """On one line, or else on all."""
        return "\n".join(
            re.sub(pattern, replacement, text) if line in (None, number) else text
            for number, text in enumerate(self.program.lines, 1)
        )

    def sources_of(self, names: list[ast.Name]) -> list[ast.Assign]:
        wanted = {name.id for name in names}
        assignments = (node for node in self.nodes if isinstance(node, ast.Assign))
        return [a for a in assignments if any(bound_by(n) in wanted for target in a.targets for n in ast.walk(target))]


def stepped_past(site: Site) -> tuple[str, set[str]]:
    """The program without the failing statement, and the names that its loss may have spoilt."""
    statement = next(iter(site.enclosing(ast.stmt)), None)
    if statement is None:
        return site.program.source, set()
    lines, first, last = list(site.program.lines), statement.lineno - 1, statement.end_lineno or statement.lineno
    lines[first:last] = [f"{lines[first].encode()[: statement.col_offset].decode()}pass", *[""] * (last - first - 1)]
    spoilt = {function.name for function in site.enclosing(ast.FunctionDef)}
    for node in ast.walk(statement):
        spoilt |= _names_in(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else set()
        spoilt.update(filter(None, [bound_by(node)]))
    steps = [list(ast.walk(node)) for node in site.nodes if isinstance(node, ast.Assign | ast.AugAssign | ast.For)]
    flows = [({getattr(n, "id", "") for n in nodes}, set(filter(None, map(bound_by, nodes)))) for nodes in steps]
    for mentioned, bound in flows * 3:  # and what is computed from them
        if spoilt & mentioned:
            spoilt |= bound
    return "\n".join(lines), spoilt


def _names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def bound_by(node: ast.AST) -> str | None:
    if type(node) is ast.Name:
        return node.id if type(node.ctx) is ast.Store else None
    if type(node) is ast.arg:
        return node.arg
    if type(node) is ast.FunctionDef or type(node) is ast.ClassDef:
        return node.name
    if type(node) is ast.alias and node.name != "*":
        return node.asname or node.name.partition(".")[0]
    return None
