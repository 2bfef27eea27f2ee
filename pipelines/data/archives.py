"""Lists and reads the files in folders and zips, and in a student's own zip within those."""

import io
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Self

from misstep.pipelines.data import limits
from misstep.pipelines.data.opening import DAMAGE, File, unreadable

READING_ERRORS = (*DAMAGE, ValueError)
_NOT_SUBMITTED = ("__MACOSX", "__pycache__", "site-packages", "node_modules")
_REPOSITORY_MARKS = (".git", ".github", ".gitignore")


class FileReader:
    """Reads many files, keeping an archive open from one to the next, as opening it reads its whole index."""

    def __init__(self) -> None:
        self._open: dict[bool, tuple[File, zipfile.ZipFile]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for _file, archive in self._open.values():
            archive.close()

    def read(self, file: File, most: int) -> bytes:
        """Its bytes, or one more than `most` of them. Raises one of READING_ERRORS."""
        holder = File(file.path, file.members[:-1])
        with self.archive(holder).open(file.members[-1]) if file.members else file.path.open("rb") as stream:
            return stream.read(most + 1)

    def archive(self, file: File) -> zipfile.ZipFile:
        is_nested = bool(file.members)
        if is_nested in self._open and self._open[is_nested][0] != file:
            self._open.pop(is_nested)[1].close()
        if is_nested not in self._open:
            content = io.BytesIO(self.read(file, limits.OWN_FILE_BYTES)) if is_nested else file.path
            self._open[is_nested] = (file, zipfile.ZipFile(content))
        return self._open[is_nested][1]

    def files_within(self, file: File) -> dict[File, int]:
        """The files in a zip that lies in a folder or in another zip, with their unpacked sizes."""
        return {
            File(file.path, (*file.members, member.filename)): member.file_size
            for member in self.archive(file).infolist()
            if _is_visible(member.filename)
        }


def files_in_folder(folder: Path, repositories: set[tuple[str, ...]] | None = None) -> Iterator[File]:
    """Adds the folders that are git repositories to `repositories`, as the parts of their paths."""

    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        if repositories is not None and any(mark in folders or mark in names for mark in _REPOSITORY_MARKS):
            repositories.add(Path(parent).parts)
        folders[:] = [name for name in folders if not _is_hidden(name) and not _is_environment(Path(parent, name))]
        paths = (Path(parent, name) for name in names if not _is_hidden(name))
        yield from (File(path) for path in paths if path.is_file())


def files_in_archive(path: Path, repositories: set[tuple[str, ...]]) -> list[File] | None:
    """The files in a zip archive; None if it is no archive, or is a workbook."""
    with File(path).open() as stream:
        if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06") or not zipfile.is_zipfile(path):
            return None
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist()}
    except READING_ERRORS as error:
        raise unreadable(path, error) from error
    if "[Content_Types].xml" in members:
        return None
    limits.check_unpacked(str(path), sum(member.file_size for member in members.values()))
    for parts in (File(path, (name,)).parts for name in members):
        repositories.update(parts[:depth] for depth, part in enumerate(parts) if part in _REPOSITORY_MARKS)
    return [File(path, (name,)) for name in members if _is_visible(name)]


def _is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")  # noqa: PTH113 (this one raises nothing for a locked folder)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _NOT_SUBMITTED


def _is_visible(member: str) -> bool:
    return bool(member) and not member.endswith("/") and not any(map(_is_hidden, PurePosixPath(member).parts))
