import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_course import course

from misstep.features.core.findings import Finding
from misstep.features.core.program import Program
from misstep.features.core.submission import Exercise, Submission
from misstep.features.edits.runtime_repairs import repairs
from misstep.features.edits.site import Site, stepped_past
from misstep.features.edits.syntax_repairs import mend

KINDS = ("Name", "UnboundLocal", "Type", "Attribute", "Index", "Key", "Value", "EOF", "Recursion", "ModuleNotFound")
EXCEPTIONS = [f"{kind}Error" for kind in KINDS]
SLIPS = " \t\n\r()[]'\":=\\#，é\0x1"
PROGRAMS = [f"from os.path import *\n{code}" for code in sorted(set(course()["studentAnswer"]))]


@pytest.mark.parametrize(
    ("broken", "meant"),
    [
        ("if x > 1  # big\n    y = 2", "if x > 1:\n    y = 2"),
        ("print（“a，b”，1）", 'print("a，b",1)'),
        ("n = int(input()\nprint(n)", "n = int(input())\nprint(n)"),
        ("for i in range(len(a):\n    pass", "for i in range(len(a)):\n    pass"),
        ("print(1))", "print(1)"),
        ("print('total: , 3)", "print('total: ', 3)"),
        ("if a = 'x=1':\n    pass", "if a == 'x=1':\n    pass"),
        ("whlie a:\n    pass", "while a:\n    pass"),
        ("print 'hi'", "print('hi')"),
        ("def f():\nreturn 1", "def f():\n    return 1"),
        ("a = 1\n  b = 2\nc = 3", "a = 1\nb = 2\nc = 3"),
        ("if a:\n    b = 1\n\tc = 2", "if a:\n    b = 1\n    c = 2"),
        ("if a:\n    b = 1\n    else:\n        b = 2", "if a:\n    b = 1\nelse:\n        b = 2"),
    ],
)
def test_syntax_is_mended_as_it_was_meant(broken, meant):
    mended = mend(Program(broken))
    assert mended.faithful
    assert meant in mended.choices


def test_each_compile_error_on_the_way_is_noted():
    assert mend(Program("if a\n    b = 1\nc = 2\n  d = 3")).exceptions == ["SyntaxError", "IndentationError"]


def test_a_hopeless_line_is_dropped_and_that_is_said():
    mended = mend(Program("a = 1\nb = [0:1] $ $\nprint(a)"))
    assert (mended.choices, mended.faithful) == (["a = 1\npass\nprint(a)"], False)


@pytest.mark.parametrize(
    ("broken", "exception", "line", "meant"),
    [
        ("总数 = 1\nprint('é', 总和)", "NameError", 2, "print('é', 总数)"),
        ("print(math.pi)", "NameError", 1, "import math\n"),
        ("def dubble(n):\n    return n", "NameError", 0, "def double(n)"),
        ("n = 0\ndef f():\n    n += 1", "UnboundLocalError", 3, "    global n\n"),
        ("n = input()\nprint(n > 3)", "TypeError", 2, "n = int(input())"),
        ("n = 2\nprint('n is ' + n)", "TypeError", 2, "+ str(n)"),
        ("sum = 0\nsum = sum([1])", "TypeError", 2, "sum_ = sum([1])"),
        ("a = []\na = a.append(1)\na.append(2)", "AttributeError", 3, "\na.append(1)"),
        ("a = [1]\nfor i in range(len(a) + 1):\n    a[i]", "IndexError", 3, "len(a) + 1 - 1"),
        ("d = {}\nd['a'] += 1", "KeyError", 2, "d['a'] = d.get('a', 0) + 1"),
        ("def f(a):\n    sum = sum(a)", "UnboundLocalError", 2, "sum_ = sum(a)"),
        ("def len(a):\n    return len(a)", "RecursionError", 2, "return len_(a)"),
        ("def double(self, n):\n    return n", "TypeError", 0, "def double(n):"),
        ("import maht", "ModuleNotFoundError", 1, "import math"),
        ("a = input()\nb = input()\nprint(a)", "EOFError", 2, "\npass\n"),
        ("a, b = input().split()", "ValueError", 1, ".split(',')"),
    ],
)
def test_a_repair_for_an_exception(broken, exception, line, meant):
    site = Site(Submission(broken, Exercise(reference="def double(n):\n    return 2 * n")), line)
    assert any(meant in code for code in repairs(site, Finding(exception, line, "", "")))


def test_stepping_past_says_which_names_are_spoilt():
    code, spoilt = stepped_past(Site(Submission("a = 1\nb = (a /\n  0)\nc = b + 1\nprint(a)"), 2))
    assert code == "a = 1\npass\n\nc = b + 1\nprint(a)"
    assert spoilt == {"b", "c"}


@given(st.sampled_from(PROGRAMS), st.integers(0, 80), st.integers(0, 3), st.text(SLIPS, max_size=3))
def test_whatever_is_offered_compiles(code, position, removed, inserted):
    program = Program(code[:position] + inserted + code[position + removed :])
    offered = mend(program).choices
    for line in range(len(program.lines) + 2) if program.tree else ():
        site = Site(Submission(program.source), line)
        offered += [code for name in EXCEPTIONS for code in repairs(site, Finding(name, line, "", ""))]
        assert stepped_past(site)[0].count("\n") == len(program.lines) - 1
    assert all(Program(code).tree for code in offered)
