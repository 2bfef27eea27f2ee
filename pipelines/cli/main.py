"""The `misstep` command."""

import importlib
import io
import pkgutil
import signal
import sys
import warnings
from concurrent.futures import BrokenExecutor

import typer

from misstep.pipelines import cli, progress
from misstep.pipelines.errors import InputError

app = typer.Typer(
    help="Name the error in a student's Python program, on a laptop CPU.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.callback()
def _start() -> None:
    progress.show()


for _module in pkgutil.iter_modules(cli.__path__):
    if _module.name != "main":
        _command = getattr(importlib.import_module(f"{cli.__name__}.{_module.name}"), _module.name, None)
        if isinstance(_command, typer.Typer):
            app.add_typer(_command, name=_module.name)
        elif _command:
            app.command()(_command)


def main() -> None:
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


def _fail(message: str, status: int) -> None:
    print(progress.printable(message), file=sys.stderr)
    sys.exit(status)
