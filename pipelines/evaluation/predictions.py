"""One model's answers for the scored rows, before any figure is drawn from them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from misstep.features.program.caching import cached_property
from misstep.pipelines.model.taxonomy import Taxonomy

NO_ANSWER = "no answer"
"""Predicted for a row on which another model named no class. It is wrong at every level."""


@dataclass(frozen=True)
class Predictions:
    """`rows` has the text columns id, problem, code, source, label and predicted, and an integer `group`: the unit
    that intervals resample. Where they are known it also has `lesson`, `confidence`, `entropy` and `unsure_below`.
    """

    name: str
    taxonomy: Taxonomy
    rows: pd.DataFrame
    evidence: str | None = None

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        return pd.factorize(self.rows["group"])[0]

    @cached_property
    def correct(self) -> NDArray[np.bool_]:
        return (self.rows["label"] == self.rows["predicted"]).to_numpy(dtype=bool)

    def class_ids(self, column: str, level: str | None = None) -> NDArray[np.intp]:
        """The position among the level's classes of each row's `label`, or of its `predicted` class.

        NO_ANSWER comes after them all.
        """
        ids = dict(zip(self.taxonomy.leaves, self.taxonomy.class_ids(level), strict=True))
        ids[NO_ANSWER] = len(self.taxonomy.classes(level))
        return np.array([ids[leaf] for leaf in self.rows[column].tolist()], dtype=np.intp)

    def confident_mistakes(self) -> pd.DataFrame:
        """The rows that disagree with their label, most confident first where that is known."""
        wrong = self.rows[~self.correct]
        return wrong.sort_values("confidence", ascending=False, kind="stable") if "confidence" in wrong else wrong
