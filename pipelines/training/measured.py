"""Submissions measured once, so that many models can be fitted and scored on them."""

import warnings
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from misstep.features.core.findings import Finding
from misstep.features.core.measurement import Measurement
from misstep.features.core.submission import Exercise, Submission
from misstep.features.families.base import Extractor
from misstep.features.families.counts import Counts, Pile
from misstep.features.families.neighbours import Neighbours
from misstep.pipelines import progress
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.taxonomy import Evidence
from misstep.pipelines.training.cache import FeatureCache, Values
from misstep.pipelines.training.families import CACHED, default_extractors, is_built_in, require_runnable
from misstep.pipelines.workers import by_exercise, map_chunks

_COPIES_OF_EACH_KIND = 2_500
_LARGEST_SHARE_COPIED = 0.2


@dataclass(frozen=True)
class Measured:
    """Each family's numbers for some rows.

    `copies` are some of those rows measured again with part of their exercise withheld, and `originals` says which.
    Training on them teaches a model to cope when examples or references are absent; scoring ignores them.
    """

    families: Mapping[str, Counts]
    copies: Mapping[str, Counts] = field(default_factory=dict)
    originals: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    bare: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, dtype=bool))
    """Which copies have no exercise at all."""

    def __len__(self) -> int:
        return int(next(iter(self.families.values())).matrix.shape[0])

    def take(self, rows: ArrayLike) -> "Measured":
        numbers = np.arange(len(self))[np.asarray(rows)]
        new_number = np.full(len(self), -1)
        new_number[numbers] = np.arange(len(numbers))
        copied = np.flatnonzero(new_number[self.originals] >= 0)
        return Measured(
            {family: counts.take(numbers) for family, counts in self.families.items()},
            {family: counts.take(copied) for family, counts in self.copies.items()},
            new_number[self.originals[copied]],
            self.bare[copied],
        )

    def with_copies(self, family: str) -> Counts:
        return Counts.stack([self.families[family], self.copies[family]]) if self.copies else self.families[family]


def measure_dataset(dataset: Dataset, evidences: Sequence[Evidence]) -> Measured:
    """Every family that these kinds of evidence use, ready for training."""
    extractors = {e.family: e for evidence in evidences for e in default_extractors(evidence, dataset.taxonomy)}
    return measure_for_training(dataset.submissions(), list(extractors.values()))


def measure_for_training(submissions: Sequence[Submission], extractors: Sequence[Extractor]) -> Measured:
    for family in _cached_families(extractors):
        FeatureCache(family).drop_other_versions()
    copies = _with_less_context(submissions)
    with progress.task("Measuring programs", len(submissions) + len(copies)) as advance:
        families = _measure(submissions, extractors, advance, cached=True)
        copied = _measure(list(copies.values()), extractors, advance, cached=True)
    if Neighbours.family in copied:  # blank, or each copy would be remembered beside its original
        copied[Neighbours.family] = Counts.pack({} for _ in copies)
    return Measured(
        families,
        copied,
        np.array(list(copies), dtype=np.intp),
        np.array([copy.exercise == Exercise() for copy in copies.values()], dtype=bool),
    )


def measure(submissions: Sequence[Submission], extractors: Sequence[Extractor]) -> Measured:
    """On every core, with progress."""
    with progress.task("Measuring programs", len(submissions)) as advance:
        return Measured(_measure(submissions, extractors, advance, cached=False))


def measure_with_findings(
    submissions: Sequence[Submission], extractors: Sequence[Extractor]
) -> tuple[Measured, list[dict[str, tuple[Finding, ...]]]]:
    """In this process, keeping each row's findings by family."""
    require_runnable(extractors)
    rows = [{e.family: _guarded(e, submission) for e in extractors} for submission in submissions]
    findings = [{family: m.findings for family, m in row.items() if isinstance(m, Measurement)} for row in rows]
    return Measured({e.family: Counts.pack(row[e.family] for row in rows) for e in extractors}), findings


def _cached_families(extractors: Sequence[Extractor]) -> list[str]:
    return [e.family for e in extractors if e.family in CACHED and is_built_in(e)]


def _measure(
    submissions: Sequence[Submission], extractors: Sequence[Extractor], advance: Callable[[int], None], cached: bool
) -> dict[str, Counts]:
    require_runnable(extractors)
    order = by_exercise(submissions)
    work = partial(_measure_chunk, extractors=extractors, cached=cached)
    piles = {extractor.family: Pile() for extractor in extractors}
    for part in map_chunks(work, [submissions[number] for number in order], advance):
        for family, counts in part.items():
            piles[family].add(counts)
    restored = np.argsort(order).astype(np.intp)
    return {e.family: piles.pop(e.family).counts().take(restored) for e in extractors}


def _measure_chunk(
    submissions: Sequence[Submission], extractors: Sequence[Extractor], cached: bool
) -> dict[str, Counts]:
    caches = {family: FeatureCache(family) for family in _cached_families(extractors) if cached}
    known = {e.family: caches[e.family].find(submissions) if e.family in caches else {} for e in extractors}
    new: dict[str, dict[Submission, Values]] = {e.family: {} for e in extractors}
    for submission in dict.fromkeys(submissions):  # row by row, so that each program is parsed once
        for extractor in extractors:
            if submission not in known[extractor.family]:
                new[extractor.family][submission] = _guarded(extractor, submission)
    for family, cache in caches.items():
        cache.keep({submission: values for submission, values in new[family].items() if values is not _FAILED})
    return {family: Counts.pack(map((known[family] | new[family]).__getitem__, submissions)) for family in new}


_FAILED: Values = {}


def _guarded(extractor: Extractor, submission: Submission) -> Values:
    """No program may stop a batch. A fault in a user's own extractor is theirs to see, so it is raised."""
    try:
        return extractor.measure(submission)
    except Exception as error:
        if not is_built_in(extractor):
            raise
        warnings.warn(f"The {extractor.family} features of a program were left blank: {error!r:.200}", stacklevel=1)
        return _FAILED


def _with_less_context(submissions: Sequence[Submission]) -> dict[int, Submission]:
    share = min(_LARGEST_SHARE_COPIED, _COPIES_OF_EACH_KIND / max(len(submissions), 1))
    copies = {}
    for number, submission in enumerate(submissions):
        full = submission.exercise
        # Chosen by content, so that the feature cache serves the same copies again.
        kind = int(zlib.crc32(submission.code.encode(errors="replace")) / 2**32 / share)
        if kind < 3:
            lesser = (Exercise(), replace(full, examples=(), prelude=""), replace(full, reference=""))[kind]
            if lesser != full:
                copies[number] = replace(submission, exercise=lesser)
    return copies
