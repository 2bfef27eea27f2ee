"""Changes that leave out one thing which the program's author took care over."""

import ast
from collections.abc import Iterator

from misstep.features.edits.draft import Change, Draft
from misstep.features.program.nodes import SYMBOLS, called_name, is_constant, method, receiver

_TIDYING_FUNCTIONS = frozenset({"abs", "set", "sorted"})
_TIDYING_METHODS = frozenset({"capitalize", "casefold", "lower", "replace", "title", "upper"})
_MOST_MEMBERS = 12


def omissions(draft: Draft) -> Iterator[Change]:
    for rule in (_conditions, _members, _calls, _cases, _starting_values):
        for node, text in rule(draft):
            yield Change(draft.put(node, text), node.lineno, 2, "wrong-expression")


def _conditions(draft: Draft) -> Iterator[tuple[ast.expr, str]]:
    """One condition of an `and` or `or`, or one end of a chain such as `1 <= n <= 9`."""
    for node in draft.all(ast.BoolOp):
        word = " and " if isinstance(node.op, ast.And) else " or "
        for left_out in node.values:
            yield node, word.join(draft.operand(value) for value in node.values if value is not left_out)
    for chain in draft.all(ast.Compare):
        if len(chain.ops) == 2:
            sides = [draft.operand(side) for side in (chain.left, *chain.comparators)]
            for place, operator in enumerate(chain.ops):
                yield chain, f"{sides[place]} {SYMBOLS[type(operator)]} {sides[place + 1]}"


def _members(draft: Draft) -> Iterator[tuple[ast.expr, str]]:
    """One member of a collection or text that is written out, and in which something is looked for."""
    for comparison in draft.all(ast.Compare):
        if isinstance(comparison.ops[-1], ast.In | ast.NotIn):
            match node := draft.index.value_of(comparison.comparators[-1]):
                case ast.Constant(str(text)) if 1 < len(text) <= _MOST_MEMBERS:
                    yield from ((node, repr(text.replace(letter, ""))) for letter in dict.fromkeys(text))
                case ast.Tuple(members) | ast.List(members) | ast.Set(members) if 1 < len(members) <= _MOST_MEMBERS:
                    for left_out in members:
                        yield node, f"[{', '.join(draft.text(one) for one in members if one is not left_out)}]"


def _calls(draft: Draft) -> Iterator[tuple[ast.expr, str]]:
    """A call that only tidies a value, so that many inputs come out the same without it."""
    for call in draft.all(ast.Call):
        if called_name(call) in _TIDYING_FUNCTIONS and call.args:
            kept = draft.text(call.args[0])
            yield call, f"({kept})" if called_name(call) == "abs" else f"list({kept})"
        elif method(call) in (*_TIDYING_METHODS, "sort"):
            yield call, draft.operand(receiver(call))
        elif called_name(call) in ("max", "min") and len(call.args) == 2:
            yield from ((call, draft.operand(kept)) for kept in call.args)


def _cases(draft: Draft) -> Iterator[tuple[ast.expr, str]]:
    """A case that is never told from the others."""
    for test in [node.test for node in draft.all(ast.If)] + [node.test for node in draft.all(ast.IfExp)]:
        yield test, "False"
        yield test, "True"


def _starting_values(draft: Draft) -> Iterator[tuple[ast.expr, str]]:
    """A largest value that is sought from 0 up, and not from the first item or from minus infinity."""
    compared = {side.id for node in draft.all(ast.Compare) for side in ast.walk(node) if isinstance(side, ast.Name)}
    for assignment in draft.all(ast.Assign):
        match assignment:
            case ast.Assign([ast.Name(name) as target], value) if name in compared and not draft.loop_around(target):
                is_first_item = isinstance(value, ast.Subscript) and is_constant(value.slice)
                is_minus_infinity = "inf" in draft.text(value) and "-" in draft.text(value)
                if len(draft.index.bindings_of(target)) > 1 and (is_first_item or is_minus_infinity):
                    yield value, f"max(0, {draft.text(value)})"
    for call in draft.all(ast.Call):
        if called_name(call) == "max" and len(call.args) == 1 and not call.keywords:
            yield call, f"max(0, {draft.text(call)})"
