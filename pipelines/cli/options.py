"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from misstep.features.program.errors import InputError
from misstep.pipelines.data.options import ReadOptions

Command = Callable[..., None]

DATA_HELP = "A table, a folder, or one of pymeta, pymeta-v1, starter and defects."

SchedulerOption = Annotated[
    str | None,
    typer.Option("--scheduler", metavar="ADDRESS", help="Spread the work over the Dask cluster at this address."),
]
SeedOption = Annotated[int, typer.Option("--seed", min=0, max=2**31, help="The same seed gives the same results.")]


EngineOption = Annotated[
    Literal["auto", "cpython", "wasm", "monty"],
    typer.Option("--engine", help="What runs programs: auto is CPython where its sandbox works, else wasm."),
]
TimeLimitOption = Annotated[
    float, typer.Option(metavar="SECONDS", help="CPU time for each test, or more if its problem says so.")
]
TrustedOption = Annotated[
    bool, typer.Option("--trusted", help="Use no sandbox: programs can reach your files and the network.")
]
MarksOption = Annotated[
    Path | None,
    typer.Option("--marks", metavar="FILE.csv", help="Where to write each student's mark for each exercise."),
]
GradebookOption = Annotated[
    Path | None,
    typer.Option("--gradebook", metavar="FILE.csv", help="Where to write the marks as Moodle or Canvas imports them."),
]
ReferenceOption = Annotated[
    Path | None,
    typer.Option("--reference", metavar="FILE.py", help="A correct solution. With no tests, some are made up from it."),
]


def with_reading(*only: str) -> Callable[[Command], Command]:
    """Gives a command the reading flags, or `only` these, and passes them to it as one `reading` argument."""
    flags = [flag for flag in inspect.signature(read_options).parameters.values() if not only or flag.name in only]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            reading = read_options(**{flag.name: given.pop(flag.name) for flag in flags})
            command(reading=reading, **given)

        own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "reading"]
        # Typer finds a command's options in these two.
        run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *flags)}
        return run

    return decorate


def _flag(name: str, metavar: str | None, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel="Reading")


def read_options(
    problems: Annotated[
        Path | None,
        _flag("--problems", "PATH", "The exercises: a folder, a test file, a notebook, Moodle XML or problems.jsonl."),
    ] = None,
    column: Annotated[
        list[str] | None,
        _flag("--column", "NAME=HEADER", "Say which column holds what, as in code=Antwort. Repeatable."),
    ] = None,
    since: Annotated[str | None, _flag("--since", "YYYY-MM-DD", "Keep rows from this day on.")] = None,
    until: Annotated[str | None, _flag("--until", "YYYY-MM-DD", "Keep rows to the end of this day.")] = None,
    question: Annotated[
        list[str] | None, _flag("--question", "ID", "Keep this question, by id or name. Repeatable.")
    ] = None,
    encoding: Annotated[str | None, _flag("--encoding", "NAME", "The text encoding; detected if not given.")] = None,
    prechecks: Annotated[
        bool, _flag("--prechecks", None, "Read CodeRunner's prechecks in place of its submissions.")
    ] = False,
    compare: Annotated[
        str | None,
        _flag(
            "--compare",
            "NAME",
            "How all output is graded: exact, echo, no-prompts, tokens, values, contains, near or regex.",
        ),
    ] = None,
) -> ReadOptions:
    return ReadOptions(
        problems=problems,
        columns=dict(map(_name_and_header, column or ())),
        since=_day("--since", since),
        until=_day("--until", until),
        questions=tuple(question or ()),
        encoding=encoding,
        prechecks=prechecks,
        compare=compare or "",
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
