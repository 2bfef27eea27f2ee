"""Renders a run's results. It computes no figure of its own."""

import pandas as pd

from misstep.pipelines.evaluation.results import Results
from misstep.pipelines.report.headline import headline_latex, headline_lines, headline_table
from misstep.pipelines.report.page import render_page

__all__ = ["headline_lines", "render_page", "report_files"]


def report_files(results: Results) -> dict[str, str | pd.DataFrame]:
    """The page and its headline table, by file name."""
    return {
        "index.html": render_page(results),
        "headline.csv": headline_table(results),
        "headline.tex": headline_latex(results),
    }
