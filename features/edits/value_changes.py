"""Changes to constants, names and calls."""

import ast
from collections.abc import Iterator
from itertools import islice

from misstep.features.edits.draft import Change, Draft
from misstep.features.program.edit import Splice
from misstep.features.program.nodes import called_name, is_constant, method, names_in, text_of
from misstep.features.program.spelling import similar_names

_LAZY = ("reversed", "zip", "map", "filter", "range", "enumerate")
_METHODS = frozenset(name for kind in (str, list, dict) for name in dir(kind) if not name.startswith("_"))
_CONFUSED = (
    ("min", "max"), ("int", "float", "round"), ("upper", "lower"), ("keys", "values", "items"), ("append", "extend"),
    ("any", "all"), ("sin", "cos", "asin"), ("radians", "degrees"), ("floor", "ceil"), ("sum", "len"),
    ("read", "readline", "readlines"), ("startswith", "endswith"), ("find", "count"),
    ("load", "loads"), ("reader", "DictReader"), ("randint", "randrange"), ("sqrt", "abs"),
)  # fmt: skip
_MEANT = {name: [other for other in group if other != name] for group in _CONFUSED for name in group}
_SMALL = 2
_STARTS = ("0", "1", "[]", "''", "None", "True", "False")
_MOST_VARIABLES = 10


def numbers(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Constant):
        old, parent = node.value, draft.parent[node]
        if not isinstance(old, int | float):
            continue
        is_start = isinstance(parent, ast.Assign) and not draft.loop_around(node)
        variant, name = ("start", draft.text(parent.targets[0])) if is_start else ("", draft.text(node))  # type: ignore[attr-defined]
        weights: dict[int | float, float] = {not old: 4.5}
        if not isinstance(old, bool):
            weights = dict.fromkeys(draft.reference.numbers, 1.5 if old in draft.reference.numbers else 3)
            if isinstance(old, int) and old <= _SMALL:  # a larger number is the task's, and not a matter of counting
                weights |= dict.fromkeys((old + 1, old - 1), 3.5)
            if is_start and old in (0, 1):
                weights[1 - old] = 6
            weights.pop(old, None)
        for new, weight in weights.items():
            yield Change(draft.put(node, repr(new)), node.lineno, weight, "wrong-constant", variant, name)


def nudged_numbers(draft: Draft) -> Iterator[Change]:
    """Each larger number moved by one. That is a slip to plant in a reference, but as a repair it would be a trick."""
    for node in draft.all(ast.Constant):
        if type(node.value) is int and node.value > _SMALL:
            for splices in draft.one_more_and_less(node):
                yield Change(splices, node.lineno, 3.5, "wrong-constant", name=draft.text(node))


def starting_values(draft: Draft) -> Iterator[Change]:
    for assignment in draft.all(ast.Assign):
        if (text := draft.text(assignment.value).replace('"', "'")) in (*_STARTS, "' '"):
            variant, name = (
                ("", text) if draft.loop_around(assignment) else ("start", draft.text(assignment.targets[0]))
            )
            for start in _STARTS:
                weight = 6 if (text, start) == ("' '", "''") else 3.4 if {text, start} == {"0", "None"} else 1.6
                yield Change(
                    draft.put(assignment.value, start), assignment.lineno, weight, "wrong-constant", variant, name
                )


def returned_constants(draft: Draft) -> Iterator[Change]:
    returns = [node.value for node in draft.all(ast.Return) if node.value and is_constant(node.value)]
    for node in returns:
        is_foreign = ast.unparse(node) not in draft.reference.returned_constants
        for new in draft.reference.returned_constants:
            yield Change(draft.put(node, new), node.lineno, 5 if is_foreign else 2.5, "wrong-constant", "result")
    results = returns + [node.value for node in draft.all(ast.Assign) if is_constant(node.value)]
    truths = [node for node in results if draft.text(node).strip("'\"").capitalize() in ("True", "False")]
    if len(truths) > 1:
        unquoted = [draft.text(node).strip("'\"").capitalize() for node in truths]
        for texts in (unquoted, [str(text == "False") for text in unquoted]):
            splices = tuple(
                splice for node, text in zip(truths, texts, strict=True) for splice in draft.put(node, text)
            )
            first = min(truths, key=lambda node: node.lineno)
            weight = 8 if text_of(first) and texts is unquoted else 3
            yield Change(splices, first.lineno, weight, "wrong-constant", name=draft.text(first), repeats=len(truths))


def variables(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Name):
        known, parent = draft.variables(node), draft.parent[node]
        is_assigned = isinstance(node.ctx, ast.Store)
        if node.id not in known or (is_assigned and not isinstance(parent, ast.Assign | ast.AugAssign)):
            continue
        for name in _in_place_of(draft, node):
            weight = 1.5 if is_assigned else 4 if isinstance(parent, ast.Return) else 2.6
            weight += 2 * (name not in draft.index.reads) + bool(similar_names(node.id, [name]))
            yield Change(draft.put(node, name), node.lineno, weight, "wrong-variable", name=node.id)
    for constant in draft.all(ast.Constant):
        if type(constant.value) is int and draft.loop_around(constant):
            for name in _in_place_of(draft, constant):
                weight = 1.2 + 3 * (name not in draft.index.reads)
                yield Change(draft.put(constant, name), constant.lineno, weight, "wrong-constant", "variable")


def _in_place_of(draft: Draft, node: ast.expr) -> list[str]:
    """The variables that may have been meant. None makes a value grow by itself, which a loop soon makes huge."""
    statement = next(one for one in draft.ancestors(node) if isinstance(one, ast.stmt))
    barred = [getattr(node, "id", "")]
    if isinstance(statement, ast.AugAssign):
        barred += names_in(statement)[: None if node is statement.target else 1]
    elif isinstance(statement, ast.Assign):
        barred += [name for name in names_in(statement.targets[0]) if name in names_in(statement.value)]
    # A container in place of a number, or a number in place of a container, would only crash.
    wanted = draft.holds_items(node.id, node) if isinstance(node, ast.Name) else False
    is_free = wanted is None or isinstance(draft.parent[node], ast.Return) or called_name(draft.parent[node]) == "print"
    others = (name for name in draft.variables(node) if name not in barred and draft.is_set_by(name, node))
    fitting = (name for name in others if is_free or draft.holds_items(name, node) in (wanted, None))
    return list(islice(fitting, _MOST_VARIABLES))


def calls(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Attribute):
        parent = draft.parent[node]
        if node.attr in _METHODS and not (isinstance(parent, ast.Call) and parent.func is node):
            yield Change(draft.layout.wrap([node], "", "()"), node.lineno, 10, "function-not-called")
    for call in draft.all(ast.Call):
        name, line = called_name(call) or method(call), call.lineno
        end = draft.layout.span(call.func)[1]
        for new in _MEANT.get(name, ()):
            weight = 5 if new in draft.reference.index.calls and name not in draft.reference.index.calls else 3
            yield Change((Splice(end - len(name), end, new),), line, weight, "wrong-function", name=name)
        if name in _LAZY and not isinstance(draft.parent[call], ast.For | ast.comprehension):
            yield Change(draft.layout.wrap([call], "list(", ")"), line, 7, "missing-call", "lazy", name)
        if name and name not in ("print", "input", "range") and not isinstance(draft.parent[call], ast.Expr):
            inner = call.args[:1] or ([call.func.value] if isinstance(call.func, ast.Attribute) else [])
            for kept in inner:
                yield Change(draft.put_sum(call, draft.text(kept)), line, 3, "wrong-function", "needless", name)
        yield from _other_arguments(draft, call, name)
    for generator in draft.all(ast.GeneratorExp):
        listed = f"[{draft.text(generator)[1:-1]}]"
        is_argument = isinstance(draft.parent[generator], ast.Call)
        splices = draft.put(generator, f"({listed})" if is_argument else listed)
        yield Change(splices, generator.lineno, 5, "missing-call", "generator")
    for items in draft.all(ast.List):
        if len(items.elts) == 1 and isinstance(items.ctx, ast.Load):
            yield Change(draft.put(items, draft.text(items.elts[0])), items.lineno, 4.5, "wrong-expression", "in-list")
        if items.elts and isinstance(draft.parent[items], ast.Assign):
            yield Change(draft.put(items, "[]"), items.lineno, 3.5, "wrong-constant", "list")


def _other_arguments(draft: Draft, call: ast.Call, name: str) -> Iterator[Change]:
    given = [*map(draft.text, call.args), *(draft.layout.text(keyword) for keyword in call.keywords)]
    callee = draft.text(call.func)
    if len(given) > 1 or name in ("split", "strip", "pop"):
        for place in range(len(given)):
            splices = draft.put(call, f"{callee}({', '.join(given[:place] + given[place + 1 :])})")
            yield Change(
                splices,
                call.lineno,
                3,
                *(("extra-output", "tried") if name == "print" else ("misplaced-arguments", "", name)),
            )
    if len(call.args) == len(given) == 2:
        yield Change(
            draft.put(call, f"{callee}({given[1]}, {given[0]})"), call.lineno, 2, "misplaced-arguments", name=name
        )
    if name == "print":
        has_several = len(call.args) > 1 or any(isinstance(value, ast.Starred) for value in call.args)
        for option in ("end=''", "end=' '", "sep=''")[: 2 + has_several] if not call.keywords else ():
            yield Change(draft.put(call, f"print({', '.join([*given, option])})"), call.lineno, 1.5, "wrong-spacing")
