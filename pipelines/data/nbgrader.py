"""The tests in one of the notebooks of nbgrader's `source` folder."""

import re
from pathlib import Path
from typing import Any

from misstep.features.engines.cpython.inside.protocol import GIVEN_CELL, STUDENTS_CELL, TEST_CELL
from misstep.features.engines.unit_tests import TeachersCell
from misstep.features.program.cells import cells_of
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program
from misstep.features.program.submission import Case
from misstep.pipelines.data.example_checks import leading_checks
from misstep.pipelines.data.ipython_syntax import UnusableNotebookError, as_python
from misstep.pipelines.data.notebook_exercise import (
    NotebookTests,
    imports_for_tests,
    mentions,
    statements_of,
)
from misstep.pipelines.data.notebooks import HIDDEN_TESTS, grade_ids, is_test_cell, nbgrader_marks
from misstep.pipelines.data.written_tests import CannotFollowError, checked_points

_AUTOTEST = re.compile(r"^\s*#+ *(?:HASHED +)?AUTOTEST\b", re.MULTILINE)


def is_source(path: Path) -> bool:
    return mentions(path, b'"grade_id"', HIDDEN_TESTS.encode())


def tests_in(notebook: Any, reference: str) -> NotebookTests:
    """`reference` is the notebook's own program, which has its other cells as plain Python."""
    program_cells = {cell.number: cell.code for cell in cells_of(reference)}
    names = grade_ids(notebook["cells"])
    cells: list[TeachersCell] = []
    examples: list[Case] = []
    not_solutions, by_hand = [], 0.0
    for number, cell in enumerate(notebook["cells"], 1):
        marks, name = nbgrader_marks(cell), names.get(number, "")
        if cell["cell_type"] == "code" and is_test_cell(cell):
            cells.append(_test(name or f"cell {number}", cell["source"], marks.get("points", 1)))
            shown = "\n".join(cells[-1].code.split("\n")[: cells[-1].shown_lines])
            examples += leading_checks(tree.body, "") if (tree := Program(shown).tree) else ()
            continue
        if marks.get("grade") or marks.get("task"):
            by_hand += checked_points(marks.get("points", 0), name)
        code = "" if marks.get("solution") else program_cells.get(number, "")
        not_solutions.append(code)
        if name and cell["cell_type"] == "code":
            is_given = marks.get("locked") and not marks.get("solution")
            cells.append(TeachersCell(name, GIVEN_CELL, code) if is_given else TeachersCell(name, STUDENTS_CELL))
    if not (tests := [cell.code for cell in cells if cell.kind == TEST_CELL]):
        raise CannotFollowError("its notebook has no test cells, and is marked by hand")
    return NotebookTests((imports_for_tests([*not_solutions, *tests]), *cells), tuple(examples), by_hand)


def _test(name: str, source: str, points: object) -> TeachersCell:
    if _AUTOTEST.search(source):
        raise CannotFollowError("its tests are made by nbgrader's AUTOTEST, which misstep does not run")
    try:
        code = as_python(with_line_feeds(source), ()) + "\n"
    except UnusableNotebookError as error:
        raise CannotFollowError(f"the test {name} cannot be run: {error}") from None
    statements_of(code, name)
    shown_lines = code.partition(HIDDEN_TESTS)[0].count("\n")
    return TeachersCell(name, TEST_CELL, code, checked_points(points, name), shown_lines)
