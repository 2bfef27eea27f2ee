import os
import subprocess
import sys

import pytest
from sandbox import needs_sandbox

from misstep.features.program.submission import Case, Exercise
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.outcome import Outcome

DOUBLING = (Case("1\n", expected="2\n"), Case("0\n", expected="0\n"), Case("4\n", expected="8\n"))


@pytest.mark.parametrize(
    ("code", "label", "exception", "line"),
    [
        ("print('ok  ')\nprint()\n", "No Error", None, None),
        ("\ufeffif 1:\r\n    print('ok')\r\n", "No Error", None, None),
        ("# coding: gbk\nprint('ok' * len('好'))", "No Error", None, None),
        ("print('ok')\nexit(1)", "Other Errors", "SystemExit", 2),
        ("import os\nos.system('pause')\nprint('ok')", "No Error", None, None),
        ("if 1 is 1: print('ok')", "No Error", None, None),
        ("print(' ok')", "Logic Error", None, None),
        ("", "Logic Error", None, None),
        pytest.param(
            "print('ok')\nimport ctypes\nctypes.string_at(0)", "Other Errors", "SystemExit", None, marks=needs_sandbox
        ),
        ("x = 1\nif x：\n    pass", "Syntax Error", "SyntaxError", 2),
        ("print('ok')\nreturn 1", "Syntax Error", "SyntaxError", 2),
        ("print('ok')\0", "Syntax Error", "SyntaxError", None),
        ("print('\ud800')", "Syntax Error", "SyntaxError", 1),
        ("\n\neval('1 +')", "Syntax Error", "SyntaxError", 3),
        (" x = 1", "Indentation Error", "IndentationError", 1),
        ("if 1:\n        a = 1\n\tb = 2", "Tab Error", "TabError", 3),
        ("def f():\n    n += 1\nf()", "Unbound Local Error", "UnboundLocalError", 2),
        ("def f():\n    f()\nf()", "Recursion Error", "RecursionError", 2),
        ("import sys\nsys.setrecursionlimit(5)\nprint('ok')\n[][0]", "Index Error", "IndexError", 4),
        ("import sys\nsys.setrecursionlimit(10**5)\nf = lambda: f()\nf()", "Recursion Error", "RecursionError", 3),
        ("input()", "EOF Error", "EOFError", 1),
        ("1 / 0", "Other Errors", "ZeroDivisionError", 1),
        ("import json\njson.loads('')", "Other Errors", "JSONDecodeError", 2),
        ("class NoError(Exception): pass\nraise NoError", "Other Errors", "NoError", 2),
        ("raise KeyError('\\ud800' * 10**6)", "Key Error", "KeyError", 1),
    ],
)
def test_label(verdict_on, code, label, exception, line):
    verdict = verdict_on(code)
    assert (verdict.label, verdict.exception, verdict.line) == (label, exception, line)
    assert len(verdict.output.encode()) < 10_000


def test_testing_goes_on_after_wrong_output(verdict_on):
    assert verdict_on("print(int(input()) * 2)", *DOUBLING).output == "Passed all tests"
    assert verdict_on("print(int(input()) + 1)", *DOUBLING) == Outcome(
        "Logic Error", output="Test 2 failed\nExpected: 0\nGot: 1", outputs=("2\n", "1\n", "5\n")
    )


def test_an_exception_outranks_an_earlier_failed_test_and_ends_the_testing(verdict_on):
    verdict = verdict_on("print('so far')\nprint([5][int(input()) - 1] / int(open('/dev/stdin').read()))", *DOUBLING)
    assert (verdict.exception, verdict.outputs) == ("ZeroDivisionError", ("so far\n5.0\n", "so far\n"))
    assert verdict.output.startswith('Traceback (most recent call last):\n  File "prog.py", line 2, in <module>\n')
    assert verdict.output.endswith("ZeroDivisionError: division by zero\n")


def test_prelude_and_call_surround_the_program_and_shift_no_line(verdict_on):
    test = Case(call="print(f(2))", expected="6")
    assert verdict_on("def f(n):\n    return n * K", test, prelude="\n\nK = 3").label == "No Error"
    assert verdict_on("def f(n):\n    return n * k", test, prelude="\n\nK = 3").line == 2
    missing = verdict_on("def g(n):\n    return n\n", test)
    assert (missing.label, missing.line) == ("Name Error", None)
    assert "print(f(2))" in missing.output


def test_a_flawed_problem_is_not_the_students_fault(judge, verdict_on):
    verdicts = [
        judge.run_all([("print(1)", Problem("p", Exercise()))])[0],
        verdict_on("print('ok')", Case(call="print(")),
        verdict_on("print('ok')", prelude="import not_installed"),
        verdict_on("print('x' * 2**21)", Case(expected="x" * 2**21)),
    ]
    assert [verdict.label for verdict in verdicts] == [None] * 4
    for verdict, cause in zip(verdicts, ("no tests", "not compile", "not_installed", "more output"), strict=True):
        assert cause in verdict.output


def test_a_syntax_warning_can_be_an_error(verdict_on):
    with Labeller(syntax_warnings=True, workers=1) as strict:
        verdict = verdict_on("x = 1\nif x is 1: print('ok')", judge=strict)
        assert (verdict.label, verdict.exception, verdict.line) == ("Other Errors", "SyntaxWarning", 2)
        assert verdict_on("print('ok' or '\\d')", judge=strict).label == "No Error"
        assert verdict_on("1 is 1\nreturn", judge=strict).label == "Syntax Error"


DEPTH = "def depth():\n    try:\n        return depth() + 1\n    except RecursionError:\n        return 0\n"


@pytest.mark.parametrize(
    "code",
    [
        "import sys, __main__\nx = 3\nprint(__name__, __main__.x, sys.argv, __doc__, open(__file__).readline())",
        "print(sorted(name for name in globals() if name != '__annotations__'))",
        "import sys\nprint(sys.stdin.buffer.read())",
        "print(input('名字：'), open(0, encoding='utf-8').encoding)",
        "import sys\nprint(sys.stdin.isatty(), sys.stdin.readlines())\nprint('noise', file=sys.stderr)\nquit()",
        f"import sys\n{DEPTH}print(depth())\nsys.setrecursionlimit(50)\nprint(depth(), sys.getrecursionlimit())",
        pytest.param(
            "import threading, time\nthreading.Thread(target=lambda: (time.sleep(0.02), print('late'))).start()",
            marks=needs_sandbox,
        ),
        "import atexit\natexit.register(print, 'bye')\nclass A:\n    def __del__(self): print('gone')\na = A()",
        "out = open(1, 'w')\nout.write('never flushed')",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')\nprint('好')",
        "open('notes.txt', 'w').write('kept')\nprint(open('notes.txt').read())",
        pytest.param("import asyncio\nprint(asyncio.run(asyncio.sleep(0, 'done')))", marks=needs_sandbox),
        pytest.param("print(list({'red', 'green', 'blue', 'black'}))", marks=needs_sandbox),
    ],
)
def test_prints_what_python_prints(verdict_on, tmp_path, code):
    stdin = "小明\nsecond\n"
    (tmp_path / "prog.py").write_text(code, encoding="utf-8")
    real = subprocess.run(
        [sys.executable, "-X", "utf8", "prog.py"],
        input=stdin,
        cwd=tmp_path,
        env={**os.environ, "PYTHONHASHSEED": "0"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert verdict_on(code, Case(stdin)).outputs == (real.stdout,)


@needs_sandbox
def test_installed_packages_can_be_imported(verdict_on):
    assert verdict_on("import numpy\nprint(numpy.ones(3) @ numpy.ones(3))").outputs == ("3.0\n",)


@pytest.mark.parametrize("trusted", [False, True])
def test_output_is_the_same_every_time_and_names_no_local_path(verdict_on, trusted):
    codes = ("import random\nprint(random.random(), map(int, []))", "import re\nre.compile('(')", "from os import no")
    seen = []
    for _ in range(2):
        with Labeller(workers=1, trusted=trusted) as judge:
            seen.append([verdict_on(code, judge=judge).output for code in codes])
    assert seen[0] == seen[1]
    assert "<map object at 0x" in seen[0][0]
    assert 'File "/python/' in seen[0][1]
    assert "(/python/" in seen[0][2]


def test_verdicts_keep_their_order_across_workers():
    problem = Problem("p", Exercise(), (Case(),))
    with Labeller(workers=3) as judge:
        verdicts = judge.run_all((f"import time\ntime.sleep({n % 3 / 50})\nprint({n})", problem) for n in range(20))
    assert [verdict.outputs for verdict in verdicts] == [(f"{n}\n",) for n in range(20)]


@pytest.mark.parametrize(
    ("body", "label", "output"),
    [
        ("return n + n", "No Error", "Passed all tests"),
        ("return n * n", "Logic Error", "Test 1 failed\nassert twice(3) == 6\nGot: 9"),
        ("return 1 // n", "Other Errors", "ZeroDivisionError"),
        ("assert n < 0", "Other Errors", "AssertionError"),
    ],
)
def test_a_failed_assertion_is_a_logic_error_only_if_it_is_the_tests(verdict_on, body, label, output):
    tests = (Case(call="assert twice(3) == 6"), Case(call="assert twice(0) == 0"))
    verdict = verdict_on(f"def twice(n):\n    {body}", *tests)
    assert verdict.label == label
    assert output in verdict.output
