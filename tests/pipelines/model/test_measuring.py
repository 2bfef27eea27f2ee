"""A crash of ours stops no batch, and never passes unseen."""

import pytest
from small_course import course

from misstep.features.families.flow import Flow
from misstep.pipelines import ErrorClassifier, diagnose

NOTE = "misstep failed on this program (ZeroDivisionError in its flow features)"
PROGRAMS = ["print(1)  # cursed", "print(1  # cursed", "print(x)"]


@pytest.fixture
def crashing_flow(static_model, monkeypatch):
    measure = Flow.measure
    monkeypatch.setattr(Flow, "measure", lambda self, one: 1 / 0 if "cursed" in one.code else measure(self, one))
    monkeypatch.delenv("MISSTEP_DEBUG")


@pytest.mark.parametrize("detail", ["label", "reason"])
def test_the_row_is_unsure_and_says_that_misstep_failed(static_model, crashing_flow, detail):
    passing, broken, untouched = diagnose(static_model, PROGRAMS, detail)
    assert passing.unsure and passing.reason.endswith(NOTE)
    assert broken.unsure and broken.reason.endswith(NOTE) and broken.label == "Syntax Error"
    assert [untouched] == diagnose(static_model, PROGRAMS[2:], detail)


def test_bare_labels_come_with_a_count(static_model, crashing_flow):
    with pytest.warns(UserWarning, match="misstep failed on 2 of 3 programs, and left their flow features blank"):
        assert static_model.predict(PROGRAMS)[2] == "Name Error"


def test_training_counts_the_rows_each_time_since_a_failure_is_not_cached(crashing_flow):
    table = course()[:42]
    table.loc[0, "studentAnswer"] += "# cursed"
    for _ in range(2):
        with pytest.warns(UserWarning, match="misstep failed on") as said:
            ErrorClassifier("static", quick=True).fit(table, table["all_errortype2"])
        assert "1 of 42 programs" in str(said[0].message)


def test_in_tests_the_crash_is_raised(static_model, crashing_flow, monkeypatch):
    monkeypatch.setenv("MISSTEP_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        diagnose(static_model, PROGRAMS)
