"""The values, guards and changes of a snippet's variables. Nothing is imported or run."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, wraps
from itertools import accumulate, islice
from typing import cast

from misstep.features.defects.outline import CachedFunction, Outline, any_within, cached_per_snippet
from misstep.features.flow.analysis import setting_of, walk
from misstep.features.flow.kinds import kinds_in
from misstep.features.flow.machine import FlowFault
from misstep.features.program.caching import cached_property
from misstep.features.program.index import Variable
from misstep.features.program.nodes import COMPREHENSIONS, MUTATORS, last_line, line_of, method
from misstep.features.program.program import MEASURED_TOGETHER, Program

_MOST_HOPS = 4
_MOST_VALUES = 50
"""How many values of a parameter or a loop's variable are considered. Every use of it costs that many steps."""
_MOST_DOTS = 10


def cached_per_variable(function: CachedFunction) -> CachedFunction:
    """Like `cached_per_snippet`, for a question about an expression. Every mention of a variable shares one answer."""

    @wraps(function)
    def cached(snippet: "Snippet", node: ast.AST, *arguments: object) -> object:
        cache = snippet.cache[function]
        key = snippet.index.variable(node) if isinstance(node, ast.Name) else node, arguments
        if key not in cache:
            cache[key] = function(snippet, node, *arguments)
        return cache[key]

    return cast(CachedFunction, cached)


class Snippet(Outline):
    """A program that compiles, with the questions that checks ask about its names and values."""

    def __init__(self, program: Program) -> None:
        super().__init__(program.index)
        self.program = program
        self.imports = self.index.imports
        self.bound = frozenset(self.index.bound_names)
        self._uses = self.index.reads
        self._names: dict[ast.AST, str] = {}

    @cached_property
    def faults(self) -> list[FlowFault]:
        """What flow analysis finds."""
        return walk(self.program, setting_of("", "", None)).faults

    @cached_property
    def is_script(self) -> bool:
        """Whether it reads its input at the top level and prints, as a whole program does and a fragment does not."""
        calls = self.index.all(ast.Call)
        reads = any(self.name(call) == "input" and self.scope(call) is self.tree for call in calls)
        return reads and any(self.name(call) == "print" for call in calls)

    @cached_per_snippet
    def source_has(self, pattern: str) -> bool:
        return re.search(pattern, self.program.source) is not None

    def tested(self, node: ast.AST, *subjects: ast.AST) -> bool:
        """Whether a `try`, or a condition on any name in the subjects, may protect a node."""
        return self.in_try(node) or any(self.is_guarded(node, name) for name in self.names_in(*subjects))

    def is_guarded(self, node: ast.AST, name: str, by_loops: bool = True) -> bool:
        """Whether a name is tested on the way to a node: around it, or in a statement before it."""
        starts, stops = self._guards(by_loops).get((self.scope(node), name), ((), ()))
        position = self.extent(node).start
        begun = bisect_right(starts, position)
        return begun > 0 and position < stops[begun - 1]

    @cached_per_snippet
    def _guards(self, by_loops: bool) -> dict[Variable, tuple[list[int], list[int]]]:
        """For each name in each scope, the positions where its tests start to apply, and the furthest end so far."""
        stretches: defaultdict[Variable, list[tuple[int, int]]] = defaultdict(list)
        for test, start, stop in self._tests():
            if by_loops or not isinstance(self.parent[test], ast.While):
                for name in self.names_in(test):
                    stretches[self.scope(test), name].append((start, stop))
        guards = {}
        for variable, pairs in stretches.items():
            starts, stops = zip(*sorted(pairs), strict=True)
            guards[variable] = list(starts), list(accumulate(stops, max))
        return guards

    def _tests(self) -> Iterator[tuple[ast.expr, int, int]]:
        """Each test, with the positions between which it has been made."""
        for node in self._in_order:
            whole = self.extent(node)
            if isinstance(node, ast.If | ast.While | ast.IfExp):
                yield node.test, self.extent(node.test).stop, whole.stop
            if isinstance(node, ast.If | ast.While | ast.Assert) and self.is_in(node, "body"):
                yield node.test, whole.stop, self.extent(self.parent[node]).stop
            elif isinstance(node, ast.BoolOp):
                for value in node.values:
                    yield value, whole.start + 1, self.extent(value).start
                    yield value, self.extent(value).stop, whole.stop
            elif isinstance(node, COMPREHENSIONS):
                yield from ((test, whole.start + 1, whole.stop) for one in node.generators for test in one.ifs)

    def bindings(self, name: ast.Name) -> list[ast.AST]:
        """Where a variable gets its values."""
        return self.index.bindings_of(name)

    def uses(self, name: str, within: ast.AST) -> list[ast.Name]:
        """Where a name is read, between the first and last lines of `within`."""
        uses = self._uses.get(name, [])
        return uses if within is self.tree else uses[slice(*self._reads(name, within))]

    def is_read(self, name: str, within: ast.AST, after_line: int = 0) -> bool:
        start, stop = self._reads(name, within)
        return start < stop and self._uses[name][stop - 1].lineno > after_line

    def _reads(self, name: str, within: ast.AST) -> tuple[int, int]:
        uses = self._uses.get(name, [])
        if within is self.tree:
            return 0, len(uses)
        return bisect_left(uses, line_of(within), key=line_of), bisect_right(uses, last_line(within), key=line_of)

    def is_named(self, name: str, extent: range) -> bool:
        return any_within(self._mentions.get(name, ()), extent)

    def is_changed(self, name: str, extent: range) -> bool:
        """Whether a variable is assigned there, or plainly changed in place."""
        return any_within(self._changes.get(name, ()), extent)

    def is_invariant(self, node: ast.AST, loop: ast.AST) -> bool:
        return not any(self.is_changed(name, self.extent(loop)) for name in self.names_in(node))

    @cached_property
    def _mentions(self) -> dict[str, list[int]]:
        return self._positions_by_root(lambda node: isinstance(node, ast.Name))

    @cached_property
    def _changes(self) -> dict[str, list[int]]:
        return self._positions_by_root(
            lambda node: isinstance(getattr(node, "ctx", None), (ast.Store, ast.Del)) or method(node) in MUTATORS
        )

    def _positions_by_root(self, test: Callable[[ast.AST], bool]) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for position, node in enumerate(self._in_order):
            if test(node):
                positions[self.root(node)].append(position)
        return positions

    @cached_per_variable
    def assigned(self, name: ast.Name) -> list[ast.expr]:
        """The values that plain assignments give a name."""
        statements = (self.parent[binding] for binding in self.bindings(name))
        return [one.value for one in statements if isinstance(one, ast.Assign | ast.AnnAssign) and one.value]

    def value(self, node: ast.expr) -> ast.expr:
        """The expression behind a name that is assigned once; otherwise the node itself."""
        for _ in range(_MOST_HOPS):
            if not (isinstance(node, ast.Name) and len(self.bindings(node)) == 1 and (values := self.assigned(node))):
                break
            node = values[0]
        return node

    @cached_per_variable
    def possible(self, node: ast.expr) -> list[ast.expr]:
        """The expressions behind a name: its one value, or the first of the arguments or items that it takes."""
        node = self.value(node)
        if not isinstance(node, ast.Name) or len(bindings := self.bindings(node)) != 1:
            return [node]
        match self.parent[bindings[0]]:
            case ast.For(iter=items) | ast.comprehension(iter=items):
                return getattr(self.value(items), "elts", [node])[:_MOST_VALUES]
            case ast.arguments() as signature if self.is_in(bindings[0], "args"):
                position, passed = self.place[bindings[0]][1], self._passed(getattr(self.parent[signature], "name", ""))
                return [self.value(arguments[position]) for arguments in passed if position < len(arguments)] or [node]
        return [node]

    @cached_per_snippet
    def _passed(self, function: str) -> list[list[ast.expr]]:
        calls = (self.parent[use] for use in self._uses.get(function, ()))
        return list(
            islice((one.args for one in calls if isinstance(one, ast.Call) and not self.in_try(one)), _MOST_VALUES)
        )

    def is_parameter(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and len(found := self.bindings(node)) == 1 and isinstance(found[0], ast.arg)

    def name(self, node: ast.AST) -> str:
        """A dotted name with imports resolved, such as "os.system"; for a call, the callee's. "" for a variable."""
        if node not in self._names:  # `cached_per_snippet` is too slow for what nearly every check asks
            self._names[node] = self._dotted(node.func if isinstance(node, ast.Call) else node)
        return self._names[node]

    def _dotted(self, node: ast.AST) -> str:
        parts: list[str] = []
        while isinstance(node, ast.Attribute) and len(parts) < _MOST_DOTS:
            parts.append(node.attr)
            node = node.value
        if not isinstance(node, ast.Name) or self.bindings(node):
            return ""
        return ".".join([self.imports.get(node.id, node.id), *reversed(parts)])

    def called(self, node: ast.AST | None) -> str:
        return self.name(node) if isinstance(node, ast.Call) else ""

    def kind(self, node: ast.expr) -> str:
        """The kind of value that flow analysis finds for an expression; "" if it finds none."""
        return kinds_in(self.program).get(node, "")


@lru_cache(maxsize=MEASURED_TOGETHER)
def snippet_of(program: Program) -> Snippet:
    return Snippet(program)
