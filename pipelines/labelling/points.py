"""What a program earns: its result on each test, and the points that its course gives for those."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from misstep.features.engines.engine import End
from misstep.features.judging.trials import Mark
from misstep.features.judging.verdict import Verdict
from misstep.pipelines.data.dataset import Problem


class Result(NamedTuple):
    """A test that was passed or failed. `weight` and `score` are as in `UnitOutcome`."""

    name: str
    passed: bool
    weight: float | None = None
    score: float | None = None


class Points(NamedTuple):
    passed: int
    tests: int
    points: float
    max_points: float


def results_of(verdict: Verdict) -> tuple[Result, ...]:
    """A test that is not among them was never reached, as when the program cannot be imported."""
    results = []
    for number, trial in enumerate(verdict.trials, 1):
        if not trial.test.unit_tests:
            results.append(Result(str(number), trial.passes))
        elif trial.run.unit:
            decided = (one for one in trial.run.unit.each if one.name and (one.passed or one.failure))
            results += [Result(one.name, one.passed, one.weight, one.score) for one in decided]
    return tuple(results)


def why_no_points(verdict: Verdict) -> str:
    """A program can surely fail one test, while a limit of ours keeps it from another. It then has a label only."""
    for trial in verdict.trials:
        if trial.mark is Mark.CANNOT_RUN:
            return trial.run.message or "it could not be run"
        if unit := trial.run.unit:
            not_run = (one.failure.message for one in unit.each if one.failure and one.failure.end is End.CANNOT_RUN)
            if reason := unit.doubt or next(not_run, ""):
                return reason
    return ""


def weights_of(problem: Problem, known: Iterable[Result]) -> dict[str, float]:
    """What each test is worth, by name. Only a run shows which tests a teacher's files hold, so `known` has results.

    Where the course weights some tests, the others are worth nothing, as on Gradescope. Else each is worth one point.
    """
    stated = problem.points or [None] * len(problem.tests)
    weights: dict[str, float | None] = {str(number): points for number, points in enumerate(stated, 1)}
    for result in known:
        if weights.get(result.name) is None:
            weights[result.name] = result.weight
    unstated = float(all(weight is None for weight in weights.values()))
    return {name: unstated if weight is None else weight for name, weight in weights.items()}


def points_of(results: Sequence[Result], weights: Mapping[str, float], all_or_nothing: bool) -> Points:
    counted = [result for result in results if result.name in weights]
    passed = sum(result.passed for result in counted)
    earned = sum(weights[one.name] * one.passed if one.score is None else one.score for one in counted)
    return Points(
        passed, len(weights), 0 if all_or_nothing and passed < len(weights) else earned, sum(weights.values())
    )
