import ast

import pytest

from misstep.features.program.scopes import ScopeIndex


@pytest.mark.parametrize(
    "code",
    ["x = 1", "for x in a: pass", "import x.y", "from a import b as x", "async def x(): pass", "class x: pass",
     "lambda *x: 1", "(x := 1)", "try: pass\nexcept E as x: pass", "match a:\n    case [*x]: pass",
     "match a:\n    case {**x}: pass", "from a import *\nwith a as x: pass"],
)  # fmt: skip
def test_every_way_to_bind_a_name_is_indexed(code):
    assert ScopeIndex(ast.parse(code)).bound_names == ("x",)


def test_a_name_refers_to_the_nearest_scope_that_binds_it():
    tree = ast.parse("a = b = 1\ndef outer(a):\n    def inner():\n        return a, b, c")
    index = ScopeIndex(tree)
    lines = {name: [node.lineno for node in index.bindings_of(index.reads[name][0])] for name in "abc"}
    assert lines == {"a": [2], "b": [1], "c": []}


def test_function_locals_are_the_variables_that_functions_assign():
    index = ScopeIndex(ast.parse("a = 1\ndef f(b):\n    for c in b:\n        d = c"))
    assert index.function_locals == {"c", "d"}


def test_imports_keep_their_dotted_names():
    index = ScopeIndex(ast.parse("import os.path, a.b as c\nfrom .d import e\nfrom f import *"))
    assert index.imports == {"os": "os", "c": "a.b", "e": ".d.e", "*": "f.*"}
