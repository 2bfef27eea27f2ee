"""Runs fits in threads, while the main thread does whatever needs an engine or worker processes.

XGBoost releases the interpreter's lock, and gains less from a second core than two fits do.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

import joblib
import xgboost

from misstep.pipelines.support import progress

Result = TypeVar("Result")

_MOST_AT_ONCE = 4  # each holds a copy of its training rows


class Background:
    """Jobs start in the order in which they were given. They must neither run programs nor start workers."""

    def __init__(self) -> None:
        cores = joblib.cpu_count()
        # One more than the cores, since a fit spends part of its time waiting for the interpreter's lock.
        threads = min(cores + 1, _MOST_AT_ONCE)
        self._pool, self._cores_each = ThreadPoolExecutor(threads), max(cores // threads, 1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def start(self, job: Callable[[], Result]) -> Future[Result]:
        def run() -> Result:
            with xgboost.config_context(nthread=self._cores_each):
                return job()

        return self._pool.submit(run)


def results_of(description: str, jobs: Sequence[Future[Result]]) -> list[Result]:
    """Waits for the jobs, in sight of the user."""
    results = []
    with progress.task(description, len(jobs)) as advance:
        for job in jobs:
            results.append(job.result())
            advance(1)
    return results
