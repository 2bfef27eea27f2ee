import pytest

from misstep.features.program.submission import Case, Exercise
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.labelling.labeller import Labeller


@pytest.fixture(scope="module")
def judge():
    """One worker, so that each program runs where the last one did."""
    with Labeller(time_limit=2, workers=1, memory_megabytes=512) as judge:
        yield judge


@pytest.fixture
def verdict_on(request):
    def verdict_on(code, *tests, prelude="", judge=None):
        problem = Problem("p", Exercise(prelude=prelude), tests or (Case(expected="ok"),))
        return (judge or request.getfixturevalue("judge")).run_all([(code, problem)])[0]

    return verdict_on
