"""The class that a model gives a program, joined to the findings that bear it out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from misstep.features.causes.findings import Finding
from misstep.features.causes.measurement import Facts, Measurement
from misstep.features.engines.engine import Engine
from misstep.features.families.dry_run import DryRun
from misstep.features.program.submission import Submission
from misstep.pipelines.model.arrays import DenseMatrix, Floats
from misstep.pipelines.model.measuring import Values, measure_rows, pack_rows
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import Taxonomy

_MOST_DIRECT_FIRST = {"parse": 0, "learnt tests": 1, "dry run": 2, "snippet run": 2}


@dataclass(frozen=True)
class Classification:
    """A program's likeliest class.

    probabilities: one for each leaf, in the taxonomy's order.
    findings: each with the class that it speaks for, most telling first.
    facts: those of every family's Measurement.
    """

    submission: Submission
    probabilities: Floats
    label: str
    findings: tuple[tuple[str | None, Finding], ...]
    facts: Facts

    @property
    def finding(self) -> Finding | None:
        """The most telling finding that speaks for the label."""
        return next(self.findings_for(self.label), None)

    def findings_for(self, label: str) -> Iterator[Finding]:
        return (finding for leaf, finding in self.findings if leaf == label)

    @property
    def strict_difference(self) -> Finding | None:
        """A difference in output that only a strict grader would mark."""
        return next((finding for _, finding in self.findings if finding.strict), None)

    @property
    def failure_seen(self) -> Finding | None:
        """A run that failed, whatever the label. A crash comes before a difference."""
        seen = [finding for _, finding in self.findings if finding.case and not finding.strict]
        return min(seen, key=lambda finding: not finding.exception, default=None)


def dry_run_engine(model: Predictor) -> Engine | None:
    return next((family.engine.engine() for family in model.families if isinstance(family, DryRun)), None)


def classify(model: Predictor, submissions: Sequence[Submission]) -> list[Classification]:
    """One Classification for each submission, worked out in this process."""
    return model.map_shares(lambda own, share: classify_with_features(own, share)[0], submissions)


def classify_with_features(
    model: Predictor, submissions: Sequence[Submission]
) -> tuple[list[Classification], DenseMatrix]:
    """The classifications, and the feature matrix from which the model made them."""
    rows = measure_rows(submissions, model.families, only_columns=True)
    matrix = model.feature_matrix(pack_rows(rows, model.families))
    probabilities = model.hierarchy.probabilities(matrix, model.taxonomy)
    parts = zip(submissions, probabilities, rows, strict=True)
    return [_classification(*part, model.taxonomy) for part in parts], matrix


def _classification(
    submission: Submission, probabilities: Floats, measured: Mapping[str, Values], taxonomy: Taxonomy
) -> Classification:
    findings: list[tuple[str | None, Finding]] = []
    facts: dict[str, str | None] = {}
    for family in sorted(measured, key=lambda name: _MOST_DIRECT_FIRST.get(name, len(_MOST_DIRECT_FIRST))):
        if isinstance(measurement := measured[family], Measurement):
            findings += [(taxonomy.leaf_of_finding(family, found.exception), found) for found in measurement.findings]
            facts = {name: fact for name, fact in measurement.facts.items() if fact} | facts
    return Classification(submission, probabilities, taxonomy.leaves[probabilities.argmax()], tuple(findings), facts)
