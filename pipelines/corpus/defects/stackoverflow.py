"""Snippets from Stack Overflow posts: fetched through the API, or read from a table."""

import html
from collections.abc import Iterable, Iterator, Mapping
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from misstep.features.program.errors import InputError
from misstep.pipelines.corpus.defects.sample import STACK_OVERFLOW, Sample
from misstep.pipelines.corpus.defects.tables import read_rows

_LICENCE = "CC BY-SA"


def from_file(path: Path) -> Iterator[Sample]:
    for number, row in enumerate(read_rows(path, needed=("code", "question_id")), 1):
        if not (question := row["questionid"].strip()):
            raise InputError(f"Row {number} of {path} has no question_id, which groups and credits it; give it one.")
        yield Sample(
            row["code"],
            STACK_OVERFLOW,
            f"question {question}",
            row.get("contentlicense") or _LICENCE,
            row.get("url") or row.get("link") or f"https://stackoverflow.com/q/{question}",
            row.get("author", ""),
        )


def from_questions(questions: Iterable[Mapping[str, Any]]) -> Iterator[Sample]:
    for question in questions:
        # A deleted user leaves no owner, and names come escaped.
        author = html.unescape(question.get("owner", {}).get("display_name", ""))
        licence = question.get("content_license", _LICENCE)
        for code in code_blocks(question.get("body", "")):
            yield Sample(
                code, STACK_OVERFLOW, f"question {question['question_id']}", licence, question.get("link", ""), author
            )


def code_blocks(body: str) -> list[str]:
    """The text of each <pre> block that is not marked as another language."""
    parser = _Blocks()
    parser.feed(body)
    parser.close()
    return parser.blocks


class _Blocks(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[str] = []
        self._inside = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "pre":
            classes = (dict(attrs).get("class") or "").split()
            self._inside = all(name.startswith("lang-py") for name in classes if name.startswith("lang-"))
            if self._inside:
                self.blocks.append("")

    def handle_endtag(self, tag: str) -> None:
        if tag == "pre":
            self._inside = False

    def handle_data(self, data: str) -> None:
        if self._inside:
            self.blocks[-1] += data
