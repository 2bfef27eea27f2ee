"""What a data set knows against a diagnosis, and no model sees: tests that were not run, or a part that is missing."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misstep.features.program.program import parse
from misstep.features.program.submission import Submission
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.diagnosis import reasons
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.diagnosis.result import Diagnosis
from misstep.pipelines.model.taxonomy import Evidence


class Doubt(NamedTuple):
    """`of_errors_too`: the program may lack something that the course supplies, so even an error is in doubt."""

    reason: str
    of_errors_too: bool = False


def doubts_about(dataset: Dataset, submissions: Sequence[Submission], evidence: str) -> list[Doubt | None]:
    """For each row whose exercise seems to check its answers, but could not, why. A judge's output settles that."""
    if evidence == Evidence.JUDGED:
        return [None] * len(submissions)
    references = {submission.exercise.reference for submission in submissions}
    broken = {reference for reference in references if parse(reference).failure}
    doubts: list[Doubt | None] = []
    for key, gap, submission in zip(dataset.column("problem"), dataset.why_unjudged(), submissions, strict=True):
        problem, exercise = dataset.problems.get(key), submission.exercise
        if gap := gap or (problem.unjudged if problem else ""):
            doubts.append(Doubt(f"the course's own tests could not be followed, since {gap}", True))
        elif exercise.reference in broken:
            doubts.append(Doubt("wrong answers may be missed, since the reference does not compile"))
        elif problem and not (exercise.reference or exercise.examples):
            advice = "; `misstep label` runs the tests" if problem.has_tests else ""
            doubts.append(Doubt(f"no answer was checked, since the problem has no reference or example{advice}"))
        elif dataset.problems and not (exercise.reference or exercise.examples):
            doubts.append(Doubt("no answer was checked, since it matches none of the exercises"))
        else:
            doubts.append(None)
    return doubts


def with_doubt(diagnosis: Diagnosis, doubt: Doubt | None, detail: Detail) -> Diagnosis:
    if doubt is None or (diagnosis.errors and not doubt.of_errors_too):
        return diagnosis
    reason = f"{diagnosis.reason}; {doubt.reason}" if diagnosis.reason else reasons.of_doubtful_pass(doubt.reason, None)
    return replace(diagnosis, unsure=True, reason=None if detail is Detail.LABEL else reason)
