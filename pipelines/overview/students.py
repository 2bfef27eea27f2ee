"""Each student's row in the grid, and their view: every exercise, its attempts, and the present mistake."""

import os
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from misstep.pipelines.overview.attempts import StudentAttempt, grouped_by
from misstep.pipelines.overview.name_words import plain
from misstep.pipelines.overview.quoting import Quoter
from misstep.pipelines.overview.results import Basis, Streak, StudentExercise, StudentSummary
from misstep.pipelines.overview.symptoms import symptom_of
from misstep.pipelines.overview.titles import cause_title

# A row that names no student is listed as if it were one, unless there are more of those than a class has.
_MOST_NAMELESS = 500
_LINES_SHOWN = 5


def roster_of(attempts: Sequence[StudentAttempt], people: Mapping[str | int, str] | None) -> dict[str | int, int]:
    """Each student's position, with those who are stuck on the most first. `people` has their names, if wanted.

    Without names, ties go by a hash of the programs: the order of a download is often that of the class list.
    """
    by_student = grouped_by(attempts, lambda attempt: attempt.student)
    if sum(isinstance(student, int) for student in by_student) > _MOST_NAMELESS:
        by_student = {student: own for student, own in by_student.items() if isinstance(student, str)}

    def rank(student: str | int) -> tuple[int, str]:
        own = by_student[student]
        stuck = sum(bool(attempt.assessment.fault) for attempt in own if attempt.latest is not False)
        if people is not None:
            return -stuck, plain(people.get(student, str(student)))
        return -stuck, sha256(ascii(sorted(attempt.code for attempt in own)).encode()).hexdigest()

    return {student: position for position, student in enumerate(sorted(by_student, key=rank))}


def student_summaries(
    problems: Sequence[Sequence[StudentAttempt]],
    places: Mapping[int, tuple[int, int]],
    roster: Mapping[str | int, int],
    quoter: Quoter,
    people: Mapping[str | int, str] | None,
    pages: Mapping[str | int, str],
) -> tuple[StudentSummary, ...]:
    """In the roster's order. `places` has the positions of each failing row's problem and mistake."""
    exercises: dict[str | int, dict[int, StudentExercise]] = {student: {} for student in roster}
    for problem, attempts in enumerate(problems):
        for student, history in grouped_by(attempts, lambda attempt: attempt.student).items():
            if student in roster:
                exercises[student][problem] = _exercise(problem, history, places, quoter)
    summaries = []
    for number, (student, own) in enumerate(exercises.items(), 1):
        if people is None:
            name, page = f"{'Student' if isinstance(student, str) else 'Submission'} {number}", ""
        else:
            name, page = quoter.text(people.get(student, str(student))), pages.get(student, "")
        stuck = sum(one.stuck for one in own.values())
        passed = sum(not (one.mistake or one.gap) for one in own.values())
        summaries.append(StudentSummary(name, page, stuck, passed, own))
    return tuple(summaries)


def address_of(page: Path, linked_from: Path) -> str:
    """Relative where it can be, so that the link still works once both have been moved."""
    try:
        relative = os.path.relpath(page.resolve(), linked_from.resolve().parent)
    except ValueError:  # they are on different drives
        return page.resolve().as_uri()
    return quote(os.fsencode(Path(relative).as_posix()))


def _exercise(
    problem: int, attempts: Sequence[StudentAttempt], places: Mapping[int, tuple[int, int]], quoter: Quoter
) -> StudentExercise:
    def ending(attempt: StudentAttempt) -> tuple[str, int | None]:
        if attempt.assessment.fault:
            return cause_title(attempt.fault), places[attempt.row][1]
        if attempt.assessment.gap:
            return "Not judged", None
        return "Probably right" if attempt.assessment.basis is Basis.PREDICTED else "Passed", None

    history = sorted(attempts, key=lambda attempt: attempt.order)
    streaks = (
        Streak(quoter.text(title), mistake, len(list(run))) for (title, mistake), run in groupby(history, ending)
    )
    latest = history[-1]
    return StudentExercise(
        problem=problem,
        attempts=len(history),
        history=tuple(streaks),
        mistake=symptom_of([latest], quoter, _LINES_SHOWN) if latest.assessment.fault else None,
        gap=quoter.text(latest.assessment.gap),
        guessed=latest.assessment.basis is Basis.PREDICTED,
    )
