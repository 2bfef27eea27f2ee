"""The evident properties of examples, which a task may promise. An input that breaks one is only an edge case."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

Doubts = frozenset[str]
"""The names of the properties that an input breaks."""
Place = tuple[int | str, ...]
"""An argument's position, then the way into it."""
Table = Sequence[list[float]]

MALFORMED = frozenset({"type", "digits", "equal lengths", "keys", "intervals", "permutation", "bits", "time", "date"})
"""Doubts that no branch of the reference can lift, since such an input takes odd branches by accident."""
MADE_AS_EDGE, HAS_AN_ANSWER, KNOWN_WORD = "extreme", "has an answer", "a word that the reference knows"
TOO_FEW = frozenset({"not empty", "several items"})
OF_CHARACTERS = frozenset({"small letters", "capitals", "digits in text", "spaces", "punctuation"})
"""Each is broken by text that holds such a character, where no example's does."""
OF_ONE_INPUT = OF_CHARACTERS | TOO_FEW | MALFORMED | {"positive", "not negative", "single spaces", "one character"}
"""What even one made-up input can show."""

_LEAST_TO_SHOW_ORDER, _LEAST_TO_SHOW_DISTINCT = 3, 4
_LEAST_TO_SHOW_TWO_VALUES = 6
_INTERVAL_ENDS = 4


def doubts_about(arguments: Sequence[Any], examples: Sequence[Sequence[Any]]) -> Doubts:
    """What these arguments break, of all that holds for the arguments of every example."""
    shown: defaultdict[Place, list[Any]] = defaultdict(list)
    for example in examples:
        for place, value in _parts(example):
            shown[place].append(value)
    doubts = {name for place, value in _parts(arguments) for name in broken_by(value, shown[place])}
    for first, second in combinations(range(min(map(len, (arguments, *examples)))), 2):
        for name, holds in _RELATIONS.items():
            if examples and all(holds(one[first], one[second]) for one in examples):
                doubts.update([] if holds(arguments[first], arguments[second]) else [name])
    if examples and all(map(_are_intervals, examples)) and not _are_intervals(arguments):
        doubts.add("intervals")
    return frozenset(doubts)


def broken_by(value: Any, shown: Sequence[Any]) -> Iterator[str]:
    """What a value breaks, of all that holds for the values that examples show in its place."""
    if shown and not any(_kind(value) is _kind(other) for other in shown):
        yield "type"
    elif is_number(value):
        numbers = [other for other in shown if is_number(other)]
        if value <= 0 and all(number > 0 for number in numbers):
            yield "positive"
        elif value < 0 and all(number >= 0 for number in numbers):
            yield "not negative"
        if isinstance(value, float) and numbers and all(isinstance(number, int) for number in numbers):
            yield "whole"
    elif isinstance(value, str | list | dict) and not value:
        yield "not empty"
    elif isinstance(value, str):
        texts = [other for other in shown if isinstance(other, str) and other]
        if texts and all(map(str.isdigit, texts)) and not value.isdigit():
            yield "digits"
        if len(value) > 1 and texts and all(len(text) == 1 for text in texts):
            yield "one character"
        yield from kinds_of_character(value) - kinds_of_character("".join(texts)) if texts else ()
        if value != value.strip() or "  " in value:
            yield from ["single spaces"] if all(text == text.strip() and "  " not in text for text in texts) else []
    elif isinstance(value, list | dict):
        yield from _broken_by_items(_items(value), [_items(other) for other in shown if type(other) is type(value)])


def kinds_of_character(text: str) -> Doubts:
    return frozenset(map(_kind_of_character, set(text)))


def _kind_of_character(character: str) -> str:
    if character.isalpha():
        return "capitals" if character.isupper() else "small letters"
    return "digits in text" if character.isdigit() else "spaces" if character.isspace() else "punctuation"


def _broken_by_items(items: list[Any], shown: list[list[Any]]) -> Iterator[str]:
    longest = max(map(len, shown), default=0)
    if len(items) == 1 and shown and all(len(one) > 1 for one in shown):
        yield "several items"
    if longest >= _LEAST_TO_SHOW_ORDER:
        if any(all(_is_sorted(one, way) for one in shown) and not _is_sorted(items, way) for way in (False, True)):
            yield from ["sorted"] if not all(len(set(map(repr, one))) == 1 for one in shown) else []
        if all(map(is_permutation, shown)) and sorted(map(repr, items)) != _positions_like(shown[0], len(items)):
            yield "permutation"
    rows = [item for one in shown for item in one if isinstance(item, list)]
    if len(rows) > 1 and len(set(map(len, rows))) == 1 and len({len(i) for i in items if isinstance(i, list)}) > 1:
        yield "equal lengths"
    if longest >= _LEAST_TO_SHOW_DISTINCT and all(map(_are_distinct, shown)) and not _are_distinct(items):
        yield "distinct"
    values = {repr(item) for one in shown for item in one}
    if longest >= _LEAST_TO_SHOW_TWO_VALUES and len(values) == 2 and not values.issuperset(map(repr, items)):
        yield "two values"
    if longest >= _LEAST_TO_SHOW_ORDER and all(map(_is_table, (items, *shown))):
        for name, holds in _OF_TABLES.items():
            if all(map(holds, shown)) and not holds(items):
                yield name
        if len({len(table[0]) for table in (items, *shown)}) == 1:
            shown_bits = set.intersection(*map(_columns_of_bits, shown))
            yield from ["bits"] if shown_bits - _columns_of_bits(items) else []


def _is_table(rows: Sequence[Any]) -> bool:
    """Whether these are equally long lists of numbers."""
    are_numbers = all(isinstance(row, list) and all(map(is_number, row)) for row in rows)
    return are_numbers and len(set(map(len, rows))) == 1


def _columns_of_bits(table: Table) -> set[int]:
    return {number for number, column in enumerate(zip(*table, strict=True)) if set(column) <= {0, 1}}


def _is_symmetric(table: Table) -> bool:
    return list(map(list, zip(*table, strict=True))) == list(table)


def _has_constant_diagonal(table: Table) -> bool:
    return len(table) == len(table[0]) and len({row[number] for number, row in enumerate(table)}) == 1


def _has_ordered_pairs(table: Table) -> bool:
    return all(len(row) == 2 and row[0] < row[1] for row in table)


_OF_TABLES: dict[str, Callable[[Table], bool]] = {
    "symmetric": _is_symmetric,
    "constant diagonal": _has_constant_diagonal,
    "order of a pair": _has_ordered_pairs,
}


def _parts(values: Sequence[Any], place: Place = ()) -> Iterator[tuple[Place, Any]]:
    for position, value in enumerate(values):
        yield from _parts_of(value, (*place, position))


def _parts_of(value: Any, place: Place) -> Iterator[tuple[Place, Any]]:
    yield place, value
    if isinstance(value, tuple):
        yield from _parts(value, place)
    elif isinstance(value, list | dict):
        for item in _items(value):
            yield from _parts_of(item, (*place, "item"))


def _items(value: list[Any] | dict[Any, Any]) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _kind(value: Any) -> type:
    return float if is_number(value) else type(value)


def _is_sorted(items: Sequence[Any], reverse: bool) -> bool:
    return all(map(is_number, items)) and list(items) == sorted(items, reverse=reverse)


def _are_distinct(items: Sequence[Any]) -> bool:
    return len(set(map(repr, items))) == len(items)


def _positions_like(example: Sequence[int], count: int) -> list[str]:
    return sorted(map(repr, range(min(example), min(example) + count)))


def _are_intervals(values: Sequence[Any]) -> bool:
    if len(values) != _INTERVAL_ENDS or not all(map(is_number, values)):
        return False
    return bool(values[0] <= values[1] and values[2] <= values[3])


def _have_equal_lengths(first: Any, second: Any) -> bool:
    return isinstance(first, list) and isinstance(second, list) and len(first) == len(second)


def _is_bounded_by(items: Any, bound: Any) -> bool:
    if not isinstance(items, list) or not items or not all(map(is_number, (bound, *items))):
        return False
    return bool(max(items) <= bound)


def _are_keys_of(items: Any, table: Any) -> bool:
    return isinstance(items, list) and isinstance(table, dict) and all(item in list(table) for item in items)


_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "equal lengths": _have_equal_lengths,
    "upper bound": _is_bounded_by,
    "keys": _are_keys_of,
}


def in_the_order_of(example: Sequence[Any], items: list[Any]) -> list[Any]:
    """The items, sorted if the example was: the task may promise it."""
    if len(example) > 2 and all(type(item) in (int, float) for item in (*example, *items)):
        for reverse in (False, True):
            if list(example) == sorted(example, reverse=reverse):
                return sorted(items, reverse=reverse)
    return items


def is_permutation(items: Sequence[Any]) -> bool:
    """Whether these are the positions of a list, from 0 or 1, out of order."""
    if len(items) < 3 or any(type(item) is not int for item in items) or list(items) == sorted(items):
        return False
    return min(items) in (0, 1) and sorted(items) == list(range(min(items), min(items) + len(items)))
