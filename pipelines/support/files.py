"""Where misstep keeps files, and how it writes them without ever leaving half of one, or half of a set."""

import os
import shutil
import sys
import tempfile
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from misstep.features.program.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` only if the block succeeds."""
    _require_file_name(path)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name[-50:]}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()  # so that a path that cannot be written fails before any long work
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def replacing_in(*folders: Path) -> Iterator[list[Path]]:
    """Give a scratch folder for each of these. The files written there move in if the block succeeds: all, or none.

    They replace files of the same names, and leave the others.
    """
    drafts = [_Draft(folder.resolve()) for folder in folders]
    try:
        try:
            yield [draft.start() for draft in drafts]
            for draft in drafts:
                draft.move_in()
        except BaseException:
            for draft in drafts:
                draft.undo()
            raise
        for draft in drafts:
            draft.keep()
    except OSError as error:
        raise _unwritable(" and ".join(map(str, folders)), error) from error
    except InputError as error:  # the user knows nothing of the scratch folders
        message = str(error)
        for draft in drafts:
            message = message.replace(str(draft.new), str(draft.folder))
        raise InputError(message) from error


class _Draft:
    """A folder's next files, kept in a hidden folder until all are written.

    A new or empty folder is drafted beside its place and appears by one rename, which not even a kill can cut in half.
    Any other is drafted inside, and the files move one by one. Each move is first noted under `undo`, so that the next
    run can take back what a killed one began.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._beside = _can_be_renamed_over(folder)
        self._hidden = (folder.parent if self._beside else folder) / f"{_draft_prefix(folder)}{uuid.uuid4().hex[:8]}"
        self.new = self._hidden / "new"

    def start(self) -> Path:
        clear_killed_drafts(self.folder)
        for part in ("new", "undo/replaced", "undo/added"):
            (self._hidden / part).mkdir(parents=True)
        if self._beside and self.folder.exists():
            shutil.copystat(self.folder, self.new)  # a private folder stays private
        return self.new

    def move_in(self) -> None:
        if self._beside:
            self.new.replace(self.folder)
            return
        for file in sorted(self.new.iterdir()):
            target = self.folder / file.name
            _require_file_name(target)
            if os.path.lexists(target):
                target.replace(self._hidden / "undo/replaced" / file.name)
            else:
                (self._hidden / "undo/added" / file.name).touch()
            file.replace(target)

    def keep(self) -> None:
        (self._hidden / "undo").replace(self._hidden / "done")  # in one step, or a kill could leave half the notes
        shutil.rmtree(self._hidden, ignore_errors=True)

    def undo(self) -> None:
        if self._beside and (self._hidden / "undo").exists() and not self.new.exists():
            self.folder.replace(self.new)
        _undo_moves(self._hidden)


def _can_be_renamed_over(folder: Path) -> bool:
    """Whether a new folder can take its place unnoticed."""
    if not folder.exists():
        return True
    is_own = sys.platform != "win32" and (folder.stat().st_uid, folder.stat().st_gid) == (os.geteuid(), os.getegid())
    is_free = folder != Path.cwd() and not os.path.ismount(folder) and os.access(folder.parent, os.W_OK)
    return is_own and is_free and not any(folder.iterdir())


def _draft_prefix(folder: Path) -> str:
    return f".unfinished-{zlib.crc32(os.fsencode(folder.name)):08x}-"


def clear_killed_drafts(folder: Path) -> None:
    for hidden in folder.parent.glob(f"{_draft_prefix(folder)}*"):
        shutil.rmtree(hidden, ignore_errors=True)
    for hidden in folder.glob(f"{_draft_prefix(folder)}*"):
        _undo_moves(hidden)


def _undo_moves(hidden: Path) -> None:
    for earlier in hidden.glob("undo/replaced/*"):
        earlier.replace(hidden.parent / earlier.name)
    for added in hidden.glob("undo/added/*"):
        (hidden.parent / added.name).unlink(missing_ok=True)
    shutil.rmtree(hidden, ignore_errors=True)


def _unwritable(path: Path | str, error: OSError) -> InputError:
    return InputError(f"Cannot write {path} ({error.strerror or error}); free space or choose another path.")


def check_writable(path: Path, inputs: Iterable[Path | str | None] = ()) -> None:
    """Fails now rather than after long work, and never lets an output take the place of an input."""
    _require_file_name(path)
    if path.exists() and any(given and Path(given).exists() and path.samefile(given) for given in inputs):
        raise InputError(f"{path} is one of the inputs, and would be overwritten; choose another name.")
    check_folders(path.parent)


def check_folders(*folders: Path) -> None:
    """Fails now rather than after long work, and leaves no empty folder behind."""
    for folder in folders:
        try:
            nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(path))
            with tempfile.NamedTemporaryFile(dir=nearest):
                pass
        except OSError as error:
            raise InputError(f"Cannot write to {folder} ({error.strerror}); choose another path.") from error


def _require_file_name(path: Path) -> None:
    try:
        taken = path.exists() and not path.is_file()
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}); choose another path.") from error
    if taken:
        raise InputError(f"{path} is a folder or a device; give the name of a file to write.")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
