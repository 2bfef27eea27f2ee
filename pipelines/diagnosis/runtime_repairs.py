"""Small edits that may remove an exception."""

import ast
import builtins
import math
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from rapidfuzz import distance, process

from misstep.features.findings import Finding
from misstep.features.program import Program
from misstep.features.submission import Submission

_MODULES = frozenset({"ast", "collections", "itertools", "json", "math", "random", "re", "string", "sys"})
_FOREIGN_NAMES = {"true": "True", "false": "False", "null": "None", "raw_input": "input", "xrange": "range"}
_FOREIGN_METHODS = {"add": "append", "push": "append", "length": "__len__()", "size": "__len__", "append": "add"}
_METHODS = sorted({name for kind in (str, list, dict, set, math) for name in dir(kind) if name[0] != "_"})
_BUILTINS = frozenset(dir(builtins))

Statement = TypeVar("Statement", bound=ast.stmt)


class Site:
    """The line where an exception was raised, and ways to edit the program around it."""

    def __init__(self, submission: Submission, line: int) -> None:
        self.program, self.reference, self.line = submission.program, submission.exercise.reference, line
        self.nodes = list(ast.walk(self.program.tree)) if self.program.tree else []
        self.here = [node for node in self.nodes if getattr(node, "lineno", None) == line]

    @cached_property
    def bound(self) -> list[str]:
        return list(dict.fromkeys(name for node in self.nodes if (name := _bound_by(node))))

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
        return [a for a in assignments if any(_bound_by(n) in wanted for target in a.targets for n in ast.walk(target))]


def repairs(site: Site, finding: Finding) -> Iterator[str]:
    """Edited programs that compile, likeliest first."""
    tried = {"\n".join(site.program.lines)}
    for source in _BY_EXCEPTION.get(finding.exception or "", lambda _: iter(()))(site):
        if source not in tried and Program(source).tree:
            yield source
        tried.add(source)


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
        spoilt.update(filter(None, [_bound_by(node)]))
    for _ in range(3):  # and what is computed from them
        for node in site.nodes:
            if isinstance(node, ast.Assign | ast.AugAssign | ast.For) and spoilt & _names_in(node):
                spoilt |= {name for child in ast.walk(node) if (name := _bound_by(child))}
    return "\n".join(lines), spoilt


def _names_in(node: ast.AST) -> set[str]:
    return {child.id for child in ast.walk(node) if isinstance(child, ast.Name)}


def _bound_by(node: ast.AST) -> str | None:
    match node:
        case (
            ast.Name(id=name, ctx=ast.Store())
            | ast.arg(arg=name)
            | ast.FunctionDef(name=name)
            | ast.ClassDef(name=name)
        ):
            return name
        case ast.alias():
            return node.asname or node.name
    return None


def _nearest(name: str, known: list[str]) -> list[str]:
    furthest = 1 if len(name) < 5 else 2
    found = process.extract(
        name, known, scorer=distance.OSA.distance, processor=str.lower, score_cutoff=furthest, limit=3
    )
    return [candidate for candidate, _, _ in found if candidate != name]


def _undefined_name(site: Site) -> Iterator[str]:
    if not site.here:
        yield from _misnamed_function(site)
    for name in dict.fromkeys(n.id for n in site.read_here if n.id not in site.bound and n.id not in _BUILTINS):
        if name in _FOREIGN_NAMES:
            yield site.renamed(name, _FOREIGN_NAMES[name])
        elif name in _MODULES or name in ("sqrt", "pi", "floor", "ceil", "gcd", "literal_eval"):
            module = name if name in _MODULES else "ast" if name == "literal_eval" else "math"
            statement = f"import {module}" if module == name else f"from {module} import {name}"
            yield f"{statement}\n{site.program.source}"
        else:
            yield from (site.renamed(name, near) for near in _nearest(name, [*site.bound, *sorted(_BUILTINS)]))
            used = {node.id for node in site.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
            yield from (site.renamed(name, unused) for unused in site.bound if unused not in used)
            yield site.renamed(name, repr(name))
    yield from _unassigned_variable(site)


def _misnamed_function(site: Site) -> Iterator[str]:
    own = [node.name for node in site.nodes if isinstance(node, ast.FunctionDef)]
    wanted = [name for name in re.findall(r"^def (\w+)", site.reference, re.MULTILINE) if name not in own]
    if own and wanted:
        yield site.substituted(rf"\b{(_nearest(wanted[-1], own) or own)[-1]}\b", wanted[-1])


def _unassigned_variable(site: Site) -> Iterator[str]:
    names = [node.id for node in site.here if isinstance(node, ast.Name) and node.id in site.bound]
    module = site.program.tree
    if module is None or not names:
        return
    scope: ast.FunctionDef | ast.Module = next(iter(site.enclosing(ast.FunctionDef)), module)
    first, lines = scope.body[0].lineno - 1, site.program.lines
    indent = lines[first][: scope.body[0].col_offset]
    earlier = {_bound_by(n) for n in ast.walk(scope) if getattr(n, "lineno", site.line) < site.line}
    name = min(names, key=earlier.__contains__)
    starts = [f"{name} = {value}" for value in ("0", "[]", "''", "False")]
    if scope is not module and any(
        _bound_by(n) == name for top in module.body if top is not scope for n in ast.walk(top)
    ):
        starts.insert(0, f"global {name}")
    for start in starts:
        yield "\n".join([*lines[:first], indent + start, *lines[first:]])


def _wrong_type(site: Site) -> Iterator[str]:
    called = {n.func.id for n in site.here if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
    for name in sorted(called & _BUILTINS & set(site.bound)):
        yield site.substituted(rf"(?<![\w.]){name}\b(?!\s*\()", f"{name}_")
    for assignment in site.sources_of(site.read_here):
        text = site.text(assignment.value)
        if re.fullmatch(r"input\(.*\)\.split\(.*\)|\w+\.split\(.*\)", text):
            yield site.replaced((assignment.value, "list(map(int, {}))"))
        elif re.fullmatch(r"input\(.*\)", text):
            yield from (site.replaced((assignment.value, f"{kind}({{}})")) for kind in ("int", "float", "eval"))
        elif text.startswith(("map(", "filter(", "zip(", "reversed(")):
            yield site.replaced((assignment.value, "list({})"))
        elif re.search("(?<!/)/(?!/)", text):
            yield site.substituted("(?<!/)/(?!/)", "//", assignment.lineno)
    yield from _kept_none(site)
    yield site.substituted(r"\brange\((\w+)\)", r"range(len(\1))", site.line)
    yield site.substituted(r"\bin (len\(\w+\)|\w+)\s*:", r"in range(\1):", site.line)
    yield site.substituted("(?<!/)/(?!/)", "//", site.line)
    yield site.substituted(r"\.join\((\w+)\)", r".join(map(str, \1))", site.line)
    yield site.substituted(r"(\.append|\b(?:len|range|print|int|str|input|sum|max|min))\[(.*?)\]", r"\1(\2)", site.line)
    for name in sorted(called & {_bound_by(n) for n in site.nodes if isinstance(n, ast.Name | ast.arg)} - _BUILTINS):
        yield site.substituted(rf"\b{name}\(([^()]*)\)", rf"{name}[\1]", site.line)
    sums = [n for n in site.here if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Add)]
    terms = [side for n in sums for side in (n.left, n.right) if side not in sums]
    terms += [n.value for n in site.here if isinstance(n, ast.AugAssign)]
    builds_text = any(isinstance(n, ast.AugAssign) or isinstance(getattr(n, "value", None), str) for n in site.here)
    for kind in ("str", "int") if builds_text else ("int",):
        yield site.replaced(*((term, f"{kind}({{}})") for term in terms))
    yield from (site.replaced((name, "int({})")) for name in site.read_here if name.id not in called)


def _kept_none(site: Site) -> Iterator[str]:
    yield site.substituted(r"\w+\s*=\s*(\w+\.(?:append|sort|reverse|extend|remove|insert)\()", r"\1")


def _wrong_attribute(site: Site) -> Iterator[str]:
    yield from _kept_none(site)
    for node in site.here:
        if isinstance(node, ast.Attribute):
            near = [] if node.attr in _METHODS else _nearest(node.attr, _METHODS)
            for name in [*near, *filter(None, [_FOREIGN_METHODS.get(node.attr)])]:
                yield site.replaced((node, f"{site.text(node.value)}.{name}"))
    yield site.substituted(r"\.(split|strip|lower|upper)(?![\w(])", r".\1()")


def _index_too_far(site: Site) -> Iterator[str]:
    for loop in site.enclosing(ast.For, ast.While):
        yield site.substituted("<=", "<", loop.lineno)
        if isinstance(loop, ast.For) and isinstance(loop.iter, ast.Call) and loop.iter.args:
            yield site.replaced((loop.iter.args[min(len(loop.iter.args) - 1, 1)], "{} - 1"))
    yield site.substituted(r"(\w+)\[\w+\]\s*=(?!=)([^#]*)", r"\1.append(\2)", site.line)
    indexes = [n.slice for n in site.here if isinstance(n, ast.Subscript) and not isinstance(n.slice, ast.Slice)]
    yield from (site.replaced((index, "{} - 1")) for index in indexes)


def _missing_key(site: Site) -> Iterator[str]:
    yield site.substituted(r"(\w+)\[([^\]]+)\]\s*\+=", r"\1[\2] = \1.get(\2, 0) +", site.line)
    lookups = [n for n in site.here if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Load)]
    for default in ("0", "[]"):
        yield site.replaced(
            *((n, f"{site.text(n.value)}.setdefault({site.text(n.slice)}, {default})") for n in lookups)
        )


def _unreadable_value(site: Site) -> Iterator[str]:
    for separator in ("','", ""):
        yield site.substituted(r"""\.split\((?:"[^"]*"|'[^']*')?\)""", f".split({separator})")
    for kind in ("float", "eval", "str"):
        yield site.substituted(r"\bint\b", kind, site.line)


def _extra_read(site: Site) -> Iterator[str]:
    yield site.substituted(r"^(\s*)input\(.*\)\s*$", r"\1pass", site.line)


_BY_EXCEPTION: dict[str, Callable[[Site], Iterator[str]]] = {
    "NameError": _undefined_name,
    "UnboundLocalError": _unassigned_variable,
    "TypeError": _wrong_type,
    "AttributeError": _wrong_attribute,
    "IndexError": _index_too_far,
    "KeyError": _missing_key,
    "ValueError": _unreadable_value,
    "EOFError": _extra_read,
}
