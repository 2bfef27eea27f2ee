"""The report as one HTML file, with nothing to fetch.

Each template in templates/sections is a section, in the order of the file names. One that renders nothing is left out.
"""

import re

from misstep.pipelines.evaluation.results import COMMON_MACRO_F1, ENOUGH_ROWS, Results
from misstep.pipelines.report import formats, plots, sentences
from misstep.pipelines.report.confusions import Confusions
from misstep.pipelines.report.families import described
from misstep.pipelines.report.html import listing, templates

_HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>')
_MOST_LINES = 60


def render_page(results: Results) -> str:
    environment = templates()
    environment.filters.update(measures_shown=formats.measures_shown, described=described)
    environment.filters["numbered_lines"] = _numbered_lines
    fair = [model for model in results.models if not model.reads_the_answer] or results.models
    # The lead model's parts start unfolded: a baseline's best fair evidence, or the first file that was scored.
    context = {**vars(results), "lead": fair[-1 if results.split.saved_models else 0], "plots": plots}
    context |= {"enough_rows": ENOUGH_ROWS, "common_macro_f1": COMMON_MACRO_F1, "results": results, "say": sentences}
    context["confusions"] = {model.name: Confusions(model, number) for number, model in enumerate(results.models, 1)}
    names = environment.list_templates(filter_func=lambda name: name.startswith("sections/") and name.endswith(".html"))
    body = "".join(environment.get_template(name).render(context) for name in names)
    return environment.get_template("page.html").render(context, body=body, contents=_HEADING.findall(body))


def _numbered_lines(code: str, marked: int | None) -> list[tuple[int | str, str]]:
    """A program's lines that are not blank. Of a long one, those around the marked line."""
    lines = [(n, line) for n, line in enumerate(code.split("\n"), 1) if line.strip() or n == marked]
    place = next((place for place, (n, _) in enumerate(lines) if n == marked), 0)
    start = max(0, min(place - _MOST_LINES // 2, len(lines) - _MOST_LINES))
    shown: list[tuple[int | str, str]] = [(n, listing(line)) for n, line in lines[start : start + _MOST_LINES]]
    if len(shown) < len(lines):
        shown.append(("", f"… and {len(lines) - len(shown):,} more lines"))
    return shown
