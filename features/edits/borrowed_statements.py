"""Takes statements from a program that passes, in the student's own names and indentation.

The donor's variables are paired with the student's by the lines that they occur in, and renamed. The two programs are
then compared line by line. To apply every difference gives the donor's program, so some set of them must pass, and the
aim is a small one. Refactory (Hu et al., 2019) does the like with blocks, once it has made their structures equal.
"""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations
from keyword import iskeyword
from typing import NamedTuple

from rapidfuzz import fuzz

from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.reference import shape
from misstep.features.edits.statement import STRING_OR_COMMENT, margin_of, masked
from misstep.features.program.edit import Splice, spliced
from misstep.features.program.layout import Layout
from misstep.features.program.program import Program

MOST_BORROWED_LINES = 4
_MOST_DIFFERENCES, _MOST_SETS = 10, 90
_PAIRED = 40  # of 100: how alike the lines of two variables must be
_ALIKE = 50  # of 100. A program less like the donor would be replaced by it, not repaired.
_ALIKE_LINES = 33
_THE_VARIABLE = "¤"


class Row(NamedTuple):
    """One statement or header. `margin` is None for a donor's. `above` has the comments and blank lines before it."""

    depth: int
    text: str
    margin: str | None
    above: str
    line: int

    @property
    def code(self) -> str:
        return STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], self.text).rstrip()

    @property
    def key(self) -> tuple[int, str]:
        return self.depth, "".join(self.code.replace('"', "'").split())


class Difference(NamedTuple):
    """The student's rows from `start` up to `end` give way to the donor's `rows`."""

    start: int
    end: int
    rows: tuple[Row, ...]

    @property
    def size(self) -> int:
        return max(self.end - self.start, len(self.rows))


class Alignment:
    """A student's program beside a donor. Both must compile."""

    def __init__(self, program: Program, donor: Program) -> None:
        self._program, self.rows = program, rows_of(program.source)
        theirs = [row._replace(margin=None, above="", text=row.code) for row in rows_of(_renamed(donor, program))]
        matcher = SequenceMatcher(None, [row.key for row in self.rows], [row.key for row in theirs], autojunk=False)
        self.differences: list[Difference] = []
        for kind, start, end, first, last in matcher.get_opcodes():
            if kind != "equal":
                self.differences += _parted(self.rows, start, end, theirs[first:last])

    def source_with(self, differences: Collection[Difference]) -> str:
        rows = list(self.rows)
        for start, end, new in sorted(differences, key=lambda one: one[:2], reverse=True):
            rows[start:end] = [
                row._replace(above=self.rows[start].above) if not place and end > start else row
                for place, row in enumerate(new)
            ]
        source = self._program.source
        text = _written(rows) + "\n" * source.endswith(("\n", "\r"))
        return text.replace("\n", "\r\n") if "\r\n" in source else text

    def change(self, differences: Collection[Difference], weight: float) -> Change:
        start, end, rows = min(differences, key=lambda one: one[:2])
        line = self.rows[start if end > start else max(start - 1, 0)].line
        cause, variant = ("wrong-expression", "statement") if rows else ("needless-statement", "")
        if start == end:
            cause, variant = "missing-statement", ""
        whole = Splice(0, len(self._program.source), self.source_with(differences))
        return Change((whole,), line, weight, cause, variant, borrows=True)

    def _is_alike(self, difference: Difference) -> bool:
        """Lines that are nothing like those they replace are the donor's answer, and no repair of the student's."""
        old, new = (
            "\n".join(row.key[1] for row in rows)
            for rows in (self.rows[difference.start : difference.end], difference.rows)
        )
        return not (old and new) or fuzz.ratio(old, new) >= _ALIKE_LINES

    def small_changes(self) -> Iterator[Change]:
        """The sets of differences that alter only a few lines, and leave at least half of them, smallest first."""
        small = [one for one in self.differences if one.size <= MOST_BORROWED_LINES and self._is_alike(one)][
            :_MOST_DIFFERENCES
        ]
        sets = [some for count in (1, 2, 3, 4) for some in combinations(small, count)]
        for some in sorted(sets, key=size_of)[:_MOST_SETS]:
            replaced = sum(one.end - one.start for one in some)
            if (size := size_of(some)) <= MOST_BORROWED_LINES and 2 * replaced <= len(self.rows) > 2:
                yield self.change(some, 2 - size / 5)


def from_reference(draft: Draft) -> Iterator[Change]:
    reference = draft.reference.program
    is_alike = fuzz.ratio(outline(draft.program.source), outline(reference.source)) >= _ALIKE
    if is_alike and reference.tree and draft.tree.body and len(draft.program.files) == len(reference.files) == 1:
        yield from Alignment(draft.program, reference).small_changes()


def size_of(differences: Collection[Difference]) -> int:
    return sum(one.size for one in differences)


@lru_cache(maxsize=1024)
def outline(source: str) -> str:
    """A text by which to compare programs, whatever their names, comments and spacing. It need not compile."""
    rows = rows_of(source)
    variables = {word for word in re.findall(r"\w+", source) if not (iskeyword(word) or hasattr(builtins, word))}
    return "\n".join(" " * row.depth + shape(row.code, variables) for row in rows)


def rows_of(source: str) -> list[Row]:
    text = source.replace("\r\n", "\n").replace("\r", "\n")
    bare, rows, margins = masked(text), list[Row](), [0]
    start = above = depth = 0
    for end in [match.start() for match in re.finditer("\n", bare)] + [len(bare)]:
        code = bare[start:end]
        depth = sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        if (depth > 0 or code.endswith("\\")) and end < len(bare):
            continue
        if code.strip():
            margin = code[: margin_of(code)]
            width = len(margin.expandtabs())
            margins = [one for one in margins if one < width] + [width]
            line = text.count("\n", 0, start) + 1
            rows.append(Row(len(margins) - 1, text[start + len(margin) : end], margin, text[above:start], line))
            above = end + 1
        start = end + 1
    return rows


def _parted(rows: list[Row], start: int, end: int, theirs: list[Row]) -> Iterator[Difference]:
    """Lines that stand one for one at the same depth are differences of their own, so each can be left out."""
    while start < end and theirs and rows[start].depth == theirs[0].depth and _same_kind(rows[start], theirs[0]):
        yield Difference(start, start + 1, (theirs[0],))
        start, theirs = start + 1, theirs[1:]
    while start < end and theirs and rows[end - 1].depth == theirs[-1].depth and _same_kind(rows[end - 1], theirs[-1]):
        yield Difference(end - 1, end, (theirs[-1],))
        end, theirs = end - 1, theirs[:-1]
    if start < end or theirs:
        yield Difference(start, end, tuple(theirs))


def _same_kind(one: Row, other: Row) -> bool:
    return one.code.endswith(":") == other.code.endswith(":")


def _written(rows: list[Row]) -> str:
    """Each block takes the margin that the student gave it, if that is still deeper than its header's."""
    step = next((row.margin for row in rows if row.depth == 1 and row.margin), "    ")
    margins, lines = [""], []
    for place, row in enumerate(rows):
        del margins[row.depth + 1 :]
        while len(margins) <= row.depth:
            block = []
            for later in rows[place:]:
                if later.depth < len(margins):
                    break
                block += [later.margin] if later.depth == len(margins) and later.margin else []
            fitting = (own for own in block if own.startswith(margins[-1]) and own != margins[-1])
            margins.append(next(fitting, margins[-1] + step))
        lines.append(row.above + margins[row.depth] + row.text)
    return "\n".join(lines)


def _variables(program: Program) -> list[str]:
    bindings = program.index.bindings.items()
    return list(dict.fromkeys(name for (_, name), nodes in bindings if isinstance(nodes[0], ast.Name | ast.arg)))


def _renamed(donor: Program, program: Program) -> str:
    names, layout = _pairs(donor, program), Layout(donor)
    taken = {*program.index.bound_names, *names.values()}
    for name in _variables(donor):
        names.setdefault(name, f"{name}_" if name in taken else name)
    splices = []
    mentions: list[ast.Name | ast.arg] = [*donor.index.all(ast.Name), *donor.index.all(ast.arg)]
    for node in mentions:
        old = node.id if isinstance(node, ast.Name) else node.arg
        start = layout.span(node)[0]
        if old in names and donor.source.startswith(old, start):  # positions inside an f-string can be wrong
            splices.append((start, start + len(old), names[old]))
    return spliced(donor.source, splices)


def _pairs(donor: Program, program: Program) -> dict[str, str]:
    """The student's name for each of the donor's variables that has a match. Parameters match by position."""
    own_functions = {node.name: node for node in program.index.all(ast.FunctionDef)}
    scored = [
        (200.0, theirs.arg, own.arg)
        for function in donor.index.all(ast.FunctionDef)
        if function.name in own_functions
        for theirs, own in zip(function.args.args, own_functions[function.name].args.args, strict=False)
    ]
    own_uses = _uses(program)
    scored += [
        (fuzz.ratio(lines, own_uses[own]), name, own) for name, lines in _uses(donor).items() for own in own_uses
    ]
    names: dict[str, str] = {}
    for score, name, own in sorted(scored, key=lambda one: -one[0]):
        if score >= _PAIRED and name not in names and own not in names.values():
            names[name] = own
    return names


@lru_cache(maxsize=256)
def _uses(program: Program) -> dict[str, str]:
    """For each variable, the shapes of the lines that it occurs in, with its own places marked."""
    variables, rows = _variables(program), rows_of(program.source)
    uses = {}
    for name in variables:
        marked = (re.sub(rf"(?<![\w.]){name}\b", _THE_VARIABLE, row.code) for row in rows)
        uses[name] = "\n".join(shape(line, variables) for line in marked if _THE_VARIABLE in line)
    return uses
