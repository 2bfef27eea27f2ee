"""A notebook's cell as plain Python, line for line, with nothing in it that only IPython understands.

IPython's own transformer is not used, since it moves lines, and leaves calls that need a running IPython.
"""

import re
import textwrap
from collections.abc import Collection, Iterator

from misstep.features.program.program import Program

_MAGICS_OVER_PYTHON = ("time", "capture", "prun")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
_BRINGS_OTHER_CODE = re.compile(r"\s*%(?:run|pylab|store -r|%(?:write)?file)\b")
_TIMED = re.compile(r"%time +(?=\S)")
_NOT_PYTHON = re.compile(
    r"""(?P<target>[\w.]++(?:,[ ]*[\w.]++)*+[ ]*=[ ]*)(?:!|%[a-z])
      | [%!?] | [\w.*]++\?\??\s*$ | get_ipython\(\)\.
    """,
    re.VERBOSE,
)
_MAGIC_WITHOUT_PERCENT = re.compile(
    r"(cat|cd|clear|conda|config|cp|env|hist|history|less|ll|load_ext|ls|lsmagic|mamba|man|matplotlib|mkdir|more|mv|"
    r"pip|precision|pwd|pylab|reload_ext|reset|rm|rmdir|run|time|timeit|uv|who|who_ls|whos)(?: +[^=,\s].*)?"
)
_FIRST_PROMPT = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?:>>>|In \[\d+\]: )")
_PROMPT = re.compile(r"^[ \t]*(?:>>>|In \[\d+\]:|\.{3,}:?)[ \t]?", re.MULTILINE)
_PIECE = re.compile(
    r"""(?P<long>\"\"\"|''')(?:\\.|.)*?(?:(?P=long)|\Z) | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'?
      | \#[^\n]* | \\\n | [()\[\]{}\n]
    """,
    re.VERBOSE | re.DOTALL,
)
_COMMAND = re.compile(r"(?:.*\\\n)*+.*\n?")


class UnusableNotebookError(Exception):
    """Its message says why the notebook cannot be judged as a program."""


def as_python(source: str, earlier_words: Collection[str]) -> str:
    """`earlier_words` are those in the cells above, where a variable may have taken a magic's name."""
    source = source.rstrip("\n")
    if _FIRST_PROMPT.match(source):  # pasted from a console
        source = _PROMPT.sub("", source)
    # In a cell of one line, a magic needs no %.
    line = source.strip()
    if (bare := _MAGIC_WITHOUT_PERCENT.fullmatch(line)) and (bare[1] not in earlier_words or Program(line).failure):
        source = source.replace(line, f"%{line}")
    if magic := _CELL_MAGIC.match(source):
        _check_self_contained(magic[0])
        if magic[1] not in _MAGICS_OVER_PYTHON:
            return textwrap.indent(source, "# ")
        source = textwrap.indent(magic[0], "# ") + source[magic.end() :]
    # IPython takes the first line's indentation off every line.
    if margin := re.match(r"(?:[ \t]*\n)*+([ \t]+)", source):
        source = re.sub(f"(?m)^{margin[1]}", "", source)
    return "".join(_statements(source))


def in_place_of(original: str, statement: str) -> str:
    """A statement that takes as many lines as the code that it replaces, and still shows that code's start."""
    return f"{statement}  # {original.splitlines()[0]}" + "\n" * original.count("\n")


def _check_self_contained(command: str) -> None:
    if _BRINGS_OTHER_CODE.match(command):
        raise UnusableNotebookError("the notebook needs other code or files, by a magic such as %run or %%writefile")


def _statements(source: str) -> Iterator[str]:
    """Only a statement's start can be a magic: within brackets or a string, a line may well start with % or !=."""
    start = 0
    while start < len(source):
        command = _COMMAND.match(source, start)
        assert command is not None
        text = command[0].lstrip(" \t")
        margin = command[0][: len(command[0]) - len(text)]
        if timed := _TIMED.match(text):
            start += len(margin) + timed.end()
            yield margin
        elif other := _NOT_PYTHON.match(text):
            _check_self_contained(text)
            start = command.end()
            yield margin + in_place_of(text, f"{other['target']}[]" if other["target"] else "pass")
        else:
            end = _statement_end(source, start)
            yield source[start:end]
            start = end


def _statement_end(source: str, start: int) -> int:
    depth = 0
    for piece in _PIECE.finditer(source, start):
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
        if piece[0] == "\n" and depth <= 0:
            return piece.end()
    return len(source)
