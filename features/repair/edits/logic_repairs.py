"""Small changes that may put a wrong answer right, likeliest first."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from misstep.features.program.edit import Splices, spliced
from misstep.features.repair.edits import operator_changes, reference_changes, statement_changes, value_changes
from misstep.features.repair.edits.draft import Change, Draft
from misstep.features.repair.edits.reference import shape

Rule = Callable[[Draft], Iterator[Change]]
COMMON_RULES: tuple[Rule, ...] = (
    statement_changes.indentation,
    statement_changes.results,
    statement_changes.missing_statements,
    statement_changes.extra_statements,
    statement_changes.order,
    statement_changes.keywords,
    operator_changes.updates,
    operator_changes.comparisons,
    operator_changes.conditions,
    operator_changes.ranges,
    operator_changes.indexes,
    operator_changes.arithmetic,
    value_changes.numbers,
    value_changes.returned_constants,
    value_changes.texts,
    value_changes.calls,
    value_changes.variables,
    reference_changes.number_formats,
)
"""Those that are quick to apply."""
ALL_RULES = (
    *COMMON_RULES,
    reference_changes.missing_calls,
    reference_changes.missing_steps,
    reference_changes.expressions,
    reference_changes.special_cases,
)
_COMPARED_FOR_EACH_KEPT = 3
_FITS_THE_SYMPTOM = 5
_NEARER, _FURTHER = 1.6, 0.75  # what a change's weight is multiplied by, for where it takes its line


def likely_changes(
    draft: Draft, rules: Sequence[Rule], most: int, suspicion: Mapping[int, float], symptom: str = ""
) -> list[Change]:
    """Distinct changes, ranked by how common the mistake is, by the line's suspicion, and by the reference.

    A line's suspicion multiplies the weights of its changes, and is 1 unless given. `symptom` is the cause
    that the difference in output suggests; the changes that undo it go first.
    """

    def weight(change: Change) -> float:
        return (change.weight + _FITS_THE_SYMPTOM * (change.cause == symptom)) * suspicion.get(change.line, 1)

    distinct: dict[Splices, Change] = {}
    for change in sorted((change for rule in rules for change in rule(draft)), key=weight, reverse=True):
        if len(distinct) == most * _COMPARED_FOR_EACH_KEPT:
            break
        if _changes_something(draft, change):
            distinct.setdefault(change.splices, change)
    pull = _ReferencePull(draft)
    weighed = []
    for change in distinct.values():
        factor = pull.factor(change)
        weighed.append(change._replace(weight=weight(change) * factor, nears_reference=factor > 1))
    return sorted(weighed, key=lambda change: -change.weight)[:most]


def _changes_something(draft: Draft, change: Change) -> bool:
    return any(draft.program.source[start:end] != text for start, end, text in change.splices)


class _ReferencePull:
    """Whether a change within one line takes it nearer to some line of the reference, names aside."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._variables = frozenset(name for _, name in draft.index.bindings)
        self._known: dict[str, float] = {}

    def factor(self, change: Change) -> float:
        line = self._draft.program.lines[change.line - 1]
        offset = self._draft.layout.line_span(change.line)[0]
        within = [(start - offset, end - offset, text) for start, end, text in change.splices]
        if any(start < 0 or end > len(line) or "\n" in text for start, end, text in within):
            return 1
        before, after = self._likeness(line), self._likeness(spliced(line, within))
        if after > before:
            return _NEARER if after == 1 else _NEARER**0.5
        return _FURTHER if before == 1 > after else 1

    def _likeness(self, line: str) -> float:
        if line not in self._known:
            self._known[line] = self._draft.reference.likeness(shape(line, self._variables))
        return self._known[line]
