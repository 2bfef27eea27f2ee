"""Expands the plain part of Twig, in which CodeRunner's templates are written. Jinja has the same syntax for it.

A template is untrusted. It runs in Jinja's sandbox, and only if it has no call, no assignment and no power.
"""

import operator
from collections.abc import Mapping
from itertools import islice
from typing import Any, NoReturn

from jinja2 import StrictUndefined, TemplateError, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment

ANSWER, QUOTED_ANSWER = "\0answer\0", "\0quoted answer\0"
"""What stands in an expanded template for the student's answer: as it is, and escaped for a Python string."""
_PLAIN_NODES = frozenset(
    "Output TemplateData Name Const Getattr Getitem For If CondExpr Not And Or Compare Operand Filter Concat "  # noqa: SIM905
    "Add Sub Mul Div FloorDiv Neg".split()
)
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv}
_LOOP_FIELDS = ("first", "last", "index", "index0", "length")
_MOST_CHARACTERS = 1_000_000
_LARGEST_NUMBER = 2**63
_PHP_DIGITS = 14


class UnsupportedTwigError(Exception):
    """The text needs more of Twig than is followed here."""


class StudentAnswer:
    """It can be placed in the output, but a template that looks into it is not followed."""

    def _refuse(self, *_: object) -> NoReturn:
        raise UnsupportedTwigError

    __bool__ = __eq__ = __ne__ = __str__ = _refuse


class Parameters(dict[str, Any]):
    """A question's parameters. As in Twig, one that was not given is null."""

    def __missing__(self, name: str) -> None:
        return None


def expand(text: str, variables: Mapping[str, Any]) -> str:
    if not any(opening in text for opening in ("{{", "{%", "{#")):
        return text
    try:
        tree = _ENVIRONMENT.parse(text)
        _check_plain(tree)
        expanded, size = [], 0
        for piece in islice(_ENVIRONMENT.from_string(tree).generate(variables), _MOST_CHARACTERS):
            expanded.append(piece)
            if (size := size + max(len(piece), 1)) >= _MOST_CHARACTERS:
                raise UnsupportedTwigError
    except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError, SyntaxError):
        raise UnsupportedTwigError from None
    return "".join(expanded)


def _check_plain(tree: nodes.Template) -> None:
    """With no loop in a loop and no chain of filters, the work is bounded by the size of the file."""
    for node in tree.find_all(nodes.Node):
        is_nested = isinstance(node, nodes.For | nodes.Filter) and node.find(type(node)) is not None
        if is_nested or type(node).__name__ not in _PLAIN_NODES:
            raise UnsupportedTwigError
        if isinstance(node, nodes.Concat) and any(node.find_all((nodes.Name, nodes.Filter))):
            raise UnsupportedTwigError  # Jinja would join values as Python spells them


def _as_php_prints(value: object) -> str:
    match value:
        case StudentAnswer():
            return ANSWER
        case None | False:
            return ""
        case True:
            return "1"
        case float():
            return f"{value:.{_PHP_DIGITS}G}"
        case str() | int():
            return str(value)
    raise UnsupportedTwigError


def _escaped(value: object, language: str = "html") -> str:
    if language not in ("py", "python"):
        raise UnsupportedTwigError
    if isinstance(value, StudentAnswer):
        return QUOTED_ANSWER
    return _as_php_prints(value).replace("\\", "\\\\").replace('"', '\\"')


def _default(value: object, otherwise: object = "") -> object:
    return otherwise if value in (None, "", []) else value


class _Environment(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(_ARITHMETIC)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if not all(isinstance(side, int | float) and abs(side) < _LARGEST_NUMBER for side in (left, right)):
            raise UnsupportedTwigError
        return _ARITHMETIC[operator](left, right)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Only data is reached, never an object's attributes."""
        if isinstance(obj, LoopContext) and argument in _LOOP_FIELDS:
            return getattr(obj, argument)
        if not isinstance(obj, dict | list):
            raise UnsupportedTwigError
        try:
            return obj[argument]
        except LookupError:
            raise UnsupportedTwigError from None

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


_ENVIRONMENT = _Environment(
    undefined=StrictUndefined, finalize=_as_php_prints, trim_blocks=True, keep_trailing_newline=True, optimized=False
)
_ENVIRONMENT.globals = {}
_ENVIRONMENT.filters = {
    "e": _escaped,
    "escape": _escaped,
    "raw": lambda value: value,
    "default": _default,
    "length": len,
}
