"""The functions that an exercise asks for, and their arguments' kinds, judged from the reference alone."""

import ast
from typing import NamedTuple

_TEXT_METHODS = frozenset(dir(str)) - frozenset(dir(list))
_LIST_METHODS = frozenset({"append", "extend", "insert", "sort", "reverse"})
_DICT_METHODS = frozenset({"keys", "values", "items", "get"})
_TAKE_SEQUENCES = frozenset({"len", "sum", "sorted", "enumerate", "reversed", "zip", "set", "list"})
_MOST_TELLING_FIRST = ("dict", "str", "list", "sequence", "int")


class TestedFunction(NamedTuple):
    """A function that the tests presumably call, and the kind of each argument ("any" if unknown)."""

    name: str
    kinds: tuple[str, ...]


def entries_of(reference: ast.Module) -> tuple[TestedFunction, ...]:
    """The reference's functions that nothing else in it uses."""
    functions = [node for node in reference.body if isinstance(node, ast.FunctionDef)]
    used = {
        node.id
        for statement in reference.body
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id != getattr(statement, "name", None)
    }
    return tuple(_entry(function) for function in functions if function.name not in used)


def _entry(function: ast.FunctionDef) -> TestedFunction:
    clues = {(use.id, kind) for node in ast.walk(function) for use, kind in _clues(node) if isinstance(use, ast.Name)}
    parameters = [*function.args.posonlyargs, *function.args.args]
    required = parameters[: len(parameters) - len(function.args.defaults)]
    kinds = (next((kind for kind in _MOST_TELLING_FIRST if (p.arg, kind) in clues), "any") for p in required)
    return TestedFunction(function.name, tuple(kinds))


def _clues(node: ast.AST) -> list[tuple[ast.AST, str]]:
    if isinstance(node, ast.Attribute):
        for kind, methods in (("str", _TEXT_METHODS), ("list", _LIST_METHODS), ("dict", _DICT_METHODS)):
            if node.attr in methods:
                return [(node.value, kind)]
    elif isinstance(node, ast.Subscript):
        return [(node.value, "dict" if isinstance(getattr(node.slice, "value", None), str) else "sequence")]
    elif isinstance(node, ast.For | ast.comprehension):
        return [(node.iter, "sequence")]
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        if node.func.id == "range" or node.func.id in _TAKE_SEQUENCES:
            return [(argument, "int" if node.func.id == "range" else "sequence") for argument in node.args[:2]]
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub | ast.Div | ast.FloorDiv | ast.Pow | ast.Mod):
        if not isinstance(getattr(node.left, "value", None), str):
            return [(node.left, "int"), (node.right, "int")]
    elif isinstance(node, ast.Compare) and not isinstance(node.ops[0], ast.In | ast.NotIn):
        literal = getattr(node.comparators[0], "value", None)
        if type(literal) in (int, float, str):
            return [(node.left, "str" if isinstance(literal, str) else "int")]
    return []
