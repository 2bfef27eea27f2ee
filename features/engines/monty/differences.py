"""Finds the places in a program where Monty would differ from CPython in silence, and says how each is guarded.

The stand-ins named here are in shims.py. Each either behaves as CPython does, or notes a doubt about the run.
"""

import ast
from collections.abc import Iterator

from misstep.features.program.program import Program

# These use up a generator at once, so it makes no difference that Monty's generators are lists.
_EXHAUSTING = frozenset({"sum", "list", "tuple", "set", "frozenset", "sorted", "min", "max", "join", "Counter"})
_SHOWING_ORDER = frozenset(
    "print str repr format list tuple iter enumerate zip map filter join extend deque fromkeys combinations "  # noqa: SIM905
    "permutations".split()
)
_BREAKING_TIES = frozenset({"sorted", "min", "max"})
_MAY_MAKE_A_SET = frozenset({ast.Call, ast.BinOp, ast.Set, ast.SetComp})
_MAY_BE_A_SET = (ast.Name, ast.Call, ast.BinOp, ast.Set, ast.SetComp, ast.Attribute, ast.Subscript, ast.IfExp)


def makes_sets(program: Program) -> bool:
    if not any(sign in program.source for sign in ("set", "{", ".keys")):
        return False
    nodes = (node for node in program.descendants.nodes if type(node) in _MAY_MAKE_A_SET)
    return any(_is_new_set(node) or _combines_keys(node) for node in nodes)


def whose_order_shows(node: ast.AST) -> list[ast.expr]:
    """The parts of a node whose order, if they are sets, can change what the program does."""
    parts: list[ast.expr] = []
    match node:
        case ast.For(iter=part) | ast.comprehension(iter=part) | ast.Starred(part, ast.Load()):
            parts = [part]
        case ast.Return(ast.expr() as part) | ast.Assign([ast.Tuple() | ast.List()], part):
            parts = [part]
        case ast.Assign(value=part) if _is_new_set(part):  # it may be shown in an f-string, which is not edited
            parts = [part]
        case ast.Call(ast.Attribute(part, "pop"), []):
            parts = [part]
        case ast.Call() if _name(node) in _SHOWING_ORDER or (_name(node) in _BREAKING_TIES and node.keywords):
            parts = node.args
    return [part for part in parts if isinstance(part, _MAY_BE_A_SET)]


def exhausted_generator(call: ast.Call) -> ast.expr | None:
    """The generator expression that this call uses up at once, if any."""
    has_one = len(call.args) == 1 and isinstance(call.args[0], ast.GeneratorExp)
    return call.args[0] if has_one and _name(call) in _EXHAUSTING else None


def compares_identity(node: ast.Compare) -> bool:
    """Whether it is `a is b`, with neither side None, True or False."""
    constants = [side.value for side in (node.left, *node.comparators) if isinstance(side, ast.Constant)]
    is_plain = any(value is None or isinstance(value, bool) for value in constants)
    return len(node.ops) == 1 and isinstance(node.ops[0], ast.Is | ast.IsNot) and not is_plain


def is_read_after_deletion(program: Program, deleted: ast.Name) -> bool:
    """Whether the next line to mention a deleted variable only reads it. Monty cannot unbind a variable."""
    later = [node for node in _mentions(program, deleted.id) if node.lineno > deleted.lineno]
    first = min((node.lineno for node in later), default=None)
    return bool(later) and all(isinstance(node.ctx, ast.Load) for node in later if node.lineno == first)


def _mentions(program: Program, name: str) -> Iterator[ast.Name]:
    return (node for node in program.descendants.nodes if isinstance(node, ast.Name) and node.id == name)


def _name(call: ast.Call) -> str:
    return getattr(call.func, "id", "") or getattr(call.func, "attr", "")


def _is_new_set(node: ast.AST) -> bool:
    return isinstance(node, ast.Set | ast.SetComp) or (isinstance(node, ast.Call) and _name(node) == "set")


def _combines_keys(node: ast.AST) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.left, ast.Call) and _name(node.left) == "keys"
