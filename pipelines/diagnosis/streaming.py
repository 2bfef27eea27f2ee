"""Diagnoses any amount of input a batch at a time, so that memory does not grow with it."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from misstep.features.program.errors import InputError
from misstep.features.program.program import parse
from misstep.features.program.submission import Submission
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.diagnosis.diagnose import Diagnoser
from misstep.pipelines.diagnosis.output import WRITERS
from misstep.pipelines.model.families import say_if_no_sandbox
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import Evidence
from misstep.pipelines.support import progress
from misstep.pipelines.support.engines import DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.support.files import replacing
from misstep.pipelines.support.workers import map_rows, stays_in_process


def with_reference(batches: Iterable[Dataset], reference: Path, encoding: str | None) -> Iterator[Dataset]:
    from misstep.pipelines.data.problems import read_reference, with_reference_in_every_row  # slow to import

    code = read_reference(reference, encoding)
    for batch in batches:
        yield with_reference_in_every_row(batch, code)


def write_predictions(
    model: Predictor,
    batches: Iterable[Dataset],
    format: str,
    out: Path | None,
    detail: Detail = Detail.REASON,
    engine: EngineChoice = DEFAULT_ENGINE,
) -> None:
    if detail is Detail.FIX and model.evidence != Evidence.DRY_RUN:
        progress.say(f"A {model.evidence} model never runs a program, so it offers no fix; use a dry-run model.")
    diagnoser, skipped, notes = Diagnoser(model, detail), Counter[str](), dict[str, None]()
    unchecked = Counter[str]()
    # A bar would be torn by results printed on the same terminal.
    with _opened(out) as sink, progress.task("Diagnosing programs", bar=not sink.isatty()) as advance:
        write = WRITERS[format](model, sink, detail)
        for batch in batches:
            if batch.problems and model.evidence == Evidence.DRY_RUN:
                from misstep.pipelines.labelling.preparation import with_checked_examples

                batch = with_checked_examples(batch, engine)
            submissions = model.submissions(batch.submissions())
            diagnoses = map_rows(diagnoser, submissions, advance)
            say_if_no_sandbox(model.families, only_if_tried=stays_in_process(len(submissions)))
            for row_id, submission, diagnosis in zip(batch.column("id"), submissions, diagnoses, strict=True):
                write(row_id, submission.code, diagnosis)
            skipped.update(batch.skipped)
            notes.update(dict.fromkeys(batch.notes))
            unchecked.update(_why_unchecked(batch, submissions))
    progress.say_about_data(skipped, [*notes, *(f"Rows {what}: {count:,}." for what, count in unchecked.items())])


def _why_unchecked(batch: Dataset, submissions: Sequence[Submission]) -> Iterator[str]:
    """A reason for each row whose exercise seems to check its answers, but cannot."""
    references = {submission.exercise.reference for submission in submissions}
    broken = {reference for reference in references if parse(reference).failure}
    for problem, submission in zip(batch.column("problem"), submissions, strict=True):
        exercise = submission.exercise
        if problem in batch.problems and (reason := batch.problems[problem].unjudged):
            yield f"predicted without their problem's tests, since {reason}"
        elif exercise.reference in broken:
            yield "whose reference does not compile, so that wrong answers may be missed"
        elif problem in batch.problems and not (exercise.reference or exercise.examples):
            yield "whose problem has no reference and no test marked as an example, so that wrong answers are missed"


@contextmanager
def _opened(out: Path | None) -> Iterator[TextIO]:
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="")  # or Windows doubles the line ends of CSV
        try:
            yield sys.stdout
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`, which Typer ends quietly
            raise
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
            raise InputError(f"Cannot write the results ({error.strerror}); free space or give --out.") from error
        return
    with replacing(out) as scratch, scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as sink:
        yield sink
