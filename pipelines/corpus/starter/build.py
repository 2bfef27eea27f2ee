"""Builds the starter corpus: writes more programs than it needs, judges them all, and draws each class's share."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from misstep.features.program.edit import apply
from misstep.pipelines.corpus.starter.attempts import GeneratedAttempt, Verdicts, combine, trace_errors, write_attempts
from misstep.pipelines.corpus.starter.catalogue import Task, read_tasks, with_expected_outputs
from misstep.pipelines.corpus.starter.lines import LINES_FIELD, changed_lines
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.writing import write_json_lines
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.model.taxonomy import NO_ERROR
from misstep.pipelines.support.files import check_folders, replacing_in

ROWS_BY_CLASS = {
    "No Error": 3000,
    "Logic Error": 2500,
    "Syntax Error": 850,
    "Name Error": 550,
    "Type Error": 620,
    "Indentation Error": 300,
    "Unbound Local Error": 250,
    "Key Error": 250,
    "Index Error": 350,
    "EOF Error": 250,
    "Recursion Error": 250,
    "Value Error": 310,
    "Tab Error": 250,
    "Other Errors": 270,
}
TIME_LIMIT = 0.5
_DRAFTS_PER_SOLUTION = 6
# Compile errors hide all others, so without a limit they would be mostly programs with several mistakes.
_LARGEST_SHARE_OF_SEVERAL = 0.3
# Real courses seldom say how they compare, so a model must mostly do without.
_SHARE_STATING_COMPARISON = 0.25

Row = dict[str, str]


def build_starter(out: Path, seed: int = 0) -> Counter[str]:
    """Write submissions.jsonl.xz and problems.jsonl.xz in `out`, and return the number of rows in each class.

    A seed always gives the same programs. The judge's messages are those of the Python that runs it.
    """
    check_folders(out)
    with Labeller(time_limit=TIME_LIMIT) as labeller:
        tasks = with_expected_outputs(read_tasks(), labeller)
        rows = make_rows(tasks, labeller, seed)
    with replacing_in(out) as (scratch,):
        write_json_lines(scratch / "submissions.jsonl.xz", rows)
        write_json_lines(scratch / "problems.jsonl.xz", (_problem_fields(task.problem) for task in tasks))
    return Counter(row["label"] for row in rows)


def make_rows(tasks: Sequence[Task], labeller: Labeller, seed: int, scale: float = 1.0) -> list[Row]:
    """The labelled programs. `scale` is the size wanted, as a fraction of the full corpus."""
    rng = random.Random(seed)
    verdicts = Verdicts(labeller)
    families = write_attempts(tasks, verdicts, _DRAFTS_PER_SOLUTION, scale, seed)
    plain = [attempt for family in families for attempt in family]
    verdicts.run(plain, "Judging mistakes")

    failing = [[one for one in family if verdicts[one].label not in (NO_ERROR, None)] for family in families]
    combined = [attempt for singles in failing if (attempt := combine(singles, seed))]
    traced = zip(combined, trace_errors(combined, verdicts), strict=True)
    several = [_row(attempt, verdicts, errors) for attempt, errors in traced if errors]

    # Whether a runaway program fills its memory or its time first depends on the machine.
    others = [_row(attempt, verdicts) for attempt in plain if verdicts[attempt].exception != "MemoryError"]
    wanted = {label: round(count * scale) for label, count in ROWS_BY_CLASS.items()}
    chosen: dict[str, Row] = {}
    _draw(several, {label: count * _LARGEST_SHARE_OF_SEVERAL for label, count in wanted.items()}, chosen, rng)
    _draw(others, wanted, chosen, rng)
    rows = list(chosen.values())
    rng.shuffle(rows)
    rows.sort(key=lambda row: row["problem"])
    return [{"id": f"starter-{number:05}", **row} for number, row in enumerate(rows, 1)]


def _draw(rows: Sequence[Row], wanted: Mapping[str, float], chosen: dict[str, Row], rng: random.Random) -> None:
    """Add rows at random until each class has its number. Programs that differ only in line ends count as one."""
    counts = Counter(row["label"] for row in chosen.values())
    for row in rng.sample(rows, len(rows)):
        program = row["code"].replace("\r\n", "\n").strip("\n")
        if program.strip() and program not in chosen and "label" in row and counts[row["label"]] < wanted[row["label"]]:
            chosen[program] = row
            counts[row["label"]] += 1


def _row(attempt: GeneratedAttempt, verdicts: Verdicts, errors: Sequence[str] = ()) -> Row:
    verdict = verdicts[attempt]
    lines = changed_lines(attempt.draft, apply(attempt.draft, attempt.slips)) if len(attempt.slips) == 1 else []
    row = {
        "code": attempt.code,
        "problem": attempt.task.problem.id,
        "group": attempt.task.problem.group,
        "student": attempt.student.id,
        "judge_output": verdict.output,
        "label": verdict.label or "",
        "errors": "|".join(errors),
        "mistakes": "|".join(slip.why for slip in attempt.slips),
        LINES_FIELD: "|".join(map(str, lines)),
        "style_change": attempt.style_change,
    }
    return {key: value for key, value in row.items() if value or key == "code"}


def _problem_fields(problem: Problem) -> dict[str, object]:
    exercise = problem.exercise
    tests = [
        {key: value for key, value in asdict(case).items() if value or key == "expected"}
        | {"example": case in exercise.examples}
        for case in problem.tests
    ]
    texts = {"statement": exercise.statement, "reference": exercise.reference, "starter": exercise.starter}
    fields: dict[str, object] = {"id": problem.id, "group": problem.group, **texts, "tests": tests}
    if exercise.files:
        fields["files"] = dict(exercise.files)
    if exercise.compare and random.Random(f"compare {problem.id}").random() < _SHARE_STATING_COMPARISON:
        fields["compare"] = exercise.compare
    return fields
