"""The headline table for a terminal, a spreadsheet and a paper. Each says where its figures came from."""

import textwrap
from dataclasses import astuple

import pandas as pd

from misstep.pipelines.evaluation.results import (
    COMMON_MACRO_F1,
    ENOUGH_ROWS,
    MACRO_F1,
    Difference,
    Estimate,
    ModelResults,
    Results,
)
from misstep.pipelines.report.formats import marked_name, measures_shown, percent, points, with_interval
from misstep.pipelines.report.sentences import made_with

_OVERPREDICTION = "Logic Error over-prediction"
_COMMON = f"F1, classes of {ENOUGH_ROWS}+"
_EXACT_SET = "Exact error set"
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " ", "\r": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def headline_lines(results: Results) -> list[str]:
    """The headline as text. Apart from the names it is ASCII, so that any console can show it."""
    finest = results.models[0].finest.title
    columns = _columns(results)
    shown = [
        name
        for name in (f"{finest} macro F1", _COMMON, f"{finest} accuracy", _OVERPREDICTION, _EXACT_SET)
        if name in columns[0]
    ]
    table = [["", *(name.removeprefix("Logic Error ") for name in shown)]]
    for model, measures in zip(results.models, columns, strict=True):
        table.append([marked_name(model), *(with_interval(measures.get(name), _digits(name)) for name in shown)])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [*textwrap.wrap(f"{_caption(results)} {made_with(results)}", 100), ""]
    lines += ["   ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    if results.differences:
        lines.append("")
    lines += map(_difference_line, results.differences)
    if results.comparators:
        lines.append("")
    lines += (_difference_line(comparator.differences[0]) for comparator in results.comparators)
    for model in results.models:
        if spread := model.spread:
            figures = f"mean {percent(spread.mean[MACRO_F1])}, standard deviation {percent(spread.deviation[MACRO_F1])}"
            lines.append(f"{MACRO_F1} of {model.name} over {len(spread.seeds)} seeds: {figures}")
    notes = [line for text in results.cautions for line in textwrap.wrap(f"Note: {text}", 100, subsequent_indent="  ")]
    return [*lines, "", *notes] if notes else lines


def headline_table(results: Results) -> pd.DataFrame:
    run, rows = results.run, []
    origin = [_data_name(results), results.split.kind, results.split.scored_rows, run.seed, run.command, run.hardware]
    origin += [run.engine, run.judging_python, run.versions.get("misstep", ""), results.data.data_hash]
    for model in results.models:
        for measure, figure in _measures(model).items():
            figures = ["" if share is None else percent(share, _digits(measure)) for share in astuple(figure)]
            rows.append([marked_name(model), measure, *figures, *origin])
    header = ["model", "measure", "percent", "low", "high", "data", "split", "rows", "seed", "command", "hardware"]
    return pd.DataFrame(rows, columns=[*header, "engine", "judging_python", "version", "data_hash"])


def headline_latex(results: Results) -> str:
    """A row for each measure and a column for each model, which fits the width of a page."""
    columns = _columns(results)
    header = ["", *map(marked_name, results.models)]
    rows = [
        [measure, *(with_interval(column.get(measure), _digits(measure)) for column in columns)]
        for measure in columns[0]
    ]
    command = _latex(results.run.command).replace("--", "-{}-")
    made_by = rf" Made by \texttt{{{command}}}." if command else ""
    made_by += f" {_latex(made_with(results))}"
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{_latex(_caption(results))}{made_by} Seed {results.run.seed}; {_latex(results.run.hardware)}.}}",
        rf"\begin{{tabular}}{{l{'r' * len(columns)}}}",
        r"\toprule",
        _latex_row(header),
        r"\midrule",
        *map(_latex_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _difference_line(one: Difference) -> str:
    gap = one.difference
    interval = "" if gap.low is None else f" [{points(gap.low)}, {points(gap.high)}]"
    return f"{one.measure}, {one.model} minus {one.other}: {points(gap.value)}{interval}".replace("−", "-")


def _columns(results: Results) -> list[dict[str, Estimate]]:
    """Each model's measures, for people to read."""
    repeats = COMMON_MACRO_F1 not in measures_shown(model.finest for model in results.models)
    return [
        {name: figure for name, figure in _measures(model).items() if not (repeats and name == _COMMON)}
        for model in results.models
    ]


def _measures(model: ModelResults) -> dict[str, Estimate]:
    measures: dict[str, Estimate] = {}
    for level in model.levels:
        measures |= {f"{level.title} macro F1": level.macro_f1, f"{level.title} accuracy": level.accuracy}
    if model.finest.common_macro_f1:
        measures[_COMMON] = model.finest.common_macro_f1
    if model.overprediction:
        measures[_OVERPREDICTION] = model.overprediction.mean
    if model.error_sets:
        measures[_EXACT_SET] = model.error_sets[0].exact_match
    return measures


def _digits(measure: str) -> int:
    """How many decimal places to show: as many as PyMETA's authors give."""
    return 2 if measure == _OVERPREDICTION else 1


def _data_name(results: Results) -> str:
    return f"{results.data.name} (synthetic)" if results.data.synthetic else results.data.name


def _caption(results: Results) -> str:
    split = results.split
    return (
        f"{_data_name(results)}. {split.description} Percentages, with 95% intervals from resampling {split.resampled}."
    )


def _latex(text: str) -> str:
    return text.translate(_LATEX)


def _latex_row(cells: list[str]) -> str:
    return " & ".join(map(_latex, cells)) + r" \\"
