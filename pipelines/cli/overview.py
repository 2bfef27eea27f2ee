"""misstep overview"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from misstep.features.program.errors import InputError
from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.support import progress
from misstep.pipelines.support.files import check_empty_folder, replacing_in, write_text


@options.with_reading()
def overview(
    reading: ReadOptions,
    data: Annotated[str, typer.Argument(metavar="DATA", help=options.DATA_HELP)],
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Where to write the lecturer's page.")] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new or empty folder, for one page for each student, without hidden tests."),
    ] = None,
    reference: options.ReferenceOption = None,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.joblib",
            help="A model that you trust, for what neither the records nor the tests tell.",
            show_default="starter",
        ),
    ] = None,
    names: Annotated[
        bool, typer.Option("--names", help="Say who is stuck, and show programs with their comments.")
    ] = False,
    time_limit: options.TimeLimitOption = 1.0,
    scheduler: options.SchedulerOption = None,
    engine: options.EngineOption = "auto",
    trusted: options.TrustedOption = False,
) -> None:
    """Write one page for the lecturer: each problem's mistakes, and how many students are stuck.

    With --feedback, write one for each student too.
    """
    # Names are always read, so that they can be hidden where students typed them.
    reading = replace(reading, names=True, reference=reference)
    from misstep.pipelines import stored
    from misstep.pipelines.data.load import load
    from misstep.pipelines.data.privacy import without_addresses
    from misstep.pipelines.data.sources import check_output
    from misstep.pipelines.overview.course import assess_course
    from misstep.pipelines.overview.feedback import feedback_of
    from misstep.pipelines.overview.students import address_of
    from misstep.pipelines.overview.summary import gaps_in, summarise
    from misstep.pipelines.report.overview import render_feedback, render_overview
    from misstep.pipelines.support import workers
    from misstep.pipelines.support.engines import EngineChoice

    if out:
        check_output(out, [data], model, reading.problems, reference)
    _check_destinations(out, feedback)
    dataset = load(data, reading, labelled=False)
    choice = EngineChoice(engine, trusted)
    given = stored.load_predictor(model, choice) if model else None
    model_name = model.name if model else "the model trained on the synthetic starter corpus"
    with workers.using(scheduler):
        course = assess_course(dataset, lambda: given or stored.default_model(choice), choice, time_limit)
    pages = feedback_of(course) if feedback else []
    addresses = {page.key: address_of(feedback / page.file_name, out) for page in pages} if feedback and out else {}
    lecturers_page = render_overview(summarise(course, model_name, names=names, pages=addresses)) if out else ""
    dataset = course.dataset.in_python()
    progress.say_about_data(dataset.skipped, (*map(without_addresses, dataset.notes), *gaps_in(dataset, choice)))
    if feedback:
        with replacing_in(feedback) as (scratch,), progress.task("Writing the students' pages", len(pages)) as advance:
            for page in pages:
                write_text(scratch / page.file_name, render_feedback(page))
                advance(1)
            if out:  # before the students' pages appear, since the same command is refused once they are there
                write_text(out, lecturers_page)
        progress.say(f"Pages of feedback: {len(pages):,}. Give each student only their own.")
    elif out:
        write_text(out, lecturers_page)
    progress.print_result(*(str(path) for path in (out, feedback) if path))


def _check_destinations(out: Path | None, feedback: Path | None) -> None:
    if not (out or feedback):
        raise InputError("Give --out FILE.html for the lecturer's page, --feedback DIR for the students', or both.")
    if feedback:
        check_empty_folder(feedback)
    if out and feedback and out.resolve().is_relative_to(feedback.resolve()):
        raise InputError(f"{out} may show hidden tests, and would be among the students' pages; put it elsewhere.")
