"""Runs programs in Monty on all their problem's tests, hidden ones too. No classifier sees the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from misstep.features.core.causes import advise
from misstep.features.core.findings import Finding
from misstep.features.core.output_advice import difference
from misstep.features.core.submission import Case, Submission, comparable_output
from misstep.features.execution.engine import Job, RunOptions
from misstep.features.execution.failures import finding_of
from misstep.features.execution.grading import Mark, grade
from misstep.features.execution.monty.engine import MONTY
from misstep.features.inputs.suite import EXAMPLE_STEPS

_BUDGET = 3 * EXAMPLE_STEPS
_LONGEST_OUTPUT = 2000


@dataclass(frozen=True)
class Replay:
    """failure: the one that a judge would report, which is the first exception, else the first wrong output.
    test: its number, from 1.
    agreed: the numbers of the tests that gave the output expected.
    conclusive: no test that Monty could not finish might change the verdict.
    """

    failure: Finding | None = None
    test: int | None = None
    agreed: frozenset[int] = frozenset()
    conclusive: bool = False


def replay_all(submissions: Sequence[Submission]) -> list[Replay]:
    """Each submission compiles, and its exercise's `examples` are the tests to run."""
    return [_replay(submission) for submission in submissions]


def wrong_output(case: Case, actual: str, cut: bool = False) -> Finding:
    cause = "wrong-value" if cut else difference(comparable_output(case.expected), actual)
    return Finding.from_advice(None, None, advise(cause), case=case, actual=actual[:_LONGEST_OUTPUT])


def _replay(submission: Submission) -> Replay:
    program, tests = submission.program, submission.exercise.examples
    options = RunOptions(submission.exercise.prelude, _BUDGET, lines=True)
    runs = MONTY.run(program, [Job(test, EXAMPLE_STEPS) for test in tests], options)
    grading = grade(runs, ([test.expected] for test in tests))
    agreed = frozenset(number for number, mark in enumerate(grading.marks, 1) if mark is Mark.AGREES)
    failed = grading.failure()
    if failed is None:
        return Replay(agreed=agreed, conclusive=len(agreed) == len(tests))
    finding = finding_of(program, tests[failed], runs[failed])
    actual = None if finding.exception else runs[failed].output[:_LONGEST_OUTPUT]
    return Replay(replace(finding, actual=actual), failed + 1, agreed, conclusive=True)
