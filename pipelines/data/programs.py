"""Programs that are files of their own, as a table."""

import io
import sys
import tokenize
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from misstep.pipelines.data import limits
from misstep.pipelines.data.opening import DAMAGE, File, checked_encoding
from misstep.pipelines.data.tables import Row, Skip, Table

STDIN = "-"
_UNREADABLE = "the file cannot be read"


def table_of_programs(origin: str, files: list[File], encoding: str | None) -> Table:
    """A table with a row for each file. The files must be all on disk, or all in one archive."""
    rows = _archived(files, encoding) if files[0].member else _on_disk(files, encoding)
    return Table(origin, ["id", "code"], rows, columns={}, of_files=True)


def _on_disk(files: Iterable[File], encoding: str | None) -> Iterator[Row]:
    for file in files:
        if file.path == Path(STDIN):
            yield _program(STDIN, sys.stdin.buffer, encoding)
            continue
        try:
            with file.path.open("rb") as stream:
                yield _program(str(file), stream, encoding)
        except OSError:
            yield Skip(_UNREADABLE, str(file))


def _archived(files: list[File], encoding: str | None) -> Iterator[Row]:
    with zipfile.ZipFile(files[0].path) as archive:
        for file in files:
            try:
                with archive.open(file.member) as stream:
                    yield _program(str(file), stream, encoding)
            except (*DAMAGE, UnicodeError):
                yield Skip(_UNREADABLE, str(file))


def _program(name: str, stream: IO[bytes], encoding: str | None) -> Row:
    raw = stream.read(limits.PROGRAM_BYTES + 1)
    if len(raw) > limits.PROGRAM_BYTES:
        return Skip(limits.LONG_PROGRAM, name)
    if not encoding:
        return [name, _source_text(raw)]
    try:
        return [name, raw.decode(checked_encoding(encoding)).removeprefix("\ufeff")]
    except UnicodeError:
        return Skip(f"the file is not {encoding} text", name)


def _source_text(raw: bytes) -> str:
    """The text by its coding line, or else as UTF-8, as CPython reads it.

    Bytes that do not fit are kept as lone surrogates, so the program fails to compile at their line, as in CPython.
    """
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(raw).readline)
        return raw.decode(encoding, "surrogateescape")
    except (SyntaxError, UnicodeError, LookupError):  # such bytes in the first two lines, or a useless coding line
        return raw.decode("utf-8-sig", "surrogateescape")
