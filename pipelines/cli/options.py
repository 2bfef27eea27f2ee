"""The options of every command that reads submissions."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.errors import InputError

_PANEL = "Reading"

DATA_HELP = "A table, a folder, or one of pymeta, pymeta-v1, starter and defects."

SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Spread the work over the Dask cluster at this address."),
]
ProblemsOption = Annotated[
    Path | None,
    typer.Option("--problems", metavar="FILE", help="The exercises: problems.jsonl or Moodle question XML."),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME=HEADER",
        help="Say which column holds what, as in code=Antwort. Repeatable.",
        rich_help_panel=_PANEL,
    ),
]
SinceOption = Annotated[
    str | None,
    typer.Option("--since", metavar="YYYY-MM-DD", help="Keep rows from this day on.", rich_help_panel=_PANEL),
]
UntilOption = Annotated[
    str | None,
    typer.Option("--until", metavar="YYYY-MM-DD", help="Keep rows to the end of this day.", rich_help_panel=_PANEL),
]
QuestionOption = Annotated[
    list[str] | None,
    typer.Option(
        "--question", metavar="ID", help="Keep this question, by id or name. Repeatable.", rich_help_panel=_PANEL
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The text encoding; detected if not given.", rich_help_panel=_PANEL
    ),
]
PrechecksOption = Annotated[
    bool,
    typer.Option(
        "--prechecks", help="Read CodeRunner's prechecks in place of its submissions.", rich_help_panel=_PANEL
    ),
]


def read_options(
    problems: Path | None = None,
    column: list[str] | None = None,
    since: str | None = None,
    until: str | None = None,
    question: list[str] | None = None,
    encoding: str | None = None,
    prechecks: bool = False,
    *,
    names: bool = False,
) -> ReadOptions:
    return ReadOptions(
        problems=problems,
        columns=dict(map(_name_and_header, column or ())),
        since=_day("--since", since),
        until=_day("--until", until),
        questions=tuple(question or ()),
        encoding=encoding,
        prechecks=prechecks,
        names=names,
    )


def _name_and_header(pair: str) -> tuple[str, str]:
    name, equals, header = pair.partition("=")
    if not equals:
        raise InputError(f"--column {pair} has no '='; write NAME=HEADER, as in --column code=Antwort.")
    return name.strip().lower(), header


def _day(flag: str, text: str | None) -> date | None:
    try:
        return None if text is None else date.fromisoformat(text)
    except ValueError:
        raise InputError(f"{flag} {text} is not a date; write it as 2024-01-31.") from None
