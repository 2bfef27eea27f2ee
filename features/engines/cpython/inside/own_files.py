"""The student's files in the working folder, and one numbering of all their lines, as the submission's text has it."""

# ruff: noqa: PTH109
# No pathlib, since each import makes every fork slower.

import linecache
import os
import re
import sys
import traceback
from contextlib import suppress
from typing import Any

from .errors import BUILTINS
from .scratch import PROGRAM, write_files

globals().update(__builtins__=BUILTINS)  # tests may patch any built-in

_CODING_LINE = re.compile(rb"\A((?:.*\n)??[ \t\f]*#.*?coding)[:=]")


class OwnFiles:
    """`main` is the text of the file that is run, which is PROGRAM and any module that the tests take it for.

    texts: those of the files that can be imported, by their paths within the folder.
    """

    def __init__(self, request: dict[str, Any], main: bytes) -> None:
        self._folder = os.getcwd()
        self._main_name, offset = request["main"]
        files = [*request["modules"], *([(request["module"], main, offset)] if request.get("module") else [])]
        self.texts: dict[str, bytes] = {name: text for name, text, _ in files}
        # In the tests' folder, a module that the student was not asked for could pass for a library.
        self._kept_out: list[str] = request.get("kept_out", [])
        self._lines = {
            name: range(above + 1, above + text.count(b"\n") + 2)
            for name, text, above in (*files, (PROGRAM, main, offset))
        }

    def write(self) -> None:
        for name in self.texts.keys() - self._kept_out:
            write_files([(name, _CODING_LINE.sub(rb"\1 ", self.texts[name]))])  # it is UTF-8 now, whatever it says
            # As in a new process, an import finds the student's file before a library's.
            if (module := module_name(name)) not in sys.builtin_module_names:
                sys.modules.pop(module, None)

    def close(self) -> None:
        """As the interpreter does at its end, so that the files which these modules have left open are written."""
        for name in self.texts:
            with suppress(KeyError, TypeError):  # it was not imported, or something else has its name
                if vars(module := sys.modules[module_name(name)])["__file__"] == f"{self._folder}/{name}":
                    vars(module).clear()

    def count_as(self, file: str, name: str) -> None:
        """For code that was compiled elsewhere as `file`, from the student's file of this name."""
        self._lines[self._within(file)] = self._lines[name]

    def line(self, file: str, line: int | None) -> int | None:
        """The number in the whole submission; None if it is no line of the student's, as a test's `call` is not."""
        lines = self._lines.get(self._within(file), ())
        return lines[line - 1] if line and 0 < line <= len(lines) else None

    def lines_of(self, error: BaseException) -> list[int]:
        """The student's lines that the exception passed through, outermost first."""
        steps = traceback.walk_tb(error.__traceback__)
        return [number for frame, line in steps if (number := self.line(frame.f_code.co_filename, line))]

    def readable_place(self, number: int) -> tuple[str, int]:
        """The path of the file that has this line of the submission, and its number there. `linecache` can read it."""
        name = next((name for name, lines in self._lines.items() if number in lines), PROGRAM)
        path = f"{self._folder}/{name}"
        if name in self._kept_out:
            linecache.cache[path] = (0, None, self.texts[name].decode().split("\n"), path)
        return path, number - self._lines[name][0] + 1

    def as_named(self, traceback: str) -> str:
        """A traceback with each file called as the student calls it."""
        named = traceback.replace(f'File "{self._folder}/', 'File "')
        return named.replace(f'File "{PROGRAM}"', f'File "{self._main_name or PROGRAM}"')

    def _within(self, file: str) -> str:
        return file.removeprefix(f"{self._folder}/")


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
