"""One problem's failures, gathered into mistakes."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

from misstep.features.causes.catalogue import CAUSE_BY_ID, Advice
from misstep.features.causes.findings import Finding
from misstep.features.program.submission import comparable_output
from misstep.pipelines.data.places import line_places, with_places
from misstep.pipelines.overview.assessments import Fault
from misstep.pipelines.overview.attempts import (
    StudentAttempt,
    grouped_by,
    outcomes,
    reach,
    still_stuck,
    students_of,
    tally,
)
from misstep.pipelines.overview.fixes import shared_fixes
from misstep.pipelines.overview.quoting import Quoter, wrong_output_of
from misstep.pipelines.overview.results import Mismatch, MistakeGroup, Symptom
from misstep.pipelines.overview.witnesses import Witnesses

_FEWEST_FOR_A_FLAG = 3
EXAMPLE_LINES = 14
_SYMPTOMS_SHOWN = 4
# These causes say only that the answer is wrong. Programs that give the same wrong answer tend to share a mistake.
_VAGUE = ("wrong-value", "off-by-one")
_QUOTED_NAME = re.compile(r"`[^\W\d]\w*`")
_NO_ADVICE = Advice("", "", "fails, but nothing found shows where or why")


def grouped(attempts: Iterable[StudentAttempt]) -> list[list[StudentAttempt]]:
    """The failures by a named mistake that students share, else by their input if it is special, else by a wrong
    answer that students share, else by cause.

    Those that only a strict grader would mark are kept apart, and come last.
    """
    failures = [attempt for attempt in attempts if attempt.assessment.fault]
    shared = _shared((one for one in failures if not (one.fault.special or one.fault.strict)), _symptom)
    shared_mistakes = _shared((one for one in failures if one.fault.named), _named_mistake)

    def key(fault: Fault) -> Hashable:
        if fault.strict:
            return "strict"
        if fault.named and _named_mistake(fault) in shared_mistakes:
            return _named_mistake(fault)
        if fault.special:
            return fault.test
        if _symptom(fault) in shared:
            return _symptom(fault)
        return _VAGUE if _cause(fault) in _VAGUE else _cause(fault)

    return sorted(_ranked(failures, key), key=lambda group: group[0].fault.strict)


def mistake(group: Sequence[StudentAttempt], quoter: Quoter) -> MistakeGroup:
    faults = [attempt.fault for attempt in group]
    symptoms = _ranked(group, _symptom)
    shown = tuple(
        _described(alike, quoter, 1 if position else EXAMPLE_LINES)
        for position, alike in enumerate(symptoms[:_SYMPTOMS_SHOWN])
    )
    one_input = len({_input(fault) for fault in faults}) == 1
    one_named_mistake = len(symptoms) == 1 and any(fault.named for fault in faults)
    by_test = faults[0].special and not one_named_mistake
    assorted = not by_test and (faults[0].finding is None or len(symptoms) > 1)
    return MistakeGroup(
        title=_title(faults[0], by_test, assorted),
        input=shown[0].input if one_input else None,
        leading=(by_test or _cause(faults[0]) in _VAGUE)
        and not assorted
        and 2 * shown[0].students > students_of(group),
        named=one_named_mistake,
        assorted=assorted,
        strict=faults[0].strict,
        reach=reach(group),
        labels=tuple(label for label, _ in Counter(fault.label for fault in faults).most_common()),
        outcomes=outcomes(group),
        causes=tally(fault.basis for fault in faults),
        unsure=sum(fault.unsure for fault in faults),
        symptoms=shown,
        other_symptoms=len(symptoms) - len(shown),
        fixes=shared_fixes(group, quoter),
        stuck_names=quoter.names(still_stuck(group)),
    )


def shared_mismatch(attempts: Sequence[StudentAttempt], quoter: Quoter, witnesses: Witnesses) -> Mismatch | None:
    """None if the students are simply wrong: a right program gives the output expected, and not theirs."""
    failures = [attempt for attempt in attempts if attempt.assessment.fault]
    wrong = [one for one in failures if one.fault.test and wrong_output_of(one.fault.finding) is not None]
    group = next(iter(_ranked(wrong, lambda fault: (fault.test, wrong_output_of(fault.finding)))), [])
    if students_of(group) < _FEWEST_FOR_A_FLAG or 2 * students_of(group) <= students_of(attempts):
        return None
    test, output = group[0].fault.test, wrong_output_of(group[0].fault.finding)
    assert test is not None and output is not None
    also_given_by = witnesses.wrong_outputs.get((test, comparable_output(output)), "")
    is_borne_out = test in witnesses.reference.passed_tests or any(attempt.assessment.passed for attempt in attempts)
    if is_borne_out and not also_given_by:
        return None
    symptom = _described(group, quoter, 0)
    assert symptom.input is not None and symptom.difference is not None
    bases = tally(attempt.fault.basis for attempt in group)
    return Mismatch(symptom.input, symptom.difference, also_given_by, reach(group), bases)


def _ranked(attempts: Iterable[StudentAttempt], key: Callable[[Fault], Hashable]) -> list[list[StudentAttempt]]:
    groups = grouped_by(attempts, lambda attempt: key(attempt.fault)).values()
    return sorted(groups, key=lambda group: (-students_of(group), -len(still_stuck(group)), -len(group)))


def _shared(attempts: Iterable[StudentAttempt], key: Callable[[Fault], Hashable]) -> set[Hashable]:
    """The keys that more than one student has."""
    return {key(group[0].fault) for group in _ranked(attempts, key) if students_of(group) > 1}


def _cause(fault: Fault) -> str:
    return fault.finding.cause if fault.finding else fault.label


def _named_mistake(fault: Fault) -> Hashable:
    """Its wording, whatever the variables are called. A cause as broad as a wrong constant also keeps to one test."""
    assert fault.finding is not None
    cause = CAUSE_BY_ID.get(fault.finding.cause)
    is_broad = cause is not None and cause.concept == "wrong answers"
    return _QUOTED_NAME.sub("", fault.finding.message), fault.test if is_broad and fault.special else None


def _input(fault: Fault) -> Hashable:
    return fault.test or (fault.finding and fault.finding.case)


def _symptom(fault: Fault) -> Hashable:
    return (_input(fault), wrong_output_of(fault.finding)) if _cause(fault) in _VAGUE else _cause(fault)


def _title(fault: Fault, by_test: bool, assorted: bool) -> str:
    if fault.strict:
        return "Only a strict grader would mark it"
    if by_test:
        return f"Fails test {fault.test}"
    if fault.finding is None:
        return f"{fault.label}, cause not found"
    if fault.finding.cause in _VAGUE:
        return "Assorted wrong answers" if assorted else "Wrong answer"
    return fault.finding.cause.replace("-", " ").capitalize()


def _described(alike: Sequence[StudentAttempt], quoter: Quoter, lines: int) -> Symptom:
    """A symptom whose example is a program of middle length with the commonest message, as the shortest are stubs."""
    located = [attempt for attempt in alike if (finding := attempt.fault.finding) and finding.line]
    usual = _ranked(located or alike, lambda fault: fault.finding and fault.finding.message)[0]
    usual = [attempt for attempt in usual if attempt.fault.fix] or usual
    attempt = sorted(usual, key=lambda attempt: len(attempt.code))[(len(usual) - 1) // 2]
    fault = attempt.fault
    finding = fault.finding or Finding(None, None, _NO_ADVICE)
    difference = quoter.difference(finding)
    message = with_places(finding.message, line_places(attempt.code))
    return Symptom(
        label=fault.label,
        message="" if finding.cause in _VAGUE and difference else quoter.text(message),
        input=quoter.input(fault.test, finding.case),
        difference=difference,
        students=students_of(alike),
        example=quoter.example(attempt, finding.line, lines),
    )
