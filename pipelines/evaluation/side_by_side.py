"""Runs fits in threads. XGBoost releases the interpreter's lock, and gains less from a second core than two fits do."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import xgboost

from misstep.pipelines.support import progress

Result = TypeVar("Result")

_MOST_AT_ONCE = 4  # each holds a copy of its training rows


def side_by_side(description: str, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Each job's result, in order. The jobs share the cores, and must not start workers of their own."""
    cores = joblib.cpu_count()
    threads = max(min(cores, len(jobs), _MOST_AT_ONCE), 1)

    def run(job: Callable[[], Result]) -> Result:
        with xgboost.config_context(nthread=cores // threads):
            return job()

    results = []
    with progress.task(description, len(jobs)) as advance, ThreadPoolExecutor(threads) as pool:
        for result in pool.map(run, jobs):
            results.append(result)
            advance(1)
    return results
