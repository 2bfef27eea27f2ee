"""Each student's mark for each exercise, from their latest submission."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from misstep.pipelines.data.columns import listed
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.downloads import CANVAS
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.data.students import Student, in_time_order, named_by_reason, student_of_unread, students_of_rows
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.outcome import Outcome
from misstep.pipelines.labelling.points import Points, points_of, results_of, weights_of


class StudentMark(NamedTuple):
    """`points` is None where no fair mark can be given. `label` is empty if the program was not judged at all."""

    student: Student
    problem: str
    points: Points | None
    label: str


class Marks(NamedTuple):
    rows: tuple[StudentMark, ...]
    notes: tuple[str, ...]


def latest_rows(dataset: Dataset) -> list[int]:
    """Each student's last row for each exercise. A row that lacks a student or an exercise stands by itself."""
    histories: dict[object, list[int]] = defaultdict(list)
    for row, (student, problem) in enumerate(zip(dataset.column("student"), dataset.column("problem"), strict=True)):
        histories[(student, problem) if student and problem else row].append(row)
    times = dataset.column("time")
    return [in_time_order(rows, times)[-1] for rows in histories.values()]


def _for_unread_work(dataset: Dataset, marks: list[StudentMark]) -> list[StudentMark]:
    """A row with no mark, or such work would look like none at all, and count as zero in a total."""
    only = next(iter(dataset.problems)) if len(dataset.problems) == 1 else ""
    known = {(mark.student.id, mark.problem) for mark in marks}
    pairs = ((one, work.problem or only) for work in dataset.unread for one in student_of_unread(work).members())
    return [StudentMark(one, key, None, "") for one, key in dict.fromkeys(pairs) if (one.id, key) not in known]


def _doubtful_choices(dataset: Dataset, latest: list[int], students: list[Student]) -> list[str]:
    """Files that were handed in together do not show which is the latest. Canvas's do, by their numbers."""
    hand_ins = list(zip(*map(dataset.column, ("student", "problem", "time")), strict=True))
    files, ids = Counter(hand_ins), dataset.column("id")
    rows = [row for row in latest if all(hand_ins[row][:2]) and files[hand_ins[row]] > 1 and is_program_name(ids[row])]
    reasons = {row: "nothing shows which is the latest" for row in rows if students[row].platform != CANVAS}
    return named_by_reason("Marked as the last by name of several answers", dataset, reasons, real_names=True)


def marks_of(dataset: Dataset, outcomes: Mapping[int, Outcome], labeller: Labeller) -> Marks:
    """`outcomes` are by row, for the latest rows at least, and come from a labeller that runs every test."""
    rows, keys, students = latest_rows(dataset), dataset.column("problem"), students_of_rows(dataset)
    judged: dict[str, list[Outcome]] = defaultdict(list)
    for row in rows:
        if outcomes[row].label:
            judged[keys[row]].append(outcomes[row])
    weights, notes = {}, []
    for key, of_class in judged.items():
        problem = dataset.problems[key]
        reference = labeller.tests_of(problem).reference
        if reference and reference.passed:
            weights[key] = weights_of(problem, results_of(reference))
            units = (trial.run.unit for trial in reference.trials if trial.test.unit_tests and trial.run.unit)
            if skipped := [one.name for unit in units for one in unit.each if one.name and not one.passed]:
                notes.append(f"Tests of {key} that its reference skips count for nothing: {listed(skipped)}.")
        else:
            weights[key] = weights_of(problem, (result for outcome in of_class for result in outcome.results))
        if problem.points_by_hand:
            notes.append(f"{key} has {problem.points_by_hand:g} more points to be marked by hand.")
    notes += _doubtful_choices(dataset, rows, students)
    marks, unmarked = [], {}
    for row in rows:
        outcome, key, points = outcomes[row], keys[row], None
        if outcome.label and (outcome.why_no_points or not weights[key]):
            unmarked[row] = outcome.why_no_points or "no program got as far as the tests, and there is no reference"
        elif outcome.label:
            points = points_of(outcome.results, weights[key], dataset.problems[key].all_or_nothing)
        marks += [StudentMark(member, key, points, outcome.label or "") for member in students[row].members()]
    marks += _for_unread_work(dataset, marks)
    marks.sort(key=lambda mark: (mark.student.name.casefold(), mark.student.id, mark.problem))
    notes += named_by_reason("Labelled but not marked", dataset, unmarked, real_names=True)
    return Marks(tuple(marks), tuple(notes))
