"""Runs every example in a docstring, in a folder that holds a small model as model.joblib, and the sample report."""

import doctest
import importlib
import inspect
import re
import shutil
from pathlib import Path

import pytest

import misstep.pipelines

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^\s*>>> ", re.MULTILINE)
MODULES = [
    ".".join(("misstep", *path.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__")
    for folder in ("features", "pipelines")
    for path in sorted((ROOT / folder).rglob("*.py"))
    if EXAMPLE.search(path.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_print_what_they_show(name, static_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    static_model.save("model.joblib")
    shutil.copytree(ROOT / "reports" / "sample", "reports/sample")
    results = doctest.testmod(importlib.import_module(name), verbose=False)
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("name", misstep.pipelines.__all__)
def test_a_public_name_documents_its_parameters_and_has_an_example(name):
    public = getattr(misstep.pipelines, name)
    assert EXAMPLE.search(public.__doc__)
    assert public.__module__ in MODULES
    if name != "InputError":
        documented = re.findall(r"\w+", " ".join(re.findall(r"^\s*([\w, ]+) : ", public.__doc__, re.MULTILINE)))
        assert set(inspect.signature(public).parameters) <= set(documented)
