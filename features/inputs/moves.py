"""Small changes to an input's values, of the sorts on which programs turn: ties, multiples, lengths, capitals."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations
from random import Random
from typing import Any, NamedTuple

from misstep.features.inputs.properties import in_the_order_of, is_number
from misstep.features.inputs.survey import Constants

Path = tuple[Any, ...]
"""The way to a value: the position of an argument or a line, and then indexes and keys."""
Options = list[list[Any]]
"""What a value may become, in groups of one kind. Each kind is as likely as any other, however many it holds."""

_MOST_PATHS = 40
_LONGEST = 30
_KINDS_OF_CHARACTER = (str.islower, str.isupper, str.isdigit, lambda letter: not letter.isalnum())


class Move(NamedTuple):
    path: Path
    value: Any

    def made_in(self, values: Any) -> Any:
        if not self.path:
            return self.value
        key, rest = self.path[0], Move(self.path[1:], self.value)
        if isinstance(values, dict):
            return values | {key: rest.made_in(values[key])}
        return type(values)(rest.made_in(item) if place == key else item for place, item in enumerate(values))


def paths_in(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The value and all that it holds."""
    yield path, value
    if isinstance(value, list | tuple | dict):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from paths_in(item, (*path, key))


class Moves:
    """The moves from one input. `values` has a value for each argument or line."""

    def __init__(self, values: list[Any], constants: Constants, random: Random) -> None:
        self._values, self._constants, self._random = values, constants, random
        self.held = dict(islice(paths_in(values), _MOST_PATHS))
        self.numbers = {path: value for path, value in self.held.items() if is_number(value) and abs(value) < 1e12}
        self._texts = {path: value for path, value in self.held.items() if isinstance(value, str)}
        self._inner: dict[Path, list[Path]] = {}
        for path in list(self.held)[1:]:
            self._inner.setdefault(path[:-1], []).append(path)
        self._options: dict[Path, Options] = {}

    def at_random(self) -> Move | None:
        """A collection is changed as a whole as often as in one of its items, however many it has."""
        random, path = self._random, Path()
        while True:
            inner = self._inner.get(path)
            if not inner or random.random() < (0.45 if isinstance(self.held[path], list) and path else 0.15):
                break
            path = random.choice(inner)
        if path not in self._options:
            self._options[path] = [group for group in self._options_at(path) if group]
        return Move(path, random.choice(random.choice(self._options[path]))) if self._options[path] else None

    def to_constants(self) -> Iterator[list[Move]]:
        """For each number and text, the moves that bring it to what the program tests for."""
        for path, number in self.numbers.items():
            exact = [_like(number, constant) for constant in self._constants.numbers]
            yield [Move(path, new) for new in (*exact, *self._multiples(number, 0))]
        for path, text in self._texts.items():
            holding = [new for constant in self._constants.texts for new in (constant, text + constant)]
            yield [Move(path, new) for new in (*holding, *self._of_tested_lengths(text, (0,)))]
        if self._constants.tests_for_ties:
            yield [Move(path, self.numbers[other]) for path, other in permutations(list(self.numbers)[:3], 2)]

    def _options_at(self, path: Path) -> Options:
        value = self.held[path]
        if isinstance(value, bool):
            return [[not value]]
        if path in self.numbers:
            options = self._of_number(value, [other for at, other in self.numbers.items() if at != path])
            return [[_like(value, new) for new in group] for group in options]
        if isinstance(value, str):
            return self._of_text(value, [other for at, other in self._texts.items() if at != path])
        if isinstance(value, dict):
            return [[{key: item for key, item in value.items() if key != gone} for gone in value]]
        if not isinstance(value, list | tuple) or not value:
            return []
        return self._of_items(list(value)) if isinstance(value, list) and path else self._of_fields(value)

    def _of_number(self, number: float, others: list[float]) -> Options:
        tested, others = self._constants.numbers, others[:6]
        return [
            list(tested),
            [constant + step for constant in tested for step in (-1, 1)],
            [*self._multiples(number, 0), *self._multiples(number, -1), *self._multiples(number, 1)],
            others,
            [new for one, other in combinations(others[:3], 2) for new in (one + other, abs(one - other))],
            [number + step for step in (-2, -1, 1, 2)],
            list(range(1, 13)),
            [*(root * root for root in range(2, 8)), *_with_other_digits(number), 2 * number, 0, -number],
        ]

    def _multiples(self, number: float, skipped: int) -> list[int]:
        """Near the number, of each divisor and each two, with the remainders that may be tested for."""
        divisors = self._constants.divisors
        periods = dict.fromkeys([*divisors, *(math.lcm(*pair) for pair in combinations(divisors, 2))])
        remainders = dict.fromkeys([0, *(one for one in self._constants.numbers if isinstance(one, int) and one > 0)])
        return [
            max(round(number / period) + skipped, 1) * period + remainder
            for period in periods
            for remainder in list(remainders)[:3]
            if remainder < period
        ]

    def _of_text(self, text: str, others: list[str]) -> Options:
        random, tested = self._random, self._constants.texts
        places = sorted({0, len(text) // 2, random.randint(0, len(text)), len(text)})
        letters = dict.fromkeys("".join(one for one in tested if len(one) <= _LONGEST))

        def with_added(pieces: Sequence[str]) -> list[str]:
            return [text[:place] + piece + text[place:] for piece in pieces for place in places]

        return [
            list(tested),
            with_added(tested),
            with_added(list(letters)),
            with_added("Q7"),
            with_added(" !"),
            [text.upper(), text.lower(), text.capitalize(), text[:-1] + text[-1:].swapcase()],
            ["".join("m" if is_kind(one) else one for one in text) for is_kind in _KINDS_OF_CHARACTER[1:]]
            + ["".join("7" if one.islower() else one for one in text)],
            self._of_tested_lengths(text, (-1, 0, 1)),
            [text[:place] + text[place + 1 :] for place in places if len(text) > 1],
            [text[: place + 1] + text[place:] for place in places] + [text + text[::-1], text + text[-2::-1]],
            [new for other in others[:3] for new in (other, other[::-1], other[1:] + other[:1], other.title())],
        ]

    def _of_tested_lengths(self, items: Any, steps: Sequence[int]) -> list[Any]:
        lengths = [one + step for one in self._constants.numbers if isinstance(one, int) for step in steps]
        return [(items * length)[:length] for length in lengths if 0 < length <= _LONGEST and items]

    def _of_items(self, items: list[Any]) -> Options:
        random, are_numbers = self._random, all(map(is_number, items))
        ends = [max(items), min(items)] if are_numbers else [items[0], items[-1]]
        places = sorted({0, random.randint(0, len(items)), len(items)})
        repeated = [[*items[:place], one, *items[place:]] for one in (*ends, random.choice(items)) for place in places]
        resized = [items[:place] + items[place + 1 :] for place in range(len(items))] + [items[:1], items[:2], []]
        signs = [[-abs(one) for one in items], [-one for one in items[:1]] + items[1:]] if are_numbers else []
        keeping_order = [repeated, resized, self._of_tested_lengths(items, (-1, 0, 1)), signs]
        return [
            *([in_the_order_of(items, new) for new in group] for group in keeping_order),
            *self._of_fields(items),
            [items[::-1], items + items[::-1], *([sorted(items), sorted(items)[::-1]] if are_numbers else [])],
        ]

    def _of_fields(self, fields: list[Any] | tuple[Any, ...]) -> Options:
        """Two values of one type change places, or become the same, or all do."""
        pairs = [(a, b) for a, b in combinations(range(min(len(fields), 6)), 2) if type(fields[a]) is type(fields[b])]
        swapped = [Move((a,), fields[b]).made_in(Move((b,), fields[a]).made_in(fields)) for a, b in pairs]
        tied = [Move((a,), fields[b]).made_in(fields) for pair in pairs for a, b in (pair, pair[::-1])]
        all_same = [type(fields)(fields[0] if type(one) is type(fields[0]) else one for one in fields)]
        return [swapped, tied + all_same if pairs else []]


def _like(number: float, new: float) -> float:
    """A whole number stays whole."""
    return round(new) if isinstance(number, int) else round(float(new), 2)


def _with_other_digits(number: float) -> list[int]:
    digits = str(int(abs(number)))[:3]
    return [int(digits + digits[::-1]), int(digits + digits[-2::-1]), int(digits + "0")]
