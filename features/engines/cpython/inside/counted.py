"""Runs one program on many inputs in one process, each from a clean state and for a counted number of steps.

The code arrives compiled, with calls of the builtins that `_start` sets. A program can tamper with all of this, but
gains nothing, as its output is graded outside; the limits on time and memory stand behind the count.
"""

import builtins
import importlib
import itertools
import json
import os
import sys
import time
import types
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from .errors import is_clean_exit, line_at_fault, message_of, name_of, ran_out_of_stack
from .harness import finish_program, flush, make_room, open_streams
from .marks import install_marks, write_mark
from .own_files import OwnFiles
from .protocol import FINISHED, OUT_OF_STACK, OUT_OF_STEPS, PRELUDE_FAILED, RAISED
from .scratch import PROGRAM, STDIN, remove_files, write_files, written_files
from .system import cpu_time, keep_stdout, reopen, restore_stdout, set_timer

_MOST_SUPPLIED_LINES = 40
# The program shares these modules, and may rebind their names.
_write, _seek, _exit, _dumps = os.write, os.lseek, os._exit, json.dumps


class CountedHarness:
    """Reports one line of JSON for each input. It ends early if the state cannot be made clean again."""

    def __init__(self, request: dict[str, Any], time_limit: float) -> None:
        self._request = request
        self._time_limit = request["backstop"] or time_limit
        self._own = OwnFiles(request, b"\n" * (request["line_count"] - 1))  # the code has these lines
        self._scratch = os.getcwd()  # noqa: PTH109

    def write_files(self) -> None:
        write_files([(PROGRAM, self._request["source"]), (STDIN, b"")])

    def prepare(self) -> None:
        set_timer(0)  # a large library takes longer to load than a program may run
        for name in self._request["libraries"]:
            with suppress(Exception):  # the program will meet the same error, on its own line
                importlib.import_module(name)
        install_marks(self._request["marks"])
        time.sleep = lambda seconds: None
        self._stdout = keep_stdout()
        self._stdin = os.open(STDIN, os.O_RDWR)
        self._recursion_limit = sys.getrecursionlimit()

    def run(self, report: int) -> None:
        self._report = report
        budget, began = self._request["budget"], cpu_time()
        for number, job in enumerate(self._request["jobs"]):
            self._start(job)
            ending = self._execute(job)
            budget -= self._end(*ending)
            stopped = self._request["stop_at_crash"] and ending[0] != FINISHED
            stopped |= self._request["stop_if_first_raises"] and not number and ending[0] == RAISED
            if not remove_files(self._scratch) or stopped or budget < 0:
                return
            if cpu_time() - began > self._time_limit:
                _write(report, b"null\n")  # a slow program is not given its other inputs
                return

    def _start(self, job: dict[str, Any]) -> None:
        os.chdir(self._scratch)
        write_files(job["files"])
        self._laid = job["files"]
        self._own.write()
        os.ftruncate(self._stdin, 0)
        os.pwrite(self._stdin, job["stdin"], 0)
        reopen(0, STDIN, os.O_RDONLY)
        restore_stdout(self._stdout)
        open_streams("stdin", "stdout")
        self._input = sys.stdin
        sys.argv = [PROGRAM, *job["args"]]
        sys.setrecursionlimit(self._recursion_limit)
        for reset in self._request["resets"]:
            _RESETS[reset]()
        self._steps, self._limit = iter(range(1, job["steps"])), job["steps"]
        self._branches: set[int] = set()
        self._supplied: list[str] = []
        vars(builtins).update(
            _m_step=itertools.chain(self._steps, map(self._stop, itertools.repeat(None))).__next__,
            _m_branch=self._branches.add,
            _m_reader=lambda place, line_end: self._reader(job["supplies"][place], line_end),
        )
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        self._globals = vars(main)
        self._globals.update(__file__=PROGRAM, __builtins__=builtins, __annotations__={}, __cached__=None)
        set_timer(self._time_limit)

    def _execute(self, job: dict[str, Any]) -> tuple[str, str, str, int | None]:
        """How the run ended, the exception, its message and its line."""
        ending = PRELUDE_FAILED
        try:
            if self._request["prelude"]:
                exec(self._request["prelude"], self._globals)
            ending = RAISED
            exec(self._request["code"], self._globals)
            if job["call"]:
                write_mark(self._request["marks"]["test_begins"])
                exec(job["call"], self._globals)
        except BaseException as error:
            if ran_out_of_stack(error):
                return OUT_OF_STACK, "", OUT_OF_STACK, None
            if not is_clean_exit(error):
                make_room()
                return ending, name_of(error), message_of(error), line_at_fault(error, self._own.lines_of(error))
        if len(self._request["jobs"]) == 1:
            finish_program()
        return FINISHED, "", "", None

    def _end(self, ending: str, exception: str, message: str, line: int | None, depth: int = 0) -> int:
        """Reports the run, and gives the steps that it took."""
        steps: int = next(self._steps, self._limit)
        flush()
        if ending != OUT_OF_STEPS:
            self._globals.clear()  # closes the files that the program left open
            self._own.close()
            flush()
        unread = 0
        with suppress(OSError, ValueError):
            unread = len(self._input.readlines())
        printed = _seek(self._stdout, 0, os.SEEK_END)
        counts = [printed, steps, unread, depth]
        written = written_files(self._scratch, self._laid) if ending == FINISHED else []
        record = [ending, exception, message, line, counts, list(self._branches), "\n".join(self._supplied), written]
        _write(self._report, _dumps(record).encode() + b"\n")
        return steps

    def _stop(self, _: None) -> NoReturn:
        """Ends the process, since a program could catch an exception and go on."""
        sys.setrecursionlimit(sys.getrecursionlimit() + 100)
        lines = []
        frame: types.FrameType | None = sys._getframe()
        while frame := frame and frame.f_back:
            if line := self._own.line(frame.f_code.co_filename, frame.f_lineno):
                lines.append(line)
        self._end(OUT_OF_STEPS, "", "", next(iter(lines), None), len(lines))
        remove_files(self._scratch)
        _exit(0)

    def _reader(self, supply: list[str], line_end: str) -> Callable[..., str]:
        """Stands in for one call of `input` or `readline` while inputs are made up, and logs what it took."""
        marks = self._request["marks"]

        def read(prompt: object = "") -> str:
            if prompt != "" and not line_end:
                write_mark(f"{marks['prompt']}{prompt}{marks['printed']}")
            if len(self._supplied) >= _MOST_SUPPLIED_LINES:
                raise EOFError("EOF when reading a line")
            self._supplied.append(line := supply[len(self._supplied) % len(supply)])
            if not line_end:
                write_mark(f"{marks['typed']}{line}\n{marks['printed']}")
            return line + line_end

        return read


def _reset_numpy() -> None:
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(0)


def _reset_decimal() -> None:
    decimal = importlib.import_module("decimal")
    decimal.setcontext(decimal.DefaultContext.copy())


_RESETS: dict[str, Callable[[], None]] = {
    "random": lambda: sys.modules["random"].seed(0),
    "numpy": _reset_numpy,
    "decimal": _reset_decimal,
    "sys": lambda: open_streams("stderr"),
}
