"""Programs with mistakes in them, and the errors that the judge finds there."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from misstep.pipelines import progress
from misstep.pipelines.corpus.starter.catalogue import Task
from misstep.pipelines.corpus.starter.mistakes import Context, Mistake, all_mistakes
from misstep.pipelines.corpus.starter.source import Edit, Source, apply, touch
from misstep.pipelines.corpus.starter.styles import Student, make_students, restyle
from misstep.pipelines.labelling.judge import Judge, Verdict
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR

_STUDENTS = 120


@dataclass(frozen=True)
class Slip:
    """One mistake at one place."""

    name: str
    edit: Edit


@dataclass(frozen=True)
class Attempt:
    """A student's version of a solution (`draft`), with any number of slips in it."""

    task: Task
    student: Student
    draft: str
    slips: tuple[Slip, ...] = ()

    @property
    def code(self) -> str:
        return apply(self.draft, (slip.edit for slip in self.slips)).replace("\n", self.student.newline)

    def having(self, *slips: Slip) -> "Attempt":
        return replace(self, slips=slips)


class Verdicts:
    """The judge's verdicts, with each program run once."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._known: dict[tuple[str, str], Verdict] = {}

    def run(self, attempts: Sequence[Attempt], description: str) -> None:
        problems = {(attempt.code, attempt.task.problem.id): attempt.task.problem for attempt in attempts}
        keys = [key for key in problems if key not in self._known]
        with progress.task(description, len(keys)) as advance:
            for position, verdict in self._judge.run_each((key[0], problems[key]) for key in keys):
                if verdict.label is None:
                    raise RuntimeError(f"A program for {keys[position][1]} could not be judged: {verdict.output}")
                self._known[keys[position]] = verdict
                advance(1)

    def __getitem__(self, attempt: Attempt) -> Verdict:
        return self._known[attempt.code, attempt.task.problem.id]


def write_attempts(tasks: Sequence[Task], drafts_each: int, scale: float, seed: int) -> list[list[Attempt]]:
    """For each draft: the draft itself, then copies with one slip each. `scale` multiplies every mistake's uses."""
    students = make_students(_STUDENTS, random.Random(seed))
    solutions = [(task, Source(solution)) for task in tasks for solution in task.solutions]
    rates = [(kind, scale * _uses_per_solution(kind, solutions, tasks) / drafts_each) for kind in all_mistakes()]
    families = []
    with progress.task("Writing programs", len(solutions)) as advance:
        for task, solution in solutions:
            rng = random.Random(f"{seed} {solution.text}")
            for student in rng.sample(students, drafts_each):
                draft = Attempt(task, student, restyle(solution, task, student, rng))
                slips = _slips(draft, rates, tasks, seed)
                families.append([draft, *map(draft.having, slips)])
            advance(1)
    return families


def ways_to_make(kind: Mistake, source: Source, context: Context) -> list[Edit]:
    return [edit for edit in kind.find(source, context) if apply(source.text, [edit]) != source.text]


def _uses_per_solution(kind: Mistake, solutions: Sequence[tuple[Task, Source]], tasks: Sequence[Task]) -> float:
    """A mistake that few solutions allow must be made in them more often."""
    rng = random.Random(0)
    allowing = sum(any(kind.find(source, Context(task, tasks, rng))) for task, source in solutions)
    return kind.uses / max(allowing, 1)


def _slips(draft: Attempt, rates: Sequence[tuple[Mistake, float]], tasks: Sequence[Task], seed: int) -> Iterator[Slip]:
    source = Source(draft.draft)
    chances = random.Random(f"{seed} {draft.student.id} {draft.draft}")
    for kind, rate in rates:
        if count := int(rate + (chance := chances.random())):
            # A generator of its own, so that a change to one kind leaves the other kinds' programs as they were.
            rng = random.Random(chance)
            edits = ways_to_make(kind, source, Context(draft.task, tasks, rng))
            rng.shuffle(edits)
            yield from (Slip(kind.name, edit) for edit in edits[:count])


def combine(singles: Sequence[Attempt], seed: int) -> Attempt | None:
    """Two or three of one draft's slips together, if that many are of different kinds and do not touch."""
    if len(singles) < 2:
        return None
    rng = random.Random(f"{seed} {singles[0].draft}")
    choices = [
        slips
        for slips in combinations([single.slips[0] for single in singles], rng.choice([2, 2, 3]))
        if not any(a.name == b.name or touch(a.edit, b.edit) for a, b in combinations(slips, 2))
    ]
    return singles[0].having(*rng.choice(choices)) if choices else None


def trace_errors(attempts: Sequence[Attempt], verdicts: Verdicts) -> list[tuple[str, ...]]:
    """Each program's errors by PyMETA's protocol: run, undo the slip behind the error, and run again.

    The slip behind an error is one that raises the same thing on its own, so each must have been judged alone. Where
    there is none, the slips raise it only together, and the program gets no errors: the protocol has no next step.
    """
    errors: list[list[str]] = [[] for _ in attempts]
    waiting = dict(enumerate(attempts))
    while waiting:
        verdicts.run(list(waiting.values()), "Undoing mistakes")
        current, waiting = waiting, {}
        for position, attempt in current.items():
            verdict = verdicts[attempt]
            if verdict.label and verdict.label != NO_ERROR:
                errors[position].append(verdict.label)
            if verdict.label in (NO_ERROR, LOGIC_ERROR):
                continue
            behind = [slip for slip in attempt.slips if _failure(verdicts[attempt.having(slip)]) == _failure(verdict)]
            if behind:
                waiting[position] = attempt.having(*(slip for slip in attempt.slips if slip != behind[0]))
            else:
                errors[position].clear()
    return [tuple(dict.fromkeys(found)) for found in errors]


def _failure(verdict: Verdict) -> tuple[str | None, str]:
    """The exception and its message, less the line numbers that another slip can shift."""
    return verdict.exception, re.sub(r"line \d+", "", verdict.output.rstrip().rpartition("\n")[2])
