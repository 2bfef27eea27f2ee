"""Results written down as they come, so that an interrupted run loses nothing."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from misstep.features.program.errors import InputError


@dataclass(frozen=True)
class Journal:
    """Keys and their JSON values, in a file that only grows. Each `add` appends one JSON object on one line.

    A line that was cut short is passed over, so its work is done again. The file is made by the first `add`.
    """

    path: Path

    def add(self, entries: Mapping[str, object]) -> None:
        line = f"\n{json.dumps(dict(entries))}"  # the break comes first, to close a line that was cut short
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as stream:
                stream.write(line.encode())
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path} ({error.strerror}); free space, or make its folder writable."
            ) from error

    def read(self) -> dict[str, Any]:
        """The latest value of each key."""
        return {key: value for entries in self.additions() for key, value in entries.items()}

    def additions(self) -> Iterator[dict[str, Any]]:
        """What each `add` was given, oldest first."""
        try:
            with self.path.open("rb") as lines:
                for line in lines:
                    with suppress(ValueError):
                        if isinstance(entries := json.loads(line), dict):
                            yield entries
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise InputError(f"Cannot read {self.path} ({error.strerror}); delete it to start afresh.") from error
