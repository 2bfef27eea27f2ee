"""Which words in a text are a student's name, however it is spelt, and which only happen to be the same."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise, permutations
from pathlib import Path

from misstep.features.causes.catalogue import CAUSES

WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+|\d+")
_SHORTEST_NAME = 2
_SHORTEST_PART = 3
_SHORTEST_STUDENT_NUMBER = 6
_MOST_WORDS_IN_A_NAME = 6
_BETWEEN_NAMES = re.compile(r"[ _.,-]{0,2}")
_WITHOUT_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_ORDINARY_NAMES = Path(__file__).with_name("ordinary_names.txt")


class NameWords:
    """A word that is also an ordinary one, such as Long or Li, is a name only with a capital or in a whole name.

    people: each student's names and ids.
    run_together: names without spaces, as Canvas writes them.
    course: the teacher's own texts, whose words tell nothing about a student who shares one.
    """

    def __init__(self, people: Iterable[str], run_together: Iterable[str], course: Iterable[str]) -> None:
        self._words: set[str] = set()
        self._joined = {plain(name) for name in run_together}
        self._parts = {part for name in self._joined for part in _starts_and_ends(name)}
        self._short_forms: set[str] = set()
        for person in people:
            spelt_out = unicodedata.normalize("NFC", person).translate(_SPELT_OUT)
            for spelling in (person, spelt_out):
                self._add([plain(word) for word in words_of([spelling])])
        python = (*keyword.kwlist, *dir(builtins), *dir(str), *dir(list), *dir(dict))
        ours = [text for cause in CAUSES for text in (cause.message, *cause.variants.values())]
        self._kept_as_written = set(words_of([*python, *ours, *course]))
        listed = _ORDINARY_NAMES.read_text(encoding="utf-8").split()
        self._ordinary = {plain(word) for word in (*self._kept_as_written, *listed)}

    def _add(self, words: list[str]) -> None:
        self._words.update(filter(_could_identify, words))
        for first, second in permutations([word for word in words if word.isalpha()][:_MOST_WORDS_IN_A_NAME], 2):
            if len(first + second) > _SHORTEST_PART:
                self._joined.add(first + second)
            if len(second) > _SHORTEST_PART:  # as in the addresses jsmith@ and smithj@
                self._short_forms.update((first[0] + second, second + first[0]))

    @property
    def unspaced(self) -> list[str]:
        """The Chinese, Japanese and Korean names, longest first. They stand in a sentence with no spaces around."""
        names = [word for word in self._words | self._joined if _is_unspaced(word) and word not in self._ordinary]
        return sorted(names, key=lambda word: (-len(word), word))

    def positions(self, text: str) -> set[int]:
        """Where each word that is a name starts."""
        words = list(WORD.finditer(text))
        found = {word.start() for word in words if self._is_name(word[0])}
        for first, second in pairwise(words):
            one, other = plain(first[0]), plain(second[0])
            is_whole_name = one + other in self._joined or other + one in self._joined
            if is_whole_name and _BETWEEN_NAMES.fullmatch(text, first.end(), second.start()):
                found |= {first.start(), second.start()}
        return found

    def _is_name(self, written: str) -> bool:
        word = plain(written)
        if written in self._kept_as_written:
            return False
        if word in self._ordinary or (len(word) == _SHORTEST_NAME and word.isascii()):
            return word in self._words and not written.islower()
        is_part = word in self._parts and (written.istitle() or len(word) > _SHORTEST_PART)
        return is_part or word in self._words or word in self._joined or word in self._short_forms


def words_of(texts: Iterable[str]) -> list[str]:
    return [word for text in texts for word in WORD.findall(unicodedata.normalize("NFC", text))]


def plain(word: str) -> str:
    """A word without its case and accents."""
    if word.isascii() or _is_unspaced(word):
        return word.casefold()
    return without_accents(word.casefold().translate(_WITHOUT_STROKES))


def without_accents(text: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def _starts_and_ends(name: str) -> Iterator[str]:
    for cut in range(_SHORTEST_NAME, len(name) - 1):
        yield from (name[:cut], name[cut:])


def _could_identify(word: str) -> bool:
    return len(word) >= (_SHORTEST_STUDENT_NUMBER if word.isdigit() else _SHORTEST_NAME)


def _is_unspaced(word: str) -> bool:
    return word[0] >= "\u3040"
