"""Which values an expression builds into text, and whether a web request can reach them."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable

from misstep.features.defects.outline import cached_per_snippet
from misstep.features.defects.snippet import Snippet
from misstep.features.program.index import Variable
from misstep.features.program.nodes import last_name, method

_ESCAPES = re.compile("escape|quote|secure_filename|basename|^int$|^len$|clean|saniti[sz]e|safe_join")
_REQUEST_FIELDS = ("args", "form", "values", "GET", "POST", "json", "cookies", "files")


@cached_per_snippet
def inserted_values(snippet: Snippet, node: ast.expr) -> list[ast.expr]:
    """The values, neither constant nor escaped, that an expression builds into text."""
    inserted, waiting = [], _pieces(node)[::-1]
    while waiting:
        if isinstance(part := waiting.pop(), ast.BinOp | ast.JoinedStr):
            waiting += reversed(_pieces(part))
        elif not isinstance(part, ast.Constant) and not _ESCAPES.search(last_name(snippet.value(part))):
            inserted.append(part)
    return inserted


def _pieces(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.JoinedStr(values=values):
            return [value.value for value in values if isinstance(value, ast.FormattedValue)]
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            return [left, right]
        case ast.BinOp(op=ast.Mod(), right=right):
            return right.elts if isinstance(right, ast.Tuple) else [right]
        case ast.Call() if method(node) == "format":
            return [*node.args, *(one.value for one in node.keywords)]
    return []


def from_request(snippet: Snippet, node: ast.expr) -> bool:
    return (
        snippet.source_has("req")
        and _comes_from(snippet, node, _reads_request)
        and not _comes_from(snippet, node, _escapes)
    )


def _reads_request(snippet: Snippet, node: ast.expr) -> bool:
    return any(
        one.attr in _REQUEST_FIELDS and snippet.root(one) in ("request", "req")
        for one in snippet.find(node, ast.Attribute)
    )


def _escapes(snippet: Snippet, node: ast.expr) -> bool:
    return any(_ESCAPES.search(last_name(call)) for call in snippet.find(node, ast.Call))


def _comes_from(snippet: Snippet, node: ast.expr, test: Callable[[Snippet, ast.expr], bool]) -> bool:
    """Whether an expression passes a test, or any that its variables were assigned, however indirectly."""
    return test(snippet, node) or any(
        snippet.index.variable(name) in _derived(snippet, test) for name in snippet.find(node, ast.Name)
    )


@cached_per_snippet
def _derived(snippet: Snippet, test: Callable[[Snippet, ast.expr], bool]) -> set[Variable]:
    readers: defaultdict[Variable, list[list[ast.expr]]] = defaultdict(list)
    waiting: list[ast.expr] = []
    statements: list[ast.Assign | ast.AnnAssign] = snippet.index.all(ast.Assign, ast.AnnAssign)
    for statement in statements:
        if statement.value:
            targets: list[ast.expr] = [*statement.targets] if isinstance(statement, ast.Assign) else [statement.target]
            waiting += targets if test(snippet, statement.value) else []
            for name in snippet.find(statement.value, ast.Name):
                readers[snippet.index.variable(name)].append(targets)
    derived = set()
    while waiting:
        if isinstance(target := waiting.pop(), ast.Name):
            derived.add(snippet.index.variable(target))
            for targets in readers.pop(snippet.index.variable(target), ()):
                waiting += targets
                targets.clear()  # its other variables need not bring them again
    return derived
