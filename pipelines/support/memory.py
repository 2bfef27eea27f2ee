"""What one run of a command keeps for the next run with the same outputs, so that late work alone is judged."""

import hashlib
import json
import os
import pickle
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from misstep.features.program.caching import cache_folder, source_digest
from misstep.features.program.errors import InputError
from misstep.pipelines.support import progress
from misstep.pipelines.support.files import write_bytes

_KEPT_SECONDS = 180 * 24 * 3600


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def version() -> str:
    """Changes with any code that could give a program another result."""
    return source_digest("features/**/*.py", "pipelines/**/*.py")


def path_in_cache(output: Path, ending: str) -> Path:
    return cache_folder() / "runs" / f"{digest(os.fspath(output.resolve()))[:32]}.{ending}"


class Memory:
    """It lies in the user's cache folder and not among the outputs, which are passed around: it holds what programs
    printed on hidden tests, and whoever can write to it can change marks, or run code as it is read.
    """

    def __init__(self, output: Path) -> None:
        self._path = path_in_cache(output, "pickle")

    def recall(self) -> dict[str, Any]:
        """Nothing, if it is damaged or another version of misstep wrote it."""
        with suppress(Exception), self._path.open("rb") as stream:  # a damaged pickle can raise anything
            if stream.readline().decode().strip() == version():
                return dict(pickle.load(stream))
        return {}

    def keep(self, entries: dict[str, Any]) -> None:
        """In place of all that was kept before."""
        try:
            write_bytes(self._path, f"{version()}\n".encode() + pickle.dumps(entries))
        except InputError as error:
            progress.say(f"The next run will have to judge every program again. {error}")
        for path in self._path.parent.glob("*.pickle"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _KEPT_SECONDS:
                    path.unlink()
