"""Takes students out of the text that the page quotes."""

import re
import unicodedata
from itertools import takewhile

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.downloads import name_in_path
from misstep.pipelines.data.matching import stem_of
from misstep.pipelines.data.privacy import without_addresses
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.overview.name_words import WORD, NameWords

_HIDDEN = "[name]"
_SHORT_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,200}+@([\w-]{1,63}+)")
# An address's host, the word before a student's number, and a hash.
_NO_NAME = re.compile(
    r"@[\w.-]+|^(?:person|student|user|submission)(?=[ _-]?\d+$)|^[\da-f-]{16,}$|^anon_", re.IGNORECASE
)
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
        ids = dataset.column("id")
        paths = [re.split(r"[\\/]", name) for name in ids if is_program_name(name)]
        in_paths = [name_in_path(parts) for parts in paths]
        people = [*dataset.names, *dataset.names.values(), *dataset.identities, *filter(None, in_paths)]
        people += _below_their_folder([parts for parts, name in zip(paths, in_paths, strict=True) if name is None])
        people += [name for name in ids if "@" in name]
        self._hosts = {match[1].casefold() for person in people for match in _SHORT_ADDRESS.finditer(person)}
        columns = ("problem", "statement", "reference", "starter")
        course = [text for name in columns for text in set(dataset.column(name))]
        for problem in dataset.problems.values():
            course += [problem.exercise.statement, problem.exercise.reference, problem.exercise.starter]
            course += [text[:1000] for test in problem.tests for text in (test.call, test.stdin, test.expected)]
        run_together = {name for name in in_paths if name and name.isalpha() and name.islower()}
        self._names = NameWords({_NO_NAME.sub("", person) for person in people}, run_together, course)
        self._unspaced = re.compile("|".join(map(re.escape, self._names.unspaced)) or "(?!)")

    def text(self, text: str) -> str:
        text = _SHORT_ADDRESS.sub(self._without_address, without_addresses(unicodedata.normalize("NFC", text)))
        text = self._unspaced.sub(_HIDDEN, _HOME.sub(rf"\1{_HIDDEN}", text))
        names = self._names.positions(text)
        return WORD.sub(lambda word: _HIDDEN if word.start() in names else word[0], text)

    def _without_address(self, match: re.Match[str]) -> str:
        """An address that was cut short is known by its host, since `rows@columns` multiplies matrices."""
        return "[e-mail]" if any(host.startswith(match[1].casefold()) for host in self._hosts) else match[0]

    def code(self, code: str) -> str:
        """The code without names, line for line. Comments and docstrings go whole, as they may hold any name."""
        return self.text(_SIGNATURE.sub(r"\1 …", _PROSE.sub(_without_prose, code)))


def _below_their_folder(paths: list[list[str]]) -> list[str]:
    levels = zip(*(parts[:-1] for parts in paths), strict=False)
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
    return [stem_of(part) for parts in paths for part in parts[shared:]]


def _without_prose(match: re.Match[str]) -> str:
    if match["comment"]:
        return f"{match['comment']} …"
    if match["docstring"]:
        opening = match[0][: match.end("fence") - match.start()]
        closed = match[0][len(opening) :].endswith(match["fence"])
        margin = opening[: len(opening) - len(opening.lstrip())]
        return f"{opening}…" + f"\n{margin}" * match[0].count("\n") + match["fence"] * closed
    return match[0]
