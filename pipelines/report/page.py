"""The report as one HTML file, with nothing to fetch.

Each template in templates/sections is a section, in the order of the file names. One that renders nothing is left out.
"""

import re

from misstep.pipelines.evaluation.results import ACCURACY, COMMON_MACRO_F1, ENOUGH_ROWS, MACRO_F1, Results
from misstep.pipelines.report import plots
from misstep.pipelines.report.html import templates

_HEADING = re.compile(r'<h2 id="([^"]+)">(.*?)</h2>')


def render_page(results: Results) -> str:
    environment = templates()
    fair = [model for model in results.models if not model.reads_the_answer] or results.models
    # The lead model's parts start unfolded: a baseline's best fair evidence, or the first file that was scored.
    context = {**vars(results), "lead": fair[-1 if results.split.saved_models else 0], "plots": plots}
    context |= {"enough_rows": ENOUGH_ROWS, "measures": (MACRO_F1, COMMON_MACRO_F1, ACCURACY)}
    names = environment.list_templates(filter_func=lambda name: name.startswith("sections/") and name.endswith(".html"))
    body = "".join(environment.get_template(name).render(context) for name in names)
    return environment.get_template("page.html").render(context, body=body, contents=_HEADING.findall(body))
