"""The topics behind the mistakes, counted across all the exercises."""

from collections.abc import Callable, Sequence

from misstep.features.causes.catalogue import CAUSE_BY_ID
from misstep.pipelines.overview.attempts import Key, StudentAttempt, grouped_by, reach, still_stuck, students_of
from misstep.pipelines.overview.results import Concept

# These say that a program fails, and name nothing to teach again.
_NO_TOPIC = ("wrong answers", "limits of the analysis")
_NO_TOPIC_CAUSES = ("uncaught-exception", "failed-assertion", "wrong-order", "wrong-wording", "missing-output")
_CAUSES_SHOWN = 3


def _cause(attempt: StudentAttempt) -> str:
    """Empty if it passes, fails only for a strict grader, or fails for no known cause."""
    fault = attempt.assessment.fault
    return fault.best_finding.cause if fault and fault.best_finding and not fault.strict else ""


def concept_of(attempt: StudentAttempt) -> str:
    """Empty unless it fails for a cause that has a topic."""
    cause = CAUSE_BY_ID.get(_cause(attempt))
    if cause is None or cause.concept in _NO_TOPIC or cause.id in _NO_TOPIC_CAUSES:
        return ""
    return cause.concept


def concepts_of(problems: Sequence[Sequence[StudentAttempt]]) -> tuple[Concept, ...]:
    """Those with the most students still stuck come first. A student counts once, however many exercises show it."""
    position_of_problem = {one.row: position for position, attempts in enumerate(problems) for one in attempts}
    failures = [one for attempts in problems for one in attempts if concept_of(one)]
    return tuple(
        Concept(
            name=name,
            reach=reach(alike),
            causes=tuple(cause.replace("-", " ") for cause in list(_ranked(alike, _cause))[:_CAUSES_SHOWN]),
            problems=tuple(_ranked(alike, lambda attempt: position_of_problem[attempt.row])),
        )
        for name, alike in _ranked(failures, concept_of).items()
    )


def _ranked(
    attempts: Sequence[StudentAttempt], key: Callable[[StudentAttempt], Key]
) -> dict[Key, list[StudentAttempt]]:
    groups = grouped_by(attempts, key).items()
    return dict(sorted(groups, key=lambda group: (-students_of(still_stuck(group[1])), -students_of(group[1]))))
