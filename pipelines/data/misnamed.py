"""Finds the exercise that a file answers where its path names none, if its name or its code makes that clear."""

import builtins
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import PurePath

from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.matching import folded, stem_of

_WORD = re.compile(r"[^\W\d_]+|\d{1,20}")
_CAPITAL_IN_A_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])")
_DEFINED = re.compile(r"^(?:def|class) +([^\W_]\w*)", re.MULTILINE)
_CALLED = re.compile(r"(?<![\w.])([^\W\d_]\w*)\(")
_TEXT = re.compile(r""""([^"\n{]*)[^"\n]*"|'([^'\n{]*)[^'\n]*'""")
_IN_ANY_PROGRAM = frozenset({"main", "solve", "solution", "run", "helper", "func", "f", *dir(builtins)})
_SHORTEST_TEXT = 5


class ExerciseGuesser:
    def __init__(self, problems: Mapping[str, Problem]) -> None:
        names = {key: {"".join(_words(name)) for name in (key, *one.aliases)} for key, one in problems.items()}
        self._names = _own({key: {name for name in some if _is_telling(name)} for key, some in names.items()})
        self._definitions = _own({key: set(_asked_for(one)) - _IN_ANY_PROGRAM for key, one in problems.items()})
        self._texts = _own({key: _texts(one.exercise.reference) for key, one in problems.items()})

    def guess(self, path: str, code: str) -> str:
        """The exercise's id; "" if none fits, several do, or the name and the code disagree."""
        by_name, by_code = self._by_name(stem_of(PurePath(path).name)), self._by_code(code)
        fitting = by_name & by_code if by_name and by_code else by_name or by_code
        return fitting.pop() if len(fitting) == 1 else ""

    def _by_name(self, stem: str) -> set[str]:
        """Those named by whole words, as in `deposit_final`. A letter after a number, as in `ps1b`, is part of it."""
        words = _words(stem)[:30]
        is_part = [len(word) == 1 and word != "v" and not word.isdigit() for word in words] + [False]
        ends = [end for end in range(1, len(words) + 1) if not (words[end - 1].isdigit() and is_part[end])]
        runs = {"".join(words[start:end]) for end in ends for start in range(end)}
        found = {name: key for key, names in self._names.items() for name in names & runs}
        return {key for name, key in found.items() if not any(name in other for other in found.keys() - {name})}

    def _by_code(self, code: str) -> set[str]:
        """Those of whose definitions it has at least half, or else half of the prompts and messages, and two."""
        defined, texts = set(_DEFINED.findall(code)), _texts(code)
        by_definitions = {key for key, own in self._definitions.items() if own and 2 * len(own & defined) >= len(own)}
        return by_definitions or {key for key, own in self._texts.items() if len(own & texts) >= max(2, len(own) / 2)}


def _words(name: str) -> list[str]:
    """So that `busCard`, `bus_card` and `buscard` join to the same, and so do `hw2` and `HW-02`."""
    words = _WORD.findall(folded(_CAPITAL_IN_A_WORD.sub(" ", name)))
    return [word.lstrip("0") or "0" if word.isdigit() else word for word in words]


def _is_telling(name: str) -> bool:
    return len(name) > 2 if name.isalpha() else bool(name) and not name.isdigit()


def _own(features: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """What each exercise has that no other has."""
    uses = Counter(feature for some in features.values() for feature in some)
    return {key: {feature for feature in some if uses[feature] == 1} for key, some in features.items()}


def _asked_for(problem: Problem) -> Iterator[str]:
    """The functions and classes that students write. The reference's own helpers count only if nothing names any."""
    exercise, tests = problem.exercise, problem.unit_tests
    defined = _DEFINED.findall(f"{exercise.reference}\n{exercise.starter}")
    calls = [test.call for test in problem.tests]
    told = [exercise.statement, exercise.starter, *calls, *(text for _, text in (tests.files if tests else ()))]
    named = set(re.findall(r"\w+", "\n".join(told)))
    yield from [name for name in defined if name in named] or defined or _CALLED.findall("\n".join(calls))
    if tests and tests.module:
        imports = rf"^from {re.escape(PurePath(tests.module).stem)} import ([\w, ]+)"
        for _, text in tests.files:
            yield from re.findall(r"\w+", " ".join(re.findall(imports, text, re.MULTILINE)))


def _texts(code: str) -> set[str]:
    texts = (" ".join(_WORD.findall((double or single).casefold())) for double, single in _TEXT.findall(code))
    return {text for text in texts if len(text) >= _SHORTEST_TEXT}
