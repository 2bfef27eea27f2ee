"""The files that a lecturer holds, through to what is printed and shown."""

import io
import json
from pathlib import Path

import pytest
from small_course import course

from misstep.pipelines import ErrorClassifier, diagnose
from misstep.pipelines.data.load import from_frame, load
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.diagnosis.output import WRITERS
from misstep.pipelines.overview.course import assess_course
from misstep.pipelines.overview.summary import summarise
from misstep.pipelines.report.overview import render_overview
from misstep.pipelines.splits import validation_groups

FILES = Path(__file__).parents[2] / "cases" / "files"


def overview_of(path, model, problems=None):
    dataset = load(path, ReadOptions(problems, names=True), labelled=False)
    return summarise(assess_course(dataset, lambda: model.predictor_), "a model")


@pytest.mark.parametrize("name", ["moodle.zip", "canvas.zip"])
def test_a_download_is_one_problem_with_all_its_students(static_model, name):
    overview = overview_of(FILES / "downloads" / name, static_model, FILES / "downloads/bmi.jsonl")
    assert [(problem.name, problem.tried.students) for problem in overview.problems] == [("bmi", 15)]
    assert overview.everyone.stuck > 0


def test_surnames_blank_nothing(static_model):
    page = render_overview(overview_of(FILES / "downloads/surnames.zip", static_model))
    assert "colon" in page and "mark &lt; 5" in page
    assert "[name]" not in page


def test_an_answer_in_c_is_no_mistake_in_python(static_model):
    overview = overview_of(FILES / "coderunner/attempts-outcomes.csv", static_model)
    labels = {one.name: [name for mistake in one.mistakes for name in mistake.exceptions] for one in overview.problems}
    assert "in C" not in labels and "SyntaxError" not in labels["broken template"]
    assert labels["html Got cell"] == labels["other Got header"] == labels["mark 0, rows all ticked"] == ["NameError"]
    assert (labels["error in prologue"], labels["scratchpad"], labels["control"]) == (["SyntaxError"], [], [])


def test_progsnaps_results_reach_the_overview(static_model):
    (problem,) = overview_of(FILES / "progsnap/results", static_model).problems
    errors = [one.error for mistake in problem.mistakes for one in mistake.symptoms for _ in range(one.students)]
    assert (problem.passed, sorted(errors)) == (1, ["Does not end", "NameError", "Wrong answer"])


def test_a_notebooks_line_comes_with_its_cell(static_model, tmp_path):
    cells = [{"cell_type": "code", "metadata": {}, "source": text} for text in ("first = 1", "%pwd\nif x\n    pass")]
    (path := tmp_path / "lab.ipynb").write_text(json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    (code,) = load(path, labelled=False).column("code")
    printed = {name: io.StringIO() for name in ("text", "jsonl")}
    for name, sink in printed.items():
        WRITERS[name](static_model.predictor_, sink, Detail.REASON)("lab", code, *diagnose(static_model, [code]))
    fields = json.loads(printed["jsonl"].getvalue())
    assert (fields["cell"], fields["line"]) == (2, 2)
    for shown in (printed["text"].getvalue(), render_overview(overview_of(path, static_model))):
        assert "cell 2, line 2" in shown.lower() and "first = 1" not in shown


def test_one_problem_is_validated_by_student():
    table = course().query("questionId == 'q0'")
    assert validation_groups(from_frame(table)).tolist() == table["userId"].factorize()[0].tolist()
    model = ErrorClassifier("static").fit(table, table["all_errortype2"])
    assert model.predict(["print(1"]).tolist() == ["Syntax Error"]
