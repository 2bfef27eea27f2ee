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
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Where to write the rows with their labels.")
    ] = None,
    marks: options.MarksOption = None,
    gradebook: options.GradebookOption = None,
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
    from misstep.pipelines.labelling.marks_files import MarksFiles
    from misstep.pipelines.labelling.table import label_table

    marks_files = MarksFiles(marks, gradebook)
    labeller = Labeller(
        time_limit=time_limit,
        syntax_warnings=syntax_warnings,
        engine=engine,
        trusted=trusted,
        workers=workers,
        every_test=bool(marks_files.paths),
    )
    try:
        summary = label_table(data, replace(reading, reference=reference), out, labeller, marks_files)
    except KeyboardInterrupt:
        progress.say("Interrupted; run the same command again to go on from here.")
        raise typer.Exit(130) from None
    progress.say_about_data(summary.skipped, summary.notes)
    for name, count in summary.labels.most_common():
        progress.print_result(f"{count:>9,}  {name}")
    rows = summary.labels.total() + summary.unjudged.total()
    written = " and ".join(str(path) for path in (out, *marks_files) if path)
    progress.print_result(f"Labelled {summary.labels.total():,} of {rows:,} rows in {written}")
