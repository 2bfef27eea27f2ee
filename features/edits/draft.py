"""A failing program, as the rules that propose changes to it see it."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.causes.findings import Finding
from misstep.features.edits.reference import Reference, reference_of
from misstep.features.flow.kinds import kinds_of_variable
from misstep.features.flow.values import ITERABLE, NUMBERS
from misstep.features.program.caching import cached_property
from misstep.features.program.edit import Edit, Splice, Splices
from misstep.features.program.layout import Layout, Placed
from misstep.features.program.nodes import LOOPS, SYMBOLS, called_name, last_line, line_of, names_bound_in, names_in
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

Statement = TypeVar("Statement", bound=ast.stmt)
_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.ListComp, ast.Dict)
_PLAIN_MISTAKE = 7  # a weight
_MOST_TOGETHER = 12


class Change(NamedTuple):
    """An edit that may put a failure right, and the mistake that it would undo.

    weight: how common that mistake is, from 0 to about 10.
    cause, variant, name: the mistake's entry in the catalogue, and what fills its `{name}`.
    borrows: whether it brings in a whole expression of the reference.
    evident: the code and the exception leave no doubt of the mistake. Such a change is advised even if all that a run
        shows is that the exception goes.
    rebinds: it alters which names a function or a class has, so it cannot share that scope with other changes.
    repeats: how many further lines it alters for the same mistake. They do not count towards a fix's size.
    rank: its weight once the evidence is counted in. Changes are tried in this order.
    nears_reference: whether its line becomes more like one of the reference's, names aside.
    """

    splices: Splices
    line: int
    weight: float
    cause: str
    variant: str = ""
    name: str = ""
    borrows: bool = False
    evident: bool = False
    rebinds: bool = False
    repeats: int = 0
    rank: float = 0
    nears_reference: bool = False

    @property
    def speaks_for_itself(self) -> bool:
        """Whether the code shows the mistake so plainly that a single test can confirm it."""
        return self.evident or self.weight >= _PLAIN_MISTAKE

    @property
    def edit(self) -> Edit:
        return Edit(self.splices, self.cause, guesses=not self.evident)

    @property
    def advice(self) -> Advice:
        return advise(self.cause, self.variant, name=self.name)


Rule = Callable[["Draft"], Iterator[Change]]


def together(changes: Sequence[Change]) -> Iterator[Change]:
    """The one change for a mistake that was made in several places."""
    if 1 < len(changes) <= _MOST_TOGETHER:
        first = min(changes, key=lambda change: change.line)
        splices = tuple(splice for change in changes for splice in change.splices)
        yield first._replace(splices=splices, repeats=len(changes) - 1)


class Draft:
    """A program that compiles, with its exercise's reference, which may be empty, and the failure that it has shown.

    `line` is where it raised or was stopped. It is 0 for a wrong answer, or if a line of the test's raised.
    """

    def __init__(self, program: Program, reference: str, shown: Finding | None = None) -> None:
        if program.tree is None:
            raise ValueError("A program that does not compile gives no answers.")
        self.program, self.tree = program, program.tree
        self.layout = Layout(program)
        self.reference: Reference = reference_of(reference)
        self.index, self.parent = program.index, program.index.parent
        self.all, self.ancestors = program.index.all, program.index.ancestors
        self._kinds_of = cache(partial(kinds_of_variable, program))
        self.statements = [node for node in program.descendants.nodes if isinstance(node, ast.stmt)]
        self.line = (shown and shown.line) or 0
        self.exception = (shown and shown.exception) or ""
        self.complaint = shown.complaint if shown else ""
        self.symptom = shown.advice.cause if shown else ""
        self.case = (shown and shown.case) or Case()
        self.actual = (shown and not shown.exception and shown.actual) or ""
        self.is_graded_strictly = bool(shown and (shown.strict or self.symptom == "wrong-prompt"))

    @cached_property
    def nodes_on_line(self) -> list[ast.AST]:
        return [node for node in self.program.descendants.nodes if getattr(node, "lineno", None) == self.line]

    @cached_property
    def names_read(self) -> list[ast.Name]:
        """The names that the failing line reads."""
        return [node for node in self.nodes_on_line if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]

    @cached_property
    def values_on_line(self) -> list[ast.expr]:
        """The variables, items and results that the failing line reads, other than to index or to call them."""
        nodes = (node for node in self.nodes_on_line if isinstance(node, ast.Name | ast.Subscript | ast.Call))
        read = (node for node in nodes if isinstance(getattr(node, "ctx", ast.Load()), ast.Load))
        return [node for node in read if not self._is_applied(node)]

    def _is_applied(self, node: ast.expr) -> bool:
        match self.parent[node]:
            case ast.Call(inner) | ast.Subscript(inner) | ast.Attribute(inner) | ast.Expr(inner):
                return inner is node
        return False

    @cached_property
    def assignments_read(self) -> list[ast.Assign]:
        """The assignments to the variables that the failing line uses."""
        wanted = {node.id for node in self.nodes_on_line if isinstance(node, ast.Name)}
        assignments = (node for node in self.all(ast.Assign) if node.lineno != self.line)
        return [node for node in assignments if any(wanted.intersection(names_bound_in(to)) for to in node.targets)]

    @cached_property
    def texts_read(self) -> set[str]:
        """The variables that hold a line of input just as it was typed."""
        reads = (node for node in self.all(ast.Assign) if called_name(node.value) == "input")
        return {self.text(node.targets[0]) for node in reads}

    def enclosing(self, *kinds: type[Statement]) -> list[Statement]:
        """The statements of these kinds that hold the failing line, innermost first."""
        statements = (node for node in reversed(self.statements) if isinstance(node, kinds))
        return [node for node in statements if node.lineno <= self.line <= last_line(node)]

    def is_off_limits(self, change: Change) -> bool:
        """The guard of a `main`, and the list of an `except`, can only be right in one way."""
        line = self.program.lines[change.line - 1].lstrip()
        is_idiom = line.startswith("except") or (line.startswith("if") and "__name__" in line)
        return is_idiom and change.cause not in ("never-called", "one-error-caught", "wrong-name", "left-over-code")

    def is_function(self, node: ast.expr) -> bool:
        bindings = self.index.bindings_of(node) if isinstance(node, ast.Name) else []
        return bool(bindings) and isinstance(bindings[0], ast.FunctionDef | ast.ClassDef)

    def counters_around(self, node: ast.AST) -> list[str]:
        """The variables that the loops around a node step through."""
        loops = [loop for loop in self.ancestors(node) if isinstance(loop, ast.For | ast.While)]
        heads = (loop.target if isinstance(loop, ast.For) else loop.test for loop in loops)
        return [name for head in heads for name in names_in(head)[:1]]

    def body_of(self, function: ast.FunctionDef) -> list[ast.stmt]:
        """Without its docstring."""
        return function.body[ast.get_docstring(function) is not None and len(function.body) > 1 :]

    def loop_around(self, node: ast.AST) -> ast.For | ast.While | None:
        """The nearest loop within the node's own function. A loop's `else` is outside it."""
        for inner, outer in pairwise((node, *self.ancestors(node))):
            if isinstance(outer, ast.FunctionDef):
                break
            if isinstance(outer, LOOPS) and inner not in outer.orelse:
                return outer
        return None

    def in_function(self, node: ast.AST) -> bool:
        return isinstance(self.index.scope(node), ast.FunctionDef)

    def block_of(self, statement: ast.stmt) -> list[ast.stmt]:
        return self.index.place[statement][0]

    def variables(self, node: ast.AST) -> list[str]:
        """The parameters and variables of the node's scope."""
        return self.index.variables_of(self.index.scope(node))

    def is_set_by(self, name: str, place: ast.expr | ast.stmt) -> bool:
        """Whether a variable of this scope is given a value above a place, or by a comprehension on its line."""
        for binding in self.index.bindings.get((self.index.scope(place), name), ()):
            if any(isinstance(outer, ast.comprehension) for outer in self.ancestors(binding)):
                if line_of(binding) == place.lineno:
                    return True
            elif line_of(binding) < place.lineno or isinstance(binding, ast.arg):
                return True
        return False

    def holds_items(self, name: str, place: ast.AST) -> bool | None:
        """True for a variable of this scope that only holds containers or text, False if only numbers, else None."""
        kinds = self._kinds_of((self.index.scope(place), name))
        return True if kinds <= ITERABLE else False if kinds <= NUMBERS else None

    def text(self, node: Placed) -> str:
        return self.layout.text(node)

    def operand(self, node: ast.expr) -> str:
        """An expression's text, in brackets unless it needs none anywhere."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def put(self, node: Placed, text: str) -> Splices:
        return (Splice(*self.layout.span(node), text),)

    def put_at(self, start: int, end: int, text: str) -> Splices:
        return (Splice(start, end, text),)

    def above(self, statement: ast.stmt, text: str) -> Splices:
        """Adds a statement before another."""
        if (margin := self.margin(statement)) is None:  # as in `if found: print(x)`, where a new line would be outside
            start = self.layout.span(statement)[0]
            return self.put_at(start, start, f"{text}; ")
        return self.layout.insert_line(statement.lineno, f"{margin}{text}")

    def below(self, statement: ast.stmt, text: str) -> Splices:
        if (margin := self.margin(statement)) is None:
            end = self.layout.span(statement)[1]
            return self.put_at(end, end, f"; {text}")
        return self.layout.append_line(last_line(statement), f"{margin}{text}")

    def with_margin(self, first: ast.stmt, end: int, margin: str) -> Splices:
        """Shifts the lines from a statement's first to line `end`, so that the statement has this margin."""
        old = self.margin(first) or ""
        texts = enumerate(self.program.lines[first.lineno - 1 : end], first.lineno)
        starts = (self.layout.line_span(line)[0] for line, text in texts if text.strip() and text.startswith(old))
        return tuple(Splice(start, start + len(old), margin) for start in starts)

    def one_more_and_less(self, node: ast.expr) -> Iterator[Splices]:
        for step, sign in ((1, "+"), (-1, "-")):
            match node:
                case ast.Constant(int(value)):
                    yield self.put(node, str(value + step))
                case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
                    yield self.put(node, str(step - value))
                case ast.BinOp(left, ast.Add() | ast.Sub() as operator, ast.Constant(1)) if (
                    SYMBOLS[type(operator)] != sign
                ):
                    yield self.put(node, self.term(left))
                case ast.Name() | ast.Call() | ast.BinOp() | ast.Subscript():
                    yield self.put(node, f"{self.text(node)} {sign} 1")

    def term(self, node: ast.expr) -> str:
        """The text of an expression that stands where a sum stood."""
        return self.text(node) if isinstance(node, ast.BinOp) else self.operand(node)

    def spelt(self, function: str) -> tuple[str, Splices]:
        """How the program can name a function, and the import that this needs."""
        module, _, name = function.rpartition(".")
        for own, full in self.index.imports.items():
            if full in (function, f"{module}.*"):
                return name if own == "*" else own, ()
            if full == module:
                return f"{own}.{name}", ()
        return function, self.put_import(f"import {module}") if module else ()

    def put_import(self, statement: str) -> Splices:
        """At the top of the file that has failed."""
        return self.layout.insert_line(self.program.file_at(self.line).offset + 1, statement)

    def put_sum(self, node: ast.expr, text: str) -> Splices:
        """Puts an expression that has operators in a node's place, with brackets where its surroundings need them."""
        parent = self.parent[node]
        is_base = isinstance(parent, ast.Attribute | ast.Subscript) and parent.value is node
        binds_tighter = is_base or isinstance(parent, ast.BinOp | ast.UnaryOp)
        return self.put(node, f"({text})" if binds_tighter else text)

    def put_between(self, left: ast.expr, right: ast.expr, symbol: str) -> Splices:
        """Replaces the operator between two operands, and keeps their brackets and spaces."""
        start, end = self.layout.span(left)[1], self.layout.span(right)[0]
        gap = self.program.source[start:end]
        old = gap.strip("() \t\r\n\\")
        start += gap.find(old)
        needs_spaces = symbol[:1].isalpha() and not old[:1].isalpha()
        return (Splice(start, start + len(old), f" {symbol} " if needs_spaces else symbol),)

    def margin(self, statement: ast.stmt) -> str | None:
        """A statement's indentation; None if it does not begin its line."""
        before = self.layout.before(statement)
        return None if before.strip() else before

    def is_elif(self, statement: ast.AST) -> bool:
        return isinstance(statement, ast.If) and self.program.lines[statement.lineno - 1].lstrip().startswith("elif")
