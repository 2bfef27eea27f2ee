"""Plots as SVG data addresses. They come out the same on every run."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import cast

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from misstep.pipelines.evaluation.results import ConfidenceScores, ModelResults
from misstep.pipelines.report.formats import marked_name

_Curve = list[tuple[float, float]]

_INK, _FAINT = "#1c2430", "#c9cfd8"
_COLOURS = ("#c2570c", "#1f5fa8", "#2e7d5b", "#8a4fa8", "#a83250")
_MARKERS = "osD^v"
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "misstep",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": _INK,
    "axes.edgecolor": _FAINT,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "figure.constrained_layout.use": True,
}


def calibration_plot(models: Sequence[ModelResults]) -> str:
    with _axes(3.3, 3.1) as axes:
        axes.plot([0, 1], [0, 1], color=_FAINT, linestyle="--", linewidth=1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        _draw(axes, models, "Confidence", lambda scores: [(b.mean, b.accuracy) for b in scores.by_confidence])
        return _address(axes)


def coverage_plot(models: Sequence[ModelResults]) -> str:
    with _axes(3.3, 3.1) as axes:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        label = "Rows answered, most confident first"
        _draw(axes, models, label, lambda scores: [(point.coverage, point.accuracy) for point in scores.coverage])
        return _address(axes)


def entropy_plot(models: Sequence[ModelResults]) -> str:
    with _axes(3.3, 3.1) as axes:
        _draw(axes, models, "Entropy (nats)", lambda scores: [(b.mean, b.accuracy) for b in scores.by_entropy])
        return _address(axes)


def _draw(
    axes: Axes, models: Sequence[ModelResults], label: str, curve_of: Callable[[ConfidenceScores], _Curve]
) -> None:
    for model, colour, marker in zip(models, cycle(_COLOURS), cycle(_MARKERS)):
        if model.confidence and (curve := curve_of(model.confidence)):
            x, y = zip(*curve, strict=True)
            axes.plot(x, y, color=colour, marker=marker, markersize=3.5, linewidth=1.3, label=marked_name(model))
    axes.set(xlabel=label, ylabel="Accuracy", ylim=(-0.02, 1.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="#eef1f5")
    axes.legend(frameon=False, fontsize=8)


@contextmanager
def _axes(width: float, height: float) -> Iterator[Axes]:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, with its own fonts
        yield Figure(figsize=(width, height)).subplots()


def _address(axes: Axes) -> str:
    svg = io.BytesIO()
    cast(Figure, axes.figure).savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode("ascii")
