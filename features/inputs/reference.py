"""An exercise's reference, ready to be asked what an input should give."""

import ast
from collections.abc import Sequence

from misstep.features.engines.auto import engine_for_edits
from misstep.features.engines.engine import End, Engine, Job, Run, RunOptions
from misstep.features.inputs.survey import Survey
from misstep.features.inputs.targets import Target, targets_of
from misstep.features.judging.running import run_in_exercise
from misstep.features.program.caching import cached_property
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise

BUDGET = 40_000
"""The steps that a batch of inputs may take together, if the reference is quick."""


class Reference:
    """`program` must compile. It need not be the exercise's own reference: any program that solves it will do."""

    def __init__(self, engine: Engine, exercise: Exercise, program: Program) -> None:
        assert program.tree is not None
        self.engine, self.exercise, self.program, self.tree = engine, exercise, program, program.tree
        self.survey = Survey(program)
        self.steps_taken = 0
        """By the changed copies of it, so far."""

    @cached_property
    def targets(self) -> list[Target]:
        """A test's code sees only the names of the file that is run."""
        run = [top for top in self.tree.body if top.lineno > self.program.files[-1].offset]
        return targets_of(ast.Module(run, []), self.survey, self.exercise)

    def run(self, cases: Sequence[Case], steps: int, budget: int = BUDGET, backstop: float = 0.0) -> list[Run]:
        """A run for each case, until the budget is spent."""
        jobs = [Job(case, steps) for case in cases]
        options = RunOptions(budget=budget, branches=True, backstop=backstop)
        return run_in_exercise(self.engine, self.program, self.exercise, jobs, options)

    def run_changed(self, changed: Program, jobs: Sequence[Job]) -> list[Run]:
        """Runs of a copy that we have changed, until the budget is spent. They guide a search, and judge nobody."""
        options = RunOptions(budget=2 * BUDGET)
        quickest = engine_for_edits(self.engine, self.program, self.exercise.prelude, [job.case for job in jobs[:1]])
        runs: list[Run] = []
        for engine in dict.fromkeys((quickest, self.engine)) if changed.tree else ():
            runs = run_in_exercise(engine, changed, self.exercise, jobs, options)
            if any(run.end is not End.CANNOT_RUN for run in runs):
                break
        self.steps_taken += sum(run.steps for run in runs)
        return runs
