"""Gives a course's wrong answers their lines and named mistakes, and some of them a checked fix."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

from misstep.features.causes.findings import Finding
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.diagnosis.repairing import LONGEST_REPAIRED
from misstep.pipelines.diagnosis.wrong_answers import WrongAnswer, explain_all
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.model.taxonomy import LOGIC_ERROR
from misstep.pipelines.overview.assessments import Assessment, CheckedFix, Fault
from misstep.pipelines.overview.attempts import StudentAttempt, by_problem
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.workers import map_rows

# A search takes far longer than finding a line, so the problems share a fixed number.
_SEARCHES_IN_ALL = 400
_FEWEST_SEARCHES, _MOST_SEARCHES = 1, 30


def explain_wrong_answers(
    dataset: Dataset, assessments: Sequence[Assessment], engine: EngineChoice, labeller: Labeller
) -> list[Assessment]:
    """The assessments, with what more is found of each wrong answer. No label changes."""
    wrong = _wrong_answers(dataset, assessments)
    if not wrong:
        return list(assessments)
    distinct = list(dict.fromkeys(wrong.values()))
    with progress.task("Finding the lines of wrong answers", len(distinct)) as advance:
        explanations = map_rows(partial(explain_all, engine, Detail.REASON), distinct, advance)
    found = {answer: explanation.finding for answer, explanation in zip(distinct, explanations, strict=True)}
    # The search has no inputs to go by where the tests are pytest's, and made-up tests vouch for no fix.
    left_out = {key for key, problem in dataset.problems.items() if problem.needs_pytest or problem.makes_up_tests}
    problems = [attempts for (key, _), attempts in by_problem(dataset, assessments).items() if key not in left_out]
    queues = [queue for attempts in problems if (queue := _worth_a_search(attempts, wrong, found))]
    each = min(max(_SEARCHES_IN_ALL // max(len(queues), 1), _FEWEST_SEARCHES), _MOST_SEARCHES)
    keys = dataset.column("problem")
    chosen = [(wrong[row], keys[row]) for queue in queues for row in queue[:each]]
    fixes: dict[tuple[WrongAnswer, str], CheckedFix] = {}
    with progress.task("Searching for fixes", len(chosen)) as advance:
        for answer, key in chosen:
            [(finding, fix)] = explain_all(engine, Detail.FIX, [answer])
            if fix and _passes_every_test(fix, dataset.problems.get(key), labeller):
                fixes[answer, key] = CheckedFix(fix, finding)
            advance(1)
    return [
        _explained(one, found[wrong[row]], fixes.get((wrong[row], keys[row]))) if row in wrong else one
        for row, one in enumerate(assessments)
    ]


def _wrong_answers(dataset: Dataset, assessments: Sequence[Assessment]) -> dict[int, WrongAnswer]:
    """By row, the Logic Errors whose failing input is known."""
    wrong = {}
    for row, (submission, assessment) in enumerate(zip(dataset.submissions(), assessments, strict=True)):
        shown = _repeatable_failure(assessment.fault)
        if shown and len(submission.code) <= LONGEST_REPAIRED and not submission.program.failure:
            wrong[row] = WrongAnswer(submission.code, submission.exercise, shown=shown)
    return wrong


def _repeatable_failure(fault: Fault | None) -> Finding | None:
    if not (fault and fault.finding and fault.finding.case) or fault.label != LOGIC_ERROR or fault.strict:
        return None
    has_input = fault.finding.case.stdin or fault.finding.case.call  # a record may give the outputs alone
    return fault.finding if has_input or fault.basis is not Basis.RECORDED else None


def _worth_a_search(
    attempts: Sequence[StudentAttempt], wrong: dict[int, WrongAnswer], found: dict[WrongAnswer, Finding]
) -> list[int]:
    """The row of each student's last wrong answer of each kind. The stuck come first, then each kind by its share."""
    kinds: defaultdict[Hashable, dict[str | int, StudentAttempt]] = defaultdict(dict)
    for attempt in sorted(attempts, key=lambda one: one.order):
        if attempt.row in wrong:
            finding = found[wrong[attempt.row]]
            kinds[finding.cause if finding.line else (finding.case, finding.actual)][attempt.student] = attempt
    ranks = {
        attempt.row: (not attempt.latest, place / len(by_student))
        for by_student in kinds.values()
        for place, attempt in enumerate(by_student.values(), 1)
    }
    distinct: dict[WrongAnswer, int] = {}
    for row in sorted(ranks, key=ranks.__getitem__):
        distinct.setdefault(wrong[row], row)
    return list(distinct.values())


def _passes_every_test(code: str, problem: Problem | None, labeller: Labeller) -> bool:
    """Under one of the comparisons that the course may be using. The search itself sees few of the tests."""
    if problem is None or not problem.tests:
        return True
    [(_, verdict)] = labeller.verdicts([(code, labeller.tests_of(problem).tests)])
    return verdict.passed or (verdict.fails_only_strictly and not verdict.gap)


def _explained(assessment: Assessment, finding: Finding, fix: CheckedFix | None) -> Assessment:
    fault = assessment.fault
    assert fault and fault.finding
    named = finding.cause != fault.finding.cause
    return replace(assessment, fault=replace(fault, finding=finding, named=named, fix=fix))
