"""What the reference and passing programs do on a problem's tests, which tells a faulty question from a hard one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from misstep.features.judging.verdict import Verdict
from misstep.features.program.program import parse
from misstep.features.program.submission import comparable_output
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.overview.assessments import Assessment, shown_failure
from misstep.pipelines.overview.results import Basis

_PASSING_PROGRAMS_RUN = 3


@dataclass(frozen=True)
class Witnesses:
    """reference: the verdict on a problem's reference.
    wrong_outputs: by the number of a test and a wrong output on it, who gives that though they should be right.
    """

    reference: Verdict = field(default_factory=Verdict)
    wrong_outputs: Mapping[tuple[int | None, str], str] = field(default_factory=dict)


def witnesses_of(dataset: Dataset, assessments: Sequence[Assessment], labeller: Labeller) -> dict[str, Witnesses]:
    """By problem, for those that some program fails."""
    rows = list(zip(dataset.column("problem"), dataset.column("code"), assessments, strict=True))
    passing: dict[str, dict[str, None]] = {key: {} for key, _, one in rows if one.fault and key in dataset.problems}
    for key, code, one in rows:
        if key in passing and one.passed and one.basis is Basis.RECORDED:
            passing[key][code] = None
    return {key: _witnesses(dataset.problems[key], list(codes), labeller) for key, codes in passing.items()}


def _witnesses(problem: Problem, passing: list[str], labeller: Labeller) -> Witnesses:
    tests, reference = labeller.tests_of(problem)
    reference = reference or Verdict()
    verdicts = labeller.verdicts((code, tests) for code in passing[:_PASSING_PROGRAMS_RUN])
    judged = [("a program recorded as passing", passing[position], verdict) for position, verdict in verdicts]
    wrong_outputs = {}
    for who, code, verdict in (*judged, ("the reference", problem.exercise.reference, reference)):
        if (finding := shown_failure(verdict, parse(code))) and finding.actual is not None:
            wrong_outputs[verdict.failed_test, comparable_output(finding.actual)] = who
    return Witnesses(reference, wrong_outputs)
