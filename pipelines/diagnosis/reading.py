"""A model's verdict on a program, joined to the finding that bears it out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scipy import sparse

from misstep.features.core.findings import Finding
from misstep.features.core.submission import Submission
from misstep.pipelines.taxonomy import Taxonomy
from misstep.pipelines.training.boosting import Floats
from misstep.pipelines.training.classifier import ErrorClassifier
from misstep.pipelines.training.measured import measure_with_findings

_MOST_DIRECT_FIRST = {"parse": 0, "dry run": 1}


@dataclass(frozen=True)
class Reading:
    submission: Submission
    probabilities: Floats
    label: str
    findings: tuple[tuple[str | None, Finding], ...]
    """Each with the class that it speaks for, most telling first."""

    @property
    def finding(self) -> Finding | None:
        return next((finding for leaf, finding in self.findings if leaf == self.label), None)


def read(model: ErrorClassifier, submissions: Sequence[Submission]) -> tuple[list[Reading], sparse.csr_matrix]:
    """Also gives the feature matrix."""
    measured, findings = measure_with_findings(submissions, model.extractors_)
    matrix = model.feature_matrix(measured)
    probabilities = model.hierarchy_.probabilities(matrix, model.taxonomy)
    readings = [
        Reading(submission, row, model.taxonomy.leaves[row.argmax()], _ranked(found, model.taxonomy))
        for submission, row, found in zip(submissions, probabilities, findings, strict=True)
    ]
    return readings, matrix


def _ranked(by_family: Mapping[str, Sequence[Finding]], taxonomy: Taxonomy) -> tuple[tuple[str | None, Finding], ...]:
    families = sorted(by_family, key=lambda family: _MOST_DIRECT_FIRST.get(family, len(_MOST_DIRECT_FIRST)))
    return tuple((taxonomy.leaf_of_finding(f, found.exception), found) for f in families for found in by_family[f])
