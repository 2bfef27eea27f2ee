"""Recognises the everyday syntax trees in which CPython's compiler can find nothing that its parser missed.

Compiling takes longer than parsing, and nine programs in ten can be spared it. This never says what is wrong with a
program: whatever it does not recognise goes to the compiler.
"""

import ast
import unicodedata
from collections.abc import Callable
from typing import Any

from misstep.features.program.walking import Descendants

_MOST_NESTED_BLOCKS = 20
_HARMLESS = frozenset(
    {
        *(ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.For, ast.While, ast.Pass, ast.Delete, ast.Raise, ast.Import),
        *(ast.FunctionDef, ast.Lambda, ast.arg, ast.keyword, ast.alias),
        *(ast.Name, ast.Constant, ast.Attribute, ast.Slice, ast.JoinedStr, ast.FormattedValue, ast.IfExp),
        *(ast.List, ast.Tuple, ast.Dict, ast.Set, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
        *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare),
        *(kind for family in (ast.operator, ast.unaryop, ast.boolop) for kind in family.__subclasses__()),
        *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
    }
)
_OF_UNKNOWN_TYPE = (ast.Name, ast.Attribute, ast.Subscript, ast.Call)  # the compiler warns of `2(x)` and `[1]["a"]`
_BOUND_TO_A_PLACE = (ast.Return, ast.Break, ast.Continue, ast.ImportFrom)


def _has_distinct_parameters(node: ast.arguments) -> bool:
    names = [one.arg for one in (*node.posonlyargs, *node.args, node.vararg, *node.kwonlyargs, node.kwarg) if one]
    return len(set(names)) == len(names) and not any(name.startswith("__") for name in names)  # a class renames those


_HARMLESS_IF: dict[type, Callable[[Any], bool]] = {
    ast.Call: lambda node: isinstance(node.func, _OF_UNKNOWN_TYPE) and len(node.keywords) < 2,
    ast.Subscript: lambda node: isinstance(node.value, _OF_UNKNOWN_TYPE),
    ast.ClassDef: lambda node: not node.keywords,
    ast.comprehension: lambda node: not node.is_async,
    ast.arguments: _has_distinct_parameters,
}


def is_sure_to_compile(source: str, tree: ast.Module, below: Descendants) -> bool:
    """Whether the compiler is sure to give neither an error nor a warning."""
    if below.depth > _MOST_NESTED_BLOCKS or "__debug__" in unicodedata.normalize("NFKC", source):
        return False
    has_such_statements = False
    for node in [node for node in below.nodes if type(node) not in _HARMLESS]:
        if isinstance(node, _BOUND_TO_A_PLACE):
            has_such_statements = True
        elif (is_harmless := _HARMLESS_IF.get(type(node))) is None or not is_harmless(node):
            return False
    return not has_such_statements or _are_well_placed(tree.body, tree, in_loop=False)


def _are_well_placed(block: list[ast.stmt], scope: ast.AST, in_loop: bool) -> bool:
    """Whether each statement that belongs in a function, a loop or the module is in one."""
    for node in block:
        match node:
            case ast.If():
                fits = _are_well_placed(node.body + node.orelse, scope, in_loop)
            case ast.For() | ast.While():
                fits = _are_well_placed(node.body, scope, True) and _are_well_placed(node.orelse, scope, in_loop)
            case ast.FunctionDef() | ast.ClassDef():
                fits = _are_well_placed(node.body, node, False)
            case ast.Return():
                fits = isinstance(scope, ast.FunctionDef)
            case ast.Break() | ast.Continue():
                fits = in_loop
            case ast.ImportFrom():
                fits = node.module != "__future__" and isinstance(scope, ast.Module)
            case _:
                fits = True
        if not fits:
            return False
    return True
