"""Arithmetic, and what may be looped over or used as a whole number."""

import ast
import re

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.flow.machine import EXPRESSIONS, Machine, handles, quoted
from misstep.features.flow.shapes import text
from misstep.features.flow.values import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    KNOWN,
    NUMBER,
    NUMBERS,
    SCALARS,
    STR,
    WHOLE,
    Bound,
    Note,
    Value,
    constant_of,
    in_words,
    integer,
    join,
    shifted,
    whole,
)
from misstep.features.program.nodes import SYMBOLS

_DIVISIONS = frozenset({"/", "//", "%"})
_BITWISE = frozenset({"&", "|", "^", "<<", ">>"})
_REPEATABLE = frozenset({"str", "list", "tuple", "sequence"})
_PLACEHOLDER = re.compile(r"%[-+ #0]{0,5}\d{0,9}(?:\.\d{0,9})?(.?)", re.DOTALL)


def element_of(m: Machine, value: Value, node: ast.expr) -> Value:
    """What looping over the value gives."""
    kind = value.kind
    if kind == "str":
        if value.masks is None or value.note is Note.GUESSED:
            return Value("str", None, (0, 1))
        character = text(tuple(dict.fromkeys("".join(value.masks))) or None)
        character.size = (0, 1)
        return character
    if kind in SCALARS:
        variant = "count" if kind in WHOLE else "none" if kind == "none" else "named"
        return m.fail("TypeError", node, advise("not-iterable", variant, what=quoted(node), kind=in_words(value)))
    if kind == "optional":
        maybe_none(m, value, node)
    return (value.key if kind == "dict" else value.item) or ANY


def need_whole(m: Machine, value: Value, node: ast.expr, purpose: str) -> None:
    kind = value.kind
    if kind == "number":
        m.risk("TypeError", node, advise("whole-number-needed", "maybe-decimal", purpose=purpose))
    elif kind in KNOWN and kind not in WHOLE:
        variant = {"float": "decimal", "str": "text"}.get(kind, "")
        if kind == "tuple" and isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Tuple):
            variant = "pair"
        m.fail("TypeError", node, advise("whole-number-needed", variant, kind=in_words(value), purpose=purpose))


def maybe_none(m: Machine, value: Value, node: ast.expr) -> None:
    if value.empty_at == m.path.depth:
        m.fail("TypeError", node, advise("none-as-value", "none-on-first-pass", what=quoted(node)))
        return
    m.risk("TypeError", node, advise("none-as-value", "maybe-none", what=quoted(node)))


@handles(EXPRESSIONS, ast.BinOp)
def _binary(m: Machine, node: ast.BinOp) -> Value:
    return operate(m, node.op, m.value(node.left), m.value(node.right), node.left, node.right)


def operate(m: Machine, operator: ast.operator, a: Value, b: Value, left: ast.expr, right: ast.expr) -> Value:
    sign = SYMBOLS[type(operator)]
    x, y = a.kind, b.kind
    if x in NUMBERS and y in NUMBERS:
        if sign in _DIVISIONS:
            _check_divisor(m, b, right)
            if sign == "/":
                return FLOAT
        if x in WHOLE and y in WHOLE:
            return _whole_result(m, sign, a, b)
        if sign in _BITWISE and "float" in (x, y):
            advice = advise("wrong-operands", "power" if sign == "^" else "bitwise", operator=sign)
            return m.fail("TypeError", left, advice)
        return FLOAT if x == "float" or y == "float" else NUMBER
    if x == "str" and sign == "%":
        return _format(m, a, b, left)
    if x not in KNOWN or y not in KNOWN:
        check_optional(m, a, b, left, right)
        return ANY
    result = _combine(sign, a, b)
    if result is not None:
        return result
    return m.fail("TypeError", left, _why_refused(sign, a, b, left, right))


def _why_refused(sign: str, a: Value, b: Value, left: ast.expr, right: ast.expr) -> Advice:
    x, y = a.kind, b.kind
    if sign == "+" and "str" in (x, y) and (x in NUMBERS or y in NUMBERS):
        number, words = (left, right) if y == "str" else (right, left)
        variant = "either" if isinstance(number, ast.Constant) or (y == "str" and b.const is None) else ""
        return advise("text-plus-number", variant, text=quoted(words, "the text"), number=quoted(number, "the number"))
    kind, other = in_words(a), in_words(b)
    if "none" in (x, y):
        what = quoted(left if x == "none" else right, "it")
        return advise("none-as-value", "operand", operator=sign, kind=kind, other=other, what=what)
    if "str" in (x, y) and sign != "+":
        return advise("arithmetic-on-text", "operator", operator=sign, kind=kind, other=other)
    variant = "append" if x == "list" and sign == "+" else "bad-operands"
    return advise("wrong-operands", variant, operator=sign, kind=kind, other=other)


def _check_divisor(m: Machine, divisor: Value, node: ast.expr) -> None:
    if divisor.exact == (0, 0):
        m.fail("ZeroDivisionError", node, advise("division-by-zero", "named", what=quoted(node, "the divisor")))
    elif divisor.low == (0, 0) and divisor.note is Note.RANGED and not m.path.in_loop_branch:
        m.fail("ZeroDivisionError", node, advise("division-by-zero", "counter", what=quoted(node)))
    elif divisor.low == (0, 0) and divisor.source is None:
        m.risk("ZeroDivisionError", node, advise("division-by-zero", "divisor-may-be-zero", what=quoted(node)))
    elif constant_of(divisor) is None and divisor.const is None and divisor.source is None:
        m.count("unchecked divisor")


def _whole_result(m: Machine, sign: str, a: Value, b: Value) -> Value:
    if sign != "+" and sign != "-":
        if sign == "^":
            m.count("uses ^")
        if (
            m.edge is not None
            and sign in ("//", "%")
            and (top := constant_of(a)) is not None
            and (by := constant_of(b))
        ):
            return integer(top // by if sign == "//" else top % by)
        return NUMBER if sign == "**" and (constant_of(b) or 0) < 0 else INT
    amount = constant_of(b)
    if amount is None and sign == "+":
        a, b, amount = b, a, constant_of(a)
    if amount is not None:
        if sign == "-":
            amount = -amount
        if (start := constant_of(a)) is not None:
            return integer(start + amount)
        if a is INT:
            return INT
        return whole(shifted(a.exact, amount), shifted(a.low, amount), shifted(a.high, amount), a.note)
    if sign == "-" and a.exact is not None and a.high is None and b.low is not None and b.low[0] == 0:
        return whole(None, None, shifted(a.exact, -b.low[1]), b.note)
    return whole(None, note=Note.SUM) if a.high is not None or b.high is not None else INT


def check_optional(m: Machine, a: Value, b: Value, left: ast.expr, right: ast.expr) -> None:
    """For the two sides of an operator that refuses None."""
    if a.kind == "optional":
        maybe_none(m, a, left)
    elif b.kind == "optional":
        maybe_none(m, b, right)


def _combine(sign: str, a: Value, b: Value) -> Value | None:
    """The result for operands that are not both numbers, or None if Python refuses them."""
    x, y = a.kind, b.kind
    if sign == "+" and x in _REPEATABLE and y in _REPEATABLE:
        if x != y:
            return ANY if "sequence" in (x, y) else None
        if x == "str":
            return STR
        return Value(x, join(a.item, b.item) if a.item and b.item else a.item or b.item, _sum(a.size, b.size))
    if sign == "*":
        if y in _REPEATABLE:
            a, b, x, y = b, a, y, x
        if x in _REPEATABLE and y in NUMBERS and y != "float":
            return STR if x == "str" else Value(x, a.item, b.exact if a.size == (0, 1) else None)
    if sign in ("-", "&", "|", "^") and (x == y == "set" or "view" in (x, y)):
        return Value("set", ANY)
    if sign == "|" and (x == y == "dict" or "builtin" in (x, y)):
        return ANY
    return ANY if sign == "%" and x == "sequence" else None


def _sum(a: Bound | None, b: Bound | None) -> Bound | None:
    return None if a is None or b is None or (a[0] and b[0]) else (a[0] or b[0], a[1] + b[1])


def _format(m: Machine, template: Value, values: Value, node: ast.expr) -> Value:
    if template.const is None:
        if values.kind in NUMBERS and (template.masks or template.line is not None or template.size == (0, 1)):
            return m.fail("TypeError", node, advise("arithmetic-on-text", "text-modulo", what=quoted(node)))
        if values.exact is not None and values.exact[0] == 0:
            return m.fail("TypeError", node, advise("arithmetic-on-text", "text-modulo", what=quoted(node)), False)
        return STR
    codes = [code for code in _PLACEHOLDER.findall(template.const) if code != "%"]
    given = values.parts if values.kind == "tuple" else (values,) if values.kind in NUMBERS | {"str"} else None
    if given is None or "(" in codes or "*" in codes:
        return STR
    if any(not code or code not in "diouxXeEfFgGcrsalhL" for code in codes):
        m.fail("ValueError", node, advise("bad-format", "lone-percent"))
    elif len(codes) != len(given):
        m.fail("TypeError", node, advise("bad-format", "count", placeholders=len(codes), values=len(given)))
    elif any(code in "dieEfFgGxXo" and value.kind == "str" for code, value in zip(codes, given, strict=True)):
        m.fail("TypeError", node, advise("bad-format", "text"))
    return STR


@handles(EXPRESSIONS, ast.UnaryOp)
def _unary(m: Machine, node: ast.UnaryOp) -> Value:
    value = m.value(node.operand)
    if type(node.op) is ast.Not:
        return BOOL
    if value.kind in NUMBERS:
        number = constant_of(value)
        if number is not None and type(node.op) is ast.USub:
            return integer(-number)
        return INT if value.kind in WHOLE else FLOAT if value.kind == "float" else NUMBER
    if value.kind in KNOWN:
        return m.fail("TypeError", node, advise("wrong-operands", "sign", kind=in_words(value)))
    return ANY
