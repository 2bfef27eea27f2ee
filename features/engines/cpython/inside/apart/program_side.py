"""The program's end of the link. A program can tamper with all of this, but the tests believe none of it."""

import builtins
import importlib
import io
import logging
import marshal
import os
import random
import sys
import types
import warnings
from collections.abc import Sized
from contextlib import suppress
from os import _exit, chdir, environ, getcwd, makedirs
from typing import IO, Any, NoReturn

from ..errors import BUILTINS
from ..graders import stand_in_for_graders
from ..harness import Harness, flush
from ..own_files import OwnFiles
from ..scratch import PROGRAM, STDIN, remove_files
from ..system import cpu_time, open_channel, set_timer
from .link import RAISE, Link, within
from .scripts import ScriptResult, run_script
from .surroundings import Folder, Variables

globals().update(__builtins__=BUILTINS)

_SECONDS_FOR_A_CALLBACK = 50e-6
"""Each use of the tests' `input` costs the program this, so that an endless loop around it ends in time. For any other
object of theirs it is given back, since the time that a message takes is not the program's."""
_FRAMES_FOR_A_CALLBACK = 50
_LARGE = 100
_ABSENT = object()


class ProgramHarness(Harness):
    def run(self, report: int) -> None:
        flush()
        stand_in_for_graders()
        _ProgramLink(*open_channel(), self._main, self._own).serve()


def _formula(code: bytes, modules: dict[str, str]) -> Any:
    return types.FunctionType(
        marshal.loads(code), {name: importlib.import_module(one) for name, one in modules.items()}
    )


class _ProgramLink(Link):
    """`main` is the module in which the exercise's prelude has run."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], main: types.ModuleType, own: OwnFiles) -> None:
        super().__init__(incoming, outgoing, -1)
        self.operations.update(run=self._run, load=self._load, wait=lambda task: __import__("asyncio").run(task))
        self.operations["script"] = self._run_script
        self.makers["formula"] = _formula
        self._files = Folder(self.folder, lambda name: name in (PROGRAM, STDIN))
        self._modules: list[types.ModuleType] = []
        self._variables: list[Variables] = []
        self._main, self._wanted, self._own = main, frozenset[str](), own
        self._crash: BaseException | None = None
        self._originals: dict[tuple[str, str], Any] = {}
        self._seconds_left, self._resumed = 0.0, cpu_time()
        self._streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n") for _ in range(2)]
        self._printed: list[Any] = [stream.buffer for stream in self._streams]
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__ = self._streams  # type: ignore[misc]
        self._notices: list[tuple[Any, ...]] = []
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", ResourceWarning)
        warnings.showwarning = lambda warning, *_: self._notices.append((warning,))
        handler = logging.Handler()
        handler.emit = lambda record: self._notices.append((record.name, record.levelno, record.getMessage()))  # type: ignore[method-assign]
        logging.basicConfig(handlers=[handler], level=logging.DEBUG)

    def ask(self, operation: str, *arguments: Any) -> Any:
        reads = arguments[0] is builtins.input or arguments[0] is sys.stdin
        self._seconds_left += -_SECONDS_FOR_A_CALLBACK if reads else _SECONDS_FOR_A_CALLBACK
        sys.setrecursionlimit(sys.getrecursionlimit() + _FRAMES_FOR_A_CALLBACK)
        try:
            return super().ask(operation, *arguments)
        finally:
            sys.setrecursionlimit(max(sys.getrecursionlimit() - _FRAMES_FOR_A_CALLBACK, 1))

    def send(self, kind: str, body: Any) -> None:
        """The program's clock stops until the next message has been read."""
        set_timer(0)
        self._seconds_left -= cpu_time() - self._resumed
        if self._seconds_left <= 0:
            set_timer(1e-6)
            while True:  # until the timer ends the process
                pass
        super().send(kind, body)

    def receive(self) -> tuple[str, Any]:
        message = super().receive()
        set_timer(max(self._seconds_left, 1e-3))
        self._resumed = cpu_time()
        return message

    def news(self, kind: str, body: Any) -> tuple[Any, ...]:
        flush()
        printed = []
        for stream, buffer in zip(self._streams, self._printed, strict=True):
            with suppress(ValueError):  # the program has closed or detached it
                stream.flush()
            printed.append(b"" if buffer.closed else buffer.getvalue())
            if printed[-1]:
                buffer.truncate(buffer.seek(0))
        notices, self._notices = tuple(self._notices), []
        error, self._crash = body if kind == RAISE else self._crash, None
        lines = [] if error is None else self._own.lines_of(error)
        variables = tuple(one.changes() for one in self._variables)
        return variables, self._files.changes(), tuple(printed), notices, error if lines else None, tuple(lines[-1000:])

    def take_news(self, *news: Any) -> None:
        variables, files, patches, settings = news
        for number, changes in enumerate(variables):
            if number == len(self._modules):
                self._modules.append(types.ModuleType("module") if self._modules else self._main)
                self._variables.append(self._variables_of(self._modules[-1]))
            self._variables[number].take(changes)
        self._files.take(files)
        self._patch(dict(patches))
        for name, value in settings:
            self._set(name, value)

    def _set(self, name: str, value: Any) -> None:
        match name:
            case "seconds":
                self._seconds_left = value[1]
            case "wanted":
                self._wanted = frozenset(value)
            case "argv":
                sys.argv = list(value)
            case "folder" if getcwd() != (folder := os.path.normpath(f"{self.folder}/{value}")):  # noqa: PTH109
                makedirs(folder, exist_ok=True)  # noqa: PTH103 (it may hold only what the tests keep to themselves)
                chdir(folder)
            case "environment":
                environ.clear()
                environ.update(value)
            case "random":
                random.setstate(value)
            case "numpy.random":
                importlib.import_module(name).set_state(value)

    def _patch(self, patches: dict[tuple[str, str], Any]) -> None:
        """Makes the changes that the tests have made to libraries, and undoes those that they have undone."""
        for place in [*patches.keys() - self._originals.keys(), *self._originals]:
            names = vars(importlib.import_module(place[0])) if place[0] else sys.modules
            self._originals.setdefault(place, names.get(place[1], _ABSENT))
            names[place[1]] = patches[place] if place in patches else self._originals.pop(place)
            if names[place[1]] is _ABSENT:
                del names[place[1]]

    def _variables_of(self, module: types.ModuleType) -> Variables:
        def offers(name: str) -> bool:
            """A large table would have to be searched for changes at every call."""
            value = vars(module)[name]
            is_large = type(value).__module__ in ("builtins", "numpy", "collections") and isinstance(value, Sized)
            return name != "__builtins__" and (name in self._wanted or not (is_large and len(value) > _LARGE))

        return Variables(vars(module), offers, lambda name: True)

    def _run(self, number: int, marshalled: bytes, file: str) -> None:
        code, module = marshal.loads(marshalled), self._modules[number]
        self._own.count_as(code.co_filename, file)
        sys.modules[module.__name__] = module
        vars(module)["__builtins__"] = builtins
        exec(code, vars(module))

    def _run_script(self, *asked: Any) -> ScriptResult:
        result = run_script(self.folder, *asked)
        self._crash = result[-1]
        return result

    def _load(self, number: int, name: str) -> None:
        self._modules[number] = importlib.import_module(name)
        self._variables[number] = self._variables_of(self._modules[number])

    def is_from_library(self, value: Any) -> bool:
        """With no sandbox, the program's `__file__` lies in the tests' folder and not in this one."""
        return super().is_from_library(value) and sys.modules.get(getattr(value, "__module__", "")) not in self._modules

    def find(self, module: str, name: str) -> Any:
        return within(importlib.import_module(module), name)

    def give_up(self, error: Exception) -> NoReturn:
        with suppress(OSError):
            self._outgoing.write(b"?")  # which is no message, so the tests know that the fault is not the program's
            self._outgoing.flush()
        remove_files(self.folder)
        _exit(0)
