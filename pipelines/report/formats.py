"""How figures are written, the same in the page, the terminal and LaTeX."""

from misstep.pipelines.evaluation.results import Estimate, ModelResults

UNDEFINED = "–"


def percent(share: float | None, digits: int = 1) -> str:
    return UNDEFINED if share is None else f"{100 * share:.{digits}f}"


def points(share: float | None) -> str:
    """A difference between percentages, with its sign. −0.0 keeps its own, which says that an interval misses zero."""
    return UNDEFINED if share is None else f"{100 * share:+.1f}".replace("-", "−")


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
