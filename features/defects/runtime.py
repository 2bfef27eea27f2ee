"""Run-time failures that flow analysis does not model: classes, and values that nothing checks."""

import ast
import re

from misstep.features.defects.checks import Checks
from misstep.features.defects.outline import cached_per_snippet, is_a
from misstep.features.defects.snippet import Snippet
from misstep.features.program.nodes import FUNCTIONS, last_name, line_of, literal, method, receiver, same

check = Checks()

_SEARCHES = ("re.match", "re.search", "re.fullmatch")


def _own_class(snippet: Snippet, node: ast.expr) -> ast.ClassDef | None:
    """The class of `self` or of a variable, if the snippet shows the whole of that class."""
    owner: ast.AST | None = None
    match snippet.value(node):
        case ast.Name(id="self"):
            owner = snippet.parent.get(snippet.scope(node))
        case ast.Call(func=ast.Name() as name) if len(snippet.bindings(name)) == 1:
            owner = snippet.bindings(name)[0]
    if (
        not isinstance(owner, ast.ClassDef)
        or owner.keywords
        or any(last_name(base) != "object" for base in owner.bases)
    ):
        return None
    return None if re.search("Mixin|Base|Abstract", owner.name) or "__getattr__" in snippet.bound else owner


@check(ast.Attribute, "no-such-attribute", "attribute-never-set", exception="AttributeError")
def _attribute_never_set(snippet: Snippet, node: ast.Attribute) -> object:
    if (
        not isinstance(node.ctx, ast.Load)
        or node.attr.startswith("__")
        or not (owner := _own_class(snippet, node.value))
    ):
        return False
    members, stored = _members(snippet, owner), _stored_attributes(snippet)
    is_missing = "__init__" in members and node.attr not in members and node.attr not in stored
    return is_missing and not snippet.source_has("setattr|__dict__") and node.attr


@cached_per_snippet
def _members(snippet: Snippet, owner: ast.ClassDef) -> set[str]:
    defined = {getattr(one, "name", "") for one in owner.body}
    return defined | {one.id for one in snippet.find(owner, ast.Name) if snippet.scope(one) is owner}


@cached_per_snippet
def _stored_attributes(snippet: Snippet) -> set[str]:
    stores = (one for one in snippet.index.all(ast.Attribute) if isinstance(one.ctx, ast.Store))
    return {one.attr for one in stores if not isinstance(snippet.parent[one], ast.AugAssign)}


@check(FUNCTIONS, "wrong-arguments", "method-without-self", exception="TypeError")
def _method_without_self(snippet: Snippet, function: ast.FunctionDef) -> object:
    if not isinstance(snippet.parent[function], ast.ClassDef) or function.decorator_list:
        return False
    parameters = [one.arg for one in snippet.find(function.args, ast.arg)]
    return not parameters or ("self" not in parameters and snippet.is_read("self", function))


@check(ast.Return, "init-returns", exception="TypeError")
def _init_returns(snippet: Snippet, node: ast.Return) -> object:
    return getattr(snippet.scope(node), "name", "") == "__init__" and node.value and literal(node.value) is not None


@check(ast.Raise, "raises-no-exception", exception="TypeError")
def _raises_no_exception(snippet: Snippet, node: ast.Raise) -> object:
    return isinstance(node.exc, ast.Constant | ast.JoinedStr) or last_name(node.exc) == "NotImplemented"


@check(ast.For, "resized-while-iterated", exception="RuntimeError")
def _resized_while_iterated(snippet: Snippet, loop: ast.For) -> object:
    is_view = isinstance(loop.iter, ast.Call) and snippet.kind(loop.iter) == "view"
    items = receiver(loop.iter) if isinstance(loop.iter, ast.Call) and is_view else loop.iter
    for statement in snippet.find(loop.body, (ast.Expr, ast.Delete)):
        match statement:
            case ast.Delete(targets=[ast.Subscript(value=changed)]):
                pass
            case ast.Expr(
                value=ast.Call(func=ast.Attribute(value=changed, attr="pop" | "add" | "remove" | "discard" as name))
            ):
                by_key = name == "pop" and any(same(one, loop.target) for one in getattr(statement.value, "args", ()))
                if not (is_view or by_key or name in ("add", "discard") or snippet.kind(items) in ("dict", "set")):
                    continue
            case _:
                continue
        if same(changed, items) and not snippet.is_followed_by(statement, is_a, ast.Break, ast.Return):
            return statement
    return False


@check(ast.Attribute, "none-as-value", "result-may-be-none", exception="AttributeError")
def _result_may_be_none(snippet: Snippet, node: ast.Attribute) -> object:
    source = snippet.value(node.value)
    is_lookup = (
        isinstance(source, ast.Call)
        and len(source.args) == 1
        and (
            snippet.name(source) in ("os.getenv", "os.environ.get")
            or (method(source) == "get" and snippet.kind(receiver(source)) == "dict")
        )
    )
    return (is_lookup or snippet.called(source) in _SEARCHES) and not snippet.tested(node, node.value)


@check(ast.BinOp, "division-by-zero", "divides-by-length", exception="ZeroDivisionError")
def _divides_by_length(snippet: Snippet, node: ast.BinOp) -> object:
    match snippet.value(node.right):
        case ast.Call(func=ast.Name(id="len"), args=[items]) if isinstance(node.op, ast.Div):
            is_mean = snippet.called(snippet.value(node.left)) == "sum" and isinstance(
                snippet.parent[node], ast.Return | ast.Assign
            )
            return is_mean and snippet.is_parameter(items) and not snippet.tested(node, items, node.right)
    return False


@check(ast.Call, "file-misused", exception="ValueError")
def _file_misused(snippet: Snippet, call: ast.Call) -> object:
    handle = receiver(call)
    if method(call) not in ("read", "readline", "readlines", "write", "writelines") or not isinstance(handle, ast.Name):
        return False
    if len(bindings := snippet.bindings(handle)) != 1:
        return False
    opener = snippet.parent[bindings[0]]
    opened = opener.context_expr if isinstance(opener, ast.withitem) else snippet.value(handle)
    if not (isinstance(opened, ast.Call) and snippet.name(opened) == "open"):
        return False
    if isinstance(opener, ast.withitem) and call.lineno > getattr(snippet.parent[opener], "end_lineno", 0):
        return True
    closed = _first_closes(snippet).get((handle.id, snippet.parent[opener]), call.lineno)
    if closed < call.lineno and not isinstance(opener, ast.withitem):
        return True
    modes = [*opened.args[1:2], *(one.value for one in opened.keywords if one.arg == "mode")]
    mode = literal(modes[0]) if modes else "r"
    if not isinstance(mode, str):
        return False
    written = snippet.kind(call.args[0]) if method(call) == "write" and call.args else ""
    is_wrong_kind = written in ("int", "float", "list", "dict", "str" if "b" in mode else "bytes")
    return is_wrong_kind or ("+" not in mode and ("r" in mode) != method(call).startswith("read"))


@cached_per_snippet
def _first_closes(snippet: Snippet) -> dict[tuple[str, ast.AST], int]:
    """The line on which a variable is first closed, by its name and by what holds the statement."""
    closes = sorted((one for one in snippet.index.all(ast.Call) if method(one) == "close"), key=line_of, reverse=True)
    return {
        (handle.id, snippet.parent[snippet.parent[one]]): one.lineno
        for one in closes
        if isinstance(handle := receiver(one), ast.Name)
    }
