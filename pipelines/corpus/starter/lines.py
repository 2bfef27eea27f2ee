"""The lines that a mistake changed, and how a row of the corpus records them."""

from collections.abc import Mapping
from difflib import SequenceMatcher

LINES_FIELD = "mistake_lines"


def mistake_lines(row: Mapping[str, str]) -> tuple[int, ...]:
    """The lines of a row's code, from 1, that its one mistake changed. Empty if it has no mistake or several.

    A mistake can pass the tests, so a row labelled No Error may have lines too.
    """
    return tuple(int(number) for number in row.get(LINES_FIELD, "").split("|") if number)


def changed_lines(before: str, after: str) -> list[int]:
    """The lines of `after`, from 1, that are new or changed. Where code was only removed, the code on both sides."""
    old, new = before.split("\n"), after.split("\n")
    code = [number for number, line in enumerate(new, 1) if _is_code(line)]
    changed: set[int] = set()
    for change, _, _, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal":
            continue
        if written := [number for number in code if start < number <= end]:
            changed.update(written)
        else:
            above = [number for number in code if number <= start]
            below = [number for number in code if number > end]
            changed.update(above[-1:], below[:1])
    return sorted(changed)


def _is_code(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")
