"""Where misstep keeps files, and how it writes them without ever leaving half of one."""

import hashlib
import importlib
import os
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import platformdirs

from misstep.features.program.errors import InputError


def cache_folder() -> Path:
    """The user's cache folder for misstep, which MISSTEP_CACHE overrides."""
    return Path(os.environ.get("MISSTEP_CACHE") or platformdirs.user_cache_path("misstep", appauthor=False))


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
        raise InputError(
            f"Cannot write {path} ({error.strerror or error}); free space or choose another path."
        ) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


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


def check_empty_folder(folder: Path) -> None:
    """`check_folders`, for a folder whose files must neither replace others nor be mixed with them."""
    check_folders(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise InputError(f"{folder} already holds files; choose a new or empty folder.")


def _require_file_name(path: Path) -> None:
    try:
        taken = path.exists() and not path.is_file()
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}); choose another path.") from error
    if taken:
        raise InputError(f"{path} is a folder or a device; give the name of a file to write.")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


@cache
def source_digest(*patterns: str) -> str:
    """A hash of the installed files that match, such as "features/**/*", and of the Python version that reads them."""
    digest = hashlib.blake2b(repr(sys.version_info[:2]).encode(), digest_size=8)
    for pattern in patterns:
        package, _, rest = pattern.partition("/")
        for path in sorted(Path(importlib.import_module(f"misstep.{package}").__path__[0]).glob(rest)):
            if path.is_file() and path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.hexdigest()
