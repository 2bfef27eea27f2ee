"""Who submitted what, and which submission is each student's latest."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from misstep.features.program.markup import statement_text
from misstep.features.program.submission import Exercise
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.students import in_time_order
from misstep.pipelines.overview.assessments import Assessment, Fault
from misstep.pipelines.overview.results import Bases, Basis, Reach, Who

Item = TypeVar("Item")
Key = TypeVar("Key")
_MARKDOWN_MARK = re.compile(r"`|^#+ ", re.MULTILINE)
_SENTENCE_END = re.compile(r"\n|(?<=[^\d\s][.?!]) |(?<=[。？！])")


@dataclass(frozen=True)
class StudentAttempt:
    """One submission and its assessment. If it names no student, `student` is its position and `latest` is None.

    order: its place among the student's attempts at the problem, from 0.
    """

    row: int
    id: str
    code: str
    exercise: Exercise
    student: str | int
    time: str
    order: int
    latest: bool | None
    has_recorded_label: bool
    assessment: Assessment

    @property
    def fault(self) -> Fault:
        """Only for an attempt that fails."""
        assert self.assessment.fault is not None
        return self.assessment.fault


def grouped_by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def by_problem(dataset: Dataset, assessments: Sequence[Assessment]) -> dict[tuple[str, str], list[StudentAttempt]]:
    """The attempts, by problem id and statement. Rows that name no problem are told apart by their statements."""
    ids, codes, students, times, labels = map(dataset.column, ("id", "code", "student", "time", "label"))
    statements: dict[str, str] = {}
    keys = []
    exercises = [submission.exercise for submission in dataset.submissions()]
    for problem, exercise in zip(dataset.column("problem"), exercises, strict=True):
        keys.append((problem, statements.setdefault(problem, exercise.statement) if problem else exercise.statement))
    attempts = {}
    for history in grouped_by(range(len(keys)), lambda row: (keys[row], students[row])).values():
        for order, row in enumerate(in_time_order(history, times)):
            attempts[row] = StudentAttempt(
                row=row,
                id=ids[row],
                code=codes[row],
                exercise=exercises[row],
                student=students[row] or row,
                time=times[row],
                order=order,
                latest=order == len(history) - 1 if students[row] else None,
                has_recorded_label=bool(labels[row]),
                assessment=assessments[row],
            )
    return grouped_by((attempts[row] for row in sorted(attempts)), lambda attempt: keys[attempt.row])


def problem_name(dataset: Dataset, key: str, statement: str) -> str:
    """Its id, with its name or else the function that its tests call, as an id alone may mean nothing to a reader.

    Without an id it is the statement's first sentence, which may be empty.
    """
    if key not in dataset.problems:
        return key or _first_sentence(statement)
    problem = dataset.problems[key]
    called = {name for test in problem.tests for name in re.findall(r"\b(\w+)\(", test.call)}
    functions = [name for name in re.findall(r"^def (\w+)", problem.exercise.reference, re.MULTILINE) if name in called]
    names = [alias for alias in problem.aliases if not alias.isdigit()] or functions
    return f"{names[-1]} ({key})" if names and names[-1] != key and " " not in key else key


def _first_sentence(statement: str) -> str:
    text = _MARKDOWN_MARK.sub("", statement_text(statement)).strip()
    return _SENTENCE_END.split(text, maxsplit=1)[0].strip()


def students_of(attempts: Iterable[StudentAttempt]) -> int:
    return len({attempt.student for attempt in attempts})


def still_stuck(attempts: Iterable[StudentAttempt]) -> list[StudentAttempt]:
    return [attempt for attempt in attempts if attempt.latest and attempt.assessment.fault]


def ranked(attempts: Iterable[StudentAttempt], key: Callable[[StudentAttempt], Hashable]) -> list[list[StudentAttempt]]:
    """In groups, those of the most students first."""
    groups = grouped_by(attempts, key).values()
    return sorted(groups, key=lambda group: (-students_of(group), -len(still_stuck(group)), -len(group)))


def reach(attempts: Sequence[StudentAttempt]) -> Reach:
    known = any(attempt.latest is not None for attempt in attempts)
    return Reach(len(attempts), students_of(attempts), students_of(still_stuck(attempts)) if known else None)


def who(attempts: Sequence[StudentAttempt], roster: Mapping[str | int, int]) -> Who:
    """`roster` has the position of each student who has a view."""
    listed = [attempt for attempt in attempts if attempt.student in roster]
    stuck = {roster[attempt.student] for attempt in listed if attempt.latest is not False}
    return Who(tuple(sorted(stuck)), tuple(sorted({roster[attempt.student] for attempt in listed} - stuck)))


def tally(bases: Iterable[Basis]) -> Bases:
    counts = Counter(bases)
    return tuple((basis, counts[basis]) for basis in Basis if counts[basis])


def outcomes(attempts: Iterable[StudentAttempt]) -> Bases:
    return tally(attempt.assessment.basis for attempt in attempts)
