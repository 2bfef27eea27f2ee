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

import joblib

from misstep.features.core.errors import InputError
from misstep.features.core.program import forget_programs
from misstep.features.core.submission import Exercise, Submission

Result = TypeVar("Result")
Row = TypeVar("Row")
AnySubmission = TypeVar("AnySubmission", bound=Submission)

CHUNK_ROWS = 500
_FEWEST_ROWS_FOR_WORKERS = 1_500


@contextmanager
def using(scheduler: str | None) -> Iterator[None]:
    """Within this block, chunks go to the Dask scheduler at this address, if one is given."""
    if scheduler is None:
        yield
        return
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
    chunks = [submissions[start : start + CHUNK_ROWS] for start in range(0, len(submissions), CHUNK_ROWS)]
    return map_each(work, chunks, advance)


def map_each(
    work: Callable[[Sequence[Row]], Result], chunks: Sequence[Sequence[Row]], advance: Callable[[int], None]
) -> Iterator[Result]:
    """The same, for rows that are divided into chunks already."""
    if sum(map(len, chunks)) < _FEWEST_ROWS_FOR_WORKERS:
        results = (_without_collector(work, chunk) for chunk in chunks)
    else:
        results = _parallel()(joblib.delayed(_without_collector)(work, chunk) for chunk in chunks)
    for chunk, result in zip(chunks, results, strict=True):
        advance(len(chunk))
        yield result


def _without_collector(work: Callable[[Sequence[Row]], Result], chunk: Sequence[Row]) -> Result:
    """Syntax trees set the garbage collector off so often that it took an eighth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return work(chunk)
    finally:
        if len(chunk) == CHUNK_ROWS:
            forget_programs()  # or the collector's first pass would visit every node
        if was_enabled:
            gc.enable()


def _parallel() -> joblib.Parallel:
    backend, jobs = joblib.parallel.get_active_backend()
    is_local = isinstance(backend, joblib.parallel.LokyBackend)
    local = {"initializer": _end_with_parent, "initargs": (os.getpid(),)} if is_local else {}
    return joblib.Parallel(jobs or -1, return_as="generator", batch_size=1, **local)


def _end_with_parent(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does, however that happens."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # on Windows, a launcher can stand between the two
        threading.Thread(target=watch, daemon=True).start()
