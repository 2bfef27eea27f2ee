"""Repairs for names that are misspelt, never set, not imported, or that hide a builtin."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from misstep.features.causes.name_advice import MODULE_OF
from misstep.features.edits.draft import Change, Draft
from misstep.features.program.edit import Splices
from misstep.features.program.nodes import LOOPS, called_name, last_line, line_of, names_in
from misstep.features.program.spelling import similar_names

BUILTINS = frozenset(dir(builtins))
_FOREIGN_NAMES = {
    "true": "True", "false": "False", "null": "None", "none": "None", "raw_input": "input", "xrange": "range",
}  # fmt: skip
_LOOK_ALIKE_DIGITS = {"o": "0", "O": "0", "l": "1", "i": "1", "I": "1"}
_FIRST_VALUES = ("0", "[]", "1", "''", "{}", "None", "True", "False")
_MOST_SPELLINGS = 3
_LONGEST_FACTOR = 29  # characters
_DIGIT = re.compile(r"\d")
_QUOTED_NAME = re.compile(r"'(\w+)'")


def likely_spellings(name: str, known: Sequence[str]) -> list[str]:
    """The names worth trying in place of this one, with short ones such as `i` for `j` that only a run can confirm."""
    one_letter_off = [other for other in known if OSA.distance(name, other, processor=str.lower) == 1]
    return list(dict.fromkeys([*similar_names(name, known), *one_letter_off]))[:_MOST_SPELLINGS]


def undefined_name(draft: Draft) -> Iterator[Change]:
    if not draft.line:
        yield from _misnamed_function(draft)
        return
    yield from builtin_shadowed(draft)
    if (use := _failing_use(draft)) is None:
        return
    if lacking := draft.program.import_lacking(use.id, use.lineno):
        yield Change(draft.put_import(lacking), use.lineno, 12, "missing-import", "tried", evident=True)
    elif draft.index.bindings_of(use):
        yield from _defined_sooner(draft, use)
    else:
        yield from _imported(draft, use)
        yield from _as_attribute(draft, use)
        yield from _as_literal(draft, use)
    yield from _renamed(draft, use)
    yield from _given_first_value(draft, use)


def _failing_use(draft: Draft) -> ast.Name | None:
    """The name that the exception's message gives or, if nothing was run, the likeliest on the line."""
    names = [node for node in draft.nodes_on_line if isinstance(node, ast.Name)]
    if quoted := _QUOTED_NAME.search(draft.complaint):
        return next((node for node in names if node.id == quoted[1]), None)
    known = BUILTINS.union(draft.index.imports)
    unset = (node for node in names if not any(line_of(one) < draft.line for one in draft.index.bindings_of(node)))
    is_read = (node for node in unset if node in draft.names_read or isinstance(draft.parent[node], ast.AugAssign))
    return next((node for node in is_read if node.id not in known or draft.index.bindings_of(node)), None)


def _uses_like(draft: Draft, use: ast.Name) -> list[ast.expr]:
    """Every mention of the same variable."""
    variable = draft.index.variable(use)
    return [node for node in draft.all(ast.Name) if node.id == use.id and draft.index.variable(node) == variable]


def _is_own_variable(draft: Draft, use: ast.Name, other: str) -> bool:
    """A name that is assigned, or has another number than its like, was chosen. Only a run can show it to be a slip."""
    is_assigned = any(isinstance(draft.parent[one], ast.Assign) for one in draft.index.bindings_of(use))
    return is_assigned or _DIGIT.sub("0", use.id) == _DIGIT.sub("0", other)


def _renamed(draft: Draft, use: ast.Name) -> Iterator[Change]:
    name, line, uses = use.id, use.lineno, _uses_like(draft, use)
    is_called = called_name(draft.parent[use]) == name
    scopes = dict.fromkeys(draft.index.scope(node) for node in (use, *draft.ancestors(use)))
    visible = {own: scope for around in reversed(scopes) for scope, own in draft.index.bindings if scope is around}
    visible.pop(name, None)
    near = similar_names(name, [*visible, *draft.index.imports, *(sorted(BUILTINS) if is_called else ())])
    for new in [_FOREIGN_NAMES[name]] if name in _FOREIGN_NAMES else near[:1]:
        is_plain = (new not in visible or len(near) == 1) and not _is_own_variable(draft, use, new)
        if new not in visible or draft.is_set_by(new, use) or visible[new] is not draft.index.scope(use):
            splices = draft.layout.replace(uses, new)
            rebinds = bool(draft.index.bindings_of(use))
            yield Change(
                splices, line, 10, "wrong-name", "misspelt", evident=is_plain, rebinds=rebinds, repeats=len(uses) - 1
            )
    for other, scope in visible.items():
        bindings, reads = draft.index.bindings[scope, other], draft.index.reads_of((scope, other))
        if isinstance(bindings[0], ast.FunctionDef | ast.ClassDef) and not is_called:
            continue
        weight = 4.5 + 2 * (not reads) + fuzz.ratio(name, other) / 50 - 2 * (is_called and not reads)
        is_only_unread = not reads and isinstance(bindings[0], ast.arg) and fuzz.partial_ratio(name, other) == 100
        splices = draft.layout.replace(uses, other)
        rebinds = bool(draft.index.bindings_of(use))
        yield Change(
            splices, line, weight, "wrong-name", evident=is_only_unread, rebinds=rebinds, repeats=len(uses) - 1
        )
        if len(uses) > 1:
            yield Change(draft.put(use, other), line, weight - 2, "wrong-name")
        if not reads and isinstance(first := bindings[0], ast.Name | ast.arg) and len(bindings) == 1 and not rebinds:
            weight += 1.5 if len(uses) > 1 else -1  # the smaller of the two edits is the likelier
            start = draft.layout.span(first)[0]
            splices = draft.put_at(start, start + len(other), name)
            yield Change(splices, first.lineno, weight, "wrong-name", "binding", other, rebinds=True)
    for loop in draft.enclosing(ast.For):
        target = loop.target
        if isinstance(target, ast.Name) and target.id == draft.text(loop.iter):  # `for words in words`
            yield Change(draft.put(target, name), loop.lineno, 12, "wrong-name", "binding", target.id, rebinds=True)
    for cut in range(1, min(len(name), _LONGEST_FACTOR + 1)):  # `ab` for `a*b`, as in algebra
        if name[:cut] in visible and name[cut:] in visible:
            splices = draft.layout.replace(uses, f"{name[:cut]} * {name[cut:]}")
            yield Change(splices, line, 8, "wrong-brackets", "product", evident=True)
    for loop in draft.enclosing(ast.For):
        item, items = draft.text(loop.target), draft.text(loop.iter)
        wholes = [draft.parent[one] for one in uses if isinstance(draft.parent[one], ast.Subscript | ast.List)]
        if wholes and isinstance(loop.iter, ast.Name):
            splices = tuple(splice for whole in wholes for splice in draft.put(whole, item))  # type: ignore[arg-type]
            yield Change(splices, line, 6, "item-or-position", "item", item)
        for owner in re.findall(r"len\((\w+)\)", items):
            yield Change(draft.layout.replace(uses, f"{owner}[{item}]"), line, 5, "wrong-name")


def _imported(draft: Draft, use: ast.Name) -> Iterator[Change]:
    name, line, parent = use.id, use.lineno, draft.parent[use]
    if name in sys.stdlib_module_names and isinstance(parent, ast.Attribute):
        yield Change(draft.put_import(f"import {name}"), line, 12, "missing-import", "tried", evident=True)
    modules = [MODULE_OF.get(name), *(full for full in draft.index.imports.values() if full in ("turtle", "json"))]
    if module := next(filter(None, modules), None):
        evident = name in MODULE_OF and (called_name(parent) == name or name == "pi")
        spelling, imported = draft.spelt(f"{module}.{name}")
        splices, variant = draft.layout.replace(_uses_like(draft, use), spelling), "no-prefix"
        if imported:
            splices, variant = draft.put_import(f"from {module} import {name}"), "tried"
        yield Change(splices, line, 11 if evident else 3, "missing-import", variant, evident=evident)


def _as_attribute(draft: Draft, use: ast.Name) -> Iterator[Change]:
    for owner in draft.enclosing(ast.ClassDef)[:1]:
        if use.id in draft.index.stored_attributes or (owner, use.id) in draft.index.bindings:
            method = draft.index.scope(use)
            own = [node for node in _uses_like(draft, use) if draft.index.scope(node) is method]
            splices = draft.layout.wrap(own, "self.", "")
            yield Change(splices, use.lineno, 11, "missing-self", "tried", use.id, evident=True)


def _as_literal(draft: Draft, use: ast.Name) -> Iterator[Change]:
    parent, uses = draft.parent[use], _uses_like(draft, use)
    if isinstance(parent, ast.Attribute) or called_name(parent) == use.id:
        return
    if isinstance(parent, ast.List | ast.Tuple | ast.Set):
        uses = [one for one in parent.elts if isinstance(one, ast.Name) and not draft.is_set_by(one.id, one)]
    yield Change(draft.layout.wrap(uses, '"', '"'), use.lineno, 4, "wrong-name", "unquoted")
    if use.id in _LOOK_ALIKE_DIGITS:
        yield Change(draft.layout.replace(uses, _LOOK_ALIKE_DIGITS[use.id]), use.lineno, 4, "wrong-name", "digit")


def _given_first_value(draft: Draft, use: ast.Name) -> Iterator[Change]:
    """Declares the variable global, or gives it a first value before the statement of its scope that needs it."""
    name, line, scope = use.id, use.lineno, draft.index.scope(use)
    if not isinstance(scope, ast.FunctionDef | ast.Module) or called_name(draft.parent[use]) == name:
        return
    is_bound = (scope, name) in draft.index.bindings
    outer = draft.index.scope(scope)
    if is_bound and isinstance(scope, ast.FunctionDef) and (outer, name) in draft.index.bindings:
        word = "global" if outer is draft.tree else "nonlocal"
        splices = draft.above(draft.body_of(scope)[0], f"{word} {name}")
        yield Change(splices, line, 6, "global-not-declared", name=name, evident=True, rebinds=True)
    mentions = [node.lineno for node in _uses_like(draft, use) if draft.index.scope(node) is scope]
    first = next(statement for statement in scope.body if last_line(statement) >= min(mentions))
    loops = [loop for loop in draft.enclosing(*LOOPS) if draft.index.scope(loop) is scope]
    is_updated = is_bound or isinstance(draft.parent[use], ast.Attribute | ast.Subscript)
    values: Sequence[str] = _FIRST_VALUES
    if isinstance(draft.parent[use], ast.Attribute | ast.Subscript):
        values = ("[]", "{}")
    elif isinstance(draft.parent[use], ast.AugAssign | ast.BinOp):
        values = _FIRST_VALUES[:4]
    for place in dict.fromkeys([first, *loops[:-1][:1]]):
        for rank, value in enumerate(values):
            weight = (7.5 if is_updated else 3.5) - rank / 4 - (place is not first)
            splices = draft.above(place, f"{name} = {value}")
            yield Change(splices, line, weight, "no-first-value", name=name, rebinds=not is_bound)


def _defined_sooner(draft: Draft, use: ast.Name) -> Iterator[Change]:
    """For a call at the top level that comes before the definition of a function which it needs."""
    definition = draft.index.bindings_of(use)[0]
    if isinstance(definition, ast.FunctionDef | ast.ClassDef):
        for statement in draft.tree.body:
            is_call = isinstance(statement, ast.Expr | ast.Assign) and statement.lineno == last_line(statement)
            calls_own = any((draft.tree, name) in draft.index.bindings for name in names_in(statement))
            if is_call and calls_own and statement.lineno < definition.lineno:
                splices = draft.layout.remove_lines(statement.lineno, statement.lineno)
                splices += draft.below(draft.tree.body[-1], draft.text(statement))
                yield Change(splices, statement.lineno, 11, "wrong-place", "before-definition", use.id, evident=True)


def _misnamed_function(draft: Draft) -> Iterator[Change]:
    own = [node for node in draft.tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    asked = _QUOTED_NAME.findall(draft.complaint) or re.findall(r"^def (\w+)", draft.reference.program.source, re.M)
    for wanted in [name for name in asked if name not in draft.index.bound_names][-1:]:
        for definition in own:
            is_alike = fuzz.ratio(wanted.lower(), definition.name.lower()) > 70
            splices = renamed_definition(draft, definition, wanted)
            splices += draft.layout.replace(draft.index.reads_of((draft.tree, definition.name)), wanted)
            weight, evident = 8 + 3 * is_alike, is_alike or len(own) == 1
            yield Change(splices, definition.lineno, weight, "wrong-name", "function", evident=evident)


def renamed_definition(draft: Draft, definition: ast.FunctionDef | ast.ClassDef, name: str) -> Splices:
    return draft.layout.substitute(rf"\b(def|class)(\s+){definition.name}\b", rf"\1\g<2>{name}", definition.lineno)


def builtin_for_variable(draft: Draft) -> Iterator[Change]:
    """A misspelt name raises no NameError if it happens to be a builtin's, as `list` for `liste` does."""
    for use in draft.names_read:
        if use.id in BUILTINS and not draft.index.bindings_of(use) and called_name(draft.parent[use]) != use.id:
            uses = [node for node in _uses_like(draft, use) if called_name(draft.parent[node]) != use.id]
            for name in draft.variables(use):
                weight = 5 + 5 * bool(similar_names(use.id, [name]))
                yield Change(draft.layout.replace(uses, name), use.lineno, weight, "wrong-name")


def builtin_shadowed(draft: Draft) -> Iterator[Change]:
    for call in draft.nodes_on_line:
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and call.func.id in BUILTINS):
            continue
        name, bindings = call.func.id, draft.index.bindings_of(call.func)
        if bindings and not isinstance(bindings[0], ast.FunctionDef):
            uses = [one for one in _uses_like(draft, call.func) if getattr(draft.parent[one], "func", None) is not one]
            places: list[ast.expr | ast.arg] = [*uses, *(node for node in bindings if isinstance(node, ast.arg))]
            starts = [draft.layout.span(node)[0] for node in places]
            splices = tuple(splice for start in starts for splice in draft.put_at(start, start, "my_"))
            line = line_of(bindings[0])
            yield Change(splices, line, 12, "shadowed-builtin", "tried", name, evident=True, rebinds=True)


def builtin_redefined(draft: Draft) -> Iterator[Change]:
    """For a function that is named after the builtin that it means to call."""
    for function in draft.enclosing(ast.FunctionDef):
        name = function.name
        if name in BUILTINS and draft.all(ast.Call):
            own_calls = [
                call.func for call in ast.walk(function) if isinstance(call, ast.Call) and called_name(call) == name
            ]
            splices = draft.put_import("import builtins") + draft.layout.wrap(own_calls, "builtins.", "")
            yield Change(splices, function.lineno, 10, "shadowed-builtin", "function", name, evident=True)


def wrong_import(draft: Draft) -> Iterator[Change]:
    imports: list[ast.Import | ast.ImportFrom] = [*draft.enclosing(ast.Import), *draft.enclosing(ast.ImportFrom)]
    for node in imports:
        written = node.names[0].name if isinstance(node, ast.Import) else node.module or ""
        module, _, member = written.partition(".")
        if member and isinstance(node, ast.Import):
            text = f"import {module}" if module in draft.index.reads else f"from {module} import {member}"
            yield Change(draft.put(node, text), node.lineno, 10, "no-such-module", "tried", evident=True)
        used = [name for name in draft.index.reads if name in sys.stdlib_module_names]
        for meant in likely_spellings(module, [*used, *sorted(sys.stdlib_module_names)]):
            splices = draft.layout.substitute(rf"\b{module}\b", meant)
            evident = meant in used or module in draft.index.reads
            yield Change(splices, node.lineno, 8 + evident, "wrong-name", "misspelt", evident=evident)
        for alias in node.names if module in MODULE_OF.values() else ():
            for meant in likely_spellings(alias.name, [name for name in MODULE_OF if MODULE_OF[name] == module]):
                splices = draft.layout.substitute(rf"\b{alias.name}\b", meant) if alias.name not in MODULE_OF else ()
                yield Change(splices, node.lineno, 8, "wrong-name", "misspelt", evident=True)


def wrong_parameters(draft: Draft) -> Iterator[Change]:
    """For a function that takes too many arguments or too few, whether a test calls it or the program does."""
    named = re.match(r"(?:[\w<>]+\.)*(\w+)\(\) (?:missing|takes)", draft.complaint)
    if not named and (draft.complaint or draft.line):
        return
    for function in draft.all(ast.FunctionDef):
        if named and function.name != named[1]:
            continue
        given = [parameter.arg for parameter in function.args.args]
        is_method = isinstance(draft.parent[function], ast.ClassDef)
        unread = [name for name in given[is_method:] if not draft.index.reads_of((function, name))]
        known = BUILTINS.union(draft.index.imports, given, draft.variables(function.body[0]))
        lacking = [name for name in names_in(function) if name not in known and name not in draft.index.calls]
        choices = [([name for name in given if name not in unread] + lacking, 9), (lacking + given, 7)]
        choices += [([other for other in given if other != name], 6) for name in given[is_method:]]
        choices += [(["self", *given], 11)] if is_method and given[:1] != ["self"] else []
        for parameters, weight in choices:
            splices = draft.layout.substitute(r"\(.*\)", f"({', '.join(parameters)})", function.lineno)
            variant = "method-without-self" if weight == 11 else "parameters"
            yield Change(
                splices, function.lineno, weight, "wrong-arguments", variant, evident=weight == 11, rebinds=True
            )
    for call in draft.nodes_on_line:
        if isinstance(call, ast.Call) and named and called_name(call) == named[1] and not call.args:
            splices = draft.put(call, named[1])
            yield Change(splices, call.lineno, 9, "wrong-brackets", "called", named[1])
