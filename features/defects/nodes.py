"""Questions about one node that need nothing else of its tree."""

import ast
import operator
import re
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
MUTATORS = frozenset({
    "add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popitem", "popleft", "remove",
    "reverse", "setdefault", "sort", "update",
})  # fmt: skip
_MOST_CALLS = 4  # in `f()()()`


def method(node: ast.AST | None) -> str:
    return node.func.attr if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else ""


def receiver(call: ast.Call) -> ast.expr:
    return call.func.value if isinstance(call.func, ast.Attribute) else call.func


def last_name(node: ast.AST | None) -> str:
    """What an expression is called: `c` for `a.b.c`, `a.c()` and `a["c"]`."""
    for _ in range(_MOST_CALLS):
        if not isinstance(node, ast.Call):
            break
        node = node.func
    if isinstance(node, ast.Subscript):
        return text_of(node.slice)
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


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


def text_of(node: ast.AST | None) -> str:
    """A string constant's value; "" for anything else."""
    return text if isinstance(text := literal(node), str) else ""


def unparsed(node: ast.AST) -> str:
    """A node's source, or "" if Python cannot write it: a huge integer, or some f-strings on 3.11."""
    try:
        return ast.unparse(node)
    except ValueError:
        return ""


def same(one: ast.AST | list[ast.stmt], other: ast.AST | list[ast.stmt]) -> bool:
    return type(one) is type(other) and all(map(operator.eq, _parts(one), _parts(other)))


def form_of(node: ast.AST) -> tuple[object, ...]:
    """A key that is equal for nodes that are the `same`."""
    return tuple(_parts(node))


def _parts(start: object) -> Iterator[object]:
    """A tree's types and values in order, less whether names are read or assigned. A long sum rules out recursion."""
    waiting = [start]
    while waiting:
        part = waiting.pop()
        if isinstance(part, ast.AST):
            yield type(part)
            waiting += [getattr(part, field, None) for field in part._fields if field != "ctx"]
        elif isinstance(part, list):
            yield len(part)
            waiting += part
        else:
            yield type(part), part


def line_of(node: ast.AST) -> int:
    return int(getattr(node.iter if isinstance(node, ast.comprehension) else node, "lineno", 1))


def end_of(node: ast.AST) -> int:
    return int(getattr(node, "end_lineno", 0))


def spans(outer: ast.AST, inner: ast.AST) -> bool:
    return line_of(outer) <= line_of(inner) <= end_of(outer)


def wants_largest(name: str) -> bool | None:
    """Whether a name mentions a maximum or a minimum; None if neither or both."""
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower()))
    large = bool(words & {"max", "maximum", "largest", "larger", "biggest", "highest"})
    small = bool(words & {"min", "minimum", "smallest", "smaller", "lowest"})
    return None if large == small else large
