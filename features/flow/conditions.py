"""Comparisons, and what a condition tells about the variables in it."""

import ast
from typing import Any

from misstep.features.causes.catalogue import advise
from misstep.features.flow.machine import EXPRESSIONS, Machine, handles, quoted
from misstep.features.flow.operators import check_optional
from misstep.features.flow.values import (
    ANY,
    BOOL,
    FALSE,
    KNOWN,
    NUMBERS,
    PLAIN,
    SCALARS,
    SIZED,
    TRUE,
    Bound,
    Note,
    Value,
    Variables,
    in_words,
    join,
    shifted,
)
from misstep.features.program.nodes import SYMBOLS, called_name

Facts = tuple[tuple[str, Value], ...]
ConditionOutcome = tuple[bool | None, Facts, Facts]
"""A condition's truth, if known, with the narrower variables for when it holds and when it does not."""

_SIGNS = SYMBOLS | {ast.Is: "==", ast.IsNot: "!=", ast.NotIn: "in"}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_HOLDS_WHEN = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}
_COMPARABLE = frozenset({"str", "list", "tuple", "set", "view", "sequence"})
_UNKNOWN: ConditionOutcome = (None, (), ())


def test(m: Machine, node: ast.expr) -> ConditionOutcome:
    was_testing, m.mode.in_condition = m.mode.in_condition, True
    outcome = _test(m, node, 0)
    m.mode.in_condition = was_testing
    return outcome


def _test(m: Machine, node: Any, level: int) -> ConditionOutcome:
    kind = type(node)
    if kind is ast.Compare:
        return _compare(m, node, [m.value(node.left), *map(m.value, node.comparators)], True)
    if level < 8:
        if kind is ast.BoolOp:
            return _test_each(m, node, level)
        if kind is ast.UnaryOp and type(node.op) is ast.Not:
            truth, yes, no = _test(m, node.operand, level + 1)
            return (None if truth is None else not truth), no, yes
    value = m.value(node)
    if kind is ast.Constant:
        return bool(node.value), (), ()
    if value.kind in ("function", "method"):
        m.risk(None, node, advise("function-as-condition"))
    if m.edge is not None and (truth := _truth(value)) is not None:
        return truth, (), ()
    mark_tested(value)
    if kind is ast.Name and value.kind in ("optional", "none"):
        return None, ((node.id, ANY),), ()
    if kind is ast.Name and value.kind == "int":
        return None, ((node.id, _narrowed(value, "!=", (0, 0))),), ()
    if called_name(node) in ("isinstance", "hasattr", "callable"):
        return _type_test(node)
    return _UNKNOWN


def _type_test(call: ast.Call) -> ConditionOutcome:
    """Forget the kind of a variable whose type is tested, since the program expects it to vary."""
    facts = tuple((argument.id, ANY) for argument in call.args[:1] if isinstance(argument, ast.Name))
    return None, facts, facts


def _truth(value: Value) -> bool | None:
    amount = value.size if value.kind in SIZED else value.exact
    if amount is not None and amount[0] == 0:
        return amount[1] != 0
    return False if value.kind == "none" else value.const if value.kind == "bool" else None


def mark_tested(value: Value) -> None:
    """Note that the program tests this value's length or contents, so it may cope with any length."""
    if (value.kind in SIZED or value.kind == "any") and value.note is not Note.SHARED:
        value.note = Note.GUESSED if value.note is Note.GUESSED else Note.TESTED
        value.sample = value.empty_at = None


def _test_each(m: Machine, node: ast.BoolOp, level: int) -> ConditionOutcome:
    going_on = type(node.op) is ast.And
    frame, depth = m.frame, m.path.depth
    facts: Facts = ()
    replaced: Variables = {}
    truth: bool | None = going_on
    for operand in node.values:
        if (
            type(operand) is ast.Constant
            and not going_on
            and type(operand.value) is not bool
            and _after_comparison(node)
        ):
            m.risk(None, operand, advise("constant-in-or"))
        result, yes, no = _test(m, operand, level + 1)
        if result is None:
            truth, m.path.depth = None, depth + 1
        elif result != going_on:
            truth = result
            break
        for name, value in yes if going_on else no:
            if name in frame.variables and len(facts) < 32:
                replaced.setdefault(name, frame.variables[name])
                frame.variables[name] = value
                facts += ((name, value),)
    frame.variables.update(replaced)
    m.path.depth = depth
    return (truth, facts, ()) if going_on else (truth, (), facts)


def _after_comparison(node: ast.BoolOp) -> bool:
    return type(node.values[0]) is ast.Compare


def assume(variables: Variables, facts: Facts) -> None:
    for name, value in facts:
        if name in variables:
            variables[name] = value


@handles(EXPRESSIONS, ast.Compare)
def _comparison(m: Machine, node: ast.Compare) -> Value:
    operands = [m.value(operand) for operand in (node.left, *node.comparators)]
    truth = _compare(m, node, operands, False)[0]
    # An array compares item by item, and gives an array.
    if any(operand.kind not in KNOWN for operand in operands):
        return ANY
    return BOOL if truth is None else TRUE if truth else FALSE


def _compare(m: Machine, node: ast.Compare, operands: list[Value], narrow: bool) -> ConditionOutcome:
    left: Any = node.left
    a = operands[0]
    truth: bool | None = None
    yes: Facts = ()
    no: Facts = ()
    for position, right in enumerate(node.comparators):
        b = operands[position + 1]
        sign = _SIGNS[type(node.ops[position])]
        if sign == "in":
            _check_membership(m, a, b, right)
            if b.kind == "dict" and type(left) is ast.Name and len(operands) == 2:
                absent = ((left.id, _absent_from(b, a)),)
                yes, no = ((), absent) if type(node.ops[0]) is ast.In else (absent, ())
        elif a.kind == "int" and b.kind == "int":
            if m.edge is not None:
                truth = _decide(sign, a.exact, b.exact)
            if narrow and truth is None:
                for side, other, way in ((left, b, sign), (right, a, _MIRRORED[sign])):
                    if type(side) is ast.Name or type(side) is ast.BinOp:
                        holds, fails = _narrow(m, side, other, way)
                        yes, no = yes + holds, no + fails
        elif sign == "==" or sign == "!=":
            truth, holds, fails = _equality(m, left, a, b)
            if sign == "!=":
                truth, holds, fails = (None if truth is None else not truth), fails, holds
            yes, no = yes + holds, no + fails
        else:
            _check_order(m, a, b, left, right)
        left, a = right, b
    return (truth, yes, no) if len(node.ops) == 1 else (None, yes, ())


def _absent_from(mapping: Value, key: Value) -> Value:
    return Value(key.kind if key.kind in PLAIN else "any", note=Note.ABSENT, key=mapping, source=key.source or key)


def _decide(sign: str, a: Bound | None, b: Bound | None) -> bool | None:
    if a is None or b is None or a[0] != b[0]:
        return None
    return (a[1] > b[1]) - (a[1] < b[1]) in _HOLDS_WHEN[sign]


def _narrow(m: Machine, side: Any, other: Value, sign: str) -> tuple[Facts, Facts]:
    limit = other.exact if other.high is None or sign in ("==", "!=") else other.high
    if type(side) is ast.BinOp:
        if type(side.right) is not ast.Constant or type(side.right.value) is not int:
            return (), ()
        if type(side.op) not in (ast.Add, ast.Sub):
            return (), ()
        limit = shifted(limit, side.right.value if type(side.op) is ast.Sub else -side.right.value)
        side = side.left
    value = m.frame.variables.get(side.id) if type(side) is ast.Name else None
    if value is None or value.kind != "int":
        return (), ()
    unbounded = value.low is None and value.high is None and value.note is None
    if unbounded and sign in ("==", "!=") and (limit is None or value.source is not None or limit[1] > 1):
        return (), ()
    return ((side.id, _narrowed(value, sign, limit)),), ((side.id, _narrowed(value, _OPPOSITE[sign], limit)),)


def _narrowed(value: Value, sign: str, limit: Bound | None) -> Value:
    low, high, exact, note = value.low, value.high, value.exact, value.note
    if sign == "<" or sign == "<=":
        limit = shifted(limit, -1) if sign == "<" else limit
        if limit is None or high is None or high[0] != limit[0]:
            high, note = limit, Note.RANGED if note is Note.COUNTER else note
        else:
            high = min(high, limit)
    elif sign == ">" or sign == ">=":
        low = shifted(limit, 1) if sign == ">" else limit
    elif sign == "==":
        low = high = None
        note = None
    elif limit is not None:
        if high is not None and high[0] != limit[0] and limit[0]:
            high = None
        high = shifted(limit, -1) if high == limit or (note is Note.COUNTER and limit[0]) else high
        low = shifted(low, 1) if low == limit else low
    # A tested constant may be in a branch that never runs, so it is no longer relied on.
    if exact is not None and exact[0] == 0:
        exact = None
    return Value("int", note=note, exact=exact, low=low, high=high, source=value.source or value)


def _equality(m: Machine, left: Any, a: Value, b: Value) -> ConditionOutcome:
    x, y = a.kind, b.kind
    if y == "none":
        if m.edge is not None and x in KNOWN:
            return x == "none", (), ()
        return (None, (), ((left.id, ANY),)) if type(left) is ast.Name and x in ("optional", "none") else _UNKNOWN
    if type(left) is ast.Call and getattr(left.func, "id", "") == "type":
        return _type_test(left)
    if x != y and x in KNOWN and y in KNOWN and x not in ("none", "sequence"):
        if not (x in NUMBERS and y in NUMBERS) and y != "sequence" and "view" not in (x, y):
            m.risk(None, left, advise("never-equal", kind=in_words(a), other=in_words(b)))
            return (False, (), ()) if m.edge is not None else _UNKNOWN
    elif x in SIZED and b.size == (0, 0):
        if m.edge is not None and (truth := _decide("==", a.size, b.size)) is not None:
            return truth, (), ()
        mark_tested(a)
    return _UNKNOWN


def _check_order(m: Machine, a: Value, b: Value, left: ast.expr, right: ast.expr) -> None:
    x, y = a.kind, b.kind
    if x not in KNOWN or y not in KNOWN:
        check_optional(m, a, b, left, right)
        return
    if x in NUMBERS and y in NUMBERS:
        return
    if x in _COMPARABLE and y in _COMPARABLE and (x == y or {x, y} & {"view", "sequence"}):
        if x == "str" and a.masks and b.masks and "99" in a.masks[0] + b.masks[0]:
            m.count("orders digits as text")
        return
    if "str" in (x, y) and (x in NUMBERS or y in NUMBERS):
        advice = advise("text-compared-with-number", text=quoted(left if x == "str" else right, "the text"))
        m.fail("TypeError", left, advice)
    else:
        m.fail("TypeError", left, advise("wrong-operands", "bad-comparison", kind=in_words(a), other=in_words(b)))


def _check_membership(m: Machine, item: Value, container: Value, node: ast.expr) -> None:
    if container.kind in SCALARS:
        m.fail("TypeError", node, advise("not-iterable", "membership", what=quoted(node), kind=in_words(container)))
    elif container.kind == "str" and item.kind in KNOWN and item.kind not in ("str", "sequence"):
        m.fail("TypeError", node, advise("wrong-operands", "in-text", kind=in_words(item)))
    else:
        mark_tested(container)


@handles(EXPRESSIONS, ast.BoolOp)
def _boolean_operation(m: Machine, node: ast.BoolOp) -> Value:
    truth = test(m, node)[0]
    if all(type(operand) is ast.Compare for operand in node.values):
        return BOOL if truth is None else TRUE if truth else FALSE
    return ANY


@handles(EXPRESSIONS, ast.IfExp)
def _conditional_expression(m: Machine, node: ast.IfExp) -> Value:
    truth, yes, no = test(m, node.test)
    if truth is not None:
        return m.value(node.body if truth else node.orelse)
    variables, reads = m.frame.variables, m.input.reads
    results = []
    m.path.depth += 1
    for arm, facts in ((node.body, yes), (node.orelse, no)):
        before = tuple((name, variables[name]) for name, _ in facts if name in variables)
        assume(variables, facts)
        results.append(m.value(arm))
        assume(variables, before)
        if m.input.reads != reads:
            m.input.reads, m.input.position_known = reads, False
    m.path.depth -= 1
    return join(results[0], results[1])
