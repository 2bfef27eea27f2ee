"""Reads a program that is a file of its own."""

import io
import re
import sys
import tokenize
from pathlib import Path

from misstep.pipelines.data import limits, notebooks
from misstep.pipelines.data.archives import READING_ERRORS, FileReader
from misstep.pipelines.data.ipython_syntax import UnusableNotebookError
from misstep.pipelines.data.opening import File, checked_encoding
from misstep.pipelines.data.tables import Skip

STDIN = "-"
_NOTEBOOK_ENDINGS = (".ipynb", ".ipynb.txt", ".ipynb.json")
_PROGRAM_ENDINGS = (".py", ".py.txt", *_NOTEBOOK_ENDINGS)
_TEST_NAME = re.compile(r"(test_.*|.*_tests?|tests?|run_?tests)\.py", re.IGNORECASE)


def is_test_name(name: str) -> bool:
    return bool(_TEST_NAME.fullmatch(name))


def is_program_name(name: str) -> bool:
    return name.lower().endswith(_PROGRAM_ENDINGS)


def read_program(file: File, reader: FileReader, encoding: str | None) -> str | Skip:
    def refused(reason: str) -> Skip:
        return Skip(reason, str(file), always_named=True)

    is_notebook = str(file).lower().endswith(_NOTEBOOK_ENDINGS)
    most = limits.OWN_FILE_BYTES if is_notebook else limits.PROGRAM_BYTES
    try:
        raw = sys.stdin.buffer.read(most + 1) if file.path == Path(STDIN) else reader.read(file, most)
    except READING_ERRORS:
        return refused("the file cannot be read")
    if len(raw) > most:
        return refused(f"the notebook is over {most // 10**6} MB" if is_notebook else limits.LONG_PROGRAM)
    try:
        if is_notebook:
            return notebooks.program_of(raw)
        return raw.decode(checked_encoding(encoding)).removeprefix("\ufeff") if encoding else source_text(raw)
    except UnusableNotebookError as error:
        return refused(str(error))
    except UnicodeError:
        return refused(f"the file is not {encoding} text")


def source_text(raw: bytes) -> str:
    """The text by its coding line, or else as UTF-8, as CPython reads it.

    Bytes that do not fit are kept as lone surrogates, so the program fails to compile at their line, as in CPython.
    """
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(raw).readline)
        return raw.decode(encoding, "surrogateescape")
    except (SyntaxError, UnicodeError, LookupError):  # such bytes in the first two lines, or a useless coding line
        return raw.decode("utf-8-sig", "surrogateescape")
