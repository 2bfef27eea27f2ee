import os
from pathlib import Path

import pytest
from browser import browser, open_page  # noqa: F401
from hypothesis import settings
from sandbox import skip_what_cannot_run
from small_course import course

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Test processes run side by side, and XGBoost's threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A crash of ours fails the test, in any process, where in use it would only mark its row.
os.environ["MISSTEP_DEBUG"] = "1"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    skip_what_cannot_run(items)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keeps the tests out of the user's cache folder. Python for WebAssembly is slow to prepare, so all share one."""
    cache, shared = tmp_path_factory.mktemp("cache"), Path(__file__).parents[1] / ".cache/wasm"
    shared.mkdir(parents=True, exist_ok=True)
    (cache / "wasm").symlink_to(shared, target_is_directory=True)
    os.environ["MISSTEP_CACHE"] = str(cache)


def _trained(evidence):
    from misstep.pipelines import ErrorClassifier

    table = course()
    return ErrorClassifier(evidence).fit(table, table["all_errortype2"])


@pytest.fixture(scope="session")
def static_model(private_cache):
    return _trained("static")


@pytest.fixture(scope="session")
def dry_run_model(private_cache):
    return _trained("dry-run")
