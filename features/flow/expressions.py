"""Literals, displays and the expressions that need no module of their own."""

import ast

from misstep.features.flow.indexing import check_hashable
from misstep.features.flow.machine import EXPRESSIONS, Machine, handles
from misstep.features.flow.methods import check_layout
from misstep.features.flow.names import store
from misstep.features.flow.operators import element_of
from misstep.features.flow.shapes import shape_of
from misstep.features.flow.values import (
    ANY,
    EMPTY,
    FALSE,
    NONE,
    STR,
    TRUE,
    Value,
    collection,
    forget_contents,
    integer,
    join_all,
)


@handles(EXPRESSIONS, ast.Constant)
def _constant(m: Machine, node: ast.Constant) -> Value:
    if m.mode.in_exercise_code:
        return _example_literal(m, node)
    literal = node.value
    if type(literal) is int:
        return integer(literal)
    if type(literal) is str:
        return Value("str", None, (0, len(literal)), literal)
    if type(literal) is float:
        return Value("float", const=literal)
    return TRUE if literal is True else FALSE if literal is False else NONE if literal is None else ANY


def _example_literal(m: Machine, node: ast.expr) -> Value:
    """Any value of this literal's shape, since other tests pass other values than the example does."""
    return with_edge_length(m, shape_of(node))


def with_edge_length(m: Machine, value: Value) -> Value:
    if value.kind in ("list", "str", "sequence") and m.mode.in_test_call:
        if m.edge is not None and m.edge.argument in (None, len(m.lengths.of_arguments)):
            length = value.sample if m.edge.length is None else m.edge.length
            if length is not None:
                value = Value(value.kind, value.item, (0, length))
        m.lengths.of_arguments.append(value.sample)
    return value


@handles(EXPRESSIONS, ast.List, ast.Tuple, ast.Set)
def _display(m: Machine, node: ast.List | ast.Tuple | ast.Set) -> Value:
    elements = node.elts
    if m.mode.in_exercise_code and all(
        isinstance(e, ast.Constant | ast.UnaryOp | ast.List | ast.Tuple) for e in elements
    ):
        return _example_literal(m, node)
    kind = "list" if type(node) is ast.List else "tuple" if type(node) is ast.Tuple else "set"
    if not elements:
        return Value(kind, None, EMPTY)
    parts = [m.value(element) for element in elements]
    if any(type(element) is ast.Starred for element in elements):
        return Value(kind, ANY)
    return collection(kind, parts)


@handles(EXPRESSIONS, ast.Dict)
def _dictionary(m: Machine, node: ast.Dict) -> Value:
    keys = [ANY if key is None else m.value(key) for key in node.keys]
    items = [m.value(item) for item in node.values]
    for key in keys:
        check_hashable(m, key, node)
    value = Value("dict", ANY if None in node.keys else join_all(items), None if keys else EMPTY)
    value.key = join_all(keys)
    if keys and all(key.kind == "str" and key.const is not None for key in keys):
        value.const = frozenset(key.const for key in keys)
    return value


@handles(EXPRESSIONS, ast.JoinedStr)
def _formatted(m: Machine, node: ast.JoinedStr) -> Value:
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            value = m.value(part.value)
            layout = part.format_spec
            if isinstance(layout, ast.JoinedStr) and layout.values:
                m.value(layout)
                if isinstance(last := layout.values[-1], ast.Constant) and part.conversion == -1:
                    check_layout(m, value, str(last.value), node)
    return STR


@handles(EXPRESSIONS, ast.NamedExpr)
def _walrus(m: Machine, node: ast.NamedExpr) -> Value:
    value = m.value(node.value)
    store(m, node.target.id, value)
    return value


@handles(EXPRESSIONS, ast.Starred)
def _starred(m: Machine, node: ast.Starred) -> Value:
    element_of(m, m.value(node.value), node.value)
    return ANY


@handles(EXPRESSIONS, ast.Await, ast.Yield, ast.YieldFrom)
def _yield_or_await(m: Machine, node: ast.Await | ast.Yield | ast.YieldFrom) -> Value:
    if node.value is not None:
        forget_contents(m.value(node.value))
    # Whoever drives a generator may stop here.
    m.path.exits += 1
    m.path.returns += 1
    return ANY


@handles(EXPRESSIONS, ast.Slice)
def _inner_slice(m: Machine, node: ast.Slice) -> Value:
    for limit in (node.lower, node.upper, node.step):
        if limit is not None:
            m.value(limit)
    return ANY
