"""Takes students out of the text that the page quotes."""

import builtins
import keyword
import re
from collections.abc import Iterable
from itertools import takewhile

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.privacy import without_addresses

_HIDDEN = "[name]"
_SHORTEST_NAME = 3
_SHORTEST_UNSPACED_NAME = 2
_SHORTEST_STUDENT_NUMBER = 6
_PYTHON = frozenset(word.casefold() for word in (*keyword.kwlist, *dir(builtins), *dir(str), *dir(list), *dir(dict)))
_WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\d_A-Z])|[^\W\d_]+|\d+")
# An address's host, the word before a student's number, and a hash.
_NO_NAME = re.compile(r"@[\w.-]+|^(?:person|student|user)(?=[ _-]?\d+$)|^[\da-f-]{16,}$", re.IGNORECASE)
_HOME = re.compile(r"""(\b(?:home|Users)[\\/]+)[^\\/"'\n]+""", re.IGNORECASE)
_SIGNATURE = re.compile(r"^(\s*__(?:author|credits|maintainer)s?__\s*=).*", re.MULTILINE)
_PROSE = re.compile(
    r"""
      (?P<docstring>^[ \t]*[rRuU]?(?P<fence>\"\"\"|''').*?(?:(?P=fence)|\Z))
    | (?P<long>\"\"\"|''').*?(?P=long) | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+'
    | (?P<comment>\#|^[ \t]*//)[^\n]*
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)


class Anonymiser:
    """Hides addresses, home folders, comments, and the words of every name that the data or a file's path gives."""

    def __init__(self, dataset: Dataset) -> None:
        frame = dataset.frame
        paths = [name for name in frame["id"].tolist() if name.lower().endswith(".py")]
        people = [*dataset.names, *dataset.names.values(), *_below_their_folder(paths)]
        people += [name for name in frame["id"].tolist() if "@" in name]
        # A word of the course's own, such as a function's name, tells nothing about a student who shares it.
        course = [text for name in ("problem", "statement", "reference", "starter") for text in frame[name].unique()]
        for problem in dataset.problems.values():
            course += [problem.exercise.statement, problem.exercise.reference, problem.exercise.starter]
            course += [text[:1000] for test in problem.tests for text in (test.call, test.stdin, test.expected)]
        names = _words(_NO_NAME.sub("", person) for person in people)
        self._names = {word for word in names if _could_identify(word)} - _PYTHON - _words(course)
        unspaced = sorted((word for word in self._names if _is_unspaced(word)), key=lambda word: (-len(word), word))
        self._unspaced = re.compile("|".join(unspaced) or "(?!)")

    def text(self, text: str) -> str:
        text = self._unspaced.sub(_HIDDEN, _HOME.sub(rf"\1{_HIDDEN}", without_addresses(text)))
        return _WORD.sub(lambda word: _HIDDEN if word[0].casefold() in self._names else word[0], text)

    def code(self, code: str) -> str:
        """The code without names, line for line. Comments and docstrings go whole, as they may hold any name."""
        return self.text(_SIGNATURE.sub(r"\1 …", _PROSE.sub(_without_prose, code)))


def _below_their_folder(paths: list[str]) -> list[str]:
    parts = [re.split(r"[\\/]", path[: -len(".py")]) for path in paths]
    levels = zip(*(some[:-1] for some in parts), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return [part for some in parts for part in some[shared:]]


def _words(texts: Iterable[str]) -> set[str]:
    return {word.casefold() for text in texts for word in _WORD.findall(text)}


def _could_identify(word: str) -> bool:
    if word.isdigit():
        return len(word) >= _SHORTEST_STUDENT_NUMBER
    return len(word) >= (_SHORTEST_UNSPACED_NAME if _is_unspaced(word) else _SHORTEST_NAME)


def _is_unspaced(word: str) -> bool:
    """Whether a word is Chinese, Japanese or Korean, and so may stand in a sentence with no spaces around it."""
    return word[0] >= "\u3040"


def _without_prose(match: re.Match[str]) -> str:
    if match["comment"]:
        return f"{match['comment']} …"
    if match["docstring"]:
        opening = match[0][: match.end("fence") - match.start()]
        closed = match[0][len(opening) :].endswith(match["fence"])
        margin = opening[: len(opening) - len(opening.lstrip())]
        return f"{opening}…" + f"\n{margin}" * match[0].count("\n") + match["fence"] * closed
    return match[0]
