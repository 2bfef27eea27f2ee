"""How much a diagnosis says. The command line imports this, so it imports nothing heavy."""

from enum import StrEnum

from misstep.features.program.errors import InputError


class Detail(StrEnum):
    LABEL = "label"
    """The classes only."""
    REASON = "reason"
    """With a line, a reason and the errors behind the first."""
    FIX = "fix"
    """With a mended program too, where one passes its exercise's inputs."""


def detail_named(name: str) -> Detail:
    try:
        return Detail(name)
    except ValueError:
        raise InputError(f"There is no detail {name!r}; choose from {', '.join(Detail)}.") from None
