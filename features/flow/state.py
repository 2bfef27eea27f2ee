"""The parts of a walk's state, one for each job. `Machine` holds one of each."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from misstep.features.flow.changes import Changes
from misstep.features.flow.values import Value, Variables


@dataclass(frozen=True)
class Stdin:
    """The mask of each input line (None if unknown), and whether there are no more lines than these."""

    masks: tuple[str | None, ...] = ()
    complete: bool = False
    guessed: bool = False


class Printed(NamedTuple):
    """One call of print: its arguments, whether it ends its line, and the loops and branches around it."""

    values: list[Value]
    ends_line: bool
    loops: int
    depth: int
    line: int | None


@dataclass(slots=True, eq=False)
class Loop:
    """A loop that is being walked. `changes` is None for a comprehension."""

    changes: Changes | None
    depth: int
    reads: int  # input lines read before it
    sure: bool  # whether it runs at least once
    limit: int | None = None  # the symbol of the length that it counts up to
    shrunk: ast.expr | None = None  # where that list is shortened
    appends: list[tuple[Value, bool]] = field(default_factory=list)  # each list that grows, and whether on every pass
    breaks: list[Variables] = field(default_factory=list)
    continues: list[Variables] = field(default_factory=list)


@dataclass(slots=True)
class PathState:
    """The conditions, loops and handlers around the current point, and the jumps seen on the way to it."""

    depth: int = 0  # conditions that must hold to get here
    loops: list[Loop] = field(default_factory=list)
    unsure_loops: int = 0  # loops around this point that may not run at all
    caught: list[str] = field(default_factory=list)  # the exceptions that a handler would catch
    exits: int = 0  # jumps of any kind
    returns: int = 0  # jumps out of a call
    halts: int = 0  # jumps out of the program

    @property
    def in_loop_branch(self) -> bool:
        """Whether a condition inside the nearest loop picks the passes that get here."""
        return bool(self.loops) and self.depth > self.loops[-1].depth


@dataclass(slots=True)
class WalkMode:
    """What kind of code is being walked."""

    in_exercise_code: bool = False  # whose lines are not the student's
    in_test_call: bool = False
    in_uncalled_code: bool = False
    in_condition: bool = False
    repeating: bool = False  # on a loop's second pass


@dataclass(slots=True)
class NameFacts:
    """What is known about the program's names, beyond their values."""

    any_may_exist: bool = False  # a star import or exec may have defined anything
    volatile: set[str] = field(default_factory=set)  # names that functions rebind
    shared: set[str] = field(default_factory=set)  # outer containers that functions change
    loaded: set[str] = field(default_factory=set)
    star_modules: list[str] = field(default_factory=list)
    lazy_annotations: bool = False


@dataclass(slots=True)
class InputCursor:
    """How far the program has read its input, and in what way."""

    stdin: Stdin
    reads: int = 0  # lines read so far, at the least
    position_known: bool = True
    reading_loop: tuple[int, int] | None = None  # its first line, and the lines read on each pass
    read_offsets: list[int] = field(default_factory=list)  # passes of each reading loop, less the count it was given
    read_depths: list[int] = field(default_factory=list)  # how many loops surround each read
    prompt_line: int | None = None
    uses: dict[int, str] = field(default_factory=dict)  # how each input line is first converted


@dataclass(slots=True)
class LengthFacts:
    """What is known about the lengths of sequences."""

    of_arguments: list[int | None] = field(default_factory=list)  # of the sequences in the example call
    samples: dict[int, int] = field(default_factory=dict)  # the lengths on the example, by symbol
    counted: set[int] = field(default_factory=set)  # symbols that a range counts up to


@dataclass(slots=True)
class Observations:
    """What the program was seen to do, apart from its faults."""

    counts: dict[str, int] = field(default_factory=dict)  # of habits, by the name of their column
    prints: list[Printed] = field(default_factory=list)
    returned: list[Value] = field(default_factory=list)  # what the exercise's calls of the student's functions give
