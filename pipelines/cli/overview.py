"""misstep overview"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from misstep.features.program.errors import InputError
from misstep.pipelines.cli import options
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.support import progress
from misstep.pipelines.support.own_outputs import (
    PageChanges,
    check_folder_of_pages,
    check_own_page,
    update_pages,
    write_own_page,
)


@options.with_reading()
def overview(
    reading: ReadOptions,
    data: Annotated[str, typer.Argument(metavar="DATA", help=options.DATA_HELP)],
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Where to write the lecturer's page.")] = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A folder for one page for each student, without hidden tests."),
    ] = None,
    marks: options.MarksOption = None,
    gradebook: options.GradebookOption = None,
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

    With --feedback, write one for each student too, and with --marks their marks. Run it again for late work.
    """
    # Names are always read, so that they can be hidden where students typed them.
    reading = replace(reading, names=True, reference=reference)
    from misstep.pipelines import stored
    from misstep.pipelines.data.load import load
    from misstep.pipelines.data.privacy import without_addresses
    from misstep.pipelines.data.sources import check_outputs
    from misstep.pipelines.labelling.marks_files import MarksFiles
    from misstep.pipelines.overview.course import assess_course
    from misstep.pipelines.overview.feedback import feedback_of
    from misstep.pipelines.overview.students import address_of
    from misstep.pipelines.overview.summary import gaps_in, summarise
    from misstep.pipelines.report.overview import render_feedback, render_overview
    from misstep.pipelines.support import workers
    from misstep.pipelines.support.engines import EngineChoice
    from misstep.pipelines.support.memory import Memory

    marks_files = MarksFiles(marks, gradebook)
    files = [*filter(None, [out]), *marks_files.paths]
    check_outputs(files, [data], model, reading.problems, reference)
    _check_destinations(files, feedback)
    marks_files.check()
    if out:
        check_own_page(out)
    dataset = load(data, reading, labelled=False)
    choice = EngineChoice(engine, trusted)
    given = stored.load_predictor(model, choice) if model else None
    model_name = model.name if model else "the model trained on the synthetic starter corpus"
    with workers.using(scheduler):
        course = assess_course(
            dataset,
            lambda: given or stored.default_model(choice),
            choice,
            time_limit,
            with_marks=bool(marks_files.paths),
            memory=Memory(feedback or files[0]),
        )
    pages = feedback_of(course) if feedback else []
    addresses = {page.key: address_of(feedback / page.file_name, out) for page in pages} if feedback and out else {}
    lecturers_page = render_overview(summarise(course, model_name, names=names, pages=addresses)) if out else ""
    dataset = course.dataset.in_python()
    notes = (*dataset.notes, *course.unjudged(real_names=names or bool(course.marks)))
    progress.say_about_data(dataset.skipped, (*map(without_addresses, notes), *gaps_in(dataset, choice)))
    if course.marks:
        progress.say_about_data({}, marks_files.write(course.marks))
    if out:
        write_own_page(out, lecturers_page)
    if feedback:
        changes = update_pages(feedback, ((page.file_name, render_feedback(page)) for page in pages), len(pages))
        _say_whose_changed(changes, {page.file_name: page.student for page in pages})
    progress.print_result(*(str(path) for path in (*files, feedback) if path))


def _check_destinations(files: list[Path], feedback: Path | None) -> None:
    if not (files or feedback):
        raise InputError(
            "Give --out FILE.html for the lecturer's page, --feedback DIR for the students', or --marks FILE.csv."
        )
    if not feedback:
        return
    check_folder_of_pages(feedback)
    for path in files:
        if path.resolve().is_relative_to(feedback.resolve()):
            raise InputError(f"{path} is for the lecturer, and would be among the students' pages; put it elsewhere.")


def _say_whose_changed(changes: PageChanges, students: dict[str, str]) -> None:
    progress.say(f"Pages of feedback: {len(students) - len(changes.not_ours):,}. Give each student only their own.")
    if changes.is_first_run and not changes.not_ours:
        return
    for heading, pages in (
        ("New pages", changes.new),
        ("Pages that changed", changes.changed),
        ("Not updated, since the file was edited or is not misstep's; move it to get the page", changes.not_ours),
        ("Left as they were, since their students are not in this data", changes.outdated),
    ):
        if pages:
            progress.say(f"{heading}: {', '.join(students.get(page, page) for page in pages)}.")
    if not (changes.new or changes.changed):
        progress.say("No page changed.")
