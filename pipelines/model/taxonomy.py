"""Class hierarchies as data, and the kinds of evidence that a model may see."""

import builtins
import re
from dataclasses import dataclass
from enum import StrEnum

from misstep.features.program.caching import cached_property
from misstep.features.program.errors import InputError


class Evidence(StrEnum):
    STATIC = "static"
    DRY_RUN = "dry-run"
    JUDGED = "judged"


@dataclass(frozen=True)
class Taxonomy:
    """A tree of class names. Each path runs from the coarsest level to a leaf; a leaf's position is its id."""

    name: str
    levels: tuple[str, ...]
    paths: tuple[tuple[str, ...], ...]

    @cached_property
    def leaves(self) -> tuple[str, ...]:
        return tuple(path[-1] for path in self.paths)

    def classes(self, level: str | None = None) -> tuple[str, ...]:
        depth = self._depth(level)
        return tuple(dict.fromkeys(path[depth] for path in self.paths))

    def ancestor(self, leaf: str, level: str | None) -> str:
        """The class that holds `leaf` at this level."""
        return self.paths[self.leaves.index(leaf)][self._depth(level)]

    def class_ids(self, level: str | None) -> list[int]:
        """For each leaf, the position of its ancestor among the level's classes."""
        classes = self.classes(level)
        return [classes.index(self.ancestor(leaf, level)) for leaf in self.leaves]

    def find(self, spelling: str) -> str | None:
        """The leaf that a label means, whatever its case and spacing; None if it means none."""
        if leaf := self._by_spelling.get(_normalised(spelling)):
            return leaf
        if OTHER_ERRORS in self.leaves and _names_an_exception(spelling.strip()):
            return OTHER_ERRORS
        return None

    def leaf_of_finding(self, family: str, exception: str | None) -> str | None:
        """The leaf that a finding of this feature family speaks for, if there is one."""
        if self.name == DEFECTS.name:
            return _DEFECT_BY_FAMILY.get(family, RUNTIME_ERROR if exception else "Logical Error")
        leaf = class_of_exception(exception)
        return leaf if leaf in self.leaves else None

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {_normalised(leaf): leaf for leaf in self.leaves}

    def _depth(self, level: str | None) -> int:
        if level is None:
            return -1
        if level not in self.levels:
            raise InputError(f"There is no level {level!r}; choose from {', '.join(self.levels)}.")
        return self.levels.index(level)


def _normalised(label: str) -> str:
    return re.sub(r"[\s_-]", "", label).casefold()


# In any case, since `re.error` and `struct.error` are plain "error" in a traceback.
_EXCEPTION_ENDING = re.compile(r"[\w.]*(error|exception|warning)", re.IGNORECASE)
_DOTTED_CLASS = re.compile(r"\w+(\.\w+)*\.[A-Z]\w+")
_BUILTIN_EXCEPTIONS = frozenset(
    name.casefold()
    for name, value in vars(builtins).items()
    if isinstance(value, type) and issubclass(value, BaseException)
)


def is_builtin_exception(label: str) -> bool:
    return _normalised(label) in _BUILTIN_EXCEPTIONS


def _names_an_exception(label: str) -> bool:
    return is_builtin_exception(label) or bool(_EXCEPTION_ENDING.fullmatch(label) or _DOTTED_CLASS.fullmatch(label))


NO_ERROR = "No Error"
LOGIC_ERROR = "Logic Error"
OTHER_ERRORS = "Other Errors"
_EXPLICIT_ERRORS = (
    "Syntax Error",
    "Name Error",
    "Type Error",
    "Indentation Error",
    "Unbound Local Error",
    "Key Error",
    "Index Error",
    "EOF Error",
    "Recursion Error",
    "Value Error",
    "Tab Error",
    OTHER_ERRORS,
)
PYMETA = Taxonomy(
    "pymeta",
    ("a", "b", "c"),
    (
        (NO_ERROR, NO_ERROR, NO_ERROR),
        ("Error", LOGIC_ERROR, LOGIC_ERROR),
        *(("Error", "Explicit Error", leaf) for leaf in _EXPLICIT_ERRORS),
    ),
)
PYMETA_CLASS_SIZES = dict(
    zip(PYMETA.leaves, (23207, 11387, 5618, 2565, 2074, 1355, 482, 417, 400, 277, 334, 190, 162, 178), strict=True)
)
"""Rows of each leaf, from the data set's card."""

CORRECT_CODE = "Correct Code"
RUNTIME_ERROR = "Runtime Error"
_DEFECTS = (
    "Syntax Error",
    RUNTIME_ERROR,
    "Logical Error",
    "Security Issue",
    "Performance Issue",
    "Compatibility Issue",
)
_DEFECT_BY_FAMILY = {
    "parse": "Syntax Error",
    "runtime": RUNTIME_ERROR,
    "logic": "Logical Error",
    "security": "Security Issue",
    "performance": "Performance Issue",
    "compatibility": "Compatibility Issue",
}
DEFECTS = Taxonomy("defects", ("a", "b"), (("Correct", CORRECT_CODE), *(("Defect", leaf) for leaf in _DEFECTS)))


_CLASS_OF_BUILTIN = {leaf.replace(" ", ""): leaf for leaf in _EXPLICIT_ERRORS}


def class_of_exception(exception: str | None) -> str:
    """PyMETA's class for a failure; one that raises nothing is a Logic Error.

    Only a built-in exception's exact name has a class of its own. A student's `NoError` or `__main__.KeyError` has not.
    """
    return LOGIC_ERROR if exception is None else _CLASS_OF_BUILTIN.get(exception, OTHER_ERRORS)
