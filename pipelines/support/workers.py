"""Spreads chunks of submissions over this machine's cores, or over a Dask cluster."""

import gc
import os
import signal
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

from misstep.features.engines.monty.session import skip_search_for_telemetry
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Exercise, Submission

Result = TypeVar("Result")
Row = TypeVar("Row")
AnySubmission = TypeVar("AnySubmission", bound=Submission)

CHUNK_ROWS = 500
_FEWEST_ROWS_FOR_WORKERS = 1_500
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_workers_parent: int | None = None
"""The process that started local workers. A fork of it inherits their queues, but not the threads that serve them."""


@contextmanager
def using(scheduler: str | None) -> Iterator[None]:
    """Within this block, chunks go to the Dask scheduler at this address, if one is given."""
    if scheduler is None:
        yield
        return
    import joblib

    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask; run `pip install 'dask[distributed]'`.") from error
    try:
        client = Client(scheduler, timeout=10)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler} ({error}); start one there.") from error
    with client, joblib.parallel_config(backend="dask"):
        yield


def by_exercise(submissions: Sequence[Submission]) -> list[int]:
    """Row numbers in an order that keeps each exercise together, so that few workers need analyse its reference."""
    rows: defaultdict[Exercise, list[int]] = defaultdict(list)
    for number, submission in enumerate(submissions):
        rows[submission.exercise].append(number)
    return [number for numbers in rows.values() for number in numbers]


def map_rows(
    work: Callable[[Sequence[AnySubmission]], Sequence[Result]],
    submissions: Sequence[AnySubmission],
    advance: Callable[[int], None],
) -> list[Result]:
    """A result for each submission, in their order, from `work` that gives one for each row of a chunk."""
    order = by_exercise(submissions)
    results = chain.from_iterable(map_chunks(work, [submissions[number] for number in order], advance))
    by_number = dict(zip(order, results, strict=True))
    return [by_number[number] for number in range(len(submissions))]


def map_chunks(
    work: Callable[[Sequence[AnySubmission]], Result],
    submissions: Sequence[AnySubmission],
    advance: Callable[[int], None],
) -> Iterator[Result]:
    """`work` on each chunk, in order. `joblib.parallel_config` chooses the workers; the default is every core."""
    return map_each(work, list(_chunks(submissions)), advance)


def _chunks(submissions: Sequence[AnySubmission]) -> Iterator[Sequence[AnySubmission]]:
    """A chunk ends with an exercise if it can, since each worker that meets an exercise has to make its inputs."""
    start = 0
    while start < len(submissions):
        stop = start + CHUNK_ROWS
        if stop < len(submissions):
            ends = (end for end in range(stop, start, -1) if submissions[end].exercise != submissions[end - 1].exercise)
            stop = next(ends, stop)
        yield submissions[start:stop]
        start = stop


def map_each(
    work: Callable[[Sequence[Row]], Result], chunks: Sequence[Sequence[Row]], advance: Callable[[int], None]
) -> Iterator[Result]:
    """The same, for rows that are divided into chunks already."""
    results = map(work, chunks) if stays_in_process(sum(map(len, chunks))) else _on_workers(work, chunks)
    for chunk, result in zip(chunks, results, strict=True):
        advance(len(chunk))
        yield result


def stays_in_process(row_count: int) -> bool:
    """Whether so few rows are done sooner than workers would start."""
    return row_count < _FEWEST_ROWS_FOR_WORKERS


def _on_workers(work: Callable[[Sequence[Row]], Result], chunks: Sequence[Sequence[Row]]) -> Iterator[Result]:
    import joblib  # slow to import, and only large batches need it

    global _workers_parent
    backend, jobs = joblib.parallel.get_active_backend()
    local = {}
    if isinstance(backend, joblib.parallel.LokyBackend):
        _workers_parent = _workers_parent or os.getpid()
        if _workers_parent != os.getpid():
            return map(work, chunks)
        local = {"initializer": _start_worker, "initargs": (os.getpid(),)}
    parallel = joblib.Parallel(jobs or -1, return_as="generator", batch_size=1, **local)
    results: Iterator[Result] = parallel(joblib.delayed(work)(chunk) for chunk in chunks)
    return results


def tune_own_process() -> None:
    """For the command and its workers. A program that uses misstep as a library keeps its own settings."""
    # At the usual 700, imports and syntax trees set the collector off so often that it takes an eighth of the time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    skip_search_for_telemetry()


def _start_worker(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does, however that happens."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    tune_own_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # on Windows, a launcher can stand between the two
        threading.Thread(target=watch, daemon=True).start()
