"""One walk over a snippet's tree, and the questions that checks ask of it. Nothing is imported or run."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from misstep.features.flow.analysis import setting_of, walk
from misstep.features.flow.machine import Fault
from misstep.features.program import Program

Node = TypeVar("Node", bound=ast.AST)

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
MUTATORS = frozenset({
    "add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popitem", "popleft", "remove",
    "reverse", "setdefault", "sort", "update",
})  # fmt: skip
TEXT_METHODS = frozenset({
    "capitalize", "casefold", "center", "format", "join", "ljust", "lower", "lstrip", "replace", "rjust", "rstrip",
    "strip", "swapcase", "title", "upper", "zfill",
})  # fmt: skip
_SCOPES = (*FUNCTIONS, ast.Lambda, ast.ClassDef, ast.Module)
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
_MOST_NODES_OF_A_TYPE = 2_000
_WORK_IN_A_SCOPE = 200_000


class Snippet:
    def __init__(self, program: Program) -> None:
        assert program.tree is not None
        self.program = program
        self.tree = program.tree
        self.nodes: defaultdict[type, list[Any]] = defaultdict(list)
        self.parent: dict[ast.AST, ast.AST] = {}
        self.imports: dict[str, str] = {}
        self._scope: dict[ast.AST, ast.AST] = {self.tree: self.tree}
        self._bindings: defaultdict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        self._uses: defaultdict[str, list[ast.Name]] = defaultdict(list)
        self._kinds: dict[tuple[ast.AST, str, int], str] = {}
        self._changed: dict[ast.AST, frozenset[str]] = {}
        for node in ast.walk(self.tree):
            self.nodes[type(node)].append(node)
            self._note_names(node)
            for child in ast.iter_child_nodes(node):
                self.parent[child] = node
                self._scope[child] = node if isinstance(node, _SCOPES) else self._scope[node]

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
    def examined(self) -> dict[type, list[Any]]:
        """The nodes to check. A check may look through a node's whole scope, so of a huge scope only the first are."""
        sizes = Counter(self._scope.values())
        examined: dict[type, list[Any]] = {}
        for kind, nodes in self.nodes.items():
            work: Counter[ast.AST] = Counter()
            for node in nodes[:_MOST_NODES_OF_A_TYPE]:
                scope = self._scope[node]
                if work[scope] < _WORK_IN_A_SCOPE:
                    examined.setdefault(kind, []).append(node)
                    work[scope] += sizes[scope]
        return examined

    @cached_property
    def faults(self) -> list[Fault]:
        """What flow analysis finds."""
        return walk(self.program, setting_of("", "", None)).faults

    @cached_property
    def bound(self) -> frozenset[str]:
        """Every name that the snippet gives a meaning, in any scope."""
        return frozenset((*self.imports, *(name for _, name in self._bindings)))

    def scope(self, node: ast.AST) -> ast.AST:
        return self._scope[node]

    def around(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Each ancestor within the node's own scope, nearest first, with the child that leads to the node."""
        while (parent := self.parent.get(node)) and not isinstance(parent, _SCOPES):
            yield parent, node
            node = parent

    def loops(self, node: ast.AST) -> list[ast.AST]:
        """The loops and comprehensions that repeat a node, nearest first."""
        loops: list[ast.AST] = []
        evaluated_once = None
        for parent, child in self.around(node):
            if isinstance(parent, ast.comprehension) and child is parent.iter:
                evaluated_once = parent
            elif isinstance(parent, COMPREHENSIONS):
                if parent.generators[0] is not evaluated_once:
                    loops.append(parent)
            elif isinstance(parent, LOOPS) and (child in parent.body or child is getattr(parent, "test", None)):
                loops.append(parent)
        return loops

    def conditions(self, node: ast.AST) -> Iterator[ast.expr]:
        """The tests that are made on the way to a node: around it, and in the statements before it."""
        for parent, child in (*self.around(node), (self.scope(node), None)):
            if isinstance(parent, ast.If | ast.While | ast.IfExp) and child is not parent.test:
                yield parent.test
            elif isinstance(parent, ast.BoolOp):
                yield from (value for value in parent.values if value is not child)
            elif isinstance(parent, COMPREHENSIONS):
                yield from (test for generator in parent.generators for test in generator.ifs)
            for statement in body if isinstance(body := getattr(parent, "body", None), list) else ():
                if isinstance(statement, ast.If | ast.Assert | ast.While) and end_of(statement) < line_of(node):
                    yield statement.test

    def tested(self, node: ast.AST, *subjects: ast.AST) -> bool:
        """Whether a `try`, or a condition on any name in the subjects, may protect a node."""
        names = names_in(*subjects)
        return self.in_try(node) or any(names & names_in(test) for test in self.conditions(node))

    def in_try(self, node: ast.AST) -> bool:
        return any(isinstance(one, ast.Try) and one.handlers and child in one.body for one, child in self.around(node))

    def bindings(self, name: ast.Name) -> list[ast.AST]:
        """Where a name gets its values, in the nearest scope that gives it any."""
        scope = self._scope[name]
        while (scope, name.id) not in self._bindings and scope is not self.tree:
            scope = self._scope[scope]
        return self._bindings.get((scope, name.id), [])

    def uses(self, name: str, within: ast.AST) -> list[ast.Name]:
        """Where a name is read, between the first and last lines of `within`."""
        return [use for use in self._uses.get(name, ()) if within is self.tree or spans(within, use)]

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

    def possible(self, node: ast.expr) -> list[ast.expr]:
        """The expressions behind a name: its one value, the arguments passed for it, or the items that it runs over."""
        node = self.value(node)
        if not isinstance(node, ast.Name) or len(bindings := self.bindings(node)) != 1:
            return [node]
        match self.parent[bindings[0]]:
            case ast.For(iter=items) | ast.comprehension(iter=items):
                return list(getattr(self.value(items), "elts", [node]))
            case ast.arguments(args=parameters) as signature if bindings[0] in parameters:
                position, name = parameters.index(bindings[0]), getattr(self.parent[signature], "name", "")
                calls = (self.parent[use] for use in self._uses.get(name, ()))
                passed = (call.args for call in calls if isinstance(call, ast.Call) and not self.in_try(call))
                return [self.value(arguments[position]) for arguments in passed if position < len(arguments)] or [node]
        return [node]

    def is_parameter(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and [type(binding) for binding in self.bindings(node)] == [ast.arg]

    def name(self, node: ast.AST) -> str:
        """A dotted name with imports resolved, such as "os.system"; for a call, the callee's. "" for a variable."""
        if isinstance(node, ast.Call):
            node = node.func
        parts = []
        while isinstance(node, ast.Attribute):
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
                is_library = self.name(node).partition(".")[0] in self.imports.values()
                return _KIND_OF_CALL.get(self.name(node)) or (
                    "" if is_library else _KIND_OF_METHOD.get(method(node), "")
                )
            case ast.BinOp(op=ast.Add() | ast.Mod() | ast.Mult()) if hops:
                kinds = (self.kind(node.left, hops - 1), self.kind(node.right, hops - 1))
                return next((kind for kind in ("str", "bytes", "list", "tuple", "float") if kind in kinds), "")
            case ast.Name() if hops:
                return self._kind_of_variable(node, hops - 1)
        return _KIND_OF_NODE.get(type(node), "")

    def _kind_of_variable(self, name: ast.Name, hops: int) -> str:
        key = (self._scope[name], name.id, hops)
        if key not in self._kinds:
            known = {*(self.kind(one, hops) for one in self.assigned(name)), *map(_annotated, self.bindings(name))} - {
                ""
            }
            self._kinds[key] = known.pop() if len(known) == 1 else ""
        return self._kinds[key]

    def changed(self, block: ast.AST) -> frozenset[str]:
        """The variables that a block assigns, or plainly changes in place."""
        if block not in self._changed:
            stored = (node for node in ast.walk(block) if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del))
            mutated = (call for call in find(block, ast.Call) if method(call) in MUTATORS)
            self._changed[block] = frozenset(map(root, (*stored, *mutated))) - {""}
        return self._changed[block]

    def is_invariant(self, node: ast.AST, loop: ast.AST) -> bool:
        return not names_in(node) & self.changed(loop)

    def after(self, statement: ast.AST) -> list[ast.stmt]:
        """The statements that follow in the same block."""
        for field in ("body", "orelse", "finalbody"):
            block = getattr(self.parent[statement], field, None)
            if isinstance(block, list) and statement in block:
                return block[block.index(statement) + 1 :]
        return []


@lru_cache(maxsize=8)
def snippet_of(program: Program) -> Snippet:
    return Snippet(program)


def _annotated(binding: ast.AST) -> str:
    annotation = getattr(binding, "annotation", None)
    name = root(annotation).lower() if annotation else ""
    return name if _KIND_OF_CALL.get(name) == name else ""


def find(within: ast.AST | list[ast.stmt], kind: type[Node] | tuple[type[Node], ...]) -> Iterator[Node]:
    parts = within if isinstance(within, list) else [within]
    return (node for part in parts for node in ast.walk(part) if isinstance(node, kind))


def names_in(*nodes: ast.AST) -> set[str]:
    return {name.id for node in nodes for name in find(node, ast.Name)}


def method(node: ast.AST | None) -> str:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""


def receiver(call: ast.Call) -> ast.expr:
    return call.func.value if isinstance(call.func, ast.Attribute) else call.func


def root(node: ast.AST) -> str:
    """The variable at the start of `a.b[c].d()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    """What an expression is called: `c` for `a.b.c`, `a.c()` and `a["c"]`."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Subscript(slice=ast.Constant(value=str(name))):
            return name
        case ast.Call(func=callee):
            return last_name(callee)
    return ""


def keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((one.value for one in call.keywords if one.arg == name), None)


def literal(node: ast.AST | None) -> object:
    """A constant's value, negative numbers included; `...` for anything else."""
    match node:
        case ast.Constant(value=value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number) | float(number))):
            return -number
    return ...


def texts_in(node: ast.AST) -> str:
    """The literal text in an expression, in order."""
    constants = sorted(find(node, ast.Constant), key=lambda one: (one.lineno, one.col_offset))
    return " ".join(one.value for one in constants if isinstance(one.value, str))


def same(one: ast.AST | list[ast.stmt], other: ast.AST | list[ast.stmt]) -> bool:
    if isinstance(one, list) or isinstance(other, list):
        return (
            isinstance(one, list) and isinstance(other, list) and len(one) == len(other) and all(map(same, one, other))
        )
    if isinstance(one, ast.Name) and isinstance(other, ast.Name):
        return one.id == other.id
    return type(one) is type(other) and ast.unparse(one) == ast.unparse(other)


def line_of(node: ast.AST) -> int:
    return int(getattr(node.iter if isinstance(node, ast.comprehension) else node, "lineno", 1))


def end_of(node: ast.AST) -> int:
    return int(getattr(node, "end_lineno", 0))


def spans(outer: ast.AST, inner: ast.AST) -> bool:
    return line_of(outer) <= line_of(inner) <= end_of(outer)


def wants_largest(name: str) -> bool | None:
    """Whether a name speaks of a maximum or of a minimum; None if of neither or both."""
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))
    large = bool(words & {"max", "maximum", "largest", "larger", "biggest", "highest"})
    return None if large == bool(words & {"min", "minimum", "smallest", "smaller", "lowest"}) else large
