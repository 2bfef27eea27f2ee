"""The working folder: the program, its stdin and the exercise's files."""

# ruff: noqa: PTH103, PTH106, PTH108, PTH112, PTH113, PTH114, PTH208
# No pathlib, since each import makes every fork slower.

import os
from binascii import crc32
from collections.abc import Iterable
from contextlib import suppress
from io import FileIO

PROGRAM, STDIN = "prog.py", ".stdin"
_MOST_FILES, _LONGEST_REPORTED, _KEPT_OF_A_LONG_FILE = 40, 16_000, 2000


def write_files(files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        if "/" in name:
            os.makedirs(name.rpartition("/")[0], exist_ok=True)
        file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
        written = os.write(file, content)
        os.close(file)
        if written != len(content):
            raise OSError("the test does not fit in the scratch folder")


def written_files(folder: str, laid: Iterable[tuple[str, bytes]]) -> list[tuple[str, str]]:
    """The names and texts of the data files that a run has made or changed. Libraries keep theirs under a dot."""
    written, pending, before = list[tuple[str, str]](), [""], dict(laid)
    with suppress(OSError, MemoryError):
        for inner in pending:  # it grows as it is read
            for name in sorted(os.listdir(f"{folder}/{inner}")):
                path = f"{folder}/{inner}{name}"
                if name.startswith(".") or name.endswith((".py", ".pyc")) or os.path.islink(path):
                    continue
                if os.path.isdir(path):
                    pending.append(f"{inner}{name}/")
                elif os.path.isfile(path) and len(written) < _MOST_FILES:
                    with FileIO(path) as file:
                        content = file.readall()
                    if content != before.get(inner + name):
                        written.append((inner + name, compared_text(content)))
    return written


def compared_text(content: bytes) -> str:
    """Line ends are as reading the file as text gives them. The rest of a long file is told by its checksum.

    Two right programs seldom make the same bytes of a picture or an archive, so those count only as being there.
    """
    if b"\0" in content:
        return "(a file that is not text)"
    content = b"\n".join(line.rstrip() for line in content.rstrip().splitlines())
    if len(content) > _LONGEST_REPORTED:
        content = b"%s\n(and more, with the checksum %d)" % (content[:_KEPT_OF_A_LONG_FILE], crc32(content))
    return content.decode("utf-8", "replace")


def remove_files(folder: str, keep: tuple[str, ...] = (PROGRAM, STDIN)) -> bool:
    """Whether all the others are gone. The server checks too, and is replaced if anything is left."""
    with suppress(OSError, RecursionError):
        for name in os.listdir(folder):
            if name in keep:
                continue
            path = f"{folder}/{name}"
            if os.path.isdir(path) and not os.path.islink(path):
                remove_files(path, keep=())
                os.rmdir(path)
            else:
                os.unlink(path)
        return True
    return False
