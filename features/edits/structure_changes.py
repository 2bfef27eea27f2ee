"""Changes for the mistakes of a course's later weeks: a `main` that never runs, classes, closures and exceptions."""

import ast
import re
from collections.abc import Iterator

from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.name_repairs import renamed_definition
from misstep.features.program.nodes import called_name, last_line, last_name, names_in
from misstep.features.program.spelling import similar_names

_SPECIAL_METHODS = ("init", "str", "repr", "eq", "lt", "len", "add")
_CONTAINERS = (ast.List, ast.Dict, ast.Set)


def entry_points(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Compare):
        left, right = draft.text(node.left).strip("'\""), draft.text(node.comparators[0]).strip("'\"")
        if left.strip("_") == "name" and right.strip("_ ").lower() == "main":
            yield Change(
                draft.put(node, '__name__ == "__main__"'), node.lineno, 12, "never-called", "guard", evident=True
            )
    for function in draft.tree.body:
        if isinstance(function, ast.FunctionDef) and not draft.case.call and not draft.index.users_of(function):
            given = [parameter.arg for parameter in function.args.args]
            outside = draft.index.variables_of(draft.tree)
            call = f"{function.name}({', '.join(given if set(given) <= set(outside) else outside[: len(given)])})"
            gives_value = any(isinstance(node, ast.Return) and node.value for node in ast.walk(function))
            splices = draft.below(draft.tree.body[-1], f"print({call})" if gives_value else call)
            yield Change(splices, function.lineno, 9, "never-called", name=function.name)
    for statement in draft.all(ast.Expr):
        value, line = statement.value, statement.lineno
        if isinstance(value, ast.Name | ast.Attribute):
            name = draft.text(value)
            if name in ("exit", "quit") and draft.loop_around(statement):
                yield Change(draft.put(value, "break"), line, 12.5, "function-not-called", "tried", name)
            yield Change(draft.put(value, f"{name}()"), line, 12, "function-not-called", "tried", name)
        match value:
            case ast.Call(callee, [ast.JoinedStr() | ast.Constant(str()) as text]) if last_name(value) in (
                "exit",
                "quit",
            ):
                splices = draft.put(value, f"print({draft.text(text)})")
                splices += draft.below(statement, f"{draft.text(callee)}()")
                yield Change(splices, line, 9, "no-output", "exit-message")


def classes(draft: Draft) -> Iterator[Change]:
    for owner in draft.all(ast.ClassDef):
        methods = {node.name: node for node in owner.body if isinstance(node, ast.FunctionDef)}
        for name, method in methods.items():
            bare = name.strip("_")
            for meant in [bare] if bare in _SPECIAL_METHODS else similar_names(bare, _SPECIAL_METHODS[:3]):
                if f"__{meant}__" not in methods and name not in draft.index.calls:
                    splices = renamed_definition(draft, method, f"__{meant}__")
                    yield Change(splices, method.lineno, 11, "wrong-name", "special", evident="_" in name, rebinds=True)
            yield from _nested_methods(draft, method)
            yield from _locals_for_attributes(draft, method)
            if name in re.findall(r"\w+", draft.case.call) or name.startswith("_"):
                continue
            for wanted in re.findall(r"attribute '(\w+)'", draft.complaint):
                splices, is_alike = renamed_definition(draft, method, wanted), bool(similar_names(name, [wanted]))
                yield Change(splices, method.lineno, 5 + 5 * is_alike, "wrong-name", "method", rebinds=True)
        yield from _hidden_methods(draft, methods)
        yield from _shared_containers(draft, owner, methods.get("__init__"))


def _nested_methods(draft: Draft, method: ast.FunctionDef) -> Iterator[Change]:
    for inner in method.body[1:]:
        if isinstance(inner, ast.FunctionDef) and [one.arg for one in inner.args.args[:1]] == ["self"]:
            splices = draft.with_margin(inner, last_line(method), draft.margin(method) or "")
            repeats = last_line(method) - inner.lineno
            yield Change(
                splices,
                inner.lineno,
                11,
                "wrong-indentation",
                "method",
                method.name,
                evident=True,
                rebinds=True,
                repeats=repeats,
            )
            return


def _locals_for_attributes(draft: Draft, method: ast.FunctionDef) -> Iterator[Change]:
    parameters = [one.arg for one in method.args.args]
    for node in ast.walk(method):
        match node:
            case ast.Assign([ast.Name(name) as target]) | ast.AugAssign(ast.Name(name) as target):
                if any(one.attr == name for one in draft.all(ast.Attribute)) or f".{name}" in draft.case.call:
                    splices = draft.layout.wrap([target], "self.", "")
                    yield Change(splices, node.lineno, 10, "attribute-not-set", name=name, rebinds=True)
        match node:
            case ast.Assign([ast.Name(name) as target], ast.Attribute(ast.Name("self")) as value) if name in parameters:
                splices = draft.put(target, draft.text(value)) + draft.put(value, name)
                yield Change(splices, node.lineno, 11, "wrong-expression", "order")


def _hidden_methods(draft: Draft, methods: dict[str, ast.FunctionDef]) -> Iterator[Change]:
    uncalled = [node for node in draft.all(ast.Attribute) if getattr(draft.parent[node], "func", None) is not node]
    for name in methods:
        mentions = [node for node in uncalled if node.attr == name]
        if stored := [node for node in mentions if isinstance(node.ctx, ast.Store)]:
            line = min(node.lineno for node in stored)
            splices = draft.layout.wrap(mentions, "", "_value")
            yield Change(splices, line, 11, "attribute-hides-method", name=name, evident=True, repeats=len(mentions))


def _shared_containers(draft: Draft, owner: ast.ClassDef, init: ast.FunctionDef | None) -> Iterator[Change]:
    for statement in owner.body:
        if isinstance(statement, ast.Assign) and isinstance(statement.value, _CONTAINERS):
            text, margin = f"self.{draft.text(statement)}", draft.margin(statement) or ""
            if init:
                splices = draft.layout.remove_lines(statement.lineno, last_line(statement))
                splices += draft.above(draft.body_of(init)[0], text)
            else:
                splices = draft.put(statement, f"def __init__(self):\n{margin}{margin}{text}")
            yield Change(splices, statement.lineno, 11, "shared-class-attribute", rebinds=True)


def lasting_values(draft: Draft) -> Iterator[Change]:
    """Values that outlive a call: a variable outside the function that fills it, and a default that is a container."""
    for function in draft.tree.body:
        if not isinstance(function, ast.FunctionDef):
            continue
        first = draft.body_of(function)[0]
        for statement in draft.tree.body:
            match statement:
                case ast.Assign([ast.Name(name)], ast.List([]) | ast.Dict([]) | ast.Constant(0 | 1 | "")):
                    if name in names_in(function) and not any(one.arg == name for one in function.args.args):
                        splices = draft.layout.remove_lines(statement.lineno, statement.lineno)
                        splices += draft.above(first, draft.text(statement))
                        weight = 9 if draft.exception == "UnboundLocalError" else 6.5
                        yield Change(
                            splices, statement.lineno, weight, "wrong-place", "outside-function", name, rebinds=True
                        )
        for parameter, default in zip(reversed(function.args.args), reversed(function.args.defaults), strict=False):
            if isinstance(default, _CONTAINERS):
                fresh = f"if {parameter.arg} is None: {parameter.arg} = {draft.text(default)}"
                splices = draft.put(default, "None") + draft.above(first, fresh)
                yield Change(splices, function.lineno, 8, "mutable-default")
    for function in draft.all(ast.FunctionDef):
        outer = draft.index.scope(function)
        for name in draft.index.variables_of(function):
            bindings = draft.index.bindings[function, name]
            if name in draft.index.variables_of(outer) and isinstance(bindings[0], ast.Name):
                splices = draft.above(
                    draft.body_of(function)[0], f"{'global' if outer is draft.tree else 'nonlocal'} {name}"
                )
                weight = 2 if draft.index.reads_of((function, name)) else 8
                yield Change(splices, bindings[0].lineno, weight, "global-not-declared", name=name, rebinds=True)
        if isinstance(outer, ast.FunctionDef) and function.name not in draft.index.reads:
            last = outer.body[-1]
            splices = draft.below(last, f"return {function.name}")
            yield Change(splices, last_line(last), 10, "missing-statement", "return")


def exceptions(draft: Draft) -> Iterator[Change]:
    for handler in draft.all(ast.ExceptHandler):
        if isinstance(handler.type, ast.BoolOp):
            listed = ", ".join(map(draft.text, handler.type.values))
            yield Change(draft.put(handler.type, f"({listed})"), handler.lineno, 12, "one-error-caught", evident=True)
        elif handler.type and draft.exception and draft.parent[handler] in draft.enclosing(ast.Try):
            splices = draft.put(handler.type, f"({draft.text(handler.type).strip('()')}, {draft.exception})")
            yield Change(splices, handler.lineno, 4, "one-error-caught", "unlisted")
    statements: list[ast.Return | ast.Expr] = [*draft.all(ast.Return), *draft.all(ast.Expr)]
    for statement in statements:
        if statement.value and re.search("Error$|^Exception$", called_name(statement.value)):
            splices = draft.put(statement, f"raise {draft.text(statement.value)}")
            yield Change(splices, statement.lineno, 12, "exception-not-raised")
