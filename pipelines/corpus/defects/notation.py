"""The notation of the files in `templates/`, all of which are model-written.

`«defect→mend»`  differs between a sample and its corrected twin
`‹one¦other›`    is one of the alternatives, which may nest
`$name`          is a name from the vocabulary, `$NAME` a literal; `$name2` is another of the same kind
`=> value`       hands the value on: it is returned, printed or stored, as the surroundings require

A name whose kind has a `value` is an input, which the surroundings supply unless the text binds it.
Imports that the vocabulary lists are added where they are needed.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

DEFECT_MARK = "\0"
"""Ends the defect's line until the sample is laid out and the line can be counted."""

_CHOICE = re.compile("‹([^‹›]*)›")
_CHANGE = re.compile("«([^«»]*)→([^«»]*)»")
_PLACEHOLDER = re.compile(r"\$([a-z]+|[A-Z]+)\d?")


@cache
def read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("templates", f"{name}.toml").read_text(encoding="utf-8"))


def take_side(text: str, *, mended: bool) -> str:
    """The twin's text, or the defect's with its line marked: that of the first change that is not an import."""
    if mended:
        return _CHANGE.sub(r"\2", text)
    changes = list(_CHANGE.finditer(text))
    defect = next((change for change in changes if not _on_import_line(change)), changes[0])
    before, after = (_CHANGE.sub(r"\1", part) for part in (text[: defect.start()], text[defect.start() :]))
    return before + re.sub(r"\n|\Z", lambda end: DEFECT_MARK + end[0], after, count=1)


def _on_import_line(change: re.Match[str]) -> bool:
    start = change.string[: change.start()].rpartition("\n")[2] + (change[1] or change[2])
    return start.startswith(("import ", "from "))


@dataclass(frozen=True)
class TemplateInput:
    """A name that a fragment reads, with a type and a value for the surroundings to give it."""

    name: str
    annotation: str
    value: str


@dataclass(frozen=True)
class Fragment:
    code: str
    inputs: tuple[TemplateInput, ...] = ()


class Speller:
    """Fills in the fragments of one sample, so that no two of them share a name."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._taken: set[str] = set()

    def fragment(self, text: str) -> Fragment:
        text = self._choose(text)
        spelling: dict[str, str] = {}
        inputs = []
        for match in _PLACEHOLDER.finditer(text):
            placeholder, kind = match[0], match[1]
            if placeholder in spelling:
                continue
            if kind.isupper():
                spelling[placeholder] = self._literal(kind, avoid=set(spelling.values()))
                continue
            entry = read("vocabulary")["names"][kind]
            spelling[placeholder] = self._name(entry["names"].split())
            if "value" in entry and not re.match(r" = ", text[match.end() :]):
                inputs.append(TemplateInput(spelling[placeholder], entry["type"], self.text(entry["value"])))
        return Fragment(_PLACEHOLDER.sub(lambda match: spelling[match[0]], text), tuple(inputs))

    def text(self, text: str) -> str:
        return self.fragment(text).code

    def _choose(self, text: str) -> str:
        while _CHOICE.search(text):
            text = _CHOICE.sub(lambda choice: self._random.choice(choice[1].split("¦")), text)
        return text

    def _literal(self, kind: str, avoid: set[str]) -> str:
        while (literal := self.text(f"‹{read('vocabulary')['literals'][kind]}›")) in avoid:
            pass
        return literal

    def _name(self, names: list[str]) -> str:
        free = [name for name in names if name not in self._taken]
        name = self._random.choice(free or names)
        while name in self._taken:
            name = f"{self._random.choice(('new', 'other', 'next', 'last', 'extra'))}_{name}"
        self._taken.add(name)
        return name
