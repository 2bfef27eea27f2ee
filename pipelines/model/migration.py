"""Brings the state in an earlier release's model file up to date. No other code knows how things once were.

Format 1 had a column for each check of flow analysis or of the defect families, such as "cause bad-operands". Today a
fault is counted under its cause and variant, which is finer. So an old column keeps its name and its meaning, and is
told which of today's names to add up.
"""

from typing import Any

from misstep.features.causes.catalogue import CAUSES, IN_A_BRANCH, ON_SOME_TEXTS

State = dict[str, Any]

OLDEST_FAITHFUL_VERSION = 2
"""A model of this feature version or a later one is still given the numbers that it learnt from."""

_FAMILIES_WITH_CAUSES = ("flow", "compatibility", "security", "runtime", "logic", "performance")
_PREFIX = "cause "

# Each of these variants had a column named after it. Any other variant was counted under its cause's id.
_VARIANTS_WITH_A_COLUMN = """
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
    """The state, changed in place, as today's format holds it."""
    if state["format"] > 1:
        return state
    fitted = state.get("fitted", {})
    for plain in fitted.get("extractors", ()):
        if isinstance(plain, dict) and plain["family"] in _FAMILIES_WITH_CAUSES:
            columns = [column for column in plain["learnt"]["columns"] if column.startswith(_PREFIX)]
            plain["learnt"]["sums"] = {
                column: [_PREFIX + name for name in names_today(plain["family"], column.removeprefix(_PREFIX))]
                for column in columns
            }
    if second := fitted.get("for known problems"):
        migrated(second)
    return state


def names_today(family: str, check: str) -> list[str]:
    """The names of the faults that format 1 counted under this check."""
    if check == "converts-unchecked-text":
        return [name + ON_SOME_TEXTS for cause in _BAD_TEXTS for name in _NAMES_OF_CAUSE[cause]]
    if check == "undefined-name" and family == "flow":
        return [name for cause in _UNKNOWN_NAMES for name in _NAMES_OF_CAUSE[cause]]
    if check.endswith("-in-branch") and check not in _VARIANTS:
        return [name + IN_A_BRANCH for name in names_today(family, check.removesuffix("-in-branch"))]
    return _NAMES_OF_CHECK.get(check, []) + _ALSO_COUNTED.get(check, "").split()


_VARIANTS = frozenset(_VARIANTS_WITH_A_COLUMN.split())
_NAMES_OF_CAUSE = {cause.id: [cause.id, *(f"{cause.id}/{one}" for one in cause.variants)] for cause in CAUSES}


def _names_by_check() -> dict[str, list[str]]:
    counted_elsewhere = {name for names in _ALSO_COUNTED.values() for name in names.split() if "/" in name}
    by_check: dict[str, list[str]] = {}
    for cause, names in _NAMES_OF_CAUSE.items():
        for name in names:
            if (variant := name.partition("/")[2]) in _VARIANTS:
                by_check.setdefault(variant, []).append(name)
            elif name not in counted_elsewhere:
                by_check.setdefault(cause, []).append(name)
    return by_check


_NAMES_OF_CHECK = _names_by_check()
