"""Changes that borrow a call, a format or an expression from the reference, in the student's own names."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice, permutations

from rapidfuzz import fuzz

from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.reference import shape
from misstep.features.program.edit import spliced
from misstep.features.program.layout import Layout
from misstep.features.program.nodes import SYMBOLS, called_name, names_in
from misstep.features.program.program import Program

_ALIKE = 45  # of 100. An expression less like the student's would be the reference's answer, not a repair of theirs.
_NEAREST_EXPRESSIONS, _RENAMINGS_MADE, _RENAMINGS_KEPT = 3, 60, 4
_MOST_GUARDS = 3
_NAMED_NUMBERS, _ROUNDED = {"math.pi": math.pi, "math.e": math.e}, 0.01
_PLAIN_FIELD = re.compile(r"\{([^{}:]*)(?::[^{}]*)?\}")


def missing_calls(draft: Draft) -> Iterator[Change]:
    """A conversion that the reference makes, around each value in turn."""
    source = draft.program.source
    values = [node for node in draft.all(ast.Name, ast.Call, ast.BinOp, ast.Subscript) if _is_value(draft, node)]
    for function in draft.reference.functions:
        spelling, imported = draft.spelt(function)
        is_missing = f"{function.rpartition('.')[2]}(" not in source
        for node in values if is_missing or "." in function else ():
            is_whole = isinstance(draft.parent[node], ast.stmt) or called_name(draft.parent[node]) == "print"
            weight = (2.5 if is_missing else 0.8) + is_whole * 0.6 + ("." in function and not imported)
            yield Change(imported + draft.layout.wrap([node], f"{spelling}(", ")"), node.lineno, weight, "missing-call")
        for call in draft.all(ast.Call):
            if is_missing and len(call.args) == 1 and called_name(call) not in ("print", "input"):
                name = draft.text(call.func)
                yield Change(imported + draft.put(call.func, spelling), call.lineno, 2.4, "wrong-function", name=name)
    for method in draft.reference.methods:
        for node in values if source.count(f".{method}(") < draft.reference.program.source.count(f".{method}(") else ():
            is_number = isinstance(node, ast.Name) and draft.holds_items(node.id, node) is False
            if isinstance(node, ast.BinOp) or is_number:
                continue
            yield Change(draft.put(node, f"{draft.operand(node)}.{method}()"), node.lineno, 2.4, "missing-call")
    for node in values:
        parent = draft.parent[node]
        if isinstance(parent, ast.Assign | ast.AugAssign) and isinstance(node, ast.Name | ast.Subscript):
            yield Change(draft.layout.wrap([node], "[", "]"), node.lineno, 2, "wrong-expression")
        if isinstance(parent, ast.Return) or called_name(parent) == "print":
            for ending in (" + 1", " - 1", "[::-1]"):
                yield Change(draft.put(node, draft.operand(node) + ending), node.lineno, 1, "wrong-expression")
        if called_name(parent) == "print":
            yield Change(draft.put(node, f"*{draft.operand(node)}"), node.lineno, 1.5, "wrong-punctuation")


def missing_steps(draft: Draft) -> Iterator[Change]:
    """A small last step of the reference's, such as `** 0.5` or `[:n]`, on each value that the program works out."""
    layout = Layout(draft.reference.program)
    steps = [node for node in draft.reference.nodes if _is_small_step(node)]
    for role, own in _parts(draft.statements):
        if role == "value" and names_in(own) and "input" not in names_in(own):
            for ending in dict.fromkeys(text for step in steps for text in _step_texts(draft, step, layout, own)):
                weight = 2.2 if isinstance(draft.parent[own], ast.Return | ast.Call) else 1.4
                yield Change(draft.put(own, draft.operand(own) + ending), own.lineno, weight, "missing-call", "step")
    powers = {layout.text(step.right) for step in steps if isinstance(step, ast.BinOp) and isinstance(step.op, ast.Pow)}
    for factor in draft.all(ast.Name):
        if isinstance(draft.parent[factor], ast.BinOp) and factor.id in draft.variables(factor):
            for power in sorted(powers & {"2", "3"}):
                yield Change(draft.put(factor, f"{factor.id} ** {power}"), factor.lineno, 2.3, "missing-call", "step")
    for node in draft.all(ast.Constant):
        for name, value in _NAMED_NUMBERS.items():
            if isinstance(node.value, float) and math.isclose(node.value, value, rel_tol=_ROUNDED):
                spelling, imported = draft.spelt(name)
                yield Change(
                    imported + draft.put(node, spelling), node.lineno, 7, "wrong-constant", name=draft.text(node)
                )


def _is_small_step(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return not (names_in(node.left) and names_in(node.right))
    return isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)


def _step_texts(draft: Draft, step: ast.AST, layout: Layout, place: ast.expr) -> Iterator[str]:
    match step:
        case ast.Subscript(_, part):
            yield from (f"[{text}]" for text in islice(_renamed(draft, part, layout, place), _RENAMINGS_KEPT))
        case ast.BinOp(left, operator, right):
            constant = left if names_in(right) else right
            if constant is right or isinstance(operator, ast.Mult | ast.Add):
                text = layout.text(constant)
                yield f" {SYMBOLS[type(operator)]} {text if isinstance(constant, ast.Constant) else f'({text})'}"


def _is_value(draft: Draft, node: ast.expr) -> bool:
    if isinstance(draft.parent[node], ast.Expr) or isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
        return False
    return not isinstance(node, ast.Name) or node.id in draft.variables(node)


def number_formats(draft: Draft) -> Iterator[Change]:
    prints = [call for call in draft.all(ast.Call) if called_name(call) == "print" and call.args]
    for places in draft.reference.decimal_places:
        formatted = []
        for call in prints:
            value = call.args[-1]
            text = draft.text(value)
            if _PLAIN_FIELD.search(text):
                formatted.append((value, _PLAIN_FIELD.sub(rf"{{\1:.{places}f}}", text)))
            elif not isinstance(value, ast.Constant):
                formatted.append((value, f"format({text}, '.{places}f')"))
        for value, text in formatted:
            yield Change(draft.put(value, text), value.lineno, 6, "number-format")
        if len(formatted) > 1:
            splices = tuple(splice for value, text in formatted for splice in draft.put(value, text))
            yield Change(splices, formatted[0][0].lineno, 5.5, "number-format")
        for value in [call.args[-1] for call in prints] + [node.value for node in draft.all(ast.Return) if node.value]:
            yield Change(draft.layout.wrap([value], "round(", f", {places})"), value.lineno, 5, "number-format")


def expressions(draft: Draft) -> Iterator[Change]:
    """In place of each condition and value, those of the reference that are most like it."""
    reference = draft.reference
    layout = Layout(reference.program)
    parts = dict.fromkeys((*_parts(reference.nodes), *_calculations(reference.program)))
    theirs = [(role, node, shape(layout.text(node), reference.variables)) for role, node in parts]
    for role, own in dict.fromkeys((*_parts(draft.statements), *_calculations(draft.program))):
        own_shape = shape(draft.text(own), draft.variables(own))
        alike = [(fuzz.ratio(own_shape, form), node) for their_role, node, form in theirs if their_role == role]
        for likeness, node in sorted(alike, key=lambda pair: -pair[0])[:_NEAREST_EXPRESSIONS]:
            if likeness >= _ALIKE:
                texts = sorted(_renamed(draft, node, layout, own), key=lambda text: -fuzz.ratio(text, draft.text(own)))
                variant = "condition" if role == "condition" else ""
                for rank, text in enumerate(texts[:_RENAMINGS_KEPT]):
                    weight = likeness / 50 + (0 if rank else 0.8)
                    yield Change(draft.put(own, text), own.lineno, weight, "wrong-expression", variant, borrows=True)


def _calculations(program: Program) -> Iterator[tuple[str, ast.expr]]:
    """Those that are given to a call, as to `format` or `append`."""
    for node in program.index.all(ast.BinOp):
        if isinstance(program.index.parent[node], ast.Call) and node.lineno == node.end_lineno:
            yield "value", node


def _parts(nodes: Sequence[ast.AST]) -> Iterator[tuple[str, ast.expr]]:
    """The main expression of each statement that has it on one line, with the part that it plays."""
    for node in nodes:
        match node:
            case ast.If(part) | ast.While(part):
                role = "condition"
            case ast.For(iter=part):
                role = "items"
            case ast.Assign(value=part) | ast.AugAssign(value=part) | ast.Return(ast.expr() as part):
                role = "value"
            case ast.Expr(ast.Call(args=[part])):
                role = "value"
            case _:
                continue
        if part.lineno == part.end_lineno:
            yield role, part


def _renamed(draft: Draft, node: ast.expr, layout: Layout, place: ast.expr | ast.stmt) -> Iterator[str]:
    """The reference's expression in each choice of the variables that the program has at a place."""
    own_loops = [one.target for one in ast.walk(node) if isinstance(one, ast.comprehension)]
    inner = {name for target in own_loops for name in names_in(target)}
    wanted = [name for name in names_in(node) if name in draft.reference.variables and name not in inner]
    fixed = _same_parameters(draft, node, place)
    free = [name for name in wanted if name not in fixed]
    mentioned = [name for name in names_in(place) if name in draft.variables(place)]
    earlier = [name for name in draft.variables(place) if draft.is_set_by(name, place)]
    offered = [name for name in dict.fromkeys(mentioned + earlier) if name not in fixed.values()]
    start = layout.span(node)[0]
    uses = [(layout.span(one), one.id) for one in ast.walk(node) if isinstance(one, ast.Name) and one.id in wanted]
    imported = [(layout.span(one), draft.spelt(name)[0]) for one, name in _imported_names(draft, node)]
    for chosen in islice(permutations(offered, len(free)), _RENAMINGS_MADE):
        names = fixed | dict(zip(free, chosen, strict=True))
        respelt = imported + [(span, names[old]) for span, old in uses]
        yield spliced(layout.text(node), [(first - start, last - start, new) for (first, last), new in respelt])


def _imported_names(draft: Draft, node: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """The parts of the reference's expression that name something in a module, with their full names."""
    imports = draft.reference.index.imports
    for part in ast.walk(node):
        match part:
            case ast.Attribute(ast.Name(module), name) if module in imports and "." not in imports[module]:
                yield part, f"{imports[module]}.{name}"
            case ast.Name(name) if "." in imports.get(name, ""):
                yield part, imports[name]


def _same_parameters(draft: Draft, node: ast.AST, place: ast.AST) -> dict[str, str]:
    """The student's name for each parameter and function of the reference's, as far as they plainly match."""
    theirs, own = draft.reference.index.scope(node), draft.index.scope(place)
    names = {function.name: function.name for function in draft.all(ast.FunctionDef)}
    if isinstance(theirs, ast.FunctionDef) and isinstance(own, ast.FunctionDef) and theirs.name == own.name:
        names |= {one.arg: other.arg for one, other in zip(theirs.args.args, own.args.args, strict=False)}
    return names


def special_cases(draft: Draft) -> Iterator[Change]:
    """A check with which the reference's function begins, such as for an empty list."""
    layout = Layout(draft.reference.program)
    theirs = {node.name: node for node in draft.reference.index.all(ast.FunctionDef)}
    for function in draft.all(ast.FunctionDef):
        first = draft.body_of(function)[0]
        margin = draft.margin(first)
        checks = (
            [node for node in theirs[function.name].body if isinstance(node, ast.If)] if function.name in theirs else []
        )
        for check in checks[:_MOST_GUARDS]:
            match check.body:
                case [ast.Return(ast.expr() as value)] if margin and set(names_in(value)) <= set(
                    _same_parameters(draft, check, first)
                ):
                    step = margin.removeprefix(draft.margin(function) or "")
                    [result] = _renamed(draft, value, layout, first)
                    for test in islice(_renamed(draft, check.test, layout, first), 1):
                        splices = draft.layout.insert_line(first.lineno, f"{margin}if {test}:")
                        splices += draft.layout.insert_line(first.lineno, f"{margin}{step}return {result}")
                        yield Change(splices, first.lineno, 1.8, "missing-statement", "special-case", borrows=True)
