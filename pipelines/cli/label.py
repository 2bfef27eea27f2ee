"""misstep label"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.support import progress


@options.with_reading()
def label(
    reading: ReadOptions,
    data: Annotated[str, typer.Argument(metavar="DATA", help="The submissions: a table, or a folder of programs.")],
    out: Annotated[Path, typer.Option(metavar="FILE.csv", help="Where to write the rows with their labels.")],
    reference: options.ReferenceOption = None,
    time_limit: options.TimeLimitOption = 1.0,
    syntax_warnings: Annotated[
        bool, typer.Option("--syntax-warnings", help="Count a SyntaxWarning as an error, as PyMETA does.")
    ] = False,
    engine: options.EngineOption = "auto",
    trusted: options.TrustedOption = False,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Programs to run at once; one for each core if not given.")
    ] = None,
) -> None:
    """Label submissions by running them against their tests, in a sandbox. Run it again to resume."""
    from misstep.pipelines.labelling.labeller import Labeller
    from misstep.pipelines.labelling.table import label_table

    labeller = Labeller(
        time_limit=time_limit, syntax_warnings=syntax_warnings, engine=engine, trusted=trusted, workers=workers
    )
    try:
        summary = label_table(data, replace(reading, reference=reference), out, labeller)
    except KeyboardInterrupt:
        progress.say("Interrupted; run the same command again to go on from here.")
        raise typer.Exit(130) from None
    progress.say_about_data(summary.skipped, summary.notes)
    for reason, count in summary.unjudged.most_common():
        progress.say(f"Rows written as they were, with no new label, since {reason}: {count:,}.")
    for name, count in summary.labels.most_common():
        progress.print_result(f"{count:>9,}  {name}")
    rows = summary.labels.total() + summary.unjudged.total()
    progress.print_result(f"Labelled {summary.labels.total():,} of {rows:,} rows in {out}")
