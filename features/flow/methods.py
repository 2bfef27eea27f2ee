"""Attributes, and the methods of text, lists, dictionaries and sets."""

import ast
import re

from misstep.features.causes.catalogue import advise
from misstep.features.flow.conditions import mark_tested
from misstep.features.flow.conversions import split, trimmed
from misstep.features.flow.indexing import check_hashable, is_empty
from misstep.features.flow.library import measure_length, miscounted, module_member, module_names, note_ordering
from misstep.features.flow.machine import EXPRESSIONS, Machine, handles, quoted
from misstep.features.flow.operators import element_of, need_whole
from misstep.features.flow.values import (
    ANY,
    BOOL,
    INT,
    KNOWN,
    NONE,
    NUMBERS,
    PLAIN,
    STR,
    Note,
    Value,
    add_item,
    copied,
    forget_contents,
    forget_length,
    in_words,
    join,
    pair,
    shifted,
)

_NUMBER_NAMES = frozenset(dir(int)) | frozenset(dir(float))
_ATTRIBUTES = {
    **{kind.__name__: frozenset(dir(kind)) for kind in (str, list, tuple, dict, set, range)},
    **dict.fromkeys(NUMBERS, _NUMBER_NAMES),
    "none": frozenset(dir(None)),
    "view": frozenset({*dir({}.keys()), "mapping"}),
    "iterator": frozenset({*dir(iter(())), "send", "close", "throw"}),
    "sequence": frozenset({*dir(str), *dir(list), *dir(dict), *dir(set)}),
}
_ARITY = {
    **dict.fromkeys(("append", "extend", "remove", "add", "discard", "join", "zfill"), (1, 1)),
    **dict.fromkeys(("sort", "reverse", "clear", "copy", "keys", "values", "items", "lower", "upper"), (0, 0)),
    **dict.fromkeys(("isdigit", "isalpha", "isupper", "islower", "__len__"), (0, 0)),
    **dict.fromkeys(("strip", "lstrip", "rstrip"), (0, 1)),
    **dict.fromkeys(("index", "find", "rfind", "count", "startswith", "endswith"), (1, 3)),
    "insert": (2, 2), "replace": (2, 3), "split": (0, 2), "get": (1, 2), "setdefault": (1, 2), "pop": (0, 2),
}  # fmt: skip
_TAKES_TEXT = frozenset({"split", "strip", "lstrip", "rstrip", "replace", "find", "rfind", "index", "count"})
TEXT_METHODS = frozenset({
    "capitalize", "casefold", "center", "format", "join", "ljust", "lower", "lstrip", "replace", "rjust", "rstrip",
    "strip", "swapcase", "title", "upper", "zfill",
})  # fmt: skip
"""The methods of text that return text."""
_FUNCTIONS = ("input", "print", "len", "sorted", "max", "min", "sum")
_POSITIONAL_ONLY = ("get", "append", "pop", "index", "count", "insert", "remove", "join", "strip", "find")
_FIELD = re.compile(r"\{(\d{0,4})(?::([^{}]*))?\}")


@handles(EXPRESSIONS, ast.Attribute)
def _attribute(m: Machine, node: ast.Attribute) -> Value:
    owner = m.value(node.value)
    kind, name = owner.kind, node.attr
    if kind in _ATTRIBUTES:
        if name in _ATTRIBUTES[kind]:
            is_data = kind in NUMBERS or kind == "range" or name in ("__class__", "__doc__")
            return ANY if is_data else Value("method", owner, None, name)
        if kind == "none":
            advice = advise("none-as-value", "attribute-of-none", name=name, what=quoted(node.value))
            return m.fail("AttributeError", node, advice)
        advice = advise("no-such-attribute", "value", name=name, what=quoted(node.value), kind=in_words(owner))
        return m.fail("AttributeError", node, advice)
    if kind == "module":
        names = module_names(owner.const)
        if names is not None and name not in names and name != "abc":
            advice = advise("no-such-attribute", "module", module=owner.const, name=name)
            return m.fail("AttributeError", node, advice)
        return module_member(owner.const, name)
    if kind == "instance" or kind == "class":
        return _member(m, owner, node)
    if (kind == "method" or (kind == "builtin" and owner.const in _FUNCTIONS)) and name[0] != "_":
        advice = advise("no-such-attribute", "function", name=name, function=owner.const)
        return m.fail("AttributeError", node, advice)
    if kind == "optional":
        m.risk("AttributeError", node, advise("none-as-value", "maybe-attribute", name=name, what=quoted(node.value)))
    elif kind == "any" and owner.const == "sys.stdin":
        if name == "readline":
            return Value("builtin", const="sys.stdin.readline")
        m.input.position_known = False
        m.count("reads all input")
    elif kind == "any" and owner.const == "sys.stdout":
        if name in ("write", "writelines"):
            return Value("builtin", const="sys.stdout.write")
        if name == "buffer":
            return owner
    return ANY


def _member(m: Machine, owner: Value, node: ast.Attribute) -> Value:
    member: Value | None = owner.const.get(node.attr)
    if member is None:
        is_special = node.attr[0] == "_" or node.attr == "mro" or "__getattr__" in owner.const
        if not is_special and node.attr not in m.program.index.stored_attributes:
            m.fail("AttributeError", node, advise("no-such-attribute", "class", name=node.attr), False)
        return ANY
    if member.kind != "function":
        forget_contents(member)
        return ANY
    return Value("function", owner, None, member.const) if owner.kind == "instance" else member


def call_method(m: Machine, owner: Value, name: str, arguments: list[Value], node: ast.Call) -> Value:
    limits = _ARITY.get(name)
    if limits is not None and not limits[0] <= len(arguments) <= limits[1]:
        forget_contents(owner)
        return miscounted(m, name, len(arguments) < limits[0], node)
    if node.keywords and name in _POSITIONAL_ONLY:
        return m.fail("TypeError", node, advise("wrong-arguments", "no-keywords", name=name))
    if name == "__len__":
        return measure_length(m, owner)
    if owner.kind == "str":
        return _of_text(m, owner, name, arguments, node)
    if owner.kind == "dict":
        return _of_dict(m, owner, name, arguments)
    if owner.kind in ("list", "set", "tuple"):
        return _of_collection(m, owner, name, arguments, node)
    return ANY


def _of_text(m: Machine, string: Value, name: str, arguments: list[Value], node: ast.Call) -> Value:
    if name in _TAKES_TEXT:
        for argument in arguments[: 2 if name == "replace" else 1]:
            if argument.kind in KNOWN and argument.kind not in ("str", "none", "sequence"):
                return m.fail("TypeError", node, advise("text-needed", kind=in_words(argument), name=name))
        if name == "split":
            return Value("list", STR) if node.keywords else split(m, string, arguments, node)
        if name == "index" and string.note is not Note.TESTED:
            m.count("unchecked search")
        return trimmed(string, name, arguments) if name.endswith(("strip", "replace")) else INT
    if name == "join":
        item = element_of(m, arguments[0], node.args[0])
        if item.kind in KNOWN and item.kind not in ("str", "sequence"):
            m.fail("TypeError", node, advise("joins-non-text", "each", kind=in_words(item)))
    elif name == "format" and string.const is not None and "{{" not in string.const:
        for position, (number, layout) in enumerate(_FIELD.findall(string.const)):
            index = int(number) if number else position
            if index >= len(arguments):
                m.fail("IndexError", node, advise("bad-format", "fields"))
                break
            check_layout(m, arguments[index], layout, node)
    if name in TEXT_METHODS:
        return STR
    return BOOL if name.startswith("is") or name.endswith("swith") else ANY


def check_layout(m: Machine, value: Value, layout: str, node: ast.expr) -> None:
    """A format specification, such as ".2f", against the value that it is given."""
    code = layout[-1:]
    if code and ((value.kind == "str" and code in "dfeg%") or (value.kind == "float" and code in "dbx")):
        m.fail("ValueError", node, advise("bad-format", "code", kind=in_words(value), code=code))


def _of_collection(m: Machine, owner: Value, name: str, arguments: list[Value], node: ast.Call) -> Value:
    if name in ("append", "add", "insert"):
        if name == "insert":
            need_whole(m, arguments[0], node, "as a position")
        elif name == "add":
            check_hashable(m, arguments[0], node)
        _grow(m, owner, name != "add")
        item = arguments[-1]
        if item.kind == "int" or (item.kind == "str" and m.path.in_loop_branch):
            item = PLAIN[item.kind]
        add_item(owner, item)
        return NONE
    if name == "extend":
        item = element_of(m, arguments[0], node.args[0])
        forget_length(owner)
        owner.note = Note.TESTED
        add_item(owner, item)
        return NONE
    if name in ("pop", "remove", "index"):
        return _pop_or_search(m, owner, name, arguments, node)
    if name in ("sort", "reverse"):
        if name == "sort":
            note_ordering(m, owner.item or ANY, node)
        owner.parts = None
        return NONE
    if name == "count":
        mark_tested(owner)
        return INT
    if name == "copy":
        return copied(owner.kind, owner, owner.item or ANY)
    forget_contents(owner)
    return NONE if name in ("clear", "discard", "update") else ANY


def _grow(m: Machine, owner: Value, by_one: bool) -> None:
    size = owner.size
    if (size == (0, 0) or owner.empty_at is not None) and m.path.in_loop_branch:
        owner.note = Note.GROWN
    elif owner.note is Note.GROWN and not m.path.in_loop_branch:
        owner.note = None
    if m.path.loops:
        m.path.loops[-1].appends.append((owner, by_one and owner.empty_at == m.path.depth))
    forget_length(owner)
    if by_one and size is not None and not m.path.loops and not m.path.depth:
        owner.size = shifted(size, 1)


def _pop_or_search(m: Machine, owner: Value, name: str, arguments: list[Value], node: ast.Call) -> Value:
    item = owner.item or ANY
    exception = "KeyError" if owner.kind == "set" else "IndexError" if name == "pop" else "ValueError"
    if is_empty(m, owner):
        m.fail(exception, node, advise("empty-sequence", "method", name=name))
    elif name == "pop":
        if arguments:
            need_whole(m, arguments[0], node, "as a position")
        if owner.note is not Note.TESTED:
            m.count("unchecked pop")
    elif {item.kind, arguments[0].kind} == {"str", "int"}:
        advice = advise("value-not-found", "item-of-wrong-kind", kind=in_words(arguments[0]), other=in_words(item))
        m.fail(exception, node, advice)
    elif owner.note is not Note.TESTED:
        m.count("unchecked search")
    if name == "index":
        return INT
    note_shrinking(m, owner, node)
    forget_length(owner)
    if item.masks:
        owner.item = item = STR
    return item if name == "pop" else NONE


def note_shrinking(m: Machine, owner: Value, node: ast.expr) -> None:
    for loop in m.path.loops:
        loop.appends.append((owner, False))
        if owner.former_size is not None and loop.limit == owner.former_size[0]:
            loop.shrunk = loop.shrunk or node


def _of_dict(m: Machine, mapping: Value, name: str, arguments: list[Value]) -> Value:
    if name in ("keys", "values", "items"):
        if m.mode.in_condition:
            mark_tested(mapping)
        key, item = mapping.key or ANY, mapping.item or ANY
        return Value("view", key if name == "keys" else item if name == "values" else pair(key, item))
    if name == "get":
        mark_tested(mapping)
        if len(arguments) == 2 and mapping.item is not None and mapping.item.kind in PLAIN:
            return join(PLAIN[mapping.item.kind], arguments[1])
        return ANY
    forget_contents(mapping)
    for argument in arguments:
        forget_contents(argument)
        if argument.note is Note.ABSENT:
            argument.key = None
    return ANY
