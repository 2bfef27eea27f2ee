"""Runs programs in Monty on all their problem's tests, hidden ones too. No classifier sees the result."""

from collections.abc import Sequence
from dataclasses import dataclass

from misstep.features.core.exception_advice import explain
from misstep.features.core.findings import Finding
from misstep.features.core.output_advice import ADVICE, difference
from misstep.features.core.program import UNWRITABLE, Program
from misstep.features.core.submission import Case, Submission, comparable_output
from misstep.features.execution.monty.rewrite import rewrite
from misstep.features.execution.monty.runner import End, Run, job, run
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
    return Finding(None, None, cause, ADVICE[cause], case=case, actual=actual[:_LONGEST_OUTPUT])


def _replay(submission: Submission) -> Replay:
    program, tests = submission.program, submission.exercise.examples
    jobs = [job(test.stdin, test.call, EXAMPLE_STEPS) for test in tests]
    try:
        runs = run(rewrite(program), jobs, _BUDGET, submission.exercise.prelude, traced=True)
    except UNWRITABLE:
        return Replay()
    finished = [number for number, done in enumerate(runs, 1) if done.end is End.FINISHED]
    agreed = frozenset(n for n in finished if runs[n - 1].output == comparable_output(tests[n - 1].expected))
    raised = [number for number, done in enumerate(runs, 1) if done.end is End.RAISED]
    number = next(iter(raised or [n for n in finished if n not in agreed]), None)
    if number is None:
        return Replay(agreed=agreed, conclusive=len(agreed) == len(tests))
    return Replay(_failure(program, tests[number - 1], runs[number - 1]), number, agreed, conclusive=True)


def _failure(program: Program, case: Case, done: Run) -> Finding:
    if done.end is End.FINISHED:
        return wrong_output(case, done.output)
    return Finding(done.exception, done.line, *explain(program, done.line, done.exception, done.message), case=case)
