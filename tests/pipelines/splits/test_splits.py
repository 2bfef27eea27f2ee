import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from misstep.features.program.errors import InputError
from misstep.features.program.submission import Exercise
from misstep.pipelines.data.dataset import COLUMNS, Dataset, Problem
from misstep.pipelines.splits import plan_split, problem_groups

VOWELS = "Read a line of text s and print how many of its first 10 letters are vowels, ignoring their case."
PRIMES = "Given two whole numbers, list every prime between them in rising order, separated by commas."
CHINESE = "输入一个正整数n，计算并输出从1到100之间所有能被n整除的数的总和，结果单独占一行。"
SUM_LOOP = "n = int(input())\ntotal = 0\nfor i in range(n):\n    total += i * 2\nprint(total)"
RENAMED_LOOP = "k=int(input())  # read\r\nacc=1\r\nfor j in range(k):\r\n\tacc+=j*5\r\nprint(acc)"


def dataset(**columns):
    return Dataset("course", pd.DataFrame(columns).reindex(columns=COLUMNS, fill_value=""))


def joined(one, other):
    rows = [{"problem": "1", **one}, {"problem": "2", **other}]
    first, second = problem_groups(dataset(**pd.DataFrame(rows).fillna("")))
    return first == second


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"group": "g"}, {"group": "g"}),
        ({"statement": "Add two numbers."}, {"statement": "<p>Add&nbsp;two  numbers</p>"}),
        ({"statement": VOWELS}, {"statement": VOWELS.replace("10", "25").replace(" s ", " t ")}),
        ({"statement": VOWELS}, {"statement": f'<div class="q">{VOWELS} Thanks.<br/></div>'}),
        ({"statement": CHINESE}, {"statement": CHINESE.replace("100", "500").replace("n", "m").replace("，", ",")}),
        ({"reference": "a = int(input())\nprint(a * a)"}, {"reference": "a=int(input()) # side\nprint(a*a)\n"}),
        ({"reference": SUM_LOOP, "statement": VOWELS}, {"reference": RENAMED_LOOP, "statement": PRIMES}),
    ],
)
def test_variants_are_joined(one, other):
    assert joined(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {}),
        ({"statement": "<p> </p>"}, {"statement": "<p> </p>"}),
        ({"statement": "TODO"}, {"statement": "TODO"}),
        ({"statement": VOWELS}, {"statement": PRIMES}),
        ({"reference": "pass"}, {"reference": "pass"}),
        ({"reference": "# yours\nprint(int(input()))"}, {"reference": "# yours\nprint(int(input()))"}),
        ({"reference": "s = input()\nprint(s.upper())"}, {"reference": "s = input()\nprint(s.title())"}),
    ],
)
def test_unrelated_problems_stay_apart(one, other):
    assert not joined(one, other)


def test_joins_are_transitive():
    data = dataset(
        problem=list("abcde"),
        group=["g", "", "g", "", ""],
        statement=["", PRIMES, VOWELS, VOWELS, ""],
        reference=["", "", "", SUM_LOOP, RENAMED_LOOP],
    )
    assert problem_groups(data).tolist() == [0, 1, 0, 0, 0]


def test_a_placeholder_statement_joins_nothing():
    references = [f"text = input()\nprint(text.method_{number}())" for number in range(12)]
    data = dataset(problem=list("abcdefghijkl"), statement="See this week's handout.", reference=references)
    assert len(set(problem_groups(data))) == 12


def test_a_problems_file_counts_too():
    problems = {
        name: Problem(name, Exercise(statement))
        for name, statement in zip("abc", [VOWELS, PRIMES, VOWELS], strict=True)
    }
    assert problem_groups(Dataset("course", dataset(problem=list("abc")).frame, problems)).tolist() == [0, 1, 0]


def test_rows_without_a_problem_are_grouped_by_their_code():
    assert problem_groups(dataset(code=[SUM_LOOP, "print(", RENAMED_LOOP])).tolist() == [0, 1, 0]


def course(problems, rare_in=()):
    rows = [(f"p{p}", f"s{(p + s) % 7}", ("No Error", "Logic Error")[s % 2]) for p in range(problems) for s in range(4)]
    rows += [(f"p{p}", "s0", label) for label, holders in rare_in for p in holders]
    return dataset(**pd.DataFrame(rows, columns=["problem", "student", "label"]))


@settings(max_examples=15)
@given(st.integers(3, 120), st.sampled_from(["problem", "student"]), st.integers(0, 9))
def test_no_group_is_on_both_sides_and_no_row_is_scored_twice(problems, kind, seed):
    data = course(problems)
    plan = plan_split(data, kind, seed)
    for fold in plan.folds:
        assert sorted([*fold.train, *fold.test]) == list(range(len(data.frame)))
        assert len(fold.test)
        assert set(data.frame[kind][fold.train]).isdisjoint(data.frame[kind][fold.test])
    assert len(set(plan.scored)) == len(plan.scored)


def test_a_hold_out_has_rare_classes_on_both_sides():
    data = course(100, [("Key Error", [0, 1]), ("Tab Error", [2, 3]), ("EOF Error", [4, 5]), ("Name Error", [6])])
    (fold,) = plan_split(data).folds
    assert len(fold.test) / len(data.frame) == pytest.approx(0.2, abs=0.02)
    for side in (fold.train, fold.test):
        assert {"Key Error", "Tab Error", "EOF Error"} <= set(data.frame["label"][side])


def test_cross_validation_takes_over_when_no_hold_out_has_every_class():
    data = course(100, [("Key Error", [0, 1]), ("Tab Error", [1, 2]), ("EOF Error", [0, 2])])
    plan = plan_split(data)
    assert len(plan.folds) == 5
    assert len(plan.scored) == len(data.frame)
    assert all(data.frame["label"][fold.train].nunique() == 5 for fold in plan.folds)


def test_few_problems_are_cross_validated():
    assert [len(plan_split(course(problems)).folds) for problems in (3, 79, 80)] == [3, 5, 1]


def test_the_seed_decides_the_split():
    first, again, other = (plan_split(course(90), seed=seed).scored for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_official_split_learns_from_train_and_dev():
    data = dataset(label=["No Error", "Logic Error"] * 2, split=["train", "dev", "test", "train"])
    (fold,) = plan_split(data, "official").folds
    assert (fold.train.tolist(), fold.test.tolist()) == ([0, 1, 3], [2])


@pytest.mark.parametrize(
    ("data", "kind", "cause"),
    [
        (course(2), "problem", "too few problems"),
        (course(5), "official", "no official split"),
        (course(5), "time", "choose from problem, student"),
        (dataset(problem=list("abc"), label="No Error"), "problem", "only the class No Error"),
        (dataset(label=["No Error", "Key Error"] * 3), "student", "too few named students"),
        (dataset(problem=list("abc"), label=["No Error", "No Error", "Key Error"]), "problem", "one class to learn"),
    ],
)
def test_data_that_cannot_be_split_says_why(data, kind, cause):
    with pytest.raises(InputError, match=cause):
        plan_split(data, kind)
