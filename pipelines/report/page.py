"""The report as one HTML file, with no script and nothing to fetch.

Each template in templates/sections is a section, in the order of the file names. One that renders nothing is left out.
"""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from misstep.pipelines.evaluation.results import Results
from misstep.pipelines.report import formats, plots

_MOST_CODE = 4000
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\xa0\u200b-\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>')


def render_page(results: Results) -> str:
    environment = Environment(
        loader=PackageLoader("misstep.pipelines.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=formats.percent, points=formats.points, count=formats.count, cell=formats.cell, listing=_listing
    )
    fair = [model for model in results.models if not model.reads_the_answer] or results.models
    # The lead model's parts start unfolded: a baseline's best fair evidence, or the first file that was scored.
    context = {**vars(results), "lead": fair[-1 if results.split.saved_models else 0], "plots": plots}
    names = environment.list_templates(filter_func=lambda name: name.startswith("sections/") and name.endswith(".html"))
    body = "".join(environment.get_template(name).render(context) for name in names)
    return environment.get_template("page.html").render(context, body=body, contents=_HEADING.findall(body))


def _listing(code: str) -> str:
    """Code with its invisible characters spelt out, cut short if it would swamp the page."""
    text = code.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if len(text) > _MOST_CODE:
        text = f"{text[:_MOST_CODE]}\n… and {len(text) - _MOST_CODE:,} more characters"
    return _INVISIBLE.sub(lambda match: f"‹U+{ord(match[0]):04X}›", text)
