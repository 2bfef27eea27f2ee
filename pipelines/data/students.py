"""Whose each row is, as the lecturer and the platform know them, and the order of a student's attempts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from misstep.pipelines.data.cells import standard_spelling
from misstep.pipelines.data.dataset import Dataset, UnreadWork
from misstep.pipelines.data.downloads import GRADESCOPE, TEAM_SEPARATOR, id_in_path, name_in_path
from misstep.pipelines.data.matching import ProblemFinder, stem_of
from misstep.pipelines.data.programs import is_program_name

_TABLE_ROWS_NAMED = 20


class Student(NamedTuple):
    """`id` is the platform's own. `platform` is known only from the paths in a download."""

    id: str
    name: str
    platform: str = ""

    def members(self) -> list["Student"]:
        """Each of a team, or else just this one."""
        ids, names = self.id.split(TEAM_SEPARATOR), self.name.split(TEAM_SEPARATOR)
        if self.platform != GRADESCOPE or len(ids) != len(names):
            return [self]
        return [Student(*member, self.platform) for member in zip(ids, names, strict=True)]


def students_of_rows(dataset: Dataset) -> list[Student]:
    """For a data set that was read with names. A file of nobody's goes by its path, and such a row by its id."""
    identities = dict(zip(dataset.names, dataset.identities, strict=True))
    paths = {name: PurePath(name).parts for name in dataset.column("id") if is_program_name(name)}
    levels = zip(*(parts[:-1] for parts in paths.values()), strict=False)
    depth = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))  # of the folder that holds them all
    finder, students = ProblemFinder(dataset.problems), []
    for row_id, pseudonym in zip(dataset.column("id"), dataset.column("student"), strict=True):
        parts = paths.get(row_id, ())
        platform, number = id_in_path(parts) if pseudonym else ("", "")  # a loose file's name may fit by chance
        if pseudonym:
            name = dataset.names.get(pseudonym, pseudonym)
            name = name_in_path(parts) or name if name == pseudonym else name  # a labelled table keeps only the path
            students.append(Student(number or identities.get(pseudonym, pseudonym), name, platform))
        else:
            own = "/".join(stem for stem in map(stem_of, parts[depth:]) if not finder.find([stem]))
            students.append(Student(own or row_id, own))
    return students


def student_of_unread(work: UnreadWork) -> Student:
    platform, number = id_in_path(PurePath(work.path).parts)
    return Student(number or standard_spelling(work.student), work.name, platform)


def named_by_reason(heading: str, dataset: Dataset, reasons: Mapping[int, str], *, real_names: bool) -> list[str]:
    """A sentence for each reason, which names the rows that have it, each with its student.

    Every file is named. Of a table, which may be huge, only the first rows are, under pseudonyms unless `real_names`.
    """
    ids, pseudonyms = dataset.column("id"), dataset.column("student")
    students = students_of_rows(dataset) if reasons else []
    by_reason: dict[str, list[int]] = defaultdict(list)
    for row, reason in reasons.items():
        by_reason[reason].append(row)

    def described(row: int) -> str:
        if is_program_name(ids[row]):
            return f"{students[row].name} ({PurePath(ids[row]).name})" if pseudonyms[row] else ids[row]
        student = students[row].name if real_names else pseudonyms[row]
        return f"{student} (row {ids[row]})" if pseudonyms[row] else f"row {ids[row]}"

    sentences = []
    for reason, rows in by_reason.items():
        shown = [row for place, row in enumerate(rows) if place < _TABLE_ROWS_NAMED or is_program_name(ids[row])]
        more = f" and {len(rows) - len(shown):,} more" if len(shown) < len(rows) else ""
        sentences.append(f"{heading}, since {reason}: {len(rows):,}. From {', '.join(map(described, shown))}{more}.")
    return sentences


def in_time_order(rows: list[int], times: Sequence[str]) -> list[int]:
    """Oldest first. Unless each has a time, the order of the rows says which is the latest."""
    return sorted(rows, key=lambda row: _moment(times[row])) if all(times[row] for row in rows) else rows


def _moment(time: str) -> datetime:
    moment = datetime.fromisoformat(time)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
