"""What the HTML pages share: escaped templates, and code kept as visible text."""

import re
from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from misstep.pipelines.report import formats

_MOST_CODE = 4000
_TAB = Markup('<span class="tab">→</span>\t')
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\xa0\u200b-\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


def templates(finalize: Callable[[object], object] | None = None) -> Environment:
    environment = Environment(
        loader=PackageLoader("misstep.pipelines.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=finalize,
    )
    environment.filters.update(
        percent=formats.percent,
        points=formats.points,
        count=formats.count,
        cell=formats.cell,
        figure_of=formats.figure_of,
        listing=listing,
    )
    environment.filters.update(prose=_prose, with_line_ends=_with_line_ends, with_tabs=_with_tabs)
    script = files("misstep.pipelines.report").joinpath("templates/page.js").read_text(encoding="utf-8")
    script_hash = f"sha256-{b64encode(sha256(script.encode()).digest()).decode()}"
    environment.globals.update(script=Markup(script), script_hash=script_hash)
    return environment


def listing(code: str) -> str:
    """Code with its invisible characters spelt out, cut short if it would swamp the page."""
    text = code.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if len(text) > _MOST_CODE:
        text = f"{text[:_MOST_CODE]}\n… and {len(text) - _MOST_CODE:,} more characters"
    return _INVISIBLE.sub(lambda match: f"‹U+{ord(match[0]):04X}›", text)


def _prose(sentence: str) -> Markup:
    """With what stands in backticks as code."""
    parts = listing(sentence).split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))


def _with_line_ends(text: str) -> str:
    """A difference with a sign for each line break, which could not be seen otherwise."""
    return text.replace("\n", "↵\n")


def _with_tabs(line: str) -> Markup:
    return escape(listing(line)).replace("\t", _TAB)
