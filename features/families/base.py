"""What every feature family derives from. It needs numpy alone, so that predicting starts quickly."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from misstep.features.families.counts import Counts
from misstep.features.program.submission import Submission


class Family:
    """Measures a program as named numbers, and knows which of the names are a model's columns.

    To become a column, a name needs `min_rows` training rows, and the commonest `max_columns` are kept.
    The constructor's parameters are saved with a model.
    """

    family: ClassVar[str] = "custom"
    """The prefix of this family's column names."""

    run_time_settings: ClassVar[tuple[str, ...]] = ()
    """Attributes that are chosen for each run and never saved with a model. The class holds their defaults."""

    sums_: Mapping[str, Sequence[str]] = {}
    """For a model of an earlier release: the names that are measured today, and that each of its columns adds up."""

    def __init__(self, max_columns: int = 400, min_rows: int = 2) -> None:
        self.max_columns = max_columns
        self.min_rows = min_rows

    def measure(self, submission: Submission) -> Mapping[str, float]:
        """Named numbers for one submission; zeros may be left out. It must depend on nothing else."""
        raise NotImplementedError

    def measure_columns(self, submission: Submission) -> Mapping[str, float]:
        """The same once the columns are learnt, but it may leave out other names if that saves time."""
        return self.measure(submission)

    def with_run_time_settings(self, **settings: object) -> Self:
        """A copy with those of the settings that this family has, or itself if it has none."""
        if not self.run_time_settings:
            return self
        changed = copy.copy(self)
        vars(changed).update({name: settings[name] for name in self.run_time_settings if name in settings})
        return changed

    def conditions(self) -> str:
        """What a measurement depends on besides the submission and the code. The feature cache is keyed on it."""
        return ""

    def learn_columns(self, counts: Counts, classes: object = None) -> None:
        """Chooses the columns from the training rows."""
        rows_with = np.bincount(counts.columns, minlength=len(counts.names))
        common = np.flatnonzero(rows_with >= self.min_rows).tolist()
        commonest_first = sorted((-rows_with[column], counts.names[column]) for column in common)
        self._set_columns(sorted(name for _, name in commonest_first[: self.max_columns]))
        self.sums_ = {}

    def to_columns(self, counts: Counts) -> Counts:
        """Measured rows under the columns that were learnt."""
        if self.sums_:
            return counts.add_up({column: self.sums_.get(column, [column]) for column in self.vocabulary_})
        return counts.select(self.vocabulary_)

    def model_columns(self, counts: Counts) -> Counts:
        """What a model sees of these rows. Only a user's extractor with its own `transform` differs from the above."""
        return self.to_columns(counts)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        return np.array([f"{self.family}: {name}" for name in self.vocabulary_], dtype=object)

    def learnt_state(self) -> dict[str, Any]:
        """What was learnt, as plain data for a model file."""
        return {"columns": list(self.vocabulary_)} | ({"sums": self.sums_} if self.sums_ else {})

    def restore(self, state: Mapping[str, Any]) -> Self:
        self._set_columns(state["columns"])
        self.sums_ = state.get("sums", {})
        return self

    def _set_columns(self, names: list[str]) -> None:
        self.vocabulary_ = {name: column for column, name in enumerate(names)}
