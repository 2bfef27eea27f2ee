"""One problem's failures, gathered into mistakes.

Failures are first sorted into kinds: one for each cause and, where no cause is known, one for each wrong answer. A kind
is never divided, so that no mistake is found in two groups. Kinds that show only on the same special input, such as an
empty list, are then joined, whatever they raise. So are the wrong answers that no two students share.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from misstep.features.causes.catalogue import CAUSE_BY_ID
from misstep.features.program.submission import comparable_output
from misstep.pipelines.model.taxonomy import LOGIC_ERROR
from misstep.pipelines.overview import titles
from misstep.pipelines.overview.assessments import Fault
from misstep.pipelines.overview.attempts import (
    StudentAttempt,
    grouped_by,
    outcomes,
    ranked,
    reach,
    students_of,
    tally,
    who,
)
from misstep.pipelines.overview.fixes import change_of
from misstep.pipelines.overview.quoting import Quoter, wrong_output_of
from misstep.pipelines.overview.results import Mismatch, MistakeGroup, Symptom
from misstep.pipelines.overview.symptoms import symptom_of
from misstep.pipelines.overview.witnesses import Witnesses

_FEWEST_FOR_A_FLAG = 3


class _Shared(Enum):
    """What the failures in a group have in common."""

    KIND = auto()
    TEST = auto()
    NOTHING = auto()
    STRICTNESS = auto()


@dataclass(frozen=True)
class Group:
    """`symptoms` divides `attempts` by the way in which the mistake shows, with the most students first."""

    shared: _Shared
    attempts: list[StudentAttempt]
    symptoms: list[list[StudentAttempt]]

    @property
    def assorted(self) -> bool:
        return self.shared is _Shared.NOTHING or self.attempts[0].fault.finding is None

    @property
    def strict(self) -> bool:
        return self.shared is _Shared.STRICTNESS


def grouped(attempts: Iterable[StudentAttempt]) -> list[Group]:
    """Most students first. Then come what was left over, and what only a strict grader would mark."""
    failures = [attempt for attempt in attempts if attempt.assessment.fault]
    kinds = grouped_by(failures, lambda attempt: _kind(attempt.fault)).values()
    homes = {attempt.row: home for alike in kinds for home in [_home(alike)] for attempt in alike}
    groups = [
        Group(homes[alike[0].row][0], alike, _symptoms(alike)) for alike in ranked(failures, lambda one: homes[one.row])
    ]
    return sorted(groups, key=lambda group: (group.strict, group.assorted))


def mistakes(
    groups: Sequence[Group], quoter: Quoter, roster: Mapping[str | int, int], most_examples: int
) -> tuple[MistakeGroup, ...]:
    """As the page shows them. Wrong answers that are too long for a title are told apart by a number."""
    shown, seen = [], Counter[str]()
    for group in groups:
        one = _mistake(group, quoter, roster, most_examples)
        seen[one.title] += 1
        shown.append(replace(one, title=f"{one.title} (kind {seen[one.title]})") if seen[one.title] > 1 else one)
    return tuple(shown)


def shared_mismatch(attempts: Sequence[StudentAttempt], quoter: Quoter, witnesses: Witnesses) -> Mismatch | None:
    """None if the students are simply wrong: a right program gives the output expected, and not theirs."""
    failures = [attempt for attempt in attempts if attempt.assessment.fault]
    wrong = [one for one in failures if one.fault.test and wrong_output_of(one.fault.finding) is not None]
    group = next(iter(ranked(wrong, lambda one: (one.fault.test, wrong_output_of(one.fault.finding)))), [])
    if students_of(group) < _FEWEST_FOR_A_FLAG or 2 * students_of(group) <= students_of(attempts):
        return None
    test, output = group[0].fault.test, wrong_output_of(group[0].fault.finding)
    assert test is not None and output is not None
    also_given_by = witnesses.wrong_outputs.get((test, comparable_output(output)), "")
    is_borne_out = test in witnesses.reference.passed_tests or any(attempt.assessment.passed for attempt in attempts)
    if is_borne_out and not also_given_by:
        return None
    symptom = symptom_of(group, quoter)
    assert symptom.input is not None and symptom.difference is not None
    bases = tally(attempt.fault.basis for attempt in group)
    return Mismatch(symptom.input, symptom.difference, also_given_by, reach(group), bases)


def _kind(fault: Fault) -> Hashable:
    if fault.strict:
        return _Shared.STRICTNESS
    if _goes_by_its_answer(fault):
        return _input(fault), wrong_output_of(fault.finding)
    return titles.cause_title(fault)


def _goes_by_its_answer(fault: Fault) -> bool:
    """A cause as broad as a wrong constant covers unrelated mistakes, which their wrong answers tell apart."""
    cause = CAUSE_BY_ID.get(fault.finding.cause) if fault.finding else None
    is_broad = cause is not None and cause.concept == "wrong answers" and wrong_output_of(fault.finding) is not None
    return is_broad or titles.is_unexplained(fault)


def _input(fault: Fault) -> Hashable:
    return fault.test or (fault.finding and fault.finding.case)


def _home(alike: Sequence[StudentAttempt]) -> tuple[_Shared, Hashable]:
    """The group for all the failures of one kind."""
    faults = [attempt.fault for attempt in alike]
    first, is_shared = faults[0], students_of(alike) > 1
    if first.strict:
        return _Shared.STRICTNESS, None
    if _goes_by_its_answer(first):
        if first.test and (titles.fails_an_assertion(first) or any(fault.special for fault in faults)):
            return _Shared.TEST, first.test
        return (_Shared.KIND, _kind(first)) if is_shared else (_Shared.NOTHING, None)
    # A wrong answer's own mistake says more than the input that shows it.
    explains_wrong_answer = any(fault.label == LOGIC_ERROR and fault.named for fault in faults)
    if all(fault.special and fault.test == first.test for fault in faults) and not (
        is_shared and explains_wrong_answer
    ):
        return _Shared.TEST, first.test
    return _Shared.KIND, _kind(first)


def _symptoms(group: Sequence[StudentAttempt]) -> list[list[StudentAttempt]]:
    """Those of one kind are divided by their error, their special input, and any fix that several students share."""
    changes = {attempt.row: change_of(attempt) for attempt in group}
    by_change = grouped_by(group, lambda attempt: changes[attempt.row])
    shared = {change for change, alike in by_change.items() if students_of(alike) > 1}

    def symptom(attempt: StudentAttempt) -> Hashable:
        fault, change = attempt.fault, changes[attempt.row]
        test = fault.test if fault.special and not _goes_by_its_answer(fault) else None
        return _kind(fault), titles.cause_title(fault), titles.error_name(fault), (change in shared and change) or test

    return ranked(group, symptom)


def _mistake(group: Group, quoter: Quoter, roster: Mapping[str | int, int], most_examples: int) -> MistakeGroup:
    faults = [attempt.fault for attempt in group.attempts]
    symptoms = tuple(symptom_of(alike, quoter) for alike in group.symptoms[:most_examples])
    exceptions = Counter(titles.error_name(fault) for fault in faults if titles.raises(fault))
    return MistakeGroup(
        title=_title(group, symptoms[0]),
        input=symptoms[0].input if len({_input(fault) for fault in faults}) == 1 else None,
        assorted=group.assorted,
        strict=group.strict,
        reach=reach(group.attempts),
        exceptions=tuple(quoter.text(name) for name, _ in exceptions.most_common()),
        outcomes=outcomes(group.attempts),
        causes=tally(fault.basis for fault in faults),
        unsure=sum(fault.unsure for fault in faults),
        symptoms=symptoms,
        other_symptoms=len(group.symptoms) - len(symptoms),
        who=who(group.attempts, roster),
    )


def _title(group: Group, first: Symptom) -> str:
    if group.strict:
        return "Only a strict grader would mark it"
    if len({_kind(attempt.fault) for attempt in group.attempts}) > 1:
        is_one_test = group.shared is _Shared.TEST
        return f"Fails {titles.test_name(first.input)}" if is_one_test else "Wrong answers that no two students share"
    fault = group.attempts[0].fault
    if titles.fails_an_assertion(fault):
        return first.title
    by_answer = _goes_by_its_answer(fault)
    title = titles.wrong_answer_title(first.difference) if by_answer else first.title
    names_test = (by_answer or group.shared is _Shared.TEST) and first.input and first.input.test
    return f"{title}, on {titles.test_name(first.input)}" if names_test else title
