"""Explains and mends a failure that is already known, from a record or from the course's own tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import NamedTuple

from misstep.features.causes.findings import Finding
from misstep.features.causes.mend import Mend
from misstep.features.edits import syntax_repairs
from misstep.features.engines.engine import End, Engine, Job, RunOptions
from misstep.features.families.flow import Flow
from misstep.features.inputs.suite import suite_for
from misstep.features.judging.operands import with_values
from misstep.features.judging.running import REFERENCE_STEPS, run_in_exercise
from misstep.features.judging.tests import Origin, Test
from misstep.features.program.edit import apply
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.features.repair.borrowing import Passes, borrowed_fix
from misstep.features.repair.locating import explained
from misstep.features.repair.standard import Standard, is_right, standard_for
from misstep.pipelines.support.engines import EngineChoice
from misstep.pipelines.support.own_faults import failure_note

_STEPS_WITH_NO_REFERENCE = 100_000


@dataclass(frozen=True)
class KnownFailure(Submission):
    """shown: what the program did on the course's tests.
    tests: those tests, hidden ones too, but for any that need pytest. So only the overview may make one of these.
    classmates: the nearest programs that pass.
    searches: whether to make the long search for a fix.
    """

    shown: Finding = field(kw_only=True)
    tests: tuple[Case, ...] = field(default=(), kw_only=True)
    classmates: tuple[str, ...] = field(default=(), kw_only=True)
    searches: bool = field(default=False, kw_only=True)


class Explained(NamedTuple):
    """finding: it never rests on a classmate's program, so the student may see it.
    borrowed: whether `fix` does.
    elsewhere: what `fix` does, if it was found on another input. It explains the failure once the course's tests pass.
    """

    finding: Finding
    fix: str | None = None
    borrowed: bool = False
    elsewhere: Mend | None = None


def explain_all(engine: EngineChoice, failures: Sequence[KnownFailure]) -> list[Explained]:
    explanations = []
    for failure in failures:
        try:
            explanations.append(_explained(engine.engine(), failure))
        except Exception as error:
            advice = failure.shown.advice.with_remark("; " + failure_note(error, "its repairs"))
            explanations.append(Explained(replace(failure.shown, advice=advice)))
    return explanations


def compiling(program: Program) -> list[Program]:
    """The program itself, or else the ways in which its syntax can be mended."""
    if program.tree:
        return [program]
    return [parse(apply(program.source, [edit])) for edit in syntax_repairs.mend(program).edits]


def _explained(engine: Engine, failure: KnownFailure) -> Explained:
    shown, programs = failure.shown, compiling(failure.program)
    if not programs:
        return Explained(shown)
    submission = Submission(programs[0].source, failure.exercise)
    standard = _standard(submission, engine, failure)
    if standard is None:
        return Explained(shown)
    if failure.program.failure:
        if mended := next((program for program in programs if standard.is_met_by(program)), None):
            return Explained(shown, mended.source)
        behind = standard.verdict_on(submission.program, standard.tests.each).finding(submission.program)
        fix = _own_explanation(submission, standard, behind, failure.searches).fix if behind else None
        found = Explained(shown, fix)
    elif again := _shown_again(submission, standard, shown):
        found = _carried_over(_own_explanation(submission, standard, again, failure.searches), again, failure, engine)
    else:
        return Explained(shown)
    if found.fix is None and found.finding.cause != "not-written":
        fix = borrowed_fix(submission.program, failure.classmates, partial(_check_for_donor, standard))
        return Explained(found.finding, fix, fix is not None)
    return found


def _own_explanation(submission: Submission, standard: Standard, shown: Finding, searches: bool) -> Explained:
    static = [] if shown.exception else [one for one in Flow().measure(submission).findings if not one.exception]
    finding, fix, tried = explained(submission, standard, shown, static, searches)
    if fix is None and not searches and tried and tried.passes and standard.accepts(tried.change, tried.program):
        fix = tried.program.source
    return Explained(finding, fix)


def _shown_again(submission: Submission, standard: Standard, shown: Finding) -> Finding | None:
    """The failure must show here too, or any harmless change would seem to mend it.

    Where its input cannot be run here, as one of pytest's, a failure of the same kind on another input stands for it.
    """
    test = standard.test_of(shown.case) if shown.case else None
    verdict = standard.verdict_on(submission.program, [test] if test else standard.tests.each)
    again = verdict.finding(submission.program)
    is_alike = again and again.exception == shown.exception and (not shown.exception or again.line == shown.line)
    return replace(again, strict=standard.tests.comparisons[0].sees_plain_stdout) if again and is_alike else None


def _carried_over(explanation: Explained, again: Finding, failure: KnownFailure, engine: Engine) -> Explained:
    """The explanation of the failure that showed `again`, with the input and the outputs that the course had."""
    found, shown = explanation.finding, failure.shown
    if found.cause == "not-written":
        return Explained(replace(shown, line=found.line, advice=found.advice))
    if not (shown.case and again.case and replace(shown.case, expected="") == replace(again.case, expected="")):
        return Explained(shown, explanation.fix, elsewhere=found.mend)
    if shown.exception:
        shown = with_values(replace(shown, advice=again.advice), failure, engine)
    else:
        is_better = found.advice != again.advice or found.cause == "wrong-prompt"
        shown = replace(shown, line=found.line, advice=found.advice if is_better else shown.advice)
    return Explained(shown.with_mend(found.mend) if found.mend else shown, explanation.fix)


def _standard(submission: Submission, engine: Engine, failure: KnownFailure) -> Standard | None:
    """The course's tests, then the dry run's ordinary ones. An edge case that the course does not test is left out."""
    own, shown = _course_tests(submission.exercise, failure.tests, engine), failure.shown
    has_own_input = not own and shown.case and shown.case.expected  # a failure of pytest's expects no output
    standard = standard_for(submission, engine, shown if has_own_input else None, own)
    test = standard.test_of(shown.case) if standard and shown.case and not shown.exception else None
    strictest = suite_for(submission.exercise, engine).comparisons[:1]
    if standard is None or test is None or standard.tests.comparisons == strictest:
        return standard
    # The course failed this output. If a lenient comparison passes it, the course's must be a stricter one.
    is_passed = not standard.verdict_on(submission.program, [test]).failures
    return replace(standard, tests=replace(standard.tests, comparisons=strictest)) if is_passed else standard


@lru_cache(maxsize=256)
def _course_tests(exercise: Exercise, cases: tuple[Case, ...], engine: Engine) -> tuple[Test, ...]:
    """With the reference's run of each, from which the steps that a changed program may take follow."""
    reference, jobs = parse(exercise.reference), [Job(case, REFERENCE_STEPS) for case in cases]
    has_reference = reference.tree and reference.tree.body
    runs = (
        run_in_exercise(engine, reference, exercise, jobs, RunOptions(budget=REFERENCE_STEPS)) if has_reference else []
    )
    tests = [Test.stated(case, Origin.HIDDEN, _STEPS_WITH_NO_REFERENCE) for case in cases]
    for place, run in enumerate(runs):
        if run.end is End.FINISHED:
            tests[place] = replace(
                tests[place], reference=run, fixed_steps=0, outputs=(*tests[place].outputs, run.transcript)
            )
    return tuple(tests)


def _check_for_donor(standard: Standard, donor: Program) -> Passes | None:
    """A classmate must pass the course's tests. A fix need pass only those made-up ones that the classmate does."""
    trials = standard.verdict_on(donor, standard.tests.each, goes_on=True).trials
    passed = [trial.test for trial in trials if is_right(trial)]
    required = [test for test in standard.tests.each if test.origin is Origin.HIDDEN] or standard.tests.each
    if not all(any(test is one for one in passed) for test in required):
        return None

    def passes(program: Program) -> bool:
        verdict = standard.verdict_on(program, passed)
        return len(verdict.trials) == len(passed) and all(map(is_right, verdict.trials))

    return passes
