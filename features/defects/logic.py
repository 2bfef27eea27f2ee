"""Statements and formulas that run, but almost surely do not do what was intended."""

import ast
import builtins
import re
from itertools import combinations

from misstep.features.defects.checks import Checks
from misstep.features.defects.outline import cached_per_snippet
from misstep.features.defects.snippet import Snippet
from misstep.features.flow.methods import TEXT_METHODS
from misstep.features.program.nodes import (
    EXITS,
    FUNCTIONS,
    MUTATORS,
    last_name,
    literal,
    method,
    receiver,
    same,
    unparsed,
)

check = Checks()

_CONTAINERS = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
_ONLY_ON_TEXT = TEXT_METHODS - {"join", "title", "format", "center"}
_PURE_BUILTINS = ("sorted", "reversed", "round", "abs", "int", "str", "float")
_ARGUMENTS_OF_LIST_MUTATORS = {"sort": 0, "reverse": 0, "append": 1, "extend": 1}
_GEOMETRY = re.compile(r"\b(x|y|w|h|width|height|size|left|top|offset|step)\b")
_WRONG_OPERATORS_BY_VERB = {
    "add|sum|plus": (ast.Sub, ast.Mult, ast.Div),
    "subtract|difference|minus": (ast.Add, ast.Mult, ast.Div),
    "multiply|product|area": (ast.Add, ast.Sub, ast.Div),
    "divide|quotient": (ast.Add, ast.Sub, ast.Mult),
}


def _is_mutable(snippet: Snippet, node: ast.AST | None) -> bool:
    return isinstance(node, _CONTAINERS) or snippet.called(node) in ("list", "dict", "set", "collections.defaultdict")


def _defaults(function: ast.FunctionDef) -> list[ast.expr | None]:
    return [*function.args.defaults, *function.args.kw_defaults]


@check(FUNCTIONS, "mutable-default")
def _mutable_default(snippet: Snippet, function: ast.FunctionDef) -> object:
    return next((default for default in _defaults(function) if _is_mutable(snippet, default)), None)


@check(FUNCTIONS, "default-fixed-once")
def _default_fixed_once(snippet: Snippet, function: ast.FunctionDef) -> object:
    return any(
        re.search(r"\.(now|utcnow|today|time|uuid4)$|^random\.", snippet.called(one)) for one in _defaults(function)
    )


@check(ast.ClassDef, "shared-class-attribute")
def _shared_class_attribute(snippet: Snippet, node: ast.ClassDef) -> object:
    own = {one.attr for one in snippet.find(node, ast.Attribute) if isinstance(one.ctx, ast.Store)}
    changed = [receiver(call) for call in snippet.find(node, ast.Call) if method(call) in MUTATORS]
    changed += [one.value for one in snippet.find(node, ast.Subscript) if isinstance(one.ctx, ast.Store)]
    shared = {last_name(one) for one in changed if snippet.root(one) == "self"} - own
    fields = (one for one in node.body if isinstance(one, ast.Assign) and _is_mutable(snippet, one.value))
    return next((one for one in fields if last_name(one.targets[0]) in shared), None)


@check((ast.BinOp, ast.Call, ast.Assign), "one-container-repeated")
def _one_container_repeated(snippet: Snippet, node: ast.AST) -> object:
    match node:
        case ast.BinOp(op=ast.Mult(), left=ast.List(elts=[item])):
            return snippet.kind(item) in ("list", "dict", "set")
        case ast.Call(args=[_, value]):
            return snippet.name(node) == "dict.fromkeys" and _is_mutable(snippet, value)
        case ast.Assign(targets=[ast.Name(), ast.Name(), *_], value=value):
            return _is_mutable(snippet, value)
    return False


@check(ast.Assign, "alias-as-copy")
def _alias_as_copy(snippet: Snippet, node: ast.Assign) -> object:
    match node:
        case ast.Assign(targets=[ast.Name() as alias], value=ast.Name() as source) if len(snippet.bindings(alias)) == 1:
            later, names = snippet.extent_after(node), (alias.id, source.id)
            changed = any(snippet.is_changed(name, later) for name in names)
            is_container = snippet.kind(source) in ("list", "dict", "set") or re.search(
                "copy|backup|new|orig|snap", alias.id
            )
            is_kept = len(snippet.bindings(source)) <= 1 and all(snippet.is_named(name, later) for name in names)
            return changed and is_container and is_kept and source.id
    return False


@check(EXITS, "unreachable")
def _unreachable(snippet: Snippet, node: ast.stmt) -> object:
    return (following := snippet.following(node)) and not snippet.has(following, ast.Yield) and following


@check(ast.Expr, "no-effect", "result-dropped")
def _result_dropped(snippet: Snippet, node: ast.Expr) -> object:
    value = node.value
    if snippet.in_try(node) or snippet.nearest(node, _expects_failure):
        return False
    if isinstance(value, ast.Call) and re.fullmatch(r"[A-Z]\w*Error|Exception", snippet.name(value)):
        return True
    if isinstance(value, ast.Compare):
        return True
    if snippet.parent[node] is snippet.tree and not snippet.following(node):  # as typed at a prompt, to show the value
        return False
    if isinstance(value, ast.Call):
        is_own = (owner := snippet.root(value)) not in snippet.imports and owner not in ("os", "self")
        return (method(value) in _ONLY_ON_TEXT and is_own and not value.keywords) or snippet.name(
            value
        ) in _PURE_BUILTINS
    return isinstance(value, ast.UnaryOp) or (
        isinstance(value, ast.BinOp) and not isinstance(value.op, ast.LShift | ast.RShift | ast.BitOr)
    )


def _expects_failure(snippet: Snippet, node: ast.AST) -> bool:
    return isinstance(node, ast.With) and "aises" in unparsed(node.items[0])


@check(ast.Call, "none-kept")
def _none_kept(snippet: Snippet, call: ast.Call) -> object:
    in_place = len(call.args) == _ARGUMENTS_OF_LIST_MUTATORS.get(method(call))
    is_kept = (
        isinstance(snippet.parent[call], ast.Assign | ast.Return) or snippet.called(snippet.parent[call]) == "print"
    )
    is_list = (
        isinstance(receiver(call), ast.Name)
        and snippet.root(call) not in snippet.imports
        and snippet.root(call) not in ("np", "df")
    )
    return is_kept and ((in_place and is_list) or snippet.name(call) == "random.shuffle") and last_name(call)


@check(FUNCTIONS, "returns-nothing", "result-not-returned")
def _result_not_returned(snippet: Snippet, function: ast.FunctionDef) -> object:
    if snippet.has(function, ast.Return, ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal, ast.Raise):
        return False
    if "self" in (one.arg for one in function.args.args):
        return False
    last = function.body[-1]
    while isinstance(last, ast.For | ast.While | ast.If):
        last = last.body[-1]
    match last:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
            is_read = any(not isinstance(snippet.parent[use], ast.BinOp) for use in snippet.uses(name, function))
            return not is_read and name != "_" and not function.name.startswith("test") and name
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name() as items, attr="append" | "add"))):
            is_local = all(snippet.scope(binding) is function for binding in snippet.bindings(items)) and _is_mutable(
                snippet, snippet.value(items)
            )
            return is_local and len(snippet.uses(items.id, function)) == 1 and items.id
    return False


@check(ast.Expr, "returns-nothing", "recursive-result-dropped")
def _recursive_result_dropped(snippet: Snippet, node: ast.Expr) -> object:
    function = snippet.scope(node)
    is_recursive = (
        isinstance(node.value, ast.Call)
        and isinstance(node.value.func, ast.Name)
        and node.value.func.id == getattr(function, "name", None)
    )
    return is_recursive and not snippet.nearest(node, Snippet.following) and _returns_a_value(snippet, function)


@cached_per_snippet
def _returns_a_value(snippet: Snippet, function: ast.AST) -> bool:
    return any(one.value for one in snippet.find(function, ast.Return))


@check(ast.Assign, "attribute-not-set")
def _attribute_not_set(snippet: Snippet, node: ast.Assign) -> object:
    function, name = snippet.scope(node), node.targets[0].id if isinstance(node.targets[0], ast.Name) else ""
    if not (name and isinstance(function, FUNCTIONS) and isinstance(owner := snippet.parent[function], ast.ClassDef)):
        return False
    return not snippet.is_read(name, function) and name in _attributes_of_self(snippet, owner) and name


@cached_per_snippet
def _attributes_of_self(snippet: Snippet, owner: ast.ClassDef) -> set[str]:
    return {one.attr for one in snippet.find(owner, ast.Attribute) if snippet.root(one) == "self"}


@check(ast.Assign, "global-not-declared")
def _global_not_declared(snippet: Snippet, node: ast.Assign) -> object:
    function, name = snippet.scope(node), node.targets[0].id if isinstance(node.targets[0], ast.Name) else ""
    if (
        not (name and isinstance(function, FUNCTIONS))
        or snippet.is_read(name, function)
        or snippet.has(function, ast.Global, ast.Nonlocal)
    ):
        return False
    return name in _assigned_at_top(snippet) and name


@cached_per_snippet
def _assigned_at_top(snippet: Snippet) -> set[str]:
    return {snippet.root(one.targets[0]) for one in snippet.tree.body if isinstance(one, ast.Assign)}


@check(ast.Assign, "swap-loses-value")
def _swap_loses_value(snippet: Snippet, node: ast.Assign) -> object:
    match snippet.following(node):
        case ast.Assign(targets=[target], value=value):
            return same(target, node.value) and same(value, node.targets[0])
    return False


@check(ast.UnaryOp, "doubled-sign")
def _doubled_sign(snippet: Snippet, node: ast.UnaryOp) -> object:
    if isinstance(parent := snippet.parent[node], ast.Assign) and isinstance(node.op, ast.UAdd | ast.USub):
        written = _encoded_line(snippet, node.lineno)[node.col_offset - 1 : node.col_offset + 2]
        return parent.value is node and written in (b"=+ ", b"=- ")
    return (
        isinstance(node.op, ast.UAdd | ast.USub)
        and type(getattr(node.operand, "op", None)) is type(node.op)
        and isinstance(node.operand, ast.UnaryOp)
    )


@cached_per_snippet
def _encoded_line(snippet: Snippet, number: int) -> bytes:
    """A line as bytes, which is what a node's columns count."""
    return snippet.program.lines[number - 1].encode()


@check(ast.BinOp, "caret-as-power")
def _caret_as_power(snippet: Snippet, node: ast.BinOp) -> object:
    return isinstance(node.op, ast.BitXor) and any(
        literal(one) in (2, 3) for one in (node.right, getattr(node.right, "left", None))
    )


@check(ast.BinOp, "average-without-brackets")
def _average_without_brackets(snippet: Snippet, node: ast.BinOp) -> object:
    match node:
        case ast.BinOp(op=ast.Add(), left=rest, right=ast.BinOp(op=ast.Div() | ast.FloorDiv(), left=last, right=count)):
            terms, divisor = 2, literal(count)
            if not isinstance(divisor, int | float):
                return False
            while terms <= divisor and isinstance(rest, ast.BinOp) and isinstance(rest.op, ast.Add):
                rest, terms = rest.left, terms + 1
            if terms == divisor and type(rest) is type(last) and isinstance(last, ast.Name | ast.Subscript):
                return _result_is_named(snippet, node, "av(era)?g|mean") or not _GEOMETRY.search(unparsed(node))
    return False


@check(ast.BinOp, "average-rounded-down")
def _average_rounded_down(snippet: Snippet, node: ast.BinOp) -> object:
    is_mean = snippet.called(snippet.value(node.left)) == "sum" and snippet.called(snippet.value(node.right)) == "len"
    return isinstance(node.op, ast.FloorDiv) and (
        is_mean or _result_is_named(snippet, node, "av(era)?g|mean|percent|ratio")
    )


@check(ast.BinOp, "average-miscounted")
def _average_miscounted(snippet: Snippet, node: ast.BinOp) -> object:
    match node:
        case ast.BinOp(
            op=ast.Div(), right=ast.BinOp(left=ast.Call(func=ast.Name(id="len")), right=ast.Constant(value=1))
        ):
            return _result_is_named(snippet, node, "av(era)?g|mean")
    return False


def _result_is_named(snippet: Snippet, node: ast.expr, pattern: str) -> bool:
    """Whether the variable or function that an expression's value goes to has a name that matches."""
    parent = snippet.parent[node]
    if isinstance(parent, ast.Return):
        name = getattr(snippet.scope(node), "name", "")
    else:
        name = last_name(parent.targets[0]) if isinstance(parent, ast.Assign) else ""
    return bool(re.search(pattern, name, re.I))


@check(ast.Dict, "repeated-key")
def _repeated_key(snippet: Snippet, node: ast.Dict) -> object:
    keys = [(key.id,) if isinstance(key, ast.Name) else literal(key) for key in node.keys]
    keys = [key for key in keys if key is not ...]
    return len(set(keys)) < len(keys)


@check(ast.Constant, "missing-f-prefix")
def _missing_f_prefix(snippet: Snippet, node: ast.Constant) -> object:
    parent = snippet.parent[node]
    is_shown = isinstance(parent, ast.Return) or snippet.called(parent) == "print"
    fields = re.findall(r"\{(\w+)(?::[^{}]*)?\}", node.value) if is_shown and isinstance(node.value, str) else []
    return fields and set(fields) <= snippet.bound


@check(ast.Call, "strip-as-suffix")
def _strip_as_suffix(snippet: Snippet, call: ast.Call) -> object:
    text = literal(call.args[0]) if method(call) in ("strip", "lstrip", "rstrip") and call.args else None
    return isinstance(text, str) and re.fullmatch(r"\.[a-z]{2,4}|[a-z]{3,}[.:_/]+", text)


@check(ast.Try, "handler-never-reached")
def _handler_never_reached(snippet: Snippet, node: ast.Try) -> object:
    known = [
        (one, kind) for one in node.handlers if isinstance(kind := getattr(builtins, last_name(one.type), None), type)
    ]
    for (_, wide), (second, narrow) in combinations(known, 2):
        if issubclass(narrow, wide):
            return second
    return next((handler for handler in node.handlers if isinstance(handler.type, ast.BoolOp)), None)


@check(ast.Try, "jump-in-finally")
def _jump_in_finally(snippet: Snippet, node: ast.Try) -> object:
    return next(
        (one for one in snippet.find(node.finalbody, ast.Return) if snippet.scope(one) is snippet.scope(node)), None
    )


@check(ast.ExceptHandler, "errors-hidden", hint=True)
def _errors_hidden(snippet: Snippet, node: ast.ExceptHandler) -> object:
    return (
        last_name(node.type) in ("", "Exception")
        and not isinstance(node.type, ast.Tuple)
        and isinstance(node.body[0], ast.Pass)
    )


@check(FUNCTIONS, "operator-belies-name")
def _operator_belies_name(snippet: Snippet, function: ast.FunctionDef) -> object:
    words = function.name.lower().split("_")
    match function.body[-1]:
        case ast.Return(value=ast.BinOp(left=ast.Name(), op=ast.Mult(), right=ast.Constant(value=2 | 3))):
            return words in (["square"], ["cube"]) and function.name
        case ast.Return(value=ast.BinOp(left=left, op=operator, right=right)) if snippet.is_parameter(
            left
        ) and snippet.is_parameter(right):
            named = [wrong for verbs, wrong in _WRONG_OPERATORS_BY_VERB.items() if set(verbs.split("|")) & set(words)]
            return len(named) == 1 and isinstance(operator, named[0]) and function.name
    return False


@check(FUNCTIONS, "product-ends-in-zero")
def _product_ends_in_zero(snippet: Snippet, function: ast.FunctionDef) -> object:
    def is_step(value: ast.expr | None) -> bool:
        return (
            isinstance(value, ast.BinOp)
            and isinstance(value.op, ast.Mult)
            and function.name in map(last_name, (value.left, value.right))
        )

    returns = snippet.find(function, ast.Return)
    match [one for one in returns if not is_step(one.value)]:
        case [base] if len(returns) > 1 and snippet.scope(base) is function:
            return type(value := literal(base.value)) is int and value == 0 and base
    return False
