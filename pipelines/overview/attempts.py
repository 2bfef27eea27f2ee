"""Who submitted what, and which submission is each student's latest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.overview.assessments import Assessment
from misstep.pipelines.overview.results import Bases, Basis, Reach


@dataclass(frozen=True)
class StudentAttempt:
    """One submission and its assessment. If it names no student, `student` is its position and `latest` is None."""

    id: str
    code: str
    student: str | int
    latest: bool | None
    assessment: Assessment


def by_problem(dataset: Dataset, assessments: Sequence[Assessment]) -> dict[tuple[str, str], list[StudentAttempt]]:
    """The attempts, by problem id and statement. Rows that name no problem are told apart by their statements."""
    ids, codes, students, times = (dataset.frame[name].tolist() for name in ("id", "code", "student", "time"))
    statements: dict[str, str] = {}
    problems: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for row, (problem, submission) in enumerate(zip(dataset.frame["problem"], dataset.submissions(), strict=True)):
        statement = submission.exercise.statement
        problems[problem, statements.setdefault(problem, statement) if problem else statement].append(row)
    attempts = {}
    for key, rows in problems.items():
        histories: defaultdict[str, list[int]] = defaultdict(list)
        for row in rows:
            histories[students[row]].append(row)
        latest = {_latest(history, times) for history in histories.values()}
        attempts[key] = [
            StudentAttempt(
                ids[row], codes[row], students[row] or row, row in latest if students[row] else None, assessments[row]
            )
            for row in rows
        ]
    return attempts


def _latest(rows: list[int], times: Sequence[str]) -> int:
    if not all(times[row] for row in rows):
        return rows[-1]
    return max(rows, key=lambda row: (_moment(times[row]), row))


def _moment(time: str) -> datetime:
    moment = datetime.fromisoformat(time)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def students_of(attempts: Iterable[StudentAttempt]) -> int:
    return len({attempt.student for attempt in attempts})


def still_stuck(attempts: Iterable[StudentAttempt]) -> list[StudentAttempt]:
    return [attempt for attempt in attempts if attempt.latest and attempt.assessment.fault]


def reach(attempts: Sequence[StudentAttempt]) -> Reach:
    known = any(attempt.latest is not None for attempt in attempts)
    return Reach(len(attempts), students_of(attempts), students_of(still_stuck(attempts)) if known else None)


def tally(bases: Iterable[Basis]) -> Bases:
    counts = Counter(bases)
    return tuple((basis, counts[basis]) for basis in Basis if counts[basis])


def outcomes(attempts: Iterable[StudentAttempt]) -> Bases:
    return tally(attempt.assessment.basis for attempt in attempts)
