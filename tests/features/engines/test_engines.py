"""Both engines keep one contract, and Monty's stand-ins behave as CPython does."""

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.cpython.engine import CPythonEngine
from misstep.features.engines.engine import Job, RunOptions
from misstep.features.engines.monty.engine import MONTY
from misstep.features.program.program import Program
from misstep.features.program.submission import Case
from misstep.pipelines.labelling.judge import Judge

pytestmark = needs_sandbox

SAME_AS_CPYTHON = [
    "print(input('Age? ') + '!')",
    "a = [1, 2, 3, 4]\ndel a[0], a[1:2]\nprint(a, a.__len__())",
    "print(list(map(str.upper, ['a'])), list(set([3, 1, 2])))",
    "import sys\nsys.stdout.write(sys.stdin.readline())\nsys.exit()\nprint(0)",
    "input()\ntry:\n    input()\nexcept EOFError:\n    print('end')\nexit()",
    "from heapq import *\nh = [3]\nheappush(h, 1)\nprint(heappop(h))",
    "def f():\n    global n\n    n = 2\nf()\nmax = max(n, 1)\nprint(max)",
    'print("""a\n b""")\nif 1:\n\tfor x in 1, 2: print(x)',
    "import numpy\nprint([0] * 2, [i for i in range(2)])",
    "s = {3, 1, 2}\ns.pop()\nif s:\n    s.pop()\n    s is s\n    print(s)",
    "print(pow(3, -2, 7), sum(x for x in [1]), len(set('ab')), sorted(set('ba')), sum([1 for _ in set('ab')]))",
    "print(list({n * 37 % 101 for n in range(-3, 30)}), list(set([8, 0, -1, 16])))",
    "n = 2\ng = (x * n for x in range(4)\n     if x)\nn = 3\nprint(next(g), [*g], [*g], any(1 / x for x in (1, 0)))",
    "print([next(x + y for x in [1]) for y in (1, 2)], input()[0] is '7')",
    "for x in ('a', 0):\n    try: print(1 / x)\n    except (TypeError): print('t')\n    except: print('z')",
]


@pytest.fixture(scope="module")
def cpython():
    engine = CPythonEngine(Judge(time_limit=5).settings)
    yield engine
    engine.close()


@pytest.fixture(params=["monty", "cpython"])
def engine(request):
    return MONTY if request.param == "monty" else request.getfixturevalue("cpython")


@pytest.mark.parametrize("code", SAME_AS_CPYTHON)
def test_monty_prints_what_cpython_prints(cpython, code):
    [ours], [real] = (engine.run(Program(code), [Job(Case("7\n"))], RunOptions()) for engine in (MONTY, cpython))
    assert real.output
    assert (ours.end, ours.output) == (real.end, real.output)


def test_the_runs_can_end_at_the_first_crash(engine):
    cases = [Case(f"{number}\n") for number in (1, 2, 0, 3)]
    program, jobs = Program("n = int(input())\nprint(TOP // n)"), [Job(case) for case in cases]
    runs = engine.run(program, jobs, RunOptions("TOP = 6", stop_at_crash=True, lines=True))
    assert [(run.output, run.exception, run.line) for run in runs] == [
        ("6", "", None),
        ("3", "", None),
        ("", "ZeroDivisionError", 2),
    ]
