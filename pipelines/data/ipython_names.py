"""The names that a notebook gets from where it runs, so that its program can do without that place.

Both steps keep every line where it was, and leave a program that does not compile as it is.
"""

import ast
import re
from collections.abc import Collection, Iterator, Mapping

from misstep.features.program.edit import spliced
from misstep.features.program.index import TreeIndex
from misstep.features.program.layout import Layout
from misstep.features.program.nodes import names_bound_in
from misstep.features.program.program import Program
from misstep.pipelines.data.ipython_syntax import UnusableNotebookError, in_place_of

_TOOL = re.compile(r"(?:IPython|otter|client\.api|google\.colab)\b")
"""The modules that show, check or hand in a notebook, and compute nothing. `client.api` is OKPy's."""
_READS_FILES = re.compile(r"\b(?:open|read\w*|load\w*|imread|genfromtxt|listdir|chdir|glob)\(")
_END_OF_LINE = re.compile(r"[ \t;]*[#\n]")
_DEEPEST_TO_REWRITE = 100  # `ast.unparse` is recursive
_GIVEN = {
    "display": ["display = print"],
    "get_ipython": ["get_ipython = lambda: None"],
    "_": ["_ = ''", "_shown = lambda value: _ if value is None else value"],
}
_HISTORY = re.compile(r"In|Out|___?|_i{1,3}|_i?\d+|_[iod]h")


def without_tools(code: str) -> str:
    """The program without the statements that only import or call a tool, such as `grader.check("q1")`.

    If it needs more of a tool than that, it stays as it is, and is left unjudged wherever the tool is not installed.
    """
    program = Program(code)
    needs_colabs_files = "google.colab" in code and _READS_FILES.search(code)
    if program.tree is None or program.descendants.depth > _DEEPEST_TO_REWRITE or needs_colabs_files:
        return code
    layout, tools, splices = Layout(program), set[str](), []
    statements = (node for node in program.descendants.nodes if isinstance(node, ast.stmt))
    for statement in sorted(statements, key=lambda node: node.lineno):
        start, end = layout.span(statement)
        if _END_OF_LINE.match(code, end) and (rest := _what_is_left(statement, tools)):
            splices.append((start, end, in_place_of(code[start:end], rest)))
    changed = Program(spliced(code, splices))
    if changed.tree is None:
        return code
    index = changed.index
    return changed.source if tools.isdisjoint((*index.reads, *index.bound_names)) else code


def _what_is_left(statement: ast.stmt, tools: set[str]) -> str | None:
    """A statement without its use of a tool, or None if it has none. The names that it gives to tools join `tools`."""
    match statement:
        case ast.ImportFrom(str(module), names) if all(_TOOL.match(f"{module}.{one.name}") for one in names):
            if names[0].name == "*":
                return None
            tools.update(set(names_bound_in(statement)) - ({"display"} if module.endswith(".display") else set()))
            return "pass"
        case ast.Import(names) if any(_TOOL.match(one.name) for one in names):
            tools.update(name for one in names if _TOOL.match(one.name) for name in names_bound_in(one))
            others = [one for one in names if not _TOOL.match(one.name)]
            return ast.unparse(ast.Import(others)) if others else "pass"
        case ast.Expr(value) | ast.Assign([ast.Name()], value) if _is_tool(value, tools):
            tools.update(set(names_bound_in(statement)) - {"_"})
        case ast.Assign([ast.Attribute() as setting], value) if _is_tool(setting, tools):
            pass
        case _:
            return None
    return ", ".join(map(ast.unparse, _own_arguments(value, tools))) or "pass"


def _is_tool(node: ast.expr, tools: Collection[str]) -> bool:
    match node:
        case ast.Call(ast.Name("display"), [shown, *_]) if "display" not in tools:
            return _is_tool(shown, tools)
        case ast.Call(inner) | ast.Attribute(inner):
            return _is_tool(inner, tools)
    return isinstance(node, ast.Name) and node.id in tools


def _own_arguments(node: ast.expr, tools: Collection[str]) -> Iterator[ast.expr]:
    """What the student computes for a tool still runs, since it may raise an exception."""
    if _is_tool(node, tools):
        for part in ast.iter_child_nodes(node):
            if isinstance(part, ast.expr | ast.keyword):
                yield from _own_arguments(part.value if isinstance(part, ast.keyword) else part, tools)
    elif not isinstance(node, ast.Constant) and getattr(node, "id", "") != "display":
        yield node


def with_what_ipython_gives(code: str, places: Mapping[int, tuple[int, int]]) -> tuple[list[str], str]:
    """The lines that define what the program takes from IPython, and the program with `_` as the last cell's value."""
    program = Program(code)
    if program.tree is None:
        return [], code
    index = program.index
    if any(_HISTORY.fullmatch(name) and name not in index.bound_names for name in index.reads):
        raise UnusableNotebookError("the notebook uses IPython's history, which depends on the order of its runs")
    uses = {name: [use.lineno for use in index.reads.get(name, ()) if _is_unset(use, index)] for name in _GIVEN}
    layout, last_use, splices = Layout(program), max(uses["_"], default=0), []
    for statement in {places.get(top.lineno, ())[:1]: top for top in program.tree.body}.values():  # each cell's last
        start, end = layout.span(statement)
        if isinstance(statement, ast.Expr) and statement.lineno < last_use and code[end] != ";":
            splices.append((start, end, f"_ = _shown(({code[start:end]}))"))
    return [line for name, lines in _GIVEN.items() if uses[name] for line in lines], spliced(code, splices)


def _is_unset(use: ast.Name, index: TreeIndex) -> bool:
    lines = (getattr(binding, "lineno", 0) for binding in index.bindings_of(use))
    return use.id not in index.imports and not any(line <= use.lineno for line in lines)
