"""An exercise's statement as HTML that is safe to show, whether it was written as HTML, Markdown or plain text.

Whatever Markdown makes of it is taken apart and written again, with only the tags listed here and no attributes. So it
can neither fetch nor run anything, nor leave a tag open around the rest of the page.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from misstep.features.program.markup import Piece, known_pieces

_KEPT = "p b strong i em u sub sup code pre blockquote ul ol li table caption thead tbody tr th td"
_TAGS = {
    **{tag: tag for tag in _KEPT.split()},
    **dict.fromkeys(("tt", "kbd", "samp"), "code"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "h4"),
    "div": "p",
}
_WITHOUT_END = {"br": "<br>", "hr": "<br>", "img": "<em>(a picture, not shown here)</em>"}
_MARKDOWN_SIGN = re.compile(r"`|^#{1,6} \w|(?<!\w)\*\*\w|\]\(|\|\s*:?---", re.MULTILINE)
# Rules and underlined headings are off, as rows of stars and dashes are usually a program's output.
_MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable("table").disable(["hr", "lheading"])
# A price has a digit after its second `$`, or a space before it.
_FORMULA = re.compile(r"(?<![\w$])(\$\$?)([^\s$](?:[^$]{0,400}[^\s$])?)\1(?![\d$])")
_SYMBOLS = dict(
    zip(
        "cdot times div pm le leq ge geq ne neq approx dots ldots cdots infty pi theta alpha beta Delta".split(),  # noqa: SIM905
        "·×÷±≤≤≥≥≠≠≈………∞πθαβΔ",
        strict=True,
    )
)


@lru_cache(maxsize=256)
def statement_html(statement: str) -> Markup:
    """
    >>> print(statement_html("Write `area(b, h)` for <b onclick='x()'>one</b> triangle, as 0.5*b*h."))
    <p>Write <code>area(b, h)</code> for <b>one</b> triangle, as 0.5*b*h.</p>
    """
    statement = statement.encode(errors="replace").decode().strip("\n").rstrip()
    if not statement:
        return Markup()
    if not (_MARKDOWN_SIGN.search(statement) or any(piece.tag for piece in known_pieces(statement))):
        return Markup('<p class="as-typed">{}</p>').format(_with_formulas(statement))
    tokens = _MARKDOWN.parse(statement)
    for token in tokens:
        token.children = token.children and list(_as_meant(token.children))
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Markup("".join(_safe(known_pieces(html))).strip())


def _as_meant(tokens: Iterable[Token]) -> Iterator[Token]:
    """`2*x*y` and `__init__` are Python, not emphasis. A link is followed by its address, as the page is offline."""
    is_literal: list[bool] = []
    before = address = ""
    for token in tokens:
        if token.type in ("em_open", "strong_open"):
            is_literal.append("_" in token.markup or before[-1:].isalnum() or before.endswith((")", "]")))
            is_text = is_literal[-1]
        else:
            is_text = token.type in ("em_close", "strong_close") and is_literal.pop()
        yield Token("text", "", 0, content=token.markup) if is_text else token
        if token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type == "link_close" and address != before:
            yield Token("text", "", 0, content=f" ({address})")
        before = token.content if token.type == "text" else ""


def _safe(pieces: Iterable[Piece]) -> Iterator[str]:
    unclosed: list[str] = []
    for written, text, _ in pieces:
        tag = _TAGS.get(written.removeprefix("/"))
        if not written:
            yield escape(text) if {"code", "pre"} & set(unclosed) else _with_formulas(text)
        elif tag is None:
            yield _WITHOUT_END.get(written, "")
        elif not written.startswith("/"):
            unclosed.append(tag)
            yield f"<{tag}>"
        elif tag in unclosed:
            while (innermost := unclosed.pop()) != tag:
                yield f"</{innermost}>"
            yield f"</{tag}>"
    yield from (f"</{tag}>" for tag in reversed(unclosed))


def _with_formulas(text: str) -> Markup:
    """TeX between dollars is shown as code, with its commonest symbols as signs."""
    parts = _FORMULA.split(text)
    html = escape(parts[0])
    for formula, after in zip(parts[2::3], parts[3::3], strict=True):
        signs = re.sub(r"\\([A-Za-z]+)", lambda command: _SYMBOLS.get(command[1], command[0]), formula)
        html += Markup("<code>{}</code>{}").format(signs, after)
    return html
