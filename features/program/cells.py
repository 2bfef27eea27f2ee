"""The comments that mark the cells in a notebook's program, and the program divided at them."""

import re
from typing import NamedTuple

from misstep.features.program.lexer import with_line_feeds

GIVEN = "  # as a notebook has it\n"
"""Ends each line above the first cell. Those lines define what IPython would."""
HEADING = "# %% notebook cell "
SET_ASIDE = "# (set aside) "
"""Starts each line of the cells that would hide or move a syntax error, and so are put above its cell as comments."""
_ANY_HEADING = re.compile(rf"(?:pass  )?{HEADING}(\d{{1,6}})(?: \(nbgrader: (.+)\))?")
_START = re.compile(rf"(?:.*{GIVEN})*+(?:{re.escape(SET_ASIDE)})?{HEADING}")


class Cell(NamedTuple):
    """number: counts every cell of the notebook from 1. It is 0 for code above the first cell, and for a script.
    grade_id: nbgrader's name for the cell, if it has one.
    lines_above: how many of the program's lines come before its code.
    """

    number: int
    grade_id: str
    lines_above: int
    code: str


def heading(number: int, grade_id: str) -> str:
    return f"{HEADING}{number} (nbgrader: {grade_id})\n" if grade_id else f"{HEADING}{number}\n"


def is_notebook(code: str) -> bool:
    return bool(_START.match(code))


def cells_of(code: str) -> list[Cell]:
    """In the notebook's order. The first has the number 0, and may be empty. A script is just that one."""
    if not is_notebook(code):
        return [Cell(0, "", 0, with_line_feeds(code))]
    starts: list[tuple[int, str, int]] = [(0, "", 0)]
    bodies: list[list[str]] = [[]]
    for position, line in enumerate(with_line_feeds(code).removesuffix("\n").split("\n"), 1):
        line = line.removeprefix(SET_ASIDE)
        if found := _ANY_HEADING.fullmatch(line):
            starts.append((int(found[1]), found[2] or "", position))
            bodies.append([])
        else:
            bodies[-1].append(f"{line}\n")
    cells = (Cell(*start, "".join(body)) for start, body in zip(starts, bodies, strict=True))
    return sorted(cells, key=lambda cell: cell.number)
