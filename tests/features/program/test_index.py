import ast

import pytest

from misstep.features.program.program import Program


@pytest.mark.parametrize(
    "code",
    ["x = 1", "for x in a: pass", "import x.y", "from a import b as x", "async def x(): pass", "class x: pass",
     "lambda *x: 1", "(x := 1)", "try: pass\nexcept E as x: pass", "match a:\n    case [*x]: pass",
     "match a:\n    case {**x}: pass", "from a import *\nwith a as x: pass"],
)  # fmt: skip
def test_every_way_to_bind_a_name_is_indexed(code):
    assert Program(code).index.bound_names == ("x",)


def test_a_name_refers_to_the_nearest_scope_that_binds_it():
    index = Program("a = b = 1\ndef outer(a):\n    def inner():\n        return a, b, c").index
    lines = {name: [node.lineno for node in index.bindings_of(index.reads[name][0])] for name in "abc"}
    assert lines == {"a": [2], "b": [1], "c": []}


def test_function_locals_are_the_variables_that_functions_assign():
    index = Program("a = 1\ndef f(b):\n    for c in b:\n        d = c").index
    assert index.function_locals == {"c", "d"}


def test_imports_keep_their_dotted_names():
    index = Program("import os.path, a.b as c\nfrom .d import e\nfrom f import *").index
    assert index.imports == {"os": "os", "c": "a.b", "e": ".d.e", "*": "f.*"}


def test_each_node_has_the_parent_and_the_place_that_the_tree_gives_it():
    program = Program("def f(a, b=1):\n    if a:\n        return [x for x in a]\n    else:\n        g(a, b)")
    index = program.index
    for node in ast.walk(program.tree):
        children = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr_context)]
        assert all(index.parent[child] is node for child in children)
    assert all(members[position] is node for node, (members, position) in index.place.items())
    assert index.place[index.all(ast.Expr)[0]] == (index.all(ast.If)[0].orelse, 0)
    assert program.index is index


def test_a_program_that_does_not_compile_has_an_empty_index():
    index = Program("x = (").index
    assert (index.parent, index.bound_names, index.all(ast.Name)) == ({}, (), [])
