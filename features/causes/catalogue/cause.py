"""The types that the catalogue of causes is written in."""

from collections.abc import Mapping
from typing import NamedTuple


class CauseExample(NamedTuple):
    """A program that shows a cause, with the example test that it fails, if it needs one."""

    program: str
    stdin: str = ""
    call: str = ""
    expected: str = ""
    reference: str = ""


class Cause(NamedTuple):
    """One kind of fault.

    id: the public name, which is the same whichever analyser finds the fault.
    concept: the topic that a teacher would file it under.
    message: a template for `str.format`. It follows "line 4 " and never quotes the reference.
    variants: other templates by name, for when an analyser knows more. One named like an alias is that alias's message.
    aliases: ids that were merged into this one. Model columns still use them.
    """

    id: str
    concept: str
    message: str
    example: CauseExample
    variants: Mapping[str, str] = {}
    aliases: tuple[str, ...] = ()


class Advice(NamedTuple):
    """A cause's id with its message filled in. `check` is the id or alias that a model's column counts it under."""

    cause: str
    message: str
    check: str

    def counted_as(self, check: str) -> "Advice":
        """For a check that tells several causes apart, but has one column."""
        return self._replace(check=check)
