"""JSON values appended to a file as they come, so that slow work is never done twice."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from misstep.features.program.errors import InputError


def entries(path: Path) -> Iterator[Any]:
    """The entries saved so far. One that was cut short is skipped, so its work is done again."""
    if path.is_file():
        with path.open("rb") as lines:
            for line in lines:
                with suppress(ValueError):
                    yield json.loads(line)


def append(path: Path, entry: object) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as stream:
            stream.write(f"\n{json.dumps(entry)}".encode())  # the break comes first, to close a line that was cut short
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}); set MISSTEP_CACHE to another folder.") from error
