"""The state of one walk through a program, and the dispatch from each node to the rule for it."""

import ast
import builtins
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from misstep.features.core.causes import IN_BRANCH, Advice
from misstep.features.flow.changes import Changes, changes_in
from misstep.features.flow.values import ANY, Value, Variables

MAX_STEPS = 8000
MAX_NESTING = 70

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


class Fault(NamedTuple):
    exception: str | None
    line: int | None
    advice: Advice
    grade: Grade
    depth: int = 0


class Printed(NamedTuple):
    """One call of print: its arguments, whether it ends its line, and the loops and branches around it."""

    values: list[Value]
    ends_line: bool
    loops: int
    depth: int
    line: int | None


class Edge(NamedTuple):
    """Fixes the length of one sequence in the example call, or of all. With no length, it is the example's own."""

    length: int | None
    argument: int | None = None


@dataclass(frozen=True)
class Stdin:
    """The mask of each input line (None if unknown), and whether there are no more lines than these."""

    masks: tuple[str | None, ...] = ()
    complete: bool = False
    guessed: bool = False


class Frame:
    """A module, class body or call. `changes` is set for a call only."""

    __slots__ = ("arguments", "changes", "depth", "is_class", "loops", "parent", "returns", "variables")

    def __init__(self, parent: "Frame | None", changes: Changes | None, depth: int) -> None:
        self.variables: Variables = {}
        self.parent = parent
        self.changes = changes
        self.depth = depth
        self.is_class = False
        self.loops = 0
        self.returns: list[Value] = []
        self.arguments: list[Value] = []


class Function:
    __slots__ = ("active", "changes", "defaults", "foreign", "frame", "node", "reads", "results")

    def __init__(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, frame: Frame, changes: Changes, foreign: bool
    ) -> None:
        self.node = node
        self.frame = frame
        self.changes = changes
        self.foreign = foreign
        self.defaults: Variables = {}
        self.results: dict[tuple[str, ...], Value] = {}
        self.reads = False
        self.active: Frame | None = None


class Loop:
    __slots__ = ("appends", "breaks", "changes", "continues", "depth", "limit", "reads", "shrunk", "sure")

    def __init__(self, changes: Changes | None, depth: int, reads: int, sure: bool) -> None:
        self.changes = changes
        self.depth = depth
        self.reads = reads
        self.sure = sure
        self.limit: int | None = None  # the symbol of the length that it counts up to
        self.shrunk: ast.expr | None = None  # where that list is shortened
        self.appends: list[tuple[Value, bool]] = []  # each list that grows, and whether on every pass
        self.breaks: list[Variables] = []
        self.continues: list[Variables] = []


def _handlers_of(exception: str) -> set[str]:
    """The names under which `except` catches it."""
    ancestors = getattr(builtins, exception, Exception).__mro__
    return {exception, *(ancestor.__name__ for ancestor in ancestors)}


class Machine:
    """Walks each statement about once, in the order of execution, and goes on past every fault."""

    __slots__ = (
        "argument_lengths", "attributes", "calling", "caught", "counted", "counts", "cursor_known", "depth", "edge",
        "entered", "exhausted", "exits", "faults", "foreign", "frame", "functions", "halts", "lazy_annotations",
        "loaded", "loops", "module", "nesting", "open_names", "prints", "prompt_line", "read_depths", "read_offsets",
        "reading_loop", "reads", "repeating", "returns", "samples", "shared", "star_modules", "stdin", "steps",
        "testing", "thorough", "tree", "uncalled", "unsure_loops", "uses", "volatile",
    )  # fmt: skip

    def __init__(self, tree: ast.Module, thorough: bool, stdin: Stdin) -> None:
        self.tree = tree
        self.thorough = thorough
        self.steps = self.nesting = 0
        self.frame = self.module = Frame(None, None, 0)
        self.functions: list[Function] = []
        self.loops: list[Loop] = []
        self.caught: list[str] = []

        self.depth = 0  # conditions that must hold to get here
        self.unsure_loops = 0  # loops around this point that may not run at all
        self.exits = self.returns = self.halts = 0  # jumps seen so far: all, out of a call, out of the program
        self.foreign = False  # in the exercise's code, whose lines are not the student's
        self.calling = False  # in the tests' call, or below it
        self.exhausted = False
        self.uncalled = False
        self.repeating = False  # on a loop's second pass
        self.testing = False  # in a condition
        self.edge: Edge | None = None
        self.argument_lengths: list[int | None] = []  # of the sequences in the example call

        self.open_names = False  # a star import or exec may have defined anything
        self.volatile: set[str] = set()  # names that functions rebind
        self.shared: set[str] = set()  # containers that functions change from afar
        self.loaded: set[str] = set()
        self.star_modules: list[str] = []
        self.attributes: set[str] | None = None  # those assigned anywhere, found on demand
        self.lazy_annotations = False

        self.stdin = stdin
        self.reads = 0  # lines read so far, at the least
        self.cursor_known = True
        self.samples: dict[int, int] = {}  # the lengths on the example, by symbol
        self.counted: set[int] = set()  # symbols that a range counts up to
        self.reading_loop: tuple[int, int] | None = None  # its first line, and the lines read on each pass
        self.read_offsets: list[int] = []  # passes of each reading loop, less the count that it was given
        self.prompt_line: int | None = None
        self.read_depths: list[int] = []  # how many loops surround each read
        self.uses: dict[int, str] = {}  # how each input line is first converted

        self.faults: list[Fault] = []
        self.counts: dict[str, int] = {}
        self.prints: list[Printed] = []
        self.entered: list[Value] = []  # what the exercise's calls of the student's functions may return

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
        self.steps += len(self.frame.variables) >> 5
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
        self.steps += changes.size >> 3
        if self.steps > MAX_STEPS:
            raise OutOfBudget
        return changes

    def count(self, name: str) -> None:
        if not (self.foreign or self.repeating):
            self.counts[name] = self.counts.get(name, 0) + 1

    def fail(self, exception: str | None, node: Any, advice: Advice, sure: bool = True) -> Value:
        """Record a fault that happens whenever this point is reached. `sure` is False if it rests on a guess."""
        if self.uncalled:
            grade = Grade.UNCALLED
        elif self.depth:
            grade = Grade.BRANCH
        else:
            grade = Grade.LOOP if self.unsure_loops or not sure else Grade.SURE
        self._record(exception, node, advice, grade)
        return ANY

    def risk(self, exception: str | None, node: Any, advice: Advice) -> None:
        """Record a fault that needs particular data."""
        if not self.uncalled:
            self._record(exception, node, advice, Grade.RISK)

    def misfit(self, exception: str, node: Any, advice: Advice, sure: bool = True) -> None:
        """Record a fault that only some values cause, so that any condition on the way may be guarding it."""
        if self.depth and self.edge is None:
            self.risk(exception, node, advice.counted_as(advice.check + IN_BRANCH))
        else:
            self.fail(exception, node, advice, sure)

    def _record(self, exception: str | None, node: Any, advice: Advice, grade: Grade) -> None:
        if exception is None or not self.caught or _handlers_of(exception).isdisjoint(self.caught):
            self.faults.append(Fault(exception, None if self.foreign else node.lineno, advice, grade, self.depth))

    @property
    def in_loop_branch(self) -> bool:
        """Whether a condition inside the nearest loop picks the passes that get here."""
        return bool(self.loops) and self.depth > self.loops[-1].depth


def quoted(node: ast.AST | None, otherwise: str = "the value") -> str:
    """A short name for an expression, for a message."""
    if isinstance(node, ast.Name):
        return f"`{node.id[:40]}`"
    if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name):
        return f"`{node.value.id[:40]}[...]`"
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return f"`{node.func.id[:40]}({'...' if node.args else ''})`"
    return otherwise
