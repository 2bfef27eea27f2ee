"""Indexes against lengths, and keys against dictionaries."""

import ast

from misstep.features.causes.catalogue import Advice, advise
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
    Bound,
    Note,
    Value,
    add_item,
    constant_of,
    forget_contents,
    forget_length,
    in_words,
    join,
    shifted,
)

_GENERIC = frozenset({"list", "dict", "set", "tuple", "frozenset", "type", "enumerate"})
_SOURCES_OF_INDEX: dict[Note | None, str] = {Note.SUM: "index is a sum", Note.ELEMENT: "index is an item of a list"}
_NOT_INDEXABLE_VARIANTS = {"iterator": "unordered", "set": "unordered", "view": "unordered", "none": "none"}


def is_empty(m: Machine, value: Value) -> bool:
    """Whether the container has nothing in it when this point is first reached."""
    if value.size == EMPTY:
        return m.edge is not None or not (value.note is Note.TESTED or m.path.in_loop_branch)
    return value.empty_at == m.path.depth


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
        if index.kind == "str" and container.note not in (Note.TESTED, Note.SHARED):
            m.count("unchecked key")
        return _not_indexable(m, container, node)
    if index.kind != "int":
        need_whole(m, index, node, "as an index")
        if kind == "str":
            return STR
        return ANY if index.kind == "any" and container.parts else container.item or ANY
    _check_index(m, container, index, node)
    position = constant_of(index)
    if kind == "str":
        return _character(m, container, index, position, node)
    parts = container.parts
    if parts is not None and position is not None and -len(parts) <= position < len(parts):
        return parts[position]
    item = container.item or ANY
    if item.masks is not None and len(item.masks) > 1 and not _covers(container, index):
        return text(item.masks, Note.PICKED)
    return item


def _covers(container: Value, index: Value) -> bool:
    return index.low == (0, 0) and index.high is not None and index.high == shifted(container.size, -1)


def _character(m: Machine, string: Value, index: Value, position: int | None, node: ast.expr) -> Value:
    masks = string.masks
    if masks and position is not None and string.note is not Note.GUESSED:
        picked = tuple(dict.fromkeys(mask[position] for mask in masks if -len(mask) <= position < len(mask)))
        return text(picked or None, Note.PICKED if len(picked) > 1 else None)
    character = element_of(m, string, node)
    if not _covers(string, index):
        character.note = Note.PICKED
    return character


def _not_indexable(m: Machine, value: Value, node: ast.Subscript) -> Value:
    if value.kind == "optional":
        maybe_none(m, value, node.value)
    if value.kind == "builtin" and value.const == "list" and isinstance(node.slice, ast.Constant | ast.BinOp):
        m.risk("TypeError", node, advise("not-indexable", "indexes-a-type"))
    if value.kind not in KNOWN or (value.kind == "builtin" and value.const in _GENERIC):
        return ANY
    variant = "function" if value.kind in CALLABLE else _NOT_INDEXABLE_VARIANTS.get(value.kind, "")
    advice = advise("not-indexable", variant, what=quoted(node.value), kind=in_words(value))
    return m.fail("TypeError", node, advice)


def _check_index(m: Machine, container: Value, index: Value, node: ast.Subscript) -> None:
    size, high, exact = container.size, index.high, index.exact
    if (size == EMPTY or container.empty_at is not None) and is_empty(m, container):
        variant = "store-into-empty" if type(node.ctx) is ast.Store else "index-into-empty"
        m.fail("IndexError", node, _out_of_range(node, variant))
    elif size == EMPTY and container.note is not Note.TESTED:
        _may_be_empty(m, node)
    elif index.key is container:
        m.risk("IndexError", node, _out_of_range(node, "item-as-index"))
    elif exact is not None and exact[0] == 0:
        _check_position(m, container, exact[1], node)
    elif size is not None and (top := high if high and high[0] == size[0] else exact) and top[0] == size[0]:
        if top[1] >= size[1] and size != EMPTY:
            if index.note is Note.STRIDE:
                m.risk("IndexError", node, _out_of_range(node, "stride-reaches-length"))
            elif top is exact:
                m.fail("IndexError", node, _out_of_range(node, "index-is-length"))
            else:
                advice = _out_of_range(node, "index-reaches-length")
                m.fail_unless_guarded("IndexError", node, advice, index.source is None)
        elif top is exact and container.note is Note.GROWN:
            _may_be_empty(m, node)
    elif high is not None:
        _check_other_bound(m, container, index, high, node)
    elif index.note is Note.COUNTER:
        variant = "unchecked-counter-in-test" if m.mode.in_condition else "unchecked-counter"
        m.risk("IndexError", node, _out_of_range(node, variant))
    elif exact is not None and exact[0] in m.lengths.counted and exact[1] >= (size[1] if size else 0):
        m.risk("IndexError", node, _out_of_range(node, "index-is-count"))
    else:
        m.count(_SOURCES_OF_INDEX.get(index.note, "index from data"))


def _out_of_range(node: ast.Subscript, variant: str) -> Advice:
    return advise("index-out-of-range", variant, what=quoted(node.value))


def _may_be_empty(m: Machine, node: ast.Subscript) -> None:
    m.risk("IndexError", node, _out_of_range(node, "index-may-be-empty"))


def _known_length(container: Value) -> int | None:
    """The length on every input, or failing that on the example."""
    size = container.size
    return size[1] if size is not None and size[0] == 0 else container.sample


def _check_position(m: Machine, container: Value, position: int, node: ast.Subscript) -> None:
    length = _known_length(container)
    if container.note is Note.TESTED and m.edge is None:
        return
    if length is None:
        if container.note is Note.GROWN:
            _may_be_empty(m, node)
        else:
            m.count("unchecked first or last index" if position in (0, -1) else "unchecked constant index")
    elif not -length <= position < length and length:
        advice = advise("index-out-of-range", "index-past-end", index=position, what=quoted(node.value), length=length)
        m.fail_unless_guarded("IndexError", node, advice)


def _check_other_bound(m: Machine, container: Value, index: Value, high: Bound, node: ast.Subscript) -> None:
    """For an index that goes up to something other than this container's length."""
    size, length = container.size, _known_length(container)
    base = 0 if high[0] == 0 else m.lengths.samples.get(high[0])
    if length and base is not None and base + high[1] >= length and index.note is Note.RANGED and index.source is None:
        m.fail_unless_guarded("IndexError", node, _out_of_range(node, "loop"))
    elif high[0] == 0:
        m.count("index bounded by a constant")
    elif size is not None and size[0] == 0:
        m.count("index into a fixed length" if size[1] > 2 else "index into a very short list")
    elif high[1] >= (size[1] if size else 0) and index.note is Note.RANGED:
        m.risk("IndexError", node, _out_of_range(node, "index-reaches-count"))
    elif container.note is Note.GROWN:
        m.count("index into a filtered list")
    elif high[0] < 0:
        m.count("index bounded by another length")
    else:
        m.count("index bounded by another count" if size and size[0] > 0 else "index bounded by a count")


def check_hashable(m: Machine, key: Value, node: ast.expr) -> None:
    if key.kind in MUTABLE:
        m.fail("TypeError", node, advise("unhashable", kind=in_words(key)))


def _check_key(m: Machine, mapping: Value, key: Value, node: ast.Subscript) -> None:
    check_hashable(m, key, node)
    name, held = quoted(node.value, "the dictionary"), mapping.key
    if key.note is Note.ABSENT and key.key is mapping:
        m.fail("KeyError", node, advise("missing-key", "key-known-missing", what=name))
    elif mapping.note is Note.TESTED:
        return
    elif is_empty(m, mapping):
        m.fail("KeyError", node, advise("missing-key", "empty", what=name))
    elif mapping.const is not None and key.kind == "str" and key.const is not None:
        if key.const not in mapping.const:
            m.fail("KeyError", node, advise("missing-key", "literal", what=name))
    elif held is not None and {held.kind, key.kind} == {"str", "int"}:
        advice = advise("missing-key", "key-of-wrong-kind", kind=in_words(key), what=name, other=in_words(held))
        m.fail("KeyError", node, advice)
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
            exact, size = value.exact, container.size
            if limit is limits.upper and exact and size and exact[0] == size[0] != 0 and exact[1] <= size[1]:
                ends[-1] = exact[1] - size[1] or None
                fixed = limits.lower is None or ends[0] is not None
    if kind not in ORDERED:
        return ANY if kind == "dict" else _not_indexable(m, container, node)
    fixed = fixed and ends[2] != 0 and container.note is not Note.GUESSED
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
        advice = advise("changes-immutable", "immutable", what=quoted(node.value), kind=in_words(container))
        m.fail("TypeError", node, advice)
    elif type(node.slice) is ast.Slice:
        forget_contents(container)
    elif kind == "list":
        if index.kind == "int":
            _check_index(m, container, index, node)
        else:
            need_whole(m, index, node, "as an index")
        container.parts = None
        if converted and index.low == (0, 0) and not m.path.in_loop_branch:
            container.item = value
        elif container.item is not None and container.item.kind == "int" and value.kind in NUMBERS:
            container.item = join(INT, value)
        else:
            add_item(container, value)
    elif kind == "dict":
        check_hashable(m, index, node)
        forget_length(container)
        if index.note is Note.ABSENT:
            index.key = None
        add_item(container, value)
        container.key = index if container.key is None else join(container.key, index)
    else:
        forget_contents(value)
        if kind != "sequence":
            _not_indexable(m, container, node)
