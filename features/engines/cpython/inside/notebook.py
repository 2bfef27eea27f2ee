"""Runs a notebook's cells and tests in turn, and reports each as if it were a test. See `engines/notebook_tests.py`."""

import __future__

import ast
import builtins
import doctest
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from .apart.names import globals_in_functions
from .apart.stand_ins import is_dunder
from .apart.surroundings import Variables
from .apart.tests_side import TestsLink
from .errors import BUILTINS
from .protocol import DOCTEST, FAILED, GIVEN_CELL, HIDDEN, IMPORTS, STUDENTS_CELL, TEST_CELL, WORTH
from .scratch import PROGRAM

if TYPE_CHECKING:
    from .unit_tests import Reporter

globals().update(__builtins__=BUILTINS)

_TIMES_LONGER_FOR_A_CELL = 5


class NotebookLink(TestsLink):
    """A notebook's cells and its tests have one set of variables."""

    def __init__(self, *arguments: Any) -> None:
        self.read_by_functions: set[str] = set()
        super().__init__(*arguments)

    def share(self, names: dict[str, Any], is_tests_own: bool) -> int:
        if self._variables:
            return super().share(names, is_tests_own)
        theirs = set(BUILTINS)

        def offers(name: str) -> bool:
            if name in self.read_by_functions - theirs and not inspect.ismodule(names[name]):
                self.doubt = f"the program reads `{name}`, which is the test's own"
            return name in self._names.in_program and not is_dunder(name)

        def accepts(name: str) -> bool:
            theirs.add(name)
            return self._names.may_join_tests(name)

        self._variables.append(Variables(names, offers, accepts))
        return 0


class NotebookRunner:
    """`describe` words a compile error as it is worded for a whole program."""

    def __init__(
        self, reporter: "Reporter", link: NotebookLink, describe: Callable[[BaseException], tuple[Any, ...]]
    ) -> None:
        self._reporter, self._link, self._describe = reporter, link, describe
        self._names = vars(sys.modules["__main__"])
        self._flags = 0

    def run(self, step: dict[str, Any]) -> None:
        code, kind = step["code"].decode(errors="replace"), step["kind"]
        is_cell = kind in (STUDENTS_CELL, GIVEN_CELL, IMPORTS)
        self._reporter.start(step["name"], _TIMES_LONGER_FOR_A_CELL if is_cell else 1)
        try:
            if kind == IMPORTS:
                _import_for_tests(code)
            elif is_cell:
                self._run_cell("\n" * step["lines_above"] + code)
            elif kind == TEST_CELL:
                self._run_test_cell(code, step["file"], step["points"])
            elif kind == DOCTEST:
                test = doctest.DocTestParser().get_doctest(code, self._names, step["name"], None, None)
                doctest.DebugRunner(verbose=False).run(test)
            else:
                self._run_test_function(code, step["file"], step["function"])
        except BaseException as error:
            if not is_cell and _line_in_test(error, step["file"]) > step["shown_lines"]:
                self._reporter.say(HIDDEN)
            self._reporter.fail(error)
        self._reporter.succeed()

    def _run_cell(self, source: str) -> None:
        try:
            code = compile(source, PROGRAM, "exec", self._flags, dont_inherit=True)
        except (SyntaxError, ValueError) as error:  # the second is for NUL bytes
            refusal = error.with_traceback(None) if isinstance(error, SyntaxError) else SyntaxError(str(error))
            self._reporter.say(FAILED, *self._describe(refusal), "", False)
            return
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        self._link.read_by_functions.update(globals_in_functions(code))
        self._link.run(code, self._names, is_tests_own=True)

    def _run_test_cell(self, source: str, file: str, points: float) -> None:
        """nbgrader takes a number that the cell ends with as the points earned."""
        tree = ast.parse(source)
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        exec(compile(tree, file, "exec"), self._names)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), file, "eval"), self._names)
            if type(value) in (int, float) and 0 <= value < points and not source.rstrip().endswith(";"):
                self._reporter.say(WORTH, points, value)
                raise AssertionError(f"the test gives {value:g} of its {points:g} points")

    def _run_test_function(self, source: str, file: str, name: str) -> None:
        """otter fills each parameter with the notebook's variable of that name, and `env` with all of them."""
        module: dict[str, Any] = {}
        exec(compile(source, file, "exec"), module)
        parameters = inspect.signature(module[name]).parameters
        known = {**vars(builtins), **self._names, "env": self._names}
        try:
            module[name](**{parameter: known.get(parameter) for parameter in parameters})
        except Exception as error:
            missing = next((parameter for parameter in parameters if parameter not in known), None)
            if missing is None or self._link.has_raised(error):
                raise
            undefined = NameError(f"name {missing!r} is not defined", name=missing)
            raise undefined.with_traceback(error.__traceback__) from None


def _import_for_tests(statements: str) -> None:
    """As built-ins, which any test can use, and which the program is not given."""
    names: dict[str, Any] = {}
    for statement in statements.splitlines():
        with suppress(Exception):  # a test that needs it then fails on the reference too
            exec(statement, {}, names)
    vars(builtins).update({name: value for name, value in names.items() if name not in BUILTINS})


def _line_in_test(error: BaseException, file: str) -> float:
    """The line of the test's own that was being run. If that is not known, it counts as the last."""
    if isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
        return error.example.lineno + 1
    step = error.__traceback__
    while step and step.tb_frame.f_code.co_filename != file:
        step = step.tb_next
    return step.tb_lineno if step else float("inf")
