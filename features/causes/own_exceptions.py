"""Tells a program's own exceptions from the built-in ones, however they are spelt."""

import ast
import builtins

from misstep.features.program.program import Program


def own_classes(program: Program) -> set[str]:
    return {node.name for node in program.index.all(ast.ClassDef)}


def exception_name(written: str, program: Program) -> str:
    """The name as an engine reports it: a class that only shares a built-in's name has its module too."""
    return f"__main__.{written}" if hasattr(builtins, written) and written in own_classes(program) else written
