"""The corpus in the package: its size and balance, and that it is what today's sources and judge give."""

import json
import lzma
import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from sandbox import needs_sandbox

from misstep.features.program.comparison import INFERRED_COMPARISONS, Comparison
from misstep.pipelines.corpus import starter
from misstep.pipelines.corpus.starter.build import TIME_LIMIT
from misstep.pipelines.corpus.starter.catalogue import read_tasks
from misstep.pipelines.corpus.starter.lines import mistake_lines
from misstep.pipelines.corpus.starter.mistakes import all_mistakes, style_changes
from misstep.pipelines.data.problems import read_problems
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, PYMETA

BUILT = Path(starter.__file__).with_name("built")


@pytest.fixture(scope="module")
def rows():
    with lzma.open(BUILT / "submissions.jsonl.xz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def problems():
    return read_problems(BUILT / "problems.jsonl.xz")


@pytest.fixture(scope="module")
def graded_problems(problems):
    """The shipped problems, each with its true comparison, which most do not state."""
    true = {task.problem.id: task.problem.exercise.compare for task in read_tasks()}
    return {
        key: replace(problem, exercise=replace(problem.exercise, compare=true[key]))
        for key, problem in problems.items()
    }


def test_it_is_small_and_its_programs_are_distinct(rows):
    assert sum(path.stat().st_size for path in BUILT.iterdir()) < 3_000_000
    assert 9500 <= len(rows) <= 10_000
    assert len({row["code"] for row in rows}) == len({row["id"] for row in rows}) == len(rows)


@pytest.mark.parametrize("label", PYMETA.leaves)
def test_every_class_is_common_and_comes_from_many_problems(rows, label):
    groups = [row["group"] for row in rows if row["label"] == label]
    assert len(groups) >= 250
    assert len(set(groups)) >= 10


def test_every_kind_of_mistake_occurs(rows):
    made = {name for row in rows if "mistakes" in row for name in row["mistakes"].split("|")}
    assert made == {kind.name for kind in all_mistakes()}
    assert len(made) >= 40


def test_programs_with_several_mistakes_list_their_errors(rows):
    several = [row for row in rows if "errors" in row]
    assert several == [row for row in rows if "|" in row.get("mistakes", "")]
    assert sum("|" in row["errors"] for row in several) >= 1000
    for row in several:
        errors = row["errors"].split("|")
        assert errors[0] == row["label"]
        assert len(set(errors)) == len(errors) <= len(row["mistakes"].split("|")) <= 3
        assert LOGIC_ERROR not in errors[:-1]
        assert set(errors) <= set(PYMETA.leaves) - {NO_ERROR}


def test_a_mistake_that_passes_the_tests_is_no_error(rows):
    assert sum(row["label"] == NO_ERROR and "mistakes" in row for row in rows) >= 100


@pytest.mark.parametrize("name", [kind.name for kind in style_changes()])
def test_a_change_of_style_passes_and_fails_and_lies_under_real_mistakes(rows, name):
    alone = [row for row in rows if {row.get("mistakes"), row.get("style_change")} - {None} == {name}]
    labels = Counter(row["label"] for row in alone)
    assert min(labels[NO_ERROR], labels[LOGIC_ERROR]) >= 5
    assert any(row.get("style_change") == name and row["label"] != NO_ERROR for row in rows)


@pytest.mark.parametrize(
    "name",
    [
        "restarted-inside-the-loop", "result-discarded", "method-not-called", "f-prefix-forgotten",
        "signs-of-update-swapped", "if-for-elif", "range-stops-short", "boundary-comparison",
        "prints-instead-of-returning", "wrong-operator", "number-off-by-one", "wrong-variable",
        "indented-into-the-block-above", "statement-forgotten", "returns-too-early",
    ],
)  # fmt: skip
def test_common_logic_errors_are_common(rows, name):
    assert sum(row.get("mistakes") == name and row["label"] == LOGIC_ERROR for row in rows) >= 20


def test_a_single_mistake_has_its_lines(rows):
    for row in rows:
        lines = [row["code"].split("\n")[number - 1] for number in mistake_lines(row)]
        if "mistakes" not in row or "errors" in row:
            assert lines == []
        elif row["mistakes"] == "signs-of-update-swapped":
            (line,) = lines
            assert re.search("=[+-]", line)
        elif row["mistakes"] not in ("nothing-written", "stopped-half-way"):  # these may leave no code
            assert lines, row["id"]


def test_every_comparison_is_used_and_few_problems_state_theirs(problems, graded_problems):
    true = {key: problem.exercise.compare for key, problem in graded_problems.items() if problem.exercise.compare}
    stated = {key: problem.exercise.compare for key, problem in problems.items() if problem.exercise.compare}
    assert set(true.values()) == set(INFERRED_COMPARISONS) - {Comparison.EXACT}
    assert stated.items() <= true.items()
    assert 0.1 < len(stated) / len(true) < 0.4
    functions = [key for key, problem in problems.items() if problem.tests[0].call]
    assert 0.6 < sum(true.get(key) == Comparison.VALUES for key in functions) / len(functions) < 0.75


def test_an_example_shows_what_its_course_would(problems):
    assert problems["parking"].exercise.examples[0].expected == "Minutes parked: 95\nFee: 4"
    assert problems["tinta"].exercise.examples[0].expected == "Compre 2 latas"


def test_some_problems_are_in_pymetas_style(problems):
    tasks = [task for task in read_tasks() if task.is_in_pymeta_style]
    assert len(tasks) >= 12
    for task in tasks:
        assert task.is_chinese and task.reads_stdin
        assert re.search("<pre>|<br>", problems[task.problem.id].exercise.statement)


@pytest.mark.parametrize("habit", ["#", "\r\n", r"\w=\w", "__main__", r"if ?\(", "import "])
def test_habits_do_not_tell_right_from_wrong(rows, habit):
    total = Counter(row["label"] == NO_ERROR for row in rows)
    having = Counter(row["label"] == NO_ERROR for row in rows if re.search(habit, row["code"]))
    assert having[True] / total[True] == pytest.approx(having[False] / total[False], rel=0.25)


def test_the_problems_are_many_and_varied(rows, problems):
    assert {row["problem"] for row in rows} == set(problems)
    assert 100 <= len({problem.group for problem in problems.values()}) < len(problems)
    assert sum(bool(problem.exercise.starter) for problem in problems.values()) >= 10
    tasks = read_tasks()
    assert 0.25 < sum(task.is_chinese for task in tasks) / len(tasks) < 0.5
    assert 0.6 < sum(task.reads_stdin for task in tasks) / len(tasks) < 0.75
    assert all(len(set(task.solutions)) >= (2 if task.topic == "textbook" else 3) for task in tasks)


def test_the_shipped_problems_are_those_in_the_sources(problems):
    tasks = read_tasks()
    assert [task.problem.id for task in tasks] == list(problems)
    for task in tasks:
        shipped = problems[task.problem.id]
        assert shipped.exercise.reference == task.solutions[0]
        assert shipped.exercise.files == task.problem.exercise.files
        assert shipped.exercise.statement.startswith(task.problem.exercise.statement)
        assert [(t.stdin, t.call) for t in shipped.tests] == [(t.stdin, t.call) for t in task.problem.tests]
        assert len(shipped.exercise.examples) in (1, 2)
        assert len(shipped.tests) - len(shipped.exercise.examples) >= 4


@needs_sandbox
def test_the_labels_are_the_judges(rows, graded_problems):
    rng = random.Random(0)
    sample = [row for label in PYMETA.leaves for row in rng.sample([r for r in rows if r["label"] == label], 8)]
    with Labeller(time_limit=TIME_LIMIT, workers=1) as judge:
        verdicts = judge.run_all((row["code"], graded_problems[row["problem"]]) for row in sample)
    assert [verdict.label for verdict in verdicts] == [row["label"] for row in sample]
