"""From labels as they were typed to a taxonomy and its leaves."""

import re
from collections import Counter
from collections.abc import Iterable

from misstep.pipelines.data.columns import squashed
from misstep.pipelines.model.taxonomy import DEFECTS, NO_ERROR, OTHER_ERRORS, PYMETA, Taxonomy, is_builtin_exception

_IN_BOTH = (None, "Syntax Error", "Runtime Error")  # RuntimeError is also one of PyMETA's Other Errors
_COARSE = ("error", "expliciterror", "haserror", "witherror", "anyerror")


def taxonomy_of(labels: Counter[str]) -> Taxonomy:
    """The taxonomy that knows the most rows, so that one mistyped label is reported as that."""
    if all(DEFECTS.find(label) in _IN_BOTH for label in labels):
        return PYMETA
    return max((DEFECTS, PYMETA), key=lambda tree: sum(count for label, count in labels.items() if tree.find(label)))


def leaf_of(label: str, header: str, taxonomy: Taxonomy) -> str | None:
    """The leaf that a cell means; None if it means none. Only in PyMETA's own column is "error" an exception's name."""
    if len(label) > 200 or (is_coarse(label) and squashed(header) != "allerrortype2"):
        return None
    return taxonomy.find(label)


def may_be_mistyped(label: str, leaf: str | None) -> bool:
    """Any name like an exception's counts as Other Errors, so `NmaeError` does too."""
    return leaf == OTHER_ERRORS and not (squashed(label) in (squashed(leaf), "error") or is_builtin_exception(label))


def is_coarse(label: str) -> bool:
    return squashed(label[:200]) in _COARSE


def say_only_error(labels: Iterable[str]) -> bool:
    """Whether labels tell an error from none, and no more."""
    errors = [label for label in labels if label and PYMETA.find(label[:200]) != NO_ERROR]
    return bool(errors) and all(map(is_coarse, errors))


def error_set(cell: str, taxonomy: Taxonomy) -> str | None:
    """`LogicError (#1), TypeError (#4)` or `Logic Error|Type Error` as the latter; None if a part is no label."""
    parts: Iterable[str] = (part.strip(" []'\"") for part in re.split(r"[|,;]", re.sub(r"\(#?\d+\)", "", cell)))
    leaves = [leaf_of(part, "", taxonomy) for part in parts if part]
    return None if None in leaves else "|".join(filter(None, leaves))
