import numpy as np
import pytest
from scipy import sparse

from misstep.pipelines.model.prior import Prior
from misstep.pipelines.training.boosting import Examples, thinned


def test_thinning_keeps_every_row_that_the_votes_get_wrong_and_the_weight_of_the_rest():
    classes = np.repeat([0, 1], [10_000, 50])
    examples = Examples(sparse.csr_matrix((len(classes), 2), dtype=np.float32), classes, np.ones(len(classes)))
    sample = thinned(examples, Prior(["a vote"], [1.0], [5.0, 0.0]), seed=0)
    easy, hard = np.bincount(sample.classes)
    assert easy < 1_200 and hard == 50
    assert np.bincount(sample.classes, sample.weights) == pytest.approx([10_000, 50], rel=0.1)
