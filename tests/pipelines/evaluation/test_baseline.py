import pickle
import platform
import statistics
from dataclasses import replace

import joblib
import pandas as pd
import pytest
from command import misstep
from sklearn.metrics import f1_score

from misstep.features.program.errors import InputError
from misstep.pipelines.data.load import from_frame, load
from misstep.pipelines.evaluation.baseline import run_baseline
from misstep.pipelines.evaluation.metrics_file import read_metrics
from misstep.pipelines.evaluation.outputs import write_together
from misstep.pipelines.evaluation.scoring import score_files
from misstep.pipelines.evaluation.study import Study
from misstep.pipelines.evaluation.tuning import tuned_settings
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.report import render_page
from misstep.pipelines.splits import plan_split, problem_groups
from misstep.pipelines.training.measured import measure_dataset
from misstep.pipelines.training.own_extractors import import_extractors
from misstep.pipelines.training.provenance import hash_of_dataset

pytestmark = pytest.mark.xdist_group("baseline")

PROGRAMS = {
    "No Error": ("n = int(input())\nprint(n + {})", "Passed"),
    "Logic Error": ("n = int(input())\nwhile n:\n    n -= {}", "Wrong answer"),
    "Syntax Error": ("n = int(input()\nprint(n + {})", "SyntaxError: '(' was never closed"),
}
SNIPPETS = {"Correct Code": "print({})", "Security Issue": "eval(input({}))", "Syntax Error": "print({}"}


def course(problems):
    rows = [
        (f"r{problem}-{student}", f"p{problem}", f"s{student}", code.format(problem), outcome, label)
        for problem in range(problems)
        for student, (label, (code, outcome)) in enumerate(PROGRAMS.items())
    ]
    return pd.DataFrame(rows, columns=["id", "problem", "student", "code", "testOutcome", "label"])


def loaded(table, folder):
    table.to_csv(folder / "course.csv", index=False)
    return load(folder / "course.csv")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    table = course(80)
    table["code"] = table["code"].mask(table["label"] == "Syntax Error", "=" + table["code"])
    table["code"] += "\nauthor = 'ada@uni.example'  # ada@uni.example"
    table.loc[::7, "label"] = "Logic Error"  # so that there are mistakes to show
    table.to_csv(folder / "course.csv", index=False)
    done = misstep("baseline", "course.csv", "--evidence", "judged", "--evidence", "static", "--seed", 3, cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "judged (reads the answer)" in done.stdout
    return folder


@pytest.fixture(scope="module")
def results(out):
    return read_metrics(out / "reports/course/metrics.json")


def test_the_saved_model_gives_the_reported_predictions_and_score(out, results):
    rows = pd.read_csv(out / "reports/course/rows-static.csv")
    held_out = pd.read_csv(out / "course.csv").set_index("id").loc[rows["id"]]
    predicted = joblib.load(out / "models/course/static.joblib").predict(held_out.drop(columns="label"))
    assert predicted.tolist() == rows["predicted_label"].tolist()
    score = f1_score(held_out["label"], predicted, average="macro")
    assert 0.7 < score == pytest.approx(results.models[0].finest.macro_f1.value)


def test_our_own_files_score_as_the_report_says(out, results):
    (by_id,) = score_files([out / "reports/course/rows-static.csv"], seed=3).models
    (published,) = score_files([out / "reports/course/predictions-static.csv"]).models
    assert by_id.finest.confusion == published.finest.confusion == results.models[0].finest.confusion
    assert by_id.finest.macro_f1 == results.models[0].finest.macro_f1


def test_the_audit_and_the_ablation(results):
    overlaps = {overlap.kind: (overlap.held_out, overlap.on_both_sides) for overlap in results.leakage.overlaps}
    assert (overlaps["Problem ids"], overlaps["Students"], overlaps["Exact programs"]) == ((16, 0), (3, 3), (48, 0))
    majority, tf_idf, *_, last = results.ablation.steps
    assert majority.macro_f1.value < tf_idf.macro_f1.value
    assert last.name.startswith("+ judge")
    assert [gap.name for gap in results.leakage.gaps] == [tf_idf.name, "static", "judged"]
    assert results.run.command == "misstep baseline course.csv --evidence judged --evidence static --seed 3"


def test_simpler_methods_are_scored_on_the_same_rows(out, results):
    rows = pd.read_csv(out / "reports/course/rows-static.csv")
    code = pd.read_csv(out / "course.csv").set_index("id").loc[rows["id"], "code"]
    compiled = ["Syntax Error" if text.startswith("=") else "No Error" for text in code]
    first, weighed, linted = results.comparators
    assert (first.model, weighed.scores.name) == ("static", "weighed findings, no trees")
    assert linted.scores.macro_f1.value == pytest.approx(f1_score(rows["true_label"], compiled, average="macro"))
    for one in results.comparators:
        ahead = results.models[0].finest.macro_f1.value - one.scores.macro_f1.value
        assert one.differences[0].difference.value == pytest.approx(ahead)


def test_the_common_macro_f1_leaves_out_small_classes(out, results):
    rows = pd.read_csv(out / "reports/course/rows-static.csv")
    common = [label for label, count in rows["true_label"].value_counts().items() if count >= 15]
    assert 0 < len(common) < 3
    score = f1_score(rows["true_label"], rows["predicted_label"], labels=common, average="macro")
    assert results.models[0].finest.common_macro_f1.value == pytest.approx(score)


OWN_EXTRACTOR = """
from misstep.pipelines import Extractor

class Remarks(Extractor):
    family = "remarks"

    def measure(self, submission):
        return {"doubt": "#?" in submission.code}
"""


def test_an_own_extractor_with_tuning_and_seeds_gets_the_full_report(tmp_path):
    rows = [
        (f"p{n % 5}", f"print({n}) {remark}", label)
        for n in range(100)
        for remark, label in (("#!", "No Error"), ("#?", "Logic Error"))
    ]
    pd.DataFrame(rows, columns=["problem", "code", "label"]).to_csv(tmp_path / "course.csv", index=False)
    (tmp_path / "mine.py").write_text(OWN_EXTRACTOR)
    flags = ("--evidence", "static", "--extractor", "mine:Remarks", "--tune", 1, "--seeds", 2)
    done = misstep("baseline", "course.csv", *flags, cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    results = read_metrics(tmp_path / "reports/course/metrics.json")
    (model,) = results.models
    assert model.finest.accuracy.value > 0.9 and results.comparators[0].scores.accuracy.value == 0.5
    assert results.ablation.steps[-1].name == "+ remarks"
    assert [one.scores.name for one in results.ablation.left_out if one.scores.accuracy.value == 0.5] == ["remarks"]
    assert [fold.rows for fold in model.folds] == [40] * 5
    assert [fit.tuned for fit in model.settings] == [True] * 6
    by_seed = [seed.macro_f1.value for seed in model.spread.seeds]
    assert by_seed[0] == model.finest.macro_f1.value
    assert model.spread.deviation["Macro F1"] == pytest.approx(statistics.stdev(by_seed))
    page = (tmp_path / "reports/course/index.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("seed 1", "fold 5", "max_depth", "first finding alone", "Leaving one family"))
    assert "its own common classes. Each model" in page


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent:Loops", "PYTHONPATH"),
        ("json:dumps", "no subclass"),
        ("misstep.pipelines.training.extractors:FlowExtractor", "is taken"),
    ],
)
def test_a_bad_extractor_is_named(name, message):
    with pytest.raises(InputError, match=message):
        import_extractors([name])


def test_tuning_sees_only_the_training_side_and_keeps_groups_whole(tmp_path, monkeypatch):
    data = loaded(course(10), tmp_path)
    problems = problem_groups(data)
    study = Study(data, problems, plan_split(data), measure_dataset(data, [Evidence.STATIC]))
    side, taken, take = study.plan.folds[0].train, [], type(study.measured).take

    def recording(measured, rows):
        if measured is study.measured:
            taken.append(rows)
        return take(measured, rows)

    monkeypatch.setattr(type(study.measured), "take", recording)
    assert "max_depth" in tuned_settings(study, Evidence.STATIC, side, 1)
    assert {row for rows in taken for row in rows} == set(side)
    assert all(len(rows) == len(PROGRAMS) * len(set(problems[rows])) for rows in taken)


def test_code_is_in_the_page_and_the_queue_but_not_the_metrics(out):
    folder = out / "reports/course"
    assert "n = int(input()" in (folder / "index.html").read_text(encoding="utf-8")
    assert "n = int(input()" not in (folder / "metrics.json").read_text(encoding="utf-8")
    assert set(pd.read_csv(folder / "review-static.csv")["code"].str[:2]) == {"n ", "'="}


def test_an_address_in_a_program_reaches_no_model_or_report(out):
    assert "[e-mail]" in (out / "reports/course/index.html").read_text(encoding="utf-8")
    assert [path.name for path in (out / "reports/course").iterdir() if b"ada@" in path.read_bytes()] == []
    assert not any(b"ada@" in pickle.dumps(joblib.load(path)) for path in (out / "models/course").iterdir())


def test_the_report_and_the_models_record_what_they_were_made_with(out, results):
    made_from = joblib.load(out / "models/course/static.joblib").provenance_
    recorded = (results.run.engine, results.run.judging_python, results.data.data_hash)
    assert recorded == ("none", platform.python_version(), hash_of_dataset(load(out / "course.csv")))
    assert (made_from["engine"], made_from["judging_python"], made_from["data_hash"]) == recorded
    assert results.data.data_hash in (out / "reports/course/index.html").read_text(encoding="utf-8")
    assert set(results.run.prediction_milliseconds) == {"static", "judged"}


def test_the_hash_follows_the_rows_and_not_their_file(tmp_path):
    table = course(3)
    digest = hash_of_dataset(loaded(table, tmp_path))
    assert hash_of_dataset(from_frame(table.assign(code=table["code"].str.replace("\n", "\r\n")))) == digest
    for column in ("code", "label", "reference"):
        assert hash_of_dataset(from_frame(table.assign(**{column: "NameError"}))) != digest


def test_the_same_seed_gives_the_same_figures(out, results):
    again = run_baseline(load(out / "course.csv"), evidences=["static"], seed=3).results.models[0]
    assert (again.levels, again.confidence) == (results.models[0].levels, results.models[0].confidence)


def test_bad_input_leaves_earlier_files_whole(out):
    (out / "bad").mkdir()
    course(1).to_csv(out / "bad/course.csv", index=False)
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    done = misstep("baseline", "bad/course.csv", cwd=out)
    assert done.returncode == 2 and "too few problems" in done.stderr
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


def test_a_folder_that_cannot_be_written_is_refused_before_reading(out):
    done = misstep("baseline", "absent.csv", "--out", "course.csv", cwd=out)
    assert done.returncode == 2 and "Cannot write to" in done.stderr


def test_files_are_replaced_all_or_none(tmp_path):
    def fail(path):
        raise OSError(28, "No space left on device")

    (tmp_path / "index.html").write_text("old")
    with pytest.raises(InputError, match="No space"):
        write_together({tmp_path / "index.html": "new", tmp_path / "static.joblib": fail})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"index.html": "old"}


def test_judged_needs_judge_output(tmp_path):
    with pytest.raises(InputError, match="no judge output"):
        run_baseline(loaded(course(5).drop(columns="testOutcome"), tmp_path), evidences=["judged"])


def test_scarce_error_sets_get_a_model_that_never_saw_them(tmp_path, monkeypatch):
    fits, fit = [], Study.fit

    def recording(study, evidence, rows, groups, extractors=None, quick=False, **others):
        if not quick:
            fits.append(set(rows))
        return fit(study, evidence, rows, groups, extractors, quick, **others)

    monkeypatch.setattr(Study, "fit", recording)
    table = course(30).assign(split=["train"] * 75 + ["test"] * 15, errors="")
    table.loc[[2, 5, 80], "errors"] = "Syntax Error"
    results = run_baseline(replace(loaded(table, tmp_path), release="v2.0"), "official", ["static"]).results
    assert fits == [set(range(75)), set(range(75)) - {2, 5}]
    assert [(scores.rows, scores.contains) for scores in results.models[0].error_sets] == [(3, 1), (3, 1)]
    page = render_page(results)
    assert "an extra model" in page and "DeepSeek-V4-Pro" in page and "v2.0, official" in page
    assert results.models[0].within_set.share.value == 1 and "78.7" in page and "0.84" in page


def test_seven_classes_by_cross_validation(tmp_path):
    rows = [(f"g{n % 3}", code.format(n), label, label) for n in range(15) for label, code in SNIPPETS.items()]
    run = run_baseline(loaded(pd.DataFrame(rows, columns=["group", "code", "label", "errors"]), tmp_path))
    (model,) = run.results.models
    assert (run.results.split.folds, run.results.split.scored_rows) == (3, 45)
    assert [len(level.classes) for level in model.levels] == [2, 7]
    assert model.finest.accuracy.value > 0.9
    assert (model.error_sets[0].rows, model.error_sets[0].contains_share) == (45, model.finest.accuracy.value)
    assert "trained on all 45 rows" in run.results.split.saved_models
    page = render_page(run.results)
    assert "Logic Error" not in page and "problem" not in page
    assert "7-class task macro F1" in page and "Level B" not in page


def test_sample_index_counts_the_test_files_unlabelled_rows(tmp_path):
    table = course(12).assign(split=["train"] * 30 + ["test"] * 6).drop(columns="testOutcome")
    table.loc[31, "label"] = ""
    table.to_csv(tmp_path / "course.csv", index=False)
    assert misstep("baseline", "course.csv", "--split", "official", cwd=tmp_path).returncode == 0
    assert "judged evidence is left out" in (tmp_path / "reports/course/index.html").read_text(encoding="utf-8")
    assert {path.name for path in (tmp_path / "models/course").iterdir()} == {"static.joblib", "dry-run.joblib"}
    run = read_metrics(tmp_path / "reports/course/metrics.json").run
    assert run.engine == joblib.load(tmp_path / "models/course/dry-run.joblib").provenance_["engine"] != "none"
    assert pd.read_csv(tmp_path / "reports/course/predictions-dry-run.csv")["Sample_Index"].tolist() == [0, 2, 3, 4, 5]
