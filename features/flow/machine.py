"""The state of one walk through a program, and the dispatch from each node to the rule for it."""

import ast
import builtins
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from misstep.features.causes.catalogue import IN_A_BRANCH, Advice
from misstep.features.flow.changes import Changes, changes_in
from misstep.features.flow.state import InputCursor, LengthFacts, NameFacts, Observations, PathState, Stdin, WalkMode
from misstep.features.flow.values import ANY, Value, Variables
from misstep.features.program.program import Program

MAX_STEPS = 8000
MAX_NESTING = 70
_VARIABLES_PER_STEP = 32
_NODES_PER_STEP = 8

Rule = TypeVar("Rule", bound=Callable[..., object])
EXPRESSIONS: dict[type, Callable[["Machine", Any], Value]] = {}
STATEMENTS: dict[type, Callable[["Machine", Any], bool]] = {}
"""A statement's rule returns whether the next statement can be reached."""


def handles(table: dict[Any, Any], *keys: object) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        table.update(dict.fromkeys(keys, rule))
        return rule

    return register


class OutOfBudget(Exception):
    """The program is too long or too deeply nested to be walked to its end."""


class Grade(IntEnum):
    """What a fault needs in order to happen. All but RISK happen whenever their line is reached."""

    SURE = 0
    LOOP = 1
    BRANCH = 2
    EDGE = 3
    UNCALLED = 4
    RISK = 5


class FlowFault(NamedTuple):
    exception: str | None
    line: int | None
    advice: Advice
    grade: Grade
    depth: int = 0


class Edge(NamedTuple):
    """Fixes the length of one sequence in the example call, or of all. With no length, it is the example's own."""

    length: int | None
    argument: int | None = None


@dataclass(slots=True, eq=False)
class Frame:
    """A module, class body or call. `changes` is set for a call only."""

    parent: "Frame | None"
    changes: Changes | None
    depth: int
    loops: int = 0
    is_class: bool = False
    variables: Variables = field(default_factory=dict)
    returns: list[Value] = field(default_factory=list)
    arguments: list[Value] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Function:
    """A function of the program, with the results of the walks of it so far."""

    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    frame: Frame
    changes: Changes
    from_exercise: bool
    reads: bool = False
    active: Frame | None = None
    defaults: Variables = field(default_factory=dict)
    results: dict[tuple[str, ...], Value] = field(default_factory=dict)


def _handlers_of(exception: str) -> set[str]:
    """The names under which `except` catches it."""
    ancestors = getattr(builtins, exception, Exception).__mro__
    return {exception, *(ancestor.__name__ for ancestor in ancestors)}


class Machine:
    """Walks each statement about once, in the order of execution, and goes on past every fault."""

    __slots__ = (
        "edge", "exhausted", "faults", "frame", "functions", "input", "lengths", "mode", "module", "names", "nesting",
        "observed", "path", "program", "steps", "thorough",
    )  # fmt: skip

    def __init__(self, program: Program, stdin: Stdin) -> None:
        self.program = program
        # Only if expressions may assign or yield must they be searched for changes.
        self.thorough = ":=" in program.source or "yield" in program.source
        self.edge: Edge | None = None

        self.steps = self.nesting = 0
        self.exhausted = False  # whether the walk ran out of budget

        self.frame = self.module = Frame(None, None, 0)
        self.functions: list[Function] = []
        self.faults: list[FlowFault] = []

        self.path = PathState()
        self.mode = WalkMode()
        self.names = NameFacts()
        self.input = InputCursor(stdin)
        self.lengths = LengthFacts()
        self.observed = Observations()

    def __del__(self) -> None:
        """A function and its frame hold each other, and so would keep the syntax tree until the collector ran."""
        for function in self.functions:
            del function.frame

    def value(self, node: ast.expr) -> Value:
        kind = type(node)
        self.steps += 1
        if kind is ast.Name or kind is ast.Constant:
            return EXPRESSIONS[kind](self, node)
        self.nesting += 1
        if self.nesting > MAX_NESTING or self.steps > MAX_STEPS:
            raise OutOfBudget
        rule = EXPRESSIONS.get(kind)
        value = ANY if rule is None else rule(self, node)
        self.nesting -= 1
        return value

    def block(self, body: list[ast.stmt]) -> bool:
        """Walk the statements; say whether their end can be reached."""
        # Branches copy the variables, so a program with very many pays for them.
        self.steps += len(self.frame.variables) // _VARIABLES_PER_STEP
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise OutOfBudget
        alive = True
        for statement in body:
            if not alive:
                self.count("unreachable code")
                break
            self.steps += 1
            if self.steps > MAX_STEPS:
                raise OutOfBudget
            alive = STATEMENTS[type(statement)](self, statement)
        self.nesting -= 1
        return alive

    def changes(self, body: list[ast.stmt]) -> Changes:
        changes = changes_in(body, self.thorough)
        self.steps += changes.size // _NODES_PER_STEP
        if self.steps > MAX_STEPS:
            raise OutOfBudget
        return changes

    def count(self, name: str) -> None:
        if not (self.mode.in_exercise_code or self.mode.repeating):
            self.observed.counts[name] = self.observed.counts.get(name, 0) + 1

    def fail(self, exception: str | None, node: Any, advice: Advice, sure: bool = True) -> Value:
        """Record a fault that happens whenever this point is reached. `sure` is False if it rests on a guess."""
        if self.mode.in_uncalled_code:
            grade = Grade.UNCALLED
        elif self.path.depth:
            grade = Grade.BRANCH
        else:
            grade = Grade.LOOP if self.path.unsure_loops or not sure else Grade.SURE
        self._record(exception, node, advice, grade)
        return ANY

    def risk(self, exception: str | None, node: Any, advice: Advice) -> None:
        """Record a fault that needs particular data."""
        if not self.mode.in_uncalled_code:
            self._record(exception, node, advice, Grade.RISK)

    def fail_unless_guarded(self, exception: str, node: Any, advice: Advice, sure: bool = True) -> None:
        """Record a fault that only some values cause, so that any condition on the way may be guarding it."""
        if self.path.depth and self.edge is None:
            self.risk(exception, node, advice._replace(doubt=IN_A_BRANCH))
        else:
            self.fail(exception, node, advice, sure)

    def _record(self, exception: str | None, node: Any, advice: Advice, grade: Grade) -> None:
        if exception is None or not self.path.caught or _handlers_of(exception).isdisjoint(self.path.caught):
            self.faults.append(
                FlowFault(
                    exception, None if self.mode.in_exercise_code else node.lineno, advice, grade, self.path.depth
                )
            )


def quoted(node: ast.AST | None, otherwise: str = "the value") -> str:
    """A short name for an expression, for a message."""
    if isinstance(node, ast.Name):
        return f"`{node.id[:40]}`"
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
        return f"`{node.value.id[:40]}[...]`"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return f"`{node.func.id[:40]}({'...' if node.args else ''})`"
    return otherwise
