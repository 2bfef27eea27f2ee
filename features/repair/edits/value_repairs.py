"""Repairs for values of the wrong type, and for methods, indexes and keys that are not there."""

import ast
import math
import re
from collections.abc import Iterator

from misstep.features.program.edit import Edit, Splice, Splices
from misstep.features.program.nodes import called_name, name_bound_by
from misstep.features.repair.edits import input_repairs, name_repairs
from misstep.features.repair.edits.site import FailureSite

_FOREIGN_METHODS = {"add": "append", "push": "append", "length": "__len__()", "size": "__len__", "append": "add"}
_METHODS = sorted({name for kind in (str, list, dict, set, math) for name in dir(kind)})
_TRUE_DIVISION = "(?<!/)/(?!/)"
_LINE_REWRITES = (
    (r"\brange\((\w+)\)", r"range(len(\1))", "count up to the length"),
    (r"\bin (len\(\w+\)|\w+)(?=\s*[:\])])", r"in range(\1)", "loop over a range"),
    (_TRUE_DIVISION, "//", "divide with `//`"),
    (r"\.join\((\w+)\)", r".join(map(str, \1))", "convert the items to text"),
    (r"(\.append|\b(?:len|range|print|int|str|input|sum|max|min))\[(.*?)\]", r"\1(\2)", "call with round brackets"),
)


def wrong_type(site: FailureSite) -> Iterator[Edit]:
    called = set(map(called_name, site.nodes_on_line))
    yield from name_repairs.builtin_shadowed(site)
    yield from name_repairs.wrong_parameters(site)
    for assignment in site.assignments_read:
        yield from _converted_when_assigned(site, assignment)
    yield _none_not_assigned(site)
    yield from input_repairs.read_like_reference(site)
    for pattern, replacement, why in _LINE_REWRITES:
        yield site.substitute_on_line(pattern, replacement, why)
    variables = {name_bound_by(node) for node in site.nodes if isinstance(node, ast.Name | ast.arg)}
    for name in sorted((called & variables) - name_repairs.BUILTINS):
        yield site.substitute_on_line(rf"\b{name}\(([^()]*)\)", rf"{name}[\1]", "index with square brackets")
    yield from _terms_converted(site)
    for variable in site.names_read:
        if variable.id not in called:
            yield _converted(site, [variable], "int")
    yield from name_repairs.other_variable(site)


def _converted(site: FailureSite, values: list[ast.expr], function: str) -> Edit:
    return Edit(site.layout.wrap(values, f"{function}(", ")"), f"convert with `{function}`")


def _converted_when_assigned(site: FailureSite, assignment: ast.Assign) -> Iterator[Edit]:
    value = assignment.value
    text = site.layout.text(value)
    if re.fullmatch(r"input\(.*\)\.split\(.*\)|\w+\.split\(.*\)", text):
        yield Edit(site.layout.wrap([value], "list(map(int, ", "))"), "convert each piece with `int`")
    elif re.fullmatch(r"input\(.*\)", text):
        yield from (_converted(site, [value], function) for function in ("int", "float", "eval"))
    elif text.startswith(("map(", "filter(", "zip(", "reversed(")):
        yield _converted(site, [value], "list")
    elif re.search(_TRUE_DIVISION, text):
        yield Edit(site.layout.substitute(_TRUE_DIVISION, "//", assignment.lineno), "divide with `//`")


def _terms_converted(site: FailureSite) -> Iterator[Edit]:
    """Converts everything that the line adds up to one type."""
    sums = [node for node in site.nodes_on_line if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)]
    updates = [node for node in site.nodes_on_line if isinstance(node, ast.AugAssign)]
    terms = [side for node in sums for side in (node.left, node.right) if side not in sums]
    terms += [update.value for update in updates]
    has_text = any(isinstance(node, ast.Constant) and isinstance(node.value, str) for node in site.nodes_on_line)
    if updates or has_text:
        yield _converted(site, terms, "str")
    yield _converted(site, terms, "int")


def _none_not_assigned(site: FailureSite) -> Edit:
    pattern = r"\w+\s*=\s*(\w+\.(?:append|sort|reverse|extend|remove|insert)\()"
    return site.substitute_everywhere(pattern, r"\1", "do not assign the result of a method that returns None")


def wrong_attribute(site: FailureSite) -> Iterator[Edit]:
    yield _none_not_assigned(site)
    for node in site.nodes_on_line:
        if isinstance(node, ast.Attribute) and node.lineno == node.end_lineno:
            names = [] if node.attr in _METHODS else name_repairs.likely_spellings(node.attr, _METHODS)
            if node.attr in _FOREIGN_METHODS:
                names.append(_FOREIGN_METHODS[node.attr])
            _, end = site.layout.span(node)
            for name in names:
                yield Edit((Splice(end - len(node.attr), end, name),), f"write `{name}` for `{node.attr}`")
    yield site.substitute_everywhere(r"\.(split|strip|lower|upper)(?![\w(])", r".\1()", "call the method")
    yield from input_repairs.read_like_reference(site)
    yield from name_repairs.other_variable(site)


def index_too_far(site: FailureSite) -> Iterator[Edit]:
    for loop in site.enclosing(ast.For, ast.While):
        yield Edit(site.layout.substitute("<=", "<", loop.lineno), "stop the loop one sooner")
        if isinstance(loop, ast.For) and isinstance(loop.iter, ast.Call) and loop.iter.args:
            arguments = loop.iter.args
            stop = arguments[1] if len(arguments) > 1 else arguments[0]
            yield Edit(site.layout.wrap([stop], "", " - 1"), "stop the loop one sooner")
    yield site.substitute_on_line(r"(\w+)\[\w+\]\s*=(?!=)([^#]*)", r"\1.append(\2)", "append the item")
    for node in site.nodes_on_line:
        if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
            yield Edit(site.layout.wrap([node.slice], "", " - 1"), "count from 0")
    yield from input_repairs.read_like_reference(site)


def missing_key(site: FailureSite) -> Iterator[Edit]:
    yield site.substitute_on_line(r"(\w+)\[([^\]]+)\]\s*\+=", r"\1[\2] = \1.get(\2, 0) +", "start a new key at 0")
    lookups = [node for node in site.nodes_on_line if isinstance(node, ast.Subscript) and type(node.ctx) is ast.Load]
    for default in ("0", "[]"):
        splices = tuple(splice for lookup in lookups for splice in _with_default(site, lookup, default))
        yield Edit(splices, f"start a new key at {default}")


def _with_default(site: FailureSite, lookup: ast.Subscript, default: str) -> Splices:
    """Replaces only the brackets, since one lookup may be inside another."""
    _, end = site.layout.span(lookup)
    opening = site.program.source.find("[", site.layout.span(lookup.value)[1], end)
    if opening < 0 or lookup.lineno != lookup.end_lineno:  # positions inside an f-string can be wrong
        return ()
    return Splice(opening, opening + 1, ".setdefault("), Splice(end - 1, end, f", {default})")
