"""A snippet, and what flow analysis should say of it from its code alone."""

import pytest

from misstep.features.families.flow import Flow
from misstep.features.program.submission import Submission


def findings(code):
    return Flow().measure(Submission(code)).findings


CERTAIN = [
    ("null", "NameError", 1, "misspelt-name"),
    ("总数 = 1\nprint(总和)", "NameError", 2, "undefined-name"),
    ("print(total)\ntotal = 0", "NameError", 1, "used-before-set"),
    ("print(half(4))\ndef half(n):\n    return n // 2", "NameError", 1, "used-before-set"),
    ("x = 1\ndel x\nprint(x)", "NameError", 3, "used-before-set"),
    ("a = [i for i in range(3)]\nprint(i)", "NameError", 2, "undefined-name"),
    ("from math import *\nprint(sqrt(2), sqr(2))", "NameError", 2, "undefined-name"),
    ("def f(a: List[int]):\n    pass", "NameError", 1, "misspelt-name"),
    ("if __name__ == '__main__':\n    start()", "NameError", 2, "undefined-name"),
    ("seen = 0\ndef bump():\n    seen += 1\nbump()", "UnboundLocalError", 3, "used-before-set"),
    ("def f():\n    print(x)\n    x = 1\nf()", "UnboundLocalError", 2, "used-before-set"),
    ("n = int(input())\nprint('n is ' + n)", "TypeError", 2, "text-plus-number"),
    ("n = input()\nprint(n > 3)", "TypeError", 2, "text-compared-with-number"),
    ("n = input()\nprint(n % 2)", "TypeError", 2, "arithmetic-on-text"),
    ("sum = 0\nprint(sum([1, 2]))", "TypeError", 2, "shadowed-builtin"),
    ("for i in range(input()):\n    pass", "TypeError", 1, "whole-number-needed"),
    ("a = [1, 2]\nprint(a[len(a) / 2])", "TypeError", 2, "whole-number-needed"),
    ("for i in int(input()):\n    pass", "TypeError", 1, "not-iterable"),
    ("a = map(int, input().split())\nprint(a[0])", "TypeError", 2, "not-indexable"),
    ("s = input()\ns[0] = 'a'", "TypeError", 2, "changes-immutable"),
    ("print(' '.join([1, 2]))", "TypeError", 1, "joins-non-text"),
    ("print(int(input().split()))", "TypeError", 1, "bad-conversion"),
    ("print('%d %d' % 3)", "TypeError", 1, "bad-format"),
    ("def f(a, b):\n    return a\nf(1)", "TypeError", 3, "wrong-arguments"),
    ("def f(a):\n    print(a)\nprint(f(1) + 1)", "TypeError", 3, "none-as-value"),
    ("def f(a):\n    return a - 1\nf(input())", "TypeError", 2, "arithmetic-on-text"),
    ("class A:\n    def f(x):\n        pass\nA().f(1)", "TypeError", 4, "wrong-arguments"),
    ("d = {}\nd[[1]] = 2", "TypeError", 2, "unhashable"),
    ("a = []\na = a.append(1)\na.append(2)", "AttributeError", 3, "none-as-value"),
    ("s = input()\ns.sort()", "AttributeError", 2, "no-such-attribute"),
    ("import math\nmath.squareroot(2)", "AttributeError", 2, "no-such-attribute"),
    ("a = []\na[0] = int(input())", "IndexError", 2, "index-out-of-range"),
    ("a = [1, 2]\nprint(a[2])", "IndexError", 2, "index-out-of-range"),
    ("a = input()\nprint(a[len(a)])", "IndexError", 2, "index-out-of-range"),
    ("n = int(input())\na = [0] * n\na[n] = 1", "IndexError", 3, "index-out-of-range"),
    ("d = {'a': 1}\nprint(d['b'])", "KeyError", 2, "missing-key"),
    ("d = {1: 'a'}\nprint(d[input()])", "KeyError", 2, "missing-key"),
    ("def down(n):\n    return down(n - 1) + 1\nprint(down(int(input())))", "RecursionError", 2, "endless-recursion"),
    ("print(int('five'))", "ValueError", 1, "not-a-number"),
    ("a, b = 1, 2, 3", "ValueError", 1, "wrong-count-unpacked"),
    ("input().split('')", "ValueError", 1, "empty-separator"),
    ("print(f'{input():.2f}')", "ValueError", 1, "bad-format"),
    ("print(max([]))", "ValueError", 1, "empty-sequence"),
    ("n = 0\nprint(4 / n)", "ZeroDivisionError", 2, "division-by-zero"),
    ("from math import squareroot", "ImportError", 1, "no-such-import"),
    ("try:\n    x\nexcept ValueError:\n    pass", "NameError", 2, "undefined-name"),
]
POSSIBLE = [
    ("if input():\n    print(x)", "NameError", 2, "undefined-name"),
    ("if input():\n    x = 1\nprint(x)", "NameError", 3, "used-before-set"),
    ("for c in input():\n    last = c\nprint(last)", "NameError", 3, "used-before-set"),
    ("def f(a):\n    return lenght(a)", "NameError", 2, "undefined-name"),
    (
        "def f(a):\n    for x in a:\n        if x:\n            n += 1",
        "UnboundLocalError",
        4,
        "used-before-set",
    ),
    ("d = {}\nfor c in input():\n    d[c] += 1", "KeyError", 3, "missing-key"),
    ("d = {}\nfor c in input():\n    if c not in d:\n        d[c] += 1", "KeyError", 4, "missing-key"),
    ("s = input()\nfor i in range(len(s)):\n    print(s[i + 1])", "IndexError", 3, "index-out-of-range"),
    ("s = input()\ni = 0\nwhile i <= len(s):\n    s[i]\n    i += 1", "IndexError", 4, "index-out-of-range"),
    ("s = input()\ni = 0\nwhile s[i] and i < len(s):\n    i += 1", "IndexError", 3, "index-out-of-range"),
    (
        "a = list(input())\nfor i in range(len(a)):\n    if a[i]:\n        a.pop(i)",
        "IndexError",
        4,
        "index-out-of-range",
    ),
    ("a = [3, 9]\nfor x in a:\n    print(a[x])", "IndexError", 3, "index-out-of-range"),
    ("for _ in range(int(input())):\n    list = list(input())", "TypeError", 2, "shadowed-builtin"),
    ("best = None\nfor c in input():\n    if len(c) > best:\n        best = 1", "TypeError", 3, "none-as-value"),
    ("def f(n):\n    if n == 1:\n        return 1\n    return f(n)\nf(3)", "RecursionError", 4, "endless-recursion"),
    (
        "def f(n):\n    if n == 1:\n        return 1\n    return f(n - 2)\nf(4)",
        "RecursionError",
        4,
        "endless-recursion",
    ),
    ("n = int(input())\nfor i in range(n):\n    print(n % i)", "ZeroDivisionError", 3, "division-by-zero"),
    ("while True:\n    print(input())", "EOFError", 1, "reads-too-much"),
    ("n = int(input())\nwhile n > 0:\n    print(n)", None, 2, "does-not-end"),
    ("def f(a):\n    for x in a:\n        return x", None, 2, "loop-runs-once"),
    ("def f(a):\n    if a:\n        return 1", None, 1, "returns-nothing"),
    ("if input() == 1:\n    print(1)", None, 1, "never-equal"),
    ("print([2, 1].sort())", None, 1, "prints-no-value"),
]
CORRECT = [
    "import pandas as pd\nprint(('Dr ' + pd.Series(['a'])).tolist())",
    "def show(**options):\n    print(1, **options)\nshow(end='')",
    "hook = None\ndef run():\n    if hook:\n        hook()",
    "name = input('Name? ')\nage = int(input('Age? '))\nprint(f'{name}: {age:d}', '%s %.1f%%' % (name, age))",
    "import numpy as np\na = np.zeros((2, 2))\na[0, 1] = 2\nprint((a > 0).sum(), a @ a, [1] * a, sum(a).shape)",
    "from numpy import *\nprint(sum(array([1]), axis=0), zeros(3))",
    "import matplotlib.pyplot as plt\nplt.plot([1], [2])",
    "s = input()\nfor i in range(len(s) - 1):\n    print(s[i + 1])",
    "s = input()\nfor i in range(len(s)):\n    if i + 1 < len(s):\n        print(s[i + 1])",
    "s = input()\nfor i in range(len(s)):\n    if i != len(s) - 1 and s[i + 1]:\n        print(i)",
    "s = input()\nfor i in range(len(s) - 1, -1, -1):\n    print(s[i], s[len(s) - 1 - i])",
    "seen = []\nfor c in input():\n    for j in range(len(seen)):\n        print(seen[j])\n    seen.append(c)",
    "a = []\nfor c in input():\n    if a and a[-1] == c:\n        a.pop()\n    else:\n        a.append(c)",
    "d = {}\nfor c in input():\n    if c not in d:\n        d[c] = 0\n    d[c] += 1",
    "a = []\ndef fill():\n    a.append(1)\nfill()\nprint(a[0])",
    "import heapq\nh = []\nheapq.heappush(h, 1)\nprint(h[0])",
    "a = input().split()\nfor i in range(len(a)):\n    a[i] = int(a[i])\nprint(sum(a))",
    "def start():\n    global n\n    n = 1\nstart()\nprint(n + 1)",
    "def f():\n    n = 0\n    def g():\n        nonlocal n\n        n += 1\n    g()\n    return n\nprint(f())",
    "def f(n):\n    if n <= 1:\n        return 1\n    return f(n - 1) + f(n - 2)\nprint(f(5))",
    "best = None\nfor c in input():\n    if best is None or c > best:\n        best = c",
    "while True:\n    try:\n        line = input()\n    except EOFError:\n        break",
    "while True:\n    n = int(input())\n    if n:\n        break\nprint(n)",
    "a = [1]\nout = []\nwhile a:\n    out.append(a.pop())",
    "try:\n    print(int('x'))\nexcept ValueError:\n    print('no')",
    "try:\n    import colections\nexcept ImportError:\n    pass",
    "try:\n    raise FileNotFoundError\nexcept OSError:\n    pass",
    "class OwnError(Exception):\n    pass\ntry:\n    raise OwnError\nexcept Exception:\n    pass",
    "if input():\n    x = 1\nelse:\n    exit()\nprint(x)",
    "if (n := len(input())) > 1:\n    print(n)",
    "match input().split():\n    case [a, *rest]:\n        print(a, rest)\n    case _:\n        pass",
    "class A:\n    def __init__(self):\n        self.n = 1\n    def f(self):\n        return self.n\nprint(A().f())",
    "def ones():\n    while True:\n        yield 1\nprint(next(ones()))",
    "print(float('Inf'), float('1e5'), int(' 12 '), int('ff', 16))",
]


@pytest.mark.parametrize(("code", "exception", "line", "cause"), CERTAIN)
def test_certain_fault(code, exception, line, cause):
    first = findings(code)[0]
    assert (first.exception, first.line, first.cause, first.certain) == (exception, line, cause, True)


@pytest.mark.parametrize(("code", "exception", "line", "cause"), POSSIBLE)
def test_possible_fault(code, exception, line, cause):
    first = findings(code)[0]
    assert (first.exception, first.line, first.cause, first.certain) == (exception, line, cause, False)


@pytest.mark.parametrize("code", CORRECT)
def test_correct_program_raises_no_alarm(code):
    assert findings(code) == ()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("age = 7\nprint('age: ' + age)", "joins text and a number: should `age` be converted with str()?"),
        ("total = 1\nprint(totla)", "uses `totla`, which is not defined: did you mean `total`?"),
        ("print(true)", "uses `true`, which is not defined: did you mean `True`?"),
        ("print(math.pi)", "uses `math`, which is not defined: add `import math`"),
    ],
)
def test_message_says_what_to_do(code, message):
    assert findings(code)[0].message == message


def test_findings_follow_execution_and_go_on_past_a_fault():
    code = "def late():\n    return 1 + 'a'\nprint(missing)\nlate()\n[][0]"
    assert [(f.exception, f.line) for f in findings(code)] == [("NameError", 3), ("TypeError", 2), ("IndexError", 5)]


def test_program_that_does_not_compile_is_not_measured():
    measurement = Flow().measure(Submission("print 'hi'"))
    assert (measurement, measurement.findings) == ({}, ())
