"""Diagnoses any amount of input a batch at a time, so that memory does not grow with it."""

import io
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from misstep.features.program.errors import InputError
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.diagnosis.diagnose import Diagnoser
from misstep.pipelines.diagnosis.doubts import doubts_about, with_doubt
from misstep.pipelines.diagnosis.output import WRITERS
from misstep.pipelines.model.families import require_engines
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
        yield with_reference_in_every_row(batch, code, reference)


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
            if not stays_in_process(len(submissions)):
                require_engines(model.families)
            diagnoses = map_rows(diagnoser, submissions, advance)
            doubts = doubts_about(batch, submissions, model.evidence)
            for row_id, one, diagnosis, doubt in zip(batch.column("id"), submissions, diagnoses, doubts, strict=True):
                write(row_id, one.code, with_doubt(diagnosis, doubt, detail))
            skipped.update(batch.skipped)
            notes.update(dict.fromkeys(batch.notes))
            unchecked.update(doubt.reason for doubt in doubts if doubt)
    progress.say_about_data(skipped, [*notes, *(f"Rows where {what}: {count:,}." for what, count in unchecked.items())])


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
