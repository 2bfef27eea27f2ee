"""A program that gives wrong answers, as the rules that propose changes to it see it."""

import ast
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.flow.kinds import kinds_of_variable
from misstep.features.flow.values import ITERABLE, NUMBERS
from misstep.features.program.edit import Edit, Splice, Splices
from misstep.features.program.layout import Layout, Placed
from misstep.features.program.nodes import LOOPS, line_of
from misstep.features.program.program import Program
from misstep.features.repair.edits.reference import Reference, reference_of

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.ListComp, ast.Dict)


class Change(NamedTuple):
    """An edit that may put a wrong answer right, and the mistake that it would undo.

    weight: how common that mistake is, from 0 to 10. Changes are tried in this order.
    cause, variant, name: the mistake's entry in the catalogue, and what fills its `{name}`.
    borrows: whether it brings in a whole expression of the reference.
    nears_reference: whether its line becomes more like one of the reference's, names aside.
    """

    splices: Splices
    line: int
    weight: float
    cause: str
    variant: str = ""
    name: str = ""
    borrows: bool = False
    nears_reference: bool = False

    @property
    def edit(self) -> Edit:
        return Edit(self.splices, self.cause)

    @property
    def advice(self) -> Advice:
        return advise(self.cause, self.variant, name=self.name)


class Draft:
    """A program that compiles, with its exercise's reference, which may be empty."""

    def __init__(self, program: Program, reference: str) -> None:
        if program.tree is None:
            raise ValueError("A program that does not compile gives no answers.")
        self.program, self.tree = program, program.tree
        self.layout = Layout(program)
        self.reference: Reference = reference_of(reference)
        self.index, self.parent = program.index, program.index.parent
        self.all, self.ancestors = program.index.all, program.index.ancestors
        self._kinds_of = cache(partial(kinds_of_variable, program))
        self.statements = [node for node in program.descendants.nodes if isinstance(node, ast.stmt)]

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
        needs_spaces = symbol[0].isalpha() and not old[:1].isalpha()
        return (Splice(start, start + len(old), f" {symbol} " if needs_spaces else symbol),)

    def margin(self, statement: ast.stmt) -> str | None:
        """A statement's indentation; None if it does not begin its line."""
        before = self.layout.before(statement)
        return None if before.strip() else before

    def is_elif(self, statement: ast.AST) -> bool:
        return isinstance(statement, ast.If) and self.program.lines[statement.lineno - 1].lstrip().startswith("elif")
