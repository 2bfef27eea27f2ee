"""Reads a Python traceback out of what a judge printed."""

import re
from typing import NamedTuple

_FRAME = re.compile(r'^[ \t]+File "([^"\n]*)(?:", line (\d{1,9}))?.*(?:\n {4}(?! *File ")(.*))?', re.MULTILINE)
_EXCEPTION = re.compile(r"([A-Za-z_][\w.]*+)(?:: ?(.*))?")


class Frame(NamedTuple):
    """`line` is 0, and `text` is empty, if the traceback does not give it."""

    file: str
    line: int
    text: str


class Traceback(NamedTuple):
    """`frames` are the outermost first, and include those of chained exceptions. `message` is its first line."""

    frames: list[Frame]
    exception: str = ""
    message: str = ""


def read_traceback(output: str) -> Traceback:
    """The exception stands on the first unindented line after frames. Of several, the last ended the run."""
    frames = [Frame(file, int(line or 0), text.strip()) for file, line, text in _FRAME.findall(output)]
    raised, after_frame = None, False
    for line in output.split("\n"):
        if line.startswith((" ", "\t")):
            after_frame = after_frame or bool(_FRAME.match(line))
        elif after_frame:
            raised, after_frame = _EXCEPTION.fullmatch(line) or raised, False
    return Traceback(frames, *raised.groups("")) if raised else Traceback(frames)
