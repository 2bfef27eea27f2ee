"""What a run found, as frozen plain data. Scores are shares between 0 and 1.

metrics.json mirrors these types and must open in every later release: never rename or remove a field, and give a new
one a default.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from misstep.pipelines.evaluation.published import PublishedChecks, PublishedScore

ENOUGH_ROWS = 15
"""A class is common if so many of the scored rows are labelled with it. `common_macro_f1` is over those classes."""
MACRO_F1, COMMON_MACRO_F1, ACCURACY = "Macro F1", "Macro F1 of common classes", "Accuracy"
WEIGHED_FINDINGS = "weighed findings, no trees"


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. There is no interval when there is only one unit to resample."""

    value: float
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class ClassScores:
    """Precision is None for a class never predicted, recall for one that never occurs, and F1 when both are.

    `holds` names the classes of the finest level that are part of this one.
    """

    name: str
    precision: float | None
    recall: float | None
    f1: float | None
    support: int
    holds: tuple[str, ...] = ()


@dataclass(frozen=True)
class LevelScores:
    """One level of the taxonomy. In `confusion`, rows are true and columns predicted, in the order of `classes`."""

    level: str
    title: str
    accuracy: Estimate
    macro_f1: Estimate
    weighted_f1: float
    classes: tuple[ClassScores, ...]
    confusion: tuple[tuple[int, ...], ...]
    common_macro_f1: Estimate | None = None

    @property
    def common_classes(self) -> int:
        return sum(scores.support >= ENOUGH_ROWS for scores in self.classes)


@dataclass(frozen=True)
class Overprediction:
    """The share of each other class that was called Logic Error, and the mean of those shares."""

    mean: Estimate
    by_class: Mapping[str, float]


@dataclass(frozen=True)
class Band:
    """The predictions whose confidence, or entropy, lies between two bounds."""

    low: float
    high: float
    rows: int
    mean: float
    accuracy: float


@dataclass(frozen=True)
class Coverage:
    """The share of rows answered with at least this confidence, and the accuracy on them."""

    threshold: float
    coverage: float
    accuracy: float


@dataclass(frozen=True)
class ConfidenceScores:
    """`sure` is what the model's own threshold keeps; under cross-validation its threshold is the folds' mean."""

    calibration_error: float
    by_confidence: tuple[Band, ...]
    by_entropy: tuple[Band, ...]
    coverage: tuple[Coverage, ...]
    sure: Coverage | None = None


@dataclass(frozen=True)
class SetScores:
    """One way of naming all of a program's errors, on some of the rows whose errors are all known.

    By the rules of PyMETA's authors, `macro_f1` is over the classes in the true sets, and `contains` is a macro F1 in
    which a row is right if its single label is in the predicted set. Where `authors_rules` is False, as in the files of
    earlier releases, `macro_f1` is over the predicted classes too, and `contains` is what `contains_share` now is.
    """

    method: str
    programs: str
    rows: int
    exact_match: Estimate
    sample_f1: float
    micro_f1: float
    macro_f1: float
    contains: float
    false_logic_error: float | None
    contains_share: float | None = None
    authors_rules: bool = False


@dataclass(frozen=True)
class WithinSet:
    """How often the single prediction is one of a program's known errors, and its mean entropy where it is and is not.

    `disagreeing` counts the predictions that differ from the single label, and `disagreeing_share` is among those.
    """

    rows: int
    share: Estimate
    disagreeing: int
    disagreeing_share: float | None
    entropy_inside: float | None
    entropy_outside: float | None


@dataclass(frozen=True)
class Quoted:
    """What a reviewer needs to tell whether the model or the label is wrong. What is not known is empty.

    `line`, `given`, `expected` and `got` belong to `reason`. That is the model's own, unless it is `overruled`: a
    finding that the model did not follow. For a model that runs nothing, they may belong to `dry_run`, which says what
    a run found. `statement` is HTML that is safe to show.
    """

    code: str
    statement: str = ""
    judge_output: str = ""
    reason: str = ""
    overruled: bool = False
    line: int | None = None
    given: str = ""
    expected: str | None = None
    got: str | None = None
    dry_run: str = ""


@dataclass(frozen=True)
class Misclassification:
    id: str
    problem: str
    label: str
    predicted: str
    confidence: float | None
    quoted: Quoted | None = None
    """Shown on the page, and left out of metrics.json."""


@dataclass(frozen=True)
class PartScores:
    """The rows of one problem or lesson. `commonest` is the label and the prediction of its commonest confusion."""

    name: str
    rows: int
    wrong: int
    accuracy: float
    commonest: tuple[str, str] | None
    commonest_rows: int


@dataclass(frozen=True)
class QuickFit:
    """A side experiment's scores at the finest level. `gain` is in macro F1, over the step that it builds on.

    `family` is the one that a step of the ablation adds.
    """

    name: str
    rows: int
    accuracy: Estimate
    macro_f1: Estimate
    gain: float | None = None
    common_macro_f1: Estimate | None = None
    family: str = ""


@dataclass(frozen=True)
class FitSettings:
    """XGBoost's settings for one fold's model or the saved one, and the rounds that early stopping kept by level."""

    name: str
    values: Mapping[str, int | float]
    rounds: Mapping[str, int]
    rebalancing: str
    tuned: bool


@dataclass(frozen=True)
class Spread:
    """The same split trained with several seeds. The mean and the sample standard deviation are by measure."""

    seeds: tuple[QuickFit, ...]
    mean: Mapping[str, float]
    deviation: Mapping[str, float]


@dataclass(frozen=True)
class ModelResults:
    """One model's scores, coarsest level first. `evidence` is None for predictions that do not name theirs."""

    name: str
    evidence: str | None
    levels: tuple[LevelScores, ...]
    overprediction: Overprediction | None = None
    confidence: ConfidenceScores | None = None
    mistakes: tuple[Misclassification, ...] = ()
    by_source: tuple[QuickFit, ...] = ()
    error_sets: tuple[SetScores, ...] = ()
    importances: Mapping[str, float] = field(default_factory=dict)
    rebalancing: str | None = None
    unreadable: int = 0
    """The answers that named no class. They count as wrong, and are in no confusion matrix."""
    folds: tuple[QuickFit, ...] = ()
    spread: Spread | None = None
    settings: tuple[FitSettings, ...] = ()
    within_set: WithinSet | None = None
    by_problem: tuple[PartScores, ...] = ()
    by_lesson: tuple[PartScores, ...] = ()
    """These two are sorted by accuracy, worst first."""

    @property
    def finest(self) -> LevelScores:
        return self.levels[-1]

    @property
    def reads_the_answer(self) -> bool:
        return self.evidence == "judged"


@dataclass(frozen=True)
class Difference:
    """`model` minus `other` on the same rows, with a paired interval; `clear` if that interval leaves out zero."""

    model: str
    other: str
    measure: str
    difference: Estimate
    clear: bool


@dataclass(frozen=True)
class Comparator:
    """A simpler method's scores, and how far `model` is ahead of it on the same rows."""

    model: str
    description: str
    scores: QuickFit
    differences: tuple[Difference, ...]


@dataclass(frozen=True)
class Ablation:
    """Two trivial baselines, then one feature family added at a time. `sample` says on which rows.

    `left_out` sets one evidence's families beside the same without each one, after which the scores are named.
    """

    sample: str
    steps: tuple[QuickFit, ...]
    left_out: tuple[Comparator, ...] = ()


@dataclass(frozen=True)
class Overlap:
    """How many distinct things of a kind were held out, how many are in training too, and the share of rows hit."""

    kind: str
    held_out: int
    on_both_sides: int
    share_of_rows: float


@dataclass(frozen=True)
class SplitGap:
    """The same recipe under both splits. `gap` is the macro F1 that the random one adds."""

    name: str
    grouped: QuickFit
    random: QuickFit
    gap: float


@dataclass(frozen=True)
class Leakage:
    overlaps: tuple[Overlap, ...]
    sample: str
    gaps: tuple[SplitGap, ...]


@dataclass(frozen=True)
class DataSummary:
    """`problems` counts ids, and `problem_groups` what is left once variants are joined. Zero means not known."""

    name: str
    taxonomy: str
    synthetic: bool
    rows: int
    classes: Mapping[str, int]
    problems: int = 0
    problem_groups: int = 0
    students: int = 0
    skipped: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    release: str | None = None
    data_hash: str = ""


@dataclass(frozen=True)
class SplitSummary:
    """`resampled` names the units that intervals resample, and `units` counts those among the scored rows."""

    kind: str
    description: str
    scored_rows: int
    resampled: str
    units: int
    folds: int = 1
    saved_models: str = ""
    error_sets: str = ""


@dataclass(frozen=True)
class RunSummary:
    """`engine` is what ran programs, or "none". `judging_python` ran them or, with no engine, compiled them.

    `prediction_milliseconds` has each model's median time for one program, once the model knows its exercise.
    """

    command: str
    seed: int
    hardware: str
    versions: Mapping[str, str]
    seconds: Mapping[str, float]
    engine: str = ""
    judging_python: str = ""
    prediction_milliseconds: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class ResultTable:
    """Whole numbers are shown as counts, and other numbers as percentages."""

    caption: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | int | float | None, ...], ...]


@dataclass(frozen=True)
class Section:
    """A further section of the report, for figures that need no template of their own."""

    title: str
    text: str
    tables: tuple[ResultTable, ...] = ()


@dataclass(frozen=True)
class Results:
    """Everything in a report. `cautions` are the run's own doubts about its figures."""

    data: DataSummary
    split: SplitSummary
    run: RunSummary
    models: tuple[ModelResults, ...]
    cautions: tuple[str, ...] = ()
    differences: tuple[Difference, ...] = ()
    ablation: Ablation | None = None
    leakage: Leakage | None = None
    published: tuple[PublishedScore, ...] = ()
    sections: tuple[Section, ...] = ()
    comparators: tuple[Comparator, ...] = ()
    published_checks: PublishedChecks | None = None
