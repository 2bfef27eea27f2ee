"""Learns one problem's tests, and measures each training program with tests learnt from other students alone."""

import zlib
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from misstep.features.causes.measurement import Measurement
from misstep.features.engines.engine import Engine, Job
from misstep.features.inputs.learnt import pool
from misstep.features.inputs.learnt.problem_tests import ProblemTests
from misstep.features.inputs.learnt.sample import varied_sample
from misstep.features.inputs.learnt.selection import ClassOf, Ids, LabelledTable, Selection, select
from misstep.features.inputs.learnt.table import RunTable
from misstep.features.inputs.probe import interleaved
from misstep.features.program.comparison import INFERRED_COMPARISONS, Comparison
from misstep.features.program.lookup import looks_answers_up
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise, Submission

FEWEST_PROGRAMS, FEWEST_STUDENTS = 12, 4
_FOLDS = 5
_PANEL, _PASSING_READ, _FAILING_READ = 7, 3, 4
_POOL, _FURTHER_PER_PROGRAM, _FAILING_SEARCHED = 56, 2, 16
_NO_STUDENT = -1


class LearntProblem(NamedTuple):
    """`out_of_fold` has the measurement of each submission. It is empty where the other students gave no tests.

    `weights` says how many submissions each stands for. It is 0 outside the sample, where nothing was measured.
    """

    tests: ProblemTests
    out_of_fold: list[Measurement]
    weights: list[int]


class _Example(NamedTuple):
    code: str
    student: str


def learn_problem(
    engine: Engine,
    submissions: Sequence[Submission],
    classes: Sequence[int],
    class_of: ClassOf,
    behaviours: Sequence[Hashable] = (),
) -> LearntProblem | None:
    """The submissions share one task. None if they are too few, or if no input suits the passing ones.

    `behaviours` may say how each has been seen to behave, so that the sample holds some of every sort.
    """
    learner = _Learner(engine, submissions, classes, class_of, behaviours or [None] * len(submissions))
    if not learner.has_enough:
        return None
    selection = learner.learn()
    return selection and LearntProblem(selection.tests, learner.out_of_fold(submissions), learner.weights(submissions))


class _Learner:
    """A row of its table is one student's program in the sample; the last is the reference, if there is a sound one."""

    def __init__(
        self,
        engine: Engine,
        submissions: Sequence[Submission],
        classes: Sequence[int],
        class_of: ClassOf,
        behaviours: Sequence[Hashable],
    ) -> None:
        self._engine, self._exercise = engine, submissions[0].exercise
        kinds = dict(zip(map(_example, submissions), zip(classes, behaviours, strict=True), strict=True))
        programs = {code: Program(code) for code in dict.fromkeys(example.code for example in kinds)}
        examples = [example for example in kinds if programs[example.code].tree]
        students = sorted({example.student for example in examples}, key=lambda name: (_scrambled(name), name))
        self.has_enough = len(examples) >= FEWEST_PROGRAMS and len(students) >= FEWEST_STUDENTS
        sample = varied_sample([kinds[one] for one in examples], [one.student for one in examples])
        self._weight_of = {example: sample.get(position, 0) for position, example in enumerate(examples)}
        examples = [examples[position] for position in sample]
        self._row_of = {example: row for row, example in enumerate(examples)}
        self._programs = [programs[example.code] for example in examples]
        number_of = {name: number for number, name in enumerate(students)}
        class_ids, student_ids = [kinds[one][0] for one in examples], [number_of[one.student] for one in examples]
        self._repeats = list(sample.values())

        self._reference = _sound_reference(self._exercise)
        if self._reference:
            self._programs.append(self._reference)
            class_ids.append(0)
            student_ids.append(_NO_STUDENT)
            self._repeats.append(1)
        table = RunTable(engine, self._exercise, self._programs)
        self._data = LabelledTable(table, np.array(class_ids), np.array(student_ids), class_of)
        self._ways = _comparisons(self._exercise)
        self._found_for: list[int] = []
        """For each input, the student whose failing program it was searched for."""

    def learn(self) -> Selection | None:
        panel = self._panel()
        if not panel:
            return None
        own, more = pool.from_reference(self._engine, self._exercise, self._reference)
        readers = [program for program in panel if program is not self._reference][:_PASSING_READ]
        # The boundaries of a passing program are mostly the reference's, which were searched for already.
        theirs = pool.from_programs(self._engine, self._exercise, readers, searches=self._reference is None)
        candidates = [*own, *interleaved([theirs, more])]
        agreed = pool.agreed_by(self._engine, self._exercise, panel, candidates)
        self._add(dict.fromkeys(agreed[:_POOL], _NO_STUDENT))
        selection = self._select(held_out=None)
        if selection and selection.unexplained:
            self._search_further(panel, selection.unexplained, agreed[_POOL:])
            selection = self._select(held_out=None)
        return selection

    def out_of_fold(self, submissions: Sequence[Submission]) -> list[Measurement]:
        table, measured = self._data.table, {}
        for fold in range(_FOLDS):
            rows = np.flatnonzero(self._in_fold(self._data.students, fold))
            if len(rows) and (selection := self._select(held_out=fold)):
                alike: dict[bytes, Measurement] = {}
                for row in rows.tolist():
                    cells = table.cells[row, selection.columns]
                    if cells.tobytes() not in alike:
                        runs = [table.runs[column][cell] for column, cell in zip(selection.columns, cells, strict=True)]
                        alike[cells.tobytes()] = selection.tests.measure(runs, None)
                    measured[row] = alike[cells.tobytes()]
        nothing = Measurement({})
        return [measured.get(self._row_of.get(_example(one), -1), nothing) for one in submissions]

    def weights(self, submissions: Sequence[Submission]) -> list[int]:
        """A program that does not compile needs no run, so it stands for itself."""
        return [self._weight_of.get(_example(one), 1) for one in submissions]

    def _panel(self) -> list[Program]:
        """A few passing programs by different students, with the reference."""
        data, by_student = self._data, {}
        for row in np.flatnonzero(data.classes == 0).tolist():
            by_student[int(data.students[row])] = self._programs[row]
        honest = (by_student[student] for student in sorted(by_student))
        return [program for program in honest if not looks_answers_up(program)][:_PANEL]

    def _search_further(self, panel: list[Program], unexplained: list[int], reserve: list[Job]) -> None:
        """Looks for inputs on which a failing program that no test tells apart differs from the passing ones."""
        students = self._data.students
        rows = list({int(students[row]): row for row in unexplained}.values())[:_FAILING_SEARCHED]
        suspects = [self._programs[row] for row in rows]
        tried = {job.case for job in self._data.table.jobs}
        own = pool.from_programs(self._engine, self._exercise, suspects[:_FAILING_READ])
        jobs = reserve + pool.agreed_by(self._engine, self._exercise, panel, (j for j in own if j.case not in tried))
        table = RunTable(self._engine, self._exercise, [*panel, *suspects])
        table.add(jobs)
        found: dict[Job, int] = {}
        counts = Counter[int]()
        for column, job in enumerate(jobs):
            if (answer := table.consensus(column, np.arange(len(panel)))) is None:
                continue
            agrees = table.matching(column, answer, Comparison.VALUES)[table.cells[:, column]]
            caught = [row for row, agree in zip(rows, agrees[len(panel) :], strict=True) if not agree]
            if np.count_nonzero(~agrees[: len(panel)]) <= 1 and any(counts[r] < _FURTHER_PER_PROGRAM for r in caught):
                found[job] = int(students[caught[0]]) if len(caught) == 1 else _NO_STUDENT
                counts.update(caught)
        self._add(found)

    def _add(self, jobs: dict[Job, int]) -> None:
        self._data.table.add(list(jobs))
        self._found_for += jobs.values()

    def _select(self, held_out: int | None) -> Selection | None:
        """Without the rows of the fold that is held out, and without the inputs that were found for them alone."""
        rows = np.flatnonzero(~self._in_fold(self._data.students, held_out))
        columns = np.flatnonzero(~self._in_fold(np.array(self._found_for, dtype=np.intp), held_out))
        rows = rows.repeat(np.array(self._repeats)[rows])  # once for each program that it stands for
        return select(self._data, rows, columns.tolist(), self._ways)

    @staticmethod
    def _in_fold(students: Ids, fold: int | None) -> np.typing.NDArray[np.bool_]:
        in_fold: np.typing.NDArray[np.bool_] = (students != _NO_STUDENT) & (students % _FOLDS == fold)
        return in_fold


def _example(submission: Submission) -> _Example:
    """With no student given, each distinct program stands for one."""
    return _Example(submission.code, submission.student or submission.code)


def _scrambled(name: str) -> int:
    return zlib.crc32(name.encode(errors="replace"))


def _sound_reference(exercise: Exercise) -> Program | None:
    reference = Program(exercise.reference)
    return reference if reference.tree and reference.tree.body and not looks_answers_up(reference) else None


def _comparisons(exercise: Exercise) -> tuple[Comparison, ...]:
    """Outputs here come from runs, never from a course's own text, so `echo` would add nothing to `exact`."""
    if exercise.compare and exercise.compare != Comparison.REGEX:  # a learnt output is no pattern
        return (Comparison(exercise.compare),)
    return tuple(way for way in INFERRED_COMPARISONS if way is not Comparison.ECHO)
