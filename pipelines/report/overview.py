"""The class at a glance, and each student's feedback: each one HTML file, with nothing to fetch."""

from functools import cache

from jinja2 import Environment

from misstep.pipelines.overview.feedback_results import StudentFeedback
from misstep.pipelines.overview.results import Overview
from misstep.pipelines.report.html import listing, templates

# From this many submissions, a browser would be slow to build all that the page holds before showing any of it.
_LARGE_COURSE = 3000


def render_overview(overview: Overview) -> str:
    unit = "submission" if overview.everyone.stuck is None else "student"
    is_large = overview.everyone.submissions >= _LARGE_COURSE
    return _environment().get_template("overview/page.html").render(vars(overview), unit=unit, is_large=is_large)


def render_feedback(feedback: StudentFeedback) -> str:
    return _environment().get_template("overview/feedback.html").render(vars(feedback))


@cache
def _environment() -> Environment:
    environment = templates(finalize=_visible)
    environment.filters.update(counted=_counted)
    return environment


def _visible(value: object) -> object:
    """Formats a value for the page. A macro's result, a subclass of str, is left as it is."""
    if type(value) is not str:
        return value
    return listing(value) + "\n" * value.endswith("\n")  # an excerpt of an output may end its line


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
