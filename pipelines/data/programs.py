"""Programs that are files of their own, as a table."""

import io
import sys
import tokenize
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from misstep.pipelines.data import limits
from misstep.pipelines.data.opening import DAMAGE, File, decoded
from misstep.pipelines.data.tables import Row, Skip, Table

STDIN = "-"
_UNREADABLE = "the file cannot be read"


def table_of_programs(origin: str, files: list[File], encoding: str | None) -> Table:
    """The files are all on disk, or all in one archive."""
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
    code = None if encoding else _as_python_reads_it(raw)
    if code is None:
        code = decoded(raw, encoding)
    return Skip("the file is not text in a known encoding", name) if code is None else [name, code]


def _as_python_reads_it(raw: bytes) -> str | None:
    """The text by its coding line, if it has one that fits."""
    with suppress(SyntaxError, ValueError, LookupError):
        declared, _ = tokenize.detect_encoding(io.BytesIO(raw).readline)
        if declared != "utf-8" and not raw.isascii():
            return raw.decode(declared)
    return None
