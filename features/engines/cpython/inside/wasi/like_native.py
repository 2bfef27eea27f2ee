"""Hides where this Python, a 32-bit 3.14, would give a first-year program another verdict than the native one."""

import __future__

import ast
import builtins
import errno
import functools
import io
import operator
import os
import random
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

_compile, _open, _sum = compile, open, sum


def behave_like(version: tuple[int, ...]) -> None:
    """`version` is that of the Python that runs misstep."""
    sys.maxsize = 2**63 - 1
    os.system = lambda command: 127 << 8  # as when there is no such command, which is so for `cls` and `pause`
    builtins.open = io.open = builtin_function_or_method(_open, _open_as_on_posix)
    if version < (3, 12):
        builtins.sum = builtin_function_or_method(_sum, _sum_in_order)
        vars(random).update({name: _taking_whole_floats(vars(random)[name]) for name in ("randint", "randrange")})
    if version < (3, 14):
        builtins.compile = _compile_with_eager_annotations


class builtin_function_or_method:
    """Takes a built-in's place. It has the name of a built-in's type, since messages quote that."""

    def __init__(self, real: Callable[..., Any], replacement: Callable[..., Any]) -> None:
        self._real, self._replacement, self.__name__ = real, replacement, real.__name__

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return (self._replacement if arguments else self._real)(*arguments, **named)

    def __repr__(self) -> str:
        return repr(self._real)


def _sum_in_order(items: Any, *arguments: Any, **named: Any) -> Any:
    """From 3.12, `sum` makes up for rounding."""
    return functools.reduce(operator.add, iter(items), _sum((), *arguments, **named))


def _open_as_on_posix(file: Any, mode: Any = "r", *arguments: Any, **named: Any) -> Any:
    """WASI takes "" for the folder, has nothing above the root, and cannot read a file that is open for appending."""
    if isinstance(file, str) and (not file or file.startswith("../../")):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), file)
    if not (isinstance(mode, str) and "a" in mode and "+" in mode):
        return _open(file, mode, *arguments, **named)
    named.setdefault("opener", lambda path, flags: os.open(path, flags & ~os.O_APPEND))
    stream: Any = _open(file, mode, *arguments, **named)
    raw = getattr(getattr(stream, "buffer", stream), "raw", stream)
    descriptor = raw.fileno()

    def write_at_end(content: bytes) -> int:
        os.lseek(descriptor, 0, os.SEEK_END)
        return os.write(descriptor, content)

    raw.write = write_at_end
    return stream


def _taking_whole_floats(draw: Callable[..., int]) -> Callable[..., int]:
    """Before 3.12, `randint(1, 10 / 2)` was allowed."""

    @functools.wraps(draw)
    def lenient(*bounds: Any, **named: Any) -> int:
        return draw(*(int(one) if type(one) is float and one.is_integer() else one for one in bounds), **named)

    return lenient


def _compile_with_eager_annotations(source: Any, filename: Any, mode: str, *arguments: Any, **named: Any) -> Any:
    """Before 3.14, `def f(x: List[int])` raised a NameError if `List` was not imported."""
    code = _compile(source, filename, mode, *arguments, **named)
    is_library = str(filename).startswith(("/python/", "/0/", "<"))
    if is_library or not isinstance(code, types.CodeType) or not _has_annotations(code):
        return code
    if code.co_flags & __future__.annotations.compiler_flag:
        return code
    tree = _compile(source, filename, mode, ast.PyCF_ONLY_AST)
    return _compile(_EagerAnnotations().visit(tree), filename, mode, *arguments, **named)


def _has_annotations(code: types.CodeType) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return code.co_name == "__annotate__" or any(map(_has_annotations, inner))


class _EagerAnnotations(ast.NodeTransformer):
    """Puts each annotation before its statement, as a statement of its own. Those of local variables never ran."""

    in_function = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> list[ast.stmt]:
        outer, self.in_function = self.in_function, True
        self.generic_visit(node)
        self.in_function = outer
        annotations = [one.annotation for one in ast.walk(node.args) if isinstance(one, ast.arg)]
        return [node] if getattr(node, "type_params", ()) else [*_evaluated([*annotations, node.returns]), node]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        return [node] if self.in_function else [node, *_evaluated([node.annotation])]


def _evaluated(annotations: Iterable[ast.expr | None]) -> list[ast.stmt]:
    names = (one for one in annotations if one and not isinstance(one, ast.Constant | ast.Starred))
    return [ast.copy_location(ast.Expr(one), one) for one in names]
