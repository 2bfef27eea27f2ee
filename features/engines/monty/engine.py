"""Runs a program in Monty, and tells what happened in CPython's terms."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from misstep.features.engines.assertions import with_reporting_asserts
from misstep.features.engines.cpython.inside.protocol import EXITS
from misstep.features.engines.engine import End, Job, Run, RunOptions, made_by
from misstep.features.engines.matching import matches
from misstep.features.engines.monty import gaps, naming, session, shims
from misstep.features.engines.monty.rewrite import INDENT, Script, rewrite
from misstep.features.engines.transcript import TEST_BEGINS, Transcript, with_marked_prints
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import UNWRITABLE, Program

_MAIN = "_m_main"
_FIELDS = 6
_SURROGATE = re.compile("[\ud800-\udfff]")
# Monty quotes every missing key, so these may be text or not.
_KEY_OF_UNKNOWN_TYPE = re.compile(r"""['"](?:-?\d|\(|(?:True|False|None)')""")
_CPYTHON_NAMES = {shims.EOF_STAND_IN: "EOFError", "PatternError": "error"}
# A reference is run many times over while its inputs are chosen.
_script_of = lru_cache(maxsize=4)(rewrite)


@dataclass(frozen=True)
class MontyEngine:
    """Needs no sandbox of the system's, but lacks parts of Python. It runs only programs that compile."""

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
    """A run that met a set whose order Monty cannot know counts only if it goes the same way in the opposite order."""
    runs, met_sets = _run_in_order(script, jobs, options, seconds, backwards=False)
    if met_sets:
        others, _ = _run_in_order(script, [jobs[position] for position in met_sets], options, seconds, backwards=True)
        for position, other in zip(met_sets, others, strict=False):
            if not _end_alike(runs[position], other):
                runs[position] = Run(End.CANNOT_RUN, message="its result depends on the order of a set")
    return runs


def _end_alike(run: Run, other: Run) -> bool:
    """A set that is printed whole may come in any order, as it does from one CPython process to the next."""
    if (run.end, run.exception) != (other.end, other.exception):
        return False
    return run.end is not End.FINISHED or matches(run.transcript, other.transcript, Comparison.VALUES)


def _run_in_order(
    script: Script, jobs: Sequence[Job], options: RunOptions, seconds: float, backwards: bool
) -> tuple[list[Run], list[int]]:
    """The runs, and the positions of those that met a set of unknown order."""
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
    opening = shims.support_for(words, backwards) + opening + before.text
    numbers = {call: number for number, call in enumerate(calls)}
    results = session.execute(
        f"{opening}{script.text}{after.text}_m_run(_m_budget, {options.stop_at_crash})\n",
        [(_input_lines(job.case.stdin), numbers[job.case.call], job.steps, job.supplies) for job in jobs],
        options.budget,
        options.lines,
        seconds,
    )
    offset = opening.count("\n") + 1
    results = results[: len(jobs)]
    met_sets = [position for position, (_, fields, _) in enumerate(results) if shims.SET_ORDER in fields[_FIELDS:]]
    return [_interpreted(result, script, offset) for result in results], met_sets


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
        fragment = _fragment(with_marked_prints(with_reporting_asserts(call)))
        words |= fragment.words
        shared |= fragment.shared
        # Its lines are indented already, and those of a string must stay as they are: the `if` goes to their left.
        texts.append(f"    if _m_call == {number}:\n{INDENT}_m_print(end={TEST_BEGINS!r})\n{fragment.text}")
    return _Fragment("".join(texts), frozenset(words), frozenset(shared))


def _interpreted(result: session.Result, script: Script, offset: int) -> Run:
    output, fields, frames = result
    if fields[0] == session.OUT_OF_RESOURCES:
        return Run(End.UNFINISHED)
    if len(fields) < _FIELDS or not (fields[2].isdecimal() and fields[3].isdecimal()):
        return Run(End.CANNOT_RUN, message=fields[-1])
    ending, message, steps, unread, branches, supplied, *doubts = fields
    written = Transcript(naming.as_cpython_prints(output, script))
    run = Run(End.FINISHED, written, steps=int(steps), unread=int(unread), supplied=supplied)
    if branches:
        run.branches = frozenset(int(line) for line in branches[1:-1].split(", ") if line.isdecimal())
    if ending == session.OUT_OF_STEPS:
        run.end, run.line, run.depth = End.UNFINISHED, _line(frames, script, offset), len(frames)
    elif ending:
        run.end = End.CANNOT_RUN if gaps.is_gap(ending, message, script.program.source) else End.RAISED
        run.exception, run.message = _CPYTHON_NAMES.get(ending, ending), naming.as_cpython_says(message, script)
        if ending == "KeyError" and _KEY_OF_UNKNOWN_TYPE.match(run.message):
            run.message = ""
        if ending == "SystemExit" and not message.startswith(EXITS):  # Monty lets only text be raised with it
            run.message = f"{EXITS} 1: {run.message}"
        if frames:
            run.line = _line_of_exception(run.exception, message, frames, script, offset)
        if ending == "UnboundLocalError" and not _is_a_local(script.program, message, frames):
            run.exception = "NameError"
    for exception, _, said in (doubt.partition(" ") for doubt in doubts):
        if gaps.is_gap(exception, said, script.program.source):
            run.end, run.message = End.CANNOT_RUN, naming.as_cpython_says(said, script)
    return run


def _line(frames: session.Frames, script: Script, offset: int) -> int | None:
    for file, line, _ in reversed(frames):
        if file.startswith("<python-input-0") and 0 <= line - offset < len(script.origins):
            return script.origins[line - offset]
    return None


def _line_of_exception(exception: str, message: str, frames: session.Frames, script: Script, offset: int) -> int | None:
    if exception == "RecursionError":  # the last line is wherever the stack happened to run out
        lines = Counter(line for frame in frames if (line := _line([frame], script, offset)))
        return max(lines, key=lines.__getitem__, default=None)
    line = _line_of_unbound(script.program, _line(frames, script, offset), message)
    return _line_within_try(script.program, line, exception) if "except" in script.words else line


def _line_within_try(program: Program, line: int | None, exception: str) -> int | None:
    """When no handler takes an exception, Monty names the last handler's line. None if the true one is not evident."""
    for node in program.descendants.nodes:
        if isinstance(node, ast.Try) and node.handlers and _passed_over(node.handlers[-1], line, exception):
            parts = [part for statement in node.body for part in ast.walk(statement)]
            if exception == "EOFError":
                lines = {part.lineno for part in parts if isinstance(part, ast.Name) and part.id == "input"}
            else:
                lines = {part.lineno for part in parts if isinstance(part, ast.expr)}
            return lines.pop() if len(lines) == 1 else None
    return line


def _passed_over(handler: ast.ExceptHandler, line: int | None, exception: str) -> bool:
    """Whether the line is this handler's last, though the handler is for other exceptions."""
    taken = {part.id for part in ast.walk(handler.type) if isinstance(part, ast.Name)} if handler.type else set()
    cannot_raise = isinstance(handler.body[-1], ast.Pass | ast.Break | ast.Continue)
    cannot_raise |= exception == "EOFError" and "input" not in ast.unparse(handler.body[-1])
    return line == handler.end_lineno and cannot_raise and bool(taken) and exception not in taken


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
    return any(f"'{name}'" in message for name in program.index.function_locals)
