"""A model with learnt tests: better on the problems that it knows, and the same on all others."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from command import misstep
from small_course import PROBLEMS, READ

from misstep.features.families.dry_run import DryRun
from misstep.pipelines import ErrorClassifier, Exercise, Submission, diagnose, load, load_data
from misstep.pipelines.evaluation.coverage import coverage_sections
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.splits import plan_split, problem_groups
from misstep.pipelines.stored import load_predictor
from misstep.pipelines.support.engines import DEFAULT_ENGINE
from misstep.pipelines.training.inputs import leaf_ids
from misstep.pipelines.training.known_problems import learn_every_problem
from misstep.pipelines.training.measured import measure_dataset, measure_for_training

SOME = PROBLEMS[:6]


def program(lines, student=0):
    return f"{READ}{lines}\nprint(answer)\n".replace("answer", f"answer{student}")


def write_course(folder, hidden="1\n", outcome="none"):
    """Even problems let a wrong answer for negative numbers pass, and odd ones test it. No example says so."""
    rows, problems = [], []
    for number, (statement, right, wrong) in enumerate(SOME):
        test = {"stdin": hidden, "expected": hidden, "example": False}
        reference = f"{READ}if n < 0:\n    n = -n\n{right}\nprint(answer)\n"
        problems.append({"id": f"q{number}", "statement": statement, "reference": reference, "tests": [test]})
        kinds = {f"n = abs(n)\n{right}": "No error", f"n = max(n, -n)\n{right}": "No error", wrong: "LogicError"}
        kinds[f"n = max(n, 0) + 17 * (n < 0)\n{right}"] = "LogicError" if number % 2 else "No error"
        rows += [
            (f"q{number}", f"u{student}", program(lines, student), label, outcome)
            for lines, label in kinds.items()
            for student in range(10)
        ]
    columns = ["questionId", "userId", "studentAnswer", "all_errortype2", "testOutcome"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "submissions.csv", index=False)
    (folder / "problems.jsonl").write_text("\n".join(map(json.dumps, problems)), encoding="utf-8")
    return load_data(folder)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def model(course):
    return ErrorClassifier().fit(course, course.frame["label"])


def unseen_answers(course):
    code = "n = n if n >= 0 else 23\n{}"
    return [Submission(program(code.format(one[1])), course.problems[f"q{n}"].exercise) for n, one in enumerate(SOME)]


pytestmark = pytest.mark.xdist_group("known problems")


def test_each_problem_is_graded_as_its_own_hidden_tests_do(model, course, tmp_path):
    model.save(tmp_path / "model.joblib")
    programs, wanted = unseen_answers(course), ["No Error", "Logic Error"] * 3
    assert list(load(tmp_path / "model.joblib").predict(programs)) == wanted
    found = diagnose(load_predictor(tmp_path / "model.joblib"), programs)
    assert [one.label for one in found] == wanted
    assert int(found[1].case.stdin) < 0


def test_an_unknown_problem_gets_what_it_would_without_learnt_tests(model, course):
    plain = ErrorClassifier(learn_tests=False).fit(course, course.frame["label"])
    exercise = Exercise("Triple it.", program("answer = 3 * n"))
    programs = [Submission(program(lines), exercise) for lines in ("answer = n * 3", "answer = n")]
    together = model.predict_proba([*programs, *unseen_answers(course)])
    np.testing.assert_array_equal(together[:2], plain.predict_proba(programs))


def test_a_problem_is_still_known_after_an_edit_that_keeps_its_task(model, course):
    known = unseen_answers(course)[0]
    exercises = [
        replace(known.exercise, statement="Reworded."),
        replace(known.exercise, reference=program("answer = abs(n) * 2")),
        replace(known.exercise, reference=program("answer = n * 7")),
    ]
    shares = model.predictor_.share_out([replace(known, exercise=exercise) for exercise in exercises])
    assert [(own.has_learnt_tests, rows) for own, rows in shares] == [(False, [2]), (True, [0, 1])]


def test_a_problem_that_was_set_again_in_other_words_shares_its_tests(course):
    submissions = [one for one in course.submissions() if one.exercise == course.problems["q1"].exercise]
    reworded = [replace(one, exercise=replace(one.exercise, statement=one.student)) for one in submissions]
    leaves = leaf_ids(course.frame["label"][course.frame["problem"] == "q1"], course.taxonomy)
    learnt = learn_every_problem(measure_for_training(reworded, [DryRun()]), leaves, DEFAULT_ENGINE)
    assert (len(learnt.tests), len(set(learnt.tests.values()))) == (10, 1)


def test_hidden_tests_and_judge_output_change_nothing(model, tmp_path):
    changed = write_course(tmp_path, hidden="-5\n", outcome="Test 1 failed\nExpected: 10\nGot: 34")
    assert ErrorClassifier().fit(changed, changed.frame["label"]).plain_state() == model.plain_state()


def test_the_report_counts_problems_and_scores_seen_ones_apart(model, course):
    frame = course.frame
    bare = frame[frame["problem"] == "q0"][:8].assign(problem="bare", id=list("abcdefgh"))
    with_bare = replace(course, table=pd.concat([frame, bare], ignore_index=True))
    groups = problem_groups(with_bare)
    plan = plan_split(with_bare, "student", 0, groups)
    study = Study(with_bare, groups, plan, measure_dataset(with_bare, ["dry-run"]))
    predictions = study.predictions("dry-run", study.answers(model, plan.folds[0].test))
    inputs, seen = coverage_sections(study, [predictions], {"dry-run": model})
    assert [row[:2] for row in inputs.tables[0].rows] == [
        ("All", 7),
        ("With usable inputs", 6),
        ("With learnt tests", 6),
        ("With neither", 1),
    ]
    assert inputs.tables[1].rows == (("bare", 8),)
    assert seen.tables[0].rows[0][:2] == ("dry-run", "Seen in training")


def test_the_command_can_leave_the_tests_unlearnt(model, tmp_path):
    write_course(tmp_path)
    done = misstep("train", tmp_path, "--model", tmp_path / "plain.joblib", "--no-learn-tests")
    assert done.returncode == 0, done.stderr
    assert load(tmp_path / "plain.joblib").predictor_.for_known_problems is None
    assert model.predictor_.for_known_problems is not None
