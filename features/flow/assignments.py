"""Assignment, deletion and import."""

import ast
from typing import Any

from misstep.features.causes.catalogue import advise
from misstep.features.flow.conversions import check_unpacking
from misstep.features.flow.indexing import read_item, write_item
from misstep.features.flow.library import is_followed, module_member, module_names
from misstep.features.flow.machine import STATEMENTS, Machine, handles
from misstep.features.flow.methods import note_shrinking
from misstep.features.flow.names import load, store
from misstep.features.flow.operators import element_of, operate
from misstep.features.flow.values import (
    ANY,
    KNOWN,
    PLAIN,
    STR,
    Value,
    add_item,
    forget_contents,
    forget_length,
    in_words,
)
from misstep.features.program.modules import meant_module
from misstep.features.program.nodes import called_name

_PLAIN_MODULES = ("math", "random", "datetime", "time", "string", "itertools", "functools", "statistics", "sys")


def assign(m: Machine, target: Any, value: Value, source: ast.expr | None = None) -> None:
    kind = type(target)
    if kind is ast.Name:
        store(m, target.id, value)
    elif kind is ast.Subscript:
        converted = called_name(source) in ("int", "float", "str")
        write_item(m, target, value, converted)
    elif kind is ast.Attribute:
        owner = m.value(target.value)
        forget_contents(value)
        if owner.kind in KNOWN and owner.kind not in ("function", "module", "builtin"):
            advice = advise("no-such-attribute", "set", name=target.attr, kind=in_words(owner))
            m.fail("AttributeError", target, advice)
    elif kind is ast.Starred:
        assign(m, target.value, Value("list", value))
    else:
        _unpack(m, target, value, source)


def _unpack(m: Machine, target: ast.Tuple | ast.List, value: Value, source: ast.expr | None) -> None:
    item = element_of(m, value, source or target)
    parts = value.parts
    if any(type(element) is ast.Starred for element in target.elts):
        parts = None
    else:
        check_unpacking(m, value, len(target.elts), target, source)
    if parts is None or len(parts) != len(target.elts):
        if item.kind == "int" or (item.masks and len(item.masks) > 1):
            item = PLAIN[item.kind]
        parts = (item,) * len(target.elts)
    for element, part in zip(target.elts, parts, strict=True):
        assign(m, element, part)


@handles(STATEMENTS, ast.Assign)
def _assign(m: Machine, node: ast.Assign) -> bool:
    value = m.value(node.value)
    if value.kind == "none" and type(node.value) is ast.Call:
        m.count("keeps a result that is None")
    for target in node.targets:
        assign(m, target, value, node.value)
    return True


@handles(STATEMENTS, ast.AnnAssign)
def _annotated(m: Machine, node: ast.AnnAssign) -> bool:
    if node.value is not None:
        assign(m, node.target, m.value(node.value), node.value)
    return True


@handles(STATEMENTS, ast.AugAssign)
def _augmented(m: Machine, node: ast.AugAssign) -> bool:
    target = node.target
    old = m.value(target)
    amount = m.value(node.value)
    if old.kind == "list" and type(node.op) is ast.Add:
        item = element_of(m, amount, node.value)
        forget_length(old)
        add_item(old, item)
        return True
    new = operate(m, node.op, old, amount, target, node.value)
    forget_contents(old)
    if isinstance(target, ast.Name):
        store(m, target.id, new)
    elif isinstance(target, ast.Subscript):
        _store_again(m, target, new)
    return True


def _store_again(m: Machine, target: ast.Subscript, value: Value) -> None:
    """The store of `a[i] += x`, which must not repeat what reading `a[i]` found or consumed."""
    faults, repeating, m.mode.repeating = len(m.faults), m.mode.repeating, True
    write_item(m, target, value)
    m.faults[faults:] = [fault for fault in m.faults[faults:] if fault.advice.cause == "changes-immutable"]
    m.mode.repeating = repeating


@handles(STATEMENTS, ast.Delete)
def _delete(m: Machine, node: ast.Delete) -> bool:
    pending = list(node.targets)
    while pending:
        target = pending.pop()
        if isinstance(target, ast.Name):
            load(m, target)
            m.frame.variables.pop(target.id, None)
        elif isinstance(target, ast.Tuple | ast.List):
            pending += target.elts
        elif isinstance(target, ast.Subscript):
            _delete_item(m, target)
    return True


def _delete_item(m: Machine, target: ast.Subscript) -> None:
    container, index = m.value(target.value), m.value(target.slice)
    if container.kind in ("str", "tuple"):
        m.fail("TypeError", target, advise("changes-immutable", "delete", kind=in_words(container)))
        return
    if not isinstance(target.slice, ast.Slice):
        read_item(m, container, index, target)
    if container.kind in ("list", "dict"):
        note_shrinking(m, container, target)
        forget_length(container)
        if container.item is not None and container.item.masks:
            container.item = STR


def _check_spelling(m: Machine, module: str, node: ast.stmt) -> None:
    package = module.partition(".")[0]
    if package not in m.program.own_modules and (known := meant_module(package)):
        m.risk("ModuleNotFoundError", node, advise("no-such-module", "misspelt-module", name=package, meant=known))


def _check_dotted(m: Machine, dotted: str, node: ast.stmt) -> None:
    """A member of a module that is not a package cannot be imported as a module."""
    module, _, name = dotted.partition(".")
    if name and module in _PLAIN_MODULES:
        advice = advise("no-such-module", "member", module=module, name=name)
        m.fail("ModuleNotFoundError", node, advice)


@handles(STATEMENTS, ast.Import)
def _import(m: Machine, node: ast.Import) -> bool:
    for alias in node.names:
        followed = is_followed(alias.name) and alias.name not in m.program.own_modules
        if not followed:
            _check_spelling(m, alias.name, node)
            _check_dotted(m, alias.name, node)
        store(m, alias.asname or alias.name.partition(".")[0], Value("module", const=alias.name) if followed else ANY)
    return True


@handles(STATEMENTS, ast.ImportFrom)
def _import_from(m: Machine, node: ast.ImportFrom) -> bool:
    module = "" if node.level else node.module or ""
    if module in m.program.own_modules:  # its statements stand above, and have been walked
        for alias in (alias for alias in node.names if alias.name != "*"):
            store(m, alias.asname or alias.name, m.module.variables.get(alias.name, ANY))
        return True
    names = module_names(module)
    if names is None:
        _check_spelling(m, module, node)
    for alias in node.names:
        if module == "__future__" and alias.name == "annotations":
            m.names.lazy_annotations = True
        if alias.name != "*":
            if names is not None and alias.name not in names and alias.name != "abc":
                m.fail("ImportError", node, advise("no-such-import", name=alias.name, module=module))
            store(m, alias.asname or alias.name, module_member(module, alias.name))
        elif names is None:
            m.names.any_may_exist = True
            m.frame.variables.update(dict.fromkeys(("sum", "max", "min", "abs", "round", "any", "all", "pow"), ANY))
        else:
            m.names.star_modules.append(module)
            m.frame.variables.update((name, module_member(module, name)) for name in ("pow", "abs") if name in names)
    return True
