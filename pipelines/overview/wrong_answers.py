"""Gives a course's wrong answers their lines and named mistakes, and some of them a checked fix."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from misstep.features.causes.findings import Finding
from misstep.features.families.flow import Flow
from misstep.features.judging.grading import Mark
from misstep.features.program.submission import Case, Submission
from misstep.features.repair.locating import blamed_on, located
from misstep.features.repair.search import search
from misstep.features.repair.standard import Standard, standard_for
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.diagnosis.repairing import LONGEST_REPAIRED, never_stopping_the_batch
from misstep.pipelines.model.taxonomy import LOGIC_ERROR
from misstep.pipelines.overview.assessments import Assessment, CheckedFix, Fault
from misstep.pipelines.overview.attempts import StudentAttempt, by_problem
from misstep.pipelines.overview.replay import replay_all
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.workers import map_rows

# A search takes far longer than finding a line, so the problems share a fixed number.
_SEARCHES_IN_ALL = 400
_FEWEST_SEARCHES, _MOST_SEARCHES = 1, 30


@dataclass(frozen=True)
class _WrongAnswer(Submission):
    """A program, the failure that a run has shown, and all its problem's tests."""

    shown: Finding = field(kw_only=True)
    tests: tuple[Case, ...] = field(kw_only=True)


def explain_wrong_answers(
    dataset: Dataset, assessments: Sequence[Assessment], engine: EngineChoice
) -> list[Assessment]:
    """The assessments, with what more is found of each wrong answer. No label changes."""
    wrong = _wrong_answers(dataset, assessments)
    if not wrong or engine.obstacle():
        return list(assessments)
    distinct = list(dict.fromkeys(wrong.values()))
    with progress.task("Finding the lines of wrong answers", len(distinct)) as advance:
        found = dict(zip(distinct, map_rows(partial(_locate_all, engine), distinct, advance), strict=True))
    # A fix is checked by a dry run, which cannot vouch for tests that only the judge runs.
    for_judge = {key for key, problem in dataset.problems.items() if problem.needs_judge}
    problems = [attempts for (key, _), attempts in by_problem(dataset, assessments).items() if key not in for_judge]
    queues = [queue for attempts in problems if (queue := _worth_a_search(attempts, wrong, found))]
    each = min(max(_SEARCHES_IN_ALL // max(len(queues), 1), _FEWEST_SEARCHES), _MOST_SEARCHES)
    chosen = [answer for queue in queues for answer in queue[:each]]
    fixes: dict[_WrongAnswer, CheckedFix | None] = {}
    with progress.task("Searching for fixes", len(chosen)) as advance:
        for answer in chosen:
            with never_stopping_the_batch():
                fixes[answer] = _checked_fix(engine, answer, found[answer])
            advance(1)
    return [
        _explained(one, found[wrong[row]], fixes.get(wrong[row])) if row in wrong else one
        for row, one in enumerate(assessments)
    ]


def _wrong_answers(dataset: Dataset, assessments: Sequence[Assessment]) -> dict[int, _WrongAnswer]:
    """By row, the Logic Errors whose failing input is known."""
    wrong = {}
    rows = zip(dataset.submissions(), dataset.column("problem"), assessments, strict=True)
    for row, (submission, problem, assessment) in enumerate(rows):
        fault = assessment.fault
        if not (fault and fault.finding and _can_be_run_again(fault)) or len(submission.code) > LONGEST_REPAIRED:
            continue
        if not submission.program.failure:
            tests = dataset.problems[problem].tests if problem in dataset.problems else ()
            wrong[row] = _WrongAnswer(submission.code, submission.exercise, shown=fault.finding, tests=tests)
    return wrong


def _can_be_run_again(fault: Fault) -> bool:
    case = fault.finding.case if fault.finding else None
    if fault.label != LOGIC_ERROR or fault.strict or case is None:
        return False
    return bool(case.stdin or case.call) or fault.basis is not Basis.RECORDED  # a record may give the outputs alone


def _worth_a_search(
    attempts: Sequence[StudentAttempt], wrong: dict[int, _WrongAnswer], found: dict[_WrongAnswer, Finding]
) -> list[_WrongAnswer]:
    """Each student's last wrong answer of each kind. Those still stuck come first, then each kind by its share."""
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
    return list(dict.fromkeys(wrong[row] for row in sorted(ranks, key=ranks.__getitem__)))


def _locate_all(engine: EngineChoice, answers: Sequence[_WrongAnswer]) -> list[Finding]:
    findings = []
    for answer in answers:
        finding = answer.shown
        with never_stopping_the_batch():
            if standard := _standard_failed_by(answer, engine):
                finding = located(answer, standard, finding, _static_findings(answer))
        findings.append(finding)
    return findings


def _checked_fix(engine: EngineChoice, answer: _WrongAnswer, so_far: Finding) -> CheckedFix | None:
    standard, static = _standard_failed_by(answer, engine), _static_findings(answer)
    mended = search(standard, answer.program, answer.code, static) if standard else None
    if mended is None or not _passes_every_test(engine, answer, mended.source):
        return None
    finding = blamed_on(answer.shown, mended.main_change, static) if mended.main_change else so_far
    return CheckedFix(mended.source, finding)


def _standard_failed_by(answer: _WrongAnswer, engine: EngineChoice) -> Standard | None:
    """None if the failure does not show again here, as then any harmless change would seem to mend it."""
    standard = standard_for(answer, engine.engine(), answer.shown)
    probe = standard.probe_of(answer.shown.case) if standard and answer.shown.case else None
    if standard is None or probe is None:
        return None
    marks = [trial.mark for trial in standard.trials(answer.program, [probe])]
    return standard if marks in ([Mark.DIFFERS], [Mark.DOES_NOT_END]) else None


def _passes_every_test(engine: EngineChoice, answer: _WrongAnswer, code: str) -> bool:
    """Under one of the comparisons that the course may be using. The search itself sees few of the tests."""
    if not answer.tests:
        return True
    (replay,) = replay_all(engine, [Submission(code, replace(answer.exercise, examples=answer.tests))])
    return replay.failure.strict if replay.failure else replay.passed


def _static_findings(submission: Submission) -> list[Finding]:
    return [finding for finding in Flow().measure(submission).findings if not finding.exception]


def _explained(assessment: Assessment, finding: Finding, fix: CheckedFix | None) -> Assessment:
    fault = assessment.fault
    assert fault and fault.finding
    named = finding.cause != fault.finding.cause
    return replace(assessment, fault=replace(fault, finding=finding, named=named, fix=fix))
