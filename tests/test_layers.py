"""Data flows one way: read, split, extract, fit, score, render."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
NUMERIC = ("numpy", "pandas", "scipy", "sklearn", "xgboost", "imblearn", "matplotlib", "joblib")
COMPUTING = ("sklearn", "xgboost", "imblearn", "scipy", "misstep.features")
PIPELINE = tuple(
    f"misstep.pipelines.{name}" for name in ("training", "splits", "data", "labelling", "evaluation.metrics")
)


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("features", ("misstep.pipelines", "xgboost")),
        ("pipelines/report", (*COMPUTING, *PIPELINE)),
        ("pipelines/cli", (*NUMERIC, "misstep.features")),
    ],
)
def test_a_layer_keeps_to_its_job(folder, forbidden):
    found = list(imports(folder))
    assert found
    found = [(file, name) for file, name in found if "core.errors" not in name]
    assert [(file, name) for file, name in found if f"{name}.".startswith(tuple(f"{f}." for f in forbidden))] == []


def test_help_loads_no_numeric_library():
    script = "from misstep.pipelines.cli.main import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "predict" in done.stdout
    assert "typer" in loaded
    assert not loaded & set(NUMERIC)
