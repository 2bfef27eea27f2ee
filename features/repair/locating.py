"""Explains a failure: with a change that was tried and helped or, failing that, with the line where it shows."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misstep.features.causes.catalogue import Advice, advise
from misstep.features.causes.findings import Finding
from misstep.features.causes.mend import Effect, Mend
from misstep.features.causes.output_advice import LAYOUT
from misstep.features.defects import conditions, logic, loop_logic
from misstep.features.defects.from_flow import flow_findings
from misstep.features.defects.snippet import snippet_of
from misstep.features.edits.differences import lines_touched
from misstep.features.edits.draft import Change, Draft
from misstep.features.program.lookup import looks_answers_up
from misstep.features.program.nodes import LOOPS, last_line
from misstep.features.program.program import Program
from misstep.features.program.submission import Submission
from misstep.features.repair.instructions import instruction
from misstep.features.repair.search import Mended, search
from misstep.features.repair.standard import Standard
from misstep.features.repair.trying import Tried, best_change
from misstep.features.repair.writers import at_first_wrong_writer

# These say little more than that the line was changed.
_VAGUE = ("wrong-expression", "wrong-constant", "wrong-operator", "wrong-comparison", "needless-statement")
# A line with one of these does not do what it was written for, whatever the input. Many other findings are harmless.
_SURE_TO_SPOIL = frozenset({
    "caret-as-power", "constant-in-or", "does-not-end", "doubled-sign", "empty-range", "function-as-condition",
    "function-not-called", "loop-runs-once", "missing-f-prefix", "never-equal", "none-kept", "prints-no-value",
    "product-from-zero", "settled-condition", "total-restarted", "unreachable",
})  # fmt: skip
_SEEN_BETTER_IN_A_RUN = (*LAYOUT, "output-form", "edge-result")


class Explanation(NamedTuple):
    """fix: the program after a small change with which it meets the standard, if one was searched for and found.
    tried: the best of the changes that were tried first, whether or not it is advised.
    """

    finding: Finding
    fix: str | None = None
    tried: Tried | None = None


def explained(
    submission: Submission, standard: Standard | None, shown: Finding, static: Sequence[Finding], search_for_fix: bool
) -> Explanation:
    """The failure that was `shown` by a program which compiles. `static` has what was found without running it."""
    program = submission.program
    if standard is None or shown.case is None:
        mended = search(standard, program, static) if standard and search_for_fix else None
        finding = _with_fix(program, shown, mended, None, static) if mended else _at_exit(program, shown)
        return Explanation(finding, mended and mended.source)
    draft = Draft(program, submission.exercise.reference, shown)
    if stub := stub_in(draft, shown):
        return Explanation(stub)
    has_stalled = shown.cause == "does-not-end" and not shown.line  # and so would each change
    is_hopeless = has_stalled or (not shown.exception and looks_answers_up(program))
    tried = None if is_hopeless else best_change(standard, draft, static)
    mend = None
    if tried and tried.effect:
        mend = _mend(program, tried.change, tried.program.source, tried.effect, static)
        if search_for_fix and tried.passes and standard.accepts(tried.change, tried.program):
            return Explanation(shown.with_mend(mend), tried.program.source, tried)
    if search_for_fix and (mended := search(standard, program, static)):
        return Explanation(_with_fix(program, shown, mended, mend, static), mended.source, tried)
    if mend or shown.exception:
        return Explanation(shown.with_mend(mend) if mend else shown, None, tried)
    if borne_out := _borne_out(standard, draft, shown, static):
        return Explanation(replace(shown, line=borne_out.line, advice=borne_out.advice))
    is_located = shown.line or shown.cause in ("does-not-end", "wrong-prompt")
    return Explanation(shown if is_located else at_first_wrong_writer(standard, draft, shown))


def _mend(program: Program, change: Change, after: str, effect: Effect, static: Sequence[Finding]) -> Mend:
    return Mend(change.line, _mistake(program, change, static), instruction(program.source, after, change.line), effect)


def _mistake(program: Program, change: Change, static: Sequence[Finding]) -> Advice:
    """A check that found a mistake on the same line names it better than a change that merely works."""
    if change.cause in _VAGUE:
        for found in (*static, *_sure_logic_findings(program)):
            if found.line == change.line and found.cause not in ("does-not-end", *_SEEN_BETTER_IN_A_RUN):
                return found.advice
    return change.advice


def _with_fix(
    program: Program, shown: Finding, mended: Mended, quick: Mend | None, static: Sequence[Finding]
) -> Finding:
    """The reason advises just what the fix does. It keeps the name that it had without one, if that still fits."""
    mend = _mend(program, mended.main_change, mended.source, Effect.PASSES, static)
    is_same_place = quick and quick.line in {mend.line, *lines_touched(program.source, mended.source)}
    if quick and is_same_place and (quick.mistake.cause not in _VAGUE or mend.mistake.cause in _VAGUE):
        mend = replace(quick, instruction=instruction(program.source, mended.source, quick.line), effect=Effect.PASSES)
    return shown.with_mend(mend)


def stub_in(draft: Draft, shown: Finding) -> Finding | None:
    """A function that the failing test calls, and that has no code yet. To write it would be no repair."""
    if shown.cause == "not-written":
        return shown
    for function in draft.all(ast.FunctionDef) if not (shown.exception and shown.line) else ():
        is_empty = all(
            isinstance(getattr(node, "value", ast.Constant(0)), ast.Constant) and isinstance(node, ast.Pass | ast.Expr)
            for node in function.body
        )
        if is_empty and f"{function.name}(" in draft.case.call:
            return replace(shown, line=function.lineno, advice=advise("not-written", "empty", name=function.name))
    return None


def _at_exit(program: Program, finding: Finding) -> Finding:
    """A loop that always ends on its first pass is the fault of its last `return` or `break`."""
    if finding.cause != "loop-runs-once" or program.tree is None:
        return finding
    loops = (node for node in program.descendants.nodes if isinstance(node, LOOPS) and node.lineno == finding.line)
    inside = (node for loop in loops for statement in loop.body for node in ast.walk(statement))
    exits = [node for node in inside if isinstance(node, ast.Return | ast.Break)]
    if not exits:
        return finding
    last = max(exits, key=lambda node: node.lineno)
    advice = advise("loop-runs-once", "at-exit", name="return" if isinstance(last, ast.Return) else "break")
    return replace(finding, line=last.lineno, advice=advice)


def _borne_out(standard: Standard, draft: Draft, shown: Finding, static: Sequence[Finding]) -> Finding | None:
    """A fact that the code alone proves, and that can explain this failure. Nothing tried it, so it has no hint."""
    program = draft.program
    for found in (*(one for one in static if one.line and one.certain), *_sure_logic_findings(program)):
        if found.cause not in _SURE_TO_SPOIL or found.advice.variant in ("loop-may-stall", "bisection-stalls"):
            continue
        if shown.cause == found.cause if found.cause == "does-not-end" else not shown.strict:
            found = _at_exit(program, found)
            if _is_reached(standard, draft, found.line or 0) or found.cause == "unreachable":
                return replace(found, advice=found.advice.without_hint())
    return None


def _is_reached(standard: Standard, draft: Draft, line: int) -> bool:
    """Whether the failing run enters the block that holds the line."""
    headers = (node for node in draft.statements if isinstance(node, ast.If | ast.For | ast.While))
    blocks = (block for node in headers for block in (node.body, node.orelse) if block)
    starts = [
        block[0].lineno
        for block in blocks
        if block[0].lineno <= line <= last_line(block[-1]) and not draft.is_elif(block[0])
    ]
    test = standard.test_of(draft.case)
    if not starts or test is None or draft.symptom == "does-not-end":
        return True
    trials = standard.verdict_on(draft.program, [test], branches=True).trials
    return any(max(starts) in trial.run.branches for trial in trials)


def _sure_logic_findings(program: Program) -> list[Finding]:
    snippet = snippet_of(program)
    try:
        checked = [found for module in (conditions, logic, loop_logic) for found in module.check.findings(snippet)]
        found = [*checked, *flow_findings(snippet)]
    except RecursionError:  # nested too deeply to check
        return []
    return sorted((one for one in found if one.certain and not one.exception), key=lambda one: one.line or 0)
