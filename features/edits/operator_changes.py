"""Changes to operators, brackets and the bounds of loops."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from misstep.features.edits.draft import Change, Draft
from misstep.features.program.edit import Splice, Splices
from misstep.features.program.nodes import SYMBOLS, called_name, is_constant, literal, text_of

# The operators that may have been meant in place of each, likeliest first.
_MEANT = {
    "+": ("-", "*"), "-": ("+",), "*": ("/", "+"), "/": ("//", "*", "%"), "//": ("/", "%"), "%": ("//", "/"),
    "**": ("*",), "^": ("**",), "&": ("and",), "|": ("or",),
    "<": (">", ">=", "==", "!="), "<=": (">=", ">", "=="), ">": ("<", "<=", "==", "!="), ">=": ("<=", "<", "=="),
    "==": ("!=", "<=", ">=", "in", "<", ">"), "!=": ("==", "<", ">"), "in": ("not in", "=="), "not in": ("in", "!="),
}  # fmt: skip
_OTHER_BOUND = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_EQUALITY_FOR_IDENTITY = {"is": "==", "is not": "!="}


def comparisons(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Compare):
        for left, operator, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
            old, line = SYMBOLS[type(operator)], node.lineno
            if old in _EQUALITY_FOR_IDENTITY:
                yield Change(
                    draft.put_between(left, right, _EQUALITY_FOR_IDENTITY[old]), line, 8, "identity-of-literal"
                )
            if old in _OTHER_BOUND:
                yield Change(
                    draft.put_between(left, right, _OTHER_BOUND[old]), line, 7, "bound-off-by-one", "test", old
                )
                # To move a bound such as 80 by one would only stand in for the other operator.
                for splices in draft.one_more_and_less(right) if not is_constant(right) else ():
                    yield Change(splices, line, 4, "bound-off-by-one")
            if old in ("==", "!=") and type(literal(right)) is int and draft.text(left) in draft.texts_read:
                splices = draft.layout.wrap([right], '"', '"')
                yield Change(splices, line, 10, "never-equal", "unquoted")
            for rank, new in enumerate(_MEANT.get(old, ())):
                yield Change(
                    draft.put_between(left, right, new), line, 2 if rank else 4.5, "wrong-comparison", name=old
                )


def conditions(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.BoolOp):
        old, new = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
        pairs = zip(node.values, node.values[1:], strict=False)
        splices = tuple(splice for left, right in pairs for splice in draft.put_between(left, right, new))
        yield Change(splices, node.lineno, 5, "wrong-comparison", name=old)
        first, bare = node.values[0], [value for value in node.values[1:] if is_constant(value)]
        if bare and isinstance(first, ast.Compare):
            repeated = f"{draft.text(first.left)} {SYMBOLS[type(first.ops[0])]} "
            yield Change(draft.layout.wrap(bare, repeated, ""), node.lineno, 10, "constant-in-or")
        for left, right in pairwise(node.values) if len(node.values) > 2 else ():
            yield Change(draft.put_between(left, right, new), node.lineno, 3, "wrong-comparison", name=old)
        for kept in node.values:
            yield Change(draft.put(node, draft.text(kept)), node.lineno, 2, "wrong-expression", "condition")
    for test in [node.test for node in draft.all(ast.If)] + [node.test for node in draft.all(ast.While)]:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            yield Change(draft.put(test, draft.text(test.operand)), test.lineno, 3, "wrong-comparison", "reversed")
        elif not isinstance(test, ast.Compare | ast.Constant):
            yield Change(draft.put(test, f"not {draft.operand(test)}"), test.lineno, 2, "wrong-comparison", "reversed")
        for part in getattr(test, "values", [test]):
            if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mod):
                yield Change(draft.layout.wrap([part], "", " == 0"), part.lineno, 8, "wrong-comparison", "bare")
            elif isinstance(part, ast.Name):
                yield Change(draft.put(part, f"not {part.id}"), part.lineno, 4, "wrong-comparison", "reversed")
                yield Change(draft.put(part, f"{part.id} is None"), part.lineno, 3, "wrong-comparison", "bare")


def arithmetic(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.BinOp):
        old, line = SYMBOLS[type(node.op)], node.lineno
        for rank, new in enumerate(_MEANT.get(old, ())):
            splices = draft.put_between(node.left, node.right, new)
            if old == "^":
                yield Change(splices, line, 9, "caret-as-power")
            else:
                yield Change(splices, line, 2.5 if rank else 4, "wrong-operator", name=old)
        if old == "*" and draft.text(node.right) in ("2", "3"):
            yield Change(draft.put_between(node.left, node.right, "**"), line, 4, "wrong-operator", name=old)
        if old == "/" and isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Pow):
            yield from (Change(splices, line, 8, "wrong-precedence") for splices in _regrouped(draft, node))
        if old in ("+", "-") and draft.text(node.right) == "1":
            yield Change(draft.put(node, draft.term(node.left)), line, 4, "bound-off-by-one", "step")
        for kept in (node.left, node.right):
            yield Change(draft.put(node, draft.operand(kept)), line, 2, "wrong-expression")
        if old in ("-", "/", "//", "%", "+"):
            swapped = draft.put(node.left, draft.operand(node.right)) + draft.put(node.right, draft.operand(node.left))
            yield Change(swapped, line, 2, "wrong-expression", "order")
        yield from (Change(splices, line, 3.5, "wrong-precedence") for splices in _regrouped(draft, node))


def _regrouped(draft: Draft, node: ast.BinOp) -> Iterator[Splices]:
    """Brackets around the two operands that are next to the operator, as for `a ** 1 / 2` and `a + b / 2`."""
    pairs = []
    if isinstance(node.left, ast.BinOp) and not isinstance(node.left.op, ast.Add):
        pairs.append((node.left.right, node.right))
    if isinstance(node.right, ast.BinOp):
        pairs.append((node.left, node.right.left))
    for first, last in pairs:
        start, end = draft.layout.span(first)[0], draft.layout.span(last)[1]
        yield Splice(start, start, "("), Splice(end, end, ")")


def updates(draft: Draft) -> Iterator[Change]:
    for update in draft.all(ast.AugAssign):
        old, line = SYMBOLS[type(update.op)], update.lineno
        for new in [f"{symbol}=" for symbol in _MEANT.get(old, ()) if not symbol.isalpha()] + ["="]:
            yield Change(
                draft.put_between(update.target, update.value, new), line, 3.5, "wrong-operator", name=f"{old}="
            )
    for node in draft.all(ast.Assign):
        target, value = node.targets[-1], node.value
        text = draft.text(value)
        if text.startswith(("+", "-")) and draft.program.source[draft.layout.span(value)[0] - 1] == "=":
            splices = draft.put_between(target, value, f"{text[0]}=") + draft.put(value, text[1:])
            yield Change(splices, node.lineno, 10, "doubled-sign", "reversed", text[0])
        elif isinstance(target, ast.Tuple) or draft.text(target) in text or (is_constant(value) and not text_of(value)):
            continue
        elif isinstance(target, ast.Name) and draft.loop_around(node):
            yield Change(draft.put_between(target, value, "+="), node.lineno, 4.5, "total-overwritten")
            yield Change(draft.put_between(target, value, "*="), node.lineno, 2.5, "total-overwritten", "product")
        elif not isinstance(target, ast.Name) or draft.is_set_by(target.id, node):
            yield Change(draft.put_between(target, value, "+="), node.lineno, 3, "total-overwritten", "entry")
        if draft.loop_around(node) and isinstance(value, ast.Name) and not isinstance(target, ast.Tuple):
            swapped = draft.put(target, text) + draft.put(value, draft.text(target))
            yield Change(swapped, node.lineno, 3, "wrong-expression", "order")
    for pair in draft.all(ast.Tuple):
        for left, right in pairwise(pair.elts):
            comma = draft.layout.span(left)[1]
            if re.fullmatch(r"\d,\d", draft.program.source[comma - 1 : comma + 2]) and right.lineno == left.lineno:
                is_bare = not draft.text(pair).startswith("(")
                yield Change(draft.put_at(comma, comma + 1, "."), left.lineno, 11 if is_bare else 5, "decimal-comma")


def ranges(draft: Draft) -> Iterator[Change]:
    for call in draft.all(ast.Call):
        if called_name(call) != "range" or not call.args:
            continue
        line, has_start = call.lineno, len(call.args) > 1
        stops = list(draft.one_more_and_less(call.args[has_start]))
        starts = list(draft.one_more_and_less(call.args[0])) if has_start else []
        if not has_start:
            opening = draft.layout.span(call.func)[1]
            opening = draft.program.source.index("(", opening) + 1
            starts.append((Splice(opening, opening, "1, "),))
        yield from (Change(stop, line, 7, "bound-off-by-one", "range-end") for stop in stops)
        yield from (Change(start, line, 6, "bound-off-by-one", "range-start") for start in starts)
        yield from (Change(start + stop, line, 4, "bound-off-by-one") for start in starts for stop in stops)
        if len(call.args) == 2:
            counts_down = literal(call.args[1]) in (0, -1)
            yield Change(draft.layout.wrap(call.args[1:], "", ", -1"), line, 11 if counts_down else 2.5, "empty-range")
    for loop in draft.all(ast.For):
        if isinstance(loop.iter, ast.Tuple | ast.List):
            bounds = ", ".join(map(draft.text, loop.iter.elts))
            yield Change(draft.put(loop.iter, f"range({bounds})"), loop.lineno, 6, "missing-call", "range")


def indexes(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Subscript):
        index = node.slice
        bounds = [index.lower, index.upper] if isinstance(index, ast.Slice) else [index]
        for bound in filter(None, bounds):
            for splices in draft.one_more_and_less(bound):
                yield Change(splices, node.lineno, 2.6, "bound-off-by-one", "index")
        if isinstance(index, ast.BinOp) and is_constant(index.right) and isinstance(node.ctx, ast.Load):
            step = draft.program.source[draft.layout.span(index.left)[1] : draft.layout.span(index)[1]]
            outside = f"{draft.text(node.value)}[{draft.text(index.left)}]{step}"
            yield Change(draft.put_sum(node, outside) if ")" not in step else (), node.lineno, 3, "wrong-precedence")
        if "-1" in draft.text(index):
            yield Change(draft.put(index, "::-1"), node.lineno, 4, "wrong-expression", "slice")
        if isinstance(node.ctx, ast.Load) and not isinstance(index, ast.Slice):
            calls_method_of_constant = isinstance(draft.parent[node], ast.Attribute) and is_constant(index)
            for kept in (node.value,) if calls_method_of_constant else (index, node.value):
                yield Change(draft.put(node, draft.operand(kept)), node.lineno, 2.5, "wrong-expression", "item")
