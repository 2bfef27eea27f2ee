"""Runs a program in CPython for WebAssembly. What fails only because it is not native is not held against it."""

import importlib.util
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from misstep.features.engines.cpython.engine import CPythonEngine
from misstep.features.engines.cpython.inside.protocol import OUT_OF_STACK, PROGRAM_UNDER_TEST, TESTS
from misstep.features.engines.cpython.inside.scratch import PROGRAM
from misstep.features.engines.cpython.requests import Request, encodable
from misstep.features.engines.cpython.worker import Reply, Settings
from misstep.features.engines.engine import End, Job, Run, RunOptions, made_by
from misstep.features.engines.wasm import building
from misstep.features.engines.wasm.worker import WasmWorker
from misstep.features.program.errors import InputError
from misstep.features.program.modules import module_exists
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

_STEP = "use --engine cpython on Linux with bubblewrap or, only if you trust every program, --trusted"
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'")
_WASI_ERROR = re.compile(r"\[Errno \d+\] (No such file|File exists|Is a directory|Not a directory)")
_POSIX_NUMBERS = {"No such file": 2, "File exists": 17, "Not a directory": 20, "Is a directory": 21}
_SYSTEM_MODULES = "os|posix|select|signal|_signal|socket|_socket|time"
# With these a program can print what differs between Pythons: an exception's message, or the order of a set.
_SHOWS_THE_INTERPRETER = re.compile(r"\b(?:except|set|hash|seed|strftime)\b")
_LACKS = {
    "threads": re.compile(r"can't start new thread|thread creation"),
    "64-bit sizes": re.compile(r"too large to convert to C|cannot fit 'int' into an index-sized integer"),
    "more of an operating system": re.compile(
        r"wasi does not support|\[Errno (?:52|58)\]|\[Errno 2\] Permission|No time zone found"
        rf"|(?:module|from) '(?:{_SYSTEM_MODULES})'"
    ),
}


class WasmEngine(CPythonEngine):
    name = "wasm"
    takes_compiled_code = False

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        if (
            jobs
            and not self.settings.counts_steps
            and not (jobs[-1].unit_tests and jobs[-1].unit_tests.cells)  # each cell compiles by itself
            and (refusal := _refused_natively(Program(program.source.removeprefix("\ufeff"))))
        ):
            return made_by(self.name, [refusal])
        caveat = "WebAssembly" if _SHOWS_THE_INTERPRETER.search(program.source) else ""
        runs = [replace(run, caveat=caveat) for run in super().run(program, jobs, options)]
        return [run.changed_throughout(_with_posix_numbers).changed_throughout(_excused) for run in runs]

    def check(self) -> None:
        folder = building.prepared_folder()
        [run] = self.run(Program("print('ready')"), [Job(Case())], RunOptions())
        if run.output != "ready":
            raise InputError(f"The wasm engine does not work here ({run.message}); delete {folder}, and try again.")

    def _settings_for(self, program: Program, job: Job, options: RunOptions) -> Settings:
        return self.settings  # it can load no library

    def _new_worker(self, settings: Settings) -> WasmWorker:
        return WasmWorker(settings)

    def _ask_linked(self, settings: Settings, for_tests: Request, for_program: Request) -> list[Reply]:
        sides = ((TESTS, for_tests), (PROGRAM_UNDER_TEST, for_program))
        with self._worker(self.settings) as worker:
            assert isinstance(worker, WasmWorker)
            return worker.ask_together([(replace(settings, runs=side), request) for side, request in sides])


def _refused_natively(program: Program) -> Run | None:
    """A newer Python accepts more, such as `except A, B:`. Every other part of misstep goes by this one's grammar."""
    failure = program.failure
    if failure is None or program.beyond_limits:
        return None
    line = failure.line if failure.line and failure.line <= len(program.lines) else None
    place = ""
    if line:
        file = program.file_at(line)
        text = program.lines[line - 1].strip()[:1000]
        place = f'  File "{file.name or PROGRAM}", line {line - file.offset}\n    {text}\n'
    traceback = encodable(f"{place}{failure.exception}: {failure.message}\n")
    return Run(End.RAISED, exception=failure.exception, message=failure.message, traceback=traceback, line=line)


def _with_posix_numbers(run: Run) -> Run:
    """WASI numbers errors in its own way, and programs print them."""
    texts = (run.transcript.marked, run.message, run.traceback)
    marked, message, traceback = (
        _WASI_ERROR.sub(lambda said: f"[Errno {_POSIX_NUMBERS[said[1]]}] {said[1]}", text) for text in texts
    )
    return replace(run, transcript=replace(run.transcript, marked=marked), message=message, traceback=traceback)


def _excused(run: Run) -> Run:
    if run.end is End.CANNOT_RUN and run.message == OUT_OF_STACK:
        return replace(run, message=f"{OUT_OF_STACK}; {_STEP}")
    if run.end is not End.RAISED:
        return run
    lack = next((what for what, pattern in _LACKS.items() if pattern.search(run.message) and _is_real(run)), "")
    if run.exception == "ModuleNotFoundError" and (missing := _MISSING_MODULE.fullmatch(run.message)):
        package = missing[1].partition(".")[0]
        is_here = module_exists(package) or importlib.util.find_spec(package)
        lack = f"the module {missing[1]}" if is_here and package == missing[1] else ""
    return (
        replace(run, end=End.CANNOT_RUN, message=f"it needs {lack}, which WebAssembly lacks; {_STEP}") if lack else run
    )


def _is_real(run: Run) -> bool:
    """False for a name that no Python has, such as `time.slep`."""
    quoted = re.findall(r"'(\w+)'", run.message)
    if run.exception not in ("AttributeError", "ImportError") or len(quoted) < 2:
        return True
    module, name = quoted[:2] if run.exception == "AttributeError" else quoted[1::-1]
    return module in sys.modules and hasattr(sys.modules[module], name)
