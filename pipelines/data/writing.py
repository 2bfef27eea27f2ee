"""CSV whose cells cannot become formulas in a spreadsheet, and that reads back exactly.

A cell that could be a formula gets a leading apostrophe. A program may start with one too, so a last column, MARK,
says which rows were changed; the reader takes apostrophes off in those rows only. The same column marks a row
whose program holds bytes that are not text, which are written as Python escapes.
"""

import csv
import json
import lzma
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from misstep.pipelines.data.cells import text_of
from misstep.pipelines.support import files, progress

if TYPE_CHECKING:
    import pandas as pd

MARK = "misstep_escaped"
_HOLDS_BYTES = "bytes"
_NOT_TEXT = re.compile("[\ud800-\udfff]")
_ESCAPE = re.compile(r"\\(\\|ud[89a-f][\da-f]{2})")
_FORMULA = re.compile(r"'*+(?:[\t\r]|\s*+[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"-\d+(\.\d+)?(e[+-]?\d+)?")


class CsvWriter:
    """Writes rows as they come, to a stream opened with `newline=""`. The header is written at once."""

    def __init__(self, sink: TextIO, header: Sequence[str], *, marked: bool = True) -> None:
        self._writer = csv.writer(sink)
        self._marked = marked
        self._on_terminal = sink.isatty()
        self._write([_escaped(name) for name in header], MARK)

    def write(self, row: Iterable[object]) -> None:
        cells = [text_of(value) for value in row]
        if self._marked and any(map(_NOT_TEXT.search, cells)):
            spelt = (cell.replace("\\", "\\\\").encode(errors="backslashreplace").decode() for cell in cells)
            self._write([_escaped(cell) for cell in spelt], _HOLDS_BYTES)
            return
        safe = [_escaped(cell) for cell in cells]
        self._write(safe, "" if safe == cells else "yes")

    def _write(self, cells: list[str], mark: str) -> None:
        if self._on_terminal:
            cells = [progress.printable(cell) for cell in cells]
        self._writer.writerow([*cells, mark] if self._marked else cells)


def write_csv(path: Path, table: "pd.DataFrame") -> None:
    """Write a whole table, or leave `path` as it was. It gets the MARK column only if some cell needs it."""
    header, rows = [str(name) for name in table.columns], table.to_numpy(dtype=object)
    cells = (text_of(value) for row in (header, *rows) for value in row)
    marked = any(_escaped(cell) != cell or _NOT_TEXT.search(cell) for cell in cells)
    with (
        files.replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as sink,
    ):
        writer = CsvWriter(sink, header, marked=marked)
        for row in rows:
            writer.write(row)


def write_json_lines(path: Path, records: Iterable[Mapping[str, object]], ensure_ascii: bool = False) -> None:
    """Write a corpus's table, packed with xz."""
    lines = "".join(json.dumps(record, ensure_ascii=ensure_ascii) + "\n" for record in records)
    files.write_bytes(path, lzma.compress(lines.encode()))


def unescaped(cell: str, mark: str) -> str:
    """What a cell held before it was written, in a row that has this mark."""
    if cell.startswith("'") and _FORMULA.match(cell):
        cell = cell[1:]
    if mark.strip() == _HOLDS_BYTES:
        return _ESCAPE.sub(lambda escape: "\\" if escape[1] == "\\" else chr(int(escape[1][1:], 16)), cell)
    return cell


def _escaped(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
