"""A trained model, as much of it as predicting needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from misstep.features.families.base import Family
from misstep.features.families.learnt_tests import LearntTests
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Submission
from misstep.pipelines.model.arrays import DenseMatrix, Floats
from misstep.pipelines.model.hierarchy import Hierarchy
from misstep.pipelines.model.measuring import CountsByFamily
from misstep.pipelines.model.prior import vote_columns, vote_names
from misstep.pipelines.model.taxonomy import Evidence, Taxonomy

Result = TypeVar("Result")

HIGHEST_THRESHOLD = 0.8
_MOST_DENSE_ROWS = 4_096


@dataclass(frozen=True)
class Predictor:
    """Turns what its families measured into a probability for each leaf of its taxonomy.

    `for_known_problems` is a second model, for the problems whose tests were learnt. Its last family runs them.
    """

    evidence: str
    taxonomy: Taxonomy
    families: Sequence[Family]
    hierarchy: Hierarchy
    provenance: dict[str, Any]
    for_known_problems: "Predictor | None" = None

    @property
    def synthetic(self) -> bool:
        """Whether it learnt from a made-up corpus, and so cannot know how strictly a real course grades."""
        return bool(self.provenance.get("synthetic"))

    @property
    def unsure_below(self) -> float:
        """Synthetic rows flatter a model when it is validated, so it then takes the highest threshold."""
        return max(self.hierarchy.unsure_below, HIGHEST_THRESHOLD) if self.synthetic else self.hierarchy.unsure_below

    @property
    def has_learnt_tests(self) -> bool:
        return isinstance(self.families[-1], LearntTests)

    def with_run_time_settings(self, **settings: object) -> "Predictor":
        """The same model, with each setting given to the families that have it."""
        families = [family.with_run_time_settings(**settings) for family in self.families]
        second = self.for_known_problems and self.for_known_problems.with_run_time_settings(**settings)
        return replace(self, families=families, for_known_problems=second)

    def share_out(self, submissions: Sequence[Submission]) -> list[tuple["Predictor", list[int]]]:
        """Each model that has rows to answer for, with their positions. Neither has a second model of its own."""
        if (second := self.for_known_problems) is None:
            return [(self, list(range(len(submissions))))]
        learnt = second.families[-1]
        assert isinstance(learnt, LearntTests)
        shares: tuple[list[int], list[int]] = ([], [])
        for row, submission in enumerate(submissions):
            shares[learnt.tests_for(submission.exercise) is not None].append(row)
        models = (replace(self, for_known_problems=None), second)
        return [(model, rows) for model, rows in zip(models, shares, strict=True) if rows]

    def map_shares(
        self, work: Callable[["Predictor", list[Submission]], Iterable[Result]], submissions: Sequence[Submission]
    ) -> list[Result]:
        """A result for each submission, in order, from `work` with the model that answers for it."""
        results: dict[int, Result] = {}
        for model, rows in self.share_out(submissions):
            results.update(zip(rows, work(model, [submissions[row] for row in rows]), strict=True))
        return [results[row] for row in range(len(submissions))]

    def submissions(self, programs: Iterable[str | Submission]) -> list[Submission]:
        return checked_submissions(programs, self.evidence)

    def feature_names(self) -> NDArray[np.object_]:
        votes = np.array(vote_names(self.hierarchy.prior.kinds, self.taxonomy), dtype=object)
        return np.concatenate([*(family.get_feature_names_out() for family in self.families), votes])

    def feature_matrix(self, measured: CountsByFamily) -> DenseMatrix:
        """A column for each of `feature_names`."""
        blocks = [family.model_columns(measured[family.family]) for family in self.families]
        votes = vote_columns(measured, self.hierarchy.prior.kinds, self.taxonomy)
        column_count = sum(len(block.names) for block in blocks) + votes.shape[1]
        matrix = np.full((len(votes), column_count), np.nan, dtype=np.float32)
        start = 0
        for block in blocks:
            matrix[block.row_of_each_value(), start + block.columns] = block.values
            start += len(block.names)
        matrix[:, start:][votes] = 1
        return matrix

    def probabilities(self, measured: CountsByFamily) -> Floats:
        """A column for each leaf, in the taxonomy's order."""
        row_count = len(measured[self.families[0].family])
        if row_count <= _MOST_DENSE_ROWS:
            return self.hierarchy.probabilities(self.feature_matrix(measured), self.taxonomy)
        parts = []
        for start in range(0, row_count, _MOST_DENSE_ROWS):
            rows = np.arange(start, min(start + _MOST_DENSE_ROWS, row_count))
            parts.append(self.probabilities({name: counts.take(rows) for name, counts in measured.items()}))
        return np.concatenate(parts)


def checked_submissions(programs: Iterable[str | Submission], evidence: str | None = None) -> list[Submission]:
    """The programs as Submissions. Raises InputError unless they hold what this evidence needs."""
    if isinstance(programs, str | bytes | Submission):
        raise InputError("Give a list of programs, even for one: predict([code]).")
    if isinstance(programs, Mapping):
        raise InputError("Give a list of programs or a DataFrame, not a dictionary.")
    submissions = [Submission(program) if isinstance(program, str) else program for program in programs]
    for number, submission in enumerate(submissions):
        if not isinstance(submission, Submission):
            raise InputError(f"Program {number} is a {type(submission).__name__}; give its text.")
    if evidence == Evidence.JUDGED and submissions and not any(s.judge_output for s in submissions):
        raise InputError("A judged model needs the judge's output; add a testOutcome column, or use other evidence.")
    return submissions
