"""Names that nothing defines. A fragment may take them from code that is not shown, so each check needs a sign that
this one does not."""

import ast
import builtins
import re
from collections import defaultdict

from misstep.features.causes.name_advice import COMMON_MODULES, MODULE_OF
from misstep.features.defects.checks import Checks
from misstep.features.defects.outline import cached_per_snippet
from misstep.features.defects.snippet import Snippet
from misstep.features.flow.names import BUILTINS
from misstep.features.program.nodes import FUNCTIONS, last_name, line_of
from misstep.features.program.spelling import similar_names

check = Checks()

_FOREIGN_SPELLINGS = {"true": "True", "false": "False", "null": "None", "none": "None", "Print": "print"}
_LONGEST_SPELT = 80
_NAME_OF_A_LOCAL = re.compile(r"[A-Za-z]\d?")  # too short for what other code provides
_MOST_COMPARED = 50
_METHODS_OF_DATA = frozenset(
    {"append", "extend", "items", "keys", "lower", "sort", "split", "strip", "upper", "values"}
)
_USES_OF_DATA = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.BoolOp, ast.Subscript, ast.Slice, ast.FormattedValue)
_TAKE_DATA = frozenset({"abs", "float", "int", "len", "max", "min", "print", "range", "round", "str", "sum"})


def _is_undefined(snippet: Snippet, node: ast.Name) -> bool:
    name = node.id
    if name in BUILTINS or name in snippet.imports or "*" in snippet.imports or snippet.bindings(node):
        return False
    return name not in _declared(snippet) and not snippet.in_try(node)


@cached_per_snippet
def _declared(snippet: Snippet) -> set[str]:
    return {name for statement in snippet.index.all(ast.Global) for name in statement.names}


@cached_per_snippet
def _missing_variables(snippet: Snippet) -> set[ast.Name]:
    """The reads of undefined names that hold plain data. A helper, a class, a constant or an object is none."""
    missing = set()
    for name, reads in snippet.index.reads.items():
        is_constant_or_class = len(name) > 1 and not name[0].islower()
        if name != "_" and not is_constant_or_class and name not in COMMON_MODULES:
            undefined = [read for read in reads if _is_undefined(snippet, read)]
            if any(_is_used_as_data(snippet, read) and not _is_in_annotation(snippet, read) for read in undefined):
                missing.update(undefined)
    return missing


def _is_used_as_data(snippet: Snippet, node: ast.Name) -> bool:
    match parent := snippet.parent[node]:
        case ast.Attribute(attr=attribute):
            return attribute in _METHODS_OF_DATA
        case ast.Call(func=function) if function is not node:
            is_own = isinstance(function, ast.Name) and bool(snippet.bindings(function))
            return is_own or snippet.name(parent) in _TAKE_DATA or snippet.name(parent).startswith("math.")
        case ast.For() | ast.comprehension() | ast.Return() | ast.Assign() | ast.AugAssign():
            return True
    return isinstance(parent, _USES_OF_DATA)


def _is_in_annotation(snippet: Snippet, node: ast.Name) -> bool:
    return snippet.nearest(node, _is_annotation) is not None


def _is_annotation(snippet: Snippet, node: ast.AST) -> bool:
    parent = snippet.parent[node]
    return node is getattr(parent, "annotation", None) or node is getattr(parent, "returns", None)


@check(ast.Name, "misspelt-name", "unquoted", exception="NameError")
def _misspelt_name(snippet: Snippet, node: ast.Name) -> object:
    return _slip_for_any_name(snippet, node) or _slip_for_own_variable(snippet, node)


def _slip_for_any_name(snippet: Snippet, node: ast.Name) -> str:
    name = node.id
    if len(name) < 4 or name in snippet.bound or hasattr(builtins, name):
        return ""
    if meant := _FOREIGN_SPELLINGS.get(name):
        return meant
    if len(snippet.uses(name, snippet.tree)) > 1:
        return ""
    alike = {known for part in _shortened(name) for known in _known_by_part(snippet).get(part, ())}
    for known in sorted(alike, key=lambda one: (one not in snippet.bound, one)):
        if known[0] != name[0] or not similar_names(name, [known]):
            continue
        # `Item`, `items`, `item2` and `_item` are no slips for `item`; nor is a short word with one other letter.
        is_relative = len({re.sub(r"[\d_]|s$", "", one).lower() for one in (known, name)}) == 1
        is_rhyme = len(name) == len(known) < 7 and sorted(name) != sorted(known)
        if not (is_relative or is_rhyme):
            return known
    return ""


def _shortened(name: str) -> list[str]:
    """The name, and the name less each letter. Two names that are one slip apart share one of these."""
    return [name[:i] + name[i + 1 :] for i in range(len(name) + 1)] if len(name) <= _LONGEST_SPELT else []


@cached_per_snippet
def _known_by_part(snippet: Snippet) -> dict[str, list[str]]:
    known = defaultdict(list)
    for name in (*snippet.bound, "print", "input"):
        for part in _shortened(name):
            known[part].append(name)
    return known


def _slip_for_own_variable(snippet: Snippet, node: ast.Name) -> str:
    """In a function, a plural, a capital or a digit is a slip too, unless the variable is made from the name."""
    function = snippet.scope(node)
    if not isinstance(function, FUNCTIONS) or node not in _missing_variables(snippet):
        return ""
    return _variable_like(snippet, function, node.id)


@cached_per_snippet
def _variable_like(snippet: Snippet, function: ast.AST, name: str) -> str:
    first_read = min(map(line_of, snippet.uses(name, function)), default=0)
    for meant in similar_names(name, snippet.index.variables_of(function)[:_MOST_COMPARED]):
        if line_of(snippet.index.bindings[function, meant][0]) < first_read:
            return meant
    return ""


@check(ast.Name, "undefined-name", exception="NameError")
def _undefined_name(snippet: Snippet, node: ast.Name) -> object:
    if node not in _missing_variables(snippet) or node.id in MODULE_OF or _misspelt_name(snippet, node):
        return False
    if _local_of_another_function(snippet, node):
        return False
    function = snippet.scope(node)
    is_meant_as_local = isinstance(function, FUNCTIONS) and (
        node.id in snippet.bound or _NAME_OF_A_LOCAL.fullmatch(node.id) or _ignores_a_parameter(snippet, function)
    )
    return (is_meant_as_local or snippet.is_script) and node.id


@cached_per_snippet
def _ignores_a_parameter(snippet: Snippet, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Then the undefined name most likely stands for it. A method or a callback may be given more than it needs."""
    if function.decorator_list or isinstance(snippet.parent[function], ast.ClassDef):
        return False
    names = [one.arg for one in function.args.args if not one.arg.startswith("_") and one.arg not in ("self", "cls")]
    return any(not snippet.is_read(name, function) for name in names)


@check(ast.Name, "missing-import", exception="NameError")
def _missing_module(snippet: Snippet, node: ast.Name) -> object:
    """A fragment may leave out its imports, but not one that it shows in another form."""
    if node.id not in COMMON_MODULES or not isinstance(snippet.parent[node], ast.Attribute):
        return False
    return _is_undefined(snippet, node) and (snippet.is_script or node.id in _modules(snippet)) and node.id


@check(ast.Name, "missing-import", "prefix", exception="NameError")
def _missing_member(snippet: Snippet, node: ast.Name) -> object:
    if node.id not in MODULE_OF or not _is_undefined(snippet, node):
        return False
    return (snippet.is_script or MODULE_OF[node.id] in _modules(snippet)) and f"{MODULE_OF[node.id]}.{node.id}"


@cached_per_snippet
def _modules(snippet: Snippet) -> set[str]:
    """The modules that it imports, or imports from."""
    return {dotted.partition(".")[0] for dotted in snippet.imports.values()}


@check(ast.Module, "undefined-name", "undefined-in-whole-program", exception="NameError")
def _undefined_in_whole_program(snippet: Snippet, tree: ast.Module) -> object:
    """One plain variable is missing from a program that calls its own functions, and so looks complete."""
    own = {one.name for one in tree.body if isinstance(one, FUNCTIONS)}
    names = snippet.index.all(ast.Name)
    missing = [one for one in names if one.id not in snippet.bound and not hasattr(builtins, one.id)]
    if len(missing) != 1 or "*" in snippet.imports or not re.fullmatch("[a-z][a-z_]*", missing[0].id):
        return False
    is_run = any(last_name(call) in own and snippet.scope(call) is tree for call in snippet.index.all(ast.Call))
    is_variable = snippet.called(parent := snippet.parent[missing[0]]) == "print" or isinstance(
        parent, ast.BinOp | ast.Return | ast.FormattedValue
    )
    return is_run and is_variable and not _undefined_name(snippet, missing[0]) and missing[0]


@check(ast.Name, "undefined-name", "local-of-another-function", exception="NameError")
def _local_of_another_function(snippet: Snippet, node: ast.Name) -> object:
    if snippet.scope(node) is not snippet.tree or node.id not in snippet.bound:
        return False
    return node in _missing_variables(snippet) and node.id in _locals(snippet) and node.id


@cached_per_snippet
def _locals(snippet: Snippet) -> set[str]:
    return {name for function in snippet.index.all(*FUNCTIONS) for name in snippet.index.variables_of(function)}
