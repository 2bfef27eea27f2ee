"""Variations of the files that an example reads, and files made up where none is given."""

import json
import re
from collections.abc import Iterator
from random import Random
from typing import Any

from misstep.features.inputs import statement
from misstep.features.inputs.properties import is_number
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.shapes import WORDS
from misstep.features.inputs.vary_calls import nearby
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Files, checked_files

_LONGEST_FILE = 20_000
_MOST_BLOCKS = 4
_NUMBER = re.compile(r"(?<![\w.:/-])(?:0|[1-9]\d{0,8})(\.\d{1,6})?(?![\w.:/-])")
_WORD_IN_CODE = re.compile(r"""(?<=["'])[^\W\d]{3,20}(?=["'])""")


def varied_files(files: Files, count: int, random: Random) -> Iterator[Files]:
    """Each with fewer records and other numbers. A file's first line, which may be a header, and its end are kept."""
    small = [(name, text) for name, text in files if text.strip() and len(text) <= _LONGEST_FILE]
    for _ in range(count if small else 0):
        name, text = random.choice(small)
        yield tuple({**dict(files), name: _like_text(text, random)}.items())


def _like_text(text: str, random: Random) -> str:
    if text.lstrip().startswith(("{", "[")):
        try:
            return json.dumps(_like_json(json.loads(text), random))
        except (ValueError, RecursionError):
            return text
    body = text.rstrip("\r\n")
    first, *lines = body.split("\n")
    if lines and not first.strip().isdecimal():  # a number there may count the lines
        lines = _some_of(lines, random)
    lines = [_NUMBER.sub(lambda number: _like_number(number, random), line) for line in lines]
    return "\n".join([first, *lines]) + text[len(body) :]


def _like_number(number: re.Match[str], random: Random) -> str:
    if random.random() < 0.5:
        return number[0]
    decimals = len(number[1]) - 1 if number[1] else 0
    return f"{nearby(float(number[0]), (), random):.{decimals}f}"


def _like_json(value: Any, random: Random) -> Any:
    if isinstance(value, dict):
        return {key: _like_json(item, random) for key, item in value.items()}
    if isinstance(value, list) and value:
        is_records = all(isinstance(item, dict) for item in value)
        return [_like_json(item, random) for item in (_some_of(value, random) if is_records else value)]
    if is_number(value) and abs(value) < 1e15:
        return type(value)(round(nearby(value, (), random), 2))
    return value


def _some_of(items: list[Any], random: Random) -> list[Any]:
    kept = random.sample(range(len(items)), random.randint((len(items) + 1) // 2, len(items)))
    return [items[place] for place in sorted(kept)]


def guessed_files(reference: Reference) -> list[Files]:
    """What the one file that the reference reads may hold, likeliest first: a block of the statement, or plain data."""
    names = reference.survey.files_read
    if len(names) != 1:
        return []
    words = [*_WORD_IN_CODE.findall(reference.program.source), *WORDS[:4]]
    prose = f"{' '.join(words)}\n{' '.join(reversed(words)).title()}\n{' '.join(words[::2]).upper()}\n"
    blocks = statement.code_blocks(reference.exercise.statement)[:_MOST_BLOCKS]
    texts = [
        *blocks,
        "12\n7\n30\n5\n",
        "12 7 30\n5 8 2\n",
        "12,7,30\n5,8,2\n",
        "cat,7,30\nnoon,8,2\n",
        "cat,7\nnoon,8\n",
    ]
    converts = any(map(reference.survey.calls, ("int", "float", "map", "load", "loads")))
    try:
        return [checked_files({names[0]: text}) for text in (texts if converts else [prose, *texts])]
    except InputError:  # the file lies outside the working folder
        return []
