"""Variations and edge cases of an example's stdin that keep its layout, its counts and its order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from random import Random
from typing import Any

from misstep.features.inputs.properties import Doubts, broken_by, in_the_order_of, is_permutation
from misstep.features.inputs.shapes import WORDS
from misstep.features.inputs.survey import Survey
from misstep.features.inputs.vary_calls import nearby, respelt
from misstep.features.program.caching import cached_property

_TOKEN = re.compile(r"((?<![\w.])-?\d{1,18}\.\d{1,9}(?![\w.])|(?<![\w.])-?(?:0|[1-9]\d{0,17})(?![\w.])|\w+)")
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,17})")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_TIME = re.compile(r"(?<!\d)(?:[01]\d|2[0-3]):[0-5]\d(?!\d)")
_DATE = re.compile(r"(?<![\d-])\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?!\d)")
_KEYWORDS = frozenset({"null", "None", "True", "False", "true", "false"})
_MAX_LENGTH = 600
_MOST_FIELDS = 4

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

    def is_label(self, column: int) -> bool:
        """As `k` is in `k = 3`."""
        return isinstance(self.tokens[column], str) and self.gaps[column + 1].startswith(" = ")

    @property
    def rows(self) -> list[list[Token]]:
        """The inner lists of a line such as `[[1, 2], [3, 4]]`; none for any other line."""
        if not self.gaps[0].replace(" ", "").endswith("[["):
            return []
        rows: list[list[Token]] = []
        for gap, token in zip(self.gaps, self.tokens, strict=False):
            rows += [[]] if "[" in gap else []
            rows[-1].append(token)
        return rows

    @property
    def length(self) -> int:
        """How many items or letters it holds; 0 for a single number."""
        if len(self.tokens) == 1:
            return len(self.tokens[0]) if isinstance(self.tokens[0], str) else 0
        return len(self.rows or self.tokens)

    def holding(self, tokens: list[Token]) -> "_Line":
        if not tokens:
            return _Line((), (self.gaps[0] + self.gaps[-1],))
        if len(tokens) == len(self.tokens):
            return replace(self, tokens=tuple(tokens))
        return _Line(tuple(tokens), (self.gaps[0], *[self.gaps[1]] * (len(tokens) - 1), self.gaps[-1]))

    def __str__(self) -> str:
        return "".join(f"{gap}{token}" for gap, token in zip(self.gaps, (*self.tokens, ""), strict=True))


class StdinVariations:
    def __init__(self, stdin: str, survey: Survey | None, random: Random) -> None:
        self._random = random
        self._constants = survey.constants.numbers if survey else ()
        self._words = survey.constants.texts if survey else ()
        self._reads_fractions = survey is not None and survey.calls("float")
        self._splits = survey is None or survey.calls("split") or survey.calls("eval")
        self._has_line_count = survey is None or not survey.reads_fixed_lines
        self._too_long = len(stdin) > _MAX_LENGTH
        self._lines = _read("" if self._too_long else stdin)
        self._lengths = {row: count for row in range(len(self._lines)) if (count := self._length_field(row))}
        self._has_sentinel = survey is not None and survey.reads_until_told and self._ends_with_constant()
        self._fixed = {*self._lengths.values(), *self._word_lengths()}
        self._fixed.update([(len(self._lines) - 1, 0)] if self._has_sentinel else self._line_counts())
        self._free = [
            (row, column)
            for row, line in enumerate(self._lines)
            for column, token in enumerate(line.tokens)
            if (row, column) not in self._fixed and token not in _KEYWORDS and not line.is_label(column)
        ]

    def _ends_with_constant(self) -> bool:
        """Whether the last line alone is a value that the reference tests for."""
        *body, last = self._lines
        known = [*self._constants, *self._words, *(word.upper() for word in self._words)]
        counted = bool(body) and body[0].tokens == (len(body),)
        return not counted and last not in body and len(last.tokens) == 1 and last.tokens[0] in known

    def _word_lengths(self) -> Iterator[tuple[int, int]]:
        """Numbers that give the lengths of the words on the next line."""
        for row, (line, following) in enumerate(pairwise(self._lines)):
            if line.tokens == tuple(len(word) if isinstance(word, str) else None for word in following.tokens):
                self._lengths[row + 1] = (row, 0)
                yield from ((row, column) for column in range(len(line.tokens)))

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
        rest = len(self._lines) - 1 if self._has_line_count else 0
        for column, token in enumerate(self._lines[0].tokens[:3] if len(self._lines[0].tokens) <= 4 else ()):
            if isinstance(token, int) and 0 < token <= rest + 1 and rest and (rest > 1 or token == 1):
                yield 0, column

    def ordinary(self, count: int) -> Iterator[str]:
        """Inputs near the example. Some break a pattern in it, which `doubts_about` tells."""
        yield from self._regrouped()
        for _ in range(count if self._free else 0):
            lines = list(self._lines)
            for _ in range(self._random.choice((1, 1, 2, 3))):
                row, column = self._random.choice(self._free)
                chance = self._random.random()
                if chance < 0.3 and self._can_resize(row):
                    self._resize(lines, row, max(2, len(lines[row].tokens) + self._random.choice((-2, -1, 1, 2))))
                elif chance < 0.45 and lines[row].is_list and not self._is_header(row):
                    self._put(lines, row, self._random.sample(lines[row].tokens, len(lines[row].tokens)))
                elif column < len(lines[row].tokens):
                    tokens = list(lines[row].tokens)
                    tokens[column] = self._like(tokens[column], row)
                    self._put(lines, row, tokens)
            if self._has_sentinel and len(lines) > 2 and self._random.random() < 0.5:
                body = lines[:-1]
                lines = [*self._random.sample(body, self._random.randint(2, len(body))), lines[-1]]
            yield _text(lines)

    @property
    def is_empty(self) -> bool:
        """Whether it shows no values: it is blank, an empty list, or only the sentinel."""
        return not self._too_long and not any(line.tokens for line in self._lines[: -1 if self._has_sentinel else None])

    @property
    def is_plain(self) -> bool:
        """Whether it is too simple to hide a promise: it has one value on each line, and no count."""
        counted = self._lengths or (not self._has_sentinel and any(self._line_counts()))
        return not (counted or self._too_long) and all(len(line.tokens) <= 1 for line in self._lines)

    def doubts_about(self, stdin: str) -> Doubts:
        """The example's properties that another input breaks."""
        lines = _read(stdin)
        if len(lines) != len(self._lines) or self._has_sentinel:
            shown = [token for line in self._lines[: -1 if self._has_sentinel else None] for token in line.tokens]
            tokens = [token for line in lines[: -1 if self._has_sentinel else None] for token in line.tokens]
            return frozenset(name for token in tokens for name in broken_by(token, shown))
        doubts = {name for old, new in zip(self._lines, lines, strict=True) for name in _broken_in_line(old, new)}
        if _may_be_position(self._lines) and not _may_be_position(lines):
            doubts.add("within the length")
        for rows in self._tables():
            if any(len(lines[row].tokens) != len(self._lines[row].tokens) for row in rows):
                doubts.add("equal lengths")
                continue
            old, new = ([list(table[row].tokens) for row in rows] for table in (self._lines, lines))
            doubts.update(broken_by(new, [old]))
            for old_column, column in zip(zip(*old, strict=True), zip(*new, strict=True), strict=True):
                doubts.update(broken_by(list(column), [list(old_column)]))
        return frozenset(doubts)

    def _tables(self) -> list[list[int]]:
        """The rows of each run of lines below the first that have the same few fields."""
        rows = range(1, len(self._lines))
        runs = groupby(rows, lambda row: len(self._lines[row].tokens))
        return [table for width, run in runs if len(table := list(run)) > 1 and 1 < width <= _MOST_FIELDS]

    @property
    def values(self) -> list[Any]:
        """For each line that can change: its text, its list, or those of its fields that give no length."""
        values: list[Any] = []
        for row, columns in self._free_columns.items():
            tokens = [self._lines[row].tokens[column] for column in columns]
            if self._is_text(row):
                values.append(str(self._lines[row]))
            else:
                values.append(tokens if self._is_list(row) else tuple(tokens) if len(tokens) > 1 else tokens[0])
        return values

    def with_values(self, values: Sequence[Any]) -> str:
        lines = list(self._lines)
        for (row, columns), value in zip(self._free_columns.items(), values, strict=True):
            if self._is_text(row):
                lines[row] = _Line((value,), ("", ""))
            elif self._is_list(row):
                lines[row] = lines[row].holding(value)
            else:
                new = dict(zip(columns, value if isinstance(value, tuple) else [value], strict=True))
                lines[row] = lines[row].holding([new.get(*field) for field in enumerate(lines[row].tokens)])
        for row in self._lengths.keys() & self._free_columns.keys():
            if lines[row].length != self._lines[row].length and (self._is_list(row) or len(lines[row].tokens) == 1):
                self._count(lines, row, len(lines[row].tokens) if self._is_list(row) else lines[row].length)
        return _text(lines)

    @cached_property
    def _free_columns(self) -> dict[int, list[int]]:
        return {row: [column for _, column in places] for row, places in groupby(self._free, lambda place: place[0])}

    def _is_list(self, row: int) -> bool:
        return len(self._free_columns[row]) == len(self._lines[row].tokens) and self._can_resize(row)

    def _is_text(self, row: int) -> bool:
        """Whether the reference takes the line whole, and so its spaces and signs may change too."""
        line = self._lines[row]
        has_fields = self._splits and bool(re.search(r"[\s,]", str(line)))
        is_free = len(self._free_columns[row]) == len(line.tokens) and row not in self._lengths
        return is_free and not has_fields and any(isinstance(token, str) for token in line.tokens)

    def _regrouped(self) -> Iterator[str]:
        """When the first line counts the groups of lines below it: one group fewer, and one more."""
        head, *rest = self._lines
        count = head.tokens[0] if len(head.tokens) == 1 else 0
        if self._has_sentinel or not isinstance(count, int) or not 0 < count <= len(rest) or len(rest) % count:
            return
        size = len(rest) // count
        if size == 1 and count > 2 and all(len(line.tokens) == count for line in rest):  # a square
            yield _text([head.holding([count - 1]), *(line.holding(list(line.tokens[:-1])) for line in rest[:-1])])
        elif self._lengths.get(1) != (0, 0) and layout(_text(rest[:size])) == layout(_text(rest[-size:])):
            if count > 1:
                yield _text([head.holding([count - 1]), *rest[:-size]])
            yield _text([head.holding([count + 1]), *rest, *rest[:size]])

    def edges(self) -> Iterator[str]:
        if self._has_sentinel:
            yield _text(self._lines[-1:])
        rows = list(dict.fromkeys(row for row, _ in self._free))
        for row in self._random.sample(rows, min(len(rows), 3)):
            tokens = self._lines[row].tokens
            if self._can_resize(row):
                lines = list(self._lines)
                self._resize(lines, row, 1)
                yield _text(lines)
                if lines[row].gaps == ("[", "]") and row not in self._lengths:
                    yield _text([*lines[:row], lines[row].holding([]), *lines[row + 1 :]])
            column = self._random.choice([column for free_row, column in self._free if free_row == row])
            token = tokens[column]
            others: list[Token] = [token[0], token[0] * len(token)] if isinstance(token, str) else [1, 0, -token]
            if self._reads_fractions and isinstance(token, int):
                others.insert(0, token + 0.5)
            rewritten = [[*tokens[:column], other, *tokens[column + 1 :]] for other in others]
            if self._lines[row].is_list:
                rewritten.append([token] * len(tokens))
                rewritten.insert(0, [one if isinstance(one, str) else -abs(one) for one in tokens])
            for new in rewritten:
                lines = list(self._lines)
                self._put(lines, row, new)
                yield _text(lines)

    def _is_header(self, row: int) -> bool:
        """Whether the line holds a count, and so is a few separate fields rather than a list."""
        return any(fixed_row == row for fixed_row, _ in self._fixed)

    def _can_resize(self, row: int) -> bool:
        """Whether the line is a list whose length no other line shares."""
        length = len(self._lines[row].tokens)
        if self._is_header(row):
            return False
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
            self._count(lines, row, size)

    def _count(self, lines: list[_Line], row: int, size: int) -> None:
        """Sets the number that gives a line's length."""
        above, column = self._lengths[row]
        header = lines[above].tokens
        lines[above] = lines[above].holding([*header[:column], size, *header[column + 1 :]])

    def _put(self, lines: list[_Line], row: int, tokens: list[Token]) -> None:
        example = self._lines[row]
        lines[row] = example.holding(in_the_order_of(example.tokens, tokens) if example.is_list else tokens)

    def _like(self, token: Token, row: int) -> Token:
        random, line = self._random, self._lines[row]
        if isinstance(token, str):
            if token in self._words:  # with one word to test for, there must be others that fail the test
                return random.choice(self._words if len(set(self._words)) > 1 or len(token) == 1 else WORDS)
            others = [other for other in line.tokens if isinstance(other, str)]
            if len(token) == 1 or (len(others) > 1 and row not in self._lengths and random.random() < 0.5):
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
        columns = [column for column, other in enumerate(line.tokens) if other == token]
        fields = [other.tokens[column] for other in alike for column in columns[:1]]
        peers = [peer for peer in fields if isinstance(peer, int)]
        if row and len(alike) > 1 and peers:
            return random.randint(min(peers), max(peers))
        if len(line.tokens) == 1 and random.random() < 0.2:
            return token * random.randint(2, 9) + random.randint(0, 9)
        return int(nearby(token, self._constants, random))


def _broken_in_line(example: _Line, line: _Line) -> Iterator[str]:
    old, new = list(example.tokens), list(line.tokens)
    if old == new:
        return
    for token in new:
        yield from broken_by(token, old)
    if example.is_list:
        yield from broken_by(new, [old])
    if example.rows and line.rows:
        yield from broken_by(line.rows, [example.rows])
    if len(_TIME.findall(str(line))) < str(line).count(":") == len(_TIME.findall(str(example))):
        yield "time"
    if _DATE.search(str(example)) and not _DATE.search(str(line)):
        yield "date"
    if len(old) > 2 and set(old) <= {0, 1} and not set(new) <= {0, 1}:
        yield "bits"
    numbers = all(not isinstance(token, str) for token in (*old, *new))
    if numbers and len(old) == len(new) == 2 and (float(old[0]) < float(old[1])) != (float(new[0]) < float(new[1])):
        yield "order of a pair"


def _may_be_position(lines: list[_Line]) -> bool:
    """Whether the input is a list or a word, and then a number that could count or pick its items."""
    match lines:
        case [items, _Line(tokens=(int(number),))]:
            return 0 < number <= items.length
    return False


def _read(stdin: str) -> list[_Line]:
    return [_Line.read(line) for line in stdin.replace("\r\n", "\n").removesuffix("\n").split("\n")]


@lru_cache(maxsize=4096)
def holds_data(stdin: str) -> bool:
    """Whether it holds counted items, a list, a graph or a table, of which a task may promise almost anything."""
    return bool(stdin) and not StdinVariations(stdin, None, Random(0)).is_plain


def layout(stdin: str) -> tuple[str, ...]:
    """The kinds of line in an input, whatever their values and however often they repeat."""
    text = re.sub(r"-?\d+", "0", re.sub(r"[^\W\d]+", "a", stdin.strip()))
    return tuple(dict.fromkeys(re.sub(r"(.{2,8}?)\1+", r"\1", line.strip()) for line in text.split("\n")))


def _text(lines: list[_Line]) -> str:
    return "".join(f"{line}\n" for line in lines)
