import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

from misstep.pipelines.evaluation.confidence import review_queue
from misstep.pipelines.evaluation.error_sets import KnownErrors
from misstep.pipelines.evaluation.metrics import paired_differences, score_model
from misstep.pipelines.evaluation.mistakes import examples_of_confusions
from misstep.pipelines.evaluation.predictions import Predictions
from misstep.pipelines.model.taxonomy import DEFECTS, PYMETA

OK, LOGIC, SYNTAX, NAME, TYPE = PYMETA.leaves[:5]


def predictions(label, predicted, taxonomy=PYMETA, **columns):
    numbers = range(len(label))
    known = {"id": map(str, numbers), "problem": "", "code": map(str, numbers), "source": "", "group": numbers}
    return Predictions("model", taxonomy, pd.DataFrame({**known, "label": label, "predicted": predicted, **columns}))


@settings(max_examples=12)
@given(st.sampled_from([PYMETA, DEFECTS]), st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1))
def test_every_level_agrees_with_scikit_learn(taxonomy, pairs):
    sides = [[taxonomy.leaves[i] for i in side] for side in zip(*pairs, strict=True)]
    for level in score_model(predictions(*sides, taxonomy)).levels:
        true, guess = ([taxonomy.ancestor(leaf, level.level) for leaf in side] for side in sides)
        names = list(taxonomy.classes(level.level))
        assert level.accuracy.value == pytest.approx(metrics.accuracy_score(true, guess))
        assert level.macro_f1.value == pytest.approx(metrics.f1_score(true, guess, average="macro"))
        assert level.weighted_f1 == pytest.approx(metrics.f1_score(true, guess, average="weighted"))
        assert np.array_equal(level.confusion, metrics.confusion_matrix(true, guess, labels=names))
        theirs = metrics.precision_recall_fscore_support(true, guess, labels=names, zero_division=np.nan)
        ours = np.array([(c.precision, c.recall, c.f1, c.support) for c in level.classes], dtype=float)
        np.testing.assert_allclose(ours.T, theirs)


def test_overprediction_is_a_mean_over_classes_not_rows():
    scores = score_model(predictions([OK] * 4 + [NAME, LOGIC], [LOGIC, OK, OK, OK, LOGIC, LOGIC])).overprediction
    assert scores.by_class == {OK: 0.25, NAME: 1.0}
    assert scores.mean.value == 0.625


def test_intervals_resample_whole_groups():
    label, predicted = [OK] * 400, [OK] * 200 + [LOGIC] * 200
    by_row = score_model(predictions(label, predicted)).finest.accuracy
    by_problem = score_model(predictions(label, predicted, group=np.arange(400) // 50)).finest.accuracy
    assert (by_row.low, by_row.high) == pytest.approx((0.451, 0.549), abs=0.01)  # 1.96 standard errors
    assert by_problem.low <= 0.25 and by_problem.high >= 0.75


def test_one_group_gives_no_interval():
    accuracy = score_model(predictions([OK, LOGIC], [OK, OK], group=0)).finest.accuracy
    assert (accuracy.value, accuracy.low, accuracy.high) == (0.5, None, None)


def test_pairing_finds_a_small_steady_lead():
    label, group = [OK] * 1000, np.arange(1000) // 50
    worse = [OK if row % 50 < 2 * (row // 50) else LOGIC for row in range(1000)]
    better = [OK if row % 50 <= 2 * (row // 50) else LOGIC for row in range(1000)]
    one, other = predictions(label, better, group=group), predictions(label, worse, group=group)
    _, accuracy, _ = paired_differences(one, other)
    assert (accuracy.difference.low, accuracy.difference.high) == pytest.approx((0.02, 0.02))
    assert accuracy.clear
    assert not any(gap.clear for gap in paired_differences(one, one))


def test_calibration_and_coverage():
    confidence = [0.95] * 4 + [0.55] * 4
    rows = predictions(
        [OK] * 8, [OK] * 5 + [LOGIC] * 3, confidence=confidence, entropy=[0.1] * 4 + [1] * 4, unsure_below=0.6
    )
    scores = score_model(rows).confidence
    assert scores.calibration_error == pytest.approx((0.05 + 0.30) / 2)
    assert [(point.coverage, point.accuracy) for point in scores.coverage] == [(1, 0.625), (0.5, 1)]
    assert (scores.sure.coverage, scores.sure.accuracy) == (0.5, 1)
    assert [(band.rows, band.accuracy) for band in scores.by_entropy] == [(4, 1), (4, 0.25)]


def test_the_review_queue_has_confident_disagreements_then_high_entropy():
    rows = predictions([OK] * 4, [OK, NAME, TYPE, NAME], confidence=[0.99, 0.92, 0.4, 0.97], entropy=[0, 0.3, 2, 0.1])
    queue = review_queue(rows)
    assert queue["id"].tolist() == ["3", "1", "2", "0"]
    assert queue["why"].tolist() == ["confident disagreement"] * 2 + ["high entropy"] * 2
    assert examples_of_confusions(rows)["id"].tolist() == ["3", "1", "2"]


def test_every_confusion_has_examples_and_the_largest_has_most():
    predicted = [LOGIC] * 100 + [NAME] * 3 + [TYPE]
    rows = predictions([OK] * 104, predicted, confidence=np.linspace(0.5, 1, 104), group=[0, 1, *[2] * 102])
    examples = examples_of_confusions(rows)
    assert examples["predicted"].value_counts().to_dict() == {LOGIC: 6, NAME: 2, TYPE: 1}
    assert set(examples["group"]) == {0, 1, 2}


def test_problems_and_lessons_come_worst_first():
    rows = predictions([OK] * 6, [OK, NAME, NAME, TYPE, OK, OK], problem=list("abbbcc"), lesson=[*"xxxxy", ""])
    scores = score_model(rows)
    assert [(one.name, one.accuracy, one.commonest) for one in scores.by_problem] == [
        ("b", 0, (OK, NAME)),
        ("c", 1, None),
        ("a", 1, None),
    ]
    assert [(one.name, one.rows, one.wrong) for one in scores.by_lesson] == [("x", 4, 3), ("y", 1, 0)]


def test_each_source_is_scored():
    scores = score_model(predictions([OK, OK], [OK, NAME], source=["templates", "repositories"])).by_source
    assert {trial.name: trial.accuracy.value for trial in scores} == {"templates": 1, "repositories": 0}


def test_error_sets_beside_the_first_error_alone():
    true = [(SYNTAX, LOGIC), (NAME,), (TYPE,), (SYNTAX, NAME)]
    known = KnownErrors(PYMETA, true, [errors[0] for errors in true], np.arange(4))
    whole, first, several, _ = known.score([(LOGIC, SYNTAX), (NAME, LOGIC), (), (SYNTAX,)], [SYNTAX, NAME, OK, SYNTAX])
    assert (whole.exact_match.value, whole.contains_share, whole.false_logic_error) == (0.25, 0.75, 1 / 3)
    assert whole.sample_f1 == pytest.approx((1 + 2 / 3 + 0 + 2 / 3) / 4)
    assert whole.micro_f1 == pytest.approx(2 * 4 / (6 + 6))
    assert whole.macro_f1 == pytest.approx((2 / 3 + 1 + 2 / 3 + 0) / 4)  # no row is truly No Error
    assert whole.contains == pytest.approx((1 + 1 + 0) / 3)
    assert (first.method, first.exact_match.value, first.false_logic_error) == ("first error alone", 0.25, 0)
    assert (several.rows, several.exact_match.value) == (2, 0.5)


def test_a_prediction_can_miss_the_label_and_still_be_one_of_the_errors():
    known = KnownErrors(PYMETA, [(SYNTAX, LOGIC)] * 4, [SYNTAX] * 4, np.arange(4))
    within = known.within_set([SYNTAX, LOGIC, NAME, OK], [0.1, 0.3, 1.0, 2.0])
    assert (within.share.value, within.disagreeing, within.disagreeing_share) == (0.5, 3, 1 / 3)
    assert (within.entropy_inside, within.entropy_outside) == pytest.approx((0.2, 1.5))
    assert known.within_set([SYNTAX] * 4, None).entropy_inside is None
