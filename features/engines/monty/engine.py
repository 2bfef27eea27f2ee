"""Runs a plain program in Monty. An exception that CPython might not have raised leaves the run unmade."""

import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from misstep.features.engines.engine import End, Job, Run, RunOptions, made_by
from misstep.features.engines.monty import driver, plain, session
from misstep.features.engines.monty.rewrite import INDENT, Script, rewrite
from misstep.features.engines.transcript import TEST_BEGINS, Transcript, with_marked_prints
from misstep.features.program.program import UNWRITABLE, Program

_MAIN = "_m_main"
_FIELDS = 6
_SURROGATE = re.compile("[\ud800-\udfff]")
_BELIEVED = frozenset(
    {"EOFError", "IndexError", "KeyError", "NameError", "TypeError", "ValueError", "ZeroDivisionError"}
)
# Monty admits a gap; takes every variable for a local; or cannot read the digits of another script.
_DOUBTFUL = re.compile(r"[Mm]onty|not yet|not (?:currently )?implemented|local variable|(?![0-9])\d")
# It quotes every missing key, so these may be text or not.
_KEY_OF_UNKNOWN_TYPE = re.compile(r"""['"](?:-?\d|\(|(?:True|False|None)')""")
# A reference is run many times over while its inputs are chosen.
_script_of = lru_cache(maxsize=4)(rewrite)


@dataclass(frozen=True)
class MontyEngine:
    """`seconds` is the CPU time for all of a program's jobs."""

    seconds: float = session.SECONDS
    name = "monty"

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        if not jobs:
            return []
        try:
            runs = _run(_script_of(program, options.branches, options.readers), jobs, options, self.seconds)
        except UNWRITABLE:
            return [Run(End.CANNOT_RUN, message="the program is nested too deeply for Monty")]
        crashes = (count for count, run in enumerate(runs, 1) if run.end is not End.FINISHED)
        return made_by(self.name, runs[: next(crashes, None)] if options.stop_at_crash else runs)


MONTY = MontyEngine()


def _run(script: Script, jobs: Sequence[Job], options: RunOptions, seconds: float) -> list[Run]:
    calls = tuple(dict.fromkeys(job.case.call for job in jobs))
    before, after = _fragment(options.prelude), _dispatch(calls)
    words = script.words | before.words | after.words
    # A program may use a builtin and later take its name, so these start as locals that hold the builtin.
    defaults = "".join(f", {name}={name}" for name in sorted(words & plain.BUILTINS))
    opening = f"def {_MAIN}(_m_call{defaults}):\n    if True:\n{INDENT}pass\n"
    if shared := script.shared | before.shared | after.shared:
        opening += f"{INDENT}if 0: {' = '.join(sorted(shared))} = 0\n"
    opening = driver.driver_for(words) + opening + before.text
    numbers = {call: number for number, call in enumerate(calls)}
    stops = f"{options.stop_at_crash}, {options.stop_if_first_raises}"
    results = session.execute(
        f"{opening}{script.text}{after.text}_m_run(_m_budget, {stops})\n",
        [(_input_lines(job.case.stdin), numbers[job.case.call], job.steps, job.supplies) for job in jobs],
        options.budget,
        options.lines,
        seconds,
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
    """A plain prelude or test's code, ready to stand beside the program."""
    if not code.strip():
        return _Fragment()
    script = rewrite(Program(code))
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
    run = Run(End.FINISHED, Transcript(output), steps=int(steps), unread=int(unread), supplied=supplied)
    if branches:
        run.branches = frozenset(int(line) for line in branches[1:-1].split(", ") if line.isdecimal())
    if ending == session.OUT_OF_STEPS:
        run.end, run.line, run.depth = End.UNFINISHED, _line(frames, script, offset), len(frames)
    elif ending:
        run.exception, run.message = "EOFError" if ending == driver.EOF_STAND_IN else ending, message
        run.end = End.RAISED if _is_believed(run, script) else End.CANNOT_RUN
        run.line = _line(frames, script, offset)
    return run


def _is_believed(run: Run, script: Script) -> bool:
    if run.exception not in _BELIEVED or _DOUBTFUL.search(run.message):
        return False
    if run.exception == "NameError" and "eval" in script.words:  # which sees neither every variable nor every built-in
        return {*script.program.index.bound_names, *vars(builtins)}.isdisjoint(re.findall(r"'(\w+)'", run.message))
    return not (run.exception == "KeyError" and _KEY_OF_UNKNOWN_TYPE.match(run.message))


def _line(frames: session.Frames, script: Script, offset: int) -> int | None:
    for file, line, _ in reversed(frames):
        if file.startswith("<python-input-0") and 0 <= line - offset < len(script.origins):
            return script.origins[line - offset]
    return None
