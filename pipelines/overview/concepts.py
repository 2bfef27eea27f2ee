"""The topics behind the mistakes, counted across all the exercises."""

from collections.abc import Mapping, Sequence

from misstep.features.causes.catalogue import CAUSE_BY_ID
from misstep.pipelines.overview.attempts import StudentAttempt, grouped_by, ranked, reach, who
from misstep.pipelines.overview.results import Concept, ConceptMistake
from misstep.pipelines.overview.titles import cause_of, cause_title, is_wrong_drawing

# These say that a program fails, and name nothing to teach again.
_NO_TOPIC = ("wrong answers", "limits of the analysis")
_NO_TOPIC_CAUSES = (
    "uncaught-exception",
    "failed-assertion",
    "fails-test-assertion",
    "wrong-order",
    "wrong-wording",
    "missing-output",
)


def _cause(attempt: StudentAttempt) -> str:
    """Empty if it passes, fails only for a strict grader, or fails for no known cause."""
    fault = attempt.assessment.fault
    if fault is None or fault.finding is None or fault.strict or is_wrong_drawing(fault.finding):
        return ""
    return cause_of(fault.finding)


def concept_of(attempt: StudentAttempt) -> str:
    """Empty unless it fails for a cause that has a topic."""
    cause = CAUSE_BY_ID.get(_cause(attempt))
    if cause is None or cause.concept in _NO_TOPIC or cause.id in _NO_TOPIC_CAUSES:
        return ""
    return cause.concept


def concepts_of(
    failures: Sequence[StudentAttempt], places: Mapping[int, tuple[int, int]], roster: Mapping[str | int, int]
) -> tuple[Concept, ...]:
    """Those with the most students still stuck come first. A student counts once, however many exercises show it.

    `places` has the positions of each failing row's problem and mistake.
    """
    concepts = [
        Concept(name, reach(alike), _mistakes(alike, places), who(alike, roster))
        for name, alike in grouped_by(failures, concept_of).items()
        if name
    ]
    return tuple(sorted(concepts, key=lambda concept: (-(concept.reach.stuck or 0), -concept.reach.students)))


def _mistakes(failures: Sequence[StudentAttempt], places: Mapping[int, tuple[int, int]]) -> tuple[ConceptMistake, ...]:
    groups = ranked(failures, lambda attempt: (places[attempt.row], _cause(attempt)))
    return tuple(ConceptMistake(cause_title(alike[0].fault), *places[alike[0].row], reach(alike)) for alike in groups)
