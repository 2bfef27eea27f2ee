"""What an extractor may see. Labels and hidden tests have no field here, so no feature can read them."""

from dataclasses import dataclass

from misstep.features.core.lexer import with_line_feeds
from misstep.features.core.program import Program, parse


def _require(instance: object, kind: type, *names: str) -> None:
    """A None from a database would otherwise only blank some features, and the program would seem correct."""
    for name in names:
        if not isinstance(value := getattr(instance, name), kind):
            raise TypeError(f"{type(instance).__name__}.{name} must be {kind.__name__}, not {type(value).__name__}.")


@dataclass(frozen=True)
class Case:
    """One input for a program: text on stdin, code appended to the program, or both; and the output expected."""

    stdin: str = ""
    call: str = ""
    expected: str = ""

    def __post_init__(self) -> None:
        _require(self, str, "stdin", "call", "expected")


@dataclass(frozen=True)
class Exercise:
    """The task as its author set it. Any part may be empty. `prelude` is code that runs before the program."""

    statement: str = ""
    reference: str = ""
    starter: str = ""
    prelude: str = ""
    examples: tuple[Case, ...] = ()

    def __post_init__(self) -> None:
        texts = ("statement", "reference", "starter", "prelude")
        _require(self, str, *texts)
        for name in texts:  # made-up inputs follow from these, and must not depend on how a file was saved
            object.__setattr__(self, name, with_line_feeds(getattr(self, name)))
        object.__setattr__(self, "examples", tuple(self.examples))
        if not all(isinstance(example, Case) for example in self.examples):
            raise TypeError("Exercise.examples must hold only Case objects.")


@dataclass(frozen=True)
class Submission:
    """A student's program and its exercise.

    Only `judged` evidence reads `judge_output`. `student` serves only to keep a student's own work out of comparisons.
    """

    code: str
    exercise: Exercise = Exercise()
    judge_output: str = ""
    student: str = ""

    def __post_init__(self) -> None:
        _require(self, str, "code", "judge_output", "student")
        _require(self, Exercise, "exercise")

    @property
    def program(self) -> Program:
        return parse(self.code)


def comparable_output(text: str) -> str:
    """Output as a judge compares it: without trailing white space on any line, or trailing blank lines."""
    return "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
