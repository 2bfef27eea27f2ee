"""Variables and files that both sides have. Each side tells the other what it has changed since they last spoke."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import FileIO
from os import makedirs, rmdir, scandir, unlink
from time import time_ns
from typing import Any

from ..errors import BUILTINS

globals().update(__builtins__=BUILTINS)

Changes = tuple[tuple[tuple[str, Any], ...], tuple[str, ...]]
"""What is new or different, by name, and the names that are gone."""
_CLOCK_STEP = 50_000_000
"""Nanoseconds within which a file can be written again and keep its time."""


class Variables:
    """A module's globals. `offers` and `accepts` choose the names that are sent and taken."""

    def __init__(self, names: dict[str, Any], offers: Callable[[str], bool], accepts: Callable[[str], bool]) -> None:
        self.names, self._offers, self._accepts = names, offers, accepts
        self.known: dict[str, Any] = {}

    def changes(self) -> Changes:
        before, self.known = self.known, dict(self.names)
        new = [(name, value) for name, value in self.known.items() if name not in before or before[name] is not value]
        return tuple(item for item in new if self._offers(item[0])), tuple(before.keys() - self.known.keys())

    def take(self, changes: Changes) -> None:
        new, gone = _chosen(changes, self._accepts)
        for name, value in new:
            self.names[name] = self.known[name] = value
        for name in gone:
            self.names.pop(name, None)
            self.known.pop(name, None)


class Folder:
    """The working folder, but for the files that are `private`. The content of a folder within it is None."""

    def __init__(self, path: str, is_private: Callable[[str], bool]) -> None:
        self._path, self._is_private = path, is_private
        self._known: dict[str, tuple[int, bytes | None]] = {}
        self.changes()

    def changes(self) -> Changes:
        before, self._known = self._known, {}
        for name, entry in self._entries(""):
            with suppress(OSError):  # it cannot be read
                written, known = entry.stat().st_mtime_ns, before.get(name)
                if not known or known[0] != written:
                    known = (written * (time_ns() - written > _CLOCK_STEP), None if entry.is_dir() else _read(entry))
                self._known[name] = known
        new = [(name, now[1]) for name, now in self._known.items() if name not in before or before[name][1] != now[1]]
        return tuple(new), tuple(sorted(before.keys() - self._known.keys(), reverse=True))

    def take(self, changes: Changes) -> None:
        new, gone = _chosen(changes, self._is_shared)
        for name in gone:
            with suppress(OSError, KeyError):
                (rmdir if self._known.pop(name)[1] is None else unlink)(f"{self._path}/{name}")
        for name, content in new:
            path = f"{self._path}/{name}"
            makedirs(path if content is None else path.rpartition("/")[0], exist_ok=True)  # noqa: PTH103
            if content is not None:
                with FileIO(path, "w") as file:
                    file.write(content)
            self._known[name] = (0, content)

    def _is_shared(self, name: str) -> bool:
        return {"", ".", ".."}.isdisjoint(name.split("/")) and not self._is_private(name)

    def _entries(self, inner: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
        with suppress(OSError), scandir(f"{self._path}/{inner}") as entries:
            for entry in entries:
                if not self._is_private(name := inner + entry.name):
                    yield name, entry
                    if entry.is_dir(follow_symlinks=False):
                        yield from self._entries(f"{name}/")


def _chosen(changes: Changes, accepts: Callable[[str], bool]) -> Changes:
    """A name must be plain text, since a stand-in could give one name when checked and another when used."""
    new = tuple((name, value) for name, value in changes[0] if type(name) is str and accepts(name))
    return new, tuple(name for name in changes[1] if type(name) is str and accepts(name))


def _read(entry: os.DirEntry[str]) -> bytes:
    with FileIO(entry) as file:
        return file.readall()
