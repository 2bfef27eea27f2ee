"""The named ways in which a course can compare a program's output with the one expected."""

import re
from enum import StrEnum

from misstep.features.program.errors import InputError

_TOKEN_FLAG = re.compile(
    r" (case_sensitive|space_change_sensitive|float_(?:absolute_|relative_)?tolerance(?= [\d.]))"
    r"(?: ((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?))?"
)


class Comparison(StrEnum):
    """Strictest first. None counts trailing white space. `features/engines/matching.py` carries them out."""

    EXACT = "exact"
    """All of stdout, prompts included."""
    ECHO = "echo"
    """The same, with each typed line shown after its prompt."""
    NO_PROMPTS = "no-prompts"
    """Stdout without the prompts."""
    TOKENS = "tokens"
    """All of stdout word by word, whatever the case and the white space."""
    VALUES = "values"
    """Returned values, else printed ones: dictionaries and sets in any order, and numbers roughly."""
    CONTAINS = "contains"
    """As `values`, but a printed answer may stand among other text."""
    NEAR = "near"
    """All of stdout, whatever the case, the empty lines and the length of a run of spaces."""
    REGEX = "regex"
    """What is expected is a pattern, to be found in stdout."""

    @classmethod
    def _missing_(cls, value: object) -> "Comparison | None":
        """`tokens` may be followed by the flags of Kattis's validator, as in "tokens float_tolerance 1e-4"."""
        if not isinstance(value, str) or _TOKEN_FLAG.sub("", value) != cls.TOKENS:
            return None
        flagged = str.__new__(cls, value)
        flagged._name_, flagged._value_ = cls.TOKENS.name, value
        return flagged

    def __reduce_ex__(self, protocol: object) -> tuple[type["Comparison"], tuple[str]]:
        return Comparison, (self.value,)

    @property
    def without_flags(self) -> "Comparison":
        return Comparison[self.name]

    @property
    def sees_plain_stdout(self) -> bool:
        """Whether it has no need to tell prompts, typed lines and returned values from what was printed."""
        return self.without_flags in (Comparison.EXACT, Comparison.TOKENS, Comparison.NEAR, Comparison.REGEX)

    @property
    def flags(self) -> dict[str, float]:
        """Each flag's number, which is 0 for one that takes none."""
        return {name: float(number or 0) for name, number in _TOKEN_FLAG.findall(self.value)}


INFERRED_COMPARISONS = tuple(way for way in Comparison if way not in (Comparison.NEAR, Comparison.REGEX))
"""Those that a course may be using without having said so."""


def comparisons_allowed(stated: str) -> tuple[Comparison, ...]:
    """Those that a course may be using, given what it has said, strictest first."""
    return (Comparison(stated),) if stated else INFERRED_COMPARISONS


def comparison_named(name: str) -> Comparison:
    try:
        return Comparison(" ".join(name.lower().split()))
    except ValueError:
        raise InputError(f"There is no comparison {name!r}; choose from {', '.join(Comparison)}.") from None
