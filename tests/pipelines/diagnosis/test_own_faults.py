"""A crash of misstep's own stops no batch, and is never silent."""

import importlib

import pytest

from misstep.pipelines import Case, Exercise, diagnose
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.support.own_faults import STOP_VARIABLE


def crash_on(monkeypatch, module, name, is_the_row):
    module = importlib.import_module(f"misstep.pipelines.{module}")
    real = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: 1 / 0 if is_the_row(*given) else real(*given))


def test_a_crash_in_the_repairs_marks_its_row_alone(static_model, monkeypatch):
    crash_on(monkeypatch, "diagnosis.diagnose", "repair", lambda model, row, detail: "x" in row.submission.code)
    with pytest.raises(ZeroDivisionError):
        diagnose(static_model, ["print(x)"])
    monkeypatch.delenv(STOP_VARIABLE)
    failed, other = diagnose(static_model, ["print(x)", "print(y)"])
    assert failed.unsure and "misstep failed on this program" in failed.reason
    assert "misstep" not in other.reason


def test_a_crash_in_the_judge_leaves_its_row_unjudged(monkeypatch):
    crash_on(monkeypatch, "labelling.labeller", "judge", lambda program, tests, engine: "1" in program.source)
    monkeypatch.delenv(STOP_VARIABLE)
    problem = Problem("p", Exercise(), (Case(expected="2"),))
    with Labeller(workers=1) as judge:
        failed, other = judge.run_all([("print(1 + 1)", problem), ("print(2)", problem)])
    assert (failed.label, other.label) == (None, "No Error")
    assert "misstep failed on this program" in failed.output
