"""What the readers of nbgrader's and otter's assignments share."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from misstep.features.engines.cpython.inside.protocol import IMPORTS
from misstep.features.engines.unit_tests import TeachersCell
from misstep.features.program.program import Program
from misstep.features.program.submission import Case
from misstep.pipelines.data import limits
from misstep.pipelines.data.ipython_syntax import UnusableNotebookError
from misstep.pipelines.data.notebooks import parsed
from misstep.pipelines.data.written_tests import CannotFollowError


class NotebookTests(NamedTuple):
    """`examples` are the visible checks that the dry run can make. `points_by_hand` are for what no test marks."""

    cells: tuple[TeachersCell, ...]
    examples: tuple[Case, ...]
    points_by_hand: float = 0.0


def mentions(path: Path, *words: bytes) -> bool:
    """A quick look at a notebook, before it is parsed."""
    if path.suffix != ".ipynb" or not path.is_file() or path.stat().st_size > limits.OWN_FILE_BYTES:
        return False
    raw = path.read_bytes()
    return any(word in raw for word in words)


def read_notebook(path: Path) -> Any:
    try:
        return parsed(path.read_bytes())
    except UnusableNotebookError as error:
        raise CannotFollowError(f"{path.name} was not read: {error}") from None


def statement_in(notebook: Any) -> str:
    """The notebook's text, without model answers and mark schemes."""
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "markdown"]
    marks = (cell.get("metadata", {}).get("nbgrader", {}) for cell in cells)
    private = [one.get("solution") or one.get("task") for one in marks]
    texts = (str(cell.get("source", "")) for cell, is_private in zip(cells, private, strict=True) if not is_private)
    return "\n\n".join(text for text in texts if "SOLUTION" not in text)


def statements_of(code: str, test: str) -> list[ast.stmt]:
    if (tree := Program(code).tree) is None:
        raise CannotFollowError(f"the test {test} does not compile")
    return tree.body


def imports_for_tests(codes: Iterable[str]) -> TeachersCell:
    """A test may rely on what another cell imports. It gets that from the library itself, and not from the student."""
    lines = dict.fromkeys(line for code in codes for line in _imports(code))
    return TeachersCell("the tests' imports", IMPORTS, "\n".join(["display = print", *lines]))


def _imports(code: str) -> Iterator[str]:
    tree = Program(code).tree
    for statement in tree.body if tree else ():
        if isinstance(statement, ast.Import | ast.ImportFrom):
            yield ast.unparse(statement)
