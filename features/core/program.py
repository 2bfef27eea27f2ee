"""A program's text, compiled once and shared by every extractor."""

import ast
import warnings
from dataclasses import dataclass
from functools import lru_cache

from misstep.features.core.caching import cached_property
from misstep.features.core.lexer import Token, lex, with_line_feeds

MAX_CHARACTERS = 200_000
"""Longer programs are not analysed. The longest of 51,006 real submissions is a third of this."""
MAX_DEPTH = 500
"""Nor are deeper syntax trees. The deepest of those submissions, a chain of `elif`, has under 200 levels.

CPython's own limit depends on its version and on how deep the caller's stack is.
"""
UNWRITABLE = (RecursionError, ValueError)
"""What writing out part of a tree can raise: for deep nesting, a number of thousands of digits, or some f-strings."""
NOT_UTF8 = "the text is not UTF-8; save the file as UTF-8"
_LEVELS_WITHOUT_TEXT = 5  # the module, the statement, a name's context
_SHORT = 2_000
_TOO_DEEP = "the program is nested too deeply"


@dataclass(frozen=True)
class CompileFailure:
    """Why CPython would not compile a program."""

    exception: str
    message: str
    line: int | None = None
    column: int | None = None


class Program:
    """Source text with its syntax tree, or the reason that it has none. Nothing here runs the code.

    `tree` is None exactly when `failure` is set. It is shared, so never change it.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.tree: ast.Module | None = None
        self.failure: CompileFailure | None = None
        self.syntax_warnings: tuple[CompileFailure, ...] = ()
        if len(source) > MAX_CHARACTERS:
            self.failure = CompileFailure("MemoryError", f"the program is longer than {MAX_CHARACTERS:,} characters")
        else:
            self._compile()

    def _compile(self) -> None:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                tree = ast.parse(self.source)
                if _may_be_deep(self.source) and _depth(tree) > MAX_DEPTH:
                    raise RecursionError
                # The parser alone accepts a top-level `return`; judges compile.
                compile(tree, "<submission>", "exec", dont_inherit=True)
            except SyntaxError as error:
                self.failure = CompileFailure(type(error).__name__, error.msg, error.lineno, error.offset)
            except UnicodeEncodeError as error:  # lone surrogates, which stand for a file's undecodable bytes
                line = with_line_feeds(self.source[: error.start]).count("\n") + 1
                self.failure = CompileFailure("SyntaxError", NOT_UTF8, line)
            except ValueError as error:  # NUL bytes, which a judge reports as a syntax error
                self.failure = CompileFailure("SyntaxError", str(error))
            except (MemoryError, RecursionError) as error:
                self.failure = CompileFailure(type(error).__name__, _TOO_DEEP)
            else:
                self.tree = tree
        # Bad escapes became SyntaxWarnings in 3.12; leaving them out keeps all versions alike.
        self.syntax_warnings = tuple(
            CompileFailure("SyntaxWarning", str(warning.message), warning.lineno)
            for warning in caught
            if warning.category is SyntaxWarning and "escape sequence" not in str(warning.message)
        )

    @property
    def beyond_limits(self) -> bool:
        """Whether the program is too long or too deeply nested to be judged at all."""
        return self.failure is not None and self.failure.exception in ("MemoryError", "RecursionError")

    @cached_property
    def tokens(self) -> list[Token]:
        return lex(self.source[:MAX_CHARACTERS])

    @cached_property
    def lines(self) -> list[str]:
        """The lines as CPython numbers them; `str.splitlines` also breaks at form feeds and the like."""
        return with_line_feeds(self.source).split("\n")


def is_too_deep(source: str) -> bool:
    """Whether a program of a permitted length is nested past the limit. Few programs need compiling to tell."""
    return _may_be_deep(source) and Program(source).beyond_limits


def _may_be_deep(source: str) -> bool:
    """A level takes two characters or more, spaces aside, unless it is a sign."""
    return len(source) - source.count(" ") + sum(map(source.count, "+-~")) > 2 * (MAX_DEPTH - _LEVELS_WITHOUT_TEXT)


def _depth(tree: ast.AST) -> int:
    level, depth = [tree], 0
    while level := [child for node in level for child in ast.iter_child_nodes(node)]:
        depth += 1
    return depth


def parse(source: str) -> Program:
    """The shared Program for this text."""
    return _short_programs(source) if len(source) <= _SHORT else _long_programs(source)


def forget_programs() -> None:
    _short_programs.cache_clear()


# Enough for a chunk of submissions and their repairs; long programs' trees would not fit in such numbers.
_short_programs = lru_cache(maxsize=768)(Program)
_long_programs = lru_cache(maxsize=8)(Program)
