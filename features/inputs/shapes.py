"""Turns the uses of an input into the forms that it may take, and makes up values of those forms."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from misstep.features.flow.use import Hint, Use
from misstep.features.inputs.properties import is_number

WORDS = (
    *("apple", "level", "banana", "python", "hello", "abba", "stream", "idea", "committee", "rhythm"),
    *("strength", "queue", "cat", "noon", "abc", "orange", "aab", "you", "test", "go"),
)
_MAX_NESTING = 3
_MOST_NESTED_KEYS = 3


@dataclass(frozen=True)
class Shape:
    """kind: int, count, float, bool, word, letter, sentence, digits, bits, list, tuple, dict, record, object,
    array, function, fixed, literal, or row.

    A row is text: items with a separator between them. A literal is a value written as in Python. A record is a
    dictionary with fixed keys; its keys, and an object's attributes, are in `constants`. A function takes `least`
    arguments.
    """

    kind: str
    item: "Shape | None" = None
    fields: "tuple[Shape, ...]" = ()
    constants: tuple[Any, ...] = ()
    separator: str = " "
    least: int = 0


_INT, _WORD = Shape("int"), Shape("word")
_INTS = Shape("list", _INT)


class Code(str):
    """A value that only code can make, such as an array. It is written as that code."""

    def __repr__(self) -> str:
        return str(self)


def value_shapes(use: Use) -> list[Shape]:
    """What a parameter, or the result of `eval`, may be; likeliest first."""
    others = [_INT, _INTS, _WORD, Shape("list", _WORD), Shape("list", _INTS), Shape("dict", _INT)]
    if Hint.ARRAY in use.hints:
        others = [Shape("array", _INTS), Shape("array", Shape("list", _INTS)), *others]
    first = _value_shape(use)
    return [first, *(shape for shape in others if (shape.kind, shape.item) != (first.kind, first.item))]


def line_shapes(use: Use, counts: bool) -> list[Shape]:
    """What a line of stdin may be. `counts` says that more is read later, so a number here may say how much."""
    if use.parsed:
        literals = [_counting(shape, use.parsed, counts) for shape in value_shapes(use.parsed)]
        return [Shape("literal", shape) for shape in literals]
    if use.pieces:
        row = replace(_row(use.pieces, use.separator, counts), constants=use.texts)  # one may be a sentinel
        first = Shape("literal", _INTS, separator=use.separator) if Hint.BRACKETED in use.hints else row
    elif Hint.NUMBER in use.hints or Hint.FLOAT in use.hints:
        first = _counting(_scalar(use), use, counts)
    else:
        first = _text(use)
    others = [Shape("count"), Shape("row", _INT), Shape("row", _INT, separator=","), Shape("literal", _INTS), _WORD]
    return [first, *(shape for shape in others if shape != first)]


def _counting(shape: Shape, use: Use, counts: bool) -> Shape:
    """A number that drives a loop, or that is read and never used, is likely to be a length."""
    unused = use.hints <= {Hint.NUMBER, Hint.INT} and not use.constants and use.names[-1:] in (["n"], ["t"], ["_"])
    return Shape("count") if counts and shape.kind == "int" and (Hint.COUNT in use.hints or unused) else shape


def _row(use: Use, separator: str, counts: bool) -> Shape:
    item = use.items or Use()
    shape = Shape("row", _scalar(item, _WORD), separator=separator, least=use.least)
    width = use.width or (use.least if Hint.ANY_LENGTH not in use.hints and use.least > 1 else 0)
    default = shape.item if shape.item and all(Hint.INT not in f.hints for f in use.fields.values()) else _WORD
    fields = [use.fields.get(position, item) for position in range(width)]
    return replace(shape, fields=tuple(_counting(_scalar(field, default), field, counts) for field in fields))


def _scalar(use: Use, default: Shape = _INT) -> Shape:
    numbers = tuple(value for value in use.constants if is_number(value) and abs(value) <= 10**6)
    if Hint.BINARY in use.hints:
        return Shape("bits")
    match use.scalar_kind:
        case "float":
            return Shape("float", constants=numbers)
        case "int":
            return Shape("int", constants=tuple(map(int, numbers)))
        case "str":
            return _text(use)
    return default


def _text(use: Use) -> Shape:
    letters = Shape("letter", constants=use.items.texts if use.items else ())
    if use.items and Hint.KEY in use.items.hints and letters.constants:
        return Shape("row", letters, separator="")
    if use.items and Hint.INT in use.items.hints:
        return Shape("digits")
    return Shape("sentence" if use.pieces or " " in letters.constants else "word", letters, constants=use.texts)


def _value_shape(use: Use, depth: int = 0) -> Shape:
    if use.called_with is not None:
        return Shape("function", least=use.called_with)
    if depth >= _MAX_NESTING:
        return _scalar(use)
    kind, item = use.likeliest_kind, use.items or Use()
    if kind == "array":
        numbers = Shape("list", _INTS) if Hint.MATRIX in use.hints else _INTS
        return numbers if Hint.LIST in use.hints else Shape("array", numbers)
    if parts := use.entries or use.attributes:
        fields = tuple(_value_shape(part, depth + 1) for part in parts.values())
        return Shape("record" if use.entries else "object", fields=fields, constants=tuple(parts))
    if kind == "dict":
        return Shape("dict", _value_shape(item, depth + 1), constants=use.texts)
    if use.width:
        fields = tuple(_value_shape(use.fields[position], depth + 1) for position in range(use.width))
        return Shape("list" if depth else "tuple", fields=fields)
    if kind == "list" and use.least > 1 and Hint.ANY_LENGTH not in use.hints:
        fields = tuple(_value_shape(use.fields.get(place, item), depth + 1) for place in range(use.least))
        return Shape("list", fields=fields)
    if kind == "list":
        return Shape("list", _value_shape(replace(item, names=[]), depth + 1), least=_least(use))
    if kind == "str" and use.kind == "any":  # only its name says so
        return Shape("letter") if re.search("char|lett", use.name) else _WORD
    if kind == "str" and Hint.SEQUENCE in use.hints:
        return _text(use)
    return Shape("bool") if kind == "bool" else _scalar(use)


def _least(use: Use) -> int:
    """A program that starts from a list's second item takes for granted that more follow."""
    return use.least + 1 if use.least > 1 else use.least


class Maker:
    """Makes the values of one input. They share a size, and often repeat each other, as those of real tests do."""

    def __init__(self, random: Random, size: int, edge: bool, small: bool) -> None:
        """`small` keeps numbers within the size, so that they can serve as positions."""
        self._random, self._size, self._edge = random, size, edge
        self._top = max(size - 1, 1) if small else random.choice((9, 9, 12, 30, 60))
        self._order = random.choice((0, 0, 1, 1, -1))
        self._distinct = not edge and random.random() < 0.6
        self._sign = random.choice((0, -1, None)) if edge else 1
        self._numbers: list[int] = []
        self._words: list[str] = []
        self.objects: dict[str, tuple[str, ...]] = {}
        """The classes that the values need, with their attributes."""

    def line(self, shape: Shape) -> str:
        if shape.kind == "literal" and shape.item:
            value = self.value(shape.item)
            text = repr(value).replace(", ", shape.separator.strip() or ",").replace("'", '"')
            return text[1:-1] if isinstance(value, tuple) else text
        if shape.kind == "row":
            return shape.separator.join(map(self._typed, self._items(shape)))
        return self._typed(self.value(shape))

    def lines_to_sentinel(self, shape: Shape) -> list[str]:
        """Several lines, then one of the constants that the program tests for, which may end its reading."""
        last = self._random.choice(shape.constants)
        others = replace(shape, constants=tuple(constant for constant in shape.constants if constant != last))
        return [*(self.line(others) for _ in range(self._size)), str(last)]

    def _typed(self, value: Any) -> str:
        """A program that calls `float` may only ever be given whole numbers, so a fraction is an edge case."""
        return str(int(value) if isinstance(value, float) and not self._edge else value)

    def value(self, shape: Shape) -> Any:
        random = self._random
        match shape.kind:
            case "fixed":
                return shape.constants[0]
            case "count":
                return self._size
            case "int":
                return self._integer(shape)
            case "float":
                return self._integer(shape) + random.choice((0.0, 0.0, 0.5, 0.25))
            case "bool":
                return random.random() < 0.5
            case "digits" | "bits":
                return "1" + "".join(random.choices("01" if shape.kind == "bits" else "0123456789", k=self._size))
            case "letter":
                return random.choice(shape.constants or "".join(self._words) or "aelo")
            case "sentence":
                return " ".join(self._word(shape) for _ in range(self._size))
            case "row":
                return self.line(shape)
            case "list":
                return self._items(shape)
            case "tuple":
                return tuple(self._items(shape))
            case "dict":
                return {key: self.value(shape.item or _INT) for key in shape.constants or self._keys(shape)}
            case "record":
                return dict(zip(shape.constants, self._items(shape), strict=True))
            case "object":
                name = "Object_" + "_".join(sorted(shape.constants))
                self.objects[name] = shape.constants
                pairs = zip(shape.constants, self._items(shape), strict=True)
                return Code(f"{name}({', '.join(f'{key}={value!r}' for key, value in pairs)})")
            case "function":
                names = "xyzw"[: shape.least]
                body = random.choice((" + ", " * ")).join(names) or "1"
                return Code(f"lambda {', '.join(names)}: {body}{random.choice((' + 1', ' * 2', ' % 2', ' - 3'))}")
            case "array":
                return Code(f"np.array({self.value(shape.item or _INTS)!r})")
        return self._word(shape)

    def _keys(self, shape: Shape) -> list[str]:
        """Some new words, and some or all of those used so far, so that they can be looked up."""
        nested = shape.item is not None and shape.item.kind in ("dict", "record", "list")
        known = self._words if self._random.random() < 0.6 else self._words[::2]
        fresh = self._random.sample(WORDS, min(self._size, _MOST_NESTED_KEYS) if nested else self._size)
        keys = list(dict.fromkeys([*known[: self._size], *fresh]))[: len(fresh) + bool(known)]
        self._words += keys
        return self._random.sample(keys, len(keys))

    def _items(self, shape: Shape) -> list[Any]:
        if shape.fields:
            return [self.value(field) for field in shape.fields]
        item = shape.item or _INT
        items = [self.value(item) for _ in range(max(self._size, 0 if self._edge else shape.least))]
        if self._distinct and item.kind == "int" and not item.constants:
            items = self._random.sample(range(1, max(self._top, len(items)) + 1), len(items))
            self._numbers += items
        return sorted(items, reverse=self._order < 0) if self._order and item.kind == "int" else items

    def _integer(self, shape: Shape) -> int:
        random, chance = self._random, self._random.random()
        if shape.constants and chance < 0.5:
            number = int(random.choice(shape.constants)) + random.choice((-1, 0, 0, 1, random.randint(-9, 9)))
            if chance < 0.15:  # well past the constant, where a formula for that side shows
                number += random.randint(1, abs(number) + 1)
            number = number if self._edge or min(shape.constants) < 0 else max(number, 1)
        elif self._numbers and chance > 0.75:
            return random.choice(self._numbers)
        else:
            number = random.randint(1, self._top)
            number *= random.choice((1, -1)) if self._sign is None else self._sign or random.choice((0, 0, 1))
        self._numbers.append(number)
        return number

    def _word(self, shape: Shape) -> str:
        random, chance = self._random, self._random.random()
        if shape.constants and chance < 0.85:
            return str(random.choice(shape.constants))
        if self._words and chance > 0.6:
            word = random.choice(self._words)
            return random.choice((word, word, word[1:] or word, word[:-1] or word))
        word = random.choice(WORDS)
        if shape.item and shape.item.constants and chance < 0.5:
            letters = shape.item.constants
            word = "".join(random.choices(letters if chance < 0.2 else (*letters, *word), k=self._size + 2))
        self._words.append(word[: self._size] if self._edge else word)
        return self._words[-1]
