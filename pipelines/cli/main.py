"""The `misstep` command."""

import importlib
import pkgutil
import sys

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
    try:
        app()
    except InputError as error:
        print(progress.printable(str(error)), file=sys.stderr)
        sys.exit(2)
