import csv
import json
from pathlib import Path

import pytest
from command import misstep
from sklearn.metrics import f1_score

from misstep.features.program.errors import InputError
from misstep.pipelines.data.load import load
from misstep.pipelines.evaluation.metrics_file import metrics_json, read_metrics
from misstep.pipelines.evaluation.scoring import score_files
from misstep.pipelines.report.page import render_page

HEADER = "Sample_Index,true_label,true_label_num,predicted_label_num,predicted_label_name\n"
PUBLISHED = HEADER + "0,No error,0,0,No Error\n1,LogicError,1,1,Logic Error\n2,ZeroDivisionError,13,1,Logic Error\n"
BY_ID = "id,label\nd,Other Errors\nb,No Error\nc,LogicError\n"
DATA = """id,problem,code,label,errors,split
a,p1,print(0),No Error,,train
b,p2,print(1),No Error,,test
c,p2,print(2),Logic Error,Logic Error,test
d,p3,1/0,Other Errors,Other Errors|Logic Error,test
"""


@pytest.fixture
def score(tmp_path):
    def run(*texts, data=None, **options):
        paths = [tmp_path / f"model{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        if data:
            (tmp_path / "data.csv").write_text(data, encoding="utf-8")
        return score_files(paths, data and load(tmp_path / "data.csv", labelled=False), **options)

    return run


@pytest.mark.parametrize(
    "text",
    [
        PUBLISHED,
        "\ufeffGPT run\n\n" + PUBLISHED.replace(",", ";").replace("\n", "\r\n"),
        "Sample_Index,true_label_num,predicted_label_num\n0,0,0.0\n1,1,1.0\n2,13,1.0\n",
        "id,label,prediction\nx,No Error,no error\ny,Logic Error,LogicError\nz,Other Errors,Logic Error\n",
    ],
)
def test_a_file_with_its_own_truth(score, text):
    results = score(text)
    (model,) = results.models
    assert model.finest.accuracy.value == pytest.approx(2 / 3)
    assert model.finest.macro_f1.value == pytest.approx((1 + 2 / 3 + 0) / 3)
    assert model.overprediction.mean.value == 0.5
    assert results.split.resampled == "rows"


def test_ids_and_sample_indices_meet_through_the_data(score):
    results = score(BY_ID, PUBLISHED, data=DATA)
    assert [model.finest.accuracy.value for model in results.models] == pytest.approx([1, 2 / 3])
    assert {gap.measure: gap.difference.value for gap in results.differences}["Accuracy"] == pytest.approx(1 / 3)
    assert (results.split.resampled, results.split.units) == ("problems", 2)


def test_a_row_that_the_data_leaves_unlabelled_is_counted_and_keeps_its_place(score):
    results = score("id,label\nc,Logic Error\nd,Other Errors\n", PUBLISHED, data=DATA.replace("(1),No Error", "(1),"))
    assert [model.finest.accuracy.value for model in results.models] == [1, 0.5]
    assert results.data.skipped == {"no true label": 1}


def test_sets_in_the_published_spelling(score):
    text = """Sample_Index,True Label,prediction
7,"LogicError (#1), TypeError (#4)",Type Error|Logic Error
9,NameError (#3),"[1, 3]"
"""
    (model,) = score(text).models
    assert model.finest.accuracy.value == 1
    assert (model.error_sets[0].exact_match.value, model.error_sets[0].false_logic_error) == (0.5, 1)


def test_the_output_of_predict(score):
    rows = [
        ("b", "No Error", []),
        ("c", "Logic Error", ["Logic Error"]),
        ("d", "Other Errors", ["Other Errors", "Logic Error"]),
    ]
    lines = [
        {"id": i, "evidence": "judged", "task_c": c, "errors": errors, "confidence": 0.75} for i, c, errors in rows
    ]
    (model,) = score("\n".join(map(json.dumps, lines)), data=DATA).models
    assert model.reads_the_answer
    assert model.confidence.calibration_error == 0.25
    assert [scores.exact_match.value for scores in model.error_sets[:2]] == [1, 0.5]


def test_seven_classes(score):
    (model,) = score("id,true_label,label\n1,Correct Code,Correct Code\n2,Runtime Error,Security Issue\n").models
    assert [level.accuracy.value for level in model.levels] == [1, 0.5]
    assert model.overprediction is None


@pytest.mark.parametrize(
    ("texts", "data", "cause"),
    [
        ([BY_ID], None, "no true labels"),
        ([BY_ID, PUBLISHED], None, "name their rows differently"),
        ([PUBLISHED, PUBLISHED + "3,No error,0,0,No Error\n"], None, "lacks 1 of the rows in .* such as 3"),
        ([PUBLISHED, PUBLISHED.replace("No error,0", "KeyError,7")], None, "row 0 is truly Key Error"),
        ([PUBLISHED.replace("No error,0", "KeyError,7")], DATA, "but data says No Error"),
        ([PUBLISHED + "2,No error,0,0,No Error\n"], None, "row 2 twice"),
        ([PUBLISHED + "3,No error,0,0,No Error\n"], DATA, "run from 0 to 2"),
        ([PUBLISHED + "3,No error,0,-1,Unsure\n"], None, "label 'Unsure'.*--unreadable-as-wrong"),
        ([PUBLISHED + "3,No error,0,,Error\n"], None, "unknown predicted label 'Error'"),
        (["id,task_b\nb,0\nc,1\nd,2\n"], DATA, "Task B has no agreed numbers"),
        ([PUBLISHED + "3,No error,0,,\n"], None, "no predicted label"),
        ([PUBLISHED + "3,No error,0,2,No Error\n"], None, "but the number 2"),
        ([PUBLISHED + "3,No error\n"], None, "fewer cells"),
        ([BY_ID + "e,No Error\n"], DATA, "data lacks 1 of the rows"),
        (["id,label\nb,No Error\n"], DATA, "no prediction for 2 of the rows"),
        (["label\nNo Error\n"], None, "no id or Sample_Index"),
        (["id,guess\n1,No Error\n"], None, "no label or predicted_label_name"),
        ([HEADER], None, "no rows"),
    ],
)
def test_rows_that_do_not_line_up_are_an_error(score, texts, data, cause):
    with pytest.raises(InputError, match=cause):
        score(*texts, data=data)


def test_an_unreadable_answer_is_a_miss_at_every_level_and_no_classs_prediction(score):
    results = score(PUBLISHED + "3,No error,0,-1,I am not sure\n4,KeyError,7,,\n", unreadable_as_wrong=True)
    (model,) = results.models
    truth = ["No Error", "Logic Error", "Other Errors", "No Error", "Key Error"]
    answers = ["No Error", "Logic Error", "Logic Error", "?", "?"]
    assert model.finest.macro_f1.value == pytest.approx(f1_score(truth, answers, labels=[*set(truth)], average="macro"))
    assert [level.accuracy.value for level in model.levels] == pytest.approx([3 / 5, 2 / 5, 2 / 5])
    assert [(one.precision, one.recall, one.support) for one in model.finest.classes[:1]] == [(1, 0.5, 2)]
    assert model.unreadable == 2
    assert "2 of 5" in results.cautions[0]


def test_an_unreadable_set_matches_nothing_and_a_true_label_must_be_readable(score):
    text = "id,errors\nb,who knows\nc,Logic Error\nd,Sorry\n"
    (model,) = score(text, data=DATA, unreadable_as_wrong=True).models
    assert (model.unreadable, model.error_sets[0].exact_match.value) == (2, 0.5)
    with pytest.raises(InputError, match="unknown true label"):
        score(PUBLISHED + "3,Unsure,,0,No Error\n", unreadable_as_wrong=True)


@pytest.mark.parametrize(
    ("text", "data", "title"),
    [
        ("id,label\nb,error\nc,Error\nd,has_error\n", DATA, "Task A"),
        ("id,task_a\nb,1\nc,1\nd,1\n", DATA, "Task A"),
        ("id,true_label,label\n1,No Error,Error\n2,Error,Error\n3,Error,KeyError\n", None, "Task A"),
        ("id,label\nb,No Error\nc,ExplicitError\nd,Explicit Error\n", DATA, "Task B"),
        ("id,Task B\nb,No Error\nc,Logic Error\nd,Logic Error\n", DATA, "Task B"),
        (
            HEADER + "0,No error,0,0,No Error\n1,LogicError,1,1,Explicit Error\n2,KeyError,7,1,Explicit Error",
            None,
            "Task B",
        ),
    ],
)
def test_a_coarser_task_alone(score, text, data, title):
    (model,) = score(text, data=data).models
    assert (model.finest.title, model.error_sets) == (title, ())
    assert model.finest.accuracy.value == pytest.approx(2 / 3)


def test_files_are_compared_on_the_coarsest_task_among_them(score):
    results = score(BY_ID, "id,label\nb,No Error\nc,No Error\nd,Error\n", data=DATA)
    assert [model.finest.accuracy.value for model in results.models] == pytest.approx([1, 2 / 3])
    assert "Task A macro F1" in render_page(results)


def test_a_subset_is_scored_when_asked_for(score):
    assert score("id,label\nb,No Error\n", data=DATA, subset=True).split.scored_rows == 1


def test_the_command_writes_a_report_that_reads_back(tmp_path):
    (tmp_path / "llm.csv").write_text(PUBLISHED, encoding="utf-8")
    done = misstep("score", "llm.csv", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "66.7" in done.stdout and "50.00" in done.stdout
    stored = tmp_path / "reports" / "score-llm" / "metrics.json"
    assert "66.7" in stored.with_name("index.html").read_text(encoding="utf-8")
    assert metrics_json(read_metrics(stored)) == stored.read_text(encoding="utf-8")


def test_a_files_name_cannot_be_a_formula_in_the_headline(tmp_path):
    (tmp_path / "=1+1.csv").write_text(PUBLISHED, encoding="utf-8")
    assert misstep("score", "=1+1.csv", cwd=tmp_path).returncode == 0
    [headline] = tmp_path.glob("reports/*/headline.csv")
    row = next(csv.DictReader(headline.read_text(encoding="utf-8").splitlines()))
    assert (row["model"], row["data"]) == ("'=1+1", "'=1+1")


def test_format_1_still_opens():
    results = read_metrics(Path(__file__).with_name("metrics-format-1.json"))
    assert results.data.name == "course"
    assert sum(map(sum, results.models[0].finest.confusion)) == results.split.scored_rows
    assert results.leakage.gaps[0].random.macro_f1.high > 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 2}', "format 2.*upgrade misstep"),
        ('{"format": 1}', "damaged.*data: Field required"),
        ('{"format": 1, "data": {"name": []}}', r"data\.name: .*string"),
        ("[]", "not misstep's"),
        ("[", "damaged"),
    ],
)
def test_metrics_that_cannot_be_read_say_why(tmp_path, text, cause):
    (tmp_path / "metrics.json").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_metrics(tmp_path / "metrics.json")
