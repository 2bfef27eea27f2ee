"""The working folder: the program, its stdin and the exercise's files."""

# ruff: noqa: PTH103, PTH106, PTH108, PTH112, PTH114, PTH208
# No pathlib, since each import makes every fork slower.

import os
from collections.abc import Iterable
from contextlib import suppress

PROGRAM, STDIN = "prog.py", ".stdin"


def write_files(files: Iterable[tuple[str, bytes]]) -> None:
    for name, content in files:
        if "/" in name:
            os.makedirs(name.rpartition("/")[0], exist_ok=True)
        file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
        written = os.write(file, content)
        os.close(file)
        if written != len(content):
            raise OSError("the test does not fit in the scratch folder")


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
