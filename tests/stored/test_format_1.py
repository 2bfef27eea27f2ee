"""A format-1 model, trained on a seventh of the starter corpus. Never make these files again: mend the reader."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from misstep.pipelines import load

HERE = Path(__file__).parent
pytestmark = pytest.mark.filterwarnings("ignore:This model was trained with feature version")


def test_gives_the_stored_predictions_from_the_stored_matrix():
    model, stored = load(HERE / "format-1.joblib"), np.load(HERE / "format-1.npz")
    assert list(model.get_feature_names_out()) == list(stored["columns"])
    probabilities = model.hierarchy_.probabilities(sparse.csr_matrix(stored["matrix"]), model.taxonomy)
    np.testing.assert_array_equal(probabilities.argmax(axis=1), stored["probabilities"].argmax(axis=1))
    np.testing.assert_allclose(probabilities, stored["probabilities"], rtol=0, atol=1e-9)


def test_still_classifies_plain_cases_from_source():
    cases = {
        "print(1": "Syntax Error",
        "print(x)": "Name Error",
        "print('a' + 1)": "Type Error",
        "print([1][3])": "Index Error",
        "a = int(input())\nb = int(input())\nprint(a + b)": "No Error",
    }
    assert list(load(HERE / "format-1.joblib").predict(list(cases))) == list(cases.values())
