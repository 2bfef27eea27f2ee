"""PyMETA gives a statement and a reference, but no test. Problems in its style must get valid inputs all the same."""

from dataclasses import replace
from functools import cache

import pytest

from misstep.features.engines.choice import DEFAULT_ENGINE
from misstep.features.inputs.trying import dry_run
from misstep.features.judging.tests import Origin
from misstep.features.judging.trials import Mark
from misstep.features.program.submission import Submission
from misstep.pipelines import load_data
from misstep.pipelines.corpus.starter.catalogue import read_tasks

TASKS = {task.problem.id: task for task in read_tasks() if task.is_in_pymeta_style}
shipped = cache(lambda: load_data("starter").problems)


@pytest.mark.parametrize("name", TASKS)
def test_every_correct_solution_accepts_the_inputs(name):
    exercise, engine = replace(shipped()[name].exercise, examples=()), DEFAULT_ENGINE.engine()
    for solution in TASKS[name].solutions:
        trials = dry_run(Submission(solution, exercise), engine).trials
        marks = [trial.mark for trial in trials if trial.origin is not Origin.EDGE]
        assert len(marks) >= 4
        assert set(marks) == {Mark.AGREES}
