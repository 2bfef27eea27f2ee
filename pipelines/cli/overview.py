"""misstep overview"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from misstep.pipelines import progress
from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.files import write_text


@options.with_reading()
def overview(
    reading: ReadOptions,
    data: Annotated[str, typer.Argument(metavar="DATA", help=options.DATA_HELP)],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to write the page.")],
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.joblib",
            help="A model that you trust, for what neither the records nor the tests tell.",
            show_default="the starter corpus's",
        ),
    ] = None,
    names: Annotated[
        bool, typer.Option("--names", help="Say who is stuck, and show programs with their comments.")
    ] = False,
    scheduler: options.SchedulerOption = None,
    engine: options.EngineOption = options.EngineName.AUTO,
    trusted: options.TrustedOption = False,
) -> None:
    """Write one page for the lecturer: each problem's mistakes, and how many students are stuck."""
    # Names are always read, so that they can be hidden where students typed them.
    reading = replace(reading, names=True)
    from misstep.pipelines import stored, workers
    from misstep.pipelines.data.load import load
    from misstep.pipelines.data.privacy import without_addresses
    from misstep.pipelines.data.sources import check_output
    from misstep.pipelines.engines import EngineChoice
    from misstep.pipelines.overview.summary import summarise
    from misstep.pipelines.report.overview import render_overview
    from misstep.pipelines.training.default import default_model

    check_output(out, [data], model, reading.problems)
    dataset = load(data, reading, labelled=False).in_python()
    choice = EngineChoice(engine.value, trusted)
    given = stored.load_predictor(model, choice) if model else None
    model_name = model.name if model else "the model trained on the synthetic starter corpus"
    with workers.using(scheduler):
        results = summarise(dataset, lambda: given or default_model(choice), model_name, names=names, engine=choice)
    write_text(out, render_overview(results))
    progress.say_about_data(dataset.skipped, (*map(without_addresses, dataset.notes), *results.gaps))
    print(progress.printable(str(out)))
