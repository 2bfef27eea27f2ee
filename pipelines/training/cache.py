"""Measurements kept on disk between training runs, by content and by the analysers' own source."""

import hashlib
import json
import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache

from misstep.features.core.submission import Exercise, Submission
from misstep.pipelines.files import cache_folder, source_digest

Values = Mapping[str, float]


class FeatureCache:
    """One family's numbers. It holds hashes and numbers, no code. If it cannot be used, it warns and holds nothing."""

    def __init__(self, family: str) -> None:
        self._stem = family.replace(" ", "")
        version = source_digest("features/**/*")
        self._path = cache_folder() / "features" / f"{self._stem}-{version}.sqlite"

    def find(self, submissions: Sequence[Submission]) -> dict[Submission, Values]:
        found = {}
        with self._optional(), self._opened() as database:
            for submission in submissions:
                if row := database.execute("SELECT value FROM rows WHERE key = ?", (_key(submission),)).fetchone():
                    found[submission] = json.loads(row[0])
        return found

    def keep(self, measured: Mapping[Submission, Values]) -> None:
        rows = [(_key(submission), json.dumps(values)) for submission, values in measured.items()]
        with self._optional(), self._opened() as database:
            database.executemany("INSERT OR IGNORE INTO rows VALUES (?, ?)", rows)

    def drop_other_versions(self) -> None:
        for path in self._path.parent.glob(f"{self._stem}-*"):
            if not path.name.startswith(self._path.name):
                with suppress(OSError):
                    path.unlink()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS rows (key BLOB PRIMARY KEY, value TEXT)")
            yield database

    @contextmanager
    def _optional(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            warnings.warn(f"Working without the feature cache {self._path} ({error}).", stacklevel=1)


@lru_cache(maxsize=256)
def _exercise_key(exercise: Exercise) -> bytes:
    return hashlib.blake2b(ascii(exercise).encode(), digest_size=16).digest()


def _key(submission: Submission) -> bytes:
    return hashlib.blake2b(
        ascii(submission.code).encode(), digest_size=16, key=_exercise_key(submission.exercise)
    ).digest()
