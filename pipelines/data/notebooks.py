"""A Jupyter notebook as one program: its code cells in order, each under a comment that gives its number.

The comments stay with the program wherever it goes, as into a labelled table, so a line's cell can always be told.
"""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program
from misstep.pipelines.data import limits

_HEADING = "# %% notebook cell "
_CELL_HEADING = re.compile(rf"{_HEADING}(\d{{1,6}})")
_GIVEN_BY_JUPYTER = "display = print  # as a notebook has it\n"
_USES_DISPLAY = re.compile(r"(?<![\w.])display\(")
_MAGICS_OVER_PYTHON = ("time", "capture", "prun")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_BRINGS_OTHER_CODE = re.compile(r"\s*%(?:run|pylab|store -r|%(?:write)?file .*\.py)\b")
_TIMED = re.compile(r"%time +(?=\S)")
_NOT_PYTHON = re.compile(
    r"""(?P<target>[\w.]++(?:,[ ]*[\w.]++)*+[ ]*=[ ]*)(?:!|%[a-z])
      | [%!?] | [\w.*]++\?\??\s*$ | get_ipython\(\)\.
      | (?:pip3?|conda)[ ]+[a-z]+\b(?<!\bin)(?<!\bis) | (?:ls|cd|cat|mkdir)[ ]+[\w~./]\S*\s*$
    """,
    re.VERBOSE,
)
_PIECE = re.compile(
    r"""(?P<long>\"\"\"|''')(?:\\.|.)*?(?:(?P=long)|\Z) | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'?
      | \#[^\n]* | \\\n | [()\[\]{}\n]
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMAND = re.compile(r"(?:.*\\\n)*+.*\n?")


class UnusableNotebookError(Exception):
    """Its message says why the notebook cannot be judged as a program."""


def program_of(raw: bytes) -> str:
    notebook = _parsed(raw)
    try:
        _check_language(notebook["metadata"])
        sources = {
            number: with_line_feeds(cell["source"])
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code" and not _is_teachers_test(cell)
        }
    except (KeyError, TypeError, AttributeError):
        raise UnusableNotebookError("the notebook is damaged") from None
    if sum(map(len, sources.values())) > limits.PROGRAM_CHARACTERS:
        raise UnusableNotebookError(limits.LONG_PROGRAM)
    cells = (f"{_HEADING}{number}\n{_as_python(source)}\n" for number, source in sources.items() if source.strip())
    code = "".join(cells)
    if "await" in code and (failure := Program(code).failure) and "'await' outside" in failure.message:
        raise UnusableNotebookError("the notebook uses await as only Jupyter allows")
    return _GIVEN_BY_JUPYTER + code if _USES_DISPLAY.search(code) and not _defines_display(code) else code


def line_places(code: str) -> dict[int, tuple[int, int]]:
    """For each line of a notebook's program, its cell and its line in that cell. Empty for any other program."""
    places: dict[int, tuple[int, int]] = {}
    if code.removeprefix(_GIVEN_BY_JUPYTER).startswith(_HEADING):
        cell = start = 0
        for number, line in enumerate(with_line_feeds(code).removesuffix("\n").split("\n"), 1):
            if heading := _CELL_HEADING.fullmatch(line):
                cell, start = int(heading[1]), number
            elif cell:
                places[number] = (cell, number - start)
    return places


def with_cells(sentence: str, places: dict[int, tuple[int, int]]) -> str:
    """A sentence about a notebook's program, with "line 12" as "cell 3, line 2", except in what it quotes."""

    def placed(match: re.Match[str]) -> str:
        place = places.get(int(match[1] or 0))
        return f"cell {place[0]}, line {place[1]}" if place else match[0]

    return re.sub(r"""`[^`]*`|"[^"]*"|(?<!\w)'[^']*'|\bline (\d{1,6})\b""", placed, sentence) if places else sentence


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


def _defines_display(code: str) -> bool:
    tree = Program(code).tree
    return tree is not None and any(isinstance(node, ast.FunctionDef) and node.name == "display" for node in tree.body)


def _as_python(source: str) -> str:
    """A cell, line for line, with nothing in it that only IPython understands."""
    source = source.rstrip("\n")
    if magic := _CELL_MAGIC.match(source):
        _check_self_contained(magic[0])
        if magic[1] not in _MAGICS_OVER_PYTHON:
            return textwrap.indent(source, "# ")
        source = textwrap.indent(magic[0], "# ") + source[magic.end() :]
    # IPython takes the first line's indentation off every line.
    if margin := re.match(r"(?:[ \t]*\n)*+([ \t]+)", source):
        source = re.sub(f"(?m)^{margin[1]}", "", source)
    return "".join(_statements(source))


def _check_self_contained(command: str) -> None:
    if _BRINGS_OTHER_CODE.match(command):
        raise UnusableNotebookError("the notebook needs other code, by a magic such as %run or %%writefile")


def _statements(source: str) -> Iterator[str]:
    """Only a statement's start can be a magic: within brackets or a string, a line may well start with % or !=."""
    start = 0
    while start < len(source):
        command = _COMMAND.match(source, start)
        assert command is not None
        text = command[0].lstrip(" \t")
        margin = command[0][: len(command[0]) - len(text)]
        if timed := _TIMED.match(text):
            start += len(margin) + timed.end()
            yield margin
        elif other := _NOT_PYTHON.match(text):
            _check_self_contained(text)
            start = command.end()
            statement = f"{other['target']}[]" if other["target"] else "pass"
            yield f"{margin}{statement}  # {text.splitlines()[0]}" + "\n" * text.count("\n")
        else:
            end = _statement_end(source, start)
            yield source[start:end]
            start = end


def _statement_end(source: str, start: int) -> int:
    depth = 0
    for piece in _PIECE.finditer(source, start):
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
        if piece[0] == "\n" and depth <= 0:
            return piece.end()
    return len(source)
