import json
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from small_course import course

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.causes.measurement import Measurement
from misstep.features.families.counts import Counts
from misstep.features.families.flow import Flow
from misstep.pipelines import ErrorClassifier, Submission, diagnose
from misstep.pipelines.diagnosis.classification import classify
from misstep.pipelines.model.measuring import measure
from misstep.pipelines.model.prior import vote_columns, vote_names
from misstep.pipelines.model.taxonomy import PYMETA
from misstep.pipelines.training.extractors import EXTRACTORS

TABLE = course()
PROGRAMS = list(TABLE["studentAnswer"][:7])
DIAGNOSE = """
import json, sys
from pathlib import Path
from misstep.pipelines import diagnose, stored
found = diagnose(stored.load_predictor(Path(sys.argv[1])), json.load(sys.stdin))
print(json.dumps([[repr(one) for one in found], list(sys.modules)]))
"""


@pytest.fixture
def guessing_model():
    return ErrorClassifier("static", extractors=[EXTRACTORS["tokens"]()]).fit(TABLE, TABLE["all_errortype2"])


@pytest.mark.parametrize(
    ("name", "compress", "said"), [("dry_run_model", 3, "joins text"), ("guessing_model", 0, "it rests on")]
)
def test_a_saved_model_diagnoses_with_numpy_alone(name, compress, said, request, tmp_path):
    model = request.getfixturevalue(name)
    joblib.dump(model, tmp_path / "model.joblib", compress=compress)
    command = [sys.executable, "-c", DIAGNOSE, tmp_path / "model.joblib"]
    done = subprocess.run(command, input=json.dumps(PROGRAMS), capture_output=True, encoding="utf-8", check=True)
    found, modules = json.loads(done.stdout)
    assert found == [repr(one) for one in diagnose(model, PROGRAMS)]
    assert said in str(found)
    assert not {"sklearn", "pandas", "scipy", "xgboost", "misstep.pipelines.training"} & set(modules)


def test_the_predict_command_loads_no_library_for_training(static_model, tmp_path):
    static_model.save(tmp_path / "model.joblib")
    (tmp_path / "one.py").write_text("print(x)")
    script = "from misstep.pipelines.cli.main import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "predict", "one.py", "--model", "model.joblib"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "Name Error" in done.stdout
    assert loaded & {"numpy", "sklearn", "scipy", "xgboost"} == {"numpy"}


def test_a_large_batch_is_predicted_in_parts_with_the_same_result(static_model):
    predictor = static_model.predictor_
    measured = measure(predictor.submissions(PROGRAMS), predictor.families)
    rows = np.arange(5000) % len(PROGRAMS)
    many = {name: counts.take(rows) for name, counts in measured.items()}
    np.testing.assert_array_equal(predictor.probabilities(many), predictor.probabilities(measured)[rows])


def test_a_finding_votes_and_a_column_with_its_name_does_not():
    found = Measurement({}, [Finding("KeyError", 1, advise("missing-key", "empty", what="`ages`"))])
    assert found == {"leading finding is surely KeyError": 1}
    kinds = ["flow, raises", "flow, surely raises", "flow, misbehaves"]
    votes = vote_columns({"flow": Counts.pack([found, dict(found)])}, kinds, PYMETA)
    cast = np.array(vote_names(kinds, PYMETA))[votes[0]]
    assert list(cast) == ["finding: Key Error (flow, raises)", "finding: Key Error (flow, surely raises)"]
    assert not votes[1].any()


def test_a_run_time_setting_reaches_its_family_and_is_never_saved(static_model, monkeypatch):
    monkeypatch.setattr(Flow, "run_time_settings", ("pace",))
    monkeypatch.setattr(Flow, "pace", "slow", raising=False)
    monkeypatch.setattr(Flow, "measure", lambda self, _: Measurement({}, facts={"pace": self.pace}))

    def pace(predictor):
        return classify(predictor, [Submission("print(1)")])[0].facts["pace"]

    sent_to_a_worker = pickle.dumps(static_model.predictor_.with_run_time_settings(pace="fast"))
    assert (pace(pickle.loads(sent_to_a_worker)), pace(static_model.predictor_)) == ("fast", "slow")
    model = clone(ErrorClassifier(extractors=[EXTRACTORS["flow"]().with_run_time_settings(pace="fast")]))
    assert model.extractors[0].pace == "fast"
    assert pickle.loads(pickle.dumps(model)).extractors[0].pace == "slow"
