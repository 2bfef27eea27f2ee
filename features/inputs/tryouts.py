"""A teacher often tries a function out below its definition. No student has to print what that prints."""

import ast
import re

from misstep.features.program.edit import spliced
from misstep.features.program.layout import Layout
from misstep.features.program.program import Program

_READS = re.compile(r"\b(?:input|open|stdin|argv|argparse|fileinput)\b")


def without_tryouts(reference: str) -> str:
    """For a reference with no tests. If it reads nothing, and only calls functions that take and return values,
    then those functions are the task, and tests can be made up for them.
    """
    program = Program(reference)
    if program.tree is None or any(_READS.fullmatch(text) for _, text in program.tokens):
        return reference
    functions = {top.name: top for top in program.tree.body if isinstance(top, ast.FunctionDef)}
    others = [top for top in program.tree.body if not isinstance(top, ast.FunctionDef | ast.ClassDef | ast.Assert)]
    tried = [functions[name] for top in others for name in _names(top, ast.Load) & functions.keys()]
    if not tried or not all(map(_takes_and_returns, tried)):
        return reference
    layout, splices = Layout(program), []
    of_tryouts = {*functions, "print", "display"}
    for top in others:
        if _names(top, ast.Load) & of_tryouts:
            of_tryouts |= _names(top, ast.Store)
            splices.append((*layout.span(top), "pass"))
    return spliced(reference, splices)


def _names(statement: ast.stmt, use: type[ast.expr_context]) -> set[str]:
    return {node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def _takes_and_returns(function: ast.FunctionDef) -> bool:
    gives = (isinstance(node, ast.Return | ast.Yield) and node.value for node in ast.walk(function))
    return bool(function.args.args) and any(gives)
