"""Makes a forked process behave as `python prog.py` does, and reports the exception that ends it.

A program can tamper with all of this, but gains nothing: it could as well raise or catch the exception itself.
"""

import atexit
import builtins
import gc
import importlib
import json
import os
import site
import sys
import traceback
import types
import warnings
from contextlib import suppress
from typing import Any

from .errors import is_clean_exit, line_at_fault, message_of, name_of, ran_out_of_stack
from .marks import install_marks, write_mark
from .own_files import OwnFiles
from .protocol import OUT_OF_STACK
from .scratch import PROGRAM, STDIN, remove_files, write_files, written_files
from .system import lift_memory_limit, reopen, set_timer

_PRELOADED = ("ast", "bisect", "collections", "copy", "functools", "heapq", "itertools", "math", "re", "typing")
_STREAMS = ("stdin", "stdout", "stderr")
_OWN_FOLDER = __file__.rpartition("/")[0]
_BOM = b"\xef\xbb\xbf"
_FRAMES_SHOWN = 12
# The program shares these modules, and may rebind their names.
_write, _dumps, _getpid = os.write, json.dumps, os.getpid


def prepare_interpreter(scratch: str, packages: list[str]) -> None:
    """Done once, in the server. Each page of memory that a fork touches is copied, which is most of a test's cost."""
    for name in _PRELOADED:
        importlib.import_module(name)
    # What `site` would do, without running the .pth files that reach into the user's projects.
    sys.path[:] = [scratch, *sys.path[1:], *packages]
    site.setquit()
    site.setcopyright()
    site.sethelper()
    open_streams(*_STREAMS)
    sys.argv = [PROGRAM]
    compile("pass", PROGRAM, "exec")  # the first call builds the syntax tree's types


def open_streams(*names: str) -> None:
    for name in names:
        errors = "backslashreplace" if name == "stderr" else "strict"
        descriptor, mode = _STREAMS.index(name), "r" if name == "stdin" else "w"
        stream = open(descriptor, mode, encoding="utf-8", errors=errors, newline="\n", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def hide_frames(below: int) -> None:
    """Give the program the recursion depth that it would have alone. `Harness.run` is `below` calls down from here."""
    # Only 3.11 counts the `exec` that starts the program as a call.
    depth = sum(1 for _ in traceback.walk_stack(sys._getframe(1))) + below + (sys.version_info < (3, 12))
    get_limit, set_limit = sys.getrecursionlimit, sys.setrecursionlimit

    def setrecursionlimit(limit: int, /) -> None:
        set_limit(limit + depth if isinstance(limit, int) and 0 < limit < 2**30 else limit)

    def getrecursionlimit() -> int:
        return get_limit() - depth if get_limit() < 2**30 else get_limit()

    sys.getrecursionlimit, sys.setrecursionlimit = getrecursionlimit, setrecursionlimit
    setrecursionlimit(get_limit())


class Harness:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._code: bytes = request["code"].replace(b"\r\n", b"\n").replace(b"\r", b"\n").removeprefix(_BOM)
        self._last_line = self._code.count(b"\n") + 1
        self._own = OwnFiles(request, self._code)
        self._main = types.ModuleType("__main__")
        self._scratch = os.getcwd()  # noqa: PTH109

    def write_files(self) -> None:
        whole = self._code + b"\n" + self._request["call"] if self._request["call"] else self._code
        write_files([*self._request["files"], (PROGRAM, whole), (STDIN, self._request["stdin"])])
        self._own.write()
        reopen(0, STDIN, os.O_RDONLY)

    def prepare(self) -> None:
        """Everything that comes before the student's code, so that a failure here is not the student's."""
        vars(self._main).update(__file__=PROGRAM, __builtins__=builtins, __annotations__={}, __cached__=None)
        sys.modules["__main__"] = self._main
        sys.argv = [PROGRAM, *self._request["args"]]
        if self._request["marks"]:
            install_marks(self._request["marks"])
        if self._request["prelude"]:
            exec(compile(self._request["prelude"].decode(), "prelude.py", "exec"), vars(self._main))

    def run(self, report: int) -> None:
        process = _getpid()
        try:
            exec(self._compile(), vars(self._main))
            if self._request["call"]:
                if self._request["marks"]:
                    write_mark(self._request["marks"]["test_begins"])
                # Compiled apart, so that it can neither mend nor break the student's syntax.
                call = b"\n" * self._last_line + self._request["marked_call"]
                exec(compile(call, PROGRAM, "exec"), vars(self._main))
        except BaseException as error:
            if not is_clean_exit(error):
                if _getpid() == process:  # trusted code can fork
                    _write(report, _dumps(OUT_OF_STACK if ran_out_of_stack(error) else self._describe(error)).encode())
                flush()
                remove_files(self._scratch)
                return
        finish_program()
        del self._main
        _collect_globals()
        self._own.close()
        flush()
        if _getpid() == process and (written := written_files(self._scratch, self._request["files"])):
            _write(report, _dumps({"written": written}).encode())
        remove_files(self._scratch)

    def _compile(self) -> types.CodeType:
        """The file that is run. A module that does not compile is a fault too, whether or not this run imports it."""
        code = self._compiled(PROGRAM, self._code)
        for name, text, _ in self._request["modules"]:
            self._compiled(name, text)
        return code

    def _compiled(self, name: str, text: bytes) -> types.CodeType:
        try:
            # As text, since a coding line describes a file that has been decoded already.
            source = text.decode()
            if self._request["syntax_warnings"]:
                _refuse_warnings(name, source)
            return compile(source, name, "exec")
        except UnicodeDecodeError as error:  # lone surrogates, which stand for a file's undecodable bytes
            line = len(text[: error.end].splitlines())
            raise SyntaxError("the text is not UTF-8; save the file as UTF-8", (name, line, None, None)) from None
        except ValueError as error:  # NUL bytes
            raise SyntaxError(str(error)) from None

    def _describe(self, error: BaseException) -> tuple[str, str, int | None, str]:
        """The exception's name, its message, the program's line and the traceback."""
        make_room()
        name, message, steps = name_of(error), message_of(error), _steps(error)
        line = line_at_fault(error, self._own.lines_of(error))
        if not steps and isinstance(error, SyntaxError):
            line = self._own.line(error.filename or PROGRAM, error.lineno)
        try:
            text = _traceback(error, steps[-_FRAMES_SHOWN:][0] if steps else None)
        except Exception:  # the program broke something that formatting needs
            text = f"{name}\n"
        if isinstance(error, _CompilerWarning):
            name = "SyntaxWarning"
            text = f'  File "{error.filename}", line {error.lineno}\nSyntaxWarning: {error.msg}\n'
        return name, message, line, self._own.as_named(text)


def finish_program() -> None:
    """What the interpreter does at its end that can print: it waits for threads, and calls what `atexit` holds."""
    if threading := sys.modules.get("threading"):
        threading._shutdown()
    atexit._run_exitfuncs()
    flush()


def _collect_globals() -> None:
    """Objects can print as they go, and files left open are written."""
    sys.stdout = sys.__stdout__
    sys.modules.pop("__main__", None)
    gc.collect()
    flush()


class _CompilerWarning(SyntaxError):
    pass


def _refuse_warnings(name: str, source: str) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        compile(source, name, "exec")
    for warning in caught:
        # Bad escapes became SyntaxWarnings in 3.12; leaving them out keeps all versions alike.
        if warning.category is SyntaxWarning and "escape sequence" not in str(warning.message):
            raise _CompilerWarning(str(warning.message), (name, warning.lineno, None, None))


def _steps(error: BaseException) -> list[types.TracebackType]:
    """The traceback without the harness's own frames."""
    steps, step = [], error.__traceback__
    while step:
        if not step.tb_frame.f_code.co_filename.startswith(_OWN_FOLDER):
            steps.append(step)
        step = step.tb_next
    return steps


def _traceback(error: BaseException, start: types.TracebackType | None) -> str:
    summary = traceback.TracebackException(type(error), error, start, limit=_FRAMES_SHOWN, compact=True)
    summary.stack[:] = [frame for frame in summary.stack if not frame.filename.startswith(_OWN_FOLDER)]
    parts = (part if len(part) <= 1000 else part[:1000] + "...\n" for part in summary.format(chain=False))
    return "".join(parts)


def make_room() -> None:
    """Describing an exception takes time, depth and memory that are not the program's."""
    with suppress(Exception):
        set_timer(0)
        sys.setrecursionlimit(1000)
        lift_memory_limit()


def flush() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        try:
            stream.flush()  # type: ignore[union-attr]
        except Exception:  # the program closed or replaced it
            continue
