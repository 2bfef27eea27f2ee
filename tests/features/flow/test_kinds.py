import ast

import pytest

from misstep.features.flow.kinds import kinds_in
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
