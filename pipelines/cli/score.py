"""misstep score"""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.support import progress
from misstep.pipelines.support.files import check_folders


@options.with_reading("problems", "column", "encoding", "compare")
def score(
    reading: ReadOptions,
    predictions: Annotated[
        list[Path],
        typer.Argument(
            metavar="PREDICTIONS...",
            help="Tables in PyMETA's published layout, or with id and label. The first is compared with the others.",
        ),
    ],
    data: Annotated[
        str | None,
        typer.Option("--data", metavar="DATA", help="The rows that were predicted: their labels, problems and code."),
    ] = None,
    subset: Annotated[bool, typer.Option("--subset", help="Allow predictions for only some rows of DATA.")] = False,
    unreadable_as_wrong: Annotated[
        bool, typer.Option("--unreadable-as-wrong", help="Count answers that name no class as wrong, and say how many.")
    ] = False,
    seed: options.SeedOption = 0,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where reports/ goes.")] = Path(),
) -> None:
    """Score any model's predictions with the baseline's metrics and report, or compare several."""
    from misstep.pipelines.data.load import load_for_report
    from misstep.pipelines.evaluation.outputs import Destination, write_together
    from misstep.pipelines.evaluation.scoring import score_files
    from misstep.pipelines.report import headline_lines, report_files

    to = Destination(out, "-".join(["score", *(path.stem[:40] for path in predictions[:4])]))
    check_folders(to.reports)
    dataset = None if data is None else load_for_report(data, reading, labelled=False)
    command = shlex.join(["misstep", *sys.argv[1:]])
    results = score_files(predictions, dataset, subset, seed, reading.encoding, command, unreadable_as_wrong)
    progress.say_about_data(results.data.skipped, results.data.notes)
    write_together(to.report_files(results, report_files(results)))
    progress.print_result(*headline_lines(results), "", f"Report: {to.reports / 'index.html'}")
