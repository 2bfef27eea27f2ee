"""Verdicts written down as they come, so that an interrupted run loses nothing."""

import hashlib
import json
import sys
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path
from typing import Self

from misstep.features.engines.cpython.worker import Settings
from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.labelling.verdict import Verdict

_FORMAT = 3
"""Raise this when the same program, tests and settings could get another verdict."""


def fingerprint(problem: Problem, settings: Settings) -> str:
    """Everything but the code that a verdict depends on."""
    return _digest([_FORMAT, sys.version, astuple(settings), astuple(problem)])


def key_of(code: str, fingerprint: str) -> str:
    return _digest([fingerprint, code])


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


class Journal:
    """One line of JSON for each verdict, without its `outputs`. A line that was cut short is passed over."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.verdicts: dict[str, Verdict] = {}

    def __enter__(self) -> Self:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self.path.open("ab+", buffering=0)
            self._file.seek(0)
            lines = self._file.readall().splitlines()
        except OSError as error:
            raise self._unwritable(error) from error
        for line in lines:
            with suppress(ValueError):
                match json.loads(line):
                    case [str(key), str(label), str() | None as exception, int() | None as number, str(output)]:
                        self.verdicts[key] = Verdict(label, exception, number, output)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, key: str, verdict: Verdict) -> None:
        self.verdicts[key] = replace(verdict, outputs=(), passed=frozenset(), trial=None)
        if verdict.label is None:  # to be tried again
            return
        line = json.dumps([key, verdict.label, verdict.exception, verdict.line, verdict.output])
        try:
            self._file.write(b"\n" + line.encode())
        except OSError as error:
            raise self._unwritable(error) from error

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"Cannot write in {self.path.parent} ({error.strerror}); free space or choose another path.")
