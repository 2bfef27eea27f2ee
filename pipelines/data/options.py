"""The choices that every reader takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path


@dataclass(frozen=True)
class ReadOptions:
    problems: Path | None = None
    """The exercises, in place of the folder's own problems.jsonl."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The file's header for each of our columns that is not recognised by itself."""
    since: date | None = None
    until: date | None = None
    """Both days are included."""
    questions: tuple[str, ...] = ()
    """The ids or names of the questions to keep; all of them if empty."""
    encoding: str | None = None
    prechecks: bool = False
    """Read CodeRunner's prechecks in place of its submissions."""
    names: bool = False
    """Fill `Dataset.names`."""
    compare: str = ""
    """How output is graded, in place of what each problem says."""
    reference: Path | None = None
    """A correct solution to the one problem that the rows answer."""


DEFAULTS = ReadOptions()
