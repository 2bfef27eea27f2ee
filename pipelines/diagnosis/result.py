"""What misstep says about one program."""

from dataclasses import dataclass

from misstep.features.core.submission import Case


@dataclass(frozen=True)
class Diagnosis:
    """label: the first error, a leaf of the model's taxonomy.
    confidence, entropy: the label's calibrated probability, and the entropy over all leaves in nats.
    unsure: the confidence is under the model's threshold, or the program is too large to analyse.
    line, reason: where and why; the line is None for a statistical guess, and both are None for a correct program.
    errors: every error expected, in the order in which a student would meet them.
    cause: a short name for the kind of fault, for grouping; None without a finding.
    case, actual: an input that shows the fault, with the output expected, and what the program printed.
    """

    label: str
    confidence: float
    entropy: float
    unsure: bool
    line: int | None
    reason: str | None
    errors: tuple[str, ...]
    cause: str | None = None
    case: Case | None = None
    actual: str | None = None
