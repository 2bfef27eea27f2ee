"""What programs may rely on in every release. Add to these lists; never take from them or reorder them."""

import inspect
import tomllib
from functools import reduce
from pathlib import Path

import pytest
import typer.main
import yaml

import misstep.pipelines
from misstep.pipelines.cli.main import app

PARAMETERS = {
    "Case": "stdin call expected files args writes",
    "Diagnosis": "label confidence entropy unsure line reason errors cause case actual ran probabilities fix "
    "exception happened change",
    "ErrorClassifier": "evidence extractors seed taxonomy class_prior quick engine trusted learn_tests max_depth "
    "learning_rate n_estimators min_child_weight reg_lambda subsample colsample_bytree",
    "ErrorClassifier.classes_at": "self level",
    "ErrorClassifier.feature_importances": "self",
    "ErrorClassifier.feature_matrix": "self X",
    "ErrorClassifier.fit": "self X y groups sample_weight",
    "ErrorClassifier.predict": "self X level",
    "ErrorClassifier.predict_proba": "self X level",
    "ErrorClassifier.save": "self path",
    "ErrorClassifier.score": "self X y sample_weight",
    "Exercise": "statement reference starter prelude examples files compare modules",
    "Extractor": "max_columns min_rows",
    "Extractor.measure": "self submission",
    "Submission": "code exercise judge_output student",
    "default_extractors": "evidence taxonomy",
    "diagnose": "model programs detail",
    "load": "path",
    "load_data": "data problems labelled columns encoding",
    "problem_groups": "dataset",
    "read_metrics": "path",
}
READING = "--problems --column --since --until --question --encoding --prechecks --compare"
MARKS = "--marks --gradebook"
RUNNING = "--scheduler --engine --trusted"
FLAGS = {
    "baseline": f"--split --evidence --seed --out --tune --seeds --extractor {RUNNING} {READING}",
    "train": f"--model --evidence --seed --learn-tests {RUNNING} {READING}",
    "predict": f"--model --reference --format --out --detail {RUNNING} {READING}",
    "label": f"{MARKS} --out --reference --time-limit --syntax-warnings --engine --trusted --workers {READING}",
    "overview": f"{MARKS} --out --reference --feedback --model --names --time-limit {RUNNING} {READING}",
    "score": "--data --subset --unreadable-as-wrong --seed --out --problems --column --encoding --compare",
    "corpus starter": "--out --seed",
    "corpus defects": "--out --repository --snippets --fetch --api --templates --starter --corrections --limit --seed",
    "causes": "",
}


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_callable_keeps_its_parameters_and_demands_no_new_one(name):
    released = PARAMETERS[name].split()
    present = list(inspect.signature(reduce(getattr, name.split("."), misstep.pipelines)).parameters.values())
    assert [parameter.name for parameter in present[: len(released)]] == released
    assert [new.name for new in present[len(released) :] if new.default is new.empty] == []


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_flags(name):
    command = reduce(lambda group, word: group.commands[word], name.split(), typer.main.get_command(app))
    assert {flag for option in command.params for flag in option.opts if flag[0] == "-"} == set(FLAGS[name].split())


def test_every_public_name_is_documented_and_pinned():
    page = (Path(__file__).parents[1] / "docs" / "python-api.md").read_text(encoding="utf-8")
    assert [name for name in misstep.pipelines.__all__ if f"`{name}" not in page] == []
    assert set(misstep.pipelines.__all__) - set(PARAMETERS) == {"InputError"}
    assert issubclass(misstep.pipelines.InputError, ValueError)


def test_the_citation_names_this_version():
    root = Path(__file__).parents[1]
    citation = yaml.safe_load((root / "CITATION.cff").read_text(encoding="utf-8"))
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert citation["version"] == project["version"]
