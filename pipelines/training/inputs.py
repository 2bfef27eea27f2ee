"""The forms in which the Python API takes programs and labels."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from misstep.features.families.base import Family
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Submission
from misstep.pipelines.data.dataset import COLUMNS, Dataset
from misstep.pipelines.data.labels import say_only_error
from misstep.pipelines.model.arrays import Floats, Ids
from misstep.pipelines.model.predictor import checked_submissions
from misstep.pipelines.model.taxonomy import Taxonomy
from misstep.pipelines.training.measured import Measured, measure_for_training


def as_submissions(
    programs: Iterable[str | Submission] | pd.DataFrame | Dataset, evidence: str | None = None
) -> list[Submission]:
    if isinstance(programs, pd.DataFrame | Dataset):
        programs = _as_dataset(programs).submissions()
    return checked_submissions(programs, evidence)


def measured_with_groups(
    programs: Iterable[str | Submission] | pd.DataFrame | Dataset | Measured,
    groups: ArrayLike | None,
    families: Sequence[Family],
    evidence: str,
    label_count: int,
) -> tuple[Measured, Ids]:
    """The programs measured for training, and the number of each one's group."""
    if not isinstance(programs, Measured | Dataset | pd.DataFrame):
        programs = as_submissions(programs)
    given = np.asarray(default_groups(programs) if groups is None else groups)
    rows = programs if isinstance(programs, Measured) else as_submissions(programs, evidence)
    if not len(rows) == label_count == len(given):
        raise InputError(f"{len(rows)} programs, {label_count} labels and {len(given)} groups do not line up.")
    if not isinstance(rows, Measured):
        rows = measure_for_training(rows, families, isinstance(programs, Dataset) and programs.synthetic)
    return rows, pd.factorize(given, use_na_sentinel=False)[0]


def default_groups(programs: Sequence[Submission] | pd.DataFrame | Dataset | Measured) -> Ids:
    from misstep.pipelines.splits import validation_groups  # prediction never needs it

    if isinstance(programs, Measured):
        raise InputError("Measured rows no longer know their problems; pass `groups`.")
    if not isinstance(programs, pd.DataFrame | Dataset):
        rows = [(s.code, s.exercise.statement, s.exercise.reference, s.student) for s in programs]
        frame = pd.DataFrame(rows, columns=["code", "statement", "reference", "student"])
        programs = Dataset("programs", frame.reindex(columns=COLUMNS, fill_value=""))
    return validation_groups(_as_dataset(programs))


def leaf_ids(labels: ArrayLike, taxonomy: Taxonomy, at_least: int = 2) -> Ids:
    positions, spellings = pd.factorize(np.asarray(labels, dtype=object), use_na_sentinel=False)
    if say_only_error(map(str, spellings)):
        raise InputError("The labels say only whether there is an error, not which; make labels with `misstep label`.")
    ids = []
    for spelling in spellings:
        leaf = taxonomy.find(str(spelling))
        if leaf is None:
            raise InputError(f"The label {spelling!r} is unknown; use one of {', '.join(taxonomy.leaves)}.")
        ids.append(taxonomy.leaves.index(leaf))
    if len(set(ids)) < at_least:
        raise InputError(f"The labels hold {len(set(ids))} class; give rows of at least {at_least}.")
    return np.array(ids, dtype=np.intp)[positions]


def class_numbers(labels: ArrayLike) -> Ids:
    numbers = np.asarray(labels, dtype=np.intp)
    if len(np.unique(numbers)) < 2:
        raise InputError("The labels hold 1 class; give rows of at least 2.")
    return numbers


def row_weights(sample_weight: ArrayLike | None, leaves: Ids) -> Floats:
    """Scaled so that the rows that count at all have a mean of 1, as XGBoost's limits are in rows' weights."""
    if sample_weight is None:
        return np.ones(len(leaves))
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape != leaves.shape or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"sample_weight needs a number of 0 or more for each of the {len(leaves)} labels.")
    if len(np.unique(leaves[weights > 0])) < 2:
        raise InputError("sample_weight leaves fewer than 2 classes; give rows of more classes a weight above 0.")
    return weights / float(weights[weights > 0].mean())


def leaf_sizes(class_prior: Mapping[str, float] | None, taxonomy: Taxonomy) -> list[float] | None:
    if class_prior is None:
        return None
    if set(class_prior) != set(taxonomy.leaves) or min(class_prior.values()) <= 0:
        raise InputError(f"class_prior needs a number above 0 for each of {', '.join(taxonomy.leaves)}.")
    return [float(class_prior[leaf]) for leaf in taxonomy.leaves]


def _as_dataset(table: pd.DataFrame | Dataset) -> Dataset:
    if isinstance(table, Dataset):
        return table
    from misstep.pipelines.data.load import from_frame  # the readers are slow to import

    return from_frame(table)
