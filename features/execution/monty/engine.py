"""Runs a program in Monty, and tells what happened in CPython's terms."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from misstep.features.core.program import UNWRITABLE, Program
from misstep.features.core.scopes import scopes_of
from misstep.features.execution.engine import End, Job, Run, RunOptions, made_by
from misstep.features.execution.monty import gaps, session, shims
from misstep.features.execution.monty.rewrite import INDENT, Script, rewrite
from misstep.features.execution.transcript import TEST_BEGINS, Transcript, with_marked_prints, without_addresses

_MAIN = "_m_main"
_FIELDS = 6
_SURROGATE = re.compile("[\ud800-\udfff]")
_CPYTHON_NAMES = {shims.EOF_STAND_IN: "EOFError", "PatternError": "re.error"}
# A reference is run many times over while its inputs are chosen.
_script_of = lru_cache(maxsize=4)(rewrite)


class MontyEngine:
    """Needs no sandbox of the system's, but lacks parts of Python. It runs only programs that compile."""

    name = "monty"

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        if not jobs:
            return []
        try:
            runs = _run(_script_of(program, options.branches, options.readers), jobs, options)
        except UNWRITABLE:
            return [Run(End.CANNOT_RUN, message="the program is nested too deeply for Monty")]
        crashes = (count for count, run in enumerate(runs, 1) if run.end is not End.FINISHED)
        return made_by(self.name, runs[: next(crashes, None)] if options.stop_at_crash else runs)


MONTY = MontyEngine()


def _run(script: Script, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
    calls = tuple(dict.fromkeys(job.case.call for job in jobs))
    before, after = _fragment(options.prelude), _dispatch(calls)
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
    results = session.execute(
        f"{opening}{script.text}{after.text}_m_run(_m_budget)\n",
        [(_input_lines(job.case.stdin), numbers[job.case.call], job.steps, job.supplies) for job in jobs],
        options.budget,
        options.lines,
    )
    offset = opening.count("\n") + 1
    return [_interpreted(result, script, offset) for result in results[: len(jobs)]]


@lru_cache(maxsize=256)
def _input_lines(stdin: str) -> list[str]:
    text = _SURROGATE.sub("?", stdin).replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n") if text else []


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
        fragment = _fragment(with_marked_prints(call))
        words |= fragment.words
        shared |= fragment.shared
        # Its lines are indented already, and those of a string must stay as they are: the `if` goes to their left.
        texts.append(f"    if _m_call == {number}:\n{INDENT}_m_print(end={TEST_BEGINS!r})\n{fragment.text}")
    return _Fragment("".join(texts), frozenset(words), frozenset(shared))


def _interpreted(result: session.Result, script: Script, offset: int) -> Run:
    output, fields, frames = result
    if fields[0] == session.OUT_OF_RESOURCES:
        return Run(End.UNFINISHED)
    if len(fields) != _FIELDS or not (fields[2].isdecimal() and fields[3].isdecimal()):
        return Run(End.CANNOT_RUN, message=fields[-1])
    ending, message, steps, unread, branches, supplied = fields
    run = Run(
        End.FINISHED, Transcript(without_addresses(output)), steps=int(steps), unread=int(unread), supplied=supplied
    )
    if branches:
        run.branches = frozenset(int(line) for line in branches[1:-1].split(", ") if line.isdecimal())
    if ending == session.OUT_OF_STEPS:
        run.end, run.line, run.depth = End.UNFINISHED, _line(frames, script, offset), len(frames)
    elif ending:
        run.end = End.CANNOT_RUN if gaps.is_gap(ending, message, script.program.source) else End.RAISED
        run.exception, run.message = _CPYTHON_NAMES.get(ending, ending), message.replace("_m_", "")
        if frames:
            run.line = _line_of_unbound(script.program, _line(frames, script, offset), message)
        if ending == "UnboundLocalError" and not _is_a_local(script.program, message, frames):
            run.exception = "NameError"
    return run


def _line(frames: session.Frames, script: Script, offset: int) -> int | None:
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


def _is_a_local(program: Program, message: str, frames: session.Frames) -> bool:
    """Whether an unbound variable is a function's. The program's globals are locals only because we made them so."""
    if frames:
        return frames[-1][2] != _MAIN
    assert program.tree is not None
    return any(f"'{name}'" in message for name in scopes_of(program.tree).function_locals)
