"""From its code alone, a program shows the exception, the line and the cause that CPython would."""

import pytest

from misstep.features.engines.choice import EngineChoice
from misstep.features.families.dry_run import DryRun
from misstep.features.program.submission import Exercise, Submission

FAILING = [
    ("null", "NameError", 1, "misspelt-name"),
    ("print(total)\ntotal = 0\n", "NameError", 1, "used-before-set"),
    ("x = 1\nn += 1\n", "NameError", 2, "used-before-set"),
    ("print(half(4))\ndef half(n):\n    return n // 2\n", "NameError", 1, "used-before-set"),
    ("总数 = 1\nfor i in range(总数): print(总和)\n", "NameError", 2, "undefined-name"),
    ("print(math.pi)\n", "NameError", 1, "missing-import"),
    ("class A:\n    def f(self) -> List[int]:\n        pass\n", "NameError", 2, "misspelt-name"),
    ("seen = 0\ndef bump():\n    seen += 1\nbump()\n", "UnboundLocalError", 3, "used-before-set"),
    (
        "def total(items):\n    for x in items:\n        s = s + x\n    return s\n",
        "UnboundLocalError",
        3,
        "used-before-set",
    ),
    ("n = input()\r\nprint(n > 3)\r\n", "TypeError", 2, "text-compared-with-number"),
    ("sum = 0\nprint(sum([1, 2]))\n", "TypeError", 2, "shadowed-builtin"),
    ("a = input().split\nprint(a[0])\n", "TypeError", 2, "not-indexable"),
    ("print(zip([1], [2])[0])\n", "TypeError", 1, "not-indexable"),
    ("for i in int(input()):\n    print(i)\n", "TypeError", 1, "not-iterable"),
    ("s = 'ab'\ndel s[0]\n", "TypeError", 2, "changes-immutable"),
    ("a = []\na = a.append(1)\na.append(2)\n", "AttributeError", 3, "none-as-value"),
    ("import math\nprint(math.squareroot(4))\n", "AttributeError", 2, "no-such-attribute"),
    ("a = []\na[0] = int(input())\n", "IndexError", 2, "index-out-of-range"),
    ("d = {}\nfor c in input():\n    d[c] += 1\n", "KeyError", 3, "missing-key"),
    ("def down(n):\n    return down(n - 1) + 1\nprint(down(int(input())))\n", "RecursionError", 2, "endless-recursion"),
    ("print(int('five'))\n", "ValueError", 1, "not-a-number"),
    ("print(int('Monty'))\n", "ValueError", 1, "not-a-number"),
    ("print(monty)\n", "NameError", 1, "undefined-name"),
    ("print({}['not yet'])\n", "KeyError", 1, "missing-key"),
    ("from math import (\n    pi,\n    e)\nprint(pi / 0)\n", "ZeroDivisionError", 4, "division-by-zero"),
    ("import maths\n", "ModuleNotFoundError", 1, "no-such-module"),
    ("import numpy as np\nprint(size)\n", "NameError", 2, "undefined-name"),
]

CORRECT = [
    "a, b = map(int, input().split(','))\nprint(a // b)\n",
    "n = int(input('n: '))\nrows = [list(map(float, input().split())) for _ in range(n)]\nprint(rows[n - 1][0])\n",
    "import ast\nm = ast.literal_eval(input())\nprint([sum(row) for row in m])\n",
    "d = eval(input())\nprint(max(d, key=d.get), sum(d.values()))\n",
    "days = {'mon': 1, 'tue': 2}\nprint(days[input().lower()])\n",
    "h, m = input().split(':')\nprint(int(h) * 60 + int(m))\n",
    "import sys\nwords = sys.stdin.read().split()\nprint(words[0])\n",
    "total = 0\nwhile (line := input()) != 'end':\n    total += int(line)\nprint(total)\n",
    "name = input()\nprint(f'{name} is {int(input()) + 1}')\n",
    "def factorial(n):\n    return 1 if n == 1 else n * factorial(n - 1)\n",
    "def depth(node):\n    return 1 + depth(node.left) if node else 0\n",
    "def f(x):\n    return [z for y in x for z in f(y)] if type(x) is list else [x]\nprint(f(eval(input())))\n",
]


def measure(code, exercise=None, engine="auto"):
    return (
        DryRun().with_run_time_settings(engine=EngineChoice(engine)).measure(Submission(code, exercise or Exercise()))
    )


@pytest.mark.parametrize(("code", "exception", "line", "cause"), FAILING)
def test_a_failing_program_shows_its_exception(code, exception, line, cause):
    finding = measure(code).findings[0]
    assert (finding.exception, finding.line, finding.cause) == (exception, line, cause)


def test_the_sentence_names_the_value_at_fault():
    measurement = measure("age = int(input())\nprint('You are ' + age)\n")
    assert measurement.findings[0].message == "joins text and a number"
    assert measurement["first exception is TypeError"] == 1


@pytest.mark.parametrize("code", CORRECT)
def test_a_correct_program_shows_nothing(code):
    measurement = measure(code)
    assert measurement.findings == ()
    assert "cannot be run" not in measurement


def test_what_the_engine_lacks_is_not_the_programs_failure():
    measurement = measure("import numpy as np\nprint(np.zeros(3))", engine="wasm")
    assert measurement["cannot be run"] == 1
    assert measurement.findings == ()


def test_a_program_that_does_not_compile_is_not_measured():
    assert measure("print(") == {}
