"""Models as earlier releases saved them, trained on made-up programs. Never make these files again: mend the reader.

format-1.joblib has feature version 1, and the others version 2.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from misstep.features.causes.catalogue import CAUSES, IN_A_BRANCH, ON_SOME_TEXTS
from misstep.features.families.flow import Flow
from misstep.pipelines import Exercise, Submission, diagnose, load
from misstep.pipelines.model import migration
from misstep.pipelines.stored import load_predictor

HERE = Path(__file__).parent
first_features = pytest.mark.filterwarnings("ignore:This model was trained with feature version 1")


@first_features
def test_gives_the_stored_predictions_from_the_stored_matrix():
    model, stored = load(HERE / "format-1.joblib"), np.load(HERE / "format-1.npz")
    assert list(model.get_feature_names_out()) == list(stored["columns"])
    probabilities = model.predictor_.hierarchy.probabilities(sparse.csr_matrix(stored["matrix"]), model.taxonomy)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), stored["probabilities"].argmax(axis=1))
    np.testing.assert_allclose(probabilities, stored["probabilities"], rtol=0, atol=1e-9)


@first_features
def test_still_classifies_plain_cases_from_source():
    cases = {
        "print(1": "Syntax Error",
        "print(x)": "Name Error",
        "print('a' + 1)": "Type Error",
        "print([1][3])": "Index Error",
        "a = int(input())\nb = int(input())\nprint(a + b)": "No Error",
    }
    assert list(load(HERE / "format-1.joblib").predict(list(cases))) == list(cases.values())


def test_learnt_tests_predict_as_they_did_and_again_once_saved_anew(tmp_path):
    stored = json.loads((HERE / "format-1-learnt-tests.json").read_text(encoding="utf-8"))
    programs = [Submission(row["code"], Exercise(row["statement"], row["reference"])) for row in stored]
    model = load(HERE / "format-1-learnt-tests.joblib")
    assert [len(rows) for _, rows in model.predictor_.share_out(programs)] == [7, 10]
    now, then = model.predict_proba(programs), np.array([row["probabilities"] for row in stored])
    np.testing.assert_array_equal(now.argmax(axis=1), then.argmax(axis=1))
    np.testing.assert_allclose(now, then, atol=0.06)  # the dry run makes more inputs than it did
    model.save(tmp_path / "again.joblib")
    for path in (HERE / "format-1-learnt-tests.joblib", tmp_path / "again.joblib"):
        assert diagnose(load_predictor(path), programs) == diagnose(model, programs)


@first_features
@pytest.mark.parametrize(
    ("code", "column", "count"),
    [
        ("print([1][3])", "index-past-end", 1),
        (
            "a = [1, 2]\nfor i in range(len(a) + 1):\n    if input():\n        print(a[i])",
            "index-reaches-length-in-branch",
            1,
        ),
        ("print('1' - 1)\nprint(None + 1)\nprint([1] + 1)", "bad-operands", 3),
        ("total = 1\nprint(totla)\nprint(math.pi)\nprint(zebra)", "undefined-name", 3),
        ("n = 1\nprint(n[0])", "not-subscriptable", 1),
        ("d = {}\nprint(d['a'])", "missing-key", 1),
    ],
)
def test_an_old_column_counts_what_it_counted(code, column, count):
    [row] = load(HERE / "format-1.joblib").feature_matrix([code]).filter(like="flow: cause ").to_dict("records")
    assert {name: value for name, value in row.items() if value > 0} == {f"flow: cause {column}": count}


def test_every_old_column_still_has_a_fault_to_count():
    """This fails if a released cause or variant is renamed, and the migration is not told."""
    names = {f"cause {cause.id}/{one}".rstrip("/") for cause in CAUSES for one in ("", *cause.variants)}
    checks = [*migration._VARIANTS_WITH_A_COLUMN, *migration._ALSO_COUNTED, "converts-unchecked-text"]
    for column, parts in migration.sums_for(Flow, [f"cause {check}" for check in checks]).items():
        assert parts, column
        assert {part.removesuffix(IN_A_BRANCH).removesuffix(ON_SOME_TEXTS) for part in parts} <= names


def test_a_users_own_extractor_opens_with_plain_joblib_though_its_classes_have_moved():
    script = """
import joblib, sys
model = joblib.load(sys.argv[1])
own = model.predictor_.families[-1]
column = list(own.flow_.get_feature_names_out()).index("flow: cause index-past-end")
print(*model.predict(["print([1][3])"]), own.model_answer_.exercise.examples[0].stdin, own.taxonomy_.name)
print(own.flow_.transform(["print([1][3])"])[0, column])
"""
    command = [sys.executable, "-W", "error", "-c", script, HERE / "own-extractor.joblib"]
    done = subprocess.run(command, cwd=HERE.parent, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout == "Index Error 1 pymeta\n1.0\n"
    assert diagnose(load_predictor(HERE / "own-extractor.joblib"), ["print([1][3])"])[0].label == "Index Error"
