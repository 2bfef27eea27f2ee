"""What a block of statements may change, read from its text before it is walked."""

import ast
from typing import Any

from misstep.features.program.nodes import names_bound_in

RESIZERS = frozenset(
    {"append", "extend", "insert", "pop", "remove", "clear", "add", "discard", "update", "setdefault", "popitem"}
)
_READ_ONLY_BUILTINS = frozenset(
    {"print", "len", "int", "str", "max", "min", "sum", "sorted", "range", "list", "set", "abs"}
)
_LONGER_STRIDE = 2
_SIGN_OF_STEP: dict[type, int] = {ast.Add: 1, ast.Sub: -1}


class Changes:
    """Names that a block assigns, resizes, stores into or declares.

    An assigned name maps to its step if it is a counter (1, or 2 for any longer stride, with its sign), else to 0.
    """

    __slots__ = ("assigned", "declared", "resized", "size", "started", "stored", "yields")

    def __init__(self) -> None:
        self.assigned: dict[str, int] = {}
        self.started: set[str] = set()  # assigned other than from their own value, as `total += x` is
        self.resized: dict[str, None] = {}
        self.stored: dict[str, None] = {}
        self.declared: dict[str, None] = {}
        self.yields = False
        self.size = 0  # nodes read, for the step budget

    def start(self, *names: str) -> None:
        for name in names:
            self.assigned[name] = 0
            self.started.add(name)


def changes_in(body: list[ast.stmt], thorough: bool) -> Changes:
    """`thorough` looks inside expressions too, which only a program with `:=` or `yield` needs."""
    changes = Changes()
    pending: list[Any] = list(body)
    while pending:
        node = pending.pop()
        changes.size += 1
        kind = type(node)
        if kind is ast.Assign:
            value = node.value
            for target in node.targets:
                if (
                    type(value) is ast.BinOp
                    and type(value.left) is type(target) is ast.Name
                    and value.left.id == target.id
                ):
                    _note_update(changes, target, value.op, value.right)
                else:
                    _note_target(changes, target)
            if type(node.value) is ast.Call:
                _note_call(changes, node.value)
        elif kind is ast.Expr or kind is ast.Return:
            if type(node.value) is ast.Call:
                _note_call(changes, node.value)
        elif kind is ast.If or kind is ast.While:
            pending += node.body
            pending += node.orelse
        elif kind is ast.AugAssign:
            _note_update(changes, node.target, node.op, node.value)
            if type(node.value) is ast.Call:
                _note_call(changes, node.value)
        elif kind is ast.For or kind is ast.AsyncFor:
            _note_target(changes, node.target)
            pending += node.body
            pending += node.orelse
        else:
            pending += _note_other_statement(changes, node)
    if thorough:
        _note_expressions(changes, body)
    return changes


def _note_other_statement(changes: Changes, node: ast.AST) -> list[Any]:
    """Note what a less common statement changes, and return the statements inside it."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        changes.start(node.name)
    elif isinstance(node, ast.Global | ast.Nonlocal):
        changes.declared.update(dict.fromkeys(node.names))
    elif isinstance(node, ast.Import | ast.ImportFrom):
        changes.start(*names_bound_in(node))
    elif isinstance(node, ast.AnnAssign):
        _note_target(changes, node.target)
    elif isinstance(node, ast.Delete):
        for target in node.targets:
            _note_target(changes, target)
            if isinstance(target, ast.Subscript) and (name := root_name(target)):
                changes.resized[name] = None
    elif isinstance(node, ast.With | ast.AsyncWith):
        for item in node.items:
            _note_target(changes, item.optional_vars)
        return node.body
    elif isinstance(node, ast.Try | ast.TryStar):
        changes.start(*(handler.name for handler in node.handlers if handler.name))
        return [*node.body, *node.orelse, *node.finalbody, *(s for handler in node.handlers for s in handler.body)]
    elif isinstance(node, ast.Match):
        changes.start(*(name for case in node.cases for name in names_bound_in(case.pattern)))
        return [statement for case in node.cases for statement in case.body]
    return []


def _note_expressions(changes: Changes, body: list[ast.stmt]) -> None:
    pending: list[ast.AST] = list(body)
    while pending:
        node = pending.pop()
        changes.size += 1
        if isinstance(node, ast.NamedExpr):
            changes.start(node.target.id)
        elif isinstance(node, ast.Yield | ast.YieldFrom):
            changes.yields = True
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)


def _note_update(changes: Changes, target: Any, operator: ast.operator, amount: ast.expr) -> None:
    if type(target) is not ast.Name:
        _note_target(changes, target)
        return
    step = 0
    if type(amount) is ast.Constant:
        stride = 1 if amount.value == 1 else _LONGER_STRIDE
        step = _SIGN_OF_STEP.get(type(operator), 0) * stride
    changes.assigned[target.id] = step if changes.assigned.get(target.id, step) == step else 0


def _note_target(changes: Changes, target: Any) -> None:
    kind = type(target)
    if kind is ast.Name:
        changes.start(target.id)
    elif kind is ast.Subscript:
        if name := root_name(target):
            (changes.resized if type(target.slice) is ast.Slice else changes.stored)[name] = None
    elif kind is ast.Tuple or kind is ast.List:
        for element in target.elts:
            _note_target(changes, element)
    elif kind is ast.Starred:
        _note_target(changes, target.value)


def _note_call(changes: Changes, call: Any) -> None:
    function = call.func
    for argument in call.args:
        if type(argument) is ast.Call and type(argument.func) is ast.Attribute and argument.func.attr == "pop":
            changes.resized[root_name(argument.func.value) or ""] = None
    if type(function) is ast.Attribute:
        if function.attr in RESIZERS:
            if name := root_name(function.value):
                changes.resized[name] = None
            return
    elif type(function) is ast.Name and function.id in _READ_ONLY_BUILTINS:
        return
    for argument in call.args:
        if type(argument) is ast.Name:
            changes.stored[argument.id] = None


def root_name(node: Any) -> str | None:
    """`a` for `a`, `a[i]` or `a[i][j]`."""
    while type(node) is ast.Subscript:
        node = node.value
    return node.id if type(node) is ast.Name else None
