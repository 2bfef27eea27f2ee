"""misstep train"""

from pathlib import Path
from typing import Annotated

import typer

from misstep.features.program.errors import InputError
from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.support import progress
from misstep.pipelines.support.environment import require_xgboost


@options.with_reading()
def train(
    reading: ReadOptions,
    data: Annotated[str, typer.Argument(metavar="DATA", help=options.DATA_HELP)],
    model: Annotated[Path, typer.Option(metavar="FILE.joblib", help="Where to save the model.")],
    evidence: Annotated[
        Evidence | None,
        typer.Option(help="What the model may see.", show_default="dry-run; static for the seven classes"),
    ] = None,
    seed: options.SeedOption = 0,
    scheduler: options.SchedulerOption = None,
    engine: options.EngineOption = "auto",
    trusted: options.TrustedOption = False,
    learn_tests: Annotated[
        bool, typer.Option(help="Learn each problem's tests from its labels. It changes nothing for other problems.")
    ] = True,
) -> None:
    """Train a model on all of some labelled submissions."""
    require_xgboost()
    from misstep.pipelines.data.load import load
    from misstep.pipelines.data.sources import check_output
    from misstep.pipelines.support import workers
    from misstep.pipelines.support.engines import EngineChoice
    from misstep.pipelines.training import whole_dataset

    check_output(model, [data], reading.problems)
    dataset = load(data, reading)
    progress.say_about_data(dataset.skipped, dataset.notes)
    with workers.using(scheduler):
        try:
            trained = whole_dataset.train(dataset, evidence, seed, EngineChoice(engine, trusted), learn_tests)
        except InputError as error:
            raise InputError(f"{data}: {error}") from error
    trained.save(model)
    rows = f"{len(dataset.frame):,} {'synthetic ' * dataset.synthetic}rows"
    progress.print_result(f"Saved {model}: {trained.evidence} evidence, trained on {rows} of {dataset.name}.")
