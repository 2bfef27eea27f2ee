"""A scratch store on disk, for exports whose rows must be regrouped or joined and may not fit in memory."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from misstep.features.program.errors import InputError


class Spool:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("create table records (key text, record text)")
        database.execute("create index by_key on records (key)")

    def add(self, key: str, record: dict[str, str]) -> None:
        self._database.execute("insert into records values (?, ?)", (ascii(key), json.dumps(record)))

    def get(self, key: str) -> list[dict[str, str]]:
        return self._under(ascii(key))

    def groups(self) -> Iterator[list[dict[str, str]]]:
        """The records of each key, in the order in which the keys first came."""
        for (key,) in self._database.execute("select key from records group by key order by min(rowid)"):
            yield self._under(key)

    def _under(self, key: str) -> list[dict[str, str]]:
        found = self._database.execute("select record from records where key = ? order by rowid", (key,))
        return [json.loads(record) for (record,) in found]


@contextmanager
def spool(origin: str) -> Iterator[Spool]:
    try:
        # With no name, SQLite makes a private file and removes it however the process ends.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield Spool(database)
    except sqlite3.OperationalError as error:
        raise InputError(
            f"Cannot regroup the rows of {origin} ({error}); free space in the temporary folder."
        ) from error
