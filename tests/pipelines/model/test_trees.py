"""The numpy path against XGBoost itself."""

import json

import numpy as np
import pytest
import xgboost
from scipy import sparse
from small_course import course

from misstep.pipelines.model import ubjson
from misstep.pipelines.model.measuring import measure
from misstep.pipelines.model.trees import Forest


def random_matrix(rows, seed):
    """Rounded, so that many values lie exactly on a threshold; a third are missing."""
    generator = np.random.default_rng(seed)
    matrix = generator.normal(size=(rows, 12)).round(1).astype(np.float32)
    matrix[(generator.random(matrix.shape) < 0.3) | (matrix == 0)] = np.nan
    return matrix


@pytest.fixture(scope="module", params=[(2, 5), (14, 5), (3, 14), (3, 1)], ids=str)
def booster(request):
    class_count, depth = request.param
    matrix, classes = random_matrix(3000, 0), np.random.default_rng(0).integers(class_count, size=3000)
    settings = {"objective": "multi:softprob", "base_score": 0, "num_class": class_count, "max_depth": depth}
    return xgboost.train(settings, xgboost.DMatrix(matrix, classes), 20)


@pytest.mark.parametrize("rows", [1, 2, 257, 700])
def test_margins_equal_xgboosts_bit_for_bit(booster, rows):
    forest, matrix = Forest(bytes(booster.save_raw("ubj"))), random_matrix(rows, 1)
    matrix[1:2] = np.nan
    expected = booster.inplace_predict(matrix, predict_type="margin").reshape(rows, -1)
    np.testing.assert_array_equal(forest.margins(matrix), expected, strict=True)
    np.testing.assert_array_equal(forest.margins(sparse.csr_matrix(np.nan_to_num(matrix))), expected)


def test_contributions_equal_xgboosts(booster):
    matrix = random_matrix(300, 2)
    expected = booster.predict(xgboost.DMatrix(matrix), pred_contribs=True, approx_contribs=True)
    found = Forest(bytes(booster.save_raw("ubj"))).contributions(matrix, 1)
    np.testing.assert_allclose(found, expected[:, 1, :-1], atol=1e-5)


def test_ubjson_holds_what_xgboosts_json_holds(booster):
    def as_float32(text):
        return float(np.float32(text))

    decoded = json.dumps(ubjson.decode(bytes(booster.save_raw("ubj"))), default=np.ndarray.tolist)
    assert json.loads(decoded) == json.loads(booster.save_raw("json"), parse_float=as_float32)


def test_each_level_of_a_trained_model_gives_xgboosts_probabilities(static_model):
    predictor = static_model.predictor_
    matrix = predictor.feature_matrix(measure(static_model.submissions(course()), predictor.families))
    assert np.isnan(matrix).any()
    for level in predictor.hierarchy.levels.values():
        start = np.random.default_rng(0).normal(size=(len(matrix), max(level.seen) + 1))
        start[:, np.setdiff1d(np.arange(start.shape[1]), level.seen)] = -np.inf
        booster = xgboost.Booster(model_file=bytearray(level.booster))
        expected = booster.inplace_predict(matrix, base_margin=start[:, level.seen])
        np.testing.assert_allclose(np.exp(level.log_probabilities(matrix, start))[:, level.seen], expected, atol=1e-5)
