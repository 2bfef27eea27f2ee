"""Each student's row in the grid, and their view: every exercise, its attempts, and the present mistake."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from misstep.pipelines.data.students import students_of_rows
from misstep.pipelines.labelling.marks import latest_rows
from misstep.pipelines.overview.attempts import StudentAttempt, grouped_by
from misstep.pipelines.overview.course import AssessedCourse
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
    course: AssessedCourse,
    problems: Sequence[Sequence[StudentAttempt]],
    places: Mapping[int, tuple[int, int]],
    roster: Mapping[str | int, int],
    quoter: Quoter,
    people: Mapping[str | int, str] | None,
    pages: Mapping[str | int, str],
) -> tuple[StudentSummary, ...]:
    """In the roster's order. `places` has the positions of each failing row's problem and mistake."""
    # Pages and marks count the rows in other languages too, which the attempts leave out.
    rows = [row for row, name in enumerate(course.dataset.column("id")) if name not in course.dataset.other_languages]
    marks = _marks_by_row(course)
    exercises: dict[str | int, dict[int, StudentExercise]] = {student: {} for student in roster}
    for problem, attempts in enumerate(problems):
        for student, own_attempts in grouped_by(attempts, lambda attempt: attempt.student).items():
            if student in roster:
                history = sorted(own_attempts, key=lambda attempt: attempt.order)
                mark = marks.get(rows[history[-1].row], "")
                exercises[student][problem] = _exercise(problem, history, places, mark, quoter)
    summaries = []
    for number, (student, own) in enumerate(exercises.items(), 1):
        if people is None:
            name, page = f"{'Student' if isinstance(student, str) else 'Submission'} {number}", ""
        else:
            name = quoter.text(people.get(student, str(student)))
            page = pages.get(student if isinstance(student, str) else rows[student], "")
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


def _marks_by_row(course: AssessedCourse) -> dict[int, str]:
    if course.marks is None:
        return {}
    earned = {(mark.student, mark.problem): mark.points for mark in course.marks.rows}
    students, keys = students_of_rows(course.dataset), course.dataset.column("problem")
    return {
        row: f"{one.passed} of {one.tests} tests passed, {one.points:g} of {one.max_points:g} points"
        for row in latest_rows(course.dataset)
        if keys[row] and (one := earned.get((students[row].members()[0], keys[row])))
    }


def _exercise(
    problem: int, history: Sequence[StudentAttempt], places: Mapping[int, tuple[int, int]], mark: str, quoter: Quoter
) -> StudentExercise:
    def ending(attempt: StudentAttempt) -> tuple[str, int | None]:
        if attempt.assessment.fault:
            return cause_title(attempt.fault), places[attempt.row][1]
        if attempt.assessment.gap:
            return "Not judged", None
        return "Probably right" if attempt.assessment.basis is Basis.PREDICTED else "Passed", None

    streaks = (
        Streak(quoter.text(title), mistake, len(list(run))) for (title, mistake), run in groupby(history, ending)
    )
    latest = history[-1]
    others = (replace(latest.assessment, fault=fault) for fault in latest.assessment.other_questions)
    return StudentExercise(
        problem=problem,
        attempts=len(history),
        history=tuple(streaks),
        mistake=symptom_of([latest], quoter, _LINES_SHOWN) if latest.assessment.fault else None,
        other_questions=tuple(symptom_of([replace(latest, assessment=one)], quoter, _LINES_SHOWN) for one in others),
        gap=quoter.text(latest.assessment.gap),
        guessed=latest.assessment.basis is Basis.PREDICTED,
        mark=mark,
    )
