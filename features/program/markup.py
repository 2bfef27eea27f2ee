"""HTML as text. A statement or a grader's remark may as well be Markdown or plain text, and nothing says which."""

import re
from html.parser import HTMLParser
from typing import NamedTuple

_FENCE = "```\n"
_FENCED = ("pre", "td", "th")
_PARAGRAPHS = ("p", "div", "li", "h1", "h2", "h3", "h4", "h5", "h6")
_MARKS = {"sup": "^", "sub": "_"}  # or else 10<sup>5</sup> would read as 105
_OTHERS = (
    *("a", "b", "big", "code", "em", "font", "i", "kbd", "samp", "small", "span", "strong", "tt", "u"),
    *("blockquote", "br", "caption", "center", "hr", "img", "ol", "table", "tbody", "tfoot", "thead", "tr", "ul"),
)
_ELEMENT = "|".join((*_FENCED, *_PARAGRAPHS, *_MARKS, *_OTHERS))
_ATTRIBUTE = r"""\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
# A parser takes `a<b and c>d` and `List<int>` for tags, so every `<` that opens no known element is escaped first.
_LESS_THAN = re.compile(
    rf"<(?!/?(?:{_ELEMENT})(?:{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s+[\w-]+)*)?\s*/?>|!--[^<>]*-->)", re.IGNORECASE
)
# The source of a page often breaks its line where the page does, which must not make two line breaks.
_SPACE_AFTER = {"br": r"[ \t]*\n?", **{f"/{tag}": r"\s*" for tag in _PARAGRAPHS}}
_IN_STATEMENT = {
    **_MARKS,
    **dict.fromkeys(_SPACE_AFTER, "\n"),
    **{end + tag: _FENCE for tag in _FENCED for end in ("", "/")},
}
_LINE_BREAKS = frozenset({"br", *(end + tag for tag in ("pre", *_PARAGRAPHS) for end in ("", "/"))})


class Piece(NamedTuple):
    """A tag, such as `pre` or `/pre`, with its classes, or else text."""

    tag: str = ""
    text: str = ""
    classes: tuple[str, ...] = ()


def pieces_of(html: str) -> list[Piece]:
    parser = _Parser()
    parser.feed(html)
    parser.close()
    return parser.pieces


def known_pieces(html: str) -> list[Piece]:
    """As `pieces_of`, but whatever only looks like a tag is text."""
    return pieces_of(_LESS_THAN.sub("&lt;", html))


def statement_text(statement: str) -> str:
    """A statement without its HTML. Preformatted text and table cells get Markdown's fences, as they hold examples."""
    parts, space_to_skip = [], ""
    for tag, text, _ in known_pieces(statement.replace("\r\n", "\n")):
        parts.append(_IN_STATEMENT.get(tag, "") if tag else re.sub(f"^{space_to_skip}", "", text, count=1))
        if tag in _SPACE_AFTER or not tag.startswith("/"):
            space_to_skip = _SPACE_AFTER.get(tag, "")
    return "".join(parts).replace("\xa0", " ")


def remark_text(remark: str) -> str:
    """A grader's remark without its HTML. It may hold a traceback, so indentation and `<module>` stay."""
    parts = ("\n" if tag in _LINE_BREAKS else text for tag, text, _ in known_pieces(remark))
    return "".join(parts).replace("\xa0", " ").strip("\n")


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[Piece] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.pieces.append(Piece(tag, classes=tuple((dict(attrs).get("class") or "").split())))

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append(Piece(f"/{tag}"))

    def handle_data(self, data: str) -> None:
        self.pieces.append(Piece(text=data))
