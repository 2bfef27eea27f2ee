"""Finds the line that wrote the first wrong part of an answer, by running the program with its writers marked."""

import ast
import re
from dataclasses import replace

from rapidfuzz.distance import Prefix

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.edits.draft import Draft
from misstep.features.engines.auto import engine_for_edits
from misstep.features.engines.engine import End, RunOptions
from misstep.features.engines.transcript import TEST_BEGINS, Transcript
from misstep.features.judging.running import run_in_exercise
from misstep.features.program.edit import Splice, spliced
from misstep.features.program.nodes import called_name, last_line
from misstep.features.program.program import Program
from misstep.features.repair.standard import Standard

_MARK = "\x1f\x06"
_MARKED_LINE = re.compile(rf"{_MARK}(\d+);")
_MOST_MARKS = 300
_VIEWS = ("plain", "without_prompts", "answer", "echoed")


def at_first_wrong_writer(standard: Standard, draft: Draft, shown: Finding) -> Finding:
    """The finding on the `print` or `return` that gave the wrong answer. The mistake may lie above it."""
    tested = [node for node in draft.all(ast.FunctionDef) if re.search(rf"\b{node.name}\(", draft.case.call)]
    returns = [node for node in draft.all(ast.Return) if draft.index.scope(node) in tested]
    gives_none = shown.advice.cause in ("returns-nothing", "prints-instead-of-returning")
    if len(tested) == 1 and (returns or gives_none):
        [function] = tested
        if returns == function.body[-1:]:
            return replace(shown, line=returns[0].lineno)
        lines = _lines_reached(standard, draft, returns) if returns else []
        if lines == [] and gives_none:
            return replace(
                shown, line=last_line(function), advice=advise("returns-nothing", "at-end", name=function.name)
            )
        return replace(shown, line=lines[-1]) if lines and draft.case.call.count(f"{function.name}(") == 1 else shown
    prints = [node for node in draft.all(ast.Expr) if called_name(node.value) == "print"]
    if not prints or not shown.actual or "print(" in draft.case.call:
        return shown
    if len(prints) == 1:
        return replace(shown, line=prints[0].lineno)
    line = _first_wrong_print(_marked_output(standard, draft, prints), shown)
    is_wrong_before_none = gives_none and not draft.case.expected.startswith(shown.actual.removesuffix("None").rstrip())
    is_vague = line and (shown.advice.cause == "wrong-value" or is_wrong_before_none)
    return replace(shown, line=line, advice=advise("wrong-value", "first-difference") if is_vague else shown.advice)


def _lines_reached(standard: Standard, draft: Draft, returns: list[ast.Return]) -> list[int] | None:
    """During the test's call. The program may have made calls of its own before it."""
    marked = _marked_output(standard, draft, returns)
    return None if marked is None else [int(line) for line in _MARKED_LINE.findall(marked.rpartition(TEST_BEGINS)[2])]


def _marked_output(standard: Standard, draft: Draft, writers: list[ast.Expr] | list[ast.Return]) -> str | None:
    """The transcript, with each writer's line after its text. A `return` is marked once its value is worked out."""
    splices: list[Splice] = []
    for node in writers:
        mark = f"print(end={f'{_MARK}{node.lineno};'!r})"
        start, end = draft.layout.span(node)
        if isinstance(node, ast.Return):
            splices.append(
                Splice(start, end, f"return [({draft.text(node.value) if node.value else None}), {mark}][0]")
            )
        else:
            splices.append(Splice(end, end, f"; {mark}"))
    test, program = standard.test_of(draft.case), Program(spliced(draft.program.source, splices))
    if test is None or program.tree is None:
        return None
    exercise = standard.tests.exercise
    engine = engine_for_edits(standard.engine, draft.program, exercise.prelude, [test.case])
    runs = run_in_exercise(engine, program, exercise, [test.job], RunOptions())
    return runs[0].transcript.marked if runs and runs[0].end is End.FINISHED else None


def _first_wrong_print(marked: str | None, shown: Finding) -> int | None:
    assert shown.case and shown.actual
    parts = _MARKED_LINE.split(marked or "")
    whole = Transcript("".join(parts[::2]))
    view = next((view for view in _VIEWS if getattr(whole, view).startswith(shown.actual)), None)
    if view is None or len(parts) > 2 * _MOST_MARKS:
        return None
    right = min(Prefix.similarity(shown.case.expected, shown.actual), len(shown.actual) - 1)
    written = ""
    for text, line in zip(parts[::2], parts[1::2], strict=False):
        written += text
        if len(getattr(Transcript(written), view)) > right:
            return int(line)
    return None
