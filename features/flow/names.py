"""Reading and assigning variables."""

import ast
import builtins

from misstep.features.causes.catalogue import advise
from misstep.features.causes.name_advice import explain_deleted, explain_undefined
from misstep.features.flow.library import module_member, module_names
from misstep.features.flow.machine import EXPRESSIONS, Frame, Machine, handles
from misstep.features.flow.values import ANY, MUTABLE, STR, Note, Value, forget_contents, fresh, whole

# The site module, notebooks and newer Pythons add names; fixing those keeps results alike everywhere.
_NOT_EVERYWHERE = {"display", "get_ipython", "PythonFinalizationError", "WindowsError"}
_SITE = {"exit", "quit", "help", "copyright", "credits", "license"}
BUILTINS = {
    name: Value("builtin", const=name, note=Note.SHARED) if name.islower() else ANY
    for name in sorted({*dir(builtins), *_SITE} - _NOT_EVERYWHERE)
    if name.isidentifier() and (name[0] != "_" or name.endswith("__"))
}
BUILTINS.update({name: ANY for name in BUILTINS if name.startswith("__")})
BUILTINS.update(dict.fromkeys(("__file__", "__builtins__", "__class__", "__annotations__", "__module__"), ANY))
BUILTINS["__name__"] = Value("str", const="__main__", note=Note.SHARED)


@handles(EXPRESSIONS, ast.Name)
def load(m: Machine, node: ast.Name) -> Value:
    name = node.id
    m.names.loaded.add(name)
    frame = m.frame
    value = frame.variables.get(name)
    if value is None:
        changes = frame.changes
        if changes is not None and name in changes.assigned and name not in changes.declared:
            return _unbound(m, node, "UnboundLocalError")
        outer = frame.parent
        while outer is not None:
            value = outer.variables.get(name)
            if value is not None:
                break
            if outer.changes is not None and name in outer.changes.assigned:
                return ANY
            outer = outer.parent
        else:
            return BUILTINS.get(name) or _unbound(m, node, "NameError")
        frame = outer
    return _partly_bound(m, node, value, frame) if value.kind == "partial" else value


def _partly_bound(m: Machine, node: ast.Name, value: Value, frame: Frame) -> Value:
    name = node.id
    held = value.item or ANY
    assert value.note is not None
    if frame.changes is None and (name in BUILTINS or m.names.any_may_exist):
        held = ANY
    else:
        exception = "NameError" if frame.changes is None else "UnboundLocalError"
        m.risk(exception, node, advise("used-before-set", value.note.value, name=name))
    frame.variables[name] = held
    return held


def _unbound(m: Machine, node: ast.Name, exception: str) -> Value:
    name = node.id
    for module in m.names.star_modules:
        if exception == "NameError" and name in (module_names(module) or ()):
            return module_member(module, name)
    if exception == "NameError" and (
        m.names.any_may_exist or (name in m.names.volatile and (m.path.depth or m.mode.in_uncalled_code))
    ):
        return ANY
    for loop in m.path.loops:
        if loop.changes is not None and name in loop.changes.started and m.path.depth > loop.depth:
            if not any(fault.line == node.lineno for fault in m.faults[-3:]):
                m.risk(exception, node, advise("used-before-set", "assigned-later-in-loop", name=name))
            return ANY
    if exception == "UnboundLocalError":
        variant = "global-assigned-in-function" if name in m.module.variables else "local-before-assignment"
        advice = explain_deleted(name, m.program.index, node.lineno) or advise("used-before-set", variant, name=name)
        m.fail(exception, node, advice)
    elif m.mode.in_exercise_code:
        m.fail(exception, node, advise("missing-function", "missing-definition", name=name))
    elif name in m.changes(m.program.index.tree.body).assigned:
        if not m.mode.in_uncalled_code:
            deleted = explain_deleted(name, m.program.index, node.lineno)
            m.fail(exception, node, deleted or advise("used-before-set", "used-before-definition", name=name))
    else:
        advice = explain_undefined(name, (*m.frame.variables, *m.module.variables), m.program.index, node.lineno)
        m.fail(exception, node, advice)
    m.steps += 20
    m.frame.variables[name] = ANY
    return ANY


def store(m: Machine, name: str, value: Value) -> None:
    frame = m.frame
    if name in m.names.volatile:
        forget_contents(value)
        value = ANY
        if frame.changes is not None and name in frame.changes.declared:
            m.module.variables.setdefault(name, ANY)
            return
    elif value.kind == "int":
        if value.exact is None:
            value = whole(fresh(), value.low, value.high, None if value.note is Note.SHARED else value.note)
    elif value is STR or value is ANY:
        value = Value(value.kind)
    elif name in m.names.shared and value.kind in MUTABLE:
        forget_contents(value)
    frame.variables[name] = value


def peek(m: Machine, name: str) -> Value | None:
    """A variable's value, without counting as a use of it."""
    frame: Frame | None = m.frame
    while frame is not None:
        if (value := frame.variables.get(name)) is not None:
            return value.item if value.kind == "partial" else value
        frame = frame.parent
    return None
