"""How figures are written, the same in the page, the terminal and LaTeX."""

from collections.abc import Iterable

from misstep.pipelines.evaluation.results import (
    ACCURACY,
    COMMON_MACRO_F1,
    MACRO_F1,
    Estimate,
    LevelScores,
    ModelResults,
    QuickFit,
)

UNDEFINED = "–"


def percent(share: float | None, digits: int = 1) -> str:
    return UNDEFINED if share is None else f"{100 * share:.{digits}f}"


def points(share: float | None) -> str:
    """A difference between percentages, with its sign unless it rounds to zero."""
    if share is None:
        return UNDEFINED
    return f"{100 * share:+.1f}".replace("-", "−") if round(100 * share, 1) else "0.0"


def count(number: int) -> str:
    return f"{number:,}"


def cell(value: str | int | float | None) -> str:
    if isinstance(value, str):
        return value
    return count(value) if isinstance(value, int) else percent(value)


def with_interval(figure: Estimate | None, digits: int = 1) -> str:
    if figure is None:
        return ""
    interval = "" if figure.low is None else f" [{percent(figure.low)}, {percent(figure.high)}]"
    return percent(figure.value, digits) + interval


def marked_name(model: ModelResults) -> str:
    return f"{model.name} (reads the answer)" if model.reads_the_answer else model.name


def figure_of(scores: QuickFit | LevelScores, measure: str) -> Estimate | None:
    return {MACRO_F1: scores.macro_f1, COMMON_MACRO_F1: scores.common_macro_f1, ACCURACY: scores.accuracy}[measure]


def measures_shown(rows: Iterable[QuickFit | LevelScores]) -> list[str]:
    """A table's measures. Macro F1 of the common classes is left out where it would only repeat macro F1."""
    differs = any(
        one.common_macro_f1 and percent(one.common_macro_f1.value) != percent(one.macro_f1.value) for one in rows
    )
    return [MACRO_F1, COMMON_MACRO_F1, ACCURACY] if differs else [MACRO_F1, ACCURACY]
