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
    variants: other templates by name, for when an analyser knows more. A model counts each variant apart, so two may
        share their wording.
    """

    id: str
    concept: str
    message: str
    example: CauseExample
    variants: Mapping[str, str] = {}
