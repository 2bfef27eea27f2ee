"""Chooses, from a pool of inputs, the comparison and the few tests that best reproduce a problem's labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from misstep.features.engines.engine import End
from misstep.features.inputs.learnt.problem_tests import ProblemTests, behaviour_hash
from misstep.features.inputs.learnt.table import RunTable
from misstep.features.judging.tests import Origin, Test
from misstep.features.judging.trials import Trial
from misstep.features.program.comparison import Comparison

Ids = NDArray[np.intp]
ClassOf = Callable[[str | None], int]
"""The class id of an exception, or of wrong output for None. A pass is 0."""

_MOST_DECISIVE, _MOST_TESTS = 10, 24
_AGREEMENT_OF_A_SOUND_PROGRAM = 0.6
"""A passing program that agrees with the consensus less often is wrong, looks its answers up, or is laid out oddly."""
_AGREEMENT_ON_DECISIVE, _AGREEMENT_ON_OTHERS = 0.85, 0.96
_STUDENTS_FOR_ANOTHER_ANSWER = 2
_COST_OF_FAILING_A_PASS = 2.0
_MOST_REMEMBERED = 1_000


@dataclass(frozen=True)
class LabelledTable:
    """A table of runs, with each program's class id and student."""

    table: RunTable
    classes: Ids
    students: Ids
    class_of: ClassOf


class Selection(NamedTuple):
    """`columns` has each test's input in the table. `unexplained` has the failing rows that pass every test."""

    tests: ProblemTests
    columns: list[int]
    unexplained: list[int]


class _Graded(NamedTuple):
    """The usable inputs under one comparison. `failures` has a class id for each program and input, 0 for a pass."""

    columns: Ids
    accepted: list[list[int]]
    failures: Ids
    is_wrong_output: NDArray[np.bool_]
    agreement: NDArray[np.float64]
    sound_passes: int


def select(data: LabelledTable, rows: Ids, columns: Sequence[int], ways: Sequence[Comparison]) -> Selection | None:
    """Tests learnt from these rows and inputs alone; None if the passing programs agree on no input."""
    classes = data.classes[rows]
    passing = rows[classes == 0]
    answers = {column: data.table.consensus(column, passing) for column in columns}
    expected = {column: answer for column, answer in answers.items() if answer is not None}
    if not expected:
        return None
    graded = {way: _grade(data, rows, expected, way) for way in ways}
    explained = {way: (_pass_or_fail_explained(one, classes), one.sound_passes) for way, one in graded.items()}
    best_ways = tuple(way for way in ways if explained[way] == max(explained.values()))
    best = graded[best_ways[0]]
    if not len(best.columns):
        return None

    choices = {stops: _choose_decisive(best, classes, stops) for stops in (False, True)}
    stops = choices[True][1] > choices[False][1]
    decisive = choices[stops][0]
    chosen = decisive + _choose_others(best, classes, decisive)
    if not chosen:
        return None
    verdicts = _verdicts(best, decisive, stops)
    quality = {
        "passing programs": len(passing),
        "programs": len(rows),
        "usable inputs": len(best.columns),
        "share of labels reproduced": float((verdicts == classes).mean()),
        "share of passes among those that pass the tests": float((classes[verdicts == 0] == 0).sum() + 0.5)
        / (np.count_nonzero(verdicts == 0) + 1),
    }
    tests = tuple(_test(data.table, int(best.columns[place]), best.accepted[place]) for place in chosen)
    chosen_columns = best.columns[chosen].tolist()
    remembered = rows[-_MOST_REMEMBERED:]
    behaviours = _behaviours(data.table, remembered, chosen_columns, tests, best_ways)
    learnt = ProblemTests(
        tests, len(decisive), best_ways, stops, behaviours, data.classes[remembered].astype(np.uint8), quality
    )
    return Selection(learnt, chosen_columns, rows[(classes > 0) & ~best.failures.any(axis=1)].tolist())


def _grade(data: LabelledTable, rows: Ids, expected: dict[int, int], way: Comparison) -> _Graded:
    table, passed = data.table, data.classes[rows] == 0
    all_columns = np.fromiter(expected, dtype=np.intp)
    cells = table.cells[rows][:, all_columns]
    matching = [table.matching(column, answer, way) for column, answer in expected.items()]
    agrees = np.column_stack([matched[cell] for matched, cell in zip(matching, cells.T, strict=True)])
    settled = agrees[passed].mean(axis=0) > 0.5
    is_sound = passed & (agrees[:, settled].sum(axis=1) >= _AGREEMENT_OF_A_SOUND_PROGRAM * settled.sum())
    agreement = agrees[is_sound].mean(axis=0) if is_sound.any() else np.zeros(len(expected))
    usable = np.flatnonzero(agreement >= _AGREEMENT_ON_DECISIVE)

    columns = all_columns[usable]
    accepted, failures = [], np.zeros((len(rows), len(usable)), dtype=np.intp)
    is_wrong_output = np.zeros(failures.shape, dtype=bool)
    for place, (column, at) in enumerate(zip(columns.tolist(), usable, strict=True)):
        runs, cell = table.runs[column], cells[:, at]
        others = _other_answers(cell, passed, passed & ~is_sound & ~agrees[:, at], data.students[rows])
        others = [number for number in others if runs[number].end is End.FINISHED]
        accepted.append([expected[column], *others])
        right = np.any([table.matching(column, number, way) for number in accepted[-1]], axis=0)
        class_ids = np.array([0 if r.end is End.CANNOT_RUN else data.class_of(r.exception or None) for r in runs])
        failures[:, place] = np.where(right, 0, class_ids)[cell]
        is_wrong_output[:, place] = (~right & [run.end is End.FINISHED for run in runs])[cell]
    return _Graded(columns, accepted, failures, is_wrong_output, agreement[usable], int(is_sound.sum()))


def _other_answers(cell: Ids, passed: NDArray[np.bool_], odd: NDArray[np.bool_], students: Ids) -> list[int]:
    """Outputs that the grader evidently lets pass, as several students' passing programs give them and few others."""
    return [
        number
        for number in dict.fromkeys(cell[odd].tolist())
        if len(set(students[odd & (cell == number)].tolist())) >= _STUDENTS_FOR_ANOTHER_ANSWER
        and passed[cell == number].mean() > 0.5
    ]


def _pass_or_fail_explained(graded: _Graded, classes: Ids) -> int:
    """How many programs pass or fail as labelled, on the inputs that fail fewest of those that passed."""
    if not len(graded.columns):
        return -1
    fails = graded.failures > 0
    false_alarms = fails[classes == 0].sum(axis=0)
    safest = false_alarms <= np.median(false_alarms)
    return int((fails[:, safest].any(axis=1) == (classes > 0)).sum())


def _stopping(graded: _Graded, stops_at_wrong_output: bool) -> Ids:
    """The failures that end the testing, and 0 elsewhere."""
    return graded.failures if stops_at_wrong_output else np.where(graded.is_wrong_output, 0, graded.failures)


def _first_failure(failures: Ids) -> Ids:
    """Each row's first class id other than 0."""
    padded = np.column_stack([failures, np.zeros(len(failures), dtype=np.intp)])
    first: Ids = padded[np.arange(len(padded)), (padded > 0).argmax(axis=1)]
    return first


def _verdicts(graded: _Graded, tests: list[int], stops_at_wrong_output: bool) -> Ids:
    stopped = _first_failure(_stopping(graded, stops_at_wrong_output)[:, tests])
    return np.where(stopped > 0, stopped, _first_failure(graded.failures[:, tests]))


def _choose_decisive(graded: _Graded, classes: Ids, stops_at_wrong_output: bool) -> tuple[list[int], float]:
    """Adds the test, at the place, that puts most labels right, until none does. Also gives how many are right."""
    stopping = _stopping(graded, stops_at_wrong_output)
    weights = np.where(classes == 0, _COST_OF_FAILING_A_PASS, 1.0)
    chosen: list[int] = []
    score = float(weights[classes == 0].sum())
    while len(chosen) < _MOST_DECISIVE:
        wrong_output = np.maximum(graded.failures, _first_failure(graded.failures[:, chosen])[:, None])
        scores = []
        for place in range(len(chosen), -1, -1):
            before, after = (_first_failure(stopping[:, part])[:, None] for part in (chosen[:place], chosen[place:]))
            verdicts = np.select([before > 0, stopping > 0, after > 0], [before, stopping, after], wrong_output)
            scores.append(weights @ (verdicts == classes[:, None]))
        from_end, test = np.unravel_index(np.argmax(scores), (len(scores), len(graded.columns)))
        if scores[from_end][test] <= score:
            break
        score = float(scores[from_end][test])
        chosen = [other for other in chosen if other != test]
        chosen.insert(len(scores) - 1 - int(from_end), int(test))
    return chosen, score


def _choose_others(graded: _Graded, classes: Ids, decisive: list[int]) -> list[int]:
    """Inputs on which nearly every passing program agrees; first, those that each fail a new set of programs."""
    safe = [
        place for place in np.flatnonzero(graded.agreement >= _AGREEMENT_ON_OTHERS).tolist() if place not in decisive
    ]
    seen = {graded.failures[:, place].tobytes() for place in decisive}
    new: list[int] = []
    repeated: list[int] = []
    for place in safe:
        pattern = graded.failures[:, place].tobytes()
        (repeated if pattern in seen else new).append(place)
        seen.add(pattern)
    return (new + repeated)[: _MOST_TESTS - len(decisive)]


def _test(table: RunTable, column: int, accepted: list[int]) -> Test:
    job = table.jobs[column]
    outputs = tuple(table.runs[column][number].transcript for number in accepted)
    return Test(job.case, Origin.LEARNT, outputs, fixed_steps=job.steps)


def _behaviours(
    table: RunTable, rows: Ids, columns: list[int], tests: Sequence[Test], ways: tuple[Comparison, ...]
) -> NDArray[np.uint16]:
    hashes = []
    for column, test in zip(columns, tests, strict=True):
        of_each_run = [behaviour_hash(Trial(test, run, ways)) for run in table.runs[column]]
        hashes.append(np.array(of_each_run, dtype=np.uint16)[table.cells[rows, column]])
    return np.column_stack(hashes)
