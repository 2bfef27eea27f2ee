"""Gathers the changes that the rules propose for a failing program, likeliest first.

A change starts with a weight for how common its mistake is. That grows if the mistake fits the symptom, is multiplied
by the suspicion on its line, and then by whether it takes its line nearer to one of the reference's.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from misstep.features.edits import (
    borrowed_statements,
    input_repairs,
    item_changes,
    operator_changes,
    reference_changes,
    statement_changes,
    structure_changes,
    text_changes,
    value_changes,
)
from misstep.features.edits.draft import Change, Draft, Rule, together
from misstep.features.edits.reference import shape
from misstep.features.edits.runtime_repairs import RULES_BY_EXCEPTION
from misstep.features.program.edit import spliced

_STRUCTURAL_RULES: tuple[Rule, ...] = (
    structure_changes.entry_points,
    structure_changes.classes,
    structure_changes.lasting_values,
    structure_changes.exceptions,
    input_repairs.left_over_code,
    statement_changes.indentation,
    statement_changes.results,
    statement_changes.keywords,
    statement_changes.order,
)
COMMON_RULES: tuple[Rule, ...] = (
    *_STRUCTURAL_RULES,
    statement_changes.missing_statements,
    statement_changes.extra_statements,
    statement_changes.empty_arguments,
    operator_changes.updates,
    operator_changes.comparisons,
    operator_changes.conditions,
    operator_changes.ranges,
    operator_changes.indexes,
    operator_changes.arithmetic,
    item_changes.items_and_positions,
    text_changes.texts,
    text_changes.prompts,
    text_changes.printed_forms,
    value_changes.numbers,
    value_changes.starting_values,
    value_changes.returned_constants,
    value_changes.calls,
    value_changes.variables,
    reference_changes.number_formats,
    reference_changes.missing_calls,
)
"""Those that are quick to apply."""
ALL_RULES = (
    *COMMON_RULES,
    reference_changes.missing_steps,
    reference_changes.expressions,
    reference_changes.special_cases,
    borrowed_statements.from_reference,
)
_OF_WORDING = ("wrong-text", "wrong-case", "wrong-spacing", "wrong-punctuation")
_OF_NONE = ("missing-statement", "prints-instead-of-returning", "no-effect", "none-kept", "wrong-indentation")
# For each symptom, the causes of the changes that usually remove it, beside its own.
_FITTING = {
    "returns-nothing": _OF_NONE,
    "none-as-value": _OF_NONE,
    "no-output": ("never-called", "missing-statement", "no-effect"),
    "does-not-end": ("missing-statement", "wrong-indentation", "no-effect"),
    "off-by-one": ("bound-off-by-one",),
    "missing-output": ("bound-off-by-one", "loop-runs-once"),
    "extra-output": ("wrong-indentation",),
    "wrong-case": _OF_WORDING,
    "wrong-spacing": _OF_WORDING,
    "wrong-punctuation": _OF_WORDING,
    "wrong-wording": _OF_WORDING,
}
# A student who makes one of these mistakes in one place tends to make it in the others too.
_HABITS = frozenset({
    "bound-off-by-one", "caret-as-power", "function-not-called", "identity-of-literal", "if-for-elif", "missing-call",
    "never-equal", "no-effect", "wrong-case", "wrong-function", "wrong-operator", "wrong-text",
})  # fmt: skip
_COMPARED_FOR_EACH_KEPT = 2.5
_FITS_THE_SYMPTOM = 3
_NEARER, _FURTHER = 1.6, 0.75  # what a change's weight is multiplied by, for where it takes its line
_IN_ONE_CHAIN, _SCATTERED = 1.05, 0.7


def rules_for(draft: Draft, general: Sequence[Rule]) -> Sequence[Rule]:
    """Those for its exception, and the general ones. Few of these can give a value to a name that has none."""
    own = RULES_BY_EXCEPTION.get(draft.exception, ())
    lacks_name = draft.exception in ("NameError", "UnboundLocalError", "ModuleNotFoundError")
    return (*own, *(_STRUCTURAL_RULES if lacks_name else general))


def likely_changes(draft: Draft, rules: Sequence[Rule], most: int, suspicion: Mapping[int, float]) -> list[Change]:
    """Changes that each give another program. A line's suspicion is 1 unless given."""
    fitting = (draft.symptom, *_FITTING.get(draft.symptom, ()))

    highest = max(suspicion.values(), default=1)

    def rank(change: Change) -> float:
        fit = _FITS_THE_SYMPTOM * (change.cause in fitting and change.weight > _FITS_THE_SYMPTOM)
        return (change.weight + fit) * (highest if change.evident else suspicion.get(change.line, 1))

    proposed = [change for rule in rules for change in rule(draft) if change.splices]
    proposed += _habits(draft, proposed)
    source = draft.program.source
    distinct: dict[str, Change] = {}
    for change in sorted(proposed, key=rank, reverse=True):
        if len(distinct) >= most * _COMPARED_FOR_EACH_KEPT:
            break
        if not draft.is_off_limits(change) and (changed := spliced(source, change.splices)) != source:
            distinct.setdefault(changed, change)
    pull = _ReferencePull(draft)
    ranked = []
    for change in distinct.values():
        factor = pull.factor(change)
        ranked.append(change._replace(rank=rank(change) * factor, nears_reference=factor > 1))
    return sorted(ranked, key=lambda change: -change.rank)[:most]


def _habits(draft: Draft, changes: Sequence[Change]) -> Iterator[Change]:
    """Each change that fits in several places, made in all of them.

    In the branches of one `if` that comes first, or a fix might mend only the branch that the tests happen to reach.
    """
    alike: defaultdict[object, dict[int, Change]] = defaultdict(dict)
    for change in changes:
        if change.cause in _HABITS and len(change.splices) == 1:
            [(start, end, text)] = change.splices
            alike[change.cause, change.variant, draft.program.source[start:end], text].setdefault(start, change)
    chain_of: dict[int, ast.If | None] = {}
    for branch in draft.all(ast.If):
        chain_of[branch.lineno] = (
            chain_of.get(getattr(draft.parent[branch], "lineno", 0)) if draft.is_elif(branch) else branch
        )
    for places in alike.values():
        if len(places) > 1:
            chains = {chain_of.get(change.line) for change in places.values()}
            factor = _IN_ONE_CHAIN if len(chains) == 1 and None not in chains else _SCATTERED
            yield from (one._replace(weight=one.weight * factor) for one in together(list(places.values())))


class _ReferencePull:
    """Whether a change takes its line nearer to some line of the reference, names aside."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._variables = frozenset(name for _, name in draft.index.bindings)
        self._known: dict[str, float] = {}

    def factor(self, change: Change) -> float:
        line = self._draft.program.lines[change.line - 1]
        offset = self._draft.layout.line_span(change.line)[0]
        within = [(start - offset, end - offset, text) for start, end, text in change.splices]
        within = [(start, end, text) for start, end, text in within if start >= 0 and end <= len(line)]
        if not within or change.evident or any("\n" in text for _, _, text in within):
            return 1
        before, after = self._likeness(line), self._likeness(spliced(line, within))
        if after > before:
            return _NEARER if after == 1 else _NEARER**0.5
        return _FURTHER if before == 1 > after else 1

    def _likeness(self, line: str) -> float:
        if line not in self._known:
            self._known[line] = self._draft.reference.likeness(shape(line, self._variables))
        return self._known[line]
