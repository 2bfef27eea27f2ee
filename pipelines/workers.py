"""Spreads chunks of submissions over this machine's cores."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib

from misstep.features.submission import Exercise, Submission

Result = TypeVar("Result")

_CHUNK_ROWS = 500
_WORTH_STARTING_WORKERS = 1_500


def by_exercise(submissions: Sequence[Submission]) -> list[int]:
    """Row numbers in an order that keeps each exercise together, so that few workers need analyse its reference."""
    rows: defaultdict[Exercise, list[int]] = defaultdict(list)
    for number, submission in enumerate(submissions):
        rows[submission.exercise].append(number)
    return [number for numbers in rows.values() for number in numbers]


def map_chunks(
    work: Callable[[Sequence[Submission]], Result], submissions: Sequence[Submission], advance: Callable[[int], None]
) -> Iterator[Result]:
    """`work` on each chunk, in order. `joblib.parallel_config` chooses the workers; the default is every core."""
    chunks = [submissions[start : start + _CHUNK_ROWS] for start in range(0, len(submissions), _CHUNK_ROWS)]
    if len(submissions) < _WORTH_STARTING_WORKERS:
        results = map(work, chunks)
    else:
        jobs = joblib.parallel.get_active_backend()[1] or -1
        results = joblib.Parallel(jobs, return_as="generator", batch_size=1)(map(joblib.delayed(work), chunks))
    for chunk, result in zip(chunks, results, strict=True):
        advance(len(chunk))
        yield result
