"""CPython's compiler, with its warnings counted and never shown or raised, from any number of threads.

`warnings.catch_warnings` would not do: it swaps the filters of the whole process, and two threads can leave the wrong
ones in place. Filters that match only the file being compiled are added for the moment, and no other is touched.
"""

import ast
import re
import warnings
from contextlib import suppress
from types import CodeType, SimpleNamespace
from typing import Any

from misstep.features.program.forking import NO_FORK

_BAD_ESCAPE = re.compile(".*escape sequence")


class QuietCompiler:
    """Compiles under one file name. Nothing here runs the code."""

    def __init__(self, file: str = "<submission>") -> None:
        self._file = file
        self._module = file.removesuffix(".py")  # as the warnings module names it
        self._modules_warned: list[str] = []
        own = re.compile(re.escape(self._module) + r"\Z")
        # In place of a pattern: it notes the module of each warning that gets so far, and matches none.
        noting = SimpleNamespace(match=self._modules_warned.append)
        self._filters = [
            ("ignore", None, DeprecationWarning, own, 0),
            ("ignore", _BAD_ESCAPE, Warning, own, 0),
            ("ignore", None, Warning, noting, 0),
            ("ignore", None, Warning, own, 0),
        ]

    @property
    def syntax_warnings(self) -> int:
        """How many there have been. Bad escapes joined them in Python 3.12, so are left out to keep versions alike."""
        return self._modules_warned.count(self._module)

    def parse(self, source: str) -> ast.Module:
        tree: ast.Module = self._compile(source, "exec", ast.PyCF_ONLY_AST)
        return tree

    def parse_expression(self, source: str) -> ast.expr:
        tree: ast.Expression = self._compile(source, "eval", ast.PyCF_ONLY_AST)
        return tree.body

    def compile(self, tree: ast.Module) -> CodeType:
        code: CodeType = self._compile(tree, "exec", 0)
        return code

    def _compile(self, source: str | ast.Module, mode: str, flags: int) -> Any:
        # One thread at a time, so that each counts its own. The compiler holds the interpreter's lock anyway.
        with NO_FORK:
            filters: Any = warnings.filters
            filters[:0] = self._filters
            try:
                return compile(source, self._file, mode, flags, dont_inherit=True)
            finally:
                with suppress(ValueError):  # another thread has reset the filters
                    for entry in self._filters:
                        filters.remove(entry)
