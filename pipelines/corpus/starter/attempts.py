"""Programs with mistakes in them, and the errors that the judge finds there."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from misstep.features.program.edit import Edit, apply
from misstep.pipelines.corpus.starter.catalogue import Task
from misstep.pipelines.corpus.starter.mistakes import Context, Mistake, all_mistakes, style_changes
from misstep.pipelines.corpus.starter.source import ParsedSource
from misstep.pipelines.corpus.starter.styles import Student, make_students, restyle
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.outcome import Outcome
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR
from misstep.pipelines.support import progress

_STUDENTS = 120
_SHARE_WITH_STYLE_CHANGE = 0.6


@dataclass(frozen=True)
class GeneratedAttempt:
    """A made-up student's version of a solution (`draft`), with any number of slips. A slip makes one mistake.

    `style_change` names a change in the draft that this problem's grader accepts, and a stricter one might not.
    """

    task: Task
    student: Student
    draft: str
    slips: tuple[Edit, ...] = ()
    style_change: str = ""

    @property
    def code(self) -> str:
        return apply(self.draft, self.slips).replace("\n", self.student.newline)

    def with_slips(self, *slips: Edit) -> "GeneratedAttempt":
        return replace(self, slips=slips)


class Verdicts:
    """The judge's verdicts, with each program run once. One has no label if it names an unknown module."""

    def __init__(self, labeller: Labeller) -> None:
        self._judge = labeller
        self._known: dict[tuple[str, str], Outcome] = {}

    def run(self, attempts: Sequence[GeneratedAttempt], description: str) -> None:
        problems = {(attempt.code, attempt.task.problem.id): attempt.task.problem for attempt in attempts}
        keys = [key for key in problems if key not in self._known]
        with progress.task(description, len(keys)) as advance:
            for position, verdict in self._judge.run_each((key[0], problems[key]) for key in keys):
                self._known[keys[position]] = verdict
                advance(1)

    def __getitem__(self, attempt: GeneratedAttempt) -> Outcome:
        return self._known[attempt.code, attempt.task.problem.id]


def write_attempts(
    tasks: Sequence[Task], verdicts: Verdicts, drafts_each: int, scale: float, seed: int
) -> list[list[GeneratedAttempt]]:
    """For each draft that passes: the draft, then copies with one slip each. `scale` multiplies each mistake's uses."""
    solutions = [(task, ParsedSource(solution)) for task in tasks for solution in task.solutions]
    rates = [(kind, scale * _uses_per_solution(kind, solutions, tasks) / drafts_each) for kind in all_mistakes()]
    drafts = _write_drafts(solutions, drafts_each, seed)
    verdicts.run(drafts, "Checking harmless edits")
    drafts = [draft for draft in drafts if verdicts[draft].label == NO_ERROR]
    changed = [_with_style_change(draft, tasks, seed) for draft in drafts]
    verdicts.run(changed, "Checking changes of style")
    drafts = [new if verdicts[new].label == NO_ERROR else old for old, new in zip(drafts, changed, strict=True)]
    families = []
    with progress.task("Making mistakes", len(drafts)) as advance:
        for draft in drafts:
            families.append([draft, *map(draft.with_slips, _slips(draft, rates, tasks, seed))])
            advance(1)
    return families


def _write_drafts(
    solutions: Sequence[tuple[Task, ParsedSource]], drafts_each: int, seed: int
) -> list[GeneratedAttempt]:
    students = make_students(_STUDENTS, random.Random(seed))
    drafts = []
    with progress.task("Writing programs", len(solutions)) as advance:
        for task, solution in solutions:
            rng = random.Random(f"{seed} {solution.text}")
            for student in rng.sample(students, drafts_each):
                drafts.append(GeneratedAttempt(task, student, restyle(solution, task, student, rng)))
            advance(1)
    return drafts


def _with_style_change(draft: GeneratedAttempt, tasks: Sequence[Task], seed: int) -> GeneratedAttempt:
    """Where a grader is lenient, students take liberties, and their real mistakes are made on top of those."""
    rng = random.Random(f"{seed} style {draft.student.id} {draft.draft}")
    if not draft.task.problem.exercise.compare or rng.random() >= _SHARE_WITH_STYLE_CHANGE:
        return draft
    source, context = ParsedSource(draft.draft), Context(draft.task, tasks, rng)
    edits_by_kind = [edits for kind in style_changes() if (edits := kind.edits(source, context))]
    edit = rng.choice(rng.choice(edits_by_kind))
    return replace(draft, draft=apply(draft.draft, [edit]), style_change=edit.why)


def _uses_per_solution(kind: Mistake, solutions: Sequence[tuple[Task, ParsedSource]], tasks: Sequence[Task]) -> float:
    """A mistake that few solutions allow must be made in them more often."""
    rng = random.Random(0)
    allowing = sum(any(kind.find(source, Context(task, tasks, rng))) for task, source in solutions)
    return kind.uses / max(allowing, 1)


def _slips(
    draft: GeneratedAttempt, rates: Sequence[tuple[Mistake, float]], tasks: Sequence[Task], seed: int
) -> Iterator[Edit]:
    source = ParsedSource(draft.draft)
    chances = random.Random(f"{seed} {draft.student.id} {draft.draft}")
    for kind, rate in rates:
        chance = chances.random()
        count = int(rate + chance)  # rounded up or down at random, so that its mean is the rate
        if count:
            # A generator of its own, so that a change to one kind leaves the other kinds' programs as they were.
            rng = random.Random(chance)
            edits = kind.edits(source, Context(draft.task, tasks, rng))
            rng.shuffle(edits)
            yield from edits[:count]


def combine(singles: Sequence[GeneratedAttempt], seed: int) -> GeneratedAttempt | None:
    """Two or three of one draft's slips together, if that many are of different kinds and do not touch."""
    if len(singles) < 2:
        return None
    rng = random.Random(f"{seed} {singles[0].draft}")
    choices = [
        slips
        for slips in combinations([single.slips[0] for single in singles], rng.choice([2, 2, 3]))
        if not any(a.why == b.why or a.touches(b) for a, b in combinations(slips, 2))
    ]
    return singles[0].with_slips(*rng.choice(choices)) if choices else None


def trace_errors(attempts: Sequence[GeneratedAttempt], verdicts: Verdicts) -> list[tuple[str, ...]]:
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
            behind = [
                slip for slip in attempt.slips if _failure(verdicts[attempt.with_slips(slip)]) == _failure(verdict)
            ]
            if behind:
                waiting[position] = attempt.with_slips(*(slip for slip in attempt.slips if slip != behind[0]))
            else:
                errors[position].clear()
    return [tuple(dict.fromkeys(found)) for found in errors]


def _failure(verdict: Outcome) -> tuple[str | None, str]:
    """The exception and its message, less the line numbers that another slip can shift."""
    return verdict.exception, re.sub(r"line \d+", "", verdict.output.rstrip().rpartition("\n")[2])
