"""Whether each submission passed and, if not, why: from the record, else the compiler, the judge or a model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from misstep.features.causes.catalogue import advise
from misstep.features.causes.exception_advice import explain
from misstep.features.causes.findings import Finding
from misstep.features.causes.output_advice import difference
from misstep.features.edits.syntax_reasons import explain_failure
from misstep.features.judging.trials import Mark
from misstep.features.judging.verdict import Verdict
from misstep.features.program.comparison import Comparison
from misstep.features.program.lookup import looks_answers_up
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise, Submission, comparable_output
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.diagnosis.classification import Classification, classify
from misstep.pipelines.diagnosis.records import RecordedOutcome, read_record
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.outcome import Outcome, outcome_of
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import class_of_exception
from misstep.pipelines.overview.results import Basis
from misstep.pipelines.support import progress
from misstep.pipelines.support.own_faults import failure_note
from misstep.pipelines.support.workers import map_rows

LONGEST_OUTPUT = 2000
_NO_PROBLEM = Problem("", Exercise())


@dataclass(frozen=True)
class CheckedFix:
    """A program after a change with which it passes. If that was `borrowed` from a classmate, no student may see it."""

    source: str
    borrowed: bool = False


@dataclass(frozen=True)
class Fault:
    """finding: None if only the label is known.
    test: the number of the test that shows it.
    special: the program gets through other tests, so the failing input says something about the mistake.
    strict: only a strict grader would mark it, and no record says that the course did.
    named: the finding names the mistake behind a wrong answer, not just how the output differs.
    fix: if one was found.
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


@dataclass(frozen=True)
class Assessment:
    """`basis` is for passing or failing; a fault has its own.

    gap: why it was not judged, if so. Then it has no fault, and has not passed either.
    engine, comparisons: what ran it, if anything did, and the comparisons under which its tests were graded.
    outcome: what `label` makes of its run, if marks are wanted.
    other_questions: the faults in a notebook's other questions.
    """

    basis: Basis
    fault: Fault | None = None
    looks_up: bool = False
    gap: str = ""
    engine: str = ""
    comparisons: tuple[Comparison, ...] = ()
    outcome: Outcome | None = None
    other_questions: tuple[Fault, ...] = ()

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

    def failing(self, fault: Fault) -> Assessment:
        if self.passed is not None:
            return Assessment(Basis.RECORDED, fault)
        if fault.finding and fault.finding.strict:
            fault = replace(fault, strict=True, special=False)
        return Assessment(fault.basis, fault)

    def passing(self, basis: Basis) -> Assessment:
        return Assessment(basis, looks_up=looks_answers_up(self.submission.program, self.problem.tests))


def assess(dataset: Dataset, get_model: Callable[[], Predictor], labeller: Labeller | None) -> list[Assessment]:
    """One for each row. The model is fetched only if some row needs it. With no judge, no test is run."""
    rows = _rows(dataset)
    found: dict[_Row, Assessment] = {}
    gaps: dict[_Row, str] = {}
    outcomes: dict[_Row, Outcome] = {}
    for row, verdict in _verdicts(list(dict.fromkeys(rows)), labeller):
        if labeller and labeller.every_test and verdict.trials:
            outcomes[row] = replace(outcome_of(verdict), outputs=())
        try:
            seen = _observed(row, verdict)
        except Exception as error:
            seen = Assessment(Basis.NOT_JUDGED, gap=failure_note(error, "its explanation"))
        if seen:
            comparisons = verdict.trials[0].comparisons if verdict.trials and row.problem.tests else ()
            found[row] = replace(seen, engine=verdict.engine, comparisons=comparisons)
        elif verdict.gap and row.passed is None and labeller:  # `label` would not judge it either
            found[row] = Assessment(Basis.NOT_JUDGED, gap=verdict.gap)
        else:
            gaps[row] = verdict.gap
    if gaps:
        model, submissions = get_model(), [row.submission for row in gaps]
        model.submissions(submissions)  # refuses a judged model that has nothing to read
        with progress.task("Predicting the rest", len(gaps)) as advance:
            classified = map_rows(partial(classify, model), submissions, advance)
        for (row, gap), one in zip(gaps.items(), classified, strict=True):
            found[row] = replace(_predicted(row, gap, one, model), engine=one.facts.get("ran") or "")
    return [replace(found[row], outcome=outcomes.get(row)) for row in rows]


def shown_failure(verdict: Verdict, program: Program) -> Finding | None:
    """With as much of the output as a page can use."""
    finding = None if verdict.gap else verdict.finding(program)
    if finding is None:
        return None
    actual = None if finding.exception or finding.actual is None else finding.actual[:LONGEST_OUTPUT]
    return replace(finding, actual=actual)


def _verdicts(rows: Sequence[_Row], labeller: Labeller | None) -> Iterator[tuple[_Row, Verdict]]:
    """Each row with its verdict, in no order. That of a row which need not be run is empty."""
    alike: dict[tuple[str, str], list[_Row]] = {}  # a program is run once, however many students handed it in
    for row in rows:
        # With no record to go by, the judge of `misstep label` has the last word even on whether a program compiles.
        compiler_decides = row.compile_failure and not (labeller and row.passed is None)
        if not row.problem.has_tests or row.passed or compiler_decides:
            yield row, Verdict()
        elif labeller is None:
            yield row, Verdict(doubt="no engine here can run it")
        else:
            alike.setdefault((row.submission.code, row.problem.id), []).append(row)
    if not (labeller and alike):
        return
    runnable = list(alike.values())
    pairs = [(row.submission.code, labeller.tests_of(row.problem).tests) for row, *_ in runnable]
    crashed_at_once = []
    with progress.task("Running the tests", len(runnable)) as advance:
        for position, verdict in labeller.verdicts(pairs):
            raises_at_once = verdict.failed_test == 1 and verdict.trials[0].mark is Mark.RAISES
            if raises_at_once and not labeller.every_test and not runnable[position][0].compile_failure:
                crashed_at_once.append((position, verdict))
            else:
                yield from ((row, verdict) for row in runnable[position])
                advance(1)
        # The other tests change no verdict, but show whether there is something special about the first one's input.
        others = [(pairs[at][0], pairs[at][1].only(pairs[at][1].each[1:])) for at, _ in crashed_at_once]
        for place, further in labeller.verdicts(others):
            position, verdict = crashed_at_once[place]
            yield from ((row, verdict.among(verdict.trials + further.trials)) for row in runnable[position])
            advance(1)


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


def _observed(row: _Row, verdict: Verdict) -> Assessment | None:
    """None if only a model can say more."""
    if row.passed:
        return row.passing(Basis.RECORDED)
    if row.passed is None and row.problem.unjudged:  # a template may supply what the program seems to lack
        return Assessment(Basis.NOT_JUDGED, gap=row.problem.unjudged)
    if row.passed is None and row.submission.program.beyond_limits and not verdict.trials:
        return Assessment(Basis.NOT_JUDGED, gap="it is too large, or nested too deeply, to be analysed")
    if fault := _compiled(row, verdict) or _recorded(row, verdict) or _tested(row, verdict):
        others = filter(None, (_tested(row, other) for other in verdict.of_other_questions()))
        return replace(row.failing(fault), other_questions=tuple(others))
    if row.passed is None and verdict.passed:
        return row.passing(Basis.TESTED)
    return None


def _compiled(row: _Row, verdict: Verdict) -> Fault | None:
    finding = row.compile_failure
    if finding is None or row.label not in ("", label := class_of_exception(finding.exception)):
        return None
    if verdict.gap or (verdict.trials and verdict.trials[0].run.exception != finding.exception):
        return None
    return Fault(label, Basis.RECORDED if row.record.exception == finding.exception else Basis.COMPILED, finding)


def _recorded(row: _Row, verdict: Verdict) -> Fault | None:
    record, basis = row.record, Basis.RECORDED
    test = record.test
    if record.exception:
        advice = explain(row.submission.program, record.line, record.exception, record.message)
        finding = Finding(record.exception, record.line, advice, case=record.case)
        again = shown_failure(verdict, row.submission.program)
        # A traceback does not say what was on stdin, but a run that fails in the same way does.
        if not test and again and (again.exception, again.line) == (record.exception, record.line):
            finding, test, basis = replace(finding, case=again.case), verdict.failed_test, Basis.TESTED
    elif record.case and record.actual is not None:
        cause = "wrong-value" if record.cut else difference(comparable_output(record.case.expected), record.actual)
        finding = Finding(None, None, advise(cause), case=record.case, actual=record.actual[:LONGEST_OUTPUT])
    elif record.stopped:
        finding = Finding(None, None, advise("does-not-end", "stopped-by-judge"), case=record.case)
    else:
        return None
    label = row.label or class_of_exception(finding.exception)
    return Fault(label, basis, finding, test, _is_special(test, verdict))


def _tested(row: _Row, verdict: Verdict) -> Fault | None:
    finding = shown_failure(verdict, row.submission.program)
    if finding is None or row.label not in ("", label := class_of_exception(finding.exception)):
        return None
    if row.record.test not in (None, verdict.failed_test):
        return None
    return Fault(label, Basis.TESTED, finding, verdict.failed_test, _is_special(verdict.failed_test, verdict))


def _is_special(test: int | None, verdict: Verdict) -> bool:
    """A program that is wrong on every input fails the first test, whatever that test is."""
    return test is not None and (test > 1 or 2 * len(verdict.passed_tests - {1}) > max(verdict.test_count - 1, 0))


def _predicted(row: _Row, gap_in_tests: str, classification: Classification, model: Predictor) -> Assessment:
    leaves, chances = model.taxonomy.leaves, classification.probabilities
    gap = gap_in_tests or classification.facts.get("gap")
    # A limit of ours is no pass. Nor is it a failure, unless more than a limit bears the prediction out.
    findings = classification.findings_for(classification.label)
    is_borne_out = any(not (one.strict or (one.cause == "does-not-end" and one.case)) for one in findings)
    if row.passed is None and gap and (classification.label == leaves[0] or not is_borne_out):
        return Assessment(Basis.NOT_JUDGED, gap=gap)
    if row.passed is None and classification.label == leaves[0]:
        return row.passing(Basis.PREDICTED)
    likeliest = 1 + int(chances[1:].argmax())
    label = row.label or leaves[likeliest]
    finding = next(classification.findings_for(label), None)
    if row.label and not finding:
        return row.failing(Fault(label, Basis.RECORDED))
    # Once a failure is on record, only the model's choice among the errors matters.
    confidence = chances[likeliest] / (1 if row.passed is None else max(chances[1:].sum(), 1e-12))
    unsure = not row.label and bool(confidence < model.unsure_below)
    return row.failing(Fault(label, Basis.PREDICTED, finding, unsure=unsure))
