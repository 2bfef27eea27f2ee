import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, GroupKFold
from small_course import course

from misstep.pipelines import Case, ErrorClassifier, Exercise, InputError, Submission, diagnose
from misstep.pipelines.data.load import from_frame
from misstep.pipelines.model.taxonomy import PYMETA, Evidence
from misstep.pipelines.training.boosting import Examples
from misstep.pipelines.training.extractors import EXTRACTORS
from misstep.pipelines.training.measured import measure_dataset
from misstep.pipelines.training.rebalancing import METHODS

TABLE = course()
LABELS = TABLE["all_errortype2"]


def test_names_errors_in_programs_it_has_not_seen(static_model):
    programs = ["print(x)", "k = int(input())\nprint('k' + k)", "print((1)"]
    assert list(static_model.predict(programs)) == ["Name Error", "Type Error", "Syntax Error"]
    assert list(static_model.predict(programs[:1], level="b")) == ["Explicit Error"]


def test_scores_well_on_problems_it_has_not_seen():
    held_out = TABLE["questionId"].isin(["q1", "q6", "q10"])
    assert set(TABLE["studentAnswer"][held_out]).isdisjoint(TABLE["studentAnswer"][~held_out])
    model = ErrorClassifier("static").fit(TABLE[~held_out], LABELS[~held_out])
    # One row in seven is a Logic Error, which static evidence can only guess at.
    assert model.score(TABLE[held_out], LABELS[held_out]) > 0.8


def test_the_compiler_names_classes_that_training_lacked(static_model):
    programs = [" x = 1", "if 1:\n        a = 1\n\tb = 2"]
    assert list(static_model.predict(programs)) == ["Indentation Error", "Tab Error"]


@given(st.lists(st.one_of(st.text(max_size=30), st.sampled_from(list(TABLE["studentAnswer"]))), max_size=3))
def test_levels_never_contradict_each_other(static_model, programs):
    probabilities = static_model.predict_proba(programs)
    leaves = static_model.classes_[probabilities.argmax(axis=1)]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert list(static_model.classes_at("a")) == ["Error", "No Error"]
    wrong = probabilities[:, static_model.classes_ != "No Error"].sum(axis=1)
    np.testing.assert_allclose(static_model.predict_proba(programs, "a")[:, 0], wrong)
    for level in PYMETA.levels:
        assert list(static_model.predict(programs, level)) == [PYMETA.ancestor(leaf, level) for leaf in leaves]


@pytest.mark.parametrize("model", ["static_model", "dry_run_model"])
def test_labels_judge_columns_and_other_rows_change_nothing(model, request):
    model, rows = request.getfixturevalue(model), TABLE[:30]
    expected = model.predict_proba(rows)
    altered = rows.assign(all_errortype2="TabError", testOutcome="KeyError: 1", R_errortype="KeyError", questionId="9")
    np.testing.assert_array_equal(model.predict_proba(altered), expected)
    np.testing.assert_array_equal(model.predict_proba(pd.concat([rows, TABLE[100:]])[::-1])[::-1][:30], expected)
    np.testing.assert_array_equal(model.predict_proba(rows[7:8]), expected[7:8])


def test_workers_give_what_one_process_gives(static_model):
    many = pd.concat([TABLE] * 7)
    np.testing.assert_array_equal(static_model.predict_proba(many)[-len(TABLE) :], static_model.predict_proba(TABLE))


def test_the_same_seed_gives_the_same_model(static_model):
    again = clone(static_model).fit(TABLE, LABELS)
    np.testing.assert_array_equal(again.predict_proba(TABLE), static_model.predict_proba(TABLE))
    assert again.provenance_ == static_model.provenance_


def test_a_class_prior_moves_the_probabilities(static_model):
    prior = dict.fromkeys(static_model.classes_, 1) | {"No Error": 100, "Logic Error": 0.01}
    moved, logic = (
        clone(static_model).set_params(class_prior=prior).fit(TABLE, LABELS),
        static_model.classes_ == "Logic Error",
    )
    assert (moved.predict_proba(TABLE)[:, logic] < static_model.predict_proba(TABLE)[:, logic]).all()
    assert pickle.loads(pickle.dumps(moved)).class_prior == prior


def test_a_grid_search_reaches_the_trees_and_the_settings_are_saved():
    grid = {"n_estimators": np.array([1, 3]), "max_depth": [2]}
    search = GridSearchCV(ErrorClassifier("static", quick=True), grid, cv=GroupKFold(2), scoring=rounds_grown)
    search.fit(TABLE, LABELS, groups=TABLE["questionId"])
    assert search.cv_results_["mean_test_score"].tolist() == [1, 3]
    saved = pickle.dumps(search.best_estimator_)
    model = pickle.loads(saved)
    assert (model.n_estimators, model.max_depth, model.reg_lambda) == (3, 2, None) and b"numpy" not in saved
    assert model.provenance_["settings"].items() >= {"max_depth": 2, "reg_lambda": 1}.items()


def rounds_grown(model, X, y):
    return model.predictor_.hierarchy.levels["c"].rounds


def test_weights_settle_a_program_with_two_labels_and_zero_leaves_a_row_out():
    plain = ErrorClassifier("static", quick=True)
    disputed = TABLE[LABELS == "NameError"]
    table = pd.concat([TABLE, disputed.assign(all_errortype2="KeyError")], ignore_index=True)

    def fitted(weight):
        weights = [1] * len(TABLE) + [weight] * len(disputed)
        return clone(plain).fit(table, table["all_errortype2"], sample_weight=weights)

    assert set(fitted(10).predict(disputed)) == {"Key Error"}
    assert set(fitted(0.1).predict(disputed)) == {"Name Error"}
    np.testing.assert_array_equal(fitted(0).predict_proba(TABLE), plain.fit(TABLE, LABELS).predict_proba(TABLE))


def test_the_feature_matrix_has_named_columns(static_model):
    matrix = static_model.feature_matrix(["x = 1\nprint(x)", "print((1)"])
    assert matrix["parse: lines"].tolist() == [2, 1]
    assert matrix["parse: compiles"].isna().tolist() == [False, True]


def test_scikit_learn_reads_the_probabilities_rightly(static_model):
    labels, probabilities = from_frame(TABLE).frame["label"].to_numpy(), static_model.predict_proba(TABLE)
    of_truth = probabilities[static_model.classes_ == labels[:, None]]
    assert log_loss(labels, probabilities, labels=static_model.classes_) == pytest.approx(-np.log(of_truth).mean())


def test_line_ends_change_no_answer(dry_run_model):
    table = TABLE[::3]
    bare = table[["studentAnswer"]]
    for rows in (table, bare):
        saved_on_windows = rows.map(lambda cell: cell.replace("\n", "\r\n"))
        assert diagnose(dry_run_model, saved_on_windows) == diagnose(dry_run_model, rows)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Submission(None),
        lambda: Submission("x", None),
        lambda: Exercise(reference=None),
        lambda: Exercise(examples=[("3", "6")]),
        lambda: Case("3", expected=6),
    ],
)
def test_a_field_of_the_wrong_type_is_refused(make):
    with pytest.raises(TypeError, match="must"):
        make()


def test_examples_may_be_a_list(dry_run_model):
    exercise = Exercise(examples=[Case("3", expected="6")])
    assert list(dry_run_model.predict([Submission("print(input())", exercise)])) == ["Logic Error"]


def test_copes_when_the_reference_is_absent_at_prediction(dry_run_model):
    crashing = TABLE[LABELS.isin(["NameError", "TypeError", "IndexError"])]
    assert dry_run_model.score(list(crashing["studentAnswer"]), crashing["all_errortype2"]) > 0.9


def test_a_judged_model_reads_the_answer_and_needs_it():
    shuffled = TABLE.assign(studentAnswer=TABLE["studentAnswer"].sample(frac=1, random_state=0).to_numpy())
    model = ErrorClassifier("judged", extractors=[EXTRACTORS["judge"]()]).fit(shuffled, LABELS)
    assert model.score(TABLE, LABELS) == 1
    with pytest.raises(InputError, match="testOutcome"):
        model.predict(["print(1)"])


def test_a_class_of_one_row_and_levels_of_one_class_are_survived():
    rows = TABLE[LABELS.isin(["SyntaxError", "NameError"])]
    labels = ["KeyError", *rows["all_errortype2"][1:]]
    model = ErrorClassifier("static").fit(rows, labels)
    assert list(model.predict(["print(x)"])) == ["Name Error"]
    assert model.predict_proba(["print(x)"]).shape == (1, 14)


@pytest.mark.parametrize("method", METHODS)
def test_rebalancing_favours_rare_classes(method):
    classes = np.repeat([0, 2, 5], [90, 9, 1])
    balanced = METHODS[method](Examples(np.arange(100), classes, np.ones(100)), 0)
    weight = np.bincount(balanced.classes, balanced.weights)
    assert weight[0] < 90
    assert weight[2] > 9
    assert weight[5] > 1


def test_a_dry_run_is_rebalanced_lightly_unless_it_has_a_class_prior():
    def method(evidence, **parameters):
        return ErrorClassifier(evidence, quick=True, **parameters).fit(TABLE, LABELS).rebalancing_

    assert method("dry-run") == "light class weights"
    assert method("dry-run", class_prior=dict.fromkeys(PYMETA.leaves, 1)) == method("static") == "class weights"


def test_taking_rows_leaves_the_copies_of_other_rows_behind():
    measured = measure_dataset(from_frame(TABLE), [Evidence.STATIC])
    taken = measured.take(np.arange(100, 200)[::-1])
    assert 0 < len(taken.originals) < len(measured.originals)
    originals = taken.families["tokens"].take(taken.originals)
    columns = {name: column for column, name in enumerate(originals.names)}
    copies = taken.copies["tokens"].select(columns)
    for part in ("values", "columns", "bounds"):
        np.testing.assert_array_equal(getattr(copies, part), getattr(originals, part))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: ErrorClassifier("static").fit(TABLE, ["No error"] * len(TABLE)), "1 class"),
        (lambda: ErrorClassifier("static").fit(TABLE, ["great"] * len(TABLE)), "'great' is unknown"),
        (lambda: ErrorClassifier("static").fit(TABLE[:21], LABELS[:21], groups=[0] * 21), "one problem"),
        (lambda: ErrorClassifier("static").fit(["x", "y"], ["error", "no error"]), "misstep label"),
        (lambda: ErrorClassifier("static").fit(TABLE, LABELS[:9]), "do not line up"),
        (lambda: ErrorClassifier("static").fit({"code": ["x", "y"]}, LABELS), "not a dictionary"),
        (lambda: ErrorClassifier("static", class_prior={"No Error": 1}).fit(TABLE, LABELS), "class_prior needs"),
        (lambda: ErrorClassifier("static", max_depth=2.5).fit(TABLE, LABELS), "max_depth is 2.5; give a whole"),
        (lambda: ErrorClassifier("static", learning_rate=0).fit(TABLE, LABELS), "learning_rate is 0"),
        (lambda: ErrorClassifier("static").fit(TABLE, LABELS, sample_weight=[1]), "sample_weight needs"),
        (lambda: ErrorClassifier("static").fit(TABLE, LABELS, sample_weight=LABELS == "No error"), "fewer than 2"),
        (lambda: ErrorClassifier("static").fit(TABLE, [3] * len(TABLE)), "1 class"),
        (lambda: ErrorClassifier("psychic").fit(TABLE, LABELS), "choose static or dry-run or judged"),
        (lambda: ErrorClassifier("static", extractors=[EXTRACTORS["judge"]()]).fit(TABLE, LABELS), "judged"),
        (lambda: ErrorClassifier("static", extractors=[EXTRACTORS["parse"]()] * 2).fit(TABLE, LABELS), "of its own"),
    ],
)
def test_bad_training_input_is_named(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()


def test_bad_prediction_input_is_named(static_model):
    with pytest.raises(InputError, match="list of programs"):
        static_model.predict("print(1)")
    with pytest.raises(InputError, match="choose from a, b, c"):
        static_model.predict(["print(1)"], level="d")


def test_without_an_engine_the_message_offers_static(dry_run_model, monkeypatch):
    monkeypatch.setattr("misstep.features.engines.choice.why_no_wasm", lambda: "wasmtime is not installed")
    monkeypatch.setattr("misstep.features.engines.choice._cpython_obstacles", {False: "There is no sandbox."})
    with pytest.raises(InputError, match="use static evidence"):
        dry_run_model.predict(["print(1)"])
