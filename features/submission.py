"""What an extractor may see. Labels and hidden tests have no field here, so no feature can read them."""

from dataclasses import dataclass

from misstep.features.program import Program, parse


@dataclass(frozen=True)
class Case:
    """One input for a program: text on stdin, code appended to the program, or both; and the output expected."""

    stdin: str = ""
    call: str = ""
    expected: str = ""


@dataclass(frozen=True)
class Exercise:
    """The task as its author set it. Any part may be empty. `prelude` is code that runs before the program."""

    statement: str = ""
    reference: str = ""
    starter: str = ""
    prelude: str = ""
    examples: tuple[Case, ...] = ()


@dataclass(frozen=True)
class Submission:
    """A student's program and its exercise.

    Only `judged` evidence reads `judge_output`. `student` serves only to keep a student's own work out of comparisons.
    """

    code: str
    exercise: Exercise = Exercise()
    judge_output: str = ""
    student: str = ""

    @property
    def program(self) -> Program:
        return parse(self.code)


def comparable_output(text: str) -> str:
    """Output as a judge compares it: without trailing white space on any line, or trailing blank lines."""
    return "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
