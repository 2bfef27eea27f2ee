"""The topics behind the mistakes, counted across all the exercises."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from misstep.features.causes.catalogue import CAUSE_BY_ID
from misstep.pipelines.overview.attempts import StudentAttempt, reach, still_stuck, students_of
from misstep.pipelines.overview.results import Concept

Key = TypeVar("Key")
_Failure = tuple[int, StudentAttempt]
"""A failing attempt, after the position of its problem."""

# These say that a program fails, and name nothing to teach again.
_NO_TOPIC = ("wrong answers", "limits of the analysis")
_NO_TOPIC_CAUSES = ("uncaught-exception", "failed-assertion", "wrong-order", "wrong-wording", "missing-output")
_CAUSES_SHOWN = 3


def concept_of(attempt: StudentAttempt) -> str:
    """Empty if it passes, fails only for a strict grader, or fails for no cause that has a topic."""
    fault = attempt.assessment.fault
    cause = CAUSE_BY_ID.get(fault.best_finding.cause) if fault and fault.best_finding and not fault.strict else None
    if cause is None or cause.concept in _NO_TOPIC or cause.id in _NO_TOPIC_CAUSES:
        return ""
    return cause.concept


def concepts_of(problems: Sequence[Sequence[StudentAttempt]]) -> tuple[Concept, ...]:
    """Those with the most students still stuck come first. A student counts once, however many exercises show it."""
    failures = [(position, one) for position, attempts in enumerate(problems) for one in attempts if concept_of(one)]
    return tuple(
        Concept(
            name=name,
            reach=reach([attempt for _, attempt in alike]),
            causes=tuple(cause.replace("-", " ") for cause in list(_ranked(alike, _cause))[:_CAUSES_SHOWN]),
            problems=tuple(_ranked(alike, lambda failure: failure[0])),
        )
        for name, alike in _ranked(failures, lambda failure: concept_of(failure[1])).items()
    )


def _cause(failure: _Failure) -> str:
    fault = failure[1].assessment.fault
    assert fault and fault.best_finding
    return fault.best_finding.cause


def _ranked(failures: Sequence[_Failure], key: Callable[[_Failure], Key]) -> dict[Key, list[_Failure]]:
    groups: defaultdict[Key, list[_Failure]] = defaultdict(list)
    for failure in failures:
        groups[key(failure)].append(failure)

    def students(group: Key) -> tuple[int, int]:
        attempts = [attempt for _, attempt in groups[group]]
        return students_of(still_stuck(attempts)), students_of(attempts)

    return {group: groups[group] for group in sorted(groups, key=students, reverse=True)}
