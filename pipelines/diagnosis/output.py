"""Diagnoses as JSON Lines, as CSV, and for the terminal."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import Any, TextIO

from rich.console import Console
from rich.text import Text

from misstep.features.edits.differences import changed_rows
from misstep.features.program.program import parse
from misstep.features.program.submission import Case
from misstep.pipelines.data.places import line_places, part_name, with_places
from misstep.pipelines.data.writing import CsvWriter
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.diagnosis.result import Diagnosis, TriedChange
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import PYMETA
from misstep.pipelines.support.progress import printable

Write = Callable[[str, str, Diagnosis], None]
"""Takes a row's id, its code and its diagnosis."""

_LINES_AROUND = 2
_WIDEST_LINE = 160
_DECIMALS = 4
_NOT_IN_CSV = ("case", "actual", "probabilities", "fix", "exception", "happened", "change")
_DIFF_STYLES = {"-": "red", "+": "green"}


def _fields(model: Predictor, row_id: str, code: str, diagnosis: Diagnosis, detail: Detail) -> dict[str, Any]:
    taxonomy = model.taxonomy
    classes = (
        {f"task_{level}": taxonomy.ancestor(diagnosis.label, level) for level in taxonomy.levels}
        if taxonomy.name == PYMETA.name
        else {"label": diagnosis.label}
    )
    places = line_places(code)
    part, line = places.get(diagnosis.line or 0, (None, diagnosis.line))
    return {
        "id": row_id,
        "evidence": str(model.evidence),
        **classes,
        "confidence": round(diagnosis.confidence, _DECIMALS),
        "entropy": round(diagnosis.entropy, _DECIMALS),
        "unsure": diagnosis.unsure,
        "line": line,
        "reason": diagnosis.reason and with_places(diagnosis.reason, places),
        "errors": None if detail is Detail.LABEL else list(diagnosis.errors),
        "ran": diagnosis.ran,
        "cause": diagnosis.cause or None,
        "case": _case_fields(diagnosis.case) if diagnosis.case else None,
        "actual": diagnosis.actual,
        "probabilities": {name: round(chance, _DECIMALS) for name, chance in diagnosis.probabilities.items()},
        "fix": diagnosis.fix,
        **_part_fields(part),
        "exception": diagnosis.exception,
        "happened": diagnosis.happened and with_places(diagnosis.happened, places),
        "change": diagnosis.change and _change_fields(diagnosis.change, code),
    }


def _change_fields(change: TriedChange, code: str) -> dict[str, Any]:
    places = line_places(code)
    part, line = places.get(change.line, (None, change.line))
    return asdict(change) | {"line": line, "instruction": with_places(change.instruction, places), **_part_fields(part)}


def _part_fields(part: int | str | None) -> dict[str, Any]:
    return {"cell": part if isinstance(part, int) else None, "file": part if isinstance(part, str) else None}


def _case_fields(case: Case) -> dict[str, Any]:
    args = {"args": list(case.args)} if case.args else {}
    return {"stdin": case.stdin, "call": case.call, "expected": case.expected, **args}


def jsonl_writer(model: Predictor, sink: TextIO, detail: Detail) -> Write:
    def write(row_id: str, code: str, diagnosis: Diagnosis) -> None:
        # All in ASCII, which any console can show and no terminal acts on.
        print(json.dumps(_fields(model, row_id, code, diagnosis, detail)).replace("\x7f", "\\u007f"), file=sink)

    return write


def csv_writer(model: Predictor, sink: TextIO, detail: Detail) -> Write:
    writer: CsvWriter | None = None

    def write(row_id: str, code: str, diagnosis: Diagnosis) -> None:
        nonlocal writer
        fields = _fields(model, row_id, code, diagnosis, detail)
        fields["errors"] = "|".join(fields["errors"] or ())
        cells = {
            name: printable(value) if isinstance(value, str) else value
            for name, value in fields.items()
            if name not in _NOT_IN_CSV
        }
        if detail is Detail.FIX:
            cells["fix"] = diagnosis.fix  # with its line ends, so that it reads back as a program
        writer = writer or CsvWriter(sink, list(cells))
        writer.write(cells.values())

    return write


def text_writer(model: Predictor, sink: TextIO, detail: Detail) -> Write:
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
    for line, style in _details(code, diagnosis):
        text.append(f"\n  {printable(line)}".rstrip(), style)
    return text


def _details(code: str, diagnosis: Diagnosis) -> Iterator[tuple[str, str]]:
    """The lines under a result, each with its style."""
    places = line_places(code)
    if diagnosis.reason:
        yield with_places(diagnosis.reason, places), ""
    if diagnosis.line:
        first = max(diagnosis.line - _LINES_AROUND, 1)
        marked_part, _ = places.get(diagnosis.line, (None, 0))
        for number, line in enumerate(parse(code).lines[first - 1 : diagnosis.line + _LINES_AROUND], first):
            part, in_part = places.get(number, (None, number))
            if part == marked_part:
                mark, style = (">", "bold") if number == diagnosis.line else (" ", "dim")
                yield f"{mark} {in_part:3} | {line[:_WIDEST_LINE]}", style
    if len(diagnosis.errors) > 1:
        yield f"once that is mended, expect: {', then '.join(diagnosis.errors[1:])}", ""
    if diagnosis.fix is not None:
        yield "with this change it passes the inputs that were tried:", ""
        yield from _diff(code, diagnosis.fix)


def _diff(code: str, fix: str) -> Iterator[tuple[str, str]]:
    """The lines that go, under their old numbers, and those that come, under their new ones."""
    for removed, added in changed_rows(code, fix):
        for sign, source, rows in (("-", code, removed), ("+", fix, added)):
            lines, places = parse(source).lines, line_places(source)
            for row in rows:
                place = places.get(row + 1)
                where = f"{part_name(place[0])}, line {place[1]}" if place else f"{row + 1:3}"
                yield f"{sign} {where} | {lines[row]}", _DIFF_STYLES[sign]
