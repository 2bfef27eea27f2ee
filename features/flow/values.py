"""What is known about a value without running the program: its kind, length, bounds and shape."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import count
from typing import Any

Bound = tuple[int, int]
"""A symbol plus an offset, such as `len(a) - 1`. Symbol 0 stands for zero, so (0, 5) is the number 5.
A negative symbol is the length of something, and a positive one is any other number."""

NUMBERS = frozenset({"int", "float", "bool", "number"})
WHOLE = frozenset({"int", "bool"})
MUTABLE = frozenset({"list", "dict", "set"})
ORDERED = frozenset({"list", "str", "tuple", "range", "sequence"})
SIZED = ORDERED | {"dict", "set", "view"}
ITERABLE = SIZED | {"iterator"}
CALLABLE = frozenset({"function", "builtin", "method"})
SCALARS = NUMBERS | CALLABLE | {"none", "module"}
KNOWN = SCALARS | ITERABLE
"""Only these kinds are ever blamed. The rest ("any", "optional", "class", "instance") may support anything."""

_WORDS = {
    "int": "a whole number",
    "float": "a decimal number",
    "bool": "True or False",
    "str": "text",
    "none": "None",
    "dict": "a dictionary",
    "view": "a view of a dictionary",
    "iterator": "an iterator",
    "builtin": "a function",
}

# Symbols are only compared for equality, so one counter can serve every program.
_symbols = count(1)


class Note(Enum):
    """How a value came about, where a check needs to know. A value has at most one note."""

    SHARED = auto()
    """One of the constants below. It stands for many values at once, so nothing may be recorded on it."""

    # Of containers and text.
    TESTED = auto()
    """The program tests its length or contents, and so may cope with any length or key."""
    GROWN = auto()
    """It is filled only on some passes of a loop, and so may be empty."""
    GUESSED = auto()
    """Input whose shape comes from how the reference reads it, and not from an example."""
    PICKED = auto()
    """A part of the input that the program picked, perhaps knowing which of the shapes it has."""
    ABSENT = auto()
    """A key that a condition has just found missing from the dictionary in `key`."""

    # Of whole numbers.
    RANGED = auto()
    """It takes every value from `low` to `high`."""
    COUNTER = auto()
    """A loop adds one to it, and no upper limit has been seen."""
    STRIDE = auto()
    """It rises in longer steps, and so may never equal `high`."""
    SUM = auto()
    """It is the sum or difference of two variables, one of which has an upper limit."""
    ELEMENT = auto()
    """It is an item of the list in `key`."""

    # Of a "partial" value: what the only paths that assign it go through. Each names a message in the catalogue.
    ONLY_IN_IF = "assigned-only-in-if"  # an `if` with no `else`
    ONLY_IN_BRANCH = "assigned-only-in-branch"
    ONLY_IN_LOOP = "assigned-only-in-loop"
    ONLY_IN_TRY = "assigned-only-in-try"


@dataclass(slots=True, eq=False)
class Value:
    """An abstract value. Lists, dicts and sets are changed in place, so that aliases see the change.

    kind: one of KNOWN, or else "any", "optional" (perhaps None), "class", "instance", or "partial", for a variable
      that only some paths assign. Its `item` is what it holds on those.
    const: the literal that it came from, or what a function, class or module stands for.
    item, key: any one element (a dictionary's value), and any one key. None until something is put in.
      For a number or text, `key` is instead the list that it came from, or a dictionary that lacks it.
    parts: each element, where they are few and known.
    size, sample: the length on every input, and the length on the example.
    masks: the shapes that this text takes on the example (see `shapes`).
    exact, low, high: a number's identity, and the extremes that it reaches as a loop goes round.
    made_from: the kind of value that `str` made this text from.
    source: the value that a condition narrowed into this one.
    line: the input line that this text is, from 0.
    former_size: the length before the loop that is changing it.
    empty_at: the branch depth at which this container is still empty on a loop's first pass.
    """

    kind: str
    item: "Value | None" = None
    size: Bound | None = None
    const: Any = None
    note: Note | None = None
    key: "Value | None" = None
    parts: "tuple[Value, ...] | None" = None
    sample: int | None = None
    masks: tuple[str, ...] | None = None
    exact: Bound | None = None
    low: Bound | None = None
    high: Bound | None = None
    source: "Value | None" = None
    made_from: str = "any"
    line: int | None = None
    empty_at: int | None = None
    former_size: Bound | None = None


ANY = Value("any", note=Note.SHARED)
OPTIONAL = Value("optional", note=Note.SHARED)
NEVER = Value("any", note=Note.SHARED)
"""The result of a call that ends the program."""
NONE = Value("none", note=Note.SHARED)
INT = Value("int", note=Note.SHARED)
FLOAT = Value("float", note=Note.SHARED)
NUMBER = Value("number", note=Note.SHARED)
BOOL = Value("bool", note=Note.SHARED)
TRUE = Value("bool", const=True, note=Note.SHARED)
FALSE = Value("bool", const=False, note=Note.SHARED)
STR = Value("str", note=Note.SHARED)
PLAIN = {value.kind: value for value in (ANY, OPTIONAL, NONE, INT, FLOAT, NUMBER, BOOL, STR)}
EMPTY: Bound = (0, 0)


def in_words(value: Value) -> str:
    return _WORDS.get(value.kind) or f"a {value.kind}"


def fresh() -> Bound:
    return (next(_symbols), 0)


def shifted(bound: Bound | None, offset: int) -> Bound | None:
    return None if bound is None else (bound[0], bound[1] + offset)


def whole(exact: Bound | None, low: Bound | None = None, high: Bound | None = None, note: Note | None = None) -> Value:
    return Value("int", note=note, exact=exact, low=low, high=high)


_SMALL = {number: whole((0, number)) for number in range(-2, 130)}


def integer(number: int) -> Value:
    return _SMALL.get(number) or (whole((0, number)) if abs(number) < 1 << 62 else INT)


def constant_of(value: Value) -> int | None:
    exact = value.exact
    return exact[1] if exact is not None and exact[0] == 0 else None


def length_of(value: Value) -> Bound:
    """The value's length, which is given a symbol the first time that it is asked for."""
    size = value.size
    if size is None:
        size = (-next(_symbols), 0)
        if value.note is not Note.SHARED and value.kind not in SCALARS:
            value.size = size
    return size


def collection(kind: str, parts: list[Value]) -> Value:
    value = Value(kind, join_all(parts), (0, len(parts)))
    if kind == "set":
        value.size = None if parts else EMPTY
    elif len(parts) <= 16:
        value.parts = tuple(parts)
    return value


def pair(first: Value, second: Value) -> Value:
    return Value("tuple", ANY, (0, 2), parts=(first, second))


def copied(kind: str, original: Value, item: Value) -> Value:
    """A new collection with one `item` for each element of the original."""
    if original.kind not in ITERABLE:
        return Value(kind, item)
    note = original.note if original.note in (Note.TESTED, Note.GROWN) else None
    return Value(kind, item, length_of(original), note=note, sample=original.sample)


def forget_length(value: Value) -> None:
    """Forget a container's length and which element is where."""
    value.size = value.sample = value.parts = value.empty_at = value.const = None


def forget_contents(value: Value) -> None:
    """Forget what a container holds, because code that is not followed may change it."""
    if value.kind in MUTABLE:
        forget_length(value)
        value.item = value.key = ANY


def add_item(container: Value, item: Value) -> None:
    container.item = item if container.item is None else join(container.item, item)


def widened(value: Value) -> Value:
    """Some value of the same kind."""
    kind = value.kind
    if kind in PLAIN:
        return ANY if kind == "none" else PLAIN[kind]
    if kind in ITERABLE:
        item = value.item
        return Value(kind, ANY if item is None else PLAIN.get(item.kind, ANY), key=ANY)
    return value if kind == "partial" else ANY


def join_all(values: list[Value] | tuple[Value, ...]) -> Value | None:
    joined = None
    for value in values:
        joined = value if joined is None else join(joined, value)
    return joined


def join(a: Value, b: Value, depth: int = 0) -> Value:
    """A value that may be either."""
    if a is b:
        return a
    if (a.source or a) is (b.source or b):
        return a.source or a
    kind = a.kind
    if kind != b.kind or kind == "partial":
        return _join_kinds(a, b)
    if kind == "int":
        return a if a.exact is not None and a.exact == b.exact and a.high == b.high else INT
    if kind in PLAIN:
        return PLAIN[kind]
    if kind not in ITERABLE or depth > 4:
        return a if kind == "instance" and a.const is b.const else ANY
    joined = Value(kind, _join_items(a.item, b.item, depth), a.size if a.size == b.size else None)
    joined.key = _join_items(a.key, b.key, depth)
    if kind == "tuple" and a.parts and b.parts and len(a.parts) == len(b.parts) <= 4:
        joined.parts = tuple(join(x, y, depth + 2) for x, y in zip(a.parts, b.parts, strict=True))
    elif kind in MUTABLE:
        # A change made through the joined value would not reach these two.
        forget_length(a)
        forget_length(b)
    return joined


def _join_items(a: Value | None, b: Value | None, depth: int) -> Value | None:
    return a or b if a is None or b is None else join(a, b, depth + 1)


def _join_kinds(a: Value, b: Value) -> Value:
    if a.kind == "partial" or b.kind == "partial":
        note = a.note if a.kind == "partial" else b.note
        return Value("partial", join(assigned(a), assigned(b)), note=note)
    if a.kind in NUMBERS and b.kind in NUMBERS:
        return INT if a.kind in WHOLE and b.kind in WHOLE else NUMBER
    forget_contents(a)
    forget_contents(b)
    return OPTIONAL if a.kind in ("none", "optional") or b.kind in ("none", "optional") else ANY


def assigned(value: Value) -> Value:
    """What a variable holds if it has been assigned at all."""
    return (value.item or ANY) if value.kind == "partial" else value


Variables = dict[str, Value]


def merge(a: Variables, b: Variables, why: Note) -> Variables:
    """The variables after either path, written into `a`. One that a path leaves unassigned becomes "partial"."""
    for name, value in b.items():
        other = a.get(name)
        if other is not value:
            a[name] = _partial(value, why) if other is None else join(other, value)
    if len(a) != len(b):
        for name, value in a.items():
            if name not in b:
                a[name] = _partial(value, why)
    return a


def _partial(value: Value, why: Note) -> Value:
    return value if value.kind == "partial" else Value("partial", value, note=why)
