"""Rewrite rules such as `int($x) => $x`, matched against libcst's tree whatever the spacing and quotes.

The left side is an expression or a simple statement. `$name...` matches a name, `$num...` an integer, `$text...` a
string, and any other hole any expression. The right side is text, which need not parse; `|` separates alternatives.
"""

import dataclasses
import re
from collections.abc import Iterator
from functools import cache

import libcst as cst

from misstep.features.program.edit import Splices
from misstep.pipelines.corpus.starter.source import ParsedSource

_HOLE = "hole_"
_HOLE_TYPES = {"name": cst.Name, "num": cst.Integer, "text": cst.SimpleString}
_LAYOUT_FIELD = re.compile(r"whitespace.*|[lr](par|bracket|brace)|comma|dot|equal|.*colon")


class Rule:
    def __init__(self, rule: str) -> None:
        pattern, replacements = rule.split(" => ")
        line = cst.parse_statement(pattern.replace("$", _HOLE))
        statement = cst.ensure_type(line, cst.SimpleStatementLine).body[0]
        self._pattern: cst.CSTNode = statement.value if isinstance(statement, cst.Expr) else statement
        self._replacements = replacements.split(" | ")

    def rewrites(self, source: ParsedSource) -> Iterator[Splices]:
        """Each replacement at each place where the pattern matches."""
        for node in source.find(type(self._pattern)):
            holes: dict[str, cst.CSTNode] = {}
            if _matches(self._pattern, node, holes):
                for replacement in self._replacements:
                    yield source.replace(node, _filled(replacement, holes, source))


def _filled(replacement: str, holes: dict[str, cst.CSTNode], source: ParsedSource) -> str:
    return re.sub(r"\$(\w+)", lambda hole: source.code(holes[hole[1]]), replacement.replace("\t", source.indent))


def _matches(pattern: object, node: object, holes: dict[str, cst.CSTNode]) -> bool:
    if isinstance(pattern, cst.Name) and pattern.value.startswith(_HOLE):
        hole = pattern.value.removeprefix(_HOLE)
        if not isinstance(node, _HOLE_TYPES.get(hole.rstrip("0123456789"), cst.BaseExpression)):
            return False
        assert isinstance(node, cst.CSTNode)
        first = holes.setdefault(hole, node)
        return first is node or _matches(first, node, {})  # a hole used twice must match the same code
    if isinstance(pattern, list | tuple) and isinstance(node, list | tuple):
        return len(pattern) == len(node) and all(_matches(p, n, holes) for p, n in zip(pattern, node, strict=True))
    if isinstance(pattern, cst.SimpleString) and isinstance(node, cst.SimpleString):
        return pattern.raw_value == node.raw_value
    if isinstance(pattern, cst.CSTNode) and type(pattern) is type(node):
        return all(_matches(getattr(pattern, name), getattr(node, name), holes) for name in _fields(type(pattern)))
    return pattern == node


@cache
def _fields(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(kind) if not _LAYOUT_FIELD.fullmatch(field.name))
