"""The named ways in which a course can compare a program's output with the one expected."""

from enum import StrEnum

from misstep.features.core.errors import InputError


class Comparison(StrEnum):
    """Strictest first. None counts trailing white space. `features/execution/matching.py` carries them out."""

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


def comparison_named(name: str) -> Comparison:
    try:
        return Comparison(name.strip().lower())
    except ValueError:
        raise InputError(f"There is no comparison {name!r}; choose from {', '.join(Comparison)}.") from None
