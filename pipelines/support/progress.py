"""What a command prints: results, notices and progress. The library is silent until the command line calls `show`.

Any line may quote a student's message, output or file name, so each goes through `printable`.
"""

import logging
import re
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

# Control characters but the tab, Unicode's line ends, what changes the direction of writing, and undecodable bytes.
_CONTROL = re.compile("[\x00-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u061c\u200e\u200f\u2066-\u2069\ud800-\udfff]")
_SECONDS_BETWEEN_LINES = 10
_shown = False
_busy = False


def show(shown: bool = True) -> None:
    global _shown
    _shown = shown
    library = logging.getLogger("misstep")  # by which `features` tells of long work
    library.setLevel(logging.INFO)
    library.handlers, library.propagate = [_Notices()], False


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that it stays on one line and cannot act on a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def print_result(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def say(message: str) -> None:
    """Prints a notice, on stderr."""
    if _shown:
        print(printable(message), file=sys.stderr, flush=True)


def say_about_data(skipped: Mapping[str, int], notes: Iterable[str]) -> None:
    for note in (*left_out(skipped), *notes):
        say(note)


def left_out(skipped: Mapping[str, int]) -> list[str]:
    return [f"Left out {count:,} {'row' if count == 1 else 'rows'}: {reason}." for reason, count in skipped.items()]


@contextmanager
def task(description: str, total: int | None = None, bar: bool = True) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts finished work: a bar on a terminal, and a line now and then in a log.

    A task inside another stays silent, as does one in a background thread.
    """
    global _busy
    if not _shown or _busy or threading.current_thread() is not threading.main_thread():
        yield lambda _: None
        return
    _busy = True
    try:
        if not bar:
            yield lambda _: None
        elif sys.stderr.isatty():
            with _bar(description, total) as advance:
                yield advance
        else:
            say(f"{description}...")
            yield _log_counter(description, total)
    finally:
        _busy = False


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich.console import Console  # slow to import, and most runs draw no bar
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False, transient=True) as display:
        handle = display.add_task(escape(printable(description)), total=total)
        yield lambda count: display.advance(handle, count)


def _log_counter(description: str, total: int | None) -> Callable[[int], None]:
    done, last_line = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, last_line
        done += count
        if time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            say(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))

    return advance
