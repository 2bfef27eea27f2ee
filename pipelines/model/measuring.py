"""Measures programs with several feature families."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from misstep.features.causes.measurement import Measurement
from misstep.features.families.base import Family
from misstep.features.families.counts import Counts, CountsBuilder
from misstep.features.program.program import MEASURED_TOGETHER
from misstep.features.program.submission import Submission
from misstep.pipelines.model.families import is_built_in, require_runnable
from misstep.pipelines.support import progress
from misstep.pipelines.support.own_faults import STOP_VARIABLE, failure_note
from misstep.pipelines.support.workers import CHUNK_ROWS, by_exercise, map_chunks

Values = Mapping[str, float]
CountsByFamily = Mapping[str, Counts]
MeasureChunk = Callable[[Sequence[Submission]], list[dict[str, Values]]]

# A chunk reports its failures under this key, as if they were one more family's numbers.
_FAILURES = "misstep failed"


def _measure_one(family: Family, submission: Submission, only_columns: bool) -> Values:
    """No program may stop a batch. A fault in a user's own extractor is theirs to see, so it is raised."""
    try:
        return family.measure_columns(submission) if only_columns else family.measure(submission)
    except Exception as error:
        if not is_built_in(family):
            raise
        note = failure_note(error, f"its {family.family} features")
        return Measurement({}, facts={"failed": note, "gap": note})


def has_failed(values: Values) -> bool:
    return isinstance(values, Measurement) and bool(values.facts.get("failed"))


def measure_rows(
    submissions: Sequence[Submission],
    families: Sequence[Family],
    *,
    only_columns: bool = False,
    known: Mapping[str, Mapping[Submission, Values]] = {},
) -> list[dict[str, Values]]:
    """Each submission's numbers by family, measured in this process unless they are `known` already.

    `only_columns` needs trained families.
    """
    require_runnable(families)
    measured: dict[Submission, dict[str, Values]] = {submission: {} for submission in submissions}
    distinct = list(measured)
    # A family that measures several programs in a row stays in the processor's cache, which saves a third of the time.
    for start in range(0, len(distinct), MEASURED_TOGETHER):
        block = {submission: measured[submission] for submission in distinct[start : start + MEASURED_TOGETHER]}
        for family in families:
            is_brief = only_columns and is_built_in(family)  # a user's own may have changed `measure`
            had = known.get(family.family, {})
            for one, row in block.items():
                row[family.family] = had[one] if one in had else _measure_one(family, one, is_brief)
    return [measured[submission] for submission in submissions]


def pack_rows(rows: Sequence[Mapping[str, Values]], families: Sequence[Family]) -> CountsByFamily:
    return {family.family: Counts.pack(row[family.family] for row in rows) for family in families}


def measure(submissions: Sequence[Submission], families: Sequence[Family]) -> CountsByFamily:
    """Each family's numbers, measured on every core if there are many submissions."""
    with progress.task("Measuring programs", len(submissions)) as advance:
        return measure_in_chunks(partial(measure_rows, families=families), submissions, families, advance)


def measure_in_chunks(
    measure_chunk: MeasureChunk,
    submissions: Sequence[Submission],
    families: Sequence[Family],
    advance: Callable[[int], None],
) -> CountsByFamily:
    """Joins what `measure_chunk` gives for each chunk, with the rows in the order of `submissions`.

    Packed numbers cannot say that misstep failed on a row, so such rows are counted in one warning.
    """
    work = partial(_packed_chunk, measure_chunk, families)
    if len(submissions) <= CHUNK_ROWS:
        [measured] = map_chunks(work, submissions, advance) if submissions else [work([])]
    else:
        order = by_exercise(submissions)
        builders: dict[str, CountsBuilder] = {}
        for part in map_chunks(work, [submissions[row] for row in order], advance):
            for name, counts in part.items():
                builders.setdefault(name, CountsBuilder()).add(counts)
        original_order = np.argsort(order)
        measured = {name: builders.pop(name).finish().take(original_order) for name in list(builders)}
    if (failures := measured.pop(_FAILURES)).names:
        count = f"{len(set(failures.row_of_each_value())):,} of {len(submissions):,} programs"
        warnings.warn(
            f"misstep failed on {count}, and left their {' and '.join(failures.names)} features blank; "
            f"set {STOP_VARIABLE}=1 to see why.",
            stacklevel=2,
        )
    return measured


def _packed_chunk(
    measure_chunk: MeasureChunk, families: Sequence[Family], submissions: Sequence[Submission]
) -> dict[str, Counts]:
    rows = measure_chunk(submissions)
    failures = Counts.pack({name: 1 for name, values in row.items() if has_failed(values)} for row in rows)
    return {**pack_rows(rows, families), _FAILURES: failures}
