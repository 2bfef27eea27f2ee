"""Runs a rewritten program on cases, and tells what happened in CPython's terms."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from misstep.features.core.program import Program
from misstep.features.core.submission import comparable_output
from misstep.features.execution.monty import gaps, sandbox, shims
from misstep.features.execution.monty.rewrite import INDENT, Script, rewrite

_MAIN = "_m_main"
_FIELDS = 6
_SURROGATE = re.compile("[\ud800-\udfff]")
_CPYTHON_NAMES = {shims.EOF_STAND_IN: "EOFError", "PatternError": "re.error"}


class End(Enum):
    FINISHED = auto()
    RAISED = auto()
    UNFINISHED = auto()
    CANNOT_RUN = auto()


class Job(NamedTuple):
    """One run. `lines` is stdin; a script with readers takes lines from each reader's supply."""

    lines: Sequence[str]
    call: str
    steps: int
    supplies: Sequence[Sequence[str]] = ()


@dataclass(slots=True)
class Run:
    """`line` is known for the first run to raise each exception, if it came from the program itself."""

    end: End
    output: str = ""
    exception: str = ""
    message: str = ""
    line: int | None = None
    depth: int = 0
    steps: int = 0
    unread: int = 0
    branches: frozenset[str] = frozenset()
    supplied: str = ""


def job(stdin: str, call: str, steps: int) -> Job:
    text = _SURROGATE.sub("?", stdin).replace("\r\n", "\n")
    return Job(text.removesuffix("\n").split("\n") if text else [], call, steps)


def run(script: Script, jobs: Sequence[Job], budget: int, prelude: str = "", traced: bool = False) -> list[Run]:
    """The runs, in order. They stop early once `budget` steps are spent, or at a limit of time, memory or output."""
    calls = tuple(dict.fromkeys(job.call for job in jobs))
    before, after = _fragment(prelude), _dispatch(calls)
    words = script.words | before.words | after.words
    # A program may use a builtin and later take its name, so these start as locals that hold the builtin.
    defaults = "".join(f", {name}={name}" for name in sorted(words & gaps.BUILTINS))
    opening = f"def {_MAIN}(_m_call{defaults}):\n    if True:\n{INDENT}pass\n"
    if shared := script.shared | before.shared | after.shared:
        opening += f"{INDENT}if 0: {' = '.join(sorted(shared))} = 0\n"
    if "random" in words:
        opening += f"{INDENT}_m_seed(0)\n"
        words |= {"_m_seed"}
    opening = shims.support_for(words) + opening + before.text
    numbers = {call: number for number, call in enumerate(calls)}
    results = sandbox.execute(
        f"{opening}{script.text}{after.text}_m_run(_m_budget)\n",
        [(job.lines, numbers[job.call], job.steps, job.supplies) for job in jobs],
        budget,
        traced,
    )
    offset = opening.count("\n") + 1
    return [_interpreted(result, script, offset) for result in results[: len(jobs)]]


class _Fragment(NamedTuple):
    text: str = ""
    words: frozenset[str] = frozenset()
    shared: frozenset[str] = frozenset()


@lru_cache(maxsize=256)
def _fragment(code: str) -> _Fragment:
    """A prelude or a test's code, ready to stand beside the program."""
    if not code.strip():
        return _Fragment()
    program = Program(code)
    if program.tree is None:
        return _Fragment(f"{INDENT}raise NotImplementedError('Monty cannot compile the test')\n")
    script = rewrite(program)
    return _Fragment(script.text, script.words, script.shared)


@lru_cache(maxsize=1024)
def _dispatch(calls: tuple[str, ...]) -> _Fragment:
    """Code that runs the call whose number is `_m_call`."""
    texts, words, shared = [], set[str](), set[str]()
    for number, call in enumerate(calls):
        if not call.strip():
            continue
        fragment = _fragment(call)
        words |= fragment.words
        shared |= fragment.shared
        # Its lines are indented already, and those of a string must stay as they are: the `if` goes to their left.
        texts.append(f"    if _m_call == {number}:\n{INDENT}pass\n{fragment.text}")
    return _Fragment("".join(texts), frozenset(words), frozenset(shared))


def _interpreted(result: sandbox.Result, script: Script, offset: int) -> Run:
    output, fields, frames = result
    if fields[0] == sandbox.OUT_OF_RESOURCES:
        return Run(End.UNFINISHED)
    if len(fields) != _FIELDS or not (fields[2].isdecimal() and fields[3].isdecimal()):
        return Run(End.CANNOT_RUN, message=fields[-1])
    ending, message, steps, unread, branches, supplied = fields
    run = Run(End.FINISHED, comparable_output(output), steps=int(steps), unread=int(unread), supplied=supplied)
    if branches:
        run.branches = frozenset(branches[1:-1].split(", "))
    if ending == sandbox.OUT_OF_STEPS:
        run.end, run.line, run.depth = End.UNFINISHED, _line(frames, script, offset), len(frames)
    elif ending:
        run.end = End.CANNOT_RUN if gaps.is_gap(ending, message, script.program.source) else End.RAISED
        run.exception, run.message = _CPYTHON_NAMES.get(ending, ending), message.replace("_m_", "")
        if frames:
            run.line = _line_of_unbound(script.program, _line(frames, script, offset), message)
        if ending == "UnboundLocalError" and not _is_a_local(script.program, message, frames):
            run.exception = "NameError"
    return run


def _line(frames: sandbox.Frames, script: Script, offset: int) -> int | None:
    for file, line, _ in reversed(frames):
        if file.startswith("<python-input-0") and 0 <= line - offset < len(script.origins):
            return script.origins[line - offset]
    return None


def _line_of_unbound(program: Program, line: int | None, message: str) -> int | None:
    """When `x += 1` finds no x, Monty names the position before it."""
    name = re.search(r"variable '(\w+)'", message)
    if name is None or re.search(rf"\b{name[1]}\b", program.lines[line - 1] if line else ""):
        return line
    updates = [number for number, text in enumerate(program.lines, 1) if re.search(rf"\b{name[1]}\s*\S\S?=", text)]
    return next((number for number in updates if number > (line or 0)), line)


def _is_a_local(program: Program, message: str, frames: sandbox.Frames) -> bool:
    """Whether an unbound variable is a function's. The program's globals are locals only because we made them so."""
    if frames:
        return frames[-1][2] != _MAIN
    return any(f"'{name}'" in message for name in _function_locals(program))


@lru_cache(maxsize=4)
def _function_locals(program: Program) -> frozenset[str]:
    assert program.tree is not None
    return frozenset(
        node.id
        for function in ast.walk(program.tree)
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    )
