import pandas as pd
from small_course import PROBLEMS, READ

from misstep.features.families.dry_run import DryRun
from misstep.pipelines.data.load import load_for_report
from misstep.pipelines.evaluation.mistakes import Quoter
from misstep.pipelines.evaluation.results import Misclassification

STATEMENT, RIGHT, _ = PROBLEMS[0]


def quoted(folder, model, code, outcome, predicted, row="7"):
    exercise = {"question": STATEMENT, "reference": f"{READ}{RIGHT}\nprint(answer)\n"}
    table = {"id": row, "student": "Zelda Quimby", "code": code, "testOutcome": outcome, "label": "No error"}
    pd.DataFrame([table | exercise]).to_csv(folder / "course.csv", index=False)
    data = load_for_report(folder / "course.csv")
    mistake = Misclassification(row, "q0", "No Error", predicted, 0.9)
    return Quoter(data, DryRun()).quote([mistake], data.submissions(), model.predictor_)[0]


def test_an_example_holds_what_tells_a_wrong_label_from_a_wrong_model(tmp_path, dry_run_model):
    shown = quoted(tmp_path, dry_run_model, f"{READ}answer = n * 3\nprint(answer)", "Passed", "Logic Error").quoted
    assert STATEMENT in shown.statement and (shown.judge_output, shown.line, shown.overruled) == ("Passed", 2, False)
    assert (int(shown.expected), int(shown.got)) == (2 * int(shown.given), 3 * int(shown.given))
    assert shown.reason.startswith("line 2")


def test_a_model_that_runs_nothing_borrows_the_failing_input(tmp_path, static_model):
    shown = quoted(tmp_path, static_model, f"{READ}answer = n * 3\nprint(answer)", "Passed", "Logic Error").quoted
    assert shown.dry_run and int(shown.got) == 3 * int(shown.given)


def test_an_example_names_nobody(tmp_path, dry_run_model):
    line = "print('Zelda Quimby' + 1)  # with help from Orlo Fenwick"
    outcome = f'File "/home/zq77/a.py", line 1\n    {line}\nTypeError: mail zq@uni.example'
    mistake = quoted(tmp_path, dry_run_model, line, outcome, "Type Error", row="Zelda Quimby/a.py")
    assert "TypeError" in mistake.quoted.judge_output and mistake.quoted.line == 1
    assert [word for word in ("Zelda", "Quimby", "Orlo", "zq") if word in repr(mistake)] == []
