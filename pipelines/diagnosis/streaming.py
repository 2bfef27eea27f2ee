"""Diagnoses any amount of input a batch at a time, so that memory does not grow with it."""

import io
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from misstep.features.program import parse
from misstep.pipelines import progress
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.load import stream
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.diagnosis.diagnose import Diagnoser
from misstep.pipelines.diagnosis.output import WRITERS
from misstep.pipelines.errors import InputError
from misstep.pipelines.files import replacing
from misstep.pipelines.model.classifier import ErrorClassifier
from misstep.pipelines.workers import map_rows


def with_reference(batches: Iterable[Dataset], reference: Path, encoding: str | None) -> Iterator[Dataset]:
    if not reference.is_file() or reference.suffix.lower() != ".py":
        raise InputError(f"{reference} is no .py file; give --reference a correct solution.")
    code = next(stream([reference], ReadOptions(encoding=encoding))).frame["code"][0]
    if failure := parse(code).failure:
        raise InputError(
            f"The reference {reference} does not compile (line {failure.line}: {failure.message}); mend it."
        )
    for batch in batches:
        yield replace(batch, frame=batch.frame.assign(reference=code))


def write_predictions(model: ErrorClassifier, batches: Iterable[Dataset], format: str, out: Path | None) -> None:
    diagnoser, skipped, notes = Diagnoser(model), Counter[str](), dict[str, None]()
    # A bar would be torn by results printed on the same terminal.
    with _opened(out) as sink, progress.task("Diagnosing programs", bar=not sink.isatty()) as advance:
        write = WRITERS[format](model, sink)
        for batch in batches:
            submissions = model.submissions(batch)
            diagnoses = map_rows(diagnoser, submissions, advance)
            for row_id, submission, diagnosis in zip(batch.frame["id"], submissions, diagnoses, strict=True):
                write(row_id, submission.code, diagnosis)
            skipped.update(batch.skipped)
            notes.update(dict.fromkeys(batch.notes))
    progress.say_about_data(skipped, notes)


@contextmanager
def _opened(out: Path | None) -> Iterator[TextIO]:
    if out is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="")  # or Windows doubles the line ends of CSV
        yield sys.stdout
        return
    with replacing(out) as scratch, scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as sink:
        yield sink
