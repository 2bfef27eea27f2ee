"""Reads rules.toml, and turns analysers' messages into a label."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from importlib import resources
from typing import NamedTuple

from misstep.pipelines.model.taxonomy import CORRECT_CODE

DOUBTFUL = "doubtful"
_NO_CLASS = "no class"


class Message(NamedTuple):
    """`rule` is the analyser's code, and `alias` its name for that rule if the table uses names."""

    tool: str
    rule: str
    alias: str
    line: int | None
    text: str


@dataclass(frozen=True)
class AnalyserVerdict:
    """`label` is a class or DOUBTFUL; `rivals` are the other classes whose rules were broken."""

    label: str
    line: int | None
    evidence: tuple[str, ...]
    rivals: tuple[str, ...] = ()


@cache
def _table() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(resources.files(__package__).joinpath("rules.toml").read_text(encoding="utf-8"))


def rules_of(tool: str) -> dict[str, str]:
    """Each of a tool's entries with its heading, in order of precedence."""
    return {rule: heading for heading, tools in _table().items() for rule in tools.get(tool, ())}


@cache
def _entries(tool: str, rule: str, alias: str) -> list[tuple[str, str]]:
    """The words that a message must hold, and its heading if it does; the narrowest entry first."""
    entries = [(*entry.partition(" ")[::2], heading) for entry, heading in rules_of(tool).items()]
    entries.sort(key=lambda entry: (not entry[1], "*" in entry[0]))
    return [(words, heading) for name, words, heading in entries if name == alias or fnmatchcase(rule, name)]


def _heading(message: Message) -> str:
    for words, heading in _entries(message.tool, message.rule, message.alias):
        if not words or re.search(rf"(?<![\w.]){re.escape(words)}(?![\w.])", message.text):
            return heading
    return _NO_CLASS


def outranks(heading: str, label: str) -> bool:
    """Whether a heading is a class that comes before this one. Correct Code comes last."""
    classes = [one for one in _table() if one not in (DOUBTFUL, _NO_CLASS)]
    return heading in classes and (label == CORRECT_CODE or classes.index(heading) < classes.index(label))


def verdict(messages: Iterable[Message]) -> AnalyserVerdict:
    order = list(_table())
    headed = [(_heading(message), message) for message in messages]
    ranked = sorted(
        (pair for pair in headed if pair[0] != _NO_CLASS), key=lambda pair: (order.index(pair[0]), pair[1].line or 0)
    )
    if not ranked:
        return AnalyserVerdict(CORRECT_CODE, None, ("compiles, and breaks no rule in the table",))
    label, *rivals = dict.fromkeys(heading for heading, _ in ranked)
    evidence = tuple(f"{m.tool} {m.rule}, line {m.line or 1}: {m.text} ({heading})" for heading, m in ranked)
    return AnalyserVerdict(
        label, ranked[0][1].line or None, evidence, tuple(rival for rival in rivals if rival != DOUBTFUL)
    )
