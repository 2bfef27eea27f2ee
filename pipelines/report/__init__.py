"""Renders a run's results. It computes no figure of its own."""

from misstep.pipelines.evaluation.results import Results
from misstep.pipelines.report.headline import headline_csv, headline_latex, headline_text
from misstep.pipelines.report.page import render_page

__all__ = ["headline_text", "render_page", "report_files"]


def report_files(results: Results) -> dict[str, str]:
    """The text of the page and of its headline table, by file name."""
    return {
        "index.html": render_page(results),
        "headline.csv": headline_csv(results),
        "headline.tex": headline_latex(results),
    }
