"""The tests' end of the link. It decides what the program may learn, do and claim."""

import builtins
import importlib
import logging
import marshal
import os
import random
import re
import sys
import types
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from os import environ, getcwd
from os.path import abspath
from typing import IO, Any, NoReturn
from unittest.mock import NonCallableMock

from ..errors import BUILTINS
from ..own_files import module_name
from ..scratch import PROGRAM, STDIN
from .link import RAISE, Link, within
from .names import Names, globals_in_functions
from .stand_ins import OPERATORS, SPECIAL_METHODS, StandInClass, is_dunder
from .surroundings import Folder, Variables
from .values import is_copied

globals().update(__builtins__=BUILTINS)

_CODE_FILE = re.compile(r"\.(?:py|pyc|so)$")
_TEST_RUNNERS = ("unittest", "doctest", "bdb", "_pytest", "pytest")
_SOLUTIONS = ("solution.py", "reference.py")
_OF_A_MOCK = frozenset(dir(NonCallableMock()))
_ABSENT = object()


class TestsLink(Link):
    """Runs the program on the other side whenever the tests would run it here.

    program: its file, which is here only to be read.
    own: the text of that and of each other file that the student handed in. None of them is ever run here.
    withheld: the text of each file that the program does not have.
    stop: ends the process. It is given the reason, if the fault is not the program's.
    """

    def __init__(
        self,
        streams: tuple[IO[bytes], IO[bytes]],
        program: str,
        own: dict[str, str],
        withheld: dict[str, str],
        stop: Callable[[str], NoReturn],
    ) -> None:
        super().__init__(*streams, 1)
        self._program, self._source, self._stop, self.withheld = program, own[program], stop, withheld
        self._own = own.keys() - withheld.keys() | {program}
        self._imported = set() if len(own) > 1 else {program}  # alone, it cannot have been imported by another
        tests = "\n".join(text for name, text in withheld.items() if not self.is_data(name) and name not in _SOLUTIONS)
        modules = {module_name(name).rpartition(".")[2] for name in self._own}
        self._names = Names(tests, withheld.get(PROGRAM, ""), "\n".join(own.values()), modules)
        self._files = Folder(self.folder, lambda name: name in (*withheld, STDIN) or bool(_CODE_FILE.search(name)))
        self._variables: list[Variables] = []
        self._told: dict[str, Any] = {}
        self._allowance = (0, 0.0)
        self.lines: dict[int, tuple[int, ...]] = {}
        """The program's lines that each exception passed through, by the exception's id."""
        self.doubt = ""
        """Why a pass would prove nothing."""
        builtins.exec = self._exec
        self._unpatched = {place: names.get(place[1], _ABSENT) for place, names in self._places_to_patch()}
        self._unpatched.update({("sys", "stdin"): _ABSENT, ("builtins", "input"): BUILTINS["input"]})
        self.share(vars(sys.modules["__main__"]), is_tests_own=True)

    def allow(self, seconds: float) -> None:
        """Starts the program's clock anew. The count makes the same time again a change."""
        self._allowance = (self._allowance[0] + 1, seconds)

    def share_figures(self) -> None:
        """Tests that look at the current figure mean the program's."""
        if self._names.in_tests.keys() & {"gca", "gcf", "get_fignums"}:
            self._load(vars(importlib.import_module("matplotlib.pyplot")))

    def has_raised(self, error: BaseException) -> bool:
        """Whether the exception began in the program."""
        return self._numbers.get(id(error), 0) < 0

    def withheld_from(self, error: BaseException) -> str:
        """The file for want of which the program has failed, if it is here and is neither a test nor the solution."""
        name = error.filename if type(error) is FileNotFoundError else ""
        if type(error) is ModuleNotFoundError:
            name = str(error).removeprefix("No module named ").strip("'") + ".py"
        is_test = name in _SOLUTIONS or (str(name).endswith(".py") and "test" in str(name))
        return name if self.has_raised(error) and name in self.withheld and not is_test else ""

    @staticmethod
    def is_data(name: str) -> bool:
        return not (name.endswith(".py") or name.startswith("doctests of "))

    def _places_to_patch(self) -> Iterator[tuple[tuple[str, str], dict[str, Any]]]:
        """The names in libraries that the tests may replace, and the program may use. "" stands for `sys.modules`."""
        in_tests, in_program = self._names.in_tests.keys(), self._names.in_program
        for name in self._names.imported_by_program:
            if (package := name.partition(".")[0]) in in_tests and "__" not in name:
                if PathFinder.find_spec(package, sys.path[1:]):  # it is installed, and is no file of the exercise's
                    with suppress(Exception):
                        importlib.import_module(name)
                yield ("", name), sys.modules
        for name, module in list(sys.modules.items()):
            package, *inner = name.split(".")
            is_used = (name == "builtins" or package in in_program) and package not in _TEST_RUNNERS
            if is_used and module and self.is_from_library(module) and (in_program | in_tests).issuperset(inner):
                for attribute in (vars(module).keys() & in_tests) - {"stdout", "stderr", "argv"}:
                    yield (name, attribute), vars(module)

    def _exec(self, code: Any, names: Any = None, local_names: Any = None, /, **more: Any) -> None:
        """Takes the place of `exec`, on which `import`, `runpy` and every other way to run a file rest."""
        caller = sys._getframe(1)
        if names is None:
            names, local_names = caller.f_globals, caller.f_locals
        file = abspath(code.co_filename) if isinstance(code, types.CodeType) else ""  # noqa: PTH100
        name = file.removeprefix(f"{self.folder}/")
        is_by_tests = abspath(caller.f_code.co_filename).removeprefix(f"{self.folder}/") in self.withheld  # noqa: PTH100
        if name in self._own - self._imported and names.get("__name__") == module_name(name):
            self._imported.add(name)  # the program may have imported it already, and both must have the same classes
            self._load(names)
            self._limit_star_import(names)
        elif name in self._own or (is_by_tests and not self._is_teachers(code)):
            is_tests_own = names is caller.f_globals
            self.run(code, names if is_tests_own or local_names is None else local_names, is_tests_own, name)
        elif (
            name != file
            and name.endswith(".py")
            and name not in self.withheld
            and str(names.get("__name__")) in self._names.in_program
        ):
            self._load(names)  # a module of the exercise's, whose classes must be the same for both
        else:
            names.setdefault("__builtins__", caller.f_builtins)
            exec(code, names, local_names, **more)

    def _is_teachers(self, code: Any) -> bool:
        """Any other code that the tests run by themselves may have been cut out of the program."""
        if not isinstance(code, types.CodeType):
            text = (code if isinstance(code, str) else code.decode()).strip()
            return text not in self._source and any(text in own for own in self.withheld.values())
        modules = (text for name, text in self.withheld.items() if name.endswith(".py"))
        return code != compile(self._source, "", "exec") and any(code == compile(one, "", "exec") for one in modules)

    def run(self, code: Any, names: dict[str, Any], is_tests_own: bool, file: str = "") -> None:
        code = code if isinstance(code, types.CodeType) else compile(code, f"{self.folder}/{self._program}", "exec")
        try:
            self.ask(
                "run", self.share(names, is_tests_own), marshal.dumps(code), file if file in self._own else PROGRAM
            )
        finally:
            if not is_tests_own and "__spec__" in names:
                self._limit_star_import(names)

    def _limit_star_import(self, names: dict[str, Any]) -> None:
        names["__all__"] = [name for name in names if self._names.may_join_tests(name)]

    def _load(self, names: dict[str, Any]) -> None:
        self.ask("load", self.share(names, is_tests_own=False), names["__name__"])

    def share(self, names: dict[str, Any], is_tests_own: bool) -> int:
        """The number of these variables. Of the tests' own, the program sees only those that its functions name."""
        for number, variables in enumerate(self._variables):
            if variables.names is names:
                return number
        named = set(globals_in_functions(compile(self._source, "", "exec"))) if is_tests_own else set()
        theirs = set(BUILTINS)

        def offers(name: str) -> bool:
            if (
                name in named - theirs
                and self._names.in_tests[name] > 1
                and not isinstance(names[name], types.ModuleType)
            ):
                self.doubt = f"the program reads `{name}`, which is the test's own"
            return name in ("__name__", "__file__") or (name in named if is_tests_own else not is_dunder(name))

        def accepts(name: str) -> bool:
            theirs.add(name)
            return self._names.may_join_tests(name) if is_tests_own else name == "__doc__" or not is_dunder(name)

        self._variables.append(Variables(names, offers, accepts))
        if len(self._variables) == 1:  # the prelude has run on both sides
            self._variables[0].known = dict(names)
        return len(self._variables) - 1

    def news(self, kind: str, body: Any) -> tuple[Any, ...]:
        patches = []
        for (module, name), original in self._unpatched.items():
            value = (vars(sys.modules[module]) if module else sys.modules).get(name, original)
            # In `sys.modules` only a fake counts. A module that has come from a file may be the solution.
            if value is not original and (module or "__file__" not in getattr(value, "__dict__", ())):
                patches.append(((module, name), value))
        settings = tuple(item for item in self._settings() if self._told.get(item[0]) != item[1])
        self._told.update(settings)
        variables = tuple(one.changes() for one in self._variables)
        if kind == "script":  # its arguments and its input; the environment names folders
            self._hand_over((body[1][1:], [part.partition("=")[2] for part in body[1]], body[2].split("\n", 100)[:100]))
        elif kind != RAISE:
            self._hand_over((body, tuple(sys.argv), variables))
        return variables, self._files.changes(), tuple(patches), settings + tuple(self._seeds())

    def _settings(self) -> Iterator[tuple[str, Any]]:
        yield "seconds", self._allowance
        yield "wanted", self._names.in_both
        yield "argv", tuple(sys.argv)
        yield "folder", getcwd().removeprefix(self.folder)  # noqa: PTH109
        if not self._names.in_tests.keys().isdisjoint(("environ", "setenv", "delenv")):
            yield "environment", tuple(item for item in environ.items() if not item[0].startswith("PYTEST"))

    def _seeds(self) -> Iterator[tuple[str, Any]]:
        """A generator that the tests have seeded or used. It is then moved on, so that the same seed again shows."""
        for name, get in (("random", "getstate"), ("numpy.random", "get_state")):
            if "seed" in self._names.in_tests and (module := sys.modules.get(name)):
                if (draw := repr(state := getattr(module, get)())) != self._told.get(name):
                    yield name, state
                    (random._inst if name == "random" else module.mtrand._rand).random()
                    draw = repr(getattr(module, get)())
                self._told[name] = draw

    def _hand_over(self, value: Any, depth: int = 5) -> None:
        """A data file that only the tests name may hold their answers, so the program gets it only with its name."""
        if type(value) in (tuple, list, dict) and depth and any(map(self.is_data, self.withheld)):
            for item in value.values() if type(value) is dict else value:
                self._hand_over(item, depth - 1)
        elif issubclass(type(value), str | os.PathLike) and not isinstance(type(value), StandInClass) and value:
            path = abspath(text := os.fspath(value).strip()).removeprefix(f"{self.folder}/")  # noqa: PTH100
            for name in list(filter(self.is_data, self.withheld)):
                if name in text.split() or f"{name}/".startswith(f"{path}/"):
                    del self.withheld[name]

    def take_news(self, *news: Any) -> None:
        variables, files, printed, notices, error, lines = news
        for ours, changes in zip(self._variables, variables, strict=False):
            ours.take(changes)
        self._files.take(files)
        self.lines[id(error)] = tuple(map(int, lines))
        self._said = printed, notices

    def receive(self) -> tuple[str, Any]:
        """What the program has printed goes wherever the tests have sent their own output."""
        message = super().receive()
        printed, notices = self._said
        for stream, text in zip((sys.stdout, sys.stderr), printed, strict=True):
            if text:
                stream.write(text.decode("utf-8", "replace"))
        for notice in notices:
            if len(notice) == 1:
                warnings.warn(notice[0], stacklevel=1)
            else:
                logging.getLogger(notice[0]).log(notice[1], "%s", notice[2])
        return message

    def find(self, module: str, name: str) -> Any:
        """Only what is harmless in the tests' hands: no function, and no exception that would skip a test."""
        with suppress(KeyError, AttributeError):
            found = within(sys.modules[module], name) if self.is_from_library(sys.modules[module]) else None
            if self._name_in_library(found) == (module, name) and module.partition(".")[0] not in _TEST_RUNNERS:
                is_value = isinstance(found, type) and (module == "builtins" or is_copied(found))
                is_exception = isinstance(found, type) and issubclass(found, BaseException)
                return found if is_value or is_exception or not name else None
        return None

    def perform(self, operation: str, arguments: tuple[Any, ...]) -> Any:
        """The program may use what it was handed, but not look behind it or change how it checks."""
        target, kind = arguments[0], type(arguments[0])
        name = arguments[2] if operation == "method" else arguments[1] if operation in ("get", "set", "delete") else ""
        is_class = issubclass(kind, type)
        is_libraries = self.is_from_library(target if is_class else kind)
        is_closed = is_copied(kind) or (is_libraries and (is_class or issubclass(kind, BaseException)))
        if type(arguments) is not tuple or type(name) is not str or not self.is_own(target) or is_closed:
            raise AttributeError("the program may not use this object of the tests")
        if operation == "method":
            is_allowed = id(arguments[1]) in map(id, kind.__mro__) and (
                name in SPECIAL_METHODS or not name.startswith("_")
            )
        elif is_dunder(name):
            is_allowed = operation == "get" and name in ("__name__", "__qualname__", "__doc__", *SPECIAL_METHODS)
        else:
            is_allowed = not (is_libraries and name.startswith(("_", "gi_", "cr_", "ag_")))
        if operation in ("set", "delete") and (
            kind is types.FunctionType or callable(getattr(target if is_class else kind, name, None))
        ):
            is_allowed = False
        if not is_allowed or (issubclass(kind, NonCallableMock) and not is_dunder(name) and name in _OF_A_MOCK):
            raise AttributeError(f"{kind.__name__!r} object has no attribute {name!r}")
        return super().perform(operation, arguments)

    def ask(self, operation: str, *arguments: Any) -> Any:
        result = super().ask(operation, *arguments)
        return self._waited(result) if isinstance(result, types.CoroutineType) and operation != "wait" else result

    async def _waited(self, coroutine: Any) -> Any:
        """The program's coroutine needs an event loop on its own side."""
        return self.ask("wait", coroutine)

    def is_asked_for(self, name: str) -> bool:
        return name in self._names.classes

    def call_method(self, instance: Any, owner: type, name: str, arguments: tuple[Any, ...], named: Any) -> Any:
        """An object that is equal to anything is equal to nothing. Others may say so only if the task is about them."""
        result = super().call_method(instance, owner, name, arguments, named)
        if name not in OPERATORS or result is NotImplemented or (result is False and name == "__eq__"):
            return result
        if name == "__eq__" and arguments[0] is not instance:
            with suppress(Exception):
                if (
                    answer := super().call_method(instance, owner, name, (object(),), {})
                ) is not NotImplemented and answer:
                    return False
        kind = type(instance)
        if type(arguments[0]) is not kind and self._names.classes.isdisjoint(one.__name__ for one in kind.__mro__):
            self.doubt = f"the answer is an object of the class {kind.__name__}, which itself says whether it is right"
        return result

    def give_up(self, error: Exception) -> NoReturn:
        has_gone = isinstance(error, EOFError | ConnectionError)
        self._stop("" if has_gone else "a value could not be passed between the program and its tests")
