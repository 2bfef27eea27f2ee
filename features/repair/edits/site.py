"""The place where a program raised an exception."""

import ast
from typing import TypeVar

from misstep.features.program.caching import cached_property
from misstep.features.program.edit import Edit
from misstep.features.program.layout import Layout
from misstep.features.program.nodes import last_line, names_bound_in
from misstep.features.program.submission import Submission

Statement = TypeVar("Statement", bound=ast.stmt)


class FailureSite:
    """A program that compiles, and the line where it raised an exception. Line 0 stands for a test's own call."""

    def __init__(self, submission: Submission, line: int) -> None:
        self.program = submission.program
        self.reference = submission.exercise.reference
        self.line = line
        if self.program.tree is None:
            raise ValueError("A program that does not compile raises nothing at run time.")
        self.tree, self.index = self.program.tree, self.program.index
        self.bound_names = self.index.bound_names
        self.nodes = self.program.descendants.nodes
        self.nodes_on_line = [node for node in self.nodes if getattr(node, "lineno", None) == line]

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.program)

    @cached_property
    def unused_names(self) -> list[str]:
        return [name for name in self.bound_names if name not in self.index.reads]

    @cached_property
    def names_read(self) -> list[ast.Name]:
        """The names that the failing line reads."""
        return [node for node in self.nodes_on_line if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]

    @cached_property
    def assignments_read(self) -> list[ast.Assign]:
        """The assignments to the names that the failing line reads."""
        wanted = {name.id for name in self.names_read}
        assignments = self.index.all(ast.Assign)
        return [node for node in assignments if any(wanted.intersection(names_bound_in(to)) for to in node.targets)]

    def enclosing(self, *kinds: type[Statement]) -> list[Statement]:
        """The statements of these kinds that hold the failing line, innermost first."""
        statements = (node for node in reversed(self.nodes) if isinstance(node, kinds))
        return [node for node in statements if node.lineno <= self.line <= last_line(node)]

    def substitute_on_line(self, pattern: str, replacement: str, why: str) -> Edit:
        return Edit(self.layout.substitute(pattern, replacement, self.line), why)

    def substitute_everywhere(self, pattern: str, replacement: str, why: str) -> Edit:
        return Edit(self.layout.substitute(pattern, replacement), why)
