"""Changes to constants, names and calls."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from rapidfuzz import fuzz

from misstep.features.program.edit import Splice, Splices
from misstep.features.program.nodes import called_name, is_constant, method, names_in
from misstep.features.repair.edits.draft import Change, Draft

_FIELD = re.compile(r"\{[^{}]*\}|%[.\d]*[sdf]")
_LAZY = ("reversed", "zip", "map", "filter", "range", "enumerate")
_METHODS = frozenset(name for kind in (str, list, dict) for name in dir(kind) if not name.startswith("_"))
_CONFUSED = (
    ("min", "max"), ("int", "float", "round"), ("upper", "lower"), ("keys", "values", "items"), ("append", "extend"),
    ("any", "all"), ("sin", "cos", "asin"), ("radians", "degrees"), ("floor", "ceil"), ("sum", "len"),
    ("read", "readline", "readlines"), ("startswith", "endswith"), ("find", "count"),
)  # fmt: skip
_MEANT = {name: [other for other in group if other != name] for group in _CONFUSED for name in group}
_SIMILAR_TEXT = 55  # of 100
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
            if isinstance(old, int):
                weights |= dict.fromkeys((old + 1, old - 1), 3.5)
            if is_start and old in (0, 1):
                weights[1 - old] = 6
            weights.pop(old, None)
        for new, weight in weights.items():
            yield Change(draft.put(node, repr(new)), node.lineno, weight, "wrong-constant", variant, name)


def returned_constants(draft: Draft) -> Iterator[Change]:
    returns = [node.value for node in draft.all(ast.Return) if node.value and is_constant(node.value)]
    for node in returns:
        is_foreign = ast.unparse(node) not in draft.reference.returned_constants
        for new in draft.reference.returned_constants:
            yield Change(draft.put(node, new), node.lineno, 5 if is_foreign else 2.5, "wrong-constant", "result")
    truths = [node for node in returns if draft.text(node).strip("'\"") in ("True", "False")]
    if len(truths) > 1:
        unquoted = [draft.text(node).strip("'\"") for node in truths]
        for texts in (unquoted, [str(text == "False") for text in unquoted]):
            splices = tuple(
                splice for node, text in zip(truths, texts, strict=True) for splice in draft.put(node, text)
            )
            yield Change(splices, truths[0].lineno, 5, "wrong-constant", "result")


def texts(draft: Draft) -> Iterator[Change]:
    respelt: dict[ast.Constant, Change] = {}
    for node in draft.all(ast.Constant):
        parent = draft.parent[node]
        if not isinstance(node.value, str) or isinstance(parent, ast.Expr) or called_name(parent) == "input":
            continue
        old, line = node.value, node.lineno
        if not isinstance(parent, ast.JoinedStr) and any(f"{{{name}" in old for name in draft.variables(node)):
            yield Change(draft.layout.wrap([node], "f", ""), line, 10, "missing-f-prefix")
        if not isinstance(parent, ast.JoinedStr):
            yield from _unquoted(draft, node, old)
        is_foreign = old not in draft.reference.texts
        for new in _other_wordings(old, draft.reference.texts):
            likeness = fuzz.ratio(old.lower(), new.lower())
            weight = 4 + likeness / 25 if is_foreign and likeness > _SIMILAR_TEXT else 1 + is_foreign
            if splices := _reworded(draft, node, new):
                change = Change(splices, line, weight, "wrong-case" if old.lower() == new.lower() else "wrong-text")
                yield change
                if weight > (respelt[node].weight if node in respelt else 4):
                    respelt[node] = change
    if len(respelt) > 1:
        first = min(respelt.values(), key=lambda change: change.line)
        yield first._replace(splices=tuple(splice for change in respelt.values() for splice in change.splices))


def _unquoted(draft: Draft, node: ast.Constant, text: str) -> Iterator[Change]:
    """For a variable that was written inside quotes."""
    for name in draft.variables(node):
        if re.fullmatch(rf"{name}(\[\w+\])?", text):
            yield Change(draft.put(node, text), node.lineno, 6, "wrong-text", "quoted", name)
        elif len(name) > 1 and f"{{{name}" not in text and draft.text(node)[0] in "'\"":
            marked, count = re.subn(rf"\b{name}\b", f"{{{name}}}", draft.text(node))
            if count == 1:
                yield Change(draft.put(node, f"f{marked}"), node.lineno, 3, "wrong-text", "quoted", name)


def _other_wordings(old: str, wanted: list[str]) -> list[str]:
    """The reference's texts, with the student's own way of putting a value into them."""
    found = []
    own_field = _FIELD.search(old)
    for text in wanted:
        words = _FIELD.split(text)[0]
        if own_field:
            found += [_FIELD.sub(lambda _: own_field[0], text), words + own_field[0], f"{words} {own_field[0]}"]
        else:
            found += [words, words.rstrip(), f"{words.rstrip()} "]
    return [text for text in dict.fromkeys(found) if text != old]


def _reworded(draft: Draft, node: ast.Constant, new: str) -> Splices:
    parent = draft.parent[node]
    if isinstance(parent, ast.JoinedStr):  # its parts have no positions of their own
        whole, old = draft.text(parent), str(node.value)
        return draft.put(parent, whole.replace(old, new, 1)) if old in whole[2:] and new.isprintable() else ()
    uses_double_quotes = draft.text(node).endswith('"') and '"' not in new
    return draft.put(node, f'"{repr(new)[1:-1]}"' if uses_double_quotes else repr(new))


def variables(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Name):
        known, parent = draft.variables(node), draft.parent[node]
        is_assigned = isinstance(node.ctx, ast.Store)
        if node.id not in known or (is_assigned and not isinstance(parent, ast.Assign | ast.AugAssign)):
            continue
        for name in _in_place_of(draft, node):
            weight = 1.5 if is_assigned else 4 if isinstance(parent, ast.Return) else 2.8
            weight += 2 * (name not in draft.index.reads)
            yield Change(draft.put(node, name), node.lineno, weight, "wrong-variable", name=node.id)
        if not is_assigned:
            yield from _item_for_index(draft, node)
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


def _item_for_index(draft: Draft, node: ast.Name) -> Iterator[Change]:
    """For a loop's counter or key that stands where its item was meant."""
    if isinstance(draft.parent[node], ast.Subscript):
        return
    for loop in draft.ancestors(node):
        if isinstance(loop, ast.For | ast.While) and node.lineno > loop.lineno:
            header = names_in(loop.test) if isinstance(loop, ast.While) else names_in(loop.target) + names_in(loop.iter)
            for owner in header[1:] if header[:1] == [node.id] else ():
                if owner in draft.variables(node):
                    yield Change(draft.put(node, f"{owner}[{node.id}]"), node.lineno, 3, "wrong-expression", "item")


def calls(draft: Draft) -> Iterator[Change]:
    for node in draft.all(ast.Attribute):
        parent = draft.parent[node]
        if node.attr in _METHODS and not (isinstance(parent, ast.Call) and parent.func is node):
            yield Change(draft.layout.wrap([node], "", "()"), node.lineno, 10, "function-not-called")
    for call in draft.all(ast.Call):
        name, line = called_name(call) or method(call), call.lineno
        end = draft.layout.span(call.func)[1]
        for new in _MEANT.get(name, ()):
            yield Change((Splice(end - len(name), end, new),), line, 3, "wrong-function", name=name)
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
    if name == "input" and given:
        yield Change(draft.put(call, "input()"), call.lineno, 1, "extra-output", "unexpected-prompt")
    elif len(given) > 1 or name in ("split", "strip", "pop"):
        for place in range(len(given)):
            splices = draft.put(call, f"{callee}({', '.join(given[:place] + given[place + 1 :])})")
            yield Change(
                splices, call.lineno, 3, *(("extra-output",) if name == "print" else ("misplaced-arguments", "", name))
            )
    if len(call.args) == len(given) == 2:
        yield Change(
            draft.put(call, f"{callee}({given[1]}, {given[0]})"), call.lineno, 2, "misplaced-arguments", name=name
        )
    if name == "print":
        for option in ("end=''", "end=' '", "sep=''")[: 2 + (len(call.args) > 1)] if not call.keywords else ():
            yield Change(draft.put(call, f"print({', '.join([*given, option])})"), call.lineno, 1.5, "wrong-spacing")
