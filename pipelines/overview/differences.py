"""The place where two outputs first differ, with a little of what is around it."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Postfix, Prefix

from misstep.pipelines.diagnosis.records import CUT_OFF
from misstep.pipelines.overview.results import Excerpt, OutputDifference

_PIECE = re.compile(r"-?\d+(?:\.\d+)?|\w+|.", re.DOTALL)
_LONGEST_PIECE = 20
_CONTEXT, _CONTEXT_LINES = 60, 1
_LONGEST_DIFFERENCE, _DIFFERING_LINES = 100, 3


def first_difference(expected: str, actual: str) -> OutputDifference:
    """Words and numbers are compared whole, unless they are long.

    >>> difference = first_difference("a\\nb\\ntotal: 120 m", "a\\nb\\ntotal: 125 m")
    >>> difference.line, difference.actual
    (3, Excerpt(before='…b\\ntotal: ', differing='125', after=' m'))
    """
    wanted, got = _pieces(expected), _pieces(actual)
    start = Prefix.similarity(wanted, got)
    end = Postfix.similarity(wanted[start:], got[start:])
    stops_short = got[-1:] == [CUT_OFF] and expected.startswith(actual.removesuffix(CUT_OFF))
    line = None if stops_short else "".join(wanted[:start]).count("\n") + 1
    return OutputDifference(line, _excerpt(wanted, start, end), _excerpt(got, start, end))


def _pieces(text: str) -> list[str]:
    return [part for piece in _PIECE.findall(text) for part in (piece if len(piece) > _LONGEST_PIECE else [piece])]


def _excerpt(pieces: Sequence[str], start: int, shared_at_end: int) -> Excerpt:
    end = len(pieces) - shared_at_end
    before, differing, after = ("".join(part) for part in (pieces[:start], pieces[start:end], pieces[end:]))
    before = _opening(before[::-1], _CONTEXT, _CONTEXT_LINES)[::-1]
    shown = _opening(differing, _LONGEST_DIFFERENCE, _DIFFERING_LINES)
    return Excerpt(before, shown, _opening(after, _CONTEXT, _CONTEXT_LINES) if shown == differing else "")


def _opening(text: str, characters: int, line_breaks: int) -> str:
    kept = "\n".join(text[:characters].split("\n")[: line_breaks + 1])
    return text if kept == text else f"{kept}…"
