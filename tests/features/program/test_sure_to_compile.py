"""The short cut never hides what the compiler would have said."""

import ast
import itertools
import textwrap
import warnings

import pytest

from misstep.features.program.sure_to_compile import is_sure_to_compile
from misstep.features.program.walking import descendants

BLOCKS = [
    "{}",
    "if x:\n{}",
    "for x in y:\n{}",
    "while x:\n    pass\nelse:\n{}",
    "def f(a):\n{}",
    "async def f():\n{}",
    "class C:\n{}",
    "try:\n    pass\nfinally:\n{}",
]
STATEMENTS = [
    *("return 1", "break", "continue", "yield", "await x", "global a", "nonlocal a", "print(x)", "del x"),
    *("from m import *", "from __future__ import x", "import m as __debug__", "__debug__ = 1", "f(__debug__=1)"),
    *("f(a=1, a=2)", "lambda a, a: 0", "def g(a, *a): pass", "def g(__a, _C__a): pass", "class D(a=1, a=2): pass"),
    *("*a = b", "*a, *b = c", "x = *a", "x is 1", "1(x)", "[1]['a']", "1[0]", "(lambda: 0)[0]", "assert (x, 1)"),
    *("[(x := 1) for x in y]", "[x async for x in y]", "[(yield) for x in y]", "x: int = 1\nglobal x"),
    "try:\n    pass\nexcept:\n    pass\nexcept E:\n    pass",
    "match x:\n    case a: pass\n    case b: pass",
]


def is_spared(source):
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a later Python's parser refuses more, and only a tree can be spared
        return False
    return is_sure_to_compile(source, tree, descendants(tree))


def nested(statement, *blocks):
    for block in blocks:
        statement = block.format(textwrap.indent(statement, "" if block == "{}" else "    "))
    return statement


def compiles_in_silence(source):
    with warnings.catch_warnings(record=True, action="always") as shown:
        try:
            compile(source, "program", "exec", dont_inherit=True)
        except SyntaxError:
            return False
    return not shown


@pytest.mark.parametrize("statement", STATEMENTS)
def test_whatever_is_spared_compiles(statement):
    sources = [nested(statement, *blocks) for blocks in itertools.product(BLOCKS, repeat=2)]
    assert [source for source in sources if is_spared(source) and not compiles_in_silence(source)] == []


def test_loops_nested_past_the_compilers_limit_are_not_spared():
    assert not is_spared(nested("pass", *["for x in y:\n{}"] * 21))


def test_an_everyday_program_is_spared():
    assert is_spared(nested("return [x * 2 for x in a[1:]]", "if x:\n{}", "for x in y:\n{}", "def f(a):\n{}"))
