"""Work is counted in function calls, which do not depend on the machine."""

import sys

import pytest

from misstep.features.defects.snippet import snippet_of
from misstep.features.families.defects import Compatibility, Logic, Performance, Runtime, Security
from misstep.features.flow.kinds import kinds_in
from misstep.features.program.submission import Submission

FAMILIES = (Compatibility(), Security(), Runtime(), Logic(), Performance())

# Every second part is repeated, with its number for `@`.
SHAPES = {
    "one loop": ("s = ''\nfor x in a:\n", "    s += x\n    t = 0\n    t = t + x\n    a.append(t)\n"),
    "one while": ("while i < n:\n", "    print(j)\n    f = lambda: j\n"),
    "many loops": ("t = []\n", "for i in range(1, len(a)):\n    t.append(a[i])\n"),
    "inner loops": ("for i in a:\n", "    for i in b:\n        g(i)\n"),
    "elif": ("if x == -1:\n    pass\n", "elif x == @:\n    print(y@ / 0, xrange(1))\n"),
    "early returns": ("def f(x):\n", "    if x < @:\n        return 0\n"),
    "functions": ("g = 1\n", "def f@(a):\n    g = a\n    return f@(a - 1)\n"),
    "methods": (
        "class A:\n    def __init__(self): pass\n",
        "    def m@(self):\n        v = self.q@\n        self.m@(1)\n",
    ),
    "unknown names": ("", "name@ = nome@x\n"),
    "sum": ("y = '<p>'", " + b + 'x'"),
    "conjunction": ("y = a", " and b@ / 0"),
    "attributes": ("a", ".b"),
    "arguments": ("def f(a, b):\n", "    print(a + b, a / b, int(a))\n", "", "f(@, '@')\n"),
    "one list": ("t = [", "@, ", "]\n", "print(sum(t), t[5])\n"),
    "request": ("a = request.args\n", "a = a + b@\nopen(a)\n"),
    "aliases": ("a = []\n", "b@ = a\nb@.append(1)\n"),
    "handlers": ("try:\n    f()\n", "except E@:\n    pass\n"),
    "one file": ("f = open('a')\n", "f.read()\nf.close()\n"),
}


def calls_to_check(shape, size):
    parts = (
        "".join(part.replace("@", f"9{n:03}") for n in range(size)) if i % 2 else part for i, part in enumerate(shape)
    )
    submission = Submission("".join(parts))
    # Flow analysis has a budget, and tests, of its own, so its work is done before the count.
    snippet_of(submission.program).faults = []
    kinds_in(submission.program)
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        for family in FAMILIES:
            family.measure(submission)
    finally:
        sys.setprofile(None)
        snippet_of.cache_clear()
    return calls


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_work_grows_in_step_with_the_program(shape):
    calls_to_check(shape, 2)  # compiles the regular expressions
    assert calls_to_check(shape, 180) < 3.3 * calls_to_check(shape, 60)


def test_the_end_of_a_long_program_is_checked():
    [found] = Security().measure(Submission("print(a)\n" * 2_500 + "eval(a)\n")).findings
    assert (found.line, found.cause) == (2_501, "evaluates-text")


@pytest.mark.parametrize(
    "code",
    ["d = {N: 1}", "ok = token == N", "hashlib.new(N)", "f([N, '-c', x])", "assert N", "for i in range(N): pass",
     "if a == N: xrange(1)", "with f(N): a + b", "ok = a == float(N)", "y = a[N] + a[0] / 2", "ok = f(N) == f(N)"],
)  # fmt: skip
def test_a_number_too_long_to_print_is_checked_like_any_other(code):
    huge, small = (Submission(code.replace("N", number)) for number in ("0x" + "f" * 5_000, "0xf"))
    assert [family.measure(huge) for family in FAMILIES] == [family.measure(small) for family in FAMILIES]
