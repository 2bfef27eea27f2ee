"""The class at a glance as one HTML file, with no script and nothing to fetch."""

import re

from misstep.pipelines.overview.results import Overview
from misstep.pipelines.report.html import listing, templates

_PRINTED_CALL = re.compile(r"print\(repr\(([\w.]+\(.*\))\)\)|print\(([\w.]+\(.*\))\)")


def render_overview(overview: Overview) -> str:
    environment = templates(finalize=_visible)
    environment.filters.update(counted=_counted, brief=_brief, bare=_bare)
    unit = "submission" if overview.everyone.stuck is None else "student"
    return environment.get_template("overview/page.html").render(vars(overview), unit=unit)


def _visible(value: object) -> object:
    """Formats a value for the page. A macro's result, a subclass of str, is left as it is."""
    return listing(value) if type(value) is str else value


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _bare(given: str) -> str:
    """A test's call without the print() around it."""
    return match[1] or match[2] if (match := _PRINTED_CALL.fullmatch(given)) else given


def _brief(text: str, most: int = 48) -> str:
    line = text.replace("\r", "").replace("\n", " ↵ ")
    return line if len(line) <= most else f"{line[:most]}…"
