import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from sandbox import needs_sandbox

from misstep.features.causes.measurement import LeadingFinding
from misstep.features.engines.choice import EngineChoice
from misstep.features.families.dry_run import DryRun
from misstep.features.families.flow import Flow
from misstep.features.program.caching import source_digest
from misstep.features.program.submission import Case, Exercise, Submission
from misstep.pipelines.training.cache import MEASURING_CODE, FeatureCache
from misstep.pipelines.training.measured import measure_for_training

ROOT = Path(__file__).parents[3]
ENGINES = ("auto", "cpython", "monty")
PROGRAM = Submission("print(secret)", Exercise(reference="print(1)"))


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MISSTEP_CACHE", str(tmp_path))


def test_is_keyed_on_the_code_and_the_whole_exercise():
    cache = FeatureCache(Flow())
    cache.keep({PROGRAM: {"a": 1}})
    with_example = replace(PROGRAM, exercise=replace(PROGRAM.exercise, examples=(Case("1"),)))
    assert cache.find([PROGRAM, replace(PROGRAM, code="print(2)"), with_example]) == {PROGRAM: {"a": 1}}
    assert FeatureCache(DryRun()).find([PROGRAM]) == {}


def test_a_second_run_measures_nothing_and_no_code_is_kept(tmp_path, monkeypatch):
    first = measure_for_training([PROGRAM], [Flow()]).families["flow"]
    monkeypatch.delattr(Flow, "measure")
    second = measure_for_training([PROGRAM], [Flow()]).families["flow"]
    assert first.names == second.names != []
    assert first.leading == second.leading == [LeadingFinding("NameError", certain=True)]
    assert b"secret" not in next(tmp_path.rglob("*.sqlite")).read_bytes()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 100,
        lambda content: content[: len(content) // 2],
        lambda content: content.replace(b'{"a": 1}', b'{"a"; 1}'),
        lambda content: content.replace(b'{"a": 1}', b'{"\xff": 1}'),
        lambda content: content.replace(b"value TEXT", b"other TEXT"),
    ],
)
def test_a_damaged_cache_is_built_again(tmp_path, damage):
    cache = FeatureCache(Flow())
    cache.keep({PROGRAM: {"a": 1}})
    [file] = tmp_path.rglob("*.sqlite")
    file.write_bytes(damage(file.read_bytes()))
    assert cache.find([PROGRAM]) == {}
    cache.keep({PROGRAM: {"a": 2}})
    assert cache.find([PROGRAM]) == {PROGRAM: {"a": 2}}


def test_a_cache_that_cannot_be_written_warns_and_is_passed_over(tmp_path):
    (tmp_path / "features").write_text("a file, where the folder should be")
    with pytest.warns(UserWarning, match="without the feature cache"):
        assert FeatureCache(Flow()).find([PROGRAM]) == {}


@needs_sandbox
def test_is_keyed_on_the_engine_that_runs():
    caches = {name: FeatureCache(DryRun().with_run_time_settings(engine=EngineChoice(name))) for name in ENGINES}
    caches["cpython"].keep({PROGRAM: {"a": 1}})
    assert [name for name, cache in caches.items() if cache.find([PROGRAM])] == ["cpython"]


def test_notices_a_change_in_any_file_that_measuring_loads(tmp_path, monkeypatch):
    script = (
        "import sys, misstep.features.families.flow, misstep.features.families.dry_run\n"
        "for name, module in sys.modules.items():\n"
        "    if name.startswith('misstep.'): print(module.__file__)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", check=True).stdout
    files = [Path(line).relative_to(ROOT) for line in loaded.splitlines()]
    assert Path("features/flow/analysis.py") in files
    files += [Path("pipelines/model/measuring.py"), Path("pipelines/training/cache.py")]
    for package in {pattern.partition("/")[0] for pattern in MEASURING_CODE}:
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__", "corpus"))
        monkeypatch.setattr(f"misstep.{package}.__path__", [str(tmp_path / package)])
    monkeypatch.setattr("misstep.pipelines.training.cache.source_digest", source_digest.__wrapped__)
    cache = FeatureCache(Flow())
    for file in files:
        cache.keep({PROGRAM: {"a": 1}})
        assert cache.find([PROGRAM])
        with (tmp_path / file).open("a") as source:
            source.write("# changed\n")
        cache = FeatureCache(Flow())
        assert not cache.find([PROGRAM]), file
