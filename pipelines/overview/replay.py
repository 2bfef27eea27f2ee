"""Runs programs on all their problem's tests, hidden ones too. No classifier sees the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest

from misstep.features.core.causes import advise
from misstep.features.core.comparison import Comparison
from misstep.features.core.findings import Finding
from misstep.features.core.output_advice import difference
from misstep.features.core.program import parse
from misstep.features.core.submission import Case, Exercise, Submission, comparable_output
from misstep.features.execution.choice import EngineChoice
from misstep.features.execution.engine import Engine, Job, RunOptions
from misstep.features.execution.grading import Grading, Mark, expected_by, possible_comparisons
from misstep.features.execution.trials import REFERENCE_STEPS, Trial, run_in_exercise, steps_allowed

_LONGEST_OUTPUT = 2000


@dataclass(frozen=True)
class Replay:
    """failure: the one that a judge would report, which is the first exception, else the first wrong output.
    test: its number, from 1.
    agreed: the numbers of the tests that gave the output expected.
    conclusive: no test that the engine could not finish might change the verdict.
    """

    failure: Finding | None = None
    test: int | None = None
    agreed: frozenset[int] = frozenset()
    conclusive: bool = False


def replay_all(choice: EngineChoice, submissions: Sequence[Submission]) -> list[Replay]:
    """Each submission compiles, and its exercise's `examples` are the tests to run."""
    return [_replay(choice.engine(), submission) for submission in submissions]


def wrong_output(case: Case, actual: str, cut: bool = False) -> Finding:
    cause = "wrong-value" if cut else difference(comparable_output(case.expected), actual)
    return Finding.from_advice(None, None, advise(cause), case=case, actual=actual[:_LONGEST_OUTPUT])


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
    grading = Grading(tuple(trial.mark for trial in trials))
    agreed = frozenset(number for number, mark in enumerate(grading.marks, 1) if mark is Mark.AGREES)
    failed = grading.failure()
    if failed is None:
        return Replay(agreed=agreed, conclusive=len(agreed) == len(jobs))
    finding = trials[failed].finding(program)
    actual = None if finding.exception else (finding.actual or "")[:_LONGEST_OUTPUT]
    return Replay(replace(finding, actual=actual), failed + 1, agreed, conclusive=True)
