import io
import pickle

import joblib
import numpy as np
import pytest
from small_course import course

from misstep.pipelines import ErrorClassifier, Extractor, InputError, default_extractors, diagnose, load, stored
from misstep.pipelines.model.measuring import measure

TABLE = course()
either_loader = pytest.mark.parametrize("load", [load, stored.load_predictor])


class Length(Extractor):
    family = "length"

    def measure(self, submission):
        return {"characters": len(submission.code)}


class Negated(Length):
    def transform(self, X):
        return -super().transform(X)


class Altered:
    """Pickles as a model file with some of its state changed."""

    def __init__(self, state):
        self.state = state

    def __reduce__(self):
        return stored.restore_model, (self.state,)


def test_a_saved_model_predicts_the_same(dry_run_model, tmp_path):
    dry_run_model.save(tmp_path / "model.joblib")
    for opened in (joblib.load(tmp_path / "model.joblib"), load(tmp_path / "model.joblib")):
        np.testing.assert_array_equal(opened.predict_proba(TABLE[:20]), dry_run_model.predict_proba(TABLE[:20]))
        assert opened.provenance_["evidence"] == "dry-run"


def test_a_model_file_names_one_function_and_no_class(dry_run_model):
    named = []

    class Watching(pickle.Unpickler):
        def find_class(self, module, name):
            named.append(f"{module}.{name}")
            return super().find_class(module, name)

    Watching(io.BytesIO(pickle.dumps(dry_run_model))).load()
    assert named == ["misstep.pipelines.stored.restore_model"]


def test_a_users_extractor_is_saved_with_the_model(tmp_path):
    model = ErrorClassifier("static", extractors=[*default_extractors("static")[:1], Length()])
    model.fit(TABLE, TABLE["all_errortype2"]).save(tmp_path / "model.joblib")
    opened = load(tmp_path / "model.joblib")
    assert "length: characters" in opened.get_feature_names_out()
    np.testing.assert_array_equal(opened.predict_proba(TABLE), model.predict_proba(TABLE))
    assert diagnose(stored.load_predictor(tmp_path / "model.joblib"), ["print(1"]) == diagnose(model, ["print(1"])


def test_a_users_own_transform_is_used_in_prediction():
    predictor = ErrorClassifier("static", extractors=[Negated()]).fit(TABLE, TABLE["all_errortype2"]).predictor_
    assert predictor.feature_matrix(measure(predictor.submissions(["x = 1"]), predictor.families)).tolist() == [[-5]]


def test_an_unfitted_model_pickles_for_scikit_learns_workers():
    assert pickle.loads(pickle.dumps(ErrorClassifier("static", seed=3))).get_params()["seed"] == 3


@either_loader
def test_a_newer_format_gets_a_clear_message(load, static_model, tmp_path):
    joblib.dump(Altered(static_model.plain_state() | {"format": 3}), tmp_path / "new.joblib")
    with pytest.raises(InputError, match=r"new\.joblib.*format 3.*upgrade misstep"):
        load(tmp_path / "new.joblib")


def test_another_feature_version_warns(static_model):
    state = static_model.plain_state()
    state["fitted"]["provenance"] = state["fitted"]["provenance"] | {"feature_version": 0}
    with pytest.warns(UserWarning, match="feature version 0"):
        pickle.loads(pickle.dumps(Altered(state)))


@either_loader
def test_what_is_no_model_is_refused(load, static_model, tmp_path):
    path = tmp_path / "model.joblib"
    with pytest.raises(InputError, match="no model file"):
        load(path)
    static_model.save(path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        load(path)
    joblib.dump({"a": 1}, path)
    with pytest.raises(InputError, match="no trained misstep model"):
        load(path)
