"""Brings the state in an earlier release's model file up to date. No other code knows how things once were.

Format 1 had a column for each check of flow analysis or of the defect families, such as "cause bad-operands". Today a
fault is counted under its cause and variant, which is finer. So an old column keeps its name and its meaning, and is
told which of today's names to add up.
"""

import sys
from collections.abc import Iterable
from typing import Any

from misstep.features.causes.catalogue import CAUSES, IN_A_BRANCH, ON_SOME_TEXTS
from misstep.features.families.base import Family
from misstep.features.families.defects import DefectExtractor
from misstep.features.families.flow import Flow
from misstep.features.program import submission
from misstep.pipelines.model import taxonomy
from misstep.pipelines.model.families import BUILT_IN

State = dict[str, Any]

OLDEST_FAITHFUL_VERSION = 2
"""A model of this feature version or a later one is still given numbers that mean what they did in training."""

# A user's own extractor may keep a Submission or a Taxonomy, which pickle knows by the module that it then had. A model
# file names its restoring function before anything else, so this runs in time even under plain `joblib.load`.
sys.modules["misstep.features.submission"] = sys.modules["misstep.features.core.submission"] = submission
sys.modules["misstep.pipelines.taxonomy"] = taxonomy

_PREFIX = "cause "
# Each of these variants had a column named after it. Any other variant was counted under its cause's id.
_OWN_COLUMNS = """
    print-statement exec-statement old-octal diamond-operator undefined-in-whole-program local-of-another-function
    used-before-definition local-before-assignment global-assigned-in-function assigned-only-in-if
    assigned-only-in-branch assigned-only-in-try assigned-only-in-loop assigned-later-in-loop misspelt-module
    missing-definition argument-count unknown-keyword wrong-parameters method-without-self method-not-called
    never-returns path-without-return result-not-returned recursive-result-dropped no-base-case same-arguments
    recursion-grows steps-past-base-case text-modulo bad-operands bad-comparison mixed-operands attribute-of-none
    maybe-none none-on-first-pass result-may-be-none none-used maybe-decimal attribute-never-set divisor-may-be-zero
    divides-by-length index-past-end index-into-empty index-may-be-empty index-is-length index-reaches-length
    stride-reaches-length index-is-count index-reaches-count item-as-index unchecked-counter unchecked-counter-in-test
    shrinks-while-indexed indexes-a-type immutable may-be-empty item-of-wrong-kind unpack-count key-known-missing
    key-of-wrong-kind unhashable-key constant-in-condition result-dropped endless-loop loop-may-stall counter-runs-away
    continue-skips-step bisection-stalls raises reads-past-input reads-for-ever converts-word converts-blank
    converts-decimal converts-several converts-brackets evaluates-non-python evaluates-word never-prints
    unexpected-prompt
"""
_VARIANTS_WITH_A_COLUMN = frozenset(_OWN_COLUMNS.split())
# What a column counted besides the variant or cause of its own name.
_ALSO_COUNTED = {
    "argument-count": "wrong-arguments/no-initialiser wrong-arguments/too-few wrong-arguments/too-many",
    "bad-comparison": "wrong-operands/extreme wrong-operands/in-text",
    "bad-operands": "wrong-operands/append wrong-operands/power wrong-operands/bitwise wrong-operands/sign "
    "wrong-operands/sum none-as-value/operand arithmetic-on-text/operator",
    "endless-loop": "does-not-end/no-break",
    "immutable": "changes-immutable/delete",
    "index-into-empty": "index-out-of-range/store-into-empty",
    "index-past-end": "index-out-of-range/loop index-out-of-range/read",
    "maybe-none": "none-as-value/maybe-attribute",
    "not-subscriptable": "not-indexable not-indexable/function not-indexable/unordered not-indexable/none",
    "unknown-keyword": "wrong-arguments/no-keywords",
    "used-before-definition": "used-before-set/deleted",
    # These counted some of flow analysis's faults a second time, in the defect families.
    "arguments-do-not-fit": "wrong-arguments/no-initialiser",
    "condition-never-changes": "does-not-end/endless-loop",
    "constant-in-condition": "constant-in-or",
    "loop-leaves-at-once": "loop-runs-once",
    "unhashable-key": "unhashable",
}
_UNKNOWN_NAMES = ("undefined-name", "misspelt-name", "missing-import", "missing-self")
_BAD_TEXTS = ("not-a-number", "decimal-to-int", "input-not-split", "eval-of-text")


def migrated(state: State) -> State:
    """Changes the state to what today's format holds, and returns it."""
    if state["format"] == 1:
        state.setdefault("learn_tests", True)
        state.setdefault("settings", {})
        fitted = state.get("fitted", {})
        for plain in fitted.get("extractors", ()):
            if isinstance(plain, dict) and plain["family"] in BUILT_IN:
                plain["learnt"]["sums"] = sums_for(BUILT_IN[plain["family"]], plain["learnt"]["columns"])
        if second := fitted.get("for known problems"):  # it was a whole model's state
            fitted["for known problems"] = migrated(second)["fitted"]
        state["format"] = 2
    return state


def sums_for(family: type[Family], columns: Iterable[str]) -> dict[str, list[str]]:
    """For each of a family's format-1 columns that counted a check, today's names of the faults that it counted."""
    if not issubclass(family, Flow | DefectExtractor):
        return {}
    checks = (column.removeprefix(_PREFIX) for column in columns if column.startswith(_PREFIX))
    return {_PREFIX + check: [_PREFIX + name for name in _names_today(family, check)] for check in checks}


def _names_today(family: type[Family], check: str) -> list[str]:
    if check == "converts-unchecked-text":
        return [name + ON_SOME_TEXTS for name in _names_of(*_BAD_TEXTS)]
    if check == "undefined-name" and issubclass(family, Flow):
        return _names_of(*_UNKNOWN_NAMES)
    if check in _VARIANTS_WITH_A_COLUMN:
        own = [f"{cause.id}/{check}" for cause in CAUSES if check in cause.variants]
    elif check.endswith("-in-branch"):
        return [name + IN_A_BRANCH for name in _names_today(family, check.removesuffix("-in-branch"))]
    else:
        elsewhere = {*_VARIANTS_WITH_A_COLUMN, *" ".join(_ALSO_COUNTED.values()).split()} - {check}
        own = [name for name in _names_of(check) if elsewhere.isdisjoint((name, name.partition("/")[2]))]
    return own + _ALSO_COUNTED.get(check, "").split()


def _names_of(*ids: str) -> list[str]:
    """The names of these causes and of all their variants."""
    causes = [cause for cause in CAUSES if cause.id in ids]
    return [name for cause in causes for name in (cause.id, *(f"{cause.id}/{one}" for one in cause.variants))]
