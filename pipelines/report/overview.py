"""The class at a glance, and each student's feedback: each one HTML file, with nothing to fetch."""

import re
from functools import cache

from jinja2 import Environment

from misstep.pipelines.overview.feedback_results import StudentFeedback
from misstep.pipelines.overview.results import Excerpt, Overview
from misstep.pipelines.report.html import listing, templates

_BRIEF_CONTEXT = 16
_PRINTED_CALL = re.compile(r"print\(repr\(([\w.]+\(.*\))\)\)|print\(([\w.]+\(.*\))\)")


def render_overview(overview: Overview) -> str:
    unit = "submission" if overview.everyone.stuck is None else "student"
    return _environment().get_template("overview/page.html").render(vars(overview), unit=unit)


def render_feedback(feedback: StudentFeedback) -> str:
    return _environment().get_template("overview/feedback.html").render(vars(feedback))


@cache
def _environment() -> Environment:
    environment = templates(finalize=_visible)
    environment.filters.update(
        counted=_counted, brief=_brief, bare=_bare, around=_around, with_line_ends=_with_line_ends
    )
    return environment


def _around(excerpt: Excerpt) -> str:
    """The part of an output that differs, short enough for a heading."""
    before = excerpt.before if len(excerpt.before) <= _BRIEF_CONTEXT else f"…{excerpt.before[-_BRIEF_CONTEXT:]}"
    return before + excerpt.differing + excerpt.after


def _with_line_ends(text: str) -> str:
    """A difference with a sign for each line break, which could not be seen otherwise."""
    return text.replace("\n", "↵\n")


def _visible(value: object) -> object:
    """Formats a value for the page. A macro's result, a subclass of str, is left as it is."""
    if type(value) is not str:
        return value
    return listing(value) + "\n" * value.endswith("\n")  # an excerpt of an output may end its line


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _bare(given: str) -> str:
    """A test's call without the print() around it."""
    return match[1] or match[2] if (match := _PRINTED_CALL.fullmatch(given)) else given


def _brief(text: str, most: int = 48) -> str:
    line = text.replace("\r", "").replace("\n", " ↵ ")
    return line if len(line) <= most else f"{line[:most]}…"
