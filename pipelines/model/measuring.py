"""Measures programs with several feature families."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from misstep.features.families.base import Family
from misstep.features.families.counts import Counts, CountsBuilder
from misstep.features.program.program import MEASURED_TOGETHER
from misstep.features.program.submission import Submission
from misstep.pipelines.model.families import is_built_in, require_runnable
from misstep.pipelines.support import progress
from misstep.pipelines.support.workers import CHUNK_ROWS, by_exercise, map_chunks

Values = Mapping[str, float]
CountsByFamily = Mapping[str, Counts]

FAILED: Values = {}
"""Stands for the numbers of a program on which a built-in family failed."""


def measure_one(family: Family, submission: Submission, only_columns: bool = False) -> Values:
    """No program may stop a batch. A fault in a user's own extractor is theirs to see, so it is raised."""
    try:
        return family.measure_columns(submission) if only_columns else family.measure(submission)
    except Exception as error:
        if not is_built_in(family):
            raise
        warnings.warn(f"The {family.family} features of a program were left blank: {error!r:.200}", stacklevel=1)
        return FAILED


def measure_rows(
    submissions: Sequence[Submission], families: Sequence[Family], *, only_columns: bool = False
) -> list[dict[str, Values]]:
    """Each submission's numbers by family, measured in this process. `only_columns` needs trained families."""
    require_runnable(families)
    measured: dict[Submission, dict[str, Values]] = {submission: {} for submission in submissions}
    distinct = list(measured)
    # A family that measures several programs in a row stays in the processor's cache, which saves a third of the time.
    for start in range(0, len(distinct), MEASURED_TOGETHER):
        block = {submission: measured[submission] for submission in distinct[start : start + MEASURED_TOGETHER]}
        for family in families:
            is_brief = only_columns and is_built_in(family)  # a user's own may have changed `measure`
            for submission, row in block.items():
                row[family.family] = measure_one(family, submission, is_brief)
    return [measured[submission] for submission in submissions]


def pack_rows(rows: Sequence[Mapping[str, Values]], families: Sequence[Family]) -> CountsByFamily:
    return {family.family: Counts.pack(row[family.family] for row in rows) for family in families}


def measure(submissions: Sequence[Submission], families: Sequence[Family]) -> CountsByFamily:
    """Each family's numbers, measured on every core if there are many submissions."""
    with progress.task("Measuring programs", len(submissions)) as advance:
        return measure_in_chunks(partial(_measure_chunk, families=families), submissions, advance)


def measure_in_chunks(
    measure_chunk: Callable[[Sequence[Submission]], CountsByFamily],
    submissions: Sequence[Submission],
    advance: Callable[[int], None],
) -> CountsByFamily:
    """Joins what `measure_chunk` gives for each chunk, with the rows in the order of `submissions`."""
    if not submissions:
        return measure_chunk([])
    if len(submissions) <= CHUNK_ROWS:
        [only] = map_chunks(measure_chunk, submissions, advance)
        return only
    order = by_exercise(submissions)
    builders: dict[str, CountsBuilder] = {}
    for part in map_chunks(measure_chunk, [submissions[row] for row in order], advance):
        for name, counts in part.items():
            builders.setdefault(name, CountsBuilder()).add(counts)
    original_order = np.argsort(order)
    return {name: builders.pop(name).finish().take(original_order) for name in list(builders)}


def _measure_chunk(submissions: Sequence[Submission], families: Sequence[Family]) -> CountsByFamily:
    return pack_rows(measure_rows(submissions, families), families)
