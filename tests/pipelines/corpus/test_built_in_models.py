"""The models that ship with misstep are the ones that today's corpora and code would give."""

import json

import pytest
from sandbox import needs_sandbox

from misstep.pipelines import load, load_data, stored
from misstep.pipelines.corpus import built_in_models as built_in
from misstep.pipelines.model.taxonomy import Evidence

SHIPPED = [
    pytest.param(name, evidence, marks=[needs_sandbox] if evidence == Evidence.DRY_RUN else [])
    for name, evidences in built_in.MODELS.items()
    for evidence in evidences
]


@pytest.mark.parametrize(("name", "evidence"), SHIPPED)
def test_is_not_stale(name, evidence):
    record = json.loads(built_in.RECORD.read_text(encoding="utf-8"))
    if record["python"] != built_in.PYTHON:
        pytest.skip(f"the models were built on Python {record['python']}, whose syntax trees and messages differ")
    dataset, model = load_data(name), load(stored.built_in_file(name, evidence))
    assert (model.evidence, model.provenance_["rows"]) == (evidence, dataset.row_count)
    assert built_in.ingredients(dataset, evidence) == record["models"][f"{name}-{evidence}"], "run `make models`"


def test_prose_is_no_change_to_the_training_code_but_a_number_is():
    plain = built_in.code_without_prose("def rounds():\n    return 5")
    assert built_in.code_without_prose('"""Module."""\ndef rounds():\n    """Few."""\n    return 5  # why') == plain
    assert built_in.code_without_prose("def rounds():\n    return 6") != plain
