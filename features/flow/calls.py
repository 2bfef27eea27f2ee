"""Defining and calling the program's own functions and classes."""

import ast

from misstep.features.causes.catalogue import advise
from misstep.features.flow.changes import Changes
from misstep.features.flow.library import call_builtin
from misstep.features.flow.machine import EXPRESSIONS, STATEMENTS, Frame, Function, Machine, handles, quoted
from misstep.features.flow.methods import call_method
from misstep.features.flow.names import BUILTINS, peek, store
from misstep.features.flow.operators import element_of
from misstep.features.flow.values import (
    ANY,
    INT,
    KNOWN,
    MUTABLE,
    NEVER,
    NONE,
    NUMBERS,
    PLAIN,
    Value,
    Variables,
    copied,
    forget_contents,
    in_words,
    join_all,
    widened,
)
from misstep.features.program.nodes import last_name, names_in

_WALKS_PER_FUNCTION = 2
_CACHES = frozenset({"lru_cache", "cache"})


@handles(STATEMENTS, ast.FunctionDef, ast.AsyncFunctionDef)
def _define(m: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    for decorator in node.decorator_list:
        m.value(decorator)
    signature = node.args
    if not m.names.lazy_annotations:
        for annotation in (*(parameter.annotation for parameter in signature.args), node.returns):
            if annotation is not None and not getattr(node, "type_params", None):
                m.value(annotation)
    changes = m.changes(node.body)
    function = _function(m, node, changes)
    _forget_outer_variables(m, changes, signature)
    opaque = isinstance(node, ast.AsyncFunctionDef) or not _CACHES.issuperset(map(last_name, node.decorator_list))
    if opaque:
        m.count("functions not followed")
    store(m, node.name, ANY if opaque else function)
    return True


def _forget_outer_variables(m: Machine, changes: Changes, signature: ast.arguments) -> None:
    """Stop relying on outer variables that this function changes, since not every call of it is walked."""
    for name in changes.declared:
        if name in changes.assigned:
            m.names.volatile.add(name)
            for frame in (m.frame, m.module):
                if name in frame.variables:
                    frame.variables[name] = ANY
    for name in (*changes.resized, *changes.stored):
        if name not in changes.assigned and all(name != parameter.arg for parameter in signature.args):
            m.names.shared.add(name)
            forget_contents(peek(m, name) or ANY)


@handles(EXPRESSIONS, ast.Lambda)
def _lambda(m: Machine, node: ast.Lambda) -> Value:
    function = _function(m, node, m.changes([ast.Expr(node.body)]) if m.thorough else Changes())
    # A lambda may outlive the comprehension whose variables it reads.
    if m.path.loops and m.path.loops[-1].changes is None:
        m.functions.pop()
        return ANY
    return function


def _function(m: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, changes: Changes) -> Value:
    frame = m.frame
    while frame.is_class and frame.parent is not None:
        frame = frame.parent
    function = Function(node, frame, changes, m.mode.in_exercise_code)
    signature = node.args
    if signature.defaults or signature.kwonlyargs:
        positional = [*signature.posonlyargs, *signature.args]
        defaults = [*signature.defaults, *signature.kw_defaults]
        parameters = [*positional[len(positional) - len(signature.defaults) :], *signature.kwonlyargs]
        for parameter, default in zip(parameters, defaults, strict=True):
            if default is not None:
                function.defaults[parameter.arg] = widened(m.value(default))
    m.functions.append(function)
    return Value("function", const=function)


@handles(STATEMENTS, ast.ClassDef)
def _class(m: Machine, node: ast.ClassDef) -> bool:
    generic = [parameter.name for parameter in getattr(node, "type_params", ())]
    m.frame.variables.update(dict.fromkeys(generic, ANY))
    bases = [m.value(base) for base in (*node.decorator_list, *node.bases, *(word.value for word in node.keywords))]
    outer = m.frame
    m.frame = body = Frame(outer, None, m.path.depth, is_class=True)
    m.block(node.body)
    m.frame = outer
    plain = all(base is BUILTINS["object"] for base in bases) and "__new__" not in body.variables
    if not plain:
        m.count("functions not followed")
    store(m, node.name, Value("class", const=body.variables) if plain else ANY)
    return True


@handles(EXPRESSIONS, ast.Call)
def _call(m: Machine, node: ast.Call) -> Value:
    callee = m.value(node.func)
    arguments = []
    spread = False
    for argument in node.args:
        spread = spread or type(argument) is ast.Starred
        arguments.append(m.value(argument))
    keywords: Variables = {}
    for keyword in node.keywords:
        value = keywords[keyword.arg or ""] = m.value(keyword.value)
        spread = spread or keyword.arg is None
        if keyword.arg == "key" and value.kind == "function" and callee.kind != "function":
            apply(m, value, [ANY], {}, node)
    if spread and callee.const != "print":
        if callee.kind == "function":
            walk_with_unknown_arguments(m, callee.const)
        forget_contents(callee.item or ANY)
        callee = ANY
    return apply(m, callee, arguments, keywords, node)


def apply(m: Machine, callee: Value, arguments: list[Value], keywords: Variables, node: ast.Call) -> Value:
    kind = callee.kind
    if kind == "builtin":
        if callee.const in ("map", "filter") and len(arguments) == 2:
            return _map(m, callee.const, arguments, node)
        result = call_builtin(m, callee.const, arguments, node)
        if result is NEVER:
            m.path.halts += 1
            m.path.exits += 1
        return result
    if kind == "method":
        return call_method(m, callee.item or ANY, callee.const, arguments, node)
    if kind == "function":
        return _call_function(m, callee.const, [callee.item, *arguments] if callee.item else arguments, keywords, node)
    if kind == "class":
        instance = Value("instance", const=callee.const)
        initialiser = callee.const.get("__init__")
        if initialiser is None and arguments:
            m.fail("TypeError", node, advise("wrong-arguments", "no-initialiser"))
        elif initialiser is not None and initialiser.kind == "function":
            _call_function(m, initialiser.const, [instance, *arguments], keywords, node)
        return instance
    if kind in KNOWN:
        if isinstance(node.func, ast.Name) and node.func.id in BUILTINS:
            return m.fail("TypeError", node, advise("shadowed-builtin", name=node.func.id))
        variant = "number" if kind in ("int", "float") else "collection"
        advice = advise("not-callable", variant, what=quoted(node.func), kind=in_words(callee))
        return m.fail("TypeError", node, advice)
    for argument in (*arguments, *keywords.values()):
        forget_contents(argument)
        if argument.kind == "function":
            m.path.depth += 1
            walk_with_unknown_arguments(m, argument.const)
            m.path.depth -= 1
    return ANY


def _map(m: Machine, name: str, arguments: list[Value], node: ast.Call) -> Value:
    function, source = arguments
    item = element_of(m, source, node.args[-1])
    if name == "filter":
        if function.kind == "function":
            apply(m, function, [item], {}, node)
        return Value("iterator", PLAIN.get(item.kind, item))
    if source.size == (0, 0) or function.const in ("map", "filter"):
        return Value("iterator", ANY, source.size)
    return copied("iterator", source, apply(m, function, [item], {}, node))


def _call_function(
    m: Machine, function: Function, arguments: list[Value], keywords: Variables, node: ast.Call
) -> Value:
    variables = _bind(function, arguments, keywords)
    if isinstance(variables, str):
        name = getattr(function.node, "name", "lambda")
        if m.mode.in_exercise_code and not function.from_exercise:
            m.mode.in_exercise_code = False
            advice = advise("wrong-arguments", "wrong-parameters", name=name, mismatch=variables)
            m.fail("TypeError", function.node, advice)
            m.mode.in_exercise_code = True
        else:
            m.fail("TypeError", node, advise("wrong-arguments", "argument-count", name=name, mismatch=variables))
        return ANY
    if function.active is not None:
        _check_recursion(m, function, function.active, arguments, node)
    else:
        signature = tuple([argument.kind for argument in arguments])
        if signature not in function.results and len(function.results) < _WALKS_PER_FUNCTION:
            result = _walk(m, function, variables, arguments)
            function.results[signature] = result if result is NONE or result is NEVER else widened(result)
            return result
    for argument in arguments:
        if argument.kind in MUTABLE and (function.changes.resized or function.changes.stored):
            forget_contents(argument)
    if function.reads:
        m.input.position_known = False
        m.input.read_depths.append(len(m.path.loops))
    result = ANY if function.active is not None else function.results.get(signature, ANY)
    return result if result.kind in PLAIN else widened(result)


def _bind(function: Function, arguments: list[Value], keywords: Variables) -> Variables | str:
    """The parameters' values, or what is wrong with the call."""
    signature = function.node.args
    names = [parameter.arg for parameter in signature.posonlyargs + signature.args]
    if len(arguments) > len(names) and signature.vararg is None:
        return "too many arguments"
    variables = dict(zip(names, arguments, strict=False))
    names += [parameter.arg for parameter in signature.kwonlyargs]
    for name, value in keywords.items():
        if name in names and name not in variables:
            variables[name] = value
        elif signature.kwarg is None:
            return f"an unexpected `{name}=`"
    for name in names:
        if name not in variables:
            if name not in function.defaults:
                return f"no value for `{name}`"
            variables[name] = function.defaults[name]
    for rest in (signature.vararg, signature.kwarg):
        if rest is not None:
            variables[rest.arg] = ANY
    return variables


def _check_recursion(m: Machine, function: Function, frame: Frame, arguments: list[Value], node: ast.Call) -> None:
    m.count("recursive calls")
    name, changes = getattr(function.node, "name", "the function"), function.changes
    if changes.yields:
        return
    if m.path.depth == frame.depth and len(m.path.loops) == frame.loops:
        m.fail("RecursionError", node, advise("endless-recursion", "no-base-case", name=name))
        return
    if frame is not m.frame or not arguments or len(arguments) != len(frame.arguments):
        return
    pairs = list(zip(arguments, frame.arguments, strict=True))
    if all((new.source or new) is old for new, old in pairs) and all(type(given) is ast.Name for given in node.args):
        unchanged = all((peek(m, stored) or ANY).kind in (*NUMBERS, "str") for stored in changes.stored)
        if unchanged and not (changes.resized or changes.declared):
            report = m.risk if any(argument.kind == "instance" for argument in arguments) else m.fail
            report("RecursionError", node, advise("endless-recursion", "same-arguments", name=name))
    elif len(pairs) == 1 and (new := arguments[0]).exact and (old := pairs[0][1].exact) and new.exact[0] == old[0]:
        _check_step(m, new, new.exact[1] - old[1], len(frame.returns), node)
    elif not frame.returns:
        m.count("recursion before any return")


def _check_step(m: Machine, argument: Value, step: int, base_cases: int, node: ast.Call) -> None:
    """For a function of one number, which calls itself with that number plus `step`."""
    if step > 0 and argument.high is None:
        m.risk("RecursionError", node, advise("endless-recursion", "recursion-grows"))
    elif step < 0 and argument.low is None:
        m.count("recursion that stops only at exact values")
        if -step > base_cases > 0:
            m.risk("RecursionError", node, advise("endless-recursion", "steps-past-base-case"))


def walk_with_unknown_arguments(m: Machine, function: Function) -> None:
    """Walk a function that has not been walked, knowing nothing of its arguments."""
    if not function.results and function.active is None:
        signature = function.node.args
        parameters = (*signature.posonlyargs, *signature.args, *signature.kwonlyargs, signature.vararg, signature.kwarg)
        _walk(m, function, {parameter.arg: ANY for parameter in parameters if parameter}, [])
        function.results[("?",)] = ANY


def _walk(m: Machine, function: Function, variables: Variables, arguments: list[Value]) -> Value:
    caller, depth, foreign, testing = m.frame, m.path.depth, m.mode.in_exercise_code, m.mode.in_condition
    exits, returns, halts, reads = m.path.exits, m.path.returns, m.path.halts, len(m.input.read_depths)
    m.frame = frame = function.active = Frame(function.frame, function.changes, depth, len(m.path.loops))
    m.mode.in_exercise_code, m.mode.in_condition = function.from_exercise, False
    for name, value in variables.items():
        # One walk stands for every call, so a literal argument stands for any value of its kind.
        if m.edge is None and value.kind == "int" and value.exact is not None and value.exact[0] == 0:
            value = INT
        store(m, name, ANY if value.kind == "none" and not foreign else value)
    frame.arguments = [frame.variables.get(name, ANY) for name in variables][: len(arguments)]
    node = function.node
    frame.variables.update((parameter.name, ANY) for parameter in getattr(node, "type_params", ()))
    if isinstance(node, ast.Lambda):
        frame.returns.append(m.value(node.body))
    elif m.block(node.body):
        returns_elsewhere = any(value is not NONE for value in frame.returns) and not function.changes.yields
        # A function that ends by printing may be a procedure with an early way out, unless a test wants its value.
        if returns_elsewhere and (foreign or "print" not in names_in(node.body[-1])):
            m.risk(None, node, advise("returns-nothing", "path-without-return", name=node.name))
        frame.returns.append(NONE)
    function.active = None
    function.reads = len(m.input.read_depths) > reads
    m.frame, m.mode.in_exercise_code, m.mode.in_condition = caller, foreign, testing
    # Of the jumps inside the call, only those that end the program affect the caller.
    new_halts = m.path.halts - halts
    m.path.depth = depth + (new_halts > 0)
    m.path.exits, m.path.returns = exits + new_halts, returns
    if function.changes.yields:
        return ANY
    if foreign and not function.from_exercise:
        m.observed.returned += frame.returns
    return join_all(frame.returns) or ANY
