"""How a program fares after a repair: by running it where its exercise's outputs are known, else by the model."""

from dataclasses import dataclass, replace

from misstep.features.causes.findings import Finding
from misstep.features.judging.judge import judge
from misstep.features.judging.trials import Mark
from misstep.features.program.submission import Submission
from misstep.features.repair.standard import Standard
from misstep.pipelines.diagnosis.classification import Classification
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, class_of_exception

_LIKELY = 0.6


@dataclass(frozen=True)
class Appraisal:
    """A program's first error.

    finding: what bears it out. An error without one is a guess, or a run that says nothing.
    findings: all that were made, each with the class that it speaks for.
    merit: 2 for a program that is right, 1 for one that only gives wrong answers, 0 for one that always crashes.
    is_wrong: whether the label is a Logic Error that can be relied on.
    """

    submission: Submission
    label: str
    finding: Finding | None
    findings: tuple[tuple[str | None, Finding], ...]
    merit: float
    is_wrong: bool


def by_model(classified: Classification) -> Appraisal:
    no_error, logic_error = classified.probabilities[:2]
    is_wrong = classified.label == LOGIC_ERROR and (classified.finding is not None or logic_error >= _LIKELY)
    return Appraisal(
        classified.submission,
        classified.label,
        classified.finding,
        classified.findings,
        2 * no_error + logic_error,
        is_wrong,
    )


def by_running(submission: Submission, standard: Standard) -> Appraisal:
    """The program must compile."""
    tests = standard.tests.only(standard.ordinary_tests or standard.tests.each)
    tests = replace(tests, options=replace(tests.options, lines=True, stop_at_crash=True))
    verdict = judge(submission.program, tests, standard.engine)
    marks = [trial.mark for trial in verdict.trials]
    merit = (2 * marks.count(Mark.AGREES) + marks.count(Mark.DIFFERS)) / len(tests.each)
    finding = verdict.finding(submission.program)
    if finding is None:
        return Appraisal(submission, LOGIC_ERROR if verdict.not_run else NO_ERROR, None, (), merit, False)
    label = class_of_exception(finding.exception) if finding.exception else LOGIC_ERROR
    return Appraisal(submission, label, finding, ((label, finding),), merit, label == LOGIC_ERROR)
