"""Marks as CSV: a row for each student and exercise, or the table that a platform's gradebook imports."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from misstep.features.program.errors import InputError
from misstep.pipelines.data.columns import listed
from misstep.pipelines.data.downloads import CANVAS, MOODLE
from misstep.pipelines.data.students import Student
from misstep.pipelines.data.writing import CsvWriter
from misstep.pipelines.labelling.marks import Marks, StudentMark
from misstep.pipelines.labelling.points import Points
from misstep.pipelines.support.own_outputs import check_own_table, write_own_table

Rows = list[Sequence[str]]

_HEADER = ("student", "name", "problem", "passed", "tests", "points", "max_points", "label")
_MOODLE_HEADER = ("Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)")
_CANVAS_COLUMNS = ("Student", "ID", "Section")
_PLAIN_COLUMNS = ("student", "name", "total")


class MarksFiles(NamedTuple):
    """Where marks are to be written. Either may be None."""

    marks: Path | None = None
    gradebook: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in self if path]

    def check(self) -> None:
        """Fails before any long work, unless each file is new, or is just as misstep wrote it."""
        for path in self.paths:
            if path.suffix.lower() != ".csv":
                raise InputError(f"Cannot write marks to {path}; give the name of a .csv file.")
            headers = (_HEADER, _MOODLE_HEADER, _CANVAS_COLUMNS, _PLAIN_COLUMNS)
            check_own_table(path, tuple(",".join(header) for header in headers))

    def write(self, marks: Marks) -> list[str]:
        """Returns what the lecturer should be told."""
        self.check()  # again, since a run is long enough for someone to save an edit
        notes = list(marks.notes)
        if self.marks:
            earlier = self.marks.read_text("utf-8", "replace") if self.marks.exists() else ""
            text = _as_csv([_HEADER, *map(_row, marks.rows)])
            write_own_table(self.marks, text)
            notes += [_whose_changed(earlier, text)] if earlier else []
        if self.gradebook:
            gradebook = _Gradebook(marks.rows)
            write_own_table(self.gradebook, _as_csv(gradebook.rows()))
            notes += gradebook.notes()
        return notes


def _row(mark: StudentMark) -> Sequence[str]:
    figures = map(_number, mark.points) if mark.points else [""] * len(Points._fields)
    return (mark.student.id, mark.student.name, mark.problem, *figures, mark.label)


def _number(value: float) -> str:
    return f"{value:.4f}".rstrip("0").rstrip(".")


def _as_csv(rows: Rows) -> str:
    sink = io.StringIO(newline="")
    writer = CsvWriter(sink, rows[0], marked=False)  # a gradebook would take one more column for an assignment
    for row in rows[1:]:
        writer.write(row)
    return sink.getvalue()


def _whose_changed(earlier: str, now: str) -> str:
    before, after = ({tuple(row) for row in csv.reader(io.StringIO(text, newline=None))} for text in (earlier, now))
    names = sorted({row[1] or row[0] for row in before ^ after if len(row) > 1})
    return f"Marks changed for: {', '.join(names)}." if names else "No mark changed."


class _Gradebook:
    """A row for each student. An exercise on which nobody has a mark is left out."""

    def __init__(self, marks: Sequence[StudentMark]) -> None:
        self._most = dict(sorted((mark.problem, mark.points.max_points) for mark in marks if mark.points))
        self._left_out = sorted({mark.problem for mark in marks} - self._most.keys() - {""})
        self._points: dict[Student, dict[str, float | None]] = defaultdict(dict)
        for mark in marks:
            if mark.problem not in self._left_out:
                self._points[mark.student][mark.problem] = mark.points.points if mark.points else None
        self._platforms = {student.platform for student in self._points}

    def rows(self) -> Rows:
        students, most = list(self._points), self._most.values()
        if self._platforms == {MOODLE}:  # its worksheet is for one assignment, and knows students by these numbers
            full = _number(sum(most))
            return [
                _MOODLE_HEADER,
                *((f"Participant {one.id}", one.name, self._total(one), full, "") for one in students),
            ]
        if self._platforms == {CANVAS}:
            heading: Rows = [(*_CANVAS_COLUMNS, *self._most), ("Points Possible", "", "", *map(_number, most))]
            return heading + [(one.name, one.id, "", *self._each(one)) for one in students]
        return [
            (*_PLAIN_COLUMNS, *self._most),
            *((one.id, one.name, self._total(one), *self._each(one)) for one in students),
        ]

    def notes(self) -> Iterator[str]:
        if self._left_out:
            yield f"The gradebook leaves out exercises on which nobody has a mark: {listed(self._left_out)}."
        without_total = [student.name or student.id for student in self._points if not self._total(student)]
        if without_total and self._platforms != {CANVAS}:
            yield f"The gradebook has no total where some of the work has no mark: {', '.join(without_total)}."

    def _each(self, student: Student) -> list[str]:
        points = (self._points[student].get(problem) for problem in self._most)
        return ["" if one is None else _number(one) for one in points]

    def _total(self, student: Student) -> str:
        points = self._points[student].values()
        return "" if None in points else _number(sum(one or 0 for one in points))
