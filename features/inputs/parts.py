"""An input as plain values, whether it is a call, text on stdin or a script's arguments."""

from dataclasses import replace
from random import Random
from typing import Any

from misstep.features.inputs.properties import (
    OF_ONE_INPUT,
    Doubts,
    broken_by,
    doubts_about,
    kinds_of_character,
)
from misstep.features.inputs.survey import Survey
from misstep.features.inputs.vary_calls import CallVariations
from misstep.features.inputs.vary_stdin import StdinVariations
from misstep.features.program.submission import Case

_UNUSED = Random(0)


class Parts:
    """`values` are those that can change without spoiling the input's layout: one for each argument or line."""

    def __init__(self, case: Case, survey: Survey) -> None:
        self._case = case
        self._call = CallVariations(case.call, survey, _UNUSED)
        self._text = StdinVariations(typed_text(case), survey, _UNUSED)
        self._tested = kinds_of_character("".join(survey.constants.texts))
        self.functions = self._call.functions
        self.values: list[Any] = [*self._call.values, *self._text.values]

    def case(self, values: list[Any]) -> Case:
        case, count = self._case, len(self._call.values)
        if count:
            case = replace(case, call=self._call.with_values(values[:count]))
        return with_typed_text(case, self._text.with_values(values[count:])) if values[count:] else case

    def doubts_about(self, old: Any, new: Any) -> Doubts:
        """What it breaks to change one of the values so. One input may be sorted by chance, but not positive."""
        doubts = doubts_about([new], [[old]]) if isinstance(new, list | tuple) else Doubts(broken_by(new, [old]))
        is_paired = (
            isinstance(old, list) and sum(isinstance(one, list) and len(one) == len(old) for one in self.values) > 1
        )
        if is_paired and len(new) != len(old):
            doubts |= {"equal lengths"}
        return (doubts & OF_ONE_INPUT) - self._tested


def typed_text(case: Case) -> str:
    """What a script is given: its stdin, or else its arguments, one to a line."""
    return case.stdin or "".join(f"{argument}\n" for argument in case.args)


def with_typed_text(case: Case, text: str) -> Case:
    return replace(case, stdin=text) if case.stdin else replace(case, args=tuple(text.splitlines()))
