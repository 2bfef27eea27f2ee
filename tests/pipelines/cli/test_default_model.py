"""`misstep predict` for someone who has trained nothing."""

import json
import subprocess
import sys
from pathlib import Path

from command import misstep

from misstep.pipelines import load
from misstep.pipelines.model.taxonomy import PYMETA

AWKWARD = Path(__file__).parents[2] / "awkward.jsonl"
ORDINARY = [
    "print('hello')",
    "name = input('Your name? ')\nprint('Hello,', name)",
    "def area(radius):\n    return 3.14 * radius**2",
    "import numpy as np\nprint(np.array([1, 2]).sum())",
]


def test_names_awkward_programs_from_their_code_alone(tmp_path):
    cases = [json.loads(line) for line in AWKWARD.read_text(encoding="utf-8").splitlines()]
    cases += [{"code": code, "label": "No error"} for code in ORDINARY]
    (tmp_path / "programs.jsonl").write_text("\n".join(json.dumps({"code": case["code"]}) for case in cases))

    done = misstep("predict", "programs.jsonl", "--format", "jsonl", cwd=tmp_path)
    assert [json.loads(line)["task_c"] for line in done.stdout.splitlines()] == [
        PYMETA.find(case["label"]) for case in cases
    ]
    assert "synthetic starter corpus" in done.stderr


def predict_in_python(folder, setup=""):
    (folder / "one.py").write_text("age = input()\nif age > 17:\n    print(mesage)\n")
    script = f"{setup}\nfrom misstep.pipelines.cli.main import main; main()"
    command = [sys.executable, "-X", "importtime", "-c", script, "predict", "one.py", "--format", "jsonl"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=True)


def test_one_plain_file_loads_no_library_for_training_tables_plots_or_workers(tmp_path, monkeypatch):
    monkeypatch.setenv("MISSTEP_CACHE", "cache")
    done = predict_in_python(tmp_path)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["task_c"] == "Type Error"
    assert "numpy" in loaded
    assert not loaded & {"sklearn", "scipy", "pandas", "xgboost", "matplotlib", "joblib", "wasmtime"}
    assert not (tmp_path / "cache").exists()


def test_a_machine_with_no_engine_gets_the_static_model(tmp_path):
    done = predict_in_python(tmp_path, "import os, sys; sys.modules['wasmtime'] = None; os.environ['PATH'] = '.'")
    answer = json.loads(done.stdout)
    assert (answer["evidence"], answer["task_c"]) == ("static", "Type Error")
    assert "No program can be run" in done.stderr


def test_a_name_is_a_built_in_model_unless_a_file_has_it(static_model, tmp_path, monkeypatch):
    def answer(name):
        arguments = ("predict", "-", "--model", name, "--format", "jsonl")
        return json.loads(misstep(*arguments, stdin="print 'hello'", cwd=tmp_path).stdout)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "defects").mkdir()
    assert answer("defects")["label"] == load("defects").predict(["print 'hello'"])[0]
    assert answer("starter")["evidence"] == load("starter").evidence == "dry-run"
    static_model.save(tmp_path / "starter")
    assert answer("starter")["evidence"] == load("starter").evidence == "static"
