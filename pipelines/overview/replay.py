"""Runs programs on all their problem's tests, hidden ones too. No classifier sees the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.causes.output_advice import difference
from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.engine import Engine, Job, RunOptions
from misstep.features.judging.grading import Mark, expected_by, possible_comparisons
from misstep.features.judging.trials import REFERENCE_STEPS, Trial, run_in_exercise, steps_allowed
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import parse
from misstep.features.program.submission import Case, Exercise, Submission, comparable_output

_LONGEST_OUTPUT = 2000


@dataclass(frozen=True)
class Replay:
    """failure: the one that a judge would report, which is the first exception, else the first wrong output.
        A difference that only a strict grader would mark comes last.
    test: its number, from 1.
    agreed: the numbers of the tests that gave the output expected.
    gap: why the runs give no verdict, if so.
    engine, comparisons: what ran the tests, and how the course may be grading them, strictest first.
    """

    failure: Finding | None = None
    test: int | None = None
    agreed: frozenset[int] = frozenset()
    gap: str = ""
    engine: str = ""
    comparisons: tuple[Comparison, ...] = ()

    @property
    def passed(self) -> bool:
        return bool(self.agreed) and not self.failure and not self.gap


def replay_all(choice: EngineChoice, submissions: Sequence[Submission]) -> list[Replay]:
    """Each submission compiles, and its exercise's `examples` are the tests to run."""
    return [_replay(choice.engine(), submission) for submission in submissions]


def wrong_output(case: Case, actual: str, cut: bool = False) -> Finding:
    cause = "wrong-value" if cut else difference(comparable_output(case.expected), actual)
    return Finding(None, None, advise(cause), case=case, actual=actual[:_LONGEST_OUTPUT])


@lru_cache(maxsize=64)
def _jobs_and_comparisons(engine: Engine, exercise: Exercise) -> tuple[list[Job], tuple[Comparison, ...]]:
    """The reference shows how many steps each test needs, and how the course may be grading it."""
    tests, reference = exercise.examples, parse(exercise.reference)
    runs = []
    if reference.tree and reference.tree.body:
        runs = run_in_exercise(
            engine, reference, exercise, [Job(test, REFERENCE_STEPS) for test in tests], RunOptions()
        )
    jobs = [Job(test, steps_allowed(run, is_test=True)) for test, run in zip_longest(tests, runs)]
    return jobs, possible_comparisons(exercise.compare, tests, runs)


def _replay(engine: Engine, submission: Submission) -> Replay:
    program, exercise = submission.program, submission.exercise
    jobs, comparisons = _jobs_and_comparisons(engine, exercise)
    options = RunOptions(budget=sum(job.steps for job in jobs) // 2, lines=True)
    runs = run_in_exercise(engine, program, exercise, jobs, options)
    parts = zip(exercise.examples, runs, expected_by(exercise.examples), strict=False)
    trials = [Trial(test, run, accepted, comparisons) for test, run, accepted in parts]
    agreed = frozenset(number for number, trial in enumerate(trials, 1) if trial.mark is Mark.AGREES)
    replay = Replay(agreed=agreed, engine=runs[0].engine if runs else "", comparisons=comparisons)
    raised = [position for position, trial in enumerate(trials) if trial.mark is Mark.RAISES]
    wrong = [position for position, trial in enumerate(trials) if trial.mark is Mark.DIFFERS]
    failures = raised + sorted(wrong, key=lambda position: trials[position].differs_strictly)
    # One comparison must let every test pass, or no grader would.
    strict = not raised and len({way for trial in trials for way in trial.differs_under}) < len(comparisons)
    if strict and (gap := _gap(trials, len(jobs))):
        return replace(replay, gap=gap)
    if not failures:
        return replay
    finding = trials[failures[0]].finding(program)
    actual = None if finding.exception else (finding.actual or "")[:_LONGEST_OUTPUT]
    return replace(replay, failure=replace(finding, actual=actual, strict=strict), test=failures[0] + 1)


def _gap(trials: Sequence[Trial], tests: int) -> str:
    if run := next((trial.run for trial in trials if trial.mark is Mark.CANNOT_RUN), None):
        return f"it could not be run: {run.message or run.exception}"
    if any(trial.mark is Mark.DOES_NOT_END for trial in trials):
        return "it was stopped at a limit before a test ended"
    return "it was not run on every test" if len(trials) < tests else ""
