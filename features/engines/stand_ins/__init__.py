"""Modules that take the place of those which need a screen. Each is laid beside a program that imports it."""

import re
from functools import cache
from pathlib import Path

from misstep.features.program.submission import Files

DRAWING = "turtle drawing"
"""The file in which `turtle` describes what was drawn. It is compared as any file is that a program writes."""
_IMPORTS_TURTLE = re.compile(r"^[ \t]*(?:from +turtle\b|import\b.*\bturtle\b)", re.MULTILINE)


def with_stand_ins(files: Files, code: str) -> Files:
    """An exercise's files, and the stand-ins that this code needs. A course's own module of that name is kept."""
    is_needed = "turtle" in code and _IMPORTS_TURTLE.search(code) and "turtle.py" not in dict(files)
    return (*files, ("turtle.py", _source("turtle.py"))) if is_needed else files


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
