"""Statements as text. They come as HTML, as Markdown or as plain text, and nothing says which."""

import re
from html.parser import HTMLParser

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


def statement_text(statement: str) -> str:
    """A statement without its HTML. Preformatted text and table cells get Markdown's fences, as they hold examples."""
    parser = _TextParser()
    parser.feed(_LESS_THAN.sub("&lt;", statement.replace("\r\n", "\n")))
    parser.close()
    return "".join(parser.pieces).replace("\xa0", " ")


class _TextParser(HTMLParser):
    # The source of a page often breaks its line where the page does, which must not make two line breaks.
    _SPACE_AFTER_BREAK = re.compile(r"[ \t]*\n?")
    _SPACE_AFTER_PARAGRAPH = re.compile(r"\s*")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._space_to_skip: re.Pattern[str] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._space_to_skip = None
        if tag == "br":
            self.pieces.append("\n")
            self._space_to_skip = self._SPACE_AFTER_BREAK
        elif tag in _FENCED:
            self.pieces.append(_FENCE)
        elif tag in _MARKS:
            self.pieces.append(_MARKS[tag])

    def handle_endtag(self, tag: str) -> None:
        if tag in _PARAGRAPHS:
            self.pieces.append("\n")
            self._space_to_skip = self._SPACE_AFTER_PARAGRAPH
        elif tag in _FENCED:
            self.pieces.append(_FENCE)

    def handle_data(self, data: str) -> None:
        space = self._space_to_skip.match(data) if self._space_to_skip else None
        self.pieces.append(data[space.end() :] if space else data)
        self._space_to_skip = None
