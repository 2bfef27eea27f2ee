"""Runs a teacher's tests with pytest, and reports each as it starts and ends, in one line of JSON.

The program runs in another sandbox (see `apart`), so it cannot reach this report.
"""

import doctest
import importlib
import json
import linecache
import os
import re
import sys
import traceback
import unittest
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import pytest

from .apart.processes import Processes, install_popen
from .apart.tests_side import TestsLink
from .errors import is_clean_exit, line_at_fault, message_of, name_of
from .graders import SCORE, WEIGHT, stand_in_for_graders
from .harness import Harness, flush
from .marks import write_mark
from .notebook import NotebookLink, NotebookRunner
from .own_files import OwnFiles
from .protocol import BROKEN, ENDED, FAILED, PASSED, STARTED, WORTH
from .scratch import PROGRAM, remove_files, write_files
from .system import EMPTY_INI, keep_stdout, open_channel, reopen, restore_stdout, set_timer

AnyLink = TypeVar("AnyLink", bound=TestsLink)

_OPTIONS = (
    "-s -q --tb=native --disable-plugin-autoload -p no:cacheprovider -p no:faulthandler --rootdir=. --confcutdir=."
)
_TESTS_OF_CALL = "test_of_call.py"
_STAND_IN_REFUSES = re.compile(r"test\w*\.<locals>\.\S+\(\) (?:missing|takes)|[\w.<>]*<lambda>\(\) (?:missing|takes)")
_TIMES_LONGER_TO_IMPORT = 5
_TIMES_LONGER_FOR_TESTS = 20
"""The tests' own process may take this many time limits, since every call of the program costs it a message."""
_DEPTH_OF_CALLS = 20_000  # each call that the program makes back takes several
_FRAMES_SHOWN = 12
_LONGEST_TEXT = 1000
_write, _dumps, _exit, _exec, _run_pytest = os.write, json.dumps, os._exit, exec, pytest.main


def load_pytest() -> None:
    """Done once, in the server: a run in the empty folder imports all that pytest leaves until it is needed."""
    _run_pytest([*_OPTIONS.split(), "-c", EMPTY_INI, "--collect-only"])
    flush()


class UnitTestHarness(Harness):
    """Runs test files, for which the program is a module, or a test's code that follows the program as usual."""

    def run(self, report: int) -> None:
        request, module = self._request, self._request["module"]
        star = f"{Path(module).stem} import *".encode()
        takes_every_name = not module or any(star in text for _, text in request["files"])
        self._reporter = Reporter(report, module or PROGRAM, self._own, request["seconds"], takes_every_name)
        self._reporter.stops_at_crash, self._reporter.done = request["stop_at_crash"], request["done"]
        if request["steps"] is not None:
            self._run_notebook()
        try:
            code = self._compile()
        except SyntaxError as error:
            self._reporter.say(FAILED, *self._describe(error), "", False)
            self._stop("", ENDED)
        link = self._linked(TestsLink)
        try:
            self._reporter.start("", _TIMES_LONGER_TO_IMPORT if request["needs_runner"] else 1)
            link.share_figures()
            if module:
                self._pytest(request["paths"])
            else:
                link.run(code, vars(self._main), is_tests_own=True)
                self._run_call()
        except BaseException as error:
            self._reporter.fail(error)
        self._stop(self._reporter.doubt, ENDED)

    def _linked(self, kind: type[AnyLink]) -> AnyLink:
        request, module = self._request, self._request["module"]
        files = {name: text for name, text in request["files"] if name in request["withheld"]}
        files |= {} if module else {PROGRAM: request["call"], "prelude.py": request["prelude"]}
        withheld = {name: text.decode(errors="replace") for name, text in files.items()}
        texts = self._own.texts | {module or PROGRAM: self._code}
        own = {name: text.decode(errors="replace") for name, text in texts.items()}
        install_popen()
        stand_in_for_graders()
        self._reporter.link = link = kind(open_channel(), module or PROGRAM, own, withheld, self._stop)
        self._reporter.processes = Processes(link, self._own.texts, request["asked"], request["seconds"], self._stop)
        sys.setrecursionlimit(_DEPTH_OF_CALLS)
        return link

    def _run_notebook(self) -> NoReturn:
        link = self._linked(NotebookLink)
        reopen(1, os.devnull, os.O_WRONLY)
        self._reporter.start("", _TIMES_LONGER_TO_IMPORT)
        link.share_figures()
        runner = NotebookRunner(self._reporter, link, self._describe)
        for step in self._request["steps"]:
            runner.run(step)
        self._stop(self._reporter.doubt, ENDED)

    def _stop(self, obstacle: str, *last_record: str) -> NoReturn:
        flush()
        self._reporter.say(*((BROKEN, obstacle) if obstacle else last_record))
        remove_files(self._scratch)
        _exit(0)

    def _run_call(self) -> None:
        needs_runner = self._request["needs_runner"]
        if self._request["marks"] and not needs_runner:
            write_mark(self._request["marks"]["test_begins"])
        self._reporter.watch_unittest()
        pytest.main = self._pytest_main  # type: ignore[assignment]
        try:
            _exec(compile(b"\n" * self._last_line + self._request["marked_call"], PROGRAM, "exec"), vars(self._main))
        except SystemExit as error:  # as a runner ends, unless the program did it
            if self._reporter.link.has_raised(error) or not (needs_runner or is_clean_exit(error)):
                raise
        if not needs_runner:
            self._reporter.succeed()
        elif not self._reporter.has_results and self._request["names"]:
            self._pytest_main()

    def _pytest_main(self, args: list[str] | None = None, plugins: object = None) -> int:
        """Tests in a test's own code are in no file that pytest would find, so one is written that holds them."""
        if names := self._request["names"]:
            write_files([(_TESTS_OF_CALL, f"from __main__ import {', '.join(names)}\n".encode())])
        return self._pytest([_TESTS_OF_CALL] if names else list(args or ()))

    def _pytest(self, arguments: list[str]) -> int:
        flush()
        importlib.invalidate_caches()  # the server saw the folder empty
        stdout = keep_stdout()
        reopen(1, os.devnull, os.O_WRONLY)
        try:
            options = [*_OPTIONS.split(), "-c", EMPTY_INI, f"--basetemp={self._scratch}/.pytest"]
            options += [] if self._reporter.stops_at_crash else ["--continue-on-collection-errors"]
            status = _run_pytest([*options, *arguments], [self._reporter])
            # pytest also gives up if the program exits as it is imported, but that has been reported as its failure.
            has_given_up = status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR)
            if has_given_up and not self._reporter.has_failed:
                self._reporter.say(BROKEN, "pytest could not start the tests")
            return status
        finally:
            flush()
            restore_stdout(stdout)


class Reporter:
    """A pytest plugin. `program` is the student's file.

    `takes_every_name`: the tests share the program's names, as after `import *`, so an unknown one is the program's.
    """

    link: TestsLink
    processes: Processes
    stops_at_crash: bool
    done: list[str]
    """The tests that an earlier process ran, before a limit ended it."""

    def __init__(self, report: int, program: str, own: OwnFiles, seconds: float, takes_every_name: bool) -> None:
        self._own, self._takes_every_name = own, takes_every_name
        self._report, self._seconds = report, seconds
        self.doubt = ""  # why a test that did not fail proves nothing
        self._folder = Path.cwd()
        self._program = self._folder / program
        self.has_failed = self._has_crashed = self._call_passed = self.has_results = False

    def say(self, *record: object) -> None:
        _write(self._report, _dumps(record).encode() + b"\n")

    def start(self, test: str, time_limits: int = 1) -> None:
        """`test` is empty while the program and the tests are loaded."""
        self.has_failed = False
        self.processes.begin(test)
        self.say(STARTED, test[:_LONGEST_TEXT])
        self.link.allow(self._seconds * time_limits)
        set_timer(self._seconds * _TIMES_LONGER_FOR_TESTS)

    def succeed(self) -> None:
        self.has_results = True
        doubt, self.link.doubt = self.link.doubt, ""
        self.doubt = self.doubt or doubt
        if not (self.has_failed or doubt):
            self.say(PASSED)

    def fail(self, error: BaseException) -> None:
        """Reports the exception, its message, the student's line, the traceback, the test's own statement, and
        whether the program lacks a name.
        """
        self.has_failed = self.has_results = True
        statement = ""
        if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
            statement = error.example.source.strip()
            error = _cause_in_doctest(error)
        frames = [(file, line) for file, line in _frames(error) if "<" not in file and self._is_in_folder(file)]
        error = self.processes.behind(error)
        lines = self.link.lines.get(id(error), ())
        own = [self._own.readable_place(line) for line in lines]
        if frames:
            statement = statement or linecache.getline(*frames[-1]).strip()
        if lacked := self.link.withheld_from(error):
            self.say(BROKEN, f"the program needs {lacked}, which only the tests name; name it in the statement too")
        name, message = name_of(error), message_of(error)
        missing = "" if own else self._missing_name(error)
        # A test's stand-in for `input`, say, can fail an assertion while the program is calling it.
        is_tests_own = isinstance(error, AssertionError) and not (own and self.link.has_raised(error))
        if is_tests_own or isinstance(error, pytest.fail.Exception):
            name, own = "AssertionError", []
        elif isinstance(error, SystemExit):
            name, message, own = "AssertionError", "the program exits before the test ends", []
        elif isinstance(error, StopIteration) and own and _reads_input(own[-1]):
            name, message = "EOFError", "EOF when reading a line"  # the test's stand-in for `input` has no more lines
        elif isinstance(error, TypeError) and own and _STAND_IN_REFUSES.match(message) and _reads_input(own[-1]):
            name, message, own = "AssertionError", "the test expects `input` to be called in another way", []
        elif missing:
            name, message = "NameError", f"name {missing!r} is not defined"
        self._has_crashed |= name != "AssertionError" or bool(own)
        text = self._traceback((own or frames[-1:])[-_FRAMES_SHOWN:], name, message)
        line = line_at_fault(error, list(lines) if own else [])
        self.say(FAILED, name, message, line, text, statement[:_LONGEST_TEXT], bool(missing))

    def watch_unittest(self) -> None:
        """For tests that unittest runs by itself. Under pytest, results go to an object of pytest's own."""

        def watch(method: str, notice: Callable[..., object]) -> None:
            original = getattr(unittest.TestResult, method)

            def watched(result: unittest.TestResult, *arguments: Any) -> Any:
                notice(*arguments)
                return original(result, *arguments)

            setattr(unittest.TestResult, method, watched)

        watch("startTest", lambda test: self.start(test.id().removeprefix("__main__.")))
        watch("addSuccess", lambda test: self.succeed())
        watch("addFailure", lambda test, raised: self.fail(raised[1]))
        watch("addError", lambda test, raised: self.fail(raised[1]))
        watch("addSubTest", lambda test, part, raised: self.fail(raised[1]) if raised else None)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.start(_name_of_test(nodeid))

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if _name_of_test(item.nodeid) not in self.done]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        self.link.allow(self._seconds)  # explaining a failure is not part of the test
        report = yield
        weight, score = (getattr(getattr(item, "obj", None), name, None) for name in (WEIGHT, SCORE))
        if weight is not None:
            self.say(WORTH, float(weight), None if score is None else float(score))
        if call.when == "call" and report.passed and score is not None and score < (weight or 0):
            self.fail(AssertionError(f"the test gives {score:g} of its {weight:g} points"))
        if report.failed and call.excinfo:
            if isinstance(error := call.excinfo.value, pytest.FixtureLookupError):
                self.say(BROKEN, f"a test needs the fixture {error.argname}, which is not installed here")
            self.fail(error)
        elif report.passed and call.when == "teardown" and self._call_passed:
            self.succeed()
        if call.when != "teardown":
            self._call_passed = call.when == "call" and report.passed
        if self._has_crashed and self.stops_at_crash:
            item.session.shouldstop = "an exception ends the testing"
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if report.failed and (call := getattr(report, "call", None)) and call.excinfo:
            self.fail(_unwrapped(call.excinfo.value))
        return report

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if self.link.has_raised(excinfo.value):
            self.fail(excinfo.value)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if self.link.has_raised(excinfo.value):
            self.fail(excinfo.value)

    @pytest.hookimpl(wrapper=True)
    def pytest_load_initial_conftests(self) -> Generator[None, object, object]:
        try:
            return (yield)
        except Exception as error:  # a conftest.py may import the program
            self.fail(error.__cause__ or error)
            raise

    def _is_in_folder(self, file: str) -> bool:
        return (self._folder / file).is_relative_to(self._folder)

    def _missing_name(self, error: BaseException) -> str:
        """The name that a test asked of the program's module in vain, if that is what went wrong."""
        module = "(?:{})".format(
            "|".join(re.escape(Path(name).stem) for name in (self._program.name, *self._own.texts))
        )
        patterns = (
            rf"cannot import name '(\w+)' from '(?:\w+\.)*{module}'",
            rf"module '(?:\w+\.)*{module}'.* (?:has no|does not have the) attribute '(\w+)'",
        )
        if isinstance(error, NameError) and self._takes_every_name:
            return error.name or ""
        # A test file may catch the error, and raise one of its own with advice.
        for raised in filter(None, (error, error.__context__)):
            for pattern in patterns if isinstance(raised, ImportError | AttributeError) else ():
                if found := re.search(pattern, str(raised)):
                    return found[1]
        return ""

    def _traceback(self, frames: list[tuple[str, int]], name: str, message: str) -> str:
        lines = ["Traceback (most recent call last):"]
        for file, line in frames:
            shown = file.removeprefix(f"{self._folder}/")
            lines += [f'  File "{shown}", line {line}', f"    {linecache.getline(file, line).strip()[:_LONGEST_TEXT]}"]
        return self._own.as_named("\n".join([*lines, f"{name}: {message}", ""]))


def _name_of_test(nodeid: str) -> str:
    return nodeid.removeprefix(f"{_TESTS_OF_CALL}::").partition(".txt::")[0][:_LONGEST_TEXT]


def _frames(error: BaseException) -> list[tuple[str, int]]:
    return [(frame.f_code.co_filename, line or 0) for frame, line in traceback.walk_tb(error.__traceback__)]


def _reads_input(frame: tuple[str, int]) -> bool:
    return "input(" in linecache.getline(*frame)


def _unwrapped(error: BaseException) -> BaseException:
    """pytest wraps what a test file raises as it is imported."""
    return error.__cause__ or error if isinstance(error, pytest.Collector.CollectError) else error


def _cause_in_doctest(failure: doctest.DocTestFailure | doctest.UnexpectedException) -> BaseException:
    if isinstance(failure, doctest.UnexpectedException):
        return failure.exc_info[1] or failure
    return AssertionError(f"{failure.got.strip()!r} in place of {failure.example.want.strip()!r}")
