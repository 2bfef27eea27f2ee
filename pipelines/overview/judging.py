"""What the overview takes from the judge: prepared problems, and the tests that the dry run cannot make."""

from collections.abc import Sequence
from dataclasses import replace

from misstep.features.judging.grading import Mark
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import parse
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.labelling.judge import Judge, Verdict
from misstep.pipelines.labelling.preparation import needs_preparing, prepared
from misstep.pipelines.model.taxonomy import NO_ERROR
from misstep.pipelines.overview.replay import Replay
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import EngineChoice

_NO_PYTEST = "its tests need pytest, which runs only in CPython's sandbox"


def can_judge(choice: EngineChoice) -> bool:
    return choice.name != "monty" and not choice.why_no_cpython()


def with_problems_prepared(dataset: Dataset, choice: EngineChoice) -> Dataset:
    if not any(needs_preparing(one) or one.needs_pytest or one.unjudged for one in dataset.problems.values()):
        return dataset
    if can_judge(choice):
        with Judge(trusted=choice.trusted) as judge:
            return judge.prepared(dataset)
    if choice.obstacle():
        return dataset  # no test is run, and the page says why
    problems = {
        key: one.left_unjudged(_NO_PYTEST) if one.needs_pytest else one for key, one in dataset.problems.items()
    }
    return prepared(replace(dataset, problems=problems), choice.engine(), choice)


def judged(pairs: Sequence[tuple[str, Problem]], choice: EngineChoice) -> list[Replay]:
    """Each program on its problem's tests, just as `misstep label` runs them."""
    replays = [Replay()] * len(pairs)
    with Judge(trusted=choice.trusted) as judge, progress.task("Running the tests", len(pairs)) as advance:
        for position, verdict in judge.run_each(pairs):
            replays[position] = _replay_of(verdict, *pairs[position])
            advance(1)
    return replays


def _replay_of(verdict: Verdict, code: str, problem: Problem) -> Replay:
    comparisons = (Comparison(problem.exercise.compare or Comparison.EXACT),) if problem.tests else ()
    replay = Replay(test=verdict.test, agreed=verdict.passed, engine="cpython", comparisons=comparisons)
    if verdict.label == NO_ERROR:
        return replay
    if (trial := verdict.trial) is None:
        return replace(replay, gap=f"its tests gave no verdict: {verdict.output}")
    if trial.mark is Mark.RAISES and not trial.run.message:
        message = trial.run.traceback.strip().rpartition(f"{trial.run.exception}: ")[2]
        trial = replace(trial, run=replace(trial.run, message=message))
    finding = trial.finding(parse(code))
    return replace(replay, failure=replace(finding, actual=None) if finding.exception else finding)
