"""The `misstep` command."""

import gc
import io
import os
import signal
import sys
import warnings
from concurrent.futures import BrokenExecutor
from typing import Annotated

import typer

from misstep.features.program.errors import InputError
from misstep.pipelines.cli.baseline import baseline
from misstep.pipelines.cli.causes import causes
from misstep.pipelines.cli.corpus import corpus
from misstep.pipelines.cli.help_text import Command, Group
from misstep.pipelines.cli.label import label
from misstep.pipelines.cli.overview import overview
from misstep.pipelines.cli.predict import predict
from misstep.pipelines.cli.score import score
from misstep.pipelines.cli.train import train
from misstep.pipelines.support import progress
from misstep.pipelines.support.workers import tune_own_process

app = typer.Typer(
    cls=Group,
    help="Name the error in a student's Python program, on a laptop CPU.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _show_version(asked: bool) -> None:
    if asked:
        import importlib.metadata  # slow to import

        progress.print_result(f"misstep {importlib.metadata.version('misstep')}")
        raise typer.Exit


@app.callback()
def _start(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    progress.show()


for command in (baseline, train, predict, label, overview, score, causes):
    app.command(cls=Command)(command)
app.add_typer(corpus, name="corpus")


def main() -> None:
    _restart_if_ascii()
    tune_own_process()
    # XGBoost's threads spin while they wait, which makes training five times slower on a busy laptop.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a cp1252 console cannot show every program
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {progress.printable(str(message))}\n"
    # Unwinding, unlike the default, removes half-written files and stops the workers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except InputError as error:
        _fail(str(error), 2)
    except BrokenExecutor:
        _fail("A worker process was killed, perhaps for want of memory; earlier outputs are as they were.", 1)
    finally:
        gc.freeze()  # or Python searches every object for garbage as it exits


def _restart_if_ascii() -> None:
    """Under an ASCII locale, arguments and file names with accents are garbled. Only a new start can mend that."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONUTF8": "1"})


def _fail(message: str, status: int) -> None:
    progress.say(message)
    sys.exit(status)
