"""No program crashes the analysis, gets run by it, or changes what it says of another."""

import json
import math
import os
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from misstep.features.families.flow import Flow
from misstep.features.program.submission import Case, Exercise, Submission

ATOMS = [
    "a", "b", "f", "x", "0", "1", "-1", "2.5", "''", "','", "'%d'", "'{}'", "None", "True", "[]", "{}", "()", "input()",
    "int", "list", "math",
]  # fmt: skip
CALLEES = [
    "f", "C", "int", "float", "str", "len", "range", "list", "set", "dict", "sorted", "sum", "max", "min", "map", "zip",
    "filter", "enumerate", "eval", "print", "abs", "round", "ord", "chr", "divmod", "reversed", "input", "exit",
    "math.sqrt", "re.findall",
]  # fmt: skip
METHODS = [
    "append", "pop", "split", "strip", "replace", "join", "format", "get", "items", "index", "remove", "sort", "insert",
    "extend", "count", "add", "g",
]  # fmt: skip
EXPRESSIONS = [
    "(E + E)", "(E - E)", "(E * E)", "(E / E)", "(E % E)", "(E ** E)", "(E < E)", "(E == E)", "(E in E)", "(not E)",
    "(E and E)", "(E or E)", "(E if E else E)", "(E)[E]", "(E)[E:E]", "(E)[::E]", "[E, E]", "(E, *E)", "{E: E}",
    "{E, E}", "[E for x in E if E]", "{E: E for a, b in E}", "(lambda x, b=E: E)", "(x := E)", "F()", "F(E)", "F(E)",
    "F(E, E)", "F(E, E, E)", "F(*E)", "F(E, key=E)", "(E).M()", "(E).M(E)", "(E).M(E, E)", "(E).M", 'f"{(a):.2f}"',
]  # fmt: skip
STATEMENTS = [
    "a = E", "b = E", "x = E", "a, b = E", "a, *b = E", "a += E", "a[E] = E", "a[E] += E", "a[E:] = E", "a.g = E", "E",
    "print(E)", "del a[E]", "del b", "assert E", "x: int = E", "if E:B", "if E:B\nelif E:B\nelse:B", "for x in E:B",
    "for x in E:\n    if E: break\n    if E: continue\nelse:B", "while E:B", "try:B\nexcept E as x:B\nfinally:B",
    "with E as a:B", "def f(a, b=E):B\n    return E", "def f(*x):\n    global a\n    a = yield E", "raise E",
    "class C:\n    def g(self):\n        return E", "match E:\n    case [a, *b] if E: pass\n    case {'k': x, **b}: E",
    "async def f(a):\n    async for x in E: await E", "try:B\nexcept* E:B",
]  # fmt: skip
EXERCISES = [
    Exercise(),
    Exercise(reference="print(int(input()), input().split(','))"),
    Exercise(reference="def f(a):\n    return len(a)"),
    Exercise(reference="print(input())", examples=(Case("[1, 2]\n3 x\n", expected="1\n"),)),
    Exercise(reference="def f(a, b):\n    return a", examples=(Case(call="print(f([1], 'ab'))", expected="[1]"),)),
]


def fill(template, rng, depth):
    """Replaces each E by an expression, B by a block, F by a function and M by a method."""
    makers = {
        "E": lambda: (
            fill(rng.choice(EXPRESSIONS), rng, depth + 1) if rng.random() < 0.7 - depth / 5 else rng.choice(ATOMS)
        ),
        "B": lambda: ("\n" + (some_program(rng, 2, depth + 1) if depth < 2 else "pass")).replace("\n", "\n    "),
        "F": lambda: rng.choice(CALLEES),
        "M": lambda: rng.choice(METHODS),
    }
    return "".join(makers[letter]() if letter in makers else letter for letter in template)


def some_program(rng, length=6, depth=0):
    return "\n".join(fill(rng.choice(STATEMENTS), rng, depth) for _ in range(length))


def some_submissions(seed, count):
    rng = random.Random(seed)
    start = "import math, re\na = input().split()\nb = input()\nx = 2\n"
    return [Submission(start + some_program(rng), rng.choice(EXERCISES)) for _ in range(count)]


@given(st.integers(0, 2**32))
def test_random_programs_are_measured_alike_in_any_order(seed):
    submissions = some_submissions(seed, 8)
    forwards = [Flow().measure(submission) for submission in submissions]
    backwards = [Flow().measure(submission) for submission in reversed(submissions)][::-1]
    assert [(m, m.findings) for m in forwards] == [(m, m.findings) for m in backwards]
    for submission, measurement in zip(submissions, forwards, strict=True):
        assert bool(measurement) == (submission.program.tree is not None)
        assert all(math.isfinite(value) for value in measurement.values())
        assert all(f.line is None or 1 <= f.line <= len(submission.program.lines) for f in measurement.findings)


def nested(header, depth, body):
    return "".join(" " * i + header.format(i=i) + "\n" for i in range(depth)) + " " * depth + body


EXTREME = {
    "long sum": "x = " + "+".join(["1"] * 490),
    "long method chain": "x = input()" + ".strip()" * 200,
    "many unknown names": "print(" + ", ".join(f"a{i}" for i in range(20_000)) + ")",
    "many statements": "x = 1\n" * 20_000,
    "many branches": "x = input()\nif x: pass\n" + "elif x == 1: print(2)\n" * 200,
    "deep branches": nested("if input():", 95, "pass"),
    "deep loops": nested("for x in range(999999999999999999):", 19, "input()"),
    "deep functions": nested("def f{i}():", 90, "pass"),
    "huge constants": "x = 9 ** 9 ** 9 ** 9\ny = 'a' * 10 ** 30\nz = [0] * " + "9" * 4000,
    "fan of calls": "def f0(x): pass\n"
    + "".join(f"def f{i + 1}(x): f{i}(1); f{i}('')\n" for i in range(300))
    + "f300(1)",
    "list inside itself": "a = []\nb = []\na.append(a)\nb.append(b)\nprint([a, b])",
    "growing text": "s = input()\n" + "s = s.replace(' ', '    ')\n" * 100,
}


@pytest.mark.parametrize("code", EXTREME.values(), ids=EXTREME)
def test_extreme_program_still_gives_its_first_fault(code):
    measurement = Flow().measure(Submission("missing\n" + code, Exercise(examples=(Case("1 2\n"),))))
    assert measurement.findings[0].exception == "NameError"


@pytest.mark.skipif(sys.version_info < (3, 12), reason="type parameters came in Python 3.12")
def test_type_parameters():
    code = "type P[T] = list[T]\ndef f[T](x: T) -> T:\n    return T\nclass C[U](list[U]):\n    pass\nprint(f(1), P, C)"
    measurement = Flow().measure(Submission(code))
    assert (measurement["analysed"], measurement.findings) == (1, ())


def test_nothing_is_run_or_imported(tmp_path, monkeypatch):
    trace = tmp_path / "trace"
    writes = f"open({str(trace)!r}, 'w')"
    (tmp_path / "planted.py").write_text(writes, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    code = f"import planted\nfrom planted import *\n{writes}\neval({writes!r})\neval(input())"
    assert Flow().measure(Submission(code, Exercise(reference=code, prelude=code, examples=(Case(writes, writes),))))
    assert not trace.exists()


def test_hash_seed_changes_nothing():
    script = (
        "import json, sys\nfrom misstep.features.families.flow import Flow\n"
        "from misstep.features.program.submission import Submission\n"
        "for code in json.load(sys.stdin):\n    m = Flow().measure(Submission(code))\n    print(ascii((m, m.findings)))"
    )
    programs = json.dumps([submission.code for submission in some_submissions(0, 100)])
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], input=programs, encoding="utf-8", env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert "Finding" in first
