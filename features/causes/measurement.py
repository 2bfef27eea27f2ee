"""What one feature family measured in one program."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from misstep.features.causes.findings import Finding

Facts = Mapping[str, str | None]
RAISES_ON_VARIED_DATA, MISBEHAVES_ON_VARIED_DATA = "raises only on varied data", "misbehaves only on varied data"
DISCOUNTS = ("only for a strict grader", "only on an edge case", RAISES_ON_VARIED_DATA, MISBEHAVES_ON_VARIED_DATA)


class LeadingFinding(NamedTuple):
    """As much of a family's first finding as a model uses. It quotes no code, so it may be kept on disk."""

    exception: str | None
    certain: bool
    strict: bool = False
    on_edge_case: bool = False
    on_varied_data: bool = False

    @property
    def discounts(self) -> list[str]:
        """The reasons for which it may count for less, as a model file names them."""
        varied = (self.on_varied_data and self.exception, self.on_varied_data and not self.exception)
        applying = (self.strict, self.on_edge_case, *varied)
        return [name for name, applies in zip(DISCOUNTS, applying, strict=True) if applies]

    @property
    def column(self) -> str:
        """The name under which the trees see it. Released models have these columns, so the wording stays."""
        return f"leading finding is {'surely' if self.certain else 'possibly'} {self.exception or 'misbehaviour'}"


class Measurement(dict[str, float]):
    """Named numbers, with what lies behind them.

    findings: the faults that were found, most telling first.
    leading: the first finding, as the model's prior takes it. It is also added to the numbers, for the trees.
    facts: whatever else a diagnosis should know, such as how the program was run. No model sees them.
    """

    def __init__(self, values: Mapping[str, float], findings: Iterable[Finding] = (), facts: Facts | None = None):
        super().__init__(values)
        self.findings = tuple(findings)
        self.facts: Facts = facts or {}
        self.leading: LeadingFinding | None = None
        if self.findings:
            first = self.findings[0]
            self.lead_with(
                LeadingFinding(first.exception, first.certain, first.strict, first.on_edge_case, first.on_varied_data)
            )

    def lead_with(self, leading: LeadingFinding) -> None:
        self.leading = leading
        self[leading.column] = 1
