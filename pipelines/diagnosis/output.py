"""Diagnoses as JSON Lines, as CSV, and for the terminal."""

import json
from collections.abc import Callable
from typing import Any, TextIO

from rich.console import Console
from rich.text import Text

from misstep.features.core.program import parse
from misstep.pipelines.data.writing import CsvWriter
from misstep.pipelines.diagnosis.result import Diagnosis
from misstep.pipelines.inference.predictor import Predictor
from misstep.pipelines.progress import printable
from misstep.pipelines.taxonomy import PYMETA

Write = Callable[[str, str, Diagnosis], None]
"""Takes a row's id, its code and its diagnosis."""

_LINES_AROUND = 2
_WIDEST_LINE = 160


def _fields(model: Predictor, row_id: str, diagnosis: Diagnosis) -> dict[str, Any]:
    taxonomy = model.taxonomy
    classes = (
        {f"task_{level}": taxonomy.ancestor(diagnosis.label, level) for level in taxonomy.levels}
        if taxonomy.name == PYMETA.name
        else {"label": diagnosis.label}
    )
    return {
        "id": row_id,
        "evidence": str(model.evidence),
        **classes,
        "confidence": round(diagnosis.confidence, 4),
        "entropy": round(diagnosis.entropy, 4),
        "unsure": diagnosis.unsure,
        "line": diagnosis.line,
        "reason": diagnosis.reason,
        "errors": list(diagnosis.errors),
        "ran": diagnosis.ran,
    }


def jsonl_writer(model: Predictor, sink: TextIO) -> Write:
    def write(row_id: str, code: str, diagnosis: Diagnosis) -> None:
        # All in ASCII, which any console can show and no terminal acts on.
        print(json.dumps(_fields(model, row_id, diagnosis)).replace("\x7f", "\\u007f"), file=sink)

    return write


def csv_writer(model: Predictor, sink: TextIO) -> Write:
    writer: CsvWriter | None = None

    def write(row_id: str, code: str, diagnosis: Diagnosis) -> None:
        nonlocal writer
        cells = _fields(model, row_id, diagnosis) | {"errors": "|".join(diagnosis.errors)}
        writer = writer or CsvWriter(sink, list(cells))
        writer.write(printable(cell) if isinstance(cell, str) else cell for cell in cells.values())

    return write


def text_writer(model: Predictor, sink: TextIO) -> Write:
    console = Console(file=sink, soft_wrap=True)

    def write(row_id: str, code: str, diagnosis: Diagnosis) -> None:
        text = _as_text(row_id, code, diagnosis)
        if console.is_terminal:
            console.print(text)
        else:
            print(text.plain, file=sink)

    return write


WRITERS = {"text": text_writer, "jsonl": jsonl_writer, "csv": csv_writer}


def _as_text(row_id: str, code: str, diagnosis: Diagnosis) -> Text:
    text = Text.assemble(
        (f"{printable(row_id)}: ", "bold"),
        (diagnosis.label, "bold red" if diagnosis.errors else "bold green"),
        (f" ({diagnosis.confidence:.0%}{', unsure' if diagnosis.unsure else ''})", "dim"),
    )
    if diagnosis.reason:
        text.append(f"\n  {printable(diagnosis.reason)}")
    if diagnosis.line:
        first = max(diagnosis.line - _LINES_AROUND, 1)
        for number, line in enumerate(parse(code).lines[first - 1 : diagnosis.line + _LINES_AROUND], first):
            marked = number == diagnosis.line
            shown = f"\n  {'>' if marked else ' '} {number:3} | {printable(line[:_WIDEST_LINE])}"
            text.append(shown.rstrip(), "bold" if marked else "dim")
    if len(diagnosis.errors) > 1:
        text.append(f"\n  once that is mended, expect: {', then '.join(diagnosis.errors[1:])}")
    return text
