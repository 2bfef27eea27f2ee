"""Numbers a tree's nodes, so that a check can search any part of it without walking that part again."""

import ast
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import wraps
from typing import Any, Self, TypeVar, cast

from misstep.features.program.caching import cached_property
from misstep.features.program.index import Node, TreeIndex
from misstep.features.program.nodes import COMPREHENSIONS

CachedFunction = TypeVar("CachedFunction", bound=Callable[..., object])


def cached_per_snippet(function: CachedFunction) -> CachedFunction:
    """Cache a function's results on the snippet that is its first argument, so that they are freed with it."""

    @wraps(function)
    def cached(outline: "Outline", *arguments: object) -> object:
        cache = outline.cache[function]
        if arguments not in cache:
            cache[arguments] = function(outline, *arguments)
        return cache[arguments]

    return cast(CachedFunction, cached)


def any_within(positions: Sequence[int], extent: range) -> bool:
    """`positions` are in rising order."""
    return bisect_left(positions, extent.start) < bisect_left(positions, extent.stop)


class Outline:
    """Nodes are numbered depth first, so a node and all that it holds are one range of positions, its `extent`."""

    def __init__(self, index: TreeIndex) -> None:
        self.index, self.tree, self.parent, self.place = index, index.tree, index.parent, index.place
        self.cache: defaultdict[object, dict[object, Any]] = defaultdict(dict)
        self._walk_order = {node: rank for rank, node in enumerate([self.tree, *self.parent])}
        size = dict.fromkeys(self._walk_order, 1)
        for node, parent in reversed(self.parent.items()):
            size[parent] += size[node]
        self._extent: dict[ast.AST, range] = {self.tree: range(size[self.tree])}
        next_child_at: dict[ast.AST, int] = {self.tree: 1}
        for node, parent in self.parent.items():
            start = next_child_at[parent]
            self._extent[node] = range(start, start + size[node])
            next_child_at[parent], next_child_at[node] = start + size[node], start + 1
        self._in_order = sorted(self._extent, key=lambda node: self._extent[node].start)
        self._positions: defaultdict[type, list[int]] = defaultdict(list)
        for position, node in enumerate(self._in_order):
            self._positions[type(node)].append(position)

    def scope(self, node: ast.AST) -> ast.AST:
        return self.index.scope(node)

    def extent(self, node: ast.AST) -> range:
        return self._extent[node]

    def positions(self, nodes: Iterable[ast.AST]) -> list[int]:
        return sorted(self._extent[node].start for node in nodes)

    def find(self, within: ast.AST | Sequence[ast.AST], kind: type[Node] | tuple[type[Node], ...]) -> list[Node]:
        """The nodes of exactly these types, in the order of `ast.walk`."""
        if not isinstance(within, ast.AST):
            return [node for part in within for node in self.find(part, kind)]
        extent, found = self._extent[within], []
        for one in kind if isinstance(kind, tuple) else (kind,):
            positions = self._positions[one]
            found += positions[bisect_left(positions, extent.start) : bisect_left(positions, extent.stop)]
        nodes = map(self._in_order.__getitem__, found)
        return cast(list[Node], sorted(nodes, key=self._walk_order.__getitem__))

    def has(self, within: ast.AST | Sequence[ast.AST], *kinds: type[ast.AST]) -> bool:
        """Whether a node, or a run of neighbours, holds a node of any of these types."""
        parts = [within] if isinstance(within, ast.AST) else within
        extent = range(self._extent[parts[0]].start, self._extent[parts[-1]].stop) if parts else range(0)
        return any(any_within(self._positions[kind], extent) for kind in kinds)

    def names_in(self, *nodes: ast.AST) -> set[str]:
        return {name.id for name in self.find(nodes, ast.Name)}

    @cached_per_snippet
    def texts_in(self, node: ast.AST) -> str:
        """The literal text in an expression, in order."""
        constants = sorted(self.find(node, ast.Constant), key=lambda one: (one.lineno, one.col_offset))
        return " ".join(one.value for one in constants if isinstance(one.value, str))

    def root(self, node: ast.AST) -> str:
        """The variable at the start of `a.b[c].d()`."""
        return self._roots.get(node, "")

    @cached_property
    def _roots(self) -> dict[ast.AST, str]:
        roots: dict[ast.AST, str] = {name: name.id for name in self.index.all(ast.Name)}
        for node in reversed(self._in_order):
            if isinstance(node, (ast.Attribute, ast.Subscript, ast.Call)):
                roots[node] = roots.get(node.func if isinstance(node, ast.Call) else node.value, "")
        return roots

    def is_in(self, node: ast.AST, field: str) -> bool:
        """Whether a node is directly in this list of its parent's, such as "body"."""
        return node in self.place and self.place[node][0] is getattr(self.parent[node], field, None)

    def nearest(self, node: ast.AST, test: Callable[[Self, Any], object]) -> ast.AST | None:
        """The node itself or its nearest ancestor that passes a test, within its own scope."""
        cache, climbed = self.cache[Outline.nearest, test], []
        while node not in cache:
            climbed.append(node)
            if test(self, node):
                cache[node] = node
            elif self.parent[node] is self.scope(node):
                cache[node] = None
            else:
                node = self.parent[node]
        cache.update(dict.fromkeys(climbed, cache[node]))
        return cast(ast.AST | None, cache[node])

    def statement(self, node: ast.AST) -> ast.AST | None:
        """The statement that holds a node, or None within a lambda or a signature."""
        return self.nearest(node, _is_statement)

    def in_try(self, node: ast.AST) -> bool:
        return self.nearest(node, _is_tried) is not None

    def loops(self, node: ast.AST) -> Iterator[ast.AST]:
        """The loops and comprehensions that repeat a node, nearest first."""
        while repeated := self.nearest(node, _is_repeated):
            node = self.parent[repeated]
            node = self.parent[node] if isinstance(node, ast.comprehension) else node
            yield node

    def following(self, statement: ast.AST) -> ast.stmt | None:
        """The next statement in the same block."""
        if not isinstance(statement, ast.stmt):
            return None
        block, index = self.place[statement]
        return block[index + 1] if index + 1 < len(block) else None

    def extent_after(self, statement: ast.AST) -> range:
        """The rest of the statement's block."""
        return range(self._extent[statement].stop, self._extent[self.place[statement][0][-1]].stop)

    def is_followed_by(self, statement: ast.AST, test: Callable[..., object], *arguments: object) -> bool:
        """Whether a later statement of the same block passes `test(self, that statement, *arguments)`."""
        block, index = self.place[statement]
        return index < self._last_to_pass(block[0], test, *arguments)

    @cached_per_snippet
    def _last_to_pass(self, first: ast.stmt, test: Callable[..., object], *arguments: object) -> int:
        return max((i for i, one in enumerate(self.place[first][0]) if test(self, one, *arguments)), default=0)


def is_a(_: Outline, node: ast.AST, *kinds: type[ast.AST]) -> bool:
    return isinstance(node, kinds)


def is_in_branch(outline: Outline, node: ast.AST) -> bool:
    return isinstance(node, ast.stmt) and isinstance(outline.parent[node], ast.If)


def _is_statement(_: Outline, node: ast.AST) -> bool:
    return isinstance(node, ast.stmt)


def _is_tried(outline: Outline, node: ast.AST) -> object:
    return isinstance(parent := outline.parent[node], ast.Try) and parent.handlers and outline.is_in(node, "body")


def _is_repeated(outline: Outline, node: ast.AST) -> bool:
    parent = outline.parent[node]
    if isinstance(parent, ast.comprehension):
        return node is not parent.iter or outline.place[parent][1] > 0  # the first iterable is evaluated once
    if isinstance(parent, COMPREHENSIONS):
        return not isinstance(node, ast.comprehension)
    is_loop = isinstance(parent, (ast.For, ast.AsyncFor, ast.While))
    return is_loop and (outline.is_in(node, "body") or node is getattr(parent, "test", None))
