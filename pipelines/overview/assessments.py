"""Whether each submission passed and, if not, why: from the record, else the compiler, a dry run or a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from misstep.features.causes.catalogue import advise
from misstep.features.causes.exception_advice import explain
from misstep.features.causes.findings import Finding
from misstep.features.program.comparison import Comparison
from misstep.features.program.lookup import looks_answers_up
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.features.repair.edits.syntax_reasons import explain_failure
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.diagnosis.classification import Classification, classify
from misstep.pipelines.diagnosis.records import RecordedOutcome, read_record
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import class_of_exception
from misstep.pipelines.overview.judging import can_judge, judged
from misstep.pipelines.overview.replay import Replay, replay_all, wrong_output
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice, require_engine
from misstep.pipelines.support.workers import map_rows

Result = TypeVar("Result")
_NO_PROBLEM = Problem("", Exercise())


@dataclass(frozen=True)
class CheckedFix:
    """A program after a small change with which it passes, and the mistake that the change undoes."""

    source: str
    finding: Finding


@dataclass(frozen=True)
class Fault:
    """finding: None if only the label is known.
    test: the number of the test that shows it.
    special: the program gets through other tests, so the failing input says something about the mistake.
    strict: only a strict grader would mark it, and no record says that the course did.
    named: the finding names the mistake behind a wrong answer, not just how the output differs.
    fix: if one was searched for and found. Only some programs are searched, so no grouping rests on it.
    """

    label: str
    basis: Basis
    finding: Finding | None = None
    test: int | None = None
    special: bool = False
    unsure: bool = False
    strict: bool = False
    named: bool = False
    fix: CheckedFix | None = None

    @property
    def best_finding(self) -> Finding | None:
        return self.fix.finding if self.fix else self.finding


@dataclass(frozen=True)
class Assessment:
    """`basis` is for passing or failing; a fault has its own.

    gap: why it was not judged, if so. Then it has no fault, and has not passed either.
    engine, comparisons: what ran it, if anything did, and the comparisons under which its tests were graded.
    """

    basis: Basis
    fault: Fault | None = None
    looks_up: bool = False
    gap: str = ""
    engine: str = ""
    comparisons: tuple[Comparison, ...] = ()

    @property
    def passed(self) -> bool:
        return self.fault is None and not self.gap


@dataclass(frozen=True)
class _Row:
    submission: Submission
    problem: Problem
    label: str
    passed: bool | None
    record: RecordedOutcome
    compile_failure: Finding | None

    @property
    def tests(self) -> tuple[Case, ...]:
        return self.problem.tests

    def failing(self, fault: Fault) -> Assessment:
        if self.passed is not None:
            return Assessment(Basis.RECORDED, fault)
        if fault.finding and fault.finding.strict:
            fault = replace(fault, strict=True, special=False)
        return Assessment(fault.basis, fault)

    def passing(self, basis: Basis) -> Assessment:
        return Assessment(basis, looks_up=looks_answers_up(self.submission.program, self.tests))


def assess(
    dataset: Dataset, get_model: Callable[[], Predictor], engine: EngineChoice = DEFAULT_ENGINE
) -> list[Assessment]:
    """One for each row. The model is fetched only if some row needs it."""
    rows = _rows(dataset)
    distinct = list(dict.fromkeys(rows))
    runnable = [row for row in distinct if row.problem.has_tests and not row.passed and not row.compile_failure]
    replays = dict.fromkeys(distinct, Replay()) | _replays(runnable, engine)
    found = {row: seen for row in distinct if (seen := _observed(row, replays[row]))}
    if open_rows := [row for row in distinct if row not in found]:
        model = get_model()
        model.submissions([row.submission for row in open_rows])  # refuses a judged model that has nothing to read
        classified = _spread("Predicting the rest", partial(classify, model), open_rows, lambda row: row.submission)
        found |= {row: _predicted(row, replays[row], one, model) for row, one in classified.items()}
        for row, one in classified.items():
            replays[row] = replace(replays[row], engine=replays[row].engine or one.facts.get("ran") or "")
    return [replace(found[row], engine=replays[row].engine, comparisons=replays[row].comparisons) for row in rows]


def _replays(rows: Sequence[_Row], engine: EngineChoice) -> dict[_Row, Replay]:
    if not rows:
        return {}
    if engine.name == DEFAULT_ENGINE.name and engine.obstacle():
        return dict.fromkeys(rows, Replay(gap="no engine here can run it"))  # the page says why
    require_engine(engine)
    plain = [row for row in rows if not (row.problem.needs_judge and can_judge(engine))]
    replays = _spread("Dry-running the tests", partial(replay_all, engine), plain, _with_every_test)
    # Where the course states a time limit, the clock can settle what counted steps left open.
    timed = [row for row in plain if replays[row].gap and row.problem.time_limit and row.passed is None]
    for_judge = [row for row in rows if row not in replays] + (timed if timed and can_judge(engine) else [])
    if for_judge:
        pairs = [(row.submission.code, replace(row.problem, exercise=row.submission.exercise)) for row in for_judge]
        replays |= zip(for_judge, judged(pairs, engine), strict=True)
    return replays


def _rows(dataset: Dataset) -> list[_Row]:
    rows, correct = [], dataset.taxonomy.leaves[0]
    columns = (dataset.frame[name].tolist() for name in ("problem", "label", "passed"))
    with progress.task("Reading the outcomes", len(dataset.frame)) as advance:
        for submission, key, label, mark in zip(dataset.submissions(), *columns, strict=True):
            program, problem = submission.program, dataset.problems.get(key, _NO_PROBLEM)
            record = read_record(submission.judge_output, program, problem.tests)
            passed = mark == "true" if mark else label == correct if label else record.passed
            if not label and record.exception:
                label = class_of_exception(record.exception)
            failure = explain_failure(program, program.failure) if program.failure else None
            rows.append(_Row(submission, problem, "" if label == correct else label, passed, record, failure))
            advance(1)
    return rows


def _with_every_test(row: _Row) -> Submission:
    return Submission(row.submission.code, replace(row.submission.exercise, examples=row.tests))


def _spread(
    description: str,
    work: Callable[[Sequence[Submission]], list[Result]],
    rows: Sequence[_Row],
    submission_of: Callable[[_Row], Submission],
) -> dict[_Row, Result]:
    if not rows:
        return {}
    with progress.task(description, len(rows)) as advance:
        return dict(zip(rows, map_rows(work, [submission_of(row) for row in rows], advance), strict=True))


def _observed(row: _Row, replay: Replay) -> Assessment | None:
    """None if only a model can say more."""
    if row.passed:
        return row.passing(Basis.RECORDED)
    if row.passed is None and row.problem.unjudged:  # a template may supply what the program seems to lack
        return Assessment(Basis.NOT_JUDGED, gap=row.problem.unjudged)
    if fault := _compiled(row) or _recorded(row, replay) or _replayed(row, replay):
        return row.failing(fault)
    if row.passed is None and replay.passed:
        return row.passing(Basis.DRY_RUN)
    if row.passed is None and row.problem.needs_judge and replay.gap:
        return Assessment(Basis.NOT_JUDGED, gap=replay.gap)
    return None


def _compiled(row: _Row) -> Fault | None:
    finding = row.compile_failure
    if finding is None or row.label not in ("", label := class_of_exception(finding.exception)):
        return None
    return Fault(label, Basis.RECORDED if row.record.exception == finding.exception else Basis.COMPILED, finding)


def _recorded(row: _Row, replay: Replay) -> Fault | None:
    record, basis = row.record, Basis.RECORDED
    test = record.test
    if record.exception:
        advice = explain(row.submission.program, record.line, record.exception, record.message)
        finding = Finding(record.exception, record.line, advice, case=record.case)
        again = replay.failure
        # A traceback does not say what was on stdin, but a dry run that fails in the same way does.
        if not test and again and (again.exception, again.line) == (record.exception, record.line):
            finding, test, basis = replace(finding, case=again.case), replay.test, Basis.DRY_RUN
    elif record.case and record.actual is not None:
        finding = wrong_output(record.case, record.actual, record.cut)
    elif record.stopped:
        finding = Finding(None, None, advise("does-not-end", "stopped-by-judge"), case=record.case)
    else:
        return None
    label = row.label or class_of_exception(finding.exception)
    return Fault(label, basis, finding, test, _is_special(test, row, replay))


def _replayed(row: _Row, replay: Replay) -> Fault | None:
    finding = replay.failure
    if finding is None or row.label not in ("", label := class_of_exception(finding.exception)):
        return None
    if row.record.test not in (None, replay.test):
        return None
    return Fault(label, Basis.DRY_RUN, finding, replay.test, _is_special(replay.test, row, replay))


def _is_special(test: int | None, row: _Row, replay: Replay) -> bool:
    """A program that is wrong on every input fails the first test, whatever that test is."""
    tests = len(row.tests) + row.problem.unit_tests_to_pass
    return test is not None and (test > 1 or 2 * len(replay.agreed - {1}) > max(tests - 1, 0))


def _predicted(row: _Row, replay: Replay, classification: Classification, model: Predictor) -> Assessment:
    leaves, chances = model.taxonomy.leaves, classification.probabilities
    gap = replay.gap or classification.facts.get("gap")
    # A limit of ours is no pass. Nor is it a failure, unless something was found that bears the prediction out.
    finding = classification.finding
    if row.passed is None and gap and (classification.label == leaves[0] or not finding or finding.strict):
        return Assessment(Basis.NOT_JUDGED, gap=gap)
    if row.passed is None and classification.label == leaves[0]:
        return row.passing(Basis.PREDICTED)
    likeliest = 1 + int(chances[1:].argmax())
    label = row.label or leaves[likeliest]
    finding = next((finding for leaf, finding in classification.findings if leaf == label), None)
    if row.label and not finding:
        return row.failing(Fault(label, Basis.RECORDED))
    # Once a failure is on record, only the model's choice among the errors matters.
    confidence = chances[likeliest] / (1 if row.passed is None else max(chances[1:].sum(), 1e-12))
    unsure = not row.label and bool(confidence < model.unsure_below)
    return row.failing(Fault(label, Basis.PREDICTED, finding, unsure=unsure))
