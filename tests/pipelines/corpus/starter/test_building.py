from dataclasses import replace
from random import Random

import pytest
from command import misstep

from misstep.features.program.edit import Edit, Splice
from misstep.pipelines.corpus.starter.attempts import GeneratedAttempt, Verdicts, trace_errors
from misstep.pipelines.corpus.starter.build import make_rows
from misstep.pipelines.corpus.starter.catalogue import read_tasks, with_expected_outputs
from misstep.pipelines.corpus.starter.styles import make_students
from misstep.pipelines.labelling.labeller import Labeller

DRAFT = "n = int(input())\ntotal = 0\nfor i in range(n + 1):\n    total += i\nprint(total)\n"


@pytest.fixture(scope="module")
def judge():
    with Labeller(time_limit=0.5, workers=1) as judge:
        yield judge


@pytest.fixture(scope="module")
def task(judge):
    return with_expected_outputs([task for task in read_tasks() if task.problem.id == "sum-to-n"], judge)[0]


def test_expected_outputs_come_from_the_reference(task):
    assert [case.expected for case in task.problem.tests[:2]] == ["55\n", "1\n"]
    assert task.problem.exercise.examples == task.problem.tests[:1]


def test_a_wrong_solution_stops_the_build(judge, task):
    with pytest.raises(RuntimeError, match="sum-to-n: Test 2 failed"):
        with_expected_outputs([replace(task, solutions=(*task.solutions, "print(55)\n"))], judge)


def test_a_reference_that_crashes_stops_the_build(judge, task):
    with pytest.raises(RuntimeError, match="reference of sum-to-n"):
        with_expected_outputs([replace(task, solutions=("1 / 0\n",))], judge)


@pytest.mark.parametrize(
    ("changes", "errors"),
    [
        ({"(total)": "(totl)", "int(input())": "input()", ":": ""}, ("Syntax Error", "Type Error", "Name Error")),
        ({"n + 1": "n", "(total)": "(totl)"}, ("Name Error", "Logic Error")),
        ({"+= i": "+= j", "(total)": "(totl)"}, ("Name Error",)),
        ({"= 0": "= 1", "n + 1": "n"}, ("Logic Error",)),
        ({"= 0": "= ''", "+= i": "+= [i]"}, ()),  # the message is neither slip's own
    ],
)
def test_errors_are_found_by_undoing_one_slip_at_a_time(judge, task, changes, errors):
    slips = [Edit((Splice(DRAFT.index(old), DRAFT.index(old) + len(old), new),), old) for old, new in changes.items()]
    attempt = GeneratedAttempt(task, make_students(1, Random(0))[0], DRAFT, tuple(slips))
    verdicts = Verdicts(judge)
    verdicts.run([attempt.with_slips(slip) for slip in slips], "Alone")
    assert trace_errors([attempt], verdicts) == [errors]


def test_a_seed_gives_the_same_rows(judge, task):
    first, again, other = (make_rows([task], judge, seed, scale=0.005) for seed in (1, 1, 2))
    assert len({row["label"] for row in first}) >= 4
    assert first == again != other


def test_the_command_refuses_a_folder_that_it_cannot_write_before_any_work(tmp_path):
    (tmp_path / "taken").write_text("mine")
    result = misstep("corpus", "starter", "--out", tmp_path / "taken")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("Cannot write")
    assert (tmp_path / "taken").read_text() == "mine"
