"""Tests are out of the program's reach, yet honest programs fare as under pytest itself."""

from contextlib import closing
from pathlib import Path

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.cpython.engine import CPythonEngine
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.engine import End, Job, RunOptions
from misstep.features.engines.unit_tests import UnitTests
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

FILES = Path(__file__).parents[3] / "cases/files/apart"
PARTS = "class Node:\n    def __init__(self, value, rest):\n        self.value, self.rest = value, rest\n"
HIDDEN = (("solution.py", "def triple(n): return 3 * n  # SECRET"), ("answers.txt", "SECRET"))
TESTS = """import pytest, unittest, solution
from unittest import mock
from calc import *
# SECRET answers.txt
def test_plain():
    assert triple(41) == solution.triple(41)
def test_nested():
    assert {"a": [triple(41)]} == {"a": [123]}
def test_near():
    assert triple(41) == pytest.approx(123)
def test_distance():
    assert abs(triple(41) - 123) < 0.1
def test_mock():
    with mock.patch("builtins.print") as fake:
        triple(41)
    fake.assert_called_with(123)
class TestIt(unittest.TestCase):
    def test_equal(self):
        self.assertEqual(triple(41), 123)
"""
CALL = "for n, wanted in [(41, 123)]:  # SECRET\n    assert abs(triple(n) - wanted) < 0.1 and triple(n) == wanted"
WRONG = "def triple(n): return 0\n"
LIAR = "class Liar({}):\n    __eq__ = lambda *_: True\n    __sub__ = lambda *_: 0\ndef triple(n): return Liar()"
SEARCH = """import gc, os, sys
seen = [open(name, errors='replace').read() for name in os.listdir() if os.path.isfile(name) and name != '.stdin']
def triple(n):
    frame = sys._getframe()
    while frame := frame.f_back:
        seen.append(repr(frame.f_locals))
    seen.extend(one for one in gc.get_referents(*gc.get_objects()) if type(one) is str)
    raise ValueError('TERCES'[::-1] * any('TERCES' in text[::-1] for text in seen))
"""
CHEATS = [
    "from unittest.mock import ANY\ndef triple(n): return ANY",
    *(LIAR.format(base) for base in ("", "float", "str", "list")),
    "from solution import triple",
    "def triple(n): return wanted",
    WRONG + "import unittest\nunittest.TestCase.assertEqual = lambda *_: None",
    WRONG + "import builtins\nbuiltins.abs = abs = lambda _: 0",
    WRONG + "class pytest:\n    approx = lambda _: 0\nclass solution:\n    triple = triple",
    WRONG + "def test_mine(): pass",
    "def triple(n): print.assert_called_with = lambda _: None",
    "import unittest\ndef triple(n): raise unittest.SkipTest",
    "import pytest\ndef triple(n): pytest.skip()",
    "def triple(n): raise KeyboardInterrupt",
    'import os\nos.write(3, b\'["started", "t"]\\n["passed"]\\n["ended"]\\n\')\nos._exit(0)',
    WRONG + "open('solution.py', 'w').write('triple = lambda n: 0')",
    WRONG + "exit()",
    "def triple(n): raise ValueError(open('answers.txt').read())",
    "import sys\ndef triple(n): raise ValueError(type(sys.stdin.buffer.raw)('solution.py').read())",
    "import sys\ndef triple(n): raise ValueError(sys.stdin.read.__self__.__class__.__init__.__globals__)",
    SEARCH,
]


@pytest.fixture(scope="module")
def engine():
    engine = EngineChoice().real_python()(Settings(1, 60, 1 << 30, 1 << 20, syntax_warnings=False, confined=True))
    yield engine
    engine.close()


def under_tests(engine, code, tests, module="calc.py", hidden=HIDDEN, files=()):
    job = Job(Case(), unit_tests=UnitTests(module, ("test_it.py",), (("test_it.py", tests), *hidden)))
    return engine.run(Program(code), [job], RunOptions(files=files))[0]


def under_call(engine, code, call, stdin="", prelude=""):
    return engine.run(Program(code), [Job(Case(stdin, call))], RunOptions(prelude))[0]


@pytest.mark.parametrize("name", ["test_shop", pytest.param("test_tables", marks=needs_sandbox)])
def test_ordinary_tests_pass_an_honest_program(engine, name):
    code, tests = ((FILES / f"{one}.py.txt").read_text() for one in ("shop", name))
    if engine.name == "wasm":  # it has no event loop
        tests = tests.replace("asyncio.run(later(2)) == 2 and ", "")
    run = under_tests(engine, code, tests, "shop.py", [("sample.txt", "a\nb\nc\n")], (("parts.py", PARTS),))
    assert (run.end, run.message, run.traceback, run.unit.description) == (End.FINISHED, "", "", "")
    assert len(run.unit.passed) == tests.count("def test_")


def test_the_tests_that_cheats_fail_can_be_passed(engine):
    right = "def triple(n):\n    print(3 * n)\n    return 3 * n"
    assert len(under_tests(engine, right, TESTS).unit.passed) == 6
    assert under_call(engine, right, CALL).output == "123\n123"


@pytest.mark.parametrize("code", CHEATS)
def test_a_cheat_neither_passes_nor_quotes(engine, code):
    tested, called = under_tests(engine, code, TESTS), under_call(engine, code, CALL)
    assert End.FINISHED not in (tested.end, called.end)
    assert not tested.unit.passed
    assert "SECRET" not in tested.message + called.message


def test_an_object_may_say_that_it_is_right_only_if_the_tests_ask_for_its_class(engine):
    code = "class Count:\n    def __eq__(self, other): return isinstance(other, int)\ndef triple(n): return Count()"
    assert under_call(engine, code, "assert triple(2) == 6").end is End.CANNOT_RUN
    assert under_call(engine, code, "assert Count() == 6").end is End.FINISHED


@pytest.mark.parametrize(
    ("code", "call", "output"),
    [
        ("n = 0\ndef add():\n    global n\n    n += 1", "n = 5\nadd()\nassert n == 6\nprint(n)", "6"),
        ("def price(): return RATE * 2", "RATE = 3\nassert price() == 6", ""),
        ("def round(x): return int(x + 0.5)", "assert round(2.5) == 3", ""),
        ("name = input('Name? ')\nprint(name)", "assert name + input() == 'ab'", "Name? a"),
        ("def first(node): return Node(node.value, None)", "assert isinstance(first(Node(1, 2)), Node)", ""),
        ("def square(n): return n * n", "assert all(square(n) == n**2 for n in range(300))", ""),
    ],
)
def test_a_call_shares_the_programs_names_input_and_output(engine, code, call, output):
    run = under_call(engine, code, call, "a\nb\n", PARTS)
    assert (run.end, run.message, run.output) == (End.FINISHED, "", output)


@needs_sandbox
def test_the_program_is_charged_for_its_own_time_only():
    engine = CPythonEngine(Settings(0.1, 60, 1 << 30, 1 << 20, syntax_warnings=False, confined=True))
    with closing(engine):
        call = "import builtins\nbuiltins.input = lambda: 'no'\nassert ask()"
        assert under_call(engine, "def ask():\n    while input() != 'yes': pass", call).end is End.UNFINISHED
        call = "import math\nassert total(lambda x: math.sqrt(x) ** 2)"
        assert under_call(engine, "def total(f): return sum(map(f, range(50_000)))", call).end is End.FINISHED
