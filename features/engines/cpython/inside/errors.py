"""What is reported of an exception: its name, its message and the program's line. Every runner takes them from here."""

import builtins
import sys
import traceback
from collections import Counter

from .protocol import EXITS, LONGEST_MESSAGE

BUILTINS = dict(vars(builtins))  # as they were before the program ran
_USUAL_RECURSION_LIMIT = 1000


def is_clean_exit(error: BaseException) -> bool:
    return isinstance(error, SystemExit) and not exit_status(error)


def exit_status(error: SystemExit) -> int:
    return error.code % 256 if isinstance(error.code, int) else int(error.code is not None)


def name_of(error: BaseException) -> str:
    """A class that only shares a built-in's name, such as a student's own KeyError, is given with its module."""
    kind = type(error)
    return kind.__name__ if BUILTINS.get(kind.__name__, kind) is kind else f"{kind.__module__}.{kind.__name__}"


def message_of(error: BaseException) -> str:
    try:
        if isinstance(error, SystemExit):
            said = "" if isinstance(error.code, int | None) else f": {error.code}"
            return f"{EXITS} {exit_status(error)}{said}"[:LONGEST_MESSAGE]
        return str(error)[:LONGEST_MESSAGE]
    except Exception:  # the program's own `__str__` is broken
        return ""


def line_at_fault(error: BaseException, lines: list[int]) -> int | None:
    if lines and isinstance(error, RecursionError):  # the last line is wherever the stack happened to run out
        return Counter(lines).most_common(1)[0][0]
    return lines[-1] if lines else None


def ran_out_of_stack(error: BaseException) -> bool:
    """From 3.12, recursion through C code, such as `lru_cache`, has a limit that a program cannot raise."""
    limit = sys.getrecursionlimit()
    if sys.version_info < (3, 12) or not isinstance(error, RecursionError) or limit <= _USUAL_RECURSION_LIMIT:
        return False
    return sum(1 for _ in traceback.walk_tb(error.__traceback__)) < limit // 2
