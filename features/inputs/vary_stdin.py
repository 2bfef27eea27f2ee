"""Variations and edge cases of an example's stdin that keep its layout, its counts and its order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

from misstep.features.inputs.usage import Usage
from misstep.features.inputs.vary_calls import in_the_order_of, is_permutation, nearby, respelt

_TOKEN = re.compile(r"((?<![\w.])-?\d{1,18}\.\d{1,9}(?![\w.])|(?<![\w.])-?(?:0|[1-9]\d{0,17})(?![\w.])|\w+)")
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,17})")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_KEYWORDS = frozenset({"null", "None", "True", "False", "true", "false"})
_MAX_LENGTH = 600

Token = int | float | str


@dataclass(frozen=True)
class _Line:
    """Tokens, and the text before, between and after them."""

    tokens: tuple[Token, ...]
    gaps: tuple[str, ...]

    @classmethod
    def read(cls, text: str) -> "_Line":
        parts = _TOKEN.split(text)
        tokens = (int(t) if _INTEGER.fullmatch(t) else float(t) if _DECIMAL.fullmatch(t) else t for t in parts[1::2])
        return cls(tuple(tokens), tuple(parts[::2]))

    @property
    def is_list(self) -> bool:
        return len(self.tokens) > 2 and len(set(self.gaps[1:-1])) == 1 and len(set(map(type, self.tokens))) == 1

    def holding(self, tokens: list[Token]) -> "_Line":
        if len(tokens) == len(self.tokens):
            return replace(self, tokens=tuple(tokens))
        return _Line(tuple(tokens), (self.gaps[0], *[self.gaps[1]] * (len(tokens) - 1), self.gaps[-1]))

    def __str__(self) -> str:
        return "".join(f"{gap}{token}" for gap, token in zip(self.gaps, (*self.tokens, ""), strict=True))


class StdinVariations:
    def __init__(self, stdin: str, usage: Usage | None, random: Random) -> None:
        self._random = random
        self._constants = usage.numbers if usage else []
        self._words = usage.strings if usage else []
        text = stdin.replace("\r\n", "\n").removesuffix("\n") if len(stdin) <= _MAX_LENGTH else ""
        self._lines = [_Line.read(line) for line in text.split("\n")]
        self._lengths = {row: count for row in range(len(self._lines)) if (count := self._length_field(row))}
        fixed = {*self._lengths.values(), *self._line_counts()}
        self._free = [
            (row, column)
            for row, line in enumerate(self._lines)
            for column, token in enumerate(line.tokens)
            if (row, column) not in fixed and token not in _KEYWORDS
        ]

    def _length_field(self, row: int) -> tuple[int, int] | None:
        """Where a number just above this line gives its length."""
        line = self._lines[row]
        lengths = {len(line.tokens)} if len(line.tokens) > 1 else {len(str(line))} - {0, 1}
        for above in range(row - 1, max(row - 4, -1), -1):
            header = self._lines[above].tokens
            for column, token in enumerate(header if len(header) <= 3 else ()):
                if token in lengths and (len(line.tokens) > 1 or isinstance(line.tokens[0], str)):
                    return above, column
        return None

    def _line_counts(self) -> Iterator[tuple[int, int]]:
        """Numbers on the first line that may say how many lines, or groups of lines, follow."""
        rest = len(self._lines) - 1
        for column, token in enumerate(self._lines[0].tokens[:3] if len(self._lines[0].tokens) <= 4 else ()):
            if isinstance(token, int) and 0 < token <= rest + 1 and rest and (rest > 1 or token == 1):
                yield 0, column

    def ordinary(self, count: int) -> Iterator[str]:
        """Inputs near the example, without those that break a pattern in it which the task may promise."""
        yield from self._regrouped()
        for _ in range(count if self._free else 0):
            lines = list(self._lines)
            for _ in range(self._random.choice((1, 1, 2, 3))):
                row, column = self._random.choice(self._free)
                chance = self._random.random()
                if chance < 0.3 and self._can_resize(row):
                    self._resize(lines, row, max(2, len(lines[row].tokens) + self._random.choice((-2, -1, 1, 2))))
                elif chance < 0.45 and lines[row].is_list:
                    self._put(lines, row, self._random.sample(lines[row].tokens, len(lines[row].tokens)))
                elif column < len(lines[row].tokens):
                    tokens = list(lines[row].tokens)
                    tokens[column] = self._like(tokens[column], row)
                    self._put(lines, row, tokens)
            if all(map(_keeps_pattern, self._lines, lines)):
                yield _text(lines)

    def _regrouped(self) -> Iterator[str]:
        """When the first line counts the groups of lines below it: one group fewer, and one more."""
        head, *rest = self._lines
        count = head.tokens[0] if len(head.tokens) == 1 else 0
        if not isinstance(count, int) or not 0 < count <= len(rest) or len(rest) % count:
            return
        size = len(rest) // count
        if size == 1 and count > 1 and all(len(line.tokens) == count for line in rest):  # a square
            yield _text([head.holding([count - 1]), *(line.holding(list(line.tokens[:-1])) for line in rest[:-1])])
        elif 1 not in self._lengths or self._lengths[1] != (0, 0):
            if count > 1:
                yield _text([head.holding([count - 1]), *rest[:-size]])
            yield _text([head.holding([count + 1]), *rest, *rest[:size]])

    def edges(self) -> Iterator[str]:
        rows = list(dict.fromkeys(row for row, _ in self._free))
        for row in self._random.sample(rows, min(len(rows), 3)):
            tokens = self._lines[row].tokens
            if self._can_resize(row):
                lines = list(self._lines)
                self._resize(lines, row, 1)
                yield _text(lines)
                if lines[row].gaps == ("[", "]") and row not in self._lengths:
                    yield _text([*lines[:row], _Line((), ("[]",)), *lines[row + 1 :]])
            column = self._random.choice([column for free_row, column in self._free if free_row == row])
            token = tokens[column]
            others: list[Token] = [token[0], token[0] * len(token)] if isinstance(token, str) else [1, 0, -token]
            rewritten = [[*tokens[:column], other, *tokens[column + 1 :]] for other in others]
            for new in [*rewritten, *([[token] * len(tokens)] if self._lines[row].is_list else [])]:
                lines = list(self._lines)
                self._put(lines, row, new)
                yield _text(lines)

    def _can_resize(self, row: int) -> bool:
        """Whether the line is a list whose length no other line shares."""
        length = len(self._lines[row].tokens)
        if row in self._lengths:
            return self._lines[row].is_list and list(self._lengths.values()).count(self._lengths[row]) == 1
        return self._lines[row].is_list and sum(len(line.tokens) == length for line in self._lines) == 1

    def _resize(self, lines: list[_Line], row: int, size: int) -> None:
        tokens = list(lines[row].tokens)
        while len(tokens) > size:
            tokens.pop(self._random.randrange(len(tokens)))
        while len(tokens) < size:
            tokens.insert(self._random.randint(0, len(tokens)), self._like(self._random.choice(tokens), row))
        if is_permutation(example := self._lines[row].tokens):
            first = 0 if 0 in example else 1
            tokens = list(self._random.sample(range(first, first + size), size))
        self._put(lines, row, tokens)
        if row in self._lengths:
            above, column = self._lengths[row]
            header = lines[above].tokens
            lines[above] = lines[above].holding([*header[:column], size, *header[column + 1 :]])

    def _put(self, lines: list[_Line], row: int, tokens: list[Token]) -> None:
        example = self._lines[row]
        lines[row] = example.holding(in_the_order_of(example.tokens, tokens) if example.is_list else tokens)

    def _like(self, token: Token, row: int) -> Token:
        random, line = self._random, self._lines[row]
        if isinstance(token, str):
            if token in self._words:
                return random.choice(self._words)
            others = [other for other in line.tokens if isinstance(other, str)]
            if len(token) == 1 or (len(others) > 1 and random.random() < 0.5):
                return random.choice(others or [token])
            return respelt(token, "", random, same_length=row in self._lengths)
        if isinstance(token, float):
            return round(float(nearby(token, self._constants, random)), 2)
        if len(str(token)) > 3 and set(str(token)) <= {"0", "1"}:
            return int("1" + respelt(str(token)[1:], "01", random, same_length=True))
        peers = [peer for peer in line.tokens if isinstance(peer, int)]
        if len(peers) > 3 and random.random() < 0.8:
            return random.randint(min(peers), max(peers))
        alike = [other for other in self._lines[1:] if len(other.tokens) == len(line.tokens) > 1]
        peers = [peer for other in alike for peer in other.tokens if isinstance(peer, int)]
        if row and len(alike) > 1 and peers:
            return random.randint(min(peers), max(peers))
        if len(line.tokens) == 1 and random.random() < 0.2:
            return token * random.randint(2, 9) + random.randint(0, 9)
        return int(nearby(token, self._constants, random))


def _keeps_pattern(example: _Line, line: _Line) -> bool:
    old, new = example.tokens, line.tokens
    if old == new or not all(isinstance(token, int) for token in (*old, *new)):
        return True
    if is_permutation(old):
        return sorted(new) == list(range(int(min(old)), int(min(old)) + len(new)))
    if len(old) == 2:
        return (int(old[0]) < int(old[1])) == (int(new[0]) < int(new[1]))
    if len(old) > 2 and set(old) <= {0, 1}:
        return set(new) <= {0, 1}
    return len(old) < 4 or len(set(old)) < len(old) or len(set(new)) == len(new)


def _text(lines: list[_Line]) -> str:
    return "".join(f"{line}\n" for line in lines)
