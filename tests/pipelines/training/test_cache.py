from dataclasses import replace

import pytest

from misstep.features.core.submission import Case, Exercise, Submission
from misstep.features.families.flow import Flow
from misstep.pipelines.training.cache import FeatureCache
from misstep.pipelines.training.measured import measure_for_training

PROGRAM = Submission("print(secret)", Exercise(reference="print(1)"))


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MISSTEP_CACHE", str(tmp_path))


def test_is_keyed_on_the_code_and_the_whole_exercise():
    cache = FeatureCache("flow")
    cache.keep({PROGRAM: {"a": 1}})
    with_example = replace(PROGRAM, exercise=replace(PROGRAM.exercise, examples=(Case("1"),)))
    assert cache.find([PROGRAM, replace(PROGRAM, code="print(2)"), with_example]) == {PROGRAM: {"a": 1}}
    assert FeatureCache("dry run").find([PROGRAM]) == {}


def test_a_second_run_measures_nothing_and_no_code_is_kept(tmp_path, monkeypatch):
    first = measure_for_training([PROGRAM], [Flow()]).families["flow"]
    monkeypatch.delattr(Flow, "measure")
    second = measure_for_training([PROGRAM], [Flow()]).families["flow"]
    assert first.names == second.names != []
    assert b"secret" not in next(tmp_path.rglob("*.sqlite")).read_bytes()


def test_a_damaged_cache_warns_and_is_passed_over(tmp_path):
    cache = FeatureCache("flow")
    cache.keep({PROGRAM: {"a": 1}})
    next(tmp_path.rglob("*.sqlite")).write_text("not a database" * 100)
    with pytest.warns(UserWarning, match="without the feature cache"):
        assert cache.find([PROGRAM]) == {}
