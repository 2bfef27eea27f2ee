"""Small edits that may remove an exception."""

import ast
import builtins
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from misstep.features.core.findings import Finding
from misstep.features.core.program import parse
from misstep.features.core.spelling import similar_names
from misstep.features.edits.site import Site, bound_by

_MOST_EDITS_TRIED = 40
_MODULES = frozenset({"ast", "collections", "itertools", "json", "math", "random", "re", "string", "sys"})
_FOREIGN_NAMES = {"true": "True", "false": "False", "null": "None", "raw_input": "input", "xrange": "range"}
_FOREIGN_METHODS = {"add": "append", "push": "append", "length": "__len__()", "size": "__len__", "append": "add"}
_METHODS = sorted({name for kind in (str, list, dict, set, math) for name in dir(kind)})
_BUILTINS = frozenset(dir(builtins))


class Guess(str):
    """A program edited with a made-up value. If it then prints the wrong answer, the fault may be the guess's."""


def repairs(site: Site, finding: Finding) -> Iterator[str]:
    """Edited programs that compile, likeliest first."""
    tried = {"\n".join(site.program.lines)}
    edits = _BY_EXCEPTION[finding.exception](site) if finding.exception in _BY_EXCEPTION else ()
    for source in islice(edits, _MOST_EDITS_TRIED):
        if source not in tried and parse(source).tree:
            yield source
        tried.add(source)


def _nearest(name: str, known: list[str]) -> list[str]:
    return similar_names(name, known)[:3]


def _undefined_name(site: Site) -> Iterator[str]:
    if not site.here:
        yield from _misnamed_function(site)
    for name in dict.fromkeys(n.id for n in site.read_here if n.id not in site.bound and n.id not in _BUILTINS):
        if name in _FOREIGN_NAMES:
            yield site.renamed(name, _FOREIGN_NAMES[name])
        elif name in _MODULES or name in ("sqrt", "pi", "floor", "ceil", "gcd", "literal_eval"):
            module = name if name in _MODULES else "ast" if name == "literal_eval" else "math"
            statement = f"import {module}" if module == name else f"from {module} import {name}"
            yield f"{statement}\n{site.program.source}"
        else:
            yield from (site.renamed(name, near) for near in _nearest(name, [*site.bound, *sorted(_BUILTINS)]))
            halves = [(name[:cut], name[cut:]) for cut in range(1, min(len(name), 30))]
            yield from (site.renamed(name, f"{a}*{b}") for a, b in halves if a in site.bound and b in site.bound)
            yield from (Guess(site.renamed(name, unused)) for unused in site.unused[:2])
            yield from _started(site, name)
            yield Guess(site.renamed(name, repr(name)))
    yield from _unassigned_variable(site)


def _misnamed_function(site: Site) -> Iterator[str]:
    own = [node.name for node in site.nodes if isinstance(node, ast.FunctionDef)]
    wanted = [name for name in re.findall(r"^def (\w+)", site.reference, re.MULTILINE) if name not in own]
    if own and wanted:
        yield site.substituted(rf"\b{(_nearest(wanted[-1], own) or own)[-1]}\b", wanted[-1])


def _unassigned_variable(site: Site) -> Iterator[str]:
    yield from _builtin_shadowed(site)
    yield site.substituted(r"^(\s*\w+\s*)==", r"\1=", site.line)
    names = [node.id for node in site.here if isinstance(node, ast.Name) and node.id in site.bound]
    scope = [node for function in site.enclosing(ast.FunctionDef)[:1] for node in ast.walk(function)] or site.nodes
    earlier = {bound_by(node) for node in scope if getattr(node, "lineno", site.line) < site.line}
    if names:
        yield from _started(site, min(names, key=earlier.__contains__))


def _started(site: Site, name: str) -> Iterator[str]:
    """With the variable declared global, or given a first value, at the top of its scope."""
    module = site.program.tree
    if module is None:
        return
    scope: ast.FunctionDef | ast.Module = next(iter(site.enclosing(ast.FunctionDef)), module)
    first, lines = scope.body[0].lineno - 1, site.program.lines

    def with_line(text: str) -> str:
        return "\n".join([*lines[:first], lines[first][: scope.body[0].col_offset] + text, *lines[first:]])

    outside = (node for top in module.body if not isinstance(top, ast.FunctionDef) for node in ast.walk(top))
    if scope is not module and name in map(bound_by, outside):
        yield with_line(f"global {name}")
    yield from (Guess(with_line(f"{name} = {value}")) for value in ("0", "[]", "1", "''"))


def _wrong_type(site: Site) -> Iterator[str]:
    called = {n.func.id for n in site.here if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
    yield from _builtin_shadowed(site)
    yield from _other_parameters(site)
    for assignment in site.sources_of(site.read_here):
        text = site.text(assignment.value)
        if re.fullmatch(r"input\(.*\)\.split\(.*\)|\w+\.split\(.*\)", text):
            yield site.replaced((assignment.value, "list(map(int, {}))"))
        elif re.fullmatch(r"input\(.*\)", text):
            yield from (site.replaced((assignment.value, f"{kind}({{}})")) for kind in ("int", "float", "eval"))
        elif text.startswith(("map(", "filter(", "zip(", "reversed(")):
            yield site.replaced((assignment.value, "list({})"))
        elif re.search("(?<!/)/(?!/)", text):
            yield site.substituted("(?<!/)/(?!/)", "//", assignment.lineno)
    yield from _kept_none(site)
    yield from _read_like_reference(site)
    yield site.substituted(r"\brange\((\w+)\)", r"range(len(\1))", site.line)
    yield site.substituted(r"\bin (len\(\w+\)|\w+)(?=\s*[:\])])", r"in range(\1)", site.line)
    yield site.substituted("(?<!/)/(?!/)", "//", site.line)
    yield site.substituted(r"\.join\((\w+)\)", r".join(map(str, \1))", site.line)
    yield site.substituted(r"(\.append|\b(?:len|range|print|int|str|input|sum|max|min))\[(.*?)\]", r"\1(\2)", site.line)
    for name in sorted(called & {bound_by(n) for n in site.nodes if isinstance(n, ast.Name | ast.arg)} - _BUILTINS):
        yield site.substituted(rf"\b{name}\(([^()]*)\)", rf"{name}[\1]", site.line)
    sums = [n for n in site.here if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Add)]
    terms = [side for n in sums for side in (n.left, n.right) if side not in sums]
    terms += [n.value for n in site.here if isinstance(n, ast.AugAssign)]
    builds_text = any(isinstance(n, ast.AugAssign) or isinstance(getattr(n, "value", None), str) for n in site.here)
    for kind in ("str", "int") if builds_text else ("int",):
        yield site.replaced(*((term, f"{kind}({{}})") for term in terms))
    yield from (site.replaced((name, "int({})")) for name in site.read_here if name.id not in called)
    yield from _other_variable(site)


def _kept_none(site: Site) -> Iterator[str]:
    yield site.substituted(r"\w+\s*=\s*(\w+\.(?:append|sort|reverse|extend|remove|insert)\()", r"\1")


def _wrong_attribute(site: Site) -> Iterator[str]:
    yield from _kept_none(site)
    for node in site.here:
        if isinstance(node, ast.Attribute):
            near = [] if node.attr in _METHODS else _nearest(node.attr, _METHODS)
            for name in [*near, *filter(None, [_FOREIGN_METHODS.get(node.attr)])]:
                yield site.replaced((node, f"{site.text(node.value)}.{name}"))
    yield site.substituted(r"\.(split|strip|lower|upper)(?![\w(])", r".\1()")
    yield from _read_like_reference(site)
    yield from _other_variable(site)


def _index_too_far(site: Site) -> Iterator[str]:
    for loop in site.enclosing(ast.For, ast.While):
        yield site.substituted("<=", "<", loop.lineno)
        if isinstance(loop, ast.For) and isinstance(loop.iter, ast.Call) and loop.iter.args:
            yield site.replaced((loop.iter.args[min(len(loop.iter.args) - 1, 1)], "{} - 1"))
    yield site.substituted(r"(\w+)\[\w+\]\s*=(?!=)([^#]*)", r"\1.append(\2)", site.line)
    indexes = [n.slice for n in site.here if isinstance(n, ast.Subscript) and not isinstance(n.slice, ast.Slice)]
    yield from (site.replaced((index, "{} - 1")) for index in indexes)
    yield from _read_like_reference(site)


def _missing_key(site: Site) -> Iterator[str]:
    yield site.substituted(r"(\w+)\[([^\]]+)\]\s*\+=", r"\1[\2] = \1.get(\2, 0) +", site.line)
    lookups = [n for n in site.here if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Load)]
    for default in ("0", "[]"):
        yield site.replaced(
            *((n, f"{site.text(n.value)}.setdefault({site.text(n.slice)}, {default})") for n in lookups)
        )


def _unreadable_value(site: Site) -> Iterator[str]:
    yield from _without_unused_reads(site)
    for name in site.unused[:3]:
        yield site.substituted(rf",\s*{name}\s*=(?:\s*map\((\w+),)?.*", r" = \1(input())", site.line)
    yield from _read_like_reference(site)
    for separator in ("','", ""):
        yield site.substituted(r"""\.split\((?:"[^"]*"|'[^']*')?\)""", f".split({separator})")
    for kind in ("float", "eval", "str"):
        yield site.substituted(r"\bint\b", kind, site.line)


def _needless_eval(site: Site) -> Iterator[str]:
    yield site.substituted(r"\beval\(", "str(", site.line)
    yield site.substituted(r"\beval\((input\([^()]*\))\)", r"\1.split()", site.line)
    yield from _read_like_reference(site)


def _extra_read(site: Site) -> Iterator[str]:
    yield from _without_unused_reads(site)
    # A function exercise is given its arguments, and has no input to read.
    if not re.search(r"\binput\(|stdin", site.reference):
        yield site.substituted(r"^(\s*)\S.*\binput\(.*|^print\(.*", r"\1pass")
    yield from _read_like_reference(site)


def _without_unused_reads(site: Site) -> Iterator[str]:
    for number, text in enumerate(site.program.lines, 1):
        read = re.fullmatch(r"(\s*)(?:(\w+)\s*=\s*)?(?:\w+\()*input\(.*", text)
        repeated = site.program.lines[number : number + 1] == [text]
        if read and (read[2] is None or read[2] in site.unused or repeated):
            yield site.substituted(r"\S.*", "pass", number)


def _read_like_reference(site: Site) -> Iterator[str]:
    """The student's nth line of input, converted as the reference converts its own."""
    reference = parse(site.reference).tree
    theirs = _reads(ast.walk(reference)) if reference else []
    for own, other in zip(_reads(site.nodes), theirs, strict=False):
        if own.lineno == site.line or own in site.sources_of(site.read_here):
            yield site.replaced((own.value, ast.unparse(other.value)))


def _reads(nodes: Iterable[ast.AST]) -> list[ast.Assign]:
    assignments = sorted((node for node in nodes if isinstance(node, ast.Assign)), key=lambda node: node.lineno)
    return [a for a in assignments if any(getattr(node, "id", None) == "input" for node in ast.walk(a.value))]


def _other_variable(site: Site) -> Iterator[str]:
    """One variable written for another, where it is indexed or its method is called."""
    bases = (node.value for node in site.nodes if isinstance(node, ast.Attribute | ast.Subscript))
    variables = [base for base in bases if isinstance(base, ast.Name) and base.id in site.bound]
    owners, others = [v for v in variables if v.lineno == site.line], dict.fromkeys(v.id for v in variables)
    yield from (Guess(site.replaced((owner, other))) for owner in owners for other in others)


def _other_parameters(site: Site) -> Iterator[str]:
    """A test's call failed, so the function may take too many arguments or too few."""
    for function in () if site.here else (node for node in site.nodes if isinstance(node, ast.FunctionDef)):
        given = [parameter.arg for parameter in function.args.args]
        read = dict.fromkeys(node.id for node in ast.walk(function) if isinstance(node, ast.Name))
        lacking = [name for name in read if name not in site.bound and name not in _BUILTINS]
        for parameters in ([name for name in given if name not in site.unused] + lacking, lacking + given):
            yield site.substituted(r"\(.*\)", f"({', '.join(parameters)})", function.lineno)


def _builtin_shadowed(site: Site) -> Iterator[str]:
    for name in sorted({node.id for node in site.read_here} & _BUILTINS & set(site.bound)):
        yield site.substituted(rf"(?<![\w.]){name}\b(?!\s*\()", f"{name}_")


def _builtin_redefined(site: Site) -> Iterator[str]:
    """A function named after the builtin that it calls."""
    for function in site.enclosing(ast.FunctionDef):
        if function.name in _BUILTINS:
            callees = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
            calls = (callee for callee in callees if site.text(callee) == function.name)
            yield f"{function.name}_ = {function.name}\n{site.replaced(*((call, '{}_') for call in calls))}"


def _misspelt_module(site: Site) -> Iterator[str]:
    for name in re.findall(r"\w+", "".join(site.program.lines[site.line - 1 : site.line]))[1:2]:
        yield from (site.substituted(rf"\b{name}\b", near) for near in _nearest(name, sorted(sys.stdlib_module_names)))


_BY_EXCEPTION: dict[str, Callable[[Site], Iterator[str]]] = {
    "NameError": _undefined_name,
    "UnboundLocalError": _unassigned_variable,
    "TypeError": _wrong_type,
    "AttributeError": _wrong_attribute,
    "IndexError": _index_too_far,
    "KeyError": _missing_key,
    "ValueError": _unreadable_value,
    "EOFError": _extra_read,
    "SyntaxError": _needless_eval,
    "RecursionError": _builtin_redefined,
    "ModuleNotFoundError": _misspelt_module,
}
