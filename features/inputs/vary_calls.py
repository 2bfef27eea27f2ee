"""Variations and edge cases of a test that calls a function."""

import ast
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from misstep.features.inputs.properties import in_the_order_of, is_permutation
from misstep.features.inputs.shapes import WORDS
from misstep.features.inputs.survey import Survey
from misstep.features.program.layout import Layout
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.nodes import last_name
from misstep.features.program.program import Program

_USUAL_ITEMS, _MAX_ITEMS = 3, 12
_MAX_DEPTH = 4  # a list may grow at every level, so what lies deeper is left as it is


class CallVariations:
    """The literals that a test hands to the reference's functions, directly or through variables, made to vary."""

    def __init__(self, call: str, survey: Survey, random: Random) -> None:
        self._random, self._constants = random, survey.constants
        self._texts: list[str] = []
        self.values: list[Any] = []
        self.functions: tuple[str, ...] = ()
        """The reference's functions, classes and methods that the test calls."""
        program = Program(with_line_feeds(call))
        if program.tree is None:
            return
        calls = [call for call in program.index.all(ast.Call) if last_name(call) in survey.defined]
        self.functions = tuple(map(last_name, calls))
        layout, position = Layout(program), 0
        for node in sorted(_arguments(program, calls), key=layout.span):
            try:
                self.values.append(ast.literal_eval(node))
            except (ValueError, TypeError):
                continue
            start, end = layout.span(node)
            self._texts.append(program.source[position:start])
            position = end
        self._texts.append(program.source[position:])

    def ordinary(self, count: int) -> Iterator[str]:
        """Like the example: order, signs and equal lengths are kept."""
        for _ in range(count if self.values else 0):
            yield self.with_values(self._varied())

    def edges(self) -> Iterator[str]:
        """Empty, single, zero, negative and equal values, in all the arguments at once and in one at a time."""
        for base in (self.values, self._varied()) if self.values else ():
            options = [_edges(value) for value in base]
            for rank in range(max(map(len, options))):
                together = [edges[rank] if rank < len(edges) else v for edges, v in zip(options, base, strict=True)]
                yield self.with_values(together)
                for place, value in enumerate(together):
                    if not self._is_paired(place):
                        yield self.with_values([*base[:place], value, *base[place + 1 :]])

    def _is_paired(self, place: int) -> bool:
        """Whether this list runs beside another of its length."""
        lengths = [len(value) if isinstance(value, list) else None for value in self.values]
        return lengths[place] is not None and lengths.count(lengths[place]) > 1

    def with_values(self, values: Sequence[Any]) -> str:
        literals = [_literal(value) for value in values]
        return "".join(text + literal for text, literal in zip(self._texts, [*literals, ""], strict=True))

    def _varied(self) -> list[Any]:
        random = self._random
        sizes: dict[int, int] = {}
        values = [self._like(value, sizes) if random.random() < 0.8 else value for value in self.values]
        for place, value in enumerate(values):
            if self._is_paired(place) and len(self.values[place]) in sizes and value is self.values[place]:
                values[place] = self._like(value, sizes)
        half = len(values) // 2
        if half > 1 and len({type(value) for value in values}) == 1 and random.random() < 0.4:
            # Two dates, points or intervals, given part by part, that agree in most parts.
            for place in random.sample(range(half), random.randint(half - 1, half)):
                values[place + half] = values[place]
            return values
        # Searches and comparisons turn on one argument being equal to another, or to a part of it.
        place = random.randrange(len(values))
        kin = [
            part
            for other in (*values[:place], *values[place + 1 :])
            for part in (other, *(other if isinstance(other, list | tuple | dict) else ()))
            if _kind(part) == _kind(values[place])
        ]
        if kin and random.random() < 0.5:
            values[place] = part = random.choice(kin)
            if isinstance(part, str) and len(part) > 1:
                short = len(self.values[place]) == 1
                values[place] = random.choice(part if short else (part, part[1:], part[:-1], part[1:-1] or part))
        return values

    def _like(self, value: Any, sizes: dict[int, int], depth: int = 0) -> Any:
        random = self._random
        if isinstance(value, bool):
            return random.random() < 0.5
        if isinstance(value, int | float):
            return type(value)(round(nearby(value, self._constants.numbers, random), 2)) if abs(value) < 1e15 else value
        if isinstance(value, str):
            return self._like_text(value)
        if isinstance(value, tuple):
            return tuple(self._like(item, sizes, depth) for item in value)
        if isinstance(value, dict):
            return self._like_dict(value, sizes, depth)
        if not isinstance(value, list) or not value or depth == _MAX_DEPTH:
            return value
        least = min(max(len(value), 2), _USUAL_ITEMS)
        size = sizes.setdefault(len(value), random.randint(least, min(len(value) + 2, _MAX_ITEMS)))
        if is_permutation(value):
            return in_the_order_of(value, random.sample(range(min(value), min(value) + size), size))
        items = random.sample(value, min(size, len(value))) if random.random() < 0.6 else []
        items += random.choices(value, k=size - len(items))
        items = [
            self._like(item, sizes, depth + 1) if isinstance(item, list) or random.random() < 0.5 else item
            for item in items
        ]
        return in_the_order_of(value, items)

    def _like_dict(self, value: dict[Any, Any], sizes: dict[int, int], depth: int) -> dict[Any, Any]:
        """Some of its entries, in any order. A record, whose values are of several types, keeps them all."""
        random, keys = self._random, list(value)
        if len(set(map(type, value.values()))) == 1 and random.random() < 0.6:
            keys = random.sample(keys, random.randint(min(len(keys), 2), len(keys)))
        lengths = [len(item) for item in value.values() if isinstance(item, list)]
        if len(lengths) > 1 and len(set(lengths)) == 1:  # rows of a table, such as one number for each month
            sizes.setdefault(lengths[0], lengths[0])
        changed = [key for key in keys if isinstance(value[key], list) or random.random() < 0.7]
        return {key: self._like(value[key], sizes, depth) if key in changed else value[key] for key in keys}

    def _like_text(self, text: str) -> str:
        random, known = self._random, self._constants.texts
        if text in known and random.random() < 0.9:
            return random.choice(known)
        if " " in text.strip() and random.random() < 0.3:
            words = text.split()
            return " ".join(random.choices(words, k=random.randint(1, len(words) + 1)))
        if len(text) <= 1:
            return random.choice("aeost") if text.islower() else text
        if text.isalpha() and text.islower() and random.random() < 0.5:
            return random.choice(WORDS)
        return respelt(text, "".join(word for word in known if len(word) == 1 or word.isalpha()), random)


def nearby(number: float, constants: Sequence[float], random: Random) -> float:
    """A number of about the same size, or near one that the reference tests. Only a negative one may give another."""
    chance = random.random()
    if constants and chance < 0.35:
        other = random.choice(constants)
        other += random.choice((-1, 0, 0, 1, random.randint(0, int(abs(other)))))
    elif chance < 0.6:
        other = number + random.choice((-2, -1, 1, 2))
    else:
        other = random.randint(1, int(abs(number) * 1.5) + 6) * (random.choice((-1, 1)) if number < 0 else 1)
    return other if other > 0 or number < 0 else number + 1


def respelt(text: str, extra: str, random: Random, same_length: bool = False) -> str:
    letters = list(text)
    for _ in range(random.randint(1, 3)):
        place, chance = random.randrange(len(letters)), random.random()
        if same_length or chance < 0.4:
            letters[place] = random.choice(text + extra)
        elif chance < 0.7 or len(letters) < 3:
            letters.insert(place, random.choice((letters[place], random.choice(text + extra))))
        else:
            letters.pop(place)
    return "".join(letters)


def _kind(value: Any) -> tuple[type, ...]:
    return (type(value), *map(type, value[:1])) if isinstance(value, list | tuple) else (type(value),)


def _edges(value: Any) -> list[Any]:
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [type(value)(edge) for edge in (0, 1, -value or -3, -1)]
    if isinstance(value, str):
        return ["", value[:1], value[:1] * 2, value[:3] + value[:3][::-1]]
    if isinstance(value, list):
        edges = [[], value[:1]]
        if value and all(type(item) in (int, float) for item in value):
            edges.append(in_the_order_of(value, [-abs(item) - 1 for item in value]))
            edges.append(in_the_order_of(value, [-item if place % 2 else item for place, item in enumerate(value)]))
            edges.append(in_the_order_of(value, [0, *value[1:]]))
        return [*edges, value[:1] * 2]
    return [{}] if isinstance(value, dict) else []


def _literal(value: Any) -> str:
    """Like repr, but with every set in an order that does not depend on the hash seed."""
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(map(_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items},)" if len(value) == 1 else f"({items})"
    return repr(value)


def _arguments(program: Program, calls: list[ast.Call]) -> list[ast.expr]:
    """What is assigned or handed to the reference. Of an array or another object, it is what that is made from."""
    found = [node.value for node in program.index.all(ast.Assign)]
    for call in calls:
        found += [*call.args, *(keyword.value for keyword in call.keywords)]
    for node in found:  # it grows as it is read
        if isinstance(node, ast.Call) and (last_name(node.func) == "array" or last_name(node.func)[:1].isupper()):
            found += [*node.args, *(keyword.value for keyword in node.keywords)]
    return list(dict.fromkeys(found))
