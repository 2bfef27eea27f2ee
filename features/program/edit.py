"""A change to a program's text. Whatever it does not replace stays as written, with its layout and comments."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

_BY_PLACE = itemgetter(0, 1)


class Splice(NamedTuple):
    """Puts `text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


Splices = tuple[Splice, ...]


@dataclass(frozen=True)
class Edit:
    """One change to a program, which may be in several places.

    Every position is in the text before the change. So edits of one program that do not touch can be applied in any
    combination, and one of several can be left out.
    """

    splices: Splices
    why: str
    """A short phrase for a repair, or the name of a mistake or habit in the starter corpus."""
    guesses: bool = False
    """Whether it makes up a value or drops a statement. A wrong answer afterwards may then be the edit's fault."""

    def touches(self, other: "Edit") -> bool:
        """Whether the two overlap or meet, so that they cannot safely be combined."""
        return any(
            own.start <= theirs.end and theirs.start <= own.end for own in self.splices for theirs in other.splices
        )


def apply(text: str, edits: Iterable[Edit]) -> str:
    """The text after all the edits."""
    return spliced(text, [splice for edit in edits for splice in edit.splices])


def spliced(text: str, splices: Iterable[tuple[int, int, str]]) -> str:
    """The text after all the splices. Insertions at one place come out in the order given."""
    parts, position = [], 0
    for start, end, new in sorted(splices, key=_BY_PLACE):
        parts += [text[position:start], new]
        position = max(position, end)
    return "".join(parts) + text[position:]


def character_column(line: str, byte_column: int) -> int:
    """Converts a column of `ast`, which counts UTF-8 bytes."""
    return len(line.encode()[:byte_column].decode(errors="ignore"))
