"""Snippets from Stack Overflow posts: fetched through the API, or read from a table."""

import html
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from misstep.features.program.errors import InputError
from misstep.features.program.markup import pieces_of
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
    blocks, inside = [], False
    for tag, text, classes in pieces_of(body):
        if tag in ("pre", "/pre"):
            inside = tag == "pre" and all(name.startswith("lang-py") for name in classes if name.startswith("lang-"))
            blocks += [""] if inside else []
        elif inside:
            blocks[-1] += text
    return blocks
