"""A test's code as a student would write it, without the printing that only the test needs."""

import ast

from misstep.features.program.layout import Layout
from misstep.features.program.nodes import called_name
from misstep.features.program.program import Program


def shown_call(call: str) -> str:
    """
    >>> shown_call("print(repr(f(3)))"), shown_call("jar = Jar(1)\\nprint(jar)")
    ('f(3)', 'jar = Jar(1)\\nprint(jar)')
    """
    program = Program(call.strip())
    last = program.tree.body[-1] if program.tree and program.tree.body else None
    if not isinstance(last, ast.Expr):
        return program.source
    value = last.value
    for wrapper in ("print", "repr"):
        if isinstance(value, ast.Call) and called_name(value) == wrapper and not value.keywords:
            match value.args:
                case [ast.Call() as inner]:
                    value = inner
    layout = Layout(program)
    return program.source[: layout.span(last)[0]] + layout.text(value)
