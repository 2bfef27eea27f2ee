"""A program parsed by libcst, with ways to find its parts and the splices that change them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import TypeVar, cast

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from misstep.features.program.caching import cached_property
from misstep.features.program.edit import Splice, Splices

Node = TypeVar("Node", bound=cst.CSTNode)


class ParsedSource:
    """A program that parses and ends in a line break. Its methods return splices; it never changes."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.module = cst.parse_module(text)
        self._positions = MetadataWrapper(self.module, unsafe_skip_copy=True).resolve(PositionProvider)
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._by_type: dict[type, list[cst.CSTNode]] = defaultdict(list)
        for node in self._positions:
            self._by_type[type(node)].append(node)

    def find(self, *types: type[Node], within: cst.CSTNode | None = None) -> list[Node]:
        """The nodes of exactly these types, in reading order."""
        nodes = [cast(Node, node) for kind in types for node in self._by_type.get(kind, ())]
        return sorted((node for node in nodes if within is None or self.holds(within, node)), key=self.span)

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        """Where a node's text is, without its own parentheses, comments or line break."""
        where = self._positions[node]
        start, end = where.start, where.end
        return self._starts[start.line - 1] + start.column, self._starts[end.line - 1] + end.column

    def holds(self, outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
        (start, end), (inner_start, inner_end) = self.span(outer), self.span(inner)
        return start <= inner_start and inner_end <= end

    def code(self, node: cst.CSTNode) -> str:
        """An expression or a simple statement as written, with its parentheses."""
        return self.module.code_for_node(node)

    def rows(self, node: cst.CSTNode) -> range:
        """The numbers of a statement's lines, from 0."""
        where = self._positions[node]
        return range(where.start.line - 1, where.end.line)

    def line(self, row: int) -> str:
        return self._lines[row]

    def margin(self, node: cst.CSTNode) -> str:
        line = self.line(self.rows(node).start)
        return line.removesuffix(line.lstrip(" \t"))

    @property
    def indent(self) -> str:
        return self.module.default_indent

    @cached_property
    def statements(self) -> list[cst.BaseStatement]:
        return [statement for block in self.blocks for statement in block]

    @cached_property
    def blocks(self) -> list[list[cst.BaseStatement]]:
        """The statements of the module, then of each indented block."""
        return [list(self.module.body), *(list(block.body) for block in self.find(cst.IndentedBlock))]

    @cached_property
    def names(self) -> list[cst.Name]:
        """Every name but those of attributes and keyword arguments."""
        others = {node.attr for node in self.find(cst.Attribute)} | {node.keyword for node in self.find(cst.Arg)}
        return [name for name in self.find(cst.Name) if name not in others]

    @cached_property
    def bindings(self) -> list[cst.Name]:
        """The names that are being assigned to, looped over or taken as parameters."""
        targets: list[cst.CSTNode] = [node.target for node in self.find(cst.AssignTarget)]
        targets += [node.target for node in self.find(cst.For)]
        targets += [node.target for node in self.find(cst.CompFor)]
        targets += [node.name for node in self.find(cst.Param)]
        return [name for target in targets for name in _bound_by(target) if name.value != "self"]

    @cached_property
    def variables(self) -> list[str]:
        return list(dict.fromkeys(name.value for name in self.bindings))

    @cached_property
    def reads(self) -> list[cst.Name]:
        """The places where a variable is used."""
        return [name for name in self.names if name.value in self.variables and name not in self.bindings]

    def calls(self, *names: str, within: cst.CSTNode | None = None) -> list[cst.Call]:
        calls = self.find(cst.Call, within=within)
        return [call for call in calls if isinstance(call.func, cst.Name) and call.func.value in names]

    def replace(self, node: cst.CSTNode, text: str) -> Splices:
        return (Splice(*self.span(node), text.replace("\n", "\n" + self.margin(node))),)

    def rename(self, old: str, new: str) -> Splices:
        return tuple(Splice(*self.span(name), new) for name in self.names if name.value == old)

    def replace_rows(self, rows: range, lines: Iterable[str]) -> Splices:
        return (Splice(self._starts[rows.start], self._starts[rows.stop], "".join(line + "\n" for line in lines)),)

    def insert(self, row: int, *lines: str) -> Splices:
        return self.replace_rows(range(row, row), lines)

    def insert_before(self, statement: cst.CSTNode, text: str) -> Splices:
        return self.insert(self.rows(statement).start, *(self.margin(statement) + line for line in text.split("\n")))

    def remove(self, statement: cst.CSTNode) -> Splices:
        return self.replace_rows(self.rows(statement), [])

    def moved(self, rows: range, old: str, new: str) -> list[str]:
        """These lines with the margin `old` changed to `new`."""
        return [new + line.removeprefix(old) if line.strip() else line for line in map(self.line, rows)]

    def shift(self, statement: cst.CSTNode, margin: str) -> Splices:
        rows = self.rows(statement)
        return self.replace_rows(rows, self.moved(rows, self.margin(statement), margin))

    def rewrite(self, text: str) -> Splices:
        return (Splice(0, len(self.text), text),)


def _bound_by(target: cst.CSTNode) -> Iterator[cst.Name]:
    if isinstance(target, cst.Name):
        yield target
    elif isinstance(target, cst.Tuple | cst.List):
        for element in target.elements:
            yield from _bound_by(element.value)
