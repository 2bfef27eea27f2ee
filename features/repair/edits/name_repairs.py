"""Repairs for names that are misspelt, never set, not imported, or that hide a builtin."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from misstep.features.program.edit import Edit
from misstep.features.program.nodes import called_name, name_bound_by, names_bound_in, names_in
from misstep.features.program.spelling import similar_names
from misstep.features.repair.edits.site import FailureSite

BUILTINS = frozenset(dir(builtins))
_MODULES = ("ast", "collections", "itertools", "json", "math", "random", "re", "string", "sys")
_IMPORTS = {
    **{module: f"import {module}" for module in _MODULES},
    **{name: f"from math import {name}" for name in ("sqrt", "pi", "floor", "ceil", "gcd")},
    "literal_eval": "from ast import literal_eval",
}
_FOREIGN_NAMES = {"true": "True", "false": "False", "null": "None", "raw_input": "input", "xrange": "range"}
_FIRST_VALUES = ("0", "[]", "1", "''")
_MOST_SPELLINGS = 3
_MOST_UNUSED_NAMES = 2
_LONGEST_FACTOR = 29  # characters


def likely_spellings(name: str, known: Sequence[str]) -> list[str]:
    """The names worth trying in place of this one.

    Short names that differ by a letter, such as `i` and `j`, are too doubtful to suggest to a student. They are worth
    trying here, because a repair is kept only if the error goes.
    """
    one_letter_off = [other for other in known if OSA.distance(name, other, processor=str.lower) == 1]
    return list(dict.fromkeys([*similar_names(name, known), *one_letter_off]))[:_MOST_SPELLINGS]


def undefined_name(site: FailureSite) -> Iterator[Edit]:
    if not site.nodes_on_line:
        yield from _misnamed_function(site)
    for name in dict.fromkeys(node.id for node in site.names_read):
        if name in site.bound_names or name in BUILTINS:
            continue
        if name in _FOREIGN_NAMES:
            yield _rename(site, name, _FOREIGN_NAMES[name])
        elif name in _IMPORTS:
            yield Edit(site.layout.insert_line(1, _IMPORTS[name]), f"import `{name}`")
        else:
            yield from _unknown_name(site, name)
    yield from unassigned_variable(site)


def _unknown_name(site: FailureSite, name: str) -> Iterator[Edit]:
    for spelling in likely_spellings(name, [*site.bound_names, *sorted(BUILTINS)]):
        yield _rename(site, name, spelling)
    for cut in range(1, min(len(name), _LONGEST_FACTOR + 1)):  # `ab` for `a*b`, as in algebra
        left, right = name[:cut], name[cut:]
        if left in site.bound_names and right in site.bound_names:
            yield _rename(site, name, f"{left}*{right}")
    for unused in site.unused_names[:_MOST_UNUSED_NAMES]:
        yield _rename(site, name, unused, guesses=True)
    yield from _given_first_value(site, name)
    yield _rename(site, name, repr(name), guesses=True)


def _rename(site: FailureSite, old: str, new: str, guesses: bool = False) -> Edit:
    uses = [node for node in site.index.all(ast.Name) if node.id == old]
    return Edit(site.layout.replace(uses, new), f"write `{new}` for `{old}`", guesses)


def _misnamed_function(site: FailureSite) -> Iterator[Edit]:
    own = [function.name for function in site.index.all(ast.FunctionDef)]
    missing = [name for name in re.findall(r"^def (\w+)", site.reference, re.MULTILINE) if name not in own]
    if own and missing:
        wanted = missing[-1]
        candidates = likely_spellings(wanted, own) or own
        yield site.substitute_everywhere(rf"\b{candidates[-1]}\b", wanted, f"name the function `{wanted}`")


def unassigned_variable(site: FailureSite) -> Iterator[Edit]:
    yield from builtin_shadowed(site)
    yield site.substitute_on_line(r"^(\s*\w+\s*)==", r"\1=", "assign with `=`")
    names = [node.id for node in site.nodes_on_line if isinstance(node, ast.Name) and node.id in site.bound_names]
    above = (node for node in ast.walk(_scope(site)) if getattr(node, "lineno", site.line) < site.line)
    bound_above = set(map(name_bound_by, above))
    candidates = [name for name in names if name not in bound_above] or names
    if candidates:
        yield from _given_first_value(site, candidates[0])


def _scope(site: FailureSite) -> ast.FunctionDef | ast.Module:
    functions = site.enclosing(ast.FunctionDef)
    return functions[0] if functions else site.tree


def _given_first_value(site: FailureSite, name: str) -> Iterator[Edit]:
    """Declares the variable global, or gives it a first value, at the top of its scope."""
    scope = _scope(site)
    first = scope.body[0]
    margin = site.layout.before(first)
    outside_functions = (node for node in site.tree.body if not isinstance(node, ast.FunctionDef))
    if scope is not site.tree and any(name in names_bound_in(node) for node in outside_functions):
        yield Edit(site.layout.insert_line(first.lineno, f"{margin}global {name}"), f"declare `{name}` global")
    for value in _FIRST_VALUES:
        splices = site.layout.insert_line(first.lineno, f"{margin}{name} = {value}")
        yield Edit(splices, f"give `{name}` a first value", guesses=True)


def builtin_shadowed(site: FailureSite) -> Iterator[Edit]:
    read = {node.id for node in site.names_read}
    for name in sorted(read & BUILTINS & set(site.bound_names)):
        not_called = rf"(?<![\w.]){name}\b(?!\s*\()"
        yield site.substitute_everywhere(not_called, f"{name}_", f"rename the variable that hides `{name}`")


def builtin_redefined(site: FailureSite) -> Iterator[Edit]:
    """For a function that is named after the builtin that it means to call."""
    for function in site.enclosing(ast.FunctionDef):
        name = function.name
        if name in BUILTINS:
            calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
            own_calls = [call.func for call in calls if called_name(call) == name]
            splices = site.layout.insert_line(1, f"{name}_ = {name}") + site.layout.replace(own_calls, f"{name}_")
            yield Edit(splices, f"call the builtin `{name}`")


def misspelt_module(site: FailureSite) -> Iterator[Edit]:
    line = "".join(site.program.lines[site.line - 1 : site.line])
    for name in re.findall(r"\w+", line)[1:2]:  # the word after `import` or `from`
        for module in likely_spellings(name, sorted(sys.stdlib_module_names)):
            yield site.substitute_everywhere(rf"\b{name}\b", module, f"write `{module}` for `{name}`")


def wrong_parameters(site: FailureSite) -> Iterator[Edit]:
    """When it is a test's call that fails, the function may take too many arguments or too few."""
    if site.nodes_on_line:
        return
    for function in site.index.all(ast.FunctionDef):
        given = [parameter.arg for parameter in function.args.args]
        used = [name for name in given if name not in site.unused_names]
        lacking = [name for name in names_in(function) if name not in site.bound_names and name not in BUILTINS]
        for parameters in (used + lacking, lacking + given):
            splices = site.layout.substitute(r"\(.*\)", f"({', '.join(parameters)})", function.lineno)
            yield Edit(splices, f"change the parameters of `{function.name}`")


def other_variable(site: FailureSite) -> Iterator[Edit]:
    """For one variable written in place of another, where it is indexed or its method is called."""
    bases = (node.value for node in site.nodes if isinstance(node, ast.Attribute | ast.Subscript))
    variables = [base for base in bases if isinstance(base, ast.Name) and base.id in site.bound_names]
    names = dict.fromkeys(variable.id for variable in variables)
    for variable in variables:
        if variable.lineno == site.line:
            for name in names:
                yield Edit(site.layout.replace([variable], name), f"write `{name}` for `{variable.id}`", guesses=True)
