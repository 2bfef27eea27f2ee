"""Run-time failures that flow analysis does not model: classes, misspelt names, and values that nothing checks."""

import ast
import builtins
import re

from rapidfuzz.distance import OSA

from misstep.features.defects.checks import Checks
from misstep.features.defects.snippet import (
    FUNCTIONS,
    Snippet,
    find,
    last_name,
    literal,
    method,
    receiver,
    root,
    same,
)

check = Checks()

_FOREIGN_SPELLINGS = {"true": "True", "false": "False", "null": "None", "none": "None", "Print": "print"}
_SEARCHES = ("re.match", "re.search", "re.fullmatch")


@check(ast.Name, "misspelt-name", "uses a name that is not defined: did you mean `{}`?", exception="NameError")
def _misspelt(s: Snippet, node: ast.Name) -> object:
    """Any other undefined name may come from code that is not shown."""
    name = node.id
    if len(name) < 4 or name in s.bound or hasattr(builtins, name) or len(s.uses(name, s.tree)) > 1:
        return False
    if meant := _FOREIGN_SPELLINGS.get(name):
        return meant
    for known in (*sorted(s.bound), "print", "input"):
        # `Item`, `items`, `item2` and `_item` are no slips for `item`; nor is a short word with one other letter.
        is_relative = len({re.sub(r"[\d_]|s$", "", one).lower() for one in (known, name)}) == 1
        is_rhyme = len(name) == len(known) < 7 and sorted(name) != sorted(known)
        if known[0] == name[0] and not (is_relative or is_rhyme) and OSA.distance(name, known, score_cutoff=1) == 1:
            return known
    return False


@check(
    ast.Module,
    "undefined-in-whole-program",
    "uses a name that nothing gives a value: assign it first",
    exception="NameError",
)
def _undefined(s: Snippet, tree: ast.Module) -> object:
    """One plain variable is missing from a program that calls its own functions, and so looks complete."""
    own = {one.name for one in tree.body if isinstance(one, FUNCTIONS)}
    missing = [one for one in s.nodes[ast.Name] if one.id not in s.bound and not hasattr(builtins, one.id)]
    if len(missing) != 1 or "*" in s.imports or not re.fullmatch("[a-z][a-z_]*", missing[0].id):
        return False
    is_run = any(last_name(call) in own and s.scope(call) is tree for call in s.nodes[ast.Call])
    is_variable = s.called(parent := s.parent[missing[0]]) == "print" or isinstance(
        parent, ast.BinOp | ast.Return | ast.FormattedValue
    )
    return is_run and is_variable and missing[0]


@check(
    ast.Name,
    "local-of-another-function",
    "uses `{}`, which exists only inside a function: return it",
    exception="NameError",
)
def _out_of_scope(s: Snippet, node: ast.Name) -> object:
    if s.scope(node) is not s.tree or s.called(s.parent[node]) != "print" or s.bindings(node) or s.nodes[ast.Global]:
        return False
    return any(one.id == node.id and isinstance(one.ctx, ast.Store) for one in s.nodes[ast.Name]) and node.id


def _own_class(s: Snippet, node: ast.expr) -> ast.ClassDef | None:
    """The class of `self` or of a variable, if the snippet shows the whole of that class."""
    owner: ast.AST | None = None
    match s.value(node):
        case ast.Name(id="self"):
            owner = s.parent.get(s.scope(node))
        case ast.Call(func=ast.Name() as name) if len(s.bindings(name)) == 1:
            owner = s.bindings(name)[0]
    if (
        not isinstance(owner, ast.ClassDef)
        or owner.keywords
        or any(last_name(base) != "object" for base in owner.bases)
    ):
        return None
    return None if re.search("Mixin|Base|Abstract", owner.name) or "__getattr__" in s.bound else owner


@check(
    ast.Attribute,
    "attribute-never-set",
    "reads `{}`, which the class never sets: check its spelling",
    exception="AttributeError",
)
def _missing_attribute(s: Snippet, node: ast.Attribute) -> object:
    if not isinstance(node.ctx, ast.Load) or node.attr.startswith("__") or not (owner := _own_class(s, node.value)):
        return False
    members = {getattr(one, "name", "") for one in owner.body}
    members |= {one.id for one in find(owner, ast.Name) if s.scope(one) is owner}
    members |= {
        one.attr
        for one in s.nodes[ast.Attribute]
        if isinstance(one.ctx, ast.Store) and not isinstance(s.parent[one], ast.AugAssign)
    }
    is_dynamic = re.search("setattr|__dict__", s.program.source)
    return "__init__" in members and node.attr not in members and not is_dynamic and node.attr


@check(
    FUNCTIONS,
    "method-without-self",
    "defines a method with no `self`: add it as the first parameter",
    exception="TypeError",
)
def _no_self(s: Snippet, function: ast.FunctionDef) -> object:
    if not isinstance(s.parent[function], ast.ClassDef) or function.decorator_list:
        return False
    parameters = [one.arg for one in find(function.args, ast.arg)]
    return not parameters or ("self" not in parameters and s.uses("self", function))


@check(
    ast.Call,
    "arguments-do-not-fit",
    "calls `{}` with the wrong number of arguments: check its definition",
    exception="TypeError",
)
def _arguments(s: Snippet, call: ast.Call) -> object:
    owner, name = (_own_class(s, receiver(call)), method(call)) if method(call) else (_own_class(s, call), "__init__")
    function = (
        next((one for one in owner.body if isinstance(one, FUNCTIONS) and one.name == name), None) if owner else None
    )
    if not function or function.decorator_list or function.args.vararg or call.keywords or any(find(call, ast.Starred)):
        return False
    most = len(function.args.posonlyargs) + len(function.args.args) - 1
    return not most - len(function.args.defaults) <= len(call.args) <= most and last_name(call)


@check(ast.Return, "init-returns", "returns a value from __init__: store it on `self`", exception="TypeError")
def _init_returns(s: Snippet, node: ast.Return) -> object:
    return getattr(s.scope(node), "name", "") == "__init__" and node.value and literal(node.value) is not None


@check(
    ast.Raise,
    "raises-no-exception",
    "raises something that is no exception: raise ValueError(...) or the like",
    exception="TypeError",
)
def _raises(s: Snippet, node: ast.Raise) -> object:
    return isinstance(node.exc, ast.Constant | ast.JoinedStr) or last_name(node.exc) == "NotImplemented"


@check(
    ast.For, "resized-while-iterated", "resizes what the loop goes through: loop over a copy", exception="RuntimeError"
)
def _resized(s: Snippet, loop: ast.For) -> object:
    is_view = isinstance(loop.iter, ast.Call) and s.kind(loop.iter) == "view"
    items = receiver(loop.iter) if isinstance(loop.iter, ast.Call) and is_view else loop.iter
    for statement in find(loop.body, (ast.Expr, ast.Delete)):
        match statement:
            case ast.Delete(targets=[ast.Subscript(value=changed)]):
                pass
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(value=changed, attr="pop" | "add" | "remove" | "discard" as name))
            ):
                by_key = name == "pop" and any(same(one, loop.target) for one in getattr(statement.value, "args", ()))
                if not (is_view or by_key or name in ("add", "discard") or s.kind(items) in ("dict", "set")):
                    continue
            case _:
                continue
        if same(changed, items) and not any(isinstance(one, ast.Break | ast.Return) for one in s.after(statement)):
            return statement
    return False


@check(
    ast.Attribute,
    "result-may-be-none",
    "uses a result that is None when nothing is found: test it first",
    exception="AttributeError",
)
def _maybe_none(s: Snippet, node: ast.Attribute) -> object:
    source = s.value(node.value)
    is_lookup = (
        isinstance(source, ast.Call)
        and len(source.args) == 1
        and (
            s.name(source) in ("os.getenv", "os.environ.get")
            or (method(source) == "get" and s.kind(receiver(source)) == "dict")
        )
    )
    return (is_lookup or s.called(source) in _SEARCHES) and not s.tested(node, node.value)


@check(
    ast.BinOp,
    "divides-by-length",
    "divides by a length that may be 0: handle the empty case first",
    exception="ZeroDivisionError",
)
def _by_length(s: Snippet, node: ast.BinOp) -> object:
    match s.value(node.right):
        case ast.Call(func=ast.Name(id="len"), args=[items]) if isinstance(node.op, ast.Div):
            is_mean = s.called(s.value(node.left)) == "sum" and isinstance(s.parent[node], ast.Return | ast.Assign)
            return is_mean and s.is_parameter(items) and not s.tested(node, items, node.right)
    return False


@check(
    ast.BinOp,
    "divides-by-argument",
    "divides by `{}`, which may be 0: test it first",
    hint=True,
    exception="ZeroDivisionError",
)
def _by_argument(s: Snippet, node: ast.BinOp) -> object:
    return (
        isinstance(node.op, ast.Div | ast.FloorDiv)
        and s.is_parameter(node.right)
        and not s.tested(node, node.right)
        and root(node.right)
    )


@check(
    ast.Call,
    "file-misused",
    "uses a file that is closed, or open in another mode: check how it was opened",
    exception="ValueError",
)
def _file(s: Snippet, call: ast.Call) -> object:
    handle = receiver(call)
    if method(call) not in ("read", "readline", "readlines", "write", "writelines") or not isinstance(handle, ast.Name):
        return False
    if len(bindings := s.bindings(handle)) != 1:
        return False
    opener = s.parent[bindings[0]]
    opened = opener.context_expr if isinstance(opener, ast.withitem) else s.value(handle)
    if not (isinstance(opened, ast.Call) and s.name(opened) == "open"):
        return False
    if isinstance(opener, ast.withitem) and call.lineno > getattr(s.parent[opener], "end_lineno", 0):
        return True
    closes = (one for one in s.nodes[ast.Call] if method(one) == "close" and same(receiver(one), handle))
    if any(
        one.lineno < call.lineno
        and s.parent[s.parent[one]] is s.parent[opener]
        and not isinstance(opener, ast.withitem)
        for one in closes
    ):
        return True
    modes = [*opened.args[1:2], *(one.value for one in opened.keywords if one.arg == "mode")]
    mode = literal(modes[0]) if modes else "r"
    if not isinstance(mode, str):
        return False
    written = s.kind(call.args[0]) if method(call) == "write" and call.args else ""
    is_wrong_kind = written in ("int", "float", "list", "dict", "str" if "b" in mode else "bytes")
    return is_wrong_kind or ("+" not in mode and ("r" in mode) != method(call).startswith("read"))
