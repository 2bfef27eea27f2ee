"""Finds the problem that a name, or a file's path, means."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import PurePath

from misstep.pipelines.data.cells import standard_spelling
from misstep.pipelines.data.dataset import Problem

_ENDING = re.compile(r"(\.(py|ipynb|txt|json|zip))+$", re.IGNORECASE)
_COPY_NUMBER = re.compile(r"(-\d{1,2}| ?\(\d{1,2}\))$")  # as Canvas and browsers mark a second file of one name


def folded(name: str) -> str:
    return standard_spelling(name).casefold()


def stem_of(name: str) -> str:
    """A file's name without endings such as `.py` or `.py.txt`."""
    return _ENDING.sub("", name)


def without_copy_number(stem: str) -> str:
    return _COPY_NUMBER.sub("", stem)


class ProblemFinder:
    def __init__(self, problems: Mapping[str, Problem]) -> None:
        self._problems = problems
        names = [(name, key) for key, one in problems.items() for name in {*map(folded, (key, *one.aliases))}]
        uses = Counter(name for name, _ in names)
        self._by_name = {name: key for name, key in names if name and uses[name] == 1}
        of_nbgrader = problems and all("/" in key for key in problems)
        self.assignments = {folded(key.partition("/")[0]) for key in problems} if of_nbgrader else set()

    def find(self, names: Iterable[str]) -> str:
        """The id of the problem that the first fitting name means; "" if none fits."""
        for name in names:
            if key := name if name in self._problems else self._by_name.get(folded(name)):
                return key
        return ""

    def names_in(self, path: str) -> list[str]:
        """What a path may call its problem: the file's own name, and then each folder's, from the innermost."""
        stem, *folders = [stem_of(part) for part in reversed(PurePath(path).parts)] or [""]
        plain = without_copy_number(stem)
        return [plain if self.find([plain]) and not self.find([stem]) else stem, *folders]
