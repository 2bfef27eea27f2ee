"""Finds the known words that a misspelt one may stand for."""

from collections.abc import Iterable

from rapidfuzz.distance import OSA

_LETTERS_PER_SLIP = 3
_MOST_SLIPS = 2


def similar_names(written: str, known: Iterable[str]) -> list[str]:
    """The known names that `written` may be a misspelling of: nearest first, and otherwise in the order given.

    A slip is a letter added, dropped or replaced, or two neighbours swapped. One is allowed for every three letters,
    and two at most. Capitals do not count.

    >>> similar_names("totla", ["count", "total"]), similar_names("num", ["sum"])
    (['total'], [])
    """
    slips = {name: _slips(written.lower(), name.lower()) for name in known if name != written}
    near = {name: count for name, count in slips.items() if count is not None}
    return sorted(near, key=near.__getitem__)


def _slips(written: str, name: str) -> int | None:
    allowed = min(max(len(written), len(name)) // _LETTERS_PER_SLIP, _MOST_SLIPS)
    slips = OSA.distance(written, name, score_cutoff=allowed)
    # Replacing one letter of three makes another word, as with `num` and `sum`.
    is_another_word = len(written) == len(name) == _LETTERS_PER_SLIP and sorted(written) != sorted(name)
    return None if slips > allowed or is_another_word else slips
