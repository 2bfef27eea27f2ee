"""Outputs that a later run replaces. It must know which files are its own, and that nobody has edited them.

A page ends with a hash of itself, and so is known wherever it is moved. A table has no room for one, so its hash is
kept in the cache folder; where that is gone, its header has to do.
"""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from misstep.features.program.errors import InputError
from misstep.pipelines.support import progress
from misstep.pipelines.support.files import check_folders, clear_killed_drafts, replacing_in, write_bytes
from misstep.pipelines.support.memory import path_in_cache

_SEAL = re.compile(rb"<!-- written by misstep: ([\da-f]{64}) -->\n\Z")


class PageChanges(NamedTuple):
    """File names. `not_ours` were in the way of a page, and `outdated` are pages of ours that this run did not make."""

    new: list[str]
    changed: list[str]
    not_ours: list[str]
    outdated: list[str]
    is_first_run: bool


def _sealed(page: str) -> bytes:
    content = page.encode(errors="backslashreplace")
    return content + f"<!-- written by misstep: {_hash(content)} -->\n".encode()


def is_own_page(path: Path) -> bool:
    content = _content(path)
    seal = _SEAL.search(content[-200:])
    return seal is not None and not path.is_symlink() and seal[1].decode() == _hash(content[: -len(seal[0])])


def check_own_page(path: Path) -> None:
    if _holds_something(path) and not is_own_page(path):
        raise _not_ours(path)


def write_own_page(path: Path, page: str) -> None:
    check_own_page(path)
    write_bytes(path, _sealed(page))


def check_folder_of_pages(folder: Path) -> None:
    """A folder of other files is refused, so that pages are never strewn among them by mistake."""
    check_folders(folder)
    clear_killed_drafts(folder.resolve())
    files = [path for path in folder.iterdir() if not path.name.startswith(".")] if folder.is_dir() else []
    if files and not any(_SEAL.search(_content(path)) for path in files if path.suffix == ".html"):
        raise InputError(f"{folder} already holds files, and none of misstep's pages; choose a new or empty folder.")


def update_pages(folder: Path, pages: Iterable[tuple[str, str]], count: int) -> PageChanges:
    """Writes those of the named pages that are new or differ: all of them, or none. It deletes nothing."""
    earlier = {path.name for path in folder.glob("*.html") if is_own_page(path)}
    changes = PageChanges([], [], [], [], not earlier)
    with replacing_in(folder) as (scratch,), progress.task("Writing the students' pages", count) as advance:
        for name, page in pages:
            content, path = _sealed(page), folder / name
            earlier.discard(name)
            advance(1)
            if not (path.exists() or path.is_symlink()):
                changes.new.append(name)
            elif not is_own_page(path):
                changes.not_ours.append(name)
                continue
            elif _content(path) == content:
                continue
            else:
                changes.changed.append(name)
            write_bytes(scratch / name, content)
    return changes._replace(outdated=sorted(earlier))


def check_own_table(path: Path, headers: tuple[str, ...]) -> None:
    """`headers` are the ways in which such a table can start."""
    if _holds_something(path):
        content, noted = _content(path), _content(path_in_cache(path, "hash")).decode()
        if not (noted == _hash(content) if noted else content.decode(errors="replace").startswith(headers)):
            raise _not_ours(path)


def write_own_table(path: Path, text: str) -> None:
    content, note = text.encode(errors="backslashreplace"), path_in_cache(path, "hash")
    with suppress(OSError):  # first, so that an interruption leaves no hash of the earlier table
        note.unlink()
    write_bytes(path, content)
    with suppress(InputError):
        write_bytes(note, _hash(content).encode())


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} was edited, or not written by misstep, and would be lost; move it or choose another name."
    )


def _holds_something(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _content(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file():
            return path.read_bytes()
    return b""


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
