"""What misstep says about one program."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from misstep.features.program.submission import Case


@dataclass(frozen=True)
class TriedChange:
    """An edit that was run, and that helped.

    line: where the mistake is, which need not be where the program crashed.
    cause: a short name for the kind of mistake, for grouping.
    mistake: names it, and gives no answer away. It follows "line 4 ".
    instruction: what to do, with the new code in backticks.
    effect: "passes" every input that was tried, "mends this input" but not every other, "runs" where no output is
        known, or "removes this error" and leaves another.
    """

    line: int
    cause: str
    mistake: str
    instruction: str
    effect: str


@dataclass(frozen=True)
class Diagnosis:
    """What `diagnose` says about one program. It cannot be changed.

    Parameters
    ----------
    label : str
        The first error: a class at the finest level of the model's taxonomy.
    confidence : float
        The label's calibrated probability.
    entropy : float
        The entropy of the probabilities of all the classes, in nats.
    unsure : bool
        Whether the confidence is under the model's threshold, or the label rests on something that the model
        cannot know: a limit cut the analysis short, or a model trained on synthetic data met a difference that only a
        strict grader would mark, or a failure on an edge case alone.
    line : int or None
        Where the error is, from 1. None for a correct program, a statistical guess, or a fault on no one line.
    reason : str or None
        What happened and, if an edit helped, what to change, in a sentence. None for a program that is correct
        beyond such doubts.
    errors : tuple of str
        Every error expected, in the order in which a student would meet them.
    cause : str or None
        A short name for the kind of fault, for grouping. None without a finding.
    case : Case or None
        An input that shows the fault, with the output expected.
    actual : str or None
        What the program printed for that input.
    ran : str or None
        The engine that ran the program, "cpython", "wasm" or "monty". None if it did not run.
    probabilities : mapping of str to float
        The probability of each class at the finest level.
    fix : str or None
        The whole program after an edit of a few lines, with which it passes the exercise's examples and made-up
        inputs. Only `detail="fix"` looks for one.
    exception : str or None
        The exception's own name, such as "ZeroDivisionError", where the label may say only "Other Errors".
    happened : str or None
        The first part of the reason: what happened, with its values, and no advice.
    change : TriedChange or None
        The second part, if an edit was run and helped: its `line`, `cause`, `mistake`, `instruction` and `effect`.

    Examples
    --------
    >>> from misstep.pipelines import diagnose, load
    >>> [found] = diagnose(load("model.joblib"), ["total = 1\\nprint(totl"])
    >>> found.label, found.line
    ('Syntax Error', 2)
    >>> found.errors[1]
    'Name Error'
    """

    label: str
    confidence: float
    entropy: float
    unsure: bool
    line: int | None
    reason: str | None
    errors: tuple[str, ...]
    cause: str | None = None
    case: Case | None = None
    actual: str | None = None
    ran: str | None = None
    probabilities: Mapping[str, float] = field(default_factory=dict, hash=False)
    fix: str | None = None
    exception: str | None = None
    happened: str | None = None
    change: TriedChange | None = None
