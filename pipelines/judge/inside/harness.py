"""Makes a forked process behave as `python prog.py` does, and reports the exception that ends it.

A program can tamper with all of this, but gains nothing: it could as well raise or catch the exception itself.
"""

import atexit
import builtins
import gc
import io
import json
import os
import random
import resource
import signal
import sys
import traceback
import types
import warnings
from contextlib import suppress
from typing import Any

PROGRAM, STDIN = "prog.py", ".stdin"
_FRAMES_SHOWN = 12
_CHARACTERS_SHOWN = 4000
# The program shares these modules, and may rebind their names.
_write, _dumps, _getpid = os.write, json.dumps, os.getpid


class Harness:
    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._code: bytes = request["code"].replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        self._last_line = self._code.count(b"\n") + 1
        self._main = types.ModuleType("__main__")

    def write_files(self) -> None:
        whole = self._code + b"\n" + self._request["call"] if self._request["call"] else self._code
        for name, content in ((PROGRAM, whole), (STDIN, self._request["stdin"])):
            with io.FileIO(name, "w") as file:
                if file.write(content) != len(content):
                    raise OSError("the test does not fit in the scratch folder")
        with io.FileIO(STDIN) as file:
            os.dup2(file.fileno(), 0)

    def prepare(self) -> None:
        """Everything that comes before the student's code, so that a failure here is not the student's."""
        for name, descriptor, mode in (("stdin", 0, "r"), ("stdout", 1, "w"), ("stderr", 2, "w")):
            errors = "backslashreplace" if name == "stderr" else "strict"
            stream = open(descriptor, mode, encoding="utf-8", errors=errors, newline="\n", closefd=False)  # noqa: SIM115
            setattr(sys, name, stream)
            setattr(sys, f"__{name}__", stream)
        vars(self._main).update(__file__=PROGRAM, __builtins__=builtins, __annotations__={}, __cached__=None)
        sys.modules["__main__"] = self._main
        sys.argv = [PROGRAM]
        random.seed(0)
        _hide_own_frames()
        if self._request["prelude"]:
            exec(compile(self._request["prelude"], "prelude.py", "exec"), vars(self._main))

    def run(self, report: int) -> None:
        process = _getpid()
        try:
            exec(self._compile(), vars(self._main))
            if self._request["call"]:
                # Compiled apart, so that it can neither mend nor break the student's syntax.
                exec(compile(b"\n" * self._last_line + self._request["call"], PROGRAM, "exec"), vars(self._main))
        except SystemExit:
            pass
        except BaseException as error:
            if _getpid() == process:  # trusted code can fork
                _write(report, _dumps(self._describe(error)).encode())
            _flush()
            return
        self._finish()

    def _compile(self) -> types.CodeType:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                # As text, since a coding line describes a file that has been decoded already.
                compiled = compile(self._code.decode("utf-8-sig"), PROGRAM, "exec")
            except ValueError as error:  # NUL bytes and undecodable text
                raise SyntaxError(str(error)) from None
        if self._request["syntax_warnings"]:
            for warning in caught:
                # Bad escapes became SyntaxWarnings in 3.12; leaving them out keeps all versions alike.
                if warning.category is SyntaxWarning and "escape sequence" not in str(warning.message):
                    raise _CompilerWarning(str(warning.message), (PROGRAM, warning.lineno, None, None))
        return compiled

    def _describe(self, error: BaseException) -> tuple[str, int | None, str]:
        _make_room()
        name = type(error).__name__
        frames = traceback.walk_tb(error.__traceback__)
        places = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_code.co_filename != __file__]
        lines = [line for file, line in places if file == PROGRAM and line and line <= self._last_line]
        if not places and isinstance(error, SyntaxError) and error.lineno:
            lines = [error.lineno]
        try:
            text = _traceback(error, min(len(places), _FRAMES_SHOWN))
        except Exception:  # the program broke something that formatting needs
            text = f"{name}\n"
        if isinstance(error, _CompilerWarning):
            name, text = "SyntaxWarning", f'  File "{PROGRAM}", line {error.lineno}\nSyntaxWarning: {error.msg}\n'
        return name, lines[-1] if lines else None, text

    def _finish(self) -> None:
        """The parts of the interpreter's shutdown that can print."""
        if threading := sys.modules.get("threading"):
            threading._shutdown()
        atexit._run_exitfuncs()
        _flush()
        sys.stdout = sys.__stdout__
        del self._main
        sys.modules.pop("__main__", None)
        gc.collect()
        _flush()


class _CompilerWarning(SyntaxError):
    pass


def _traceback(error: BaseException, frames: int) -> str:
    summary = traceback.TracebackException(type(error), error, error.__traceback__, limit=-frames, compact=True)
    summary.stack[:] = [frame for frame in summary.stack if frame.filename != __file__]
    parts = (part if len(part) <= 1000 else part[:1000] + "...\n" for part in summary.format(chain=False))
    return "".join(parts)[-_CHARACTERS_SHOWN:]


def _hide_own_frames() -> None:
    """Give the program the depth of recursion that it would have alone."""
    # This function stands in for the `exec` that starts the program, which only 3.11 counts.
    depth = sum(1 for _ in traceback.walk_stack(sys._getframe())) - (sys.version_info >= (3, 12))
    get_limit, set_limit = sys.getrecursionlimit, sys.setrecursionlimit

    def setrecursionlimit(limit: int, /) -> None:
        set_limit(limit + depth if isinstance(limit, int) and 0 < limit < 2**30 else limit)

    def getrecursionlimit() -> int:
        return get_limit() - depth if get_limit() < 2**30 else get_limit()

    sys.getrecursionlimit, sys.setrecursionlimit = getrecursionlimit, setrecursionlimit
    setrecursionlimit(get_limit())


def _make_room() -> None:
    """Describing an exception takes time and memory that are not the program's."""
    with suppress(Exception):
        signal.setitimer(signal.ITIMER_PROF, 0)
        _, most = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _flush() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        with suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
