"""Every engine keeps one contract, and Monty runs only what it runs as CPython does."""

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.engine import Job, RunOptions
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

PLAIN = [
    "print(input('Age? ') + '!')",
    "def f():\n    global n\n    n = 2\nf()\nmax = max(n, 1)\nprint(max)",
    'print("""a\n b""")\nif 1:\n\tfor x in 1, 2: print(x)',
    "import sys, math\nfrom math import sqrt as root\nprint([0] * 2, [i for i in range(2)], root(math.pi))",
    "print(sum(x for x in [1]), list(zip('ab', 'cd')), [i for i, _ in enumerate('ab')], f'{[0] * 2}')",
    "m = map(int, '12')\nprint(list(m), list(m))",
    "print([][int(input())])",
    "input(prompt='')",
    "print(f'{1 / 3:.2f}', '{:5d}'.format(3))",
]
NOT_PLAIN = [
    "print(list(map(str.upper, ['a'])))",
    "print(input().lower == 1)",
    "g = (x for x in range(4))\nprint(list(g), list(g))",
    "print(any(1 / x for x in (1, 0)))",
    "print(zip('ab', 'cd')[0])",
    "a = [1, 2, 3]\nfor i, x in enumerate(a):\n    print(a.pop())",
    "def f(a: List[int]): pass",
    "print(int('\\uff11'))",
    "print({1: 2}[101])",
    "def f():\n    n += 1\nf()",
    "print(eval('pow(2, 3), ascii(1)'))",
    "print(int(sum([0.1] * 10)))",
    "print(f'{[1]:>5}')",
    "print([eval('i * 2') for i in range(2)])",
    "x = 1\ndef f():\n    x = 2\n    def g():\n        global x\n        return x\n    return g()\nprint(f())",
    "z = zip\nprint(z([1], [2])[0])",
    "from math import sin\nprint([sin(n / 7) for n in range(300)])",
]


@pytest.mark.parametrize("code", PLAIN + NOT_PLAIN)
def test_monty_changes_no_answer(code):
    jobs, options = [Job(Case("7\n"))], RunOptions(lines=True)
    [ours], [real] = (EngineChoice(name).engine().run(Program(code), jobs, options) for name in ("monty", "wasm"))
    assert (ours.end, ours.output, ours.exception, ours.line) == (real.end, real.output, real.exception, real.line)
    assert ours.engine == ("monty" if code in PLAIN else "wasm")


@needs_sandbox
@pytest.mark.parametrize("function", "acos asin atan cos degrees exp log log10 log2 radians sin tan".split())  # noqa: SIM905
def test_monty_gives_every_digit_that_the_native_python_gives(function):
    program = Program(f"import math\nfor n in range(1, 500):\n    print(math.{function}(n / 501), math.atan2(n, 7))")
    [ours], [real] = (
        EngineChoice(name).engine().run(program, [Job(Case(), 1000)], RunOptions()) for name in ("auto", "cpython")
    )
    assert (ours.engine, ours.output, len(ours.output.split())) == ("monty", real.output, 998)


@pytest.mark.parametrize("name", ["monty", "wasm", pytest.param("cpython", marks=needs_sandbox)])
def test_the_runs_can_end_at_the_first_crash(name):
    cases = [Case(f"{number}\n") for number in (1, 2, 0, 3)]
    program, jobs = Program("n = int(input())\nprint(TOP // n)"), [Job(case) for case in cases]
    runs = EngineChoice(name).engine().run(program, jobs, RunOptions("TOP = 6", stop_at_crash=True, lines=True))
    assert [(run.output, run.exception, run.line) for run in runs] == [
        ("6", "", None),
        ("3", "", None),
        ("", "ZeroDivisionError", 2),
    ]
