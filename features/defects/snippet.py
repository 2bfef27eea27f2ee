"""What a snippet's names stand for, as far as is plain to see. Nothing is imported or run."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, wraps
from itertools import accumulate, islice
from typing import cast

from misstep.features.core.program import Program
from misstep.features.defects.nodes import COMPREHENSIONS, MUTATORS, TEXT_METHODS, end_of, line_of, method
from misstep.features.defects.outline import Outline, Question, any_within, remembered
from misstep.features.flow.analysis import setting_of, walk
from misstep.features.flow.machine import Fault

_KIND_OF_NODE = {
    ast.JoinedStr: "str", ast.List: "list", ast.ListComp: "list", ast.Dict: "dict", ast.DictComp: "dict",
    ast.Set: "set", ast.SetComp: "set", ast.Tuple: "tuple", ast.GeneratorExp: "iterator",
}  # fmt: skip
_KIND_OF_CALL = {
    **{name: name for name in ("str", "bytes", "list", "dict", "set", "tuple", "int", "float")},
    **dict.fromkeys(("input", "repr", "chr"), "str"),
    **dict.fromkeys(("map", "filter", "zip", "reversed", "enumerate", "iter"), "iterator"),
    **{"sorted": "list", "len": "int", "range": "range"},
}
_KIND_OF_METHOD = {
    **dict.fromkeys(TEXT_METHODS | {"decode"}, "str"),
    **dict.fromkeys(("split", "splitlines", "readlines"), "list"),
    **dict.fromkeys(("keys", "values", "items"), "view"),
    "encode": "bytes",
}
_MOST_HOPS = 4
_MOST_VALUES = 50
"""Of a parameter or a loop's variable: every use of it goes through them."""
_MOST_DOTS = 10

Variable = tuple[ast.AST, str]
"""A name, and the scope that gives it its values."""


def per_variable(question: Question) -> Question:
    """Like `remembered`, for a question about an expression. Every mention of a variable shares one answer."""

    @wraps(question)
    def ask(snippet: "Snippet", node: ast.AST, *arguments: object) -> object:
        answers = snippet.answers[question]
        key = snippet.variable(node) if isinstance(node, ast.Name) else node, arguments
        if key not in answers:
            answers[key] = question(snippet, node, *arguments)
        return answers[key]

    return cast(Question, ask)


class Snippet(Outline):
    def __init__(self, program: Program) -> None:
        assert program.tree is not None
        super().__init__(program.tree)
        self.program = program
        self.imports: dict[str, str] = {}
        self._bindings: defaultdict[Variable, list[ast.AST]] = defaultdict(list)
        self._uses: defaultdict[str, list[ast.Name]] = defaultdict(list)
        self._names: dict[ast.AST, str] = {}
        for node in self._by_level:
            self._note_names(node)
        for uses in self._uses.values():
            uses.sort(key=line_of)
        self._imported = set(self.imports.values())

    def _note_names(self, node: ast.AST) -> None:
        match node:
            case ast.Name(id=name, ctx=ast.Load()):
                self._uses[name].append(node)
            case ast.Name(id=name) | ast.arg(arg=name) | ast.ExceptHandler(name=str(name)):
                self._bindings[self._scope[node], name].append(node)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                self._bindings[self._scope[node], name].append(node)
            case ast.Import(names=aliases):
                for alias in aliases:
                    package = alias.name.partition(".")[0]
                    self.imports[alias.asname or package] = alias.name if alias.asname else package
            case ast.ImportFrom(names=aliases):
                for alias in aliases:
                    self.imports[alias.asname or alias.name] = f"{'.' * node.level}{node.module or ''}.{alias.name}"

    @cached_property
    def faults(self) -> list[Fault]:
        """What flow analysis finds."""
        return walk(self.program, setting_of("", "", None)).faults

    @cached_property
    def bound(self) -> frozenset[str]:
        """Every name that the snippet gives a meaning, in any scope."""
        return frozenset((*self.imports, *(name for _, name in self._bindings)))

    @remembered
    def source_has(self, pattern: str) -> bool:
        return re.search(pattern, self.program.source) is not None

    def tested(self, node: ast.AST, *subjects: ast.AST) -> bool:
        """Whether a `try`, or a condition on any name in the subjects, may protect a node."""
        return self.in_try(node) or any(self.is_guarded(node, name) for name in self.names_in(*subjects))

    def is_guarded(self, node: ast.AST, name: str, by_loops: bool = True) -> bool:
        """Whether a name is tested on the way to a node: around it, or in a statement before it."""
        starts, stops = self._guards(by_loops).get((self._scope[node], name), ((), ()))
        position = self.extent(node).start
        begun = bisect_right(starts, position)
        return begun > 0 and position < stops[begun - 1]

    @remembered
    def _guards(self, by_loops: bool) -> dict[Variable, tuple[list[int], list[int]]]:
        """For each name in each scope, where its tests begin to hold, and how far any begun by then reaches."""
        stretches: defaultdict[Variable, list[tuple[int, int]]] = defaultdict(list)
        for test, start, stop in self._tests():
            if by_loops or not isinstance(self.parent[test], ast.While):
                for name in self.names_in(test):
                    stretches[self._scope[test], name].append((start, stop))
        return {
            key: (sorted(start for start, _ in pairs), list(accumulate((stop for _, stop in sorted(pairs)), max)))
            for key, pairs in stretches.items()
        }

    def _tests(self) -> Iterator[tuple[ast.expr, int, int]]:
        """Each test, with the positions between which it has been made."""
        for node in self._in_order:
            whole = self.extent(node)
            if isinstance(node, ast.If | ast.While | ast.IfExp):
                yield node.test, self.extent(node.test).stop, whole.stop
            if isinstance(node, ast.If | ast.While | ast.Assert) and self.is_in(node, "body"):
                yield node.test, whole.stop, self.extent(self.parent[node]).stop
            elif isinstance(node, ast.BoolOp):
                for value in node.values:
                    yield value, whole.start + 1, self.extent(value).start
                    yield value, self.extent(value).stop, whole.stop
            elif isinstance(node, COMPREHENSIONS):
                yield from ((test, whole.start + 1, whole.stop) for one in node.generators for test in one.ifs)

    def variable(self, name: ast.Name) -> Variable:
        """The nearest scope that gives the name any value, or else the module."""
        scope = self._scope[name]
        while (scope, name.id) not in self._bindings and scope is not self.tree:
            scope = self._scope[scope]
        return scope, name.id

    def bindings(self, name: ast.Name) -> list[ast.AST]:
        """Where a variable gets its values."""
        return self._bindings.get(self.variable(name), [])

    def uses(self, name: str, within: ast.AST) -> list[ast.Name]:
        """Where a name is read, between the first and last lines of `within`."""
        uses = self._uses.get(name, [])
        return uses if within is self.tree else uses[slice(*self._reads(name, within))]

    def is_read(self, name: str, within: ast.AST, after_line: int = 0) -> bool:
        start, stop = self._reads(name, within)
        return start < stop and self._uses[name][stop - 1].lineno > after_line

    def _reads(self, name: str, within: ast.AST) -> tuple[int, int]:
        uses = self._uses.get(name, [])
        if within is self.tree:
            return 0, len(uses)
        return bisect_left(uses, line_of(within), key=line_of), bisect_right(uses, end_of(within), key=line_of)

    def is_named(self, name: str, extent: range) -> bool:
        return any_within(self._mentions.get(name, ()), extent)

    def is_changed(self, name: str, extent: range) -> bool:
        """Whether a variable is assigned there, or plainly changed in place."""
        return any_within(self._changes.get(name, ()), extent)

    def is_invariant(self, node: ast.AST, loop: ast.AST) -> bool:
        return not any(self.is_changed(name, self.extent(loop)) for name in self.names_in(node))

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        return self._positions_by_root(lambda node: isinstance(node, ast.Name))

    @cached_property
    def _changes(self) -> dict[str, list[int]]:
        return self._positions_by_root(
            lambda node: isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)) or method(node) in MUTATORS
        )

    def _positions_by_root(self, test: Callable[[ast.AST], bool]) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, node in enumerate(self._in_order):
            if test(node):
                positions[self.root(node)].append(position)
        return positions

    @per_variable
    def assigned(self, name: ast.Name) -> list[ast.expr]:
        """The values that plain assignments give a name."""
        statements = (self.parent[binding] for binding in self.bindings(name))
        return [one.value for one in statements if isinstance(one, ast.Assign | ast.AnnAssign) and one.value]

    def value(self, node: ast.expr) -> ast.expr:
        """The expression behind a name that is assigned once; otherwise the node itself."""
        for _ in range(_MOST_HOPS):
            if not (isinstance(node, ast.Name) and len(self.bindings(node)) == 1 and (values := self.assigned(node))):
                break
            node = values[0]
        return node

    @per_variable
    def possible(self, node: ast.expr) -> list[ast.expr]:
        """The expressions behind a name: its one value, or the first of the arguments or items that it takes."""
        node = self.value(node)
        if not isinstance(node, ast.Name) or len(bindings := self.bindings(node)) != 1:
            return [node]
        match self.parent[bindings[0]]:
            case ast.For(iter=items) | ast.comprehension(iter=items):
                return getattr(self.value(items), "elts", [node])[:_MOST_VALUES]
            case ast.arguments() as signature if self.is_in(bindings[0], "args"):
                position, passed = self.place[bindings[0]][1], self._passed(getattr(self.parent[signature], "name", ""))
                return [self.value(arguments[position]) for arguments in passed if position < len(arguments)] or [node]
        return [node]

    @remembered
    def _passed(self, function: str) -> list[list[ast.expr]]:
        calls = (self.parent[use] for use in self._uses.get(function, ()))
        return list(
            islice((one.args for one in calls if isinstance(one, ast.Call) and not self.in_try(one)), _MOST_VALUES)
        )

    def is_parameter(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and len(found := self.bindings(node)) == 1 and isinstance(found[0], ast.arg)

    def name(self, node: ast.AST) -> str:
        """A dotted name with imports resolved, such as "os.system"; for a call, the callee's. "" for a variable."""
        if node not in self._names:  # `remembered` is too slow for what nearly every check asks
            self._names[node] = self._dotted(node.func if isinstance(node, ast.Call) else node)
        return self._names[node]

    def _dotted(self, node: ast.AST) -> str:
        parts: list[str] = []
        while isinstance(node, ast.Attribute) and len(parts) < _MOST_DOTS:
            parts.append(node.attr)
            node = node.value
        if not isinstance(node, ast.Name) or self.bindings(node):
            return ""
        return ".".join([self.imports.get(node.id, node.id), *reversed(parts)])

    def called(self, node: ast.AST | None) -> str:
        return self.name(node) if isinstance(node, ast.Call) else ""

    def kind(self, node: ast.expr, hops: int = _MOST_HOPS) -> str:
        """A builtin type's name, "iterator" or "view"; "" if it is not plain to see."""
        match node:
            case ast.Constant(value=value):
                return type(value).__name__
            case ast.Call():
                is_library = self.name(node).partition(".")[0] in self._imported
                return _KIND_OF_CALL.get(self.name(node)) or (
                    "" if is_library else _KIND_OF_METHOD.get(method(node), "")
                )
            case ast.BinOp(op=ast.Add() | ast.Mod() | ast.Mult()) if hops:
                kinds = (self.kind(node.left, hops - 1), self.kind(node.right, hops - 1))
                return next((kind for kind in ("str", "bytes", "list", "tuple", "float") if kind in kinds), "")
            case ast.Name() if hops:
                return self._kind_of_variable(node, hops - 1)
        return _KIND_OF_NODE.get(type(node), "")

    @per_variable
    def _kind_of_variable(self, name: ast.Name, hops: int) -> str:
        known = {*(self.kind(one, hops) for one in self.assigned(name)), *map(self._annotated, self.bindings(name))}
        known.discard("")
        return known.pop() if len(known) == 1 else ""

    def _annotated(self, binding: ast.AST) -> str:
        annotation = getattr(binding, "annotation", None)
        name = self.root(annotation).lower() if annotation else ""
        return name if _KIND_OF_CALL.get(name) == name else ""


@lru_cache(maxsize=8)
def snippet_of(program: Program) -> Snippet:
    return Snippet(program)
