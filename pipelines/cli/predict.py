"""misstep predict"""

from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from misstep.features.program.errors import InputError
from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.diagnosis.detail import Detail

Format = Literal["text", "jsonl", "csv"]
_FORMAT_OF_SUFFIX: dict[str, Format] = {"": "text", ".txt": "text", ".jsonl": "jsonl", ".csv": "csv"}


@options.with_reading()
def predict(
    reading: ReadOptions,
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="A table, a folder, programs, notebooks, or - for standard input."),
    ],
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.joblib",
            help="A model that you trust, starter, defects or defects-dry-run.",
            show_default="starter",
        ),
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE.py", help="A correct solution to compare every program with.")
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="How to write the results.", show_default="text, or as --out is named")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")] = None,
    detail: Annotated[
        Detail, typer.Option(help="Classes only; with a line, a reason and later errors; or with a checked fix too.")
    ] = Detail.REASON,
    scheduler: options.SchedulerOption = None,
    engine: options.EngineOption = "auto",
    trusted: options.TrustedOption = False,
) -> None:
    """Name each program's error, with its line and reason."""
    from misstep.pipelines import stored
    from misstep.pipelines.data.load import stream
    from misstep.pipelines.data.sources import check_output
    from misstep.pipelines.diagnosis.streaming import with_reference, write_predictions
    from misstep.pipelines.support import workers
    from misstep.pipelines.support.engines import EngineChoice

    if out:
        check_output(out, inputs, model, reading.problems, reference)
    format = format or _format_of(out)
    batches = stream(inputs, reading)
    if reference:
        batches = with_reference(batches, reference, reading.encoding)
    first = next(batches)  # so that bad input is refused before a model is loaded
    choice = EngineChoice(engine, trusted)
    predictor = stored.load_predictor(model, choice) if model else stored.default_model(choice)
    with workers.using(scheduler):
        write_predictions(predictor, chain([first], batches), format, out, detail, choice)


def _format_of(out: Path | None) -> Format:
    suffix = out.suffix.lower() if out else ""
    if suffix not in _FORMAT_OF_SUFFIX:
        raise InputError(f"Cannot tell a format from {out}; end its name in .txt, .jsonl or .csv, or give --format.")
    return _FORMAT_OF_SUFFIX[suffix]
