"""Where misstep keeps files, and how it writes them without ever leaving half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from misstep.pipelines.errors import InputError


def cache_folder() -> Path:
    """The user's cache folder for misstep, which MISSTEP_CACHE overrides."""
    return Path(os.environ.get("MISSTEP_CACHE") or platformdirs.user_cache_path("misstep", appauthor=False))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` only if the block succeeds."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder; give the name of a file to write.")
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


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
