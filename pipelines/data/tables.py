"""CSV, TSV, JSON Lines, Parquet and xlsx, each as a header and rows of text that are read as they are needed."""

import csv
import json
import warnings
import zipfile
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from misstep.features.program.errors import InputError
from misstep.pipelines.data import limits
from misstep.pipelines.data.cells import text_of
from misstep.pipelines.data.columns import HEADERS, looks_like_code, no_header, squashed
from misstep.pipelines.data.dataset import UnreadWork
from misstep.pipelines.data.opening import File, unreadable
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.writing import MARK, unescaped

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".xlsx")
_SEPARATORS = ",\t;|"
_ROWS_ABOVE_HEADER = 30
_LONGEST_HEADER = 200
_LONGEST_HEADER_LINE = 100_000
_KNOWN_HEADERS = frozenset(
    (*(spelling for spellings in HEADERS.values() for spelling in spellings), "qasdname", "eventtype", "codestateid")
)
_WEIGHT_OF_A_CHOSEN_HEADER = 10  # a title can hold more known words than the header does
_NO_STORED_VALUE = "a cell is a formula with no stored value (open and save the file in a spreadsheet)"
_TAR_MARK = slice(257, 263)
_OTHER_FORMATS = {b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file", b"%PDF": "a PDF"}


@dataclass(frozen=True)
class Skip:
    """Stands in for a row that cannot be used. One with a `name` is a refusal, and the user is told which it was."""

    reason: str
    name: str = ""
    always_named: bool = False
    """It may be all of a student's work, so it is named however many there are."""
    work: UnreadWork | None = None


Row = list[str] | Skip


@dataclass(frozen=True)
class Table:
    origin: str
    header: list[str]
    rows: Iterable[Row]
    """Each as long as the header. They can be gone through once."""
    notes: tuple[str, ...] = ()
    split: str = ""
    columns: Mapping[str, str] | None = None
    """Set by a reader that made the header itself, so that the user's --column does not apply."""
    of_files: bool = False
    """Whether its ids are the paths of programs."""

    def has(self, *headers: str) -> bool:
        return set(headers) <= set(map(squashed, self.header))

    def records(self) -> Iterator[dict[str, str] | Skip]:
        """Its rows by squashed header."""
        keys = [squashed(cell) for cell in self.header]
        for row in self.rows:
            yield row if isinstance(row, Skip) else dict(zip(keys, row, strict=True))


def read_table(file: File, options: ReadOptions) -> Table:
    """The table in a file, whose format is told from its content."""
    start = file.start(_TAR_MARK.stop)
    chosen = [squashed(header) for header in options.columns.values() if squashed(header)]
    known = dict.fromkeys(_KNOWN_HEADERS, 1) | dict.fromkeys(chosen, _WEIGHT_OF_A_CHOSEN_HEADER)
    if start[_TAR_MARK] in (b"ustar\0", b"ustar ") and b"\0" in start[:100]:
        raise InputError(f"{file} is a tar archive; unpack it and give the folder, or make a zip.")
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise InputError(f"{file} is {kind}; save the table as xlsx or CSV.")
    if start.startswith(b"PAR1"):
        table = _parquet(file)
    elif start.startswith(b"PK\x03\x04"):
        table = _workbook(file, known)
    else:
        table = _text_table(file, options.encoding, known)
    return _without_escapes(table) if table.has(squashed(MARK)) else table


def _text_table(file: File, given_encoding: str | None, known: Mapping[str, int]) -> Table:
    encoding = file.encoding(given_encoding)
    with closing(file.lines(encoding)) as lines:
        first = next((line.strip() for line in lines if line.strip()), "")
    if not first:
        raise InputError(f"{file} is empty; give a table with a header and a row for each submission.")
    if first in ("[", "{") or first.startswith("[{"):
        raise _one_document(file)
    if first.startswith(("<?xml", "<quiz")):
        raise InputError(f"{file} is XML, not a table of submissions; question XML goes after --problems.")
    is_json = first.startswith("{") or file.plain_name.suffix in (".jsonl", ".ndjson")
    table = _json_lines(file, encoding) if is_json else _separated(file, encoding, known)
    if given_encoding or encoding.startswith("utf"):
        return table
    return replace(
        table, notes=(f"{file.plain_name} is not UTF-8 and was read as {encoding}; --encoding overrides that.",)
    )


def _header_among(rows: Sequence[list[str]], known: Mapping[str, int]) -> tuple[int, int]:
    """The position of the row that is most like a header, and the weight of its known headers."""
    words = [{squashed(cell) for cell in row if len(cell) < _LONGEST_HEADER} for row in rows]
    scores = [
        (sum(known.get(word, 0) for word in found), bool("".join(row).strip()))
        for row, found in zip(rows, words, strict=True)
    ]
    best = max(scores, default=(0, False))
    return (scores.index(best) if scores else 0), best[0]


def _check_header(file: File, top: Sequence[list[str]], position: int, score: int) -> None:
    """Refuse a row of data that was taken for the header because one cell is a word such as "answer"."""
    header = top[position] if top else []
    columns = [
        at for at, cell in enumerate(header) if len(cell) < _LONGEST_HEADER and squashed(cell) in HEADERS["code"]
    ]
    has_program_above = any(looks_like_code(row[at]) for row in top[:position] for at in columns if at < len(row))
    is_numbered = any(cell.strip().isdigit() for cell in header)
    if score == 1 and columns and (has_program_above or is_numbered):
        raise no_header(str(file))


def _shaped(origin: str, header: list[str], rows: Iterable[Row], first_number: int) -> Table:
    """A table from a grid in which rows may be empty, or longer or shorter than the header."""
    header = list(header)
    while len(header) > 1 and not header[-1].strip():
        header.pop()
    width = len(header)
    # Some programs leave empty cells off the end of a row, but a row must reach as far as its code.
    needed = max((at + 1 for at, cell in enumerate(header) if squashed(cell) in HEADERS["code"]), default=width)

    def fitted() -> Iterator[Row]:
        for number, row in enumerate(rows, first_number):
            if not row:
                continue
            if isinstance(row, Skip):
                yield Skip(row.reason, f"{origin} row {number}")
                continue
            # In a table of one column, an empty cell is an empty program.
            if (width > 1 and row[:width] == header) or not (any(map(str.strip, row)) or len(row) == width == 1):
                continue
            if any(map(str.strip, row[width:])):
                yield Skip("the row has more cells than the header", f"{origin} row {number}")
            elif len(row) < needed:
                yield Skip("the row has fewer cells than the header", f"{origin} row {number}")
            else:
                yield row[:width] + [""] * (width - len(row))

    return Table(origin, header, fitted())


def _separated(file: File, encoding: str, known: Mapping[str, int]) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    with closing(file.lines(encoding)) as lines:
        # Only the start of a very long line: it can be no header, and each separator would have to go through it.
        first_lines = [line[:_LONGEST_HEADER_LINE] for line in islice(lines, _ROWS_ABOVE_HEADER)]
    candidates = []
    for separator in _SEPARATORS:
        top: list[list[str]] = []
        with suppress(csv.Error):
            top.extend(csv.reader(first_lines, delimiter=separator))
        position, score = _header_among(top, known)
        header = top[position] if top else []
        candidates.append((score, len(header), separator, position, header, top))
    score, _, separator, position, header, top = max(candidates, key=lambda candidate: candidate[:2])
    _check_header(file, top, position, score)
    if _is_padded(header, top[position + 1 :], separator):
        raise InputError(
            f"{file} has a space after every {separator!r}, which cannot be told from a program's indentation; "
            "save it without those spaces."
        )
    return _shaped(str(file), header, _csv_rows(file, encoding, separator, position + 1), position + 2)


def _is_padded(header: list[str], rows: list[list[str]], separator: str) -> bool:
    def is_spaced(row: list[str]) -> bool:
        # A cell that needs quotation marks may have been spared the space.
        bare = [cell for cell in row[1 : len(header)] if cell and not set(cell) & {separator, '"', "\r", "\n"}]
        return bool(bare) and all(cell.startswith(" ") for cell in bare)

    has_later_code = any(squashed(cell) in HEADERS["code"] for cell in header[1:])
    return has_later_code and is_spaced(header) and any(map(is_spaced, rows))


def _csv_rows(file: File, encoding: str, separator: str, rows_above: int) -> Iterator[list[str]]:
    lines = file.lines(encoding)
    above = csv.reader(lines, delimiter=separator)
    reader = csv.reader(lines, delimiter=separator, strict=True)
    last_good_line = 0
    try:
        list(islice(above, rows_above))
        for row in reader:
            last_good_line = reader.line_num
            yield row
    except csv.Error as error:
        line = above.line_num + last_good_line + 1
        if "field limit" in str(error):
            raise limits.TooLargeError(
                f"{file} has a cell of over {limits.LINE_CHARACTERS:,} characters at line {line}; remove that row."
            ) from None
        raise InputError(
            f"{file} is cut short or has a stray quotation mark in the row that starts at line {line}; "
            "mend that row or export the file again."
        ) from None


def json_objects(file: File, encoding: str) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Each line's number and its object, or None if it holds no object. Numbers stay as they were typed."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    for number, line in enumerate(file.lines(encoding), 1):
        if line := line.strip().lstrip("\ufeff"):
            try:
                value = decoder.decode(line)
            except (ValueError, RecursionError):
                value = None
            yield number, value if isinstance(value, dict) else None


def _one_document(file: File) -> InputError:
    return InputError(f"{file} is one JSON document; save it as JSON Lines, with one submission on each line.")


def _json_lines(file: File, encoding: str) -> Table:
    holds_columns: dict[str, bool] = {}
    for _, record in json_objects(file, encoding):
        for key, value in (record or {}).items():
            holds_columns[key] = holds_columns.get(key, True) and isinstance(value, dict | list)
    header = list(holds_columns)
    if header and all(holds_columns.values()):  # as pandas saves by default
        raise _one_document(file)
    if not header:
        raise InputError(f"{file} has no line that is a JSON object; write one submission on each line.")

    def rows() -> Iterator[Row]:
        for number, record in json_objects(file, encoding):
            row: Row = Skip("the line is not a JSON object", f"{file} line {number}")
            if record is not None:
                with suppress(RecursionError):
                    row = [text_of(record.get(key)) for key in header]
            yield row

    return Table(str(file), header, rows())


@contextmanager
def _library_errors(file: File) -> Iterator[None]:
    """Turns any error into an InputError, as pyarrow and openpyxl raise almost any kind for a damaged file."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise unreadable(file, error) from error


def _parquet(file: File) -> Table:
    import pyarrow.parquet

    with _library_errors(file), file.open() as stream:
        parquet = pyarrow.parquet.ParquetFile(stream)
        header, groups = parquet.schema_arrow.names, range(parquet.num_row_groups)
        limits.check_unpacked(str(file), sum(parquet.metadata.row_group(group).total_byte_size for group in groups))

    def rows() -> Iterator[Row]:
        with _library_errors(file), file.open() as stream:
            parquet = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            for batch in parquet.iter_batches(batch_size=1000, use_threads=False):
                for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    if any(row := [text_of(value) for value in values]) or len(row) == 1:
                        yield row

    return Table(str(file), header, rows())


def _workbook(file: File, known: Mapping[str, int]) -> Table:
    with _opened_workbook(file) as book:
        tops = {
            sheet.title: list(map(_texts, islice(sheet.iter_rows(), _ROWS_ABOVE_HEADER))) for sheet in book.worksheets
        }
    found = {title: _header_among(top, known) for title, top in tops.items() if top}
    if not found:
        raise InputError(f"{file} is empty; give a table with a header and a row for each submission.")
    title = max(found, key=lambda title: found[title][1])
    position = found[title][0]
    header = tops[title][position]
    _check_header(file, tops[title], position, found[title][1])
    read_columns = {at for at, cell in enumerate(header) if squashed(cell) in known}

    def rows() -> Iterator[Row]:
        with _opened_workbook(file) as book, closing(_formula_rows(file, title)) as formula_rows:
            for number, cells in islice(enumerate(book[title].iter_rows()), position + 1, None):
                blank = [at for at in read_columns if at < len(cells) and _is_stored_without_value(cells[at])]
                if blank and next(formulas for at, formulas in formula_rows if at == number) & {*blank}:
                    yield Skip(_NO_STORED_VALUE)
                elif cells:
                    yield _texts(cells) + [""] * (len(header) - len(cells))

    notes = (f"Only the sheet {title!r} of {file.plain_name} was read.",) if len(found) > 1 else ()
    return replace(_shaped(str(file), header, rows(), position + 2), notes=notes)


@contextmanager
def _opened_workbook(file: File, *, formulas: bool = False) -> Iterator[Any]:
    import openpyxl

    with _library_errors(file), file.open() as stream:
        limits.check_unpacked(str(file), sum(member.file_size for member in zipfile.ZipFile(stream).infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            book = openpyxl.load_workbook(stream, read_only=True, data_only=not formulas)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some exporters state them wrongly
        with closing(book):
            yield book


def _texts(cells: Iterable[Any]) -> list[str]:
    from openpyxl.utils.escape import unescape

    return [unescape(text_of(cell.value)) for cell in cells]  # Excel stores a carriage return as _x000D_


def _is_stored_without_value(cell: Any) -> bool:
    """A cell that is not in the file has no coordinate, and a formula whose result is "" has the type "str"."""
    return cell.value is None and hasattr(cell, "coordinate") and cell.data_type != "str"


def _formula_rows(file: File, title: str) -> Generator[tuple[int, set[int]]]:
    """Each row's position, and those of its formulas. openpyxl shows formulas or their values, never both."""
    with _opened_workbook(file, formulas=True) as book:
        for number, cells in enumerate(book[title].iter_rows()):
            yield number, {at for at, cell in enumerate(cells) if cell.data_type == "f"}


def _without_escapes(table: Table) -> Table:
    """A table that we wrote, as it was before its cells were made safe for spreadsheets."""
    mark = [squashed(cell) for cell in table.header].index(squashed(MARK))

    def restored(row: list[str]) -> list[str]:
        cells = row[:mark] + row[mark + 1 :]
        return [unescaped(cell, row[mark]) for cell in cells] if row[mark].strip() else cells

    rows = (row if isinstance(row, Skip) else restored(row) for row in table.rows)
    return replace(table, header=restored(table.header), rows=rows)
