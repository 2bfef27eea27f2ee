"""Rewrites a program with calls that count its steps and record its branches. Nothing here runs it."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from misstep.features.program.caching import cached_property
from misstep.features.program.compiler import QuietCompiler
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.several_files import SourceFile
from misstep.features.program.walking import descendants

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_FOR = re.compile(r"\bfor\b")
# What changes a module or the builtins for every later input, other than an assignment to an attribute.
_LASTING_EFFECTS = re.compile(
    r"\b(?:__builtins__|__import__|setattr|delattr|modules|set_\w+|seterr|settrace|meta_path|argv|sys\.path)\b"
)


@dataclass(frozen=True)
class CountedCode:
    """`imports` has the modules that it names. `changes_modules` is whether it may alter one of them."""

    tree: ast.Module
    file: str
    imports: frozenset[str]
    changes_modules: bool

    @cached_property
    def code(self) -> CodeType:
        return QuietCompiler(self.file).compile(self.tree)

    @cached_property
    def text(self) -> str:
        """For another version of Python, which can load no code that this one has compiled."""
        return ast.unparse(self.tree)

    @cached_property
    def original_lines(self) -> Sequence[int]:
        """For each line of `text`, by its number, the line on which that statement starts in the program."""
        pairs = zip(_statements(QuietCompiler().parse(self.text)), _statements(self.tree), strict=True)
        starts = {new.lineno: old.lineno for new, old in pairs if hasattr(new, "lineno") and hasattr(old, "lineno")}
        return [starts.get(number, 0) for number in range(self.text.count("\n") + 2)]


@lru_cache(maxsize=16)  # a reference is run many times over while its inputs are chosen
def counted_file(source: SourceFile, file: str, branches: bool, readers: tuple[ast.Call, ...]) -> CountedCode:
    """Raises SyntaxError if it does not parse, and RecursionError if it is nested too deeply."""
    return _rewritten(with_line_feeds(source.in_place), file, branches, readers)


@lru_cache(maxsize=8192)
def counted_fragment(source: str) -> CountedCode:
    """A prelude or a test's code, which every submission to an exercise shares."""
    return _rewritten(source, "test.py", False, ())


def _rewritten(source: str, file: str, branches: bool, readers: tuple[ast.Call, ...]) -> CountedCode:
    tree = QuietCompiler().parse(source)  # a tree of our own, since the program's is shared
    statements = _statements(tree)
    loops = sum(isinstance(node, ast.For) for node in statements)
    if readers or "lambda" in source or len(_FOR.findall(source)) > loops:
        _edit_expressions(tree, readers)
    for node in statements:
        if branches:
            _record_branches(node)
        _count_step(node)
    imports = _imports(statements)
    changes = bool(_LASTING_EFFECTS.search(source)) or (bool(imports) and any(map(_sets_attribute, statements)))
    return CountedCode(tree, file, frozenset(imports), changes)


def _statements(tree: ast.Module) -> list[ast.AST]:
    found: list[ast.AST] = list(tree.body)
    for node in found:  # it grows as it is read
        if hasattr(node, "body") or isinstance(node, ast.Match):
            for block in _BLOCKS:
                found += getattr(node, block, ())
    return found


def _call(function: str, at: ast.stmt | ast.expr, *arguments: int | str) -> ast.Call:
    values: list[ast.expr] = [ast.copy_location(ast.Constant(value), at) for value in arguments]
    return ast.copy_location(ast.Call(ast.copy_location(ast.Name(function, ast.Load()), at), values, []), at)


def _count_step(node: ast.AST) -> None:
    if isinstance(node, ast.For | ast.While | ast.FunctionDef | ast.AsyncFunctionDef):
        has_docstring = not isinstance(node, ast.For | ast.While) and ast.get_docstring(node, clean=False) is not None
        node.body.insert(has_docstring, ast.copy_location(ast.Expr(_call("_m_step", node)), node))


def _record_branches(node: ast.AST) -> None:
    """A branch is known by the first line of its block."""
    if isinstance(node, ast.If | ast.For | ast.While | ast.ExceptHandler | ast.match_case):
        for block in (node.body, getattr(node, "orelse", [])):
            is_elif = isinstance(node, ast.If) and block and block[0].col_offset == node.col_offset
            if block and not is_elif:
                block.insert(0, ast.copy_location(ast.Expr(_call("_m_branch", block[0], block[0].lineno)), block[0]))


def _edit_expressions(tree: ast.Module, readers: tuple[ast.Call, ...]) -> None:
    places = {_span(call): place for place, call in enumerate(readers)}
    for node in descendants(tree).nodes:
        if isinstance(node, ast.comprehension):
            node.ifs.insert(0, _call("_m_step", node.iter))
        elif isinstance(node, ast.Lambda):
            node.body = ast.copy_location(ast.BoolOp(ast.And(), [_call("_m_step", node), node.body]), node)
        elif isinstance(node, ast.Call) and (place := places.pop(_span(node), None)) is not None:
            node.func = _call("_m_reader", node.func, place, "" if isinstance(node.func, ast.Name) else "\n")


def _span(node: ast.expr) -> tuple[int | None, ...]:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _imports(statements: list[ast.AST]) -> set[str]:
    modules = {node.module or "" for node in statements if isinstance(node, ast.ImportFrom)}
    return modules | {alias.name for node in statements if isinstance(node, ast.Import) for alias in node.names}


def _sets_attribute(node: ast.AST) -> bool:
    """Whether a statement is like `math.pi = 3`. Any name but `self` may stand for a module."""
    if not isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Delete):
        return False
    targets = node.targets if isinstance(node, ast.Assign | ast.Delete) else [node.target]
    owners = (part.value for target in targets for part in ast.walk(target) if isinstance(part, ast.Attribute))
    return any(isinstance(owner, ast.Name) and owner.id != "self" for owner in owners)
