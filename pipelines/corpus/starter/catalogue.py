"""The problems, read from problems/*.toml, and their tests' expected outputs.

Each table is one problem, named by its id:

    statement   the task; most get their examples appended
    group       shared by variants of one problem (default: the id)
    starter     code given to the student; each solution takes the place of its line `...`
    compare     how the course grades it (default: exact)
    files       names and texts of the files that every run finds
    stdin       one text for each test, or else
    call        code appended to the program, with `{}` for each of `arguments` in turn
    examples    how many of the first tests students see (default: 1)
    solutions   correct programs; the first is the reference
"""

import random
import re
import textwrap
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from misstep.features.program.submission import Case, Exercise
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR

_GAP = re.compile(r"^( *)\.\.\.\n", re.MULTILINE)
_CHINESE_LAYOUTS = (
    "【样例输入】\n{given}\n【样例输出】\n{expected}",
    "输入样例：\n{given}\n输出样例：\n{expected}",
    "示例 {number}:\n输入: {given}\n输出: {expected}",
    "<p>输入</p><pre>{given}</pre><p>输出</p><pre>{expected}</pre>",
)
_ENGLISH_LAYOUTS = (
    "Sample input:\n{given}\nSample output:\n{expected}",
    "Example {number}\nInput\n{given}\n\nOutput\n{expected}",
    "Input: {given}\nOutput: {expected}",
    "<h4>Input</h4><pre>{given}</pre><h4>Output</h4><pre>{expected}</pre>",
)
_CALL_LAYOUTS = (">>> {given}\n{expected}", "Test:\n{given}\nResult:\n{expected}")
_SHARE_WITH_EXAMPLES = 0.75
_PYMETA_LAYOUTS = (
    "<p>【样例输入】</p><pre>{given}</pre><p>【样例输出】</p><pre>{expected}</pre>",
    "<p>输入示例：<br>{given}</p><p>输出示例：<br>{expected}</p>",
)


@dataclass(frozen=True)
class Task:
    """A problem and its correct solutions. `topic` is the name of its file."""

    problem: Problem
    solutions: tuple[str, ...]
    topic: str

    @property
    def is_in_pymeta_style(self) -> bool:
        return self.topic == "pymeta"

    @property
    def is_chinese(self) -> bool:
        return bool(re.search("[\u4e00-\u9fff]", self.problem.exercise.statement))

    @property
    def reads_stdin(self) -> bool:
        return not self.problem.tests[0].call


def read_tasks() -> list[Task]:
    """Every problem as written: its tests expect nothing yet."""
    return [
        _task(name, table, path.stem)
        for path in sorted(Path(__file__).with_name("problems").glob("*.toml"))
        for name, table in tomllib.loads(path.read_text(encoding="utf-8")).items()
    ]


def with_expected_outputs(tasks: Sequence[Task], labeller: Labeller) -> list[Task]:
    """The tasks with what their references print, as each one's comparison sees it.

    Raises unless every solution then passes.
    """
    completed = []
    # With no reference, tests that expect nothing yet have no say in how output is compared.
    unanswered = (replace(task.problem, exercise=replace(task.problem.exercise, reference="")) for task in tasks)
    outcomes = labeller.run_all((task.solutions[0], problem) for task, problem in zip(tasks, unanswered, strict=True))
    for task, verdict in zip(tasks, outcomes, strict=True):
        if verdict.label not in (NO_ERROR, LOGIC_ERROR) or len(verdict.outputs) < len(task.problem.tests):
            raise RuntimeError(f"The reference of {task.problem.id} does not finish: {verdict.output}")
        completed.append(_expecting(task, verdict.outputs))
    pairs = [(solution, task.problem) for task in completed for solution in task.solutions]
    failures = [
        f"{problem.id}: {verdict.output}"
        for (_, problem), verdict in zip(pairs, labeller.run_all(pairs), strict=True)
        if verdict.label != NO_ERROR
    ]
    if failures:
        raise RuntimeError("Some solutions fail.\n" + "\n".join(failures))
    return completed


def _task(name: str, table: dict[str, Any], topic: str) -> Task:
    starter = table.get("starter", "")
    solutions = tuple(_filled(starter, body) for body in table["solutions"])
    if "stdin" in table:
        tests = tuple(Case(stdin=text + "\n") for text in table["stdin"])
    else:
        tests = tuple(Case(call=table["call"].replace("{}", arguments)) for arguments in table["arguments"])
    examples = tests[: table.get("examples", 1)]
    exercise = Exercise(
        table["statement"],
        solutions[0],
        _GAP.sub("\n", starter),
        examples=examples,
        files=table.get("files", ()),
        compare=table.get("compare", ""),
    )
    return Task(Problem(name, exercise, tests, group=table.get("group", name)), solutions, topic)


def _filled(starter: str, body: str) -> str:
    return _GAP.sub(lambda gap: textwrap.indent(body, gap[1]), starter) if starter else body


def _expecting(task: Task, outputs: Sequence[str]) -> Task:
    tests = tuple(replace(case, expected=output) for case, output in zip(task.problem.tests, outputs, strict=True))
    examples = tests[: len(task.problem.exercise.examples)]
    exercise = replace(task.problem.exercise, statement=_statement(task, examples), examples=examples)
    return replace(task, problem=replace(task.problem, exercise=exercise, tests=tests))


def _statement(task: Task, examples: Sequence[Case]) -> str:
    rng = random.Random(task.problem.id)
    parts = [task.problem.exercise.statement]
    if task.is_in_pymeta_style or rng.random() < _SHARE_WITH_EXAMPLES:
        stdin_layouts: Sequence[str] = _CHINESE_LAYOUTS if task.is_chinese else _ENGLISH_LAYOUTS
        if task.is_in_pymeta_style:
            stdin_layouts = _PYMETA_LAYOUTS
        layout = rng.choice(stdin_layouts if task.reads_stdin else _CALL_LAYOUTS)
        parts += [
            layout.format(number=number, given=case.call or case.stdin.rstrip(), expected=case.expected.rstrip())
            for number, case in enumerate(examples, 1)
        ]
    return "\n\n".join(parts)
