"""misstep as others install it: no checkout, and a features.py of their own. Nothing is downloaded."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from small_course import course

ROOT = Path(__file__).parent.parent
PACKAGES = ("features", "pipelines")


def run(*command, cwd=None):
    # The borrowed Monty would look for its program among the new environment's scripts.
    environment = {**os.environ, "MONTY_BIN": str(Path(sysconfig.get_path("scripts"), "monty"))}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def files_in(folder):
    paths = (path for package in PACKAGES for path in (folder / package).rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in paths if path.suffix != ".pyc" and not path.name.startswith(".")}


@pytest.fixture
def source(tmp_path):
    for package in PACKAGES:
        shutil.copytree(ROOT / package, tmp_path / "source" / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "source")
    return tmp_path / "source"


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)  # by way of the source archive
    return next(source.glob("dist/*.whl"))


def git_url(source):
    if not shutil.which("git"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("git is not installed")
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    settings = ("-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    run("git", *settings, "commit", "-m", "All of it", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_baseline_and_predict_work_from_an_install(requirement, source, tmp_path):
    venv.create(tmp_path / "venv")
    paths = sysconfig.get_paths("venv", {"base": tmp_path / "venv", "platbase": tmp_path / "venv"})
    scripts, packages = Path(paths["scripts"]), Path(paths["purelib"])
    # It borrows our dependencies. A folder named in a .pth file does not bring the editable install with it.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed", "--disable-pip-version-check")
    run(scripts / "python", "-m", "pip", "install", *offline, "--no-compile", requirement(source))
    assert files_in(packages / "misstep") == files_in(source)
    shutil.rmtree(source, ignore_errors=True)

    home = tmp_path / "home"
    home.mkdir()
    for package in PACKAGES:
        (home / f"{package}.py").write_text("raise SystemExit('this is not misstep')", encoding="utf-8")
    (home / "homework.py").write_text("print(total)", encoding="utf-8")
    course()[:105].to_csv(home / "course.csv", index=False)
    run(scripts / "misstep", "baseline", "course.csv", "--evidence", "dry-run", "--split", "student", cwd=home)
    assert "Macro F1" in (home / "reports/course/index.html").read_text(encoding="utf-8")
    model = "models/course/dry-run.joblib"
    answer = run(scripts / "misstep", "predict", "homework.py", "--model", model, "--format", "jsonl", cwd=home)
    assert json.loads(answer)["task_c"] == "Name Error"
    script = f"import joblib, inspect; print(inspect.getfile(type(joblib.load({model!r}))))"
    assert Path(run(scripts / "python", "-c", script, cwd=home).strip()).resolve().is_relative_to(packages.resolve())
