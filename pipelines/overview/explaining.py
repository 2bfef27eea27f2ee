"""Names the mistake behind each failure, and finds a fix: by a small change, or else from classmates who pass."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from rapidfuzz import fuzz, process

from misstep.features.causes.findings import Finding
from misstep.features.edits.borrowed_statements import outline
from misstep.features.engines.unit_tests import tests_in_call
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.diagnosis.known_failures import Explained, KnownFailure, explain_all
from misstep.pipelines.diagnosis.repairing import LONGEST_REPAIRED
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.model.taxonomy import LOGIC_ERROR
from misstep.pipelines.overview.assessments import Assessment, CheckedFix, Fault
from misstep.pipelines.overview.attempts import StudentAttempt, by_problem
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.overview.unit_test_repairs import under_unit_tests
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.own_faults import failure_note
from misstep.pipelines.support.workers import map_rows

# The long search takes ten times as long as the rest, so the problems share a fixed number.
_SEARCHES_IN_ALL = 400
_FEWEST_SEARCHES, _MOST_SEARCHES = 1, 30
_NEAREST_CLASSMATES, _MOST_CLASSMATES = 4, 300


def explain_failures(
    dataset: Dataset,
    assessments: Sequence[Assessment],
    engine: EngineChoice,
    labeller: Labeller,
    passed_before: Iterable[tuple[str, str]] = (),
) -> list[Assessment]:
    """The assessments, with what more is found of each failure. No label changes.

    `passed_before` has the problem and the code of each passing program that is not in the data set.
    """
    failures = _known_failures(dataset, assessments, passed_before)
    keys = dataset.column("problem")
    distinct = list(dict.fromkeys((keys[row], failure) for row, failure in failures.items()))
    if not distinct:
        return list(assessments)
    with progress.task("Finding mistakes and fixes", len(distinct)) as advance:
        explanations = map_rows(partial(explain_all, engine), [failure for _, failure in distinct], advance)
    found = _with_checked_fixes(dict(zip(distinct, explanations, strict=True)), dataset, labeller)
    left = [(key, failure) for key, failure in distinct if _needs_pytest(dataset, key, failure, found[key, failure])]
    with progress.task("Trying changes under the unit tests", len(left), bar=bool(left)) as advance:
        for key, failure in left:
            found[key, failure] = _under_unit_tests(
                failure, found[key, failure], dataset.problems[key], labeller, engine
            )
            advance(1)
    return [
        _explained(one, found[keys[row], failures[row]]) if row in failures else one
        for row, one in enumerate(assessments)
    ]


def _known_failures(
    dataset: Dataset, assessments: Sequence[Assessment], passed_before: Iterable[tuple[str, str]]
) -> dict[int, KnownFailure]:
    """By row, the failures that can be tried again."""
    submissions, failures = dataset.submissions(), {}
    problems = by_problem(dataset, assessments)
    failing = {key: [one for one in attempts if _is_repeatable(one)] for key, attempts in problems.items()}
    searches = _SEARCHES_IN_ALL // max(sum(map(bool, failing.values())), 1)
    earlier = defaultdict(list)
    for key, code in passed_before:
        earlier[key].append(code)
    for (key, statement), attempts in problems.items():
        problem = dataset.problems.get(key)
        tests = tuple(case for case in (problem.tests if problem else ()) if tests_in_call(case.call) is None)
        passing = [one for one in attempts if one.assessment.passed and one.assessment.basis is not Basis.PREDICTED]
        authors: dict[str, Hashable] = {one.code: one.student for one in passing if not one.assessment.looks_up}
        authors = dict(list((dict.fromkeys(earlier[key]) | authors).items())[-_MOST_CLASSMATES:])
        outlines = {code: outline(code) for code in authors if len(code) <= LONGEST_REPAIRED}
        searched = _worth_a_search(failing[key, statement])[: min(max(searches, _FEWEST_SEARCHES), _MOST_SEARCHES)]
        by_program: dict[Hashable, KnownFailure] = {}
        for attempt in failing[key, statement]:
            submission, shown = submissions[attempt.row], attempt.fault.finding
            assert shown is not None
            if (attempt.code, shown) not in by_program:
                others = {code: text for code, text in outlines.items() if authors[code] != attempt.student}
                by_program[attempt.code, shown] = KnownFailure(
                    submission.code,
                    submission.exercise,
                    shown=shown,
                    tests=tests,
                    classmates=_nearest(attempt.code, others),
                    searches=attempt.code in searched,
                )
            failures[attempt.row] = by_program[attempt.code, shown]
    return failures


def _nearest(code: str, outlines: dict[str, str]) -> tuple[str, ...]:
    """Of those that differ only in their names, one is enough."""
    distinct = {text: source for source, text in outlines.items()}
    matches = process.extract(outline(code), list(distinct), scorer=fuzz.ratio, limit=_NEAREST_CLASSMATES)
    return tuple(distinct[text] for text, _, _ in matches)


def _is_repeatable(attempt: StudentAttempt) -> bool:
    fault: Fault | None = attempt.assessment.fault
    if fault is None or fault.finding is None or fault.strict or len(attempt.code) > LONGEST_REPAIRED:
        return False
    case = fault.finding.case
    has_input = case is not None and (case.stdin or case.call or fault.test)  # a record may give the outputs alone
    return bool(has_input or fault.finding.exception or (case and fault.basis is not Basis.RECORDED))


def _worth_a_search(attempts: Sequence[StudentAttempt]) -> list[str]:
    """The code of each student's last failure of each kind. The stuck come first, then each kind by its share."""
    kinds: defaultdict[Hashable, dict[str | int, StudentAttempt]] = defaultdict(dict)
    for attempt in sorted(attempts, key=lambda one: one.order):
        finding = attempt.fault.finding
        if finding and (finding.case or attempt.latest):
            kinds[finding.cause, finding.case, finding.actual][attempt.student] = attempt
    ranked = [
        ((not attempt.latest, attempt.fault.label != LOGIC_ERROR, place / len(by_student)), attempt.code)
        for by_student in kinds.values()
        for place, attempt in enumerate(by_student.values(), 1)
    ]
    return list(dict.fromkeys(code for _, code in sorted(ranked, key=lambda pair: pair[0])))


def _with_checked_fixes(
    found: dict[tuple[str, KnownFailure], Explained], dataset: Dataset, labeller: Labeller
) -> dict[tuple[str, KnownFailure], Explained]:
    """A fix stays only if the judge of `misstep label` passes it, under a comparison that the course may be using."""
    problems = dataset.problems
    fixes = [
        (key, one.fix) for key, one in found.items() if one.fix and key[0] in problems and problems[key[0]].has_tests
    ]
    pairs = ((fix, labeller.tests_of(problems[key[0]]).tests) for key, fix in fixes)
    with progress.task("Checking the fixes", len(fixes), bar=bool(fixes)) as advance:
        for position, verdict in labeller.verdicts(pairs):
            key = fixes[position][0]
            if verdict.passed or (verdict.fails_only_strictly and not verdict.gap):
                if mend := found[key].elsewhere:
                    found[key] = found[key]._replace(finding=found[key].finding.with_mend(mend))
            else:
                found[key] = Explained(found[key].finding)
            advance(1)
    return found


def _needs_pytest(dataset: Dataset, key: str, failure: KnownFailure, found: Explained) -> bool:
    has_own_fix = found.fix is not None and (not found.borrowed or found.finding.mend or failure.program.failure)
    return key in dataset.problems and dataset.problems[key].needs_pytest and failure.searches and not has_own_fix


def _under_unit_tests(
    failure: KnownFailure, so_far: Explained, problem: Problem, labeller: Labeller, engine: EngineChoice
) -> Explained:
    try:
        rest = replace(failure, classmates=()) if so_far.fix else failure
        found = under_unit_tests(rest, labeller.tests_of(problem).tests, labeller, engine)
    except Exception as error:
        advice = failure.shown.advice.with_remark("; " + failure_note(error, "its repairs"))
        return Explained(replace(failure.shown, advice=advice))
    finding = so_far.finding if found.finding == failure.shown else found.finding
    return (found if found.fix else so_far)._replace(finding=finding)


def _explained(assessment: Assessment, found: Explained) -> Assessment:
    fault, finding = assessment.fault, found.finding
    assert fault and fault.finding
    named = _names_a_mistake(finding, fault.finding)
    fix = CheckedFix(found.fix, found.borrowed) if found.fix else None
    return replace(assessment, fault=replace(fault, finding=finding, named=named, fix=fix))


def _names_a_mistake(finding: Finding, shown: Finding) -> bool:
    return not finding.exception and (finding.mend is not None or finding.cause != shown.cause)
