"""A Jupyter notebook as one program: its code cells in order, each under a comment that gives its number.

The comments stay with the program wherever it goes, as into a labelled table, so a line's cell can always be told.
"""

import re
from typing import Any

from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program
from misstep.pipelines.data import limits
from misstep.pipelines.data.ipython_names import with_what_ipython_gives, without_tools
from misstep.pipelines.data.ipython_syntax import UnusableNotebookError, as_python

IGNORES_TESTS = "the reference is nbgrader's source notebook, whose test cells misstep does not run"
_HEADING = "# %% notebook cell "
_CELL_HEADING = re.compile(rf"(?:pass  )?{_HEADING}(\d{{1,6}})")
_GIVEN = "  # as a notebook has it\n"
_START = re.compile(rf"(?:.*{_GIVEN})*+{_HEADING}")
_TEST_CELL = "# one of nbgrader's tests, left out"
_FUTURE_IMPORT = re.compile(r"^from __future__ import [\w, ]+(?=(?:#.*)?$)", re.MULTILINE)
_TAGS_OF_SKIPPED_CELLS = frozenset({"otter_ignore", "skip-execution"})


def program_of(raw: bytes) -> str:
    notebook = _parsed(raw)
    try:
        _check_language(notebook["metadata"])
        sources = {
            number: _TEST_CELL if _is_teachers_test(cell) else with_line_feeds(cell["source"])
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
            and cell["source"].strip()
            and _TAGS_OF_SKIPPED_CELLS.isdisjoint(cell.get("metadata", {}).get("tags", ()))
        }
    except (KeyError, TypeError, AttributeError):
        raise UnusableNotebookError("the notebook is damaged") from None
    if sum(map(len, sources.values())) > limits.PROGRAM_CHARACTERS:
        raise UnusableNotebookError(limits.LONG_PROGRAM)
    cells: list[str] = []
    words: set[str] = set()
    for number, source in sources.items():
        cells.append(f"{_HEADING}{number}\n{as_python(source, words)}\n")
        words.update(text for _, text in Program(cells[-1]).tokens)
    # Any cell may start with a future import, but a program may have one only at its top.
    futures = _FUTURE_IMPORT.findall("".join(cells))
    code = _joined([_FUTURE_IMPORT.sub(r"pass  # \g<0>", cell) for cell in cells])
    code = without_tools(code)
    given, code = with_what_ipython_gives(code, cells_of_lines(code))
    return "".join(line.strip() + _GIVEN for line in (*futures, *given)) + code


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
        # Its neighbours may hide or move the error. `pass` ends the statement above, and no run gets to those below.
        apart = f"{above}pass  {cell}" if above else cell
        fitting = (one for one in (whole, Program(apart + below)) if one.failure and one.failure.line == line)
        return next((one.source for one in fitting), apart)
    if whole.failure and not whole.beyond_limits:
        raise UnusableNotebookError(f"the notebook's cells compile only one by one ({whole.failure.message})")
    return whole.source


def has_teachers_tests(code: str) -> bool:
    """Whether a program was made of a notebook with nbgrader's tests in it."""
    return bool(_START.match(code)) and (_TEST_CELL in code or "BEGIN HIDDEN TESTS" in code)


def cells_of_lines(code: str) -> dict[int, tuple[int, int]]:
    """For each line of a notebook's program, its cell and its line in that cell. Empty for any other program."""
    places: dict[int, tuple[int, int]] = {}
    if _START.match(code):
        cell = start = 0
        for number, line in enumerate(with_line_feeds(code).removesuffix("\n").split("\n"), 1):
            if heading := _CELL_HEADING.fullmatch(line):
                cell, start = int(heading[1]), number
            elif cell:
                places[number] = (cell, number - start)
    return places


def _parsed(raw: bytes) -> Any:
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


def _is_teachers_test(cell: Any) -> bool:
    marks = cell.get("metadata", {}).get("nbgrader", {})
    return bool(marks.get("grade") and not marks.get("solution"))
