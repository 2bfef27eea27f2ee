"""Measurements kept on disk between training runs, by content and by the code that measured them."""

import hashlib
import importlib.metadata
import json
import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache, lru_cache

from misstep.features.causes.measurement import LeadingFinding, Measurement
from misstep.features.families.base import Family
from misstep.features.program.caching import cache_folder, source_digest
from misstep.features.program.modules import COURSE_LIBRARIES
from misstep.features.program.submission import Exercise, Submission
from misstep.pipelines.model.measuring import Values

MEASURING_CODE = ("features/**/*", "pipelines/model/*", "pipelines/training/cache.py")
"""The files whose change may change a measurement, or how it is kept."""
_MEASURING_LIBRARIES = (*sorted(COURSE_LIBRARIES), "componentize-py", "pydantic-monty", "rapidfuzz")
_NOT_DAMAGE = tuple(
    f"SQLITE_{name}" for name in ("BUSY", "LOCKED", "CANTOPEN", "PERM", "READONLY", "FULL", "IOERR", "NOMEM")
)


class FeatureCache:
    """One family's numbers and leading findings, under hashes. It holds no student's code, and so no whole finding.

    A damaged one is deleted, and so built again. One that cannot be used otherwise warns, and holds nothing.
    """

    def __init__(self, family: Family) -> None:
        self._stem = family.family.replace(" ", "")
        self._conditions = family.conditions()
        version = source_digest(*MEASURING_CODE)
        self._path = cache_folder() / "features" / f"{self._stem}-{version}.sqlite"

    def find(self, submissions: Sequence[Submission]) -> dict[Submission, Values]:
        found: dict[Submission, Values] = {}
        with self._surviving_failure(), self._opened() as database:
            for submission in submissions:
                row = database.execute("SELECT value FROM rows WHERE key = ?", (self._key(submission),)).fetchone()
                if row:
                    found[submission] = _from_json(row[0])
        return found

    def keep(self, measured: Mapping[Submission, Values]) -> None:
        rows = [(self._key(submission), _to_json(values)) for submission, values in measured.items()]
        with self._surviving_failure(), self._opened() as database:
            database.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?)", rows)

    def drop_other_versions(self) -> None:
        for path in self._path.parent.glob(f"{self._stem}-*"):
            if not path.name.startswith(self._path.name):
                with suppress(OSError):
                    path.unlink()

    def _key(self, submission: Submission) -> bytes:
        content = ascii((submission.code, self._conditions, _library_versions())).encode()
        return hashlib.blake2b(content, digest_size=16, key=_exercise_key(submission.exercise)).digest()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS rows (key BLOB PRIMARY KEY, value TEXT)")
            yield database

    @contextmanager
    def _surviving_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, ValueError, TypeError) as error:
            if not (_shows_damage(error) and self._deleted()):
                warnings.warn(f"Working without the feature cache {self._path} ({error}).", stacklevel=1)

    def _deleted(self) -> bool:
        try:
            self._path.unlink(missing_ok=True)
        except OSError:
            return False
        return True


def _shows_damage(error: Exception) -> bool:
    """Whether the file's content is at fault, rather than a lock, a permission or a full disk."""
    code = getattr(error, "sqlite_errorname", "")
    return not isinstance(error, OSError) and not code.startswith(_NOT_DAMAGE)


@lru_cache(maxsize=256)
def _exercise_key(exercise: Exercise) -> bytes:
    return hashlib.blake2b(ascii(exercise).encode(), digest_size=16).digest()


@cache
def _library_versions() -> list[str]:
    return [found.version for name in _MEASURING_LIBRARIES for found in importlib.metadata.distributions(name=name)]


def _to_json(values: Values) -> str:
    leading = values.leading if isinstance(values, Measurement) else None
    return json.dumps([values, leading])


def _from_json(text: str) -> Measurement:
    values, leading = json.loads(text)
    measurement = Measurement(values)
    measurement.leading = LeadingFinding(*leading) if leading else None
    return measurement
