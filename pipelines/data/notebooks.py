"""A Jupyter notebook as one program: its code cells in order, each under a comment that gives its number.

The comments stay with the program wherever it goes, as into a labelled table, so a line's cell can always be told.
"""

import re
import textwrap
from itertools import islice
from typing import Any

from misstep.features.program.cells import GIVEN, SET_ASIDE, cells_of, heading
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program
from misstep.pipelines.data import limits
from misstep.pipelines.data.ipython_names import with_what_ipython_gives, without_tools
from misstep.pipelines.data.ipython_syntax import UnusableNotebookError, as_python

HIDDEN_TESTS = "BEGIN HIDDEN TESTS"
_TEST_CELL = "# one of nbgrader's tests, left out"
_GRADE_ID = re.compile(r"[\w.-]{1,200}")
_FUTURE_IMPORT = re.compile(r"^from __future__ import [\w, ]+(?=(?:#.*)?$)", re.MULTILINE)
_TAGS_OF_SKIPPED_CELLS = frozenset({"otter_ignore", "skip-execution"})


def program_of(raw: bytes) -> str:
    notebook = parsed(raw)
    try:
        _check_language(notebook["metadata"])
        names = grade_ids(notebook["cells"])
        sources = {
            number: _TEST_CELL if _is_left_to_teacher(cell, number in names) else with_line_feeds(cell["source"])
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
            and (cell["source"].strip() or number in names)
            and _TAGS_OF_SKIPPED_CELLS.isdisjoint(cell.get("metadata", {}).get("tags", ()))
        }
    except (KeyError, TypeError, AttributeError):
        raise UnusableNotebookError("the notebook is damaged") from None
    if sum(map(len, sources.values())) > limits.PROGRAM_CHARACTERS:
        raise UnusableNotebookError(limits.LONG_PROGRAM)
    cells: list[str] = []
    words: set[str] = set()
    for number, source in sources.items():
        cells.append(f"{heading(number, names.get(number, ''))}{as_python(source, words)}\n")
        words.update(text for _, text in Program(cells[-1]).tokens)
    # Any cell may start with a future import, but a program may have one only at its top.
    futures = _FUTURE_IMPORT.findall("".join(cells))
    given, cells = _without_ipython([_FUTURE_IMPORT.sub(r"pass  # \g<0>", cell) for cell in cells])
    return "".join(line.strip() + GIVEN for line in (*futures, *given)) + _joined(cells)


def _without_ipython(cells: list[str]) -> tuple[list[str], list[str]]:
    """The lines that define what the cells take from IPython, and the cells without their uses of tools.

    A cell that does not compile is kept out of this, since a grader still runs the others.
    """
    broken = {position: cell for position, cell in enumerate(cells) if Program(cell).failure}
    sound = (re.sub(r"(?<=\n).+", "", cell) if position in broken else cell for position, cell in enumerate(cells))
    code = without_tools("".join(sound))
    given, code = with_what_ipython_gives(code, cells_of_lines(code))
    lines = iter(code.split("\n"))
    changed = ["".join(f"{line}\n" for line in islice(lines, cell.count("\n"))) for cell in cells]
    return given, [broken.get(position, cell) for position, cell in enumerate(changed)]


def _joined(cells: list[str]) -> str:
    """IPython compiles each cell alone. So the program must fail to compile if, and where, a cell does."""
    whole = Program("".join(cells))
    for position, cell in enumerate(cells):
        if not (failure := Program(cell).failure):
            continue
        if "'await' outside function" in failure.message:
            raise UnusableNotebookError("the notebook uses await as only Jupyter allows")
        above, below = "".join(cells[:position]), "".join(cells[position + 1 :])
        line = above.count("\n") + (failure.line or 0)
        # Its neighbours may hide or move the error. `pass` ends the statement above, and those below can be set aside.
        apart = f"pass  {cell}" if above else cell
        fitting = (one for one in (whole, Program(above + apart + below)) if one.failure and one.failure.line == line)
        return next((one.source for one in fitting), above + textwrap.indent(below, SET_ASIDE) + apart)
    if whole.failure and not whole.beyond_limits:
        raise UnusableNotebookError(f"the notebook's cells compile only one by one ({whole.failure.message})")
    return whole.source


def cells_of_lines(code: str) -> dict[int, tuple[int, int]]:
    """For each line of a notebook's program, its cell and its line in that cell. Empty for any other program."""
    return {
        cell.lines_above + line: (cell.number, line)
        for cell in cells_of(code)[1:]
        for line in range(1, cell.code.count("\n") + 1)
    }


def parsed(raw: bytes) -> Any:
    # Not `nbformat.reads`, which also validates, and warns of things that no program depends on.
    from nbformat import convert, reader

    try:
        return convert(reader.reads(raw.decode("utf-8-sig")), 4)  # type: ignore[no-untyped-call]
    except Exception as error:  # it raises almost any kind for a damaged file
        raise UnusableNotebookError("the notebook is damaged") from error


def _check_language(metadata: Any) -> None:
    language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
    if language and "python" not in language.lower():
        raise UnusableNotebookError("the notebook is not in Python")


def nbgrader_marks(cell: Any) -> Any:
    return cell.get("metadata", {}).get("nbgrader", {})


def grade_ids(cells: Any) -> dict[int, str]:
    """nbgrader's ids, by the cells' numbers. Of a cell that was copied, the last keeps its id, as in nbgrader."""
    numbers = {str(nbgrader_marks(cell).get("grade_id", "")): number for number, cell in enumerate(cells, 1)}
    return {number: name for name, number in numbers.items() if _GRADE_ID.fullmatch(name)}


def is_test_cell(cell: Any) -> bool:
    marks = nbgrader_marks(cell)
    return not marks.get("solution") and bool(marks.get("grade") or HIDDEN_TESTS in cell["source"])


def _is_left_to_teacher(cell: Any, keeps_its_id: bool) -> bool:
    """A copy of a test cell is the student's own, unless it would show hidden tests."""
    is_copy = "grade_id" in nbgrader_marks(cell) and not keeps_its_id
    return is_test_cell(cell) and (HIDDEN_TESTS in cell["source"] or not is_copy)
