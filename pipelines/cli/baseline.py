"""misstep baseline"""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.support import progress
from misstep.pipelines.support.environment import require_xgboost
from misstep.pipelines.support.files import check_folders

Split = Literal["problem", "student", "official", "random"]


@options.with_reading()
def baseline(
    reading: ReadOptions,
    data: Annotated[str, typer.Argument(metavar="[DATA]", help=options.DATA_HELP)] = "starter",
    split: Annotated[Split, typer.Option(help="What to keep on one side.")] = "problem",
    evidence: Annotated[
        list[Evidence] | None, typer.Option(help="What a model may see. Repeatable.", show_default="all that apply")
    ] = None,
    seed: options.SeedOption = 0,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where models/ and reports/ go.")] = Path(),
    scheduler: options.SchedulerOption = None,
    engine: options.EngineOption = "auto",
    trusted: options.TrustedOption = False,
    tune: Annotated[
        int, typer.Option(min=0, metavar="N", help="Try N settings of XGBoost on each training side, with Optuna.")
    ] = 0,
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="Train with N seeds, and report the spread.")] = 1,
    extractor: Annotated[
        list[str] | None, typer.Option(metavar="MODULE:CLASS", help="Add your own Extractor. Repeatable.")
    ] = None,
) -> None:
    """Split labelled submissions, train and score a model for each evidence, and write the report."""
    require_xgboost()
    from misstep.pipelines.data.load import load, load_for_report
    from misstep.pipelines.evaluation.baseline import run_baseline
    from misstep.pipelines.evaluation.outputs import Destination, write_together
    from misstep.pipelines.evaluation.row_matching import sample_indices
    from misstep.pipelines.report import headline_lines, report_files
    from misstep.pipelines.support import workers
    from misstep.pipelines.support.engines import EngineChoice
    from misstep.pipelines.training.own_extractors import import_extractors

    own = import_extractors(extractor or ())
    check_folders(out / "models", out / "reports")
    dataset = load_for_report(data, reading)
    progress.say_about_data(dataset.skipped, dataset.notes)
    to = Destination(out, dataset.name)
    check_folders(to.models, to.reports)
    # Others' predictions count the test file's unlabelled rows too, and ours must line up with theirs.
    test_ids = sample_indices(load(data, reading, labelled=False)) if split == "official" and dataset.skipped else []
    with workers.using(scheduler):
        command, choice = shlex.join(["misstep", *sys.argv[1:]]), EngineChoice(engine, trusted)
        run = run_baseline(
            dataset,
            split,
            evidence or (),
            seed,
            command=command,
            engine=choice,
            extractors=own,
            tune=tune,
            seeds=seeds,
        )
    progress.say("Writing the models and the report...")
    write_together(
        to.report_files(run.results, report_files(run.results))
        | to.prediction_files(run.predictions.values(), test_ids)
        | {to.models / f"{name}.joblib": model.save for name, model in run.models.items()}
    )
    progress.print_result(*headline_lines(run.results), "")
    progress.print_result(f"Models: {to.models}", f"Report: {to.reports / 'index.html'}")
    if data == "starter":
        progress.print_result("", "That was synthetic data. For the baseline on PyMETA, which it downloads:", "")
        progress.print_result("    make baseline DATA=pymeta    (or: misstep baseline pymeta)")
