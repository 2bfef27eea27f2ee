"""An `assert` in a test's code: made to say what the program gave, and read back once it has failed."""

import ast
import builtins
from functools import lru_cache
from typing import NamedTuple

from misstep.features.engines.engine import REPORTED_VALUE, Run
from misstep.features.program.edit import Splice, spliced
from misstep.features.program.layout import Layout
from misstep.features.program.program import UNWRITABLE, Program

_VALUE = "_m_got"
_LONGEST_QUOTE = 80


class FailedAssertion(NamedTuple):
    """`claim` is the assertion or its message, and may be empty. `actual` is None if the value is not known."""

    claim: str
    actual: str | None


def failed_assertion(run: Run) -> FailedAssertion:
    """For a run that `fails_test_assertion`."""
    claim, separator, actual = run.message.partition("\n")[0].partition(REPORTED_VALUE)
    return FailedAssertion(claim[:_LONGEST_QUOTE], actual if separator else None)


@lru_cache(maxsize=4096)
def with_reporting_asserts(call: str) -> str:
    """A test's code, in which each `assert` fails with a message that holds the value that it checked."""
    tree = Program(call).tree if "assert" in call else None
    if tree is None:
        return call
    layout, splices = Layout(Program(call)), list[Splice]()
    for node in ast.walk(tree):
        if not isinstance(node, ast.Assert):
            continue
        try:
            claim = f"assert {ast.unparse(node.test)}"[:_LONGEST_QUOTE] + REPORTED_VALUE
        except UNWRITABLE:
            continue
        start, end = layout.span(_checked_value(node.test))
        splices += [Splice(start, start, f"({_VALUE} := ("), Splice(end, end, "))")]
        report = f"{claim!r} + f'{{{_VALUE}!r}}'"
        if node.msg:
            splices.append(Splice(*layout.span(node.msg), report))
        else:
            _, end = layout.span(node)
            splices.append(Splice(end, end, f", {report}"))
    return spliced(call, splices)


def _checked_value(test: ast.expr) -> ast.expr:
    """The call of the program's function, if it is sure to be made, or else the side that is not written out."""
    pending = [test]
    for node in pending:
        match node:
            case ast.Call(ast.Name(name), arguments) if hasattr(builtins, name):
                pending += arguments
            case ast.Call(ast.Attribute(ast.Name("math" | "pytest" | "np")), arguments):
                pending += arguments
            case ast.Call():
                return node
            case ast.Compare(left, _, [right, *_]) | ast.BinOp(left, _, right):
                pending += [left, right]
            case ast.UnaryOp(_, operand):
                pending.append(operand)
    if isinstance(test, ast.Compare):
        return test.comparators[0] if isinstance(test.left, ast.Constant) else test.left
    return test
