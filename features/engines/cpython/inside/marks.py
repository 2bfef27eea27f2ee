"""Marks prompts, typed lines and a test's own prints in stdout, so that they can be told apart outside."""

import builtins
import sys
from typing import Any

_input, _print = input, print


def install_marks(marks: dict[str, str]) -> None:
    """`marks` has the text that opens each kind of output; "typed" is empty if typed lines are not wanted."""
    printed, prompt_mark, typed, returned = (marks[kind] for kind in ("printed", "prompt", "typed", "returned"))

    def input(*arguments: object, **keywords: object) -> str:
        if len(arguments) > 1 or keywords or not _reaches_stdout(sys.stdout):
            return _input(*arguments, **keywords)
        if arguments and (prompt := str(arguments[0])):
            sys.stdout.write(f"{prompt_mark}{prompt}{printed}")
        line: str = sys.stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        line = line.removesuffix("\n")
        if typed:
            sys.stdout.write(f"{typed}{line}\n{printed}")
        return line

    def test_print(*values: object, **options: Any) -> None:
        stream = options.get("file") or sys.stdout
        if not _reaches_stdout(stream):
            return _print(*values, **options)
        texts = [str(value) for value in values]  # first, since a `__str__` can print too
        stream.write(returned)
        _print(*texts, **options)
        stream.write(printed)
        return None

    builtins.input = input
    setattr(builtins, marks["test_print"], test_print)


def write_mark(mark: str) -> None:
    if _reaches_stdout(sys.stdout):
        sys.stdout.write(mark)


def _reaches_stdout(stream: Any) -> bool:
    """Not so while a test captures the output, or once the program has closed it."""
    try:
        return bool(stream.fileno() == 1)
    except (AttributeError, OSError, ValueError):
        return False
