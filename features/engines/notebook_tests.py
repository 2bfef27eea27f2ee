"""Runs a notebook as nbgrader and otter do: cell by cell, on past any error, with each test at its own place.

The place matters, since notebooks use a name such as `answer` again in each question. A cell that fails costs nothing
by itself. But where a test fails for want of what such a cell would have defined, the cell's error is the one reported.
"""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misstep.features.engines.cpython.inside.protocol import GIVEN_CELL, IMPORTS, STUDENTS_CELL
from misstep.features.engines.engine import End, Run, UnitOutcome, UnitResults
from misstep.features.engines.unit_tests import TeachersCell
from misstep.features.program.cells import Cell, cells_of
from misstep.features.program.nodes import names_bound_in
from misstep.features.program.program import Program

_WORD = re.compile(r"[^\W\d]\w*")
_SEEMS_BOUND = re.compile(r"\b(?:def|class|import|as) +(\w+)|\b(\w+)(?=[\w, ]{0,200}=(?!=))")
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_OTTER_CHECK = re.compile(r"""\.check\(\s*["'](?:tests/)?([^"'\n]+?)(?:\.py)?["']""")
_COMPILE_ERRORS = ("SyntaxError", "IndentationError", "TabError")


class Step(NamedTuple):
    """A cell or a test. `cell` is the student's cell that it runs, or else `teachers` is what it runs."""

    name: str
    cell: Cell | None = None
    teachers: TeachersCell | None = None

    @property
    def kind(self) -> str:
        return self.teachers.kind if self.teachers else STUDENTS_CELL

    @property
    def code(self) -> str:
        return self.teachers.code if self.teachers else self.cell.code if self.cell else ""

    @property
    def is_test(self) -> bool:
        return self.kind not in (STUDENTS_CELL, GIVEN_CELL, IMPORTS)


def steps_of(program: Program, teachers: Sequence[TeachersCell]) -> list[Step]:
    """The student's cells in order. The teacher's version takes the place of a test cell or a read-only cell.

    Any other test follows the last cell that asks otter to check its question. One whose cell the student has deleted
    comes before the next of the teacher's cells that is still there, or else last.
    """
    main = program.files[-1]
    cells = cells_of(main.text.removeprefix("\ufeff"))
    cells = [cell._replace(lines_above=main.offset + cell.lines_above) for cell in cells]
    by_id = {cell.grade_id: position for position, cell in enumerate(cells) if cell.grade_id}
    checked = {name: position for position, cell in enumerate(cells) for name in _OTTER_CHECK.findall(cell.code)}
    placed: list[tuple[float, Step]] = []
    replaced, next_known = set(), len(cells)
    for own in reversed(teachers):
        step = Step(own.name, teachers=own)
        if own.kind == IMPORTS:
            placed.append((-1, step))
        elif own.name in by_id:
            next_known = by_id[own.name]
            if own.kind != STUDENTS_CELL:
                replaced.add(next_known)
                placed.append((next_known, step))
        elif step.is_test:
            placed.append((checked[own.question] + 0.5 if own.question in checked else next_known - 0.5, step))
    students = [(at, Step(f"the code from line {cell.lines_above + 1}", cell)) for at, cell in enumerate(cells)]
    placed = [*reversed(placed), *((at, step) for at, step in students if at not in replaced and step.code.strip())]
    return [step for _, step in sorted(placed, key=lambda pair: pair[0])]


def notebook_run(steps: Sequence[Step], reported: Run) -> Run:
    """From a run in which each step counted as a test, the run in which only the tests do."""
    assert reported.unit is not None
    outcomes = {outcome.name: outcome for outcome in reported.unit.each}
    if reported.unit.doubt or any(step.name not in outcomes for step in steps):
        reason = reported.unit.doubt or reported.message or "the notebook was not run to its end"
        return Run(End.CANNOT_RUN, message=reason, unit=UnitResults())
    tests: list[tuple[TeachersCell, UnitOutcome]] = []
    failed_cells: list[tuple[Step, Run]] = []
    since_last_test = 0
    for step in steps:
        outcome = outcomes[step.name]
        if step.teachers and step.is_test:
            failure = outcome.failure and _cause(outcome.failure, step.code, failed_cells, since_last_test)
            tests.append((step.teachers, outcome._replace(failure=failure, weight=step.teachers.points)))
            since_last_test = len(failed_cells)
        elif outcome.failure and step.kind != IMPORTS:
            failed_cells.append((step, outcome.failure))
    lost = {own.question for own, outcome in tests if own.all_or_nothing and not outcome.passed}
    each = tuple(outcome._replace(score=0) if own.question in lost else outcome for own, outcome in tests)
    failures = [(number, one.failure) for number, one in enumerate(each, 1) if one.failure]
    number, run = min(failures, key=lambda pair: rank_of(pair[1]), default=(0, Run(End.FINISHED)))
    results = (run.unit or UnitResults())._replace(
        passed=frozenset(number for number, one in enumerate(each, 1) if one.passed),
        failed=number,
        each=each,
        failed_cells=tuple(failure for _, failure in failed_cells),
    )
    return replace(run, unit=results)


def rank_of(failure: Run) -> int:
    """As in any program, a compile error outranks an exception, which outranks the rest. But a question that was never
    begun comes last, so that it hides no mistake in the others.
    """
    if failure.exception == "NotImplementedError" or "'ellipsis'" in failure.message:  # otter leaves `...` to fill in
        return 3
    if failure.end is not End.RAISED or failure.fails_test_assertion:
        return 2
    return int(failure.exception not in _COMPILE_ERRORS)


def _cause(failure: Run, code: str, failed_cells: Sequence[tuple[Step, Run]], since_last_test: int) -> Run:
    """The error of the earlier cell that explains this failure of `code`, or else the failure itself."""
    undefined = _UNDEFINED.search(failure.message) if failure.exception == "NameError" else None
    wanted = {undefined[1]} if undefined else set() if failure.line else set(_WORD.findall(code))
    causes = [at for at, (step, error) in enumerate(failed_cells) if wanted & _left_undefined(step, error)]
    if undefined and not causes:  # a stub that only raises does not name what it stands for
        stubs = (at for at, (_, error) in enumerate(failed_cells) if error.exception == "NotImplementedError")
        causes = [at for at in stubs if at >= since_last_test or not failure.line]
    if not causes:
        return failure
    _, error = failed_cells[causes[-1]]
    cause = _cause(error, "", failed_cells[: causes[-1]], 0)
    name = failure.unit.description.partition("\n")[0] if failure.unit else ""
    return replace(cause, unit=UnitResults(description=name))


def _left_undefined(step: Step, error: Run) -> set[str]:
    """The names that a cell would have set, from the statement at which it failed."""
    tree = Program(step.code).tree
    if tree is None or error.exception in _COMPILE_ERRORS:
        return {name for names in _SEEMS_BOUND.findall(step.code) for name in names if name}
    # A line outside the cell is in a function that it called, and does not show which statement that was.
    line = (error.line or 0) - (step.cell.lines_above if step.cell else 0)
    names: set[str] = set()
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names |= {statement.name} if statement.lineno >= line > 0 or not error.line else set()
        elif (statement.end_lineno or 0) >= line:
            names.update(names_bound_in(statement))
    return names
