import pytest
from hypothesis import given
from hypothesis import strategies as st
from small_course import course

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.edits.draft import Draft
from misstep.features.edits.ranking import likely_changes
from misstep.features.edits.runtime_repairs import RULES_BY_EXCEPTION
from misstep.features.edits.stepping import names_affected, step_past
from misstep.features.edits.syntax_repairs import mend
from misstep.features.program.edit import Splice, apply
from misstep.features.program.program import Program

KINDS = ("Name", "UnboundLocal", "Type", "Attribute", "Index", "Key", "Value", "EOF", "Recursion", "ModuleNotFound")
EXCEPTIONS = [f"{kind}Error" for kind in KINDS]
SLIPS = " \t\n\r()[]'\":=\\#，é\0x1"
PROGRAMS = [f"from os.path import *\n{code}" for code in sorted(set(course()["studentAnswer"]))]
REFERENCE = "def double(n):\n    return 2 * n"


def results(code, edits):
    return [apply(code, [edit]) for edit in edits]


def draft_of(code, line, exception="", reference=""):
    return Draft(Program(code), reference, Finding(exception, line, advise("uncaught-exception", exception=exception)))


def repairs(draft):
    return [change.edit for change in likely_changes(draft, RULES_BY_EXCEPTION[draft.exception], 12, {})]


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
    ("broken", "exception", "line", "meant"),
    [
        ("总数 = 1\nprint('é', 总和)", "NameError", 2, "print('é', 总数)"),
        ("for i in [5]:\n    print(i, j)", "NameError", 2, "print(i, i)"),
        ("n = input()\nprint(n > 3)", "TypeError", 2, "n = int(input())"),
        ("a = [7, 8]\nfor i in range(len(a) + 1):\n    print(a[i])", "IndexError", 3, "range(len(a)):"),
        ("def f(a):\n    sum = sum(a)\n    return sum", "UnboundLocalError", 2, "my_sum = sum(a)"),
        ("a = input()\nb = input()\nprint(a)", "EOFError", 2, "a = input()\nprint(a)"),
        ("a, b = input().split()\nprint(b, a)", "ValueError", 1, "split(',')"),
        ("word = eval(input())\nprint(word)", "SyntaxError", 1, "word = input()"),
        ("def dubble(n):\n    return n + n", "NameError", 0, "def double(n)"),
        ("def double(self, n):\n    return n + n", "TypeError", 0, "def double(n)"),
    ],
)
def test_a_repair_is_proposed_even_where_nothing_was_run(broken, exception, line, meant):
    assert any(meant in code for code in results(broken, repairs(draft_of(broken, line, exception, REFERENCE))))


def test_a_made_up_value_is_a_guess_and_keeps_line_ends_and_comments():
    broken = "# count\r\nfor x in 'ab':\r\n    total += 1  # one more\r\nprint(total)\r\n"
    edit = repairs(draft_of(broken, 3, "NameError"))[0]
    assert edit.guesses
    assert apply(broken, [edit]) == broken.replace("for", "total = 0\r\nfor")


def test_stepping_past_says_which_names_are_affected():
    broken = "a = 1\nb = (a /\n  0)\nc = b + 1\nprint(a)"
    site = draft_of(broken, 2)
    assert apply(broken, [step_past(site)]) == "a = 1\npass\n\nc = b + 1\nprint(a)"
    assert names_affected(site) == {"b", "c"}


@given(st.sampled_from(PROGRAMS), st.integers(0, 80), st.integers(0, 3), st.text(SLIPS, max_size=3))
def test_whatever_is_offered_compiles(code, position, removed, inserted):
    program = Program(code[:position] + inserted + code[position + removed :])
    offered = mend(program).edits
    for line in range(len(program.lines) + 1) if program.tree else ():
        site = draft_of(program.source, line)
        for exception in EXCEPTIONS:  # no rule may fail, though some of its changes may not compile
            repairs(draft_of(program.source, line, exception))
        assert apply(program.source, [step_past(site)]).count("\n") == program.source.count("\n")
    assert all(Program(code).tree for code in results(program.source, offered))
