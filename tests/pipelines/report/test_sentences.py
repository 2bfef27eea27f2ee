from dataclasses import replace
from pathlib import Path

import pytest

from misstep.pipelines.evaluation.metrics_file import read_metrics
from misstep.pipelines.evaluation.results import (
    ACCURACY,
    COMMON_MACRO_F1,
    MACRO_F1,
    WEIGHED_FINDINGS,
    Ablation,
    Comparator,
    Difference,
    Estimate,
    QuickFit,
)
from misstep.pipelines.model.families import BUILT_IN
from misstep.pipelines.report import sentences
from misstep.pipelines.report.families import DESCRIPTIONS
from misstep.pipelines.report.formats import measures_shown, points

RESULTS = read_metrics(Path(__file__).parents[1] / "evaluation" / "metrics-format-1.json")


def fit(name, score, **others):
    return QuickFit(name, 10, Estimate(score), Estimate(score), **others)


def beside(name, score, gap, low, high):
    estimate = Estimate(gap, low, high)
    gaps = (Difference("static", name, measure, estimate, low > 0 or high < 0) for measure in (MACRO_F1, ACCURACY))
    return Comparator("static", "", fit(name, score), tuple(gaps))


ABLATION = Ablation(
    "",
    (fit("+ flow", 0.6, gain=0.472, family="flow"), fit("+ dry run", 0.763, gain=0.163, family="dry run")),
    (beside("flow", 0.763, 0, -0.01, 0.01), beside("dry run", 0.6, 0.163, 0.1, 0.2)),
)


@pytest.mark.parametrize(
    ("gap", "said"),
    [
        ((0.03, 0.01, 0.05), "a gain of 3.0 points (+1.0 to +5.0), which is beyond chance"),
        ((-0.01, -0.03, 0.01), "a loss of 1.0 points (−3.0 to +1.0), which could be chance"),
        ((-0.0001, -0.01, 0.01), "no difference"),
    ],
)
def test_what_the_trees_add_is_said_with_its_doubt(gap, said):
    [sentence] = sentences.what_the_trees_add(replace(RESULTS, comparators=(beside(WEIGHED_FINDINGS, 0.5, *gap),)))
    assert f"with them: {said}." in sentence


def test_only_a_clear_loss_makes_a_family_matter():
    needed, others = sentences.which_families_matter(ABLATION)
    assert needed.endswith("without `dry run` (16.3 points).") and others.endswith("`flow` costs nothing.")


def test_figures_that_seem_to_conflict_are_explained():
    family, headline = sentences.why_the_tables_differ(replace(RESULTS, ablation=ABLATION))
    assert "than the second to `flow` (+47.2 against 0.0). " in family
    assert "static scores 76.3 here" in headline


def test_zero_has_no_sign():
    assert [points(share) for share in (-0.0004, 0.0004, -0.0006)] == ["0.0", "0.0", "−0.1"]


def test_a_column_that_repeats_another_is_left_out():
    assert COMMON_MACRO_F1 not in measures_shown([fit("a", 0.5, common_macro_f1=Estimate(0.5)), fit("b", 0.4)])
    assert COMMON_MACRO_F1 in measures_shown([fit("a", 0.5, common_macro_f1=Estimate(0.6))])


def test_every_family_is_described():
    assert set(DESCRIPTIONS) == set(BUILT_IN)
