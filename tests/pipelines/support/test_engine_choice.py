"""The choice of engine, on the commands and in Python, and what is said where there is no sandbox."""

import json
import pickle
import subprocess
import sys

import pytest
from command import misstep
from sandbox import needs_sandbox
from sklearn.base import clone

from misstep.features.engines.cpython.mends import how_to_allow_sandbox
from misstep.features.program.errors import InputError
from misstep.pipelines import diagnose, stored

pytestmark = pytest.mark.xdist_group("engines")
YIELDS = "def numbers():\n    yield 1\nprint(*numbers())\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, dry_run_model):
    """A model and two programs. As a PATH, it has no bubblewrap."""
    folder = tmp_path_factory.mktemp("engines")
    dry_run_model.save(folder / "model.joblib")
    (folder / "rows.jsonl").write_text("\n".join(json.dumps({"code": code}) for code in ("print(1)", YIELDS)))
    return folder


def predict(folder, *options, path=None):
    arguments = ("predict", "rows.jsonl", "--model", "model.joblib", "--format", "jsonl", *options)
    done = misstep(*arguments, cwd=folder, env=path and {"PATH": str(path)})
    return done, [json.loads(line)["ran"] for line in done.stdout.splitlines()]


@needs_sandbox
@pytest.mark.parametrize(
    ("engine", "ran"), [("auto", "cpython"), ("cpython", "cpython"), ("monty", "wasm"), ("wasm", "wasm")]
)
def test_the_engine_asked_for_is_used(folder, engine, ran):
    done, engines = predict(folder, "--engine", engine)
    assert engines[1] == ran
    assert done.returncode == 0


def test_without_a_sandbox_webassembly_runs_what_monty_cannot(folder):
    done, engines = predict(folder, path=folder)
    assert (done.returncode, engines) == (0, ["monty", "wasm"])


def test_without_a_sandbox_cpython_runs_only_what_is_trusted(folder):
    done, engines = predict(folder, "--engine", "cpython", path=folder)
    assert (bool(done.returncode), engines) == (True, [])
    assert "--trusted" in done.stderr and "Traceback" not in done.stderr
    assert predict(folder, "--trusted", path=folder)[1][1] == "cpython"


@needs_sandbox
def test_a_sandbox_that_fails_is_explained(folder, tmp_path):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    assert predict(folder, path=tmp_path)[1] == ["monty", "wasm"]
    done, _ = predict(folder, "--engine", "cpython", path=tmp_path)
    said = " ".join(done.stderr.split())
    assert "No permissions to create new namespace" in said and how_to_allow_sandbox() in said


@pytest.mark.parametrize(
    ("files", "step"),
    [
        ({".dockerenv": "", "proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, "seccomp=unconfined"),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"}, "apparmor_parser -r"),
        ({"proc/sys/user/max_user_namespaces": "0\n"}, "sysctl user.max_user_namespaces="),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "0\n"}, "bubblewrap 0.8"),
    ],
)
def test_the_steps_fit_the_system(tmp_path, files, step):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert step in how_to_allow_sandbox(tmp_path)


@pytest.mark.parametrize("command", ["train", "baseline", "overview", "label"])
def test_every_command_with_a_dry_run_offers_the_choice(command):
    shown = misstep(command, "--help").stdout
    assert "--engine" in shown and "--trusted" in shown


def test_python_chooses_the_engine_and_a_saved_model_forgets_it(dry_run_model, tmp_path):
    model = pickle.loads(pickle.dumps(dry_run_model)).set_params(engine="monty", trusted=True)
    assert [one.ran for one in diagnose(model, ["print(1)", YIELDS])] == ["monty", "wasm"]
    assert (clone(model).engine, clone(model).trusted) == ("monty", True)
    model.save(tmp_path / "model.joblib")
    loaded = stored.load(tmp_path / "model.joblib")
    assert (loaded.engine, loaded.trusted) == ("auto", False)
    assert not any(getattr(family, "engine", loaded).trusted for family in loaded.predictor_.families)
    with pytest.raises(InputError, match="no engine 'pypy'"):
        model.set_params(engine="pypy").predict(["print(1)"])


@pytest.mark.parametrize(("system", "step"), [("win32", "wsl --install"), ("darwin", "virtual machine")])
def test_the_engines_import_and_explain_on_other_systems(system, step, tmp_path):
    script = f"""
import asyncio, ctypes, importlib, os, pkgutil, random, shutil, signal, socket, subprocess, sys, tempfile
sys.platform = {system!r}
missing = [(os, "memfd_create"), (os, "sched_getaffinity")]
if sys.platform == "win32":
    sys.modules.update(resource=None, fcntl=None)
    missing += [(os, name) for name in ("fork", "register_at_fork", "getuid", "pread", "pwrite")]
    missing += [(signal, name) for name in ("setitimer", "SIGKILL", "SIGPROF", "SIGXFSZ")] + [(socket, "send_fds")]
for module, name in missing:
    vars(module).pop(name, None)
import misstep.features.engines as execution
for module in pkgutil.walk_packages(execution.__path__, "misstep.features.engines."):
    if ".inside." not in module.name and not module.name.endswith("wasm.server"):  # that loads a compiled library
        importlib.import_module(module.name)
print(execution.choice.EngineChoice().why_no_cpython())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False, cwd=tmp_path)
    assert step in done.stdout, done.stderr


@needs_sandbox
def test_auto_starts_no_sandbox_for_programs_that_monty_can_run(folder, tmp_path):
    (tmp_path / "bwrap").write_text(f"#!/bin/sh\n: > {tmp_path}/started\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    for code, starts in (("print(1)", False), (YIELDS, True)):
        done = misstep("predict", "-", "--model", "model.joblib", stdin=code, cwd=folder, env={"PATH": str(tmp_path)})
        assert done.returncode == 0
        assert (tmp_path / "started").exists() == starts
