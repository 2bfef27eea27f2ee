"""Submissions measured once, so that many models can be fitted and scored on them."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from misstep.features.families.base import Family
from misstep.features.families.counts import Counts
from misstep.features.families.dry_run import DryRun
from misstep.features.families.flow import Flow
from misstep.features.families.neighbours import Neighbours
from misstep.features.program.submission import Exercise, Submission
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.model.families import (
    BUILT_IN,
    family_names,
    is_built_in,
    require_engines,
    require_runnable,
)
from misstep.pipelines.model.measuring import (
    CountsByFamily,
    Values,
    has_failed,
    measure,
    measure_in_chunks,
    measure_rows,
)
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.training.cache import FeatureCache
from misstep.pipelines.training.provenance import hash_of_dataset

_CACHED = frozenset({Flow.family, DryRun.family})  # these cost more to measure than to look up
_COPIES_OF_EACH_KIND = 700
_SYNTHETIC_COPIES_OF_EACH_KIND = 2_500  # the built-in models meet programs with no exercise all the time
_LARGEST_SHARE_COPIED = 0.2
_CRC32_VALUES = 2**32


@dataclass(frozen=True)
class Measured:
    """Each family's numbers for some rows.

    `copies` are some of those rows measured again with part of their exercise withheld, and `originals` says which.
    Training on them teaches a model to cope when examples or references are absent; scoring ignores them.
    """

    submissions: Sequence[Submission]
    families: Mapping[str, Counts]
    copies: Mapping[str, Counts] = field(default_factory=dict)
    originals: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    without_exercise: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, dtype=bool))
    """Which copies have no exercise at all."""
    synthetic: bool = False
    data_hash: str = ""
    """That of the whole data set, of which these rows may be a part."""

    def __len__(self) -> int:
        return len(next(iter(self.families.values())))

    def take(self, rows: ArrayLike) -> "Measured":
        numbers = np.arange(len(self))[np.asarray(rows)]
        new_number = np.full(len(self), -1)
        new_number[numbers] = np.arange(len(numbers))
        copied = np.flatnonzero(new_number[self.originals] >= 0)
        return Measured(
            [self.submissions[number] for number in numbers.tolist()],
            {family: counts.take(numbers) for family, counts in self.families.items()},
            {family: counts.take(copied) for family, counts in self.copies.items()},
            new_number[self.originals[copied]],
            self.without_exercise[copied],
            self.synthetic,
            self.data_hash,
        )

    def with_copies(self, family: str) -> Counts:
        return Counts.stack([self.families[family], self.copies[family]]) if self.copies else self.families[family]


def measure_dataset(
    dataset: Dataset, evidences: Sequence[Evidence], engine: EngineChoice = DEFAULT_ENGINE, own: Sequence[Family] = ()
) -> Measured:
    """Every family that these kinds of evidence use, and the user's `own`, ready for training."""
    names = dict.fromkeys(name for evidence in evidences for name in family_names(evidence, dataset.taxonomy))
    families = [BUILT_IN[name]().with_run_time_settings(engine=engine) for name in names]
    measured = measure_for_training(dataset.submissions(), [*families, *own], dataset.synthetic)
    return replace(measured, data_hash=hash_of_dataset(dataset))


def measure_for_training(
    submissions: Sequence[Submission], families: Sequence[Family], synthetic: bool = False
) -> Measured:
    """The submissions and their copies, measured on every core and through the feature cache."""
    require_engines(families)
    for cache in _caches(families).values():
        cache.drop_other_versions()
    copies = _with_less_context(submissions, synthetic)
    measure_chunk = partial(_measure_through_cache, families=families)
    with progress.task("Measuring programs", len(submissions) + len(copies)) as advance:
        measured = measure_in_chunks(measure_chunk, submissions, families, advance)
        copied = dict(measure_in_chunks(measure_chunk, list(copies.values()), families, advance))
    if Neighbours.family in copied:  # blank, or each copy would be remembered beside its original
        copied[Neighbours.family] = Counts.pack({} for _ in copies)
    return Measured(
        submissions,
        measured,
        copied,
        np.array(list(copies), dtype=np.intp),
        np.array([copy.exercise == Exercise() for copy in copies.values()], dtype=bool),
        synthetic,
    )


def measured_shares(
    predictor: Predictor, programs: Measured | Sequence[Submission]
) -> Iterator[tuple[Predictor, list[int], CountsByFamily]]:
    """Each model that has rows to answer for, with their positions and numbers. Only what is lacking is measured."""
    submissions = programs.submissions if isinstance(programs, Measured) else programs
    for model, rows in predictor.share_out(submissions):
        had = programs.take(np.array(rows, dtype=np.intp)).families if isinstance(programs, Measured) else {}
        lacking = [family for family in model.families if family.family not in had]
        new = measure([submissions[row] for row in rows], lacking) if lacking else {}
        yield model, rows, {**had, **new}


def _caches(families: Sequence[Family]) -> dict[str, FeatureCache]:
    return {one.family: FeatureCache(one) for one in families if one.family in _CACHED and is_built_in(one)}


def _measure_through_cache(submissions: Sequence[Submission], families: Sequence[Family]) -> list[dict[str, Values]]:
    require_runnable(families)  # a Dask worker may lack what its client has
    caches = _caches(families)
    known = {name: cache.find(submissions) for name, cache in caches.items()}
    rows = measure_rows(submissions, families, known=known)
    for name, cache in caches.items():
        new = {one: row[name] for one, row in zip(submissions, rows, strict=True) if one not in known[name]}
        cache.keep({one: values for one, values in new.items() if not has_failed(values)})
    return rows


def _with_less_context(submissions: Sequence[Submission], synthetic: bool) -> dict[int, Submission]:
    """Copies of some rows, by row number: with no exercise, with no examples, or with no reference.

    They are drawn from the content, so that the feature cache serves the same copies again. An exercise that keeps its
    reference needs a new search for inputs, so the copies with no examples come from as few exercises as will do.
    """
    wanted = _SYNTHETIC_COPIES_OF_EACH_KIND if synthetic else _COPIES_OF_EACH_KIND
    share = min(_LARGEST_SHARE_COPIED, wanted / max(len(submissions), 1))
    share_with_no_examples = share if synthetic else _LARGEST_SHARE_COPIED
    searched = _some_exercises(submissions, wanted / share_with_no_examples)
    copies = {}
    for number, submission in enumerate(submissions):
        full, draw = submission.exercise, _draw(submission.code)
        if draw < share:
            lesser = Exercise()
        elif draw < share + share_with_no_examples:
            lesser = replace(full, examples=(), prelude="", compare="") if full in searched else full
        elif draw < 2 * share + share_with_no_examples:
            lesser = replace(full, reference="")
        else:
            continue
        if lesser != full:
            copies[number] = replace(submission, exercise=lesser)
    return copies


def _some_exercises(submissions: Sequence[Submission], row_count: float) -> set[Exercise]:
    """Exercises at random, until they have this many rows."""
    sizes, chosen = Counter(submission.exercise for submission in submissions), set()
    for exercise in sorted(sizes, key=lambda one: _draw(one.reference + one.statement)):
        if row_count > 0:
            chosen.add(exercise)
            row_count -= sizes[exercise]
    return chosen


def _draw(text: str) -> float:
    return zlib.crc32(text.encode(errors="replace")) / _CRC32_VALUES
