"""A program's text, compiled once and shared by every extractor."""

import ast
from dataclasses import dataclass
from functools import lru_cache

from misstep.features.program.caching import cached_property
from misstep.features.program.compiler import QuietCompiler
from misstep.features.program.index import TreeIndex
from misstep.features.program.lexer import KIND_LETTERS, Token, lex, with_line_feeds
from misstep.features.program.several_files import SourceFile, files_in, module_name
from misstep.features.program.sure_to_compile import is_sure_to_compile
from misstep.features.program.walking import Descendants, descendants

MAX_CHARACTERS = 200_000
"""Longer programs are not analysed. The longest of 51,006 real submissions is a third of this."""
MAX_DEPTH = 500
"""Nor are deeper syntax trees. The deepest of those submissions, a chain of `elif`, has under 200 levels.

CPython's own limit depends on its version and on how deep the caller's stack is.
"""
MAX_REPEATS = 2_000
"""Nor are more fields in one f-string, or keywords in one call. CPython takes quadratic time to compile either."""
MEASURED_TOGETHER = 16
"""Each family measures so many programs in its turn, so a cache that families share must hold as many."""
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

    `tree` is None exactly when `failure` is set. It is shared, so never change it. `descendants` has its nodes.
    The tree of a text of several files has their statements one after another, but for those that no import runs.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.files: list[SourceFile] = files_in(source)
        self.tree: ast.Module | None = None
        self.descendants = Descendants([], [], 0)
        self.failure: CompileFailure | None = None
        self.syntax_warnings = 0
        if len(source) > MAX_CHARACTERS:
            self.failure = CompileFailure("MemoryError", f"the program is longer than {MAX_CHARACTERS:,} characters")
        elif _has_huge_f_string(source):
            self.failure = CompileFailure("MemoryError", f"an f-string has more than {MAX_REPEATS:,} fields")
        else:
            self._compile()

    def _compile(self) -> None:
        compiler = QuietCompiler()
        try:
            trees = [compiler.parse(file.in_place) for file in reversed(self.files)]
            tree = _as_one_tree(trees[::-1]) if trees[1:] else trees[0]
            below = descendants(tree)
            if below.depth > MAX_DEPTH:
                raise RecursionError
            if _has_huge_call(self.source, below):
                self.failure = CompileFailure("MemoryError", f"a call has more than {MAX_REPEATS:,} keyword arguments")
                return
            if trees[1:] or not is_sure_to_compile(self.source, tree, below):
                for one in trees:
                    compiler.compile(one)  # the parser alone accepts a top-level `return`; judges compile
        except SyntaxError as error:
            self.failure = CompileFailure(type(error).__name__, error.msg, error.lineno, error.offset)
        except UnicodeEncodeError as error:  # lone surrogates, which stand for a file's undecodable bytes
            line = with_line_feeds(error.object[: error.start]).count("\n") + 1
            self.failure = CompileFailure("SyntaxError", NOT_UTF8, line)
        except ValueError as error:  # NUL bytes, which a judge reports as a syntax error
            self.failure = CompileFailure("SyntaxError", str(error))
        except (MemoryError, RecursionError) as error:
            self.failure = CompileFailure(type(error).__name__, _TOO_DEEP)
        else:
            self.tree, self.descendants = tree, below
        self.syntax_warnings = compiler.syntax_warnings

    @property
    def beyond_limits(self) -> bool:
        """Whether the program is too large or too deeply nested to be judged at all."""
        return self.failure is not None and self.failure.exception in ("MemoryError", "RecursionError")

    @property
    def own_modules(self) -> list[str]:
        """The dotted names of the files that come with the one that is run."""
        return [module_name(file.name) for file in self.files[:-1]]

    def file_at(self, line: int) -> SourceFile:
        """The file that has this line, or else the one that is run."""
        return next((file for file in reversed(self.files) if file.offset < line), self.files[-1])

    def import_lacking(self, name: str, line: int) -> str:
        """The import with which this line's file would get a name that only another of the files has; "" if none."""
        bindings = self.index.bindings.get((self.tree, name), []) if self.tree and self.own_modules else []
        homes = [self.file_at(getattr(node, "lineno", 0)) for node in bindings]
        if self.file_at(line) in homes:
            return ""
        if name in self.own_modules or (homes and self.index.imports.get(name) == name):
            return f"import {name}"
        return next((f"from {module_name(file.name)} import {name}" for file in homes if file != self.files[-1]), "")

    @cached_property
    def index(self) -> TreeIndex:
        """The parents, scopes and names of the tree. A program with no tree has the index of an empty one."""
        return TreeIndex(self.tree or ast.Module([], []), self.descendants)

    @cached_property
    def tokens(self) -> list[Token]:
        return lex(self.source[:MAX_CHARACTERS])

    @cached_property
    def token_kinds(self) -> str:
        """A letter of KIND_LETTERS for each token but the comments. Text is much faster to search than a list."""
        return "".join([KIND_LETTERS[kind] for kind, _ in self.tokens if kind != "COMMENT"])

    @cached_property
    def lines(self) -> list[str]:
        """The lines as CPython numbers them; `str.splitlines` also breaks at form feeds and the like."""
        return with_line_feeds(self.source).split("\n")


def _as_one_tree(trees: list[ast.Module]) -> ast.Module:
    imported = [node for tree in trees[:-1] for node in tree.body if not _runs_only_as_a_script(node)]
    return ast.Module([*imported, *trees[-1].body], [])


def _runs_only_as_a_script(node: ast.stmt) -> bool:
    match node:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), _, []):
            return True
    return False


def is_too_deep(source: str) -> bool:
    """Whether a program of a permitted length is nested past the limit. Few programs need compiling to tell."""
    failure = parse(source).failure if _may_be_deep(source) else None
    return failure is not None and failure.message == _TOO_DEEP


def _has_huge_f_string(source: str) -> bool:
    if source.count("{") <= MAX_REPEATS:
        return False
    strings = (text for kind, text in lex(source) if kind == "STRING")
    return any("f" in text[:2].lower().partition(text[-1])[0] and text.count("{") > MAX_REPEATS for text in strings)


def _has_huge_call(source: str, below: Descendants) -> bool:
    if source.count("=") + source.count("**") <= MAX_REPEATS:
        return False
    return any(len(getattr(node, "keywords", ())) > MAX_REPEATS for node in below.nodes)


def _may_be_deep(source: str) -> bool:
    """A level takes two characters or more, spaces aside, unless it is a sign."""
    return len(source) - source.count(" ") + sum(map(source.count, "+-~")) > 2 * (MAX_DEPTH - _LEVELS_WITHOUT_TEXT)


def parse(source: str) -> Program:
    """The shared Program for this text."""
    return _short_programs(source) if len(source) <= _SHORT else _long_programs(source)


# Few, since trees that have left the processor's cache cost more to keep than to make again.
_short_programs = lru_cache(maxsize=3 * MEASURED_TOGETHER)(Program)
_long_programs = lru_cache(maxsize=MEASURED_TOGETHER)(Program)
