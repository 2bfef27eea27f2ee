"""Indexes against lengths, and keys against dictionaries."""

import ast

from misstep.features.flow.machine import EXPRESSIONS, Machine, handles, quoted
from misstep.features.flow.operators import element_of, maybe_none, need_whole
from misstep.features.flow.shapes import text
from misstep.features.flow.values import (
    ANY,
    CALLABLE,
    EMPTY,
    INT,
    KNOWN,
    MUTABLE,
    NUMBERS,
    ORDERED,
    STR,
    Value,
    add_item,
    constant_of,
    escape,
    in_words,
    join,
    resize,
    shifted,
)  # fmt: skip

_GENERIC = frozenset({"list", "dict", "set", "tuple", "frozenset", "type", "enumerate"})


def is_empty(m: Machine, value: Value) -> bool:
    """Whether the container has nothing in it when this point is first reached."""
    if value.size == EMPTY:
        return m.edge is not None or not (value.note == "tested" or m.in_loop_branch)
    return value.empty_at == m.depth


@handles(EXPRESSIONS, ast.Subscript)
def _load(m: Machine, node: ast.Subscript) -> Value:
    container = m.value(node.value)
    if type(node.slice) is ast.Slice:
        return _slice(m, container, node, node.slice)
    return read_item(m, container, m.value(node.slice), node)


def read_item(m: Machine, container: Value, index: Value, node: ast.Subscript) -> Value:
    kind = container.kind
    if kind == "dict":
        _check_key(m, container, index, node)
        return container.item or ANY
    if kind not in ORDERED:
        return _not_indexable(m, container, node)
    if index.kind != "int":
        need_whole(m, index, node, "as an index")
        return STR if kind == "str" else ANY if index.kind == "any" and container.parts else container.item or ANY
    _check_index(m, container, index, node)
    position = constant_of(index)
    if kind == "str":
        return _character(m, container, index, position, node)
    parts = container.parts
    if parts is not None and position is not None and -len(parts) <= position < len(parts):
        return parts[position]
    item = container.item or ANY
    if item.masks is not None and len(item.masks) > 1 and not _covers(container, index):
        return text(item.masks, "picked")
    return item


def _covers(container: Value, index: Value) -> bool:
    return index.low == (0, 0) and index.high is not None and index.high == shifted(container.size, -1)


def _character(m: Machine, string: Value, index: Value, position: int | None, node: ast.expr) -> Value:
    masks = string.masks
    if masks and position is not None and string.note != "guessed":
        picked = tuple(dict.fromkeys(mask[position] for mask in masks if -len(mask) <= position < len(mask)))
        return text(picked or None, "picked" if len(picked) > 1 else "")
    character = element_of(m, string, node)
    if not _covers(string, index):
        character.note = "picked"
    return character


def _not_indexable(m: Machine, value: Value, node: ast.Subscript) -> Value:
    if value.kind == "optional":
        maybe_none(m, node.value)
    if value.kind not in KNOWN or (value.kind == "builtin" and value.const in _GENERIC):
        return ANY
    if value.kind in CALLABLE:
        advice = "call it with round brackets"
    else:
        advice = (
            "make it a list with list()" if value.kind in ("iterator", "set", "view") else "a list or text is needed"
        )
    message = f"uses [ ] on {quoted(node.value)}, which is {in_words(value)}: {advice}"
    return m.fail("TypeError", node, "not-subscriptable", message)


def _check_index(m: Machine, container: Value, index: Value, node: ast.Subscript) -> None:
    size, position, high = container.size, constant_of(index), index.high
    if (size == EMPTY or container.empty_at is not None) and is_empty(m, container):
        advice = "add items with append()" if type(node.ctx) is ast.Store else "check its length first"
        m.fail("IndexError", node, "index-into-empty", f"indexes {quoted(node.value)}, which is empty: {advice}")
    elif position is not None:
        length = size[1] if size is not None and size[0] == 0 else container.sample
        if length is None or (container.note == "tested" and m.edge is None):
            if container.note != "tested":
                m.count("unchecked first or last index" if position in (0, -1) else "unchecked constant index")
        elif not -length <= position < length and length:
            message = f"asks for index {position} of {quoted(node.value)}, whose length is {length}: indexes start at 0"
            m.fail("IndexError", node, "index-past-end", message)
    elif size is not None and (top := high if high and high[0] == size[0] else index.exact) and top[0] == size[0]:
        if top[1] >= size[1] and size != EMPTY:
            message = f"goes past the end of {quoted(node.value)}: its last index is its length minus 1"
            m.fail("IndexError", node, "index-reaches-length", message, index.source is None)
    elif high is None:
        if index.note == "counter":
            message = f"indexes {quoted(node.value)} with a counter that has not been checked against its length"
            m.risk("IndexError", node, "unchecked-counter", message)
        else:
            m.count("index is a sum" if index.note == "sum" else "index from data")
    elif high[0] == 0:
        if container.sample is not None and high[1] >= container.sample and index.source is None:
            m.fail(
                "IndexError", node, "index-past-end", f"goes past the end of {quoted(node.value)}: loop to its length"
            )
        else:
            m.count("index bounded by a constant")
    elif size is not None and size[0] == 0:
        m.count("index into a fixed length")
    elif high[1] >= (size[1] if size else 0) and index.note == "ranged":
        m.risk(
            "IndexError", node, "index-reaches-count", f"may go past the end of {quoted(node.value)}: check the range"
        )
    else:
        m.count("index bounded by another length")


def check_hashable(m: Machine, key: Value, node: ast.expr) -> None:
    if key.kind in MUTABLE:
        m.fail("TypeError", node, "unhashable", f"uses {in_words(key)} as a key or set member: use a tuple instead")


def _check_key(m: Machine, mapping: Value, key: Value, node: ast.Subscript) -> None:
    check_hashable(m, key, node)
    name, held = quoted(node.value, "the dictionary"), mapping.key
    if mapping.note == "tested":
        return
    if is_empty(m, mapping):
        m.fail(
            "KeyError",
            node,
            "missing-key",
            f"reads a key of {name} before storing it: use .get(key, 0), or test with `in`",
        )
    elif mapping.const is not None and key.kind == "str" and key.const is not None:
        if key.const not in mapping.const:
            m.fail("KeyError", node, "missing-key", f"reads a key that {name} does not have: check its spelling")
    elif held is not None and {held.kind, key.kind} == {"str", "int"}:
        message = f"looks up {in_words(key)} in {name}, where each key is {in_words(held)}: convert the key"
        m.fail("KeyError", node, "key-of-wrong-kind", message)
    elif key is not held and (held is None or key.exact is None or key.exact != held.exact):
        m.count("unchecked key")


def _slice(m: Machine, container: Value, node: ast.Subscript, limits: ast.Slice) -> Value:
    kind = container.kind
    ends: list[int | None] = []
    fixed = True
    for limit in (limits.lower, limits.upper, limits.step):
        value = None if limit is None else m.value(limit)
        ends.append(None if value is None else constant_of(value))
        if value is not None and value.kind != "none":
            fixed = fixed and ends[-1] is not None
            if kind in ORDERED and value.kind != "optional":
                need_whole(m, value, node, "in a slice")
            if limit is limits.upper and ends[-1] is None and value.exact and container.size:
                if value.exact[0] == container.size[0] and value.exact[1] <= container.size[1]:
                    ends[-1] = value.exact[1] - container.size[1] or None
                    fixed = limits.lower is None or ends[0] is not None
    if kind not in ORDERED:
        return ANY if kind == "dict" else _not_indexable(m, container, node)
    fixed = fixed and ends[2] != 0 and container.note != "guessed"
    cut = slice(*ends)
    if kind == "str":
        masks = container.masks
        return text(tuple(mask[cut] for mask in masks), container.note) if fixed and masks else Value("str")
    item = container.item or ANY
    result = Value(kind, item)
    if item.masks is not None and len(item.masks) > 1:
        result.item = STR
    if fixed and container.sample is not None:
        result.sample = len(range(container.sample)[cut])
    if container.size == EMPTY or (fixed and ends[0] is ends[1] is None and ends[2] in (None, -1)):
        result.size = container.size
    return result


def write_item(m: Machine, node: ast.Subscript, value: Value, converted: bool = False) -> None:
    """`converted` says that the value is a conversion, as in `a[i] = int(a[i])`, which a loop does to every item."""
    container = m.value(node.value)
    kind = container.kind
    if type(node.slice) is ast.Slice:
        _slice(m, container, node, node.slice)
        index = INT
    else:
        index = m.value(node.slice)
    if kind in ("str", "tuple", "range"):
        message = f"changes part of {quoted(node.value)}, but {in_words(container)} cannot be changed: use a list"
        m.fail("TypeError", node, "immutable", message)
    elif type(node.slice) is ast.Slice:
        escape(container)
    elif kind == "list":
        if index.kind == "int":
            _check_index(m, container, index, node)
        else:
            need_whole(m, index, node, "as an index")
        container.parts = None
        if converted and index.low == (0, 0) and not m.in_loop_branch:
            container.item = value
        elif container.item is not None and container.item.kind == "int" and value.kind in NUMBERS:
            container.item = join(INT, value)
        else:
            add_item(container, value)
    elif kind == "dict":
        check_hashable(m, index, node)
        resize(container)
        add_item(container, value)
        container.key = index if container.key is None else join(container.key, index)
    else:
        escape(value)
        if kind != "sequence":
            _not_indexable(m, container, node)
