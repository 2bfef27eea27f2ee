"""The lines in which a program differs from an edit of it."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

_LINE = re.compile(r"([^\r\n]*)(\r\n?|\n|\Z)")


def _lines(text: str) -> list[tuple[str, str]]:
    """Each line as Python numbers them, with its end."""
    return [line for line in _LINE.findall(text) if any(line)]


def changed_rows(before: str, after: str) -> list[tuple[range, range]]:
    """Each run of rows that was replaced, with the rows that took its place. Either may be empty."""
    old, new = ([text for text, _ in _lines(source)] for source in (before, after))
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(range(*bounds[:2]), range(*bounds[2:])) for kind, *bounds in opcodes if kind != "equal"]


def count_changed(before: str, after: str) -> int:
    """How many lines were altered, added or removed."""
    return sum(max(len(old), len(new)) for old, new in changed_rows(before, after))


def lines_touched(before: str, after: str) -> set[int]:
    """The numbers of the lines of `before` that changed, and of those on both sides of a new one."""
    return {row + 1 for old, _ in changed_rows(before, after) for row in old or (old.start - 1, old.start)}


def each_undone(before: str, after: str) -> Iterator[str]:
    """`after` with each of its differences taken back in turn."""
    old_lines, new_lines = (["".join(line) for line in _lines(source)] for source in (before, after))
    for old, new in changed_rows(before, after):
        pairs = (
            [(old[at : at + 1], new[at : at + 1]) for at in range(len(old))] if len(old) == len(new) else [(old, new)]
        )
        if not old:
            pairs = [(old, range(row, row + 1)) for row in new]
        for was, now in pairs:
            yield "".join(new_lines[: now.start] + old_lines[was.start : was.stop] + new_lines[now.stop :])
