"""Questions about one node that need nothing else of its tree."""

import ast
import operator
from collections.abc import Iterator
from typing import Any

from misstep.features.program.walking import descendants

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LOOPS = (ast.For, ast.While)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
MUTATORS = frozenset({
    "add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popitem", "popleft", "remove",
    "reverse", "setdefault", "sort", "update",
})  # fmt: skip
SYMBOLS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**",
    ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>", ast.MatMult: "@",
    ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=", ast.In: "in",
    ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not",
}  # fmt: skip
_MOST_CONSTANTS = 20
_MOST_CALLS = 4  # in `f()()()`
_FIELD_WITH_BOUND_NAME: dict[type, str] = {
    ast.arg: "arg",
    ast.FunctionDef: "name",
    ast.AsyncFunctionDef: "name",
    ast.ClassDef: "name",
    ast.ExceptHandler: "name",
    ast.MatchAs: "name",
    ast.MatchStar: "name",
    ast.MatchMapping: "rest",
}


def called_name(node: ast.AST | None) -> str:
    """`f` for `f(x)`; "" for anything but a call of a plain name."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def method(node: ast.AST | None) -> str:
    """`f` for `a.f(x)`; "" for anything but a call of an attribute."""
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


def constants_in(node: ast.AST | None) -> list[Any]:
    """A constant's value, or the first few constants of a list, tuple or set that is written out."""
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return [element.value for element in node.elts[:_MOST_CONSTANTS] if isinstance(element, ast.Constant)]
    return [] if (value := literal(node)) is ... else [value]


def is_constant(node: ast.AST) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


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


def last_line(node: ast.AST) -> int:
    return int(getattr(node, "end_lineno", 0))


def name_bound_by(node: ast.AST) -> str | None:
    """The name that this node itself assigns, deletes, defines, imports or captures, if any."""
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return None if node.name == "*" else node.asname or node.name.partition(".")[0]
    field = _FIELD_WITH_BOUND_NAME.get(type(node))
    return getattr(node, field) if field else None


def names_bound_in(node: ast.AST) -> list[str]:
    """The names that a node and everything inside it bind, in the order of `ast.walk`."""
    return [name for name in map(name_bound_by, (node, *descendants(node).nodes)) if name]


def names_in(node: ast.AST) -> list[str]:
    """Each name that a node reads or assigns, once."""
    return list(dict.fromkeys(one.id for one in (node, *descendants(node).nodes) if isinstance(one, ast.Name)))
