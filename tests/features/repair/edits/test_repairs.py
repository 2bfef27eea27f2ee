import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_course import course

from misstep.features.program.edit import Splice, apply
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise, Submission
from misstep.features.repair.edits.runtime_repairs import repairs
from misstep.features.repair.edits.site import FailureSite
from misstep.features.repair.edits.stepping import names_affected, step_past
from misstep.features.repair.edits.syntax_repairs import mend

KINDS = ("Name", "UnboundLocal", "Type", "Attribute", "Index", "Key", "Value", "EOF", "Recursion", "ModuleNotFound")
EXCEPTIONS = [f"{kind}Error" for kind in KINDS]
SLIPS = " \t\n\r()[]'\":=\\#，é\0x1"
PROGRAMS = [f"from os.path import *\n{code}" for code in sorted(set(course()["studentAnswer"]))]
REFERENCE = "def double(n):\n    return 2 * n"


def results(code, edits):
    return [apply(code, [edit]) for edit in edits]


def run(code, stdin):
    """What CPython prints, and the exception that stops it. Only this file's own programs are run."""
    command = [sys.executable, "-I", "-S", "-X", "utf8", "-"]
    script = f"import io, sys; sys.stdin = io.StringIO({stdin!r}); exec({code!r}, {{}})"
    done = subprocess.run(command, input=script, capture_output=True, encoding="utf-8", check=False)
    last_error_line = done.stderr.rstrip().rpartition("\n")[2]
    return done.stdout.strip(), last_error_line.partition(":")[0]


@pytest.mark.parametrize(
    ("broken", "meant"),
    [
        ("if x > 1  # big\n    y = 2", "if x > 1:  # big\n    y = 2"),
        ("if x > 1\r\n    y = 2\r\n", "if x > 1:\r\n    y = 2\r\n"),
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
    edits = mend(Program(broken)).edits
    assert meant in results(broken, edits)
    assert not any(edit.guesses for edit in edits)


def test_several_compile_errors_are_each_noted_and_mended_by_one_edit():
    mended = mend(Program("if a\n    b = 1\nc = 2\n  d = 3"))
    assert mended.exceptions == ["SyntaxError", "IndentationError"]
    assert mended.edits[0].splices == (Splice(4, 4, ":"), Splice(21, 23, ""))
    assert mended.edits[0].why == "add `:`; change the indentation"


def test_dropping_a_line_that_cannot_be_mended_is_a_guess():
    broken = "a = 1\nb = [0:1] $ $\nprint(a)"
    [edit] = mend(Program(broken)).edits
    assert (apply(broken, [edit]), edit.guesses) == ("a = 1\npass\nprint(a)", True)


@pytest.mark.parametrize(
    ("broken", "stdin", "exception", "line", "output"),
    [
        ("总数 = 1\nprint('é', 总和)", "", "NameError", 2, "é 1"),
        ("total = 1\nprint(totla)", "", "NameError", 2, "1"),
        ("for i in [5]:\n    print(i, j)", "", "NameError", 2, "5 5"),
        ("print(math.floor(2.5))", "", "NameError", 1, "2"),
        ("a, b = 2, 3\nprint(ab)", "", "NameError", 2, "6"),
        ("n = 0\ndef f():\n    n += 1\nf()\nprint(n)", "", "UnboundLocalError", 3, "1"),
        ("n = input()\nprint(n > 3)", "10", "TypeError", 2, "True"),
        ("n = 2\nprint('n is ' + n)", "", "TypeError", 2, "n is 2"),
        ("n = 2\nprint('é' + str.upper('a' + n))", "", "TypeError", 2, "éA2"),
        ("sum = 0\nsum = sum([1, 2])\nprint(sum)", "", "TypeError", 2, "3"),
        ("a = []\na = a.append(1)\na.append(2)\nprint(a)", "", "AttributeError", 3, "[1, 2]"),
        ("print(('a' + 'b').uper())", "", "AttributeError", 1, "AB"),
        ("a = [7, 8]\nfor i in range(len(a) + 1):\n    print(a[i])", "", "IndexError", 3, "7\n8"),
        ("d = {}\nd['a'] += 1\nprint(d)", "", "KeyError", 2, "{'a': 1}"),
        ("d = {}\nd['b'] = d[d['c']] + 1\nprint(d['b'])", "", "KeyError", 2, "1"),
        ("def f(a):\n    sum = sum(a)\n    return sum\nprint(f([1, 2]))", "", "UnboundLocalError", 2, "3"),
        ("def len(a):\n    return len(a)\nprint(len('ab'))", "", "RecursionError", 2, "2"),
        ("import maht\nprint(maht.floor(2.5))", "", "ModuleNotFoundError", 1, "2"),
        ("a = input()\nb = input()\nprint(a)", "x", "EOFError", 2, "x"),
        ("a, b = input().split()\nprint(b, a)", "1,2", "ValueError", 1, "2 1"),
        ("word = eval(input())\nprint(word)", "a b", "SyntaxError", 1, "a b"),
    ],
)
def test_a_repair_removes_the_exception_and_gives_the_output_that_was_meant(broken, stdin, exception, line, output):
    assert run(broken, stdin)[1] == exception
    edits = [edit for edit in repairs(FailureSite(Submission(broken), line), exception) if not edit.guesses]
    assert any(run(code, stdin) == (output, "") for code in results(broken, edits))


@pytest.mark.parametrize(
    ("broken", "exception"),
    [("def dubble(n):\n    return n + n", "NameError"), ("def double(self, n):\n    return n + n", "TypeError")],
)
def test_a_repair_lets_a_test_call_the_function(broken, exception):
    call = "\nprint(double(4))"
    assert run(broken + call, "")[1] == exception
    edit = next(repairs(FailureSite(Submission(broken, Exercise(reference=REFERENCE)), 0), exception))
    assert run(apply(broken, [edit]) + call, "") == ("8", "")


def test_a_made_up_value_is_a_guess_and_keeps_line_ends_and_comments():
    broken = "# count\r\nfor x in 'ab':\r\n    total += 1  # one more\r\nprint(total)\r\n"
    edit = next(repairs(FailureSite(Submission(broken), 3), "NameError"))
    assert edit.guesses
    assert apply(broken, [edit]) == broken.replace("for", "total = 0\r\nfor")


def test_stepping_past_says_which_names_are_affected():
    broken = "a = 1\nb = (a /\n  0)\nc = b + 1\nprint(a)"
    site = FailureSite(Submission(broken), 2)
    assert apply(broken, [step_past(site)]) == "a = 1\npass\n\nc = b + 1\nprint(a)"
    assert names_affected(site) == {"b", "c"}


@given(st.sampled_from(PROGRAMS), st.integers(0, 80), st.integers(0, 3), st.text(SLIPS, max_size=3))
def test_whatever_is_offered_compiles(code, position, removed, inserted):
    program = Program(code[:position] + inserted + code[position + removed :])
    offered = mend(program).edits
    for line in range(len(program.lines) + 2) if program.tree else ():
        site = FailureSite(Submission(program.source), line)
        offered += [edit for exception in EXCEPTIONS for edit in repairs(site, exception)]
        assert apply(program.source, [step_past(site)]).count("\n") == program.source.count("\n")
    assert all(Program(code).tree for code in results(program.source, offered))
