"""What the reference and passing programs do on a problem's tests, which tells a faulty question from a hard one."""

from collections.abc import Sequence
from dataclasses import dataclass

from misstep.features.judging.verdict import Verdict
from misstep.features.program.program import parse
from misstep.features.program.submission import comparable_output
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.labelling.judge import Judge
from misstep.pipelines.overview.assessments import Assessment, shown_failure
from misstep.pipelines.overview.results import Basis

_PASSING_PROGRAMS_RUN = 3


@dataclass(frozen=True)
class Witnesses:
    """The verdicts on a problem's reference, and on a few programs that are recorded as passing, with their code."""

    reference: tuple[str, Verdict] = ("", Verdict())
    passing: tuple[tuple[str, Verdict], ...] = ()

    @property
    def reference_passes(self) -> bool:
        return self.reference[1].passed

    def reference_passes_test(self, test: int) -> bool:
        return test in self.reference[1].passed_tests

    def also_giving(self, test: int, output: str) -> str:
        """Who else gives this wrong output: "the reference", "a program recorded as passing", or nobody."""
        if _gives(*self.reference, test, output):
            return "the reference"
        return "a program recorded as passing" if any(_gives(*one, test, output) for one in self.passing) else ""


def witnesses_of(dataset: Dataset, assessments: Sequence[Assessment], judge: Judge) -> dict[str, Witnesses]:
    """By problem, for those that some program fails."""
    rows = list(zip(dataset.column("problem"), dataset.column("code"), assessments, strict=True))
    passing: dict[str, dict[str, None]] = {key: {} for key, _, one in rows if one.fault and key in dataset.problems}
    for key, code, one in rows:
        if key in passing and one.passed and one.basis is Basis.RECORDED:
            passing[key][code] = None
    witnesses = {}
    for key, recorded in passing.items():
        tests, reference = judge.tests_of(problem := dataset.problems[key])
        codes = list(recorded)[:_PASSING_PROGRAMS_RUN]
        verdicts = dict(judge.verdicts((code, tests) for code in codes))
        others = tuple((code, verdicts[position]) for position, code in enumerate(codes))
        witnesses[key] = Witnesses((problem.exercise.reference, reference or Verdict()), others)
    return witnesses


def _gives(code: str, verdict: Verdict, test: int, output: str) -> bool:
    finding = shown_failure(verdict, parse(code)) if verdict.failed_test == test else None
    actual = finding.actual if finding else None
    return actual is not None and comparable_output(actual) == comparable_output(output)
