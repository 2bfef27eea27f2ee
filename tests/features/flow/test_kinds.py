import ast

import pytest

from misstep.features.flow.kinds import kinds_in, kinds_of_variable
from misstep.features.program.program import Program


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("x = input()\nx = int(x)\nprobe(x)", "int"),
        ("def f():\n    return [1]\nprobe(f())", "list"),
        ("for word in line.strip().split():\n    probe(word)", "str"),
        ("def f(items: List[int]):\n    probe(items)", "list"),
        ("raw = text.encode()\nprobe(raw)", "bytes"),
        ("probe(iter(items))", "iterator"),
        ("probe(zip(*rows))", "iterator"),
        ("probe(unknown + '!')", "str"),
        ("probe(table.keys())", "view"),
        ("def f(x):\n    probe(x)\nf(1)\nf(1.5)", "number"),
        ("def f(x):\n    probe(x)\nf(1)\nf('a')", None),
        ("import numpy as np\nprobe(np.split(a, 2))", None),
        ("probe(unknown)", None),
    ],
)
def test_the_kind_of_an_expression(code, kind):
    program = Program(code)
    calls = (node for node in ast.walk(program.tree) if isinstance(node, ast.Call))
    [probe] = (call for call in calls if getattr(call.func, "id", "") == "probe")
    assert kinds_in(program).get(probe.args[0]) == kind


@pytest.mark.parametrize(
    ("code", "kinds"),
    [
        ("x = input()\nx = int(x)\nprint(x)", {"str", "int"}),
        ("def f():\n    return [1]\nx = f()", {"list"}),
        ("def f(x):\n    return x - 1", {"int"}),
        ("def f(x):\n    return x[0]\nf('a')", {"str"}),
        ("def f(x):\n    return x", {"any"}),
    ],
)
def test_a_variable_has_the_kinds_that_it_is_given_or_else_the_kind_that_it_is_used_as(code, kinds):
    program = Program(code)
    [variable] = (variable for variable in program.index.bindings if variable[1] == "x")
    assert kinds_of_variable(program, variable) == kinds
