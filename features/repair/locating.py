"""Gives a wrong answer a line and a named mistake: from a fix, or else in two calls of the engine at most."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.causes.mend import Effect, Mend
from misstep.features.causes.output_advice import LAYOUT
from misstep.features.defects import conditions, logic, loop_logic
from misstep.features.defects.from_flow import flow_findings
from misstep.features.defects.snippet import snippet_of
from misstep.features.program.edit import apply
from misstep.features.program.lookup import looks_answers_up
from misstep.features.program.nodes import LOOPS, called_name
from misstep.features.program.program import Program
from misstep.features.program.submission import Submission
from misstep.features.repair.edits.draft import Change, Draft
from misstep.features.repair.edits.logic_repairs import COMMON_RULES, likely_changes
from misstep.features.repair.instructions import instruction
from misstep.features.repair.search import search
from misstep.features.repair.sifting import Budget, sift, spread
from misstep.features.repair.standard import Standard
from misstep.features.repair.suspicion import by_findings

_CHANGES_TRIED, _CHANGES_CONFIRMED = 16, 4
_CONFIRMING_TESTS = 7
_LIKELY_SHARE = 0.7  # of those tests; a change that passes so many is on a faulty line, if not the only one
_FAULTS_OF_WRITING = (LAYOUT - {"extra-output"}) | {"prints-instead-of-returning", "returns-nothing"}
_BUDGET = 60_000  # steps


class Explanation(NamedTuple):
    """A wrong answer's finding, and the program after a small change with which it passes, if one was found."""

    finding: Finding
    fix: str | None = None


def explained(
    submission: Submission, standard: Standard | None, shown: Finding, static: Sequence[Finding], search_for_fix: bool
) -> Explanation:
    """The failure that was `shown`, with the line and the mistake behind it if one is likely.

    `static` has what was found without running the program.
    """
    mended = search(standard, submission.program, submission.code, static) if standard and search_for_fix else None
    if shown.case is None:
        finding = _at_exit(submission.program, shown)
    elif mended and mended.main_change:
        finding = _blamed_on(shown, mended.main_change, static, submission.code, mended.source, Effect.PASSES)
    else:
        finding = _located(submission, standard, shown, static)
    return Explanation(finding, mended.source if mended else None)


def _located(submission: Submission, standard: Standard | None, shown: Finding, static: Sequence[Finding]) -> Finding:
    draft = Draft(submission.program, submission.exercise.reference)
    if standard and (change := _confirmed_change(standard, draft, shown, static)):
        return _blamed_on(shown, change, static, submission.code, apply(submission.code, [change.edit]), Effect.PASSES)
    if borne_out := _borne_out(submission, shown, static):
        return replace(shown, line=borne_out.line, advice=borne_out.advice)
    return replace(shown, line=shown.line or _only_writer(draft, shown))


def _blamed_on(
    shown: Finding, change: Change, static: Sequence[Finding], before: str, after: str, effect: Effect
) -> Finding:
    """A check that found a mistake on the same line names it better than a change that merely works."""
    advice = change.advice
    if advice.cause.startswith(("wrong-", "needless-")):
        named = (one.advice for one in static if one.line == change.line)
        advice = next(named, advice)
    return shown.with_mend(Mend(change.line, advice, instruction(before, after, change.line), effect))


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


def _confirmed_change(standard: Standard, draft: Draft, shown: Finding, static: Sequence[Finding]) -> Change | None:
    """The likeliest of the common changes that mends the failing input, and passes some others too."""
    test = standard.test_of(shown.case) if shown.case else None
    has_stalled = shown.cause == "does-not-end" and not shown.line  # and so would each change
    if test is None or has_stalled or looks_answers_up(draft.program):
        return None
    budget = Budget(_BUDGET)
    changes = likely_changes(draft, COMMON_RULES, _CHANGES_TRIED, by_findings(static), shown.cause)
    sifted = sift(standard, draft, changes, [test], budget)
    hopeful = [change for change, [trial] in sifted.items() if trial.passes][:_CHANGES_CONFIRMED]
    others = spread([other for other in standard.ordinary_tests if other is not test], _CONFIRMING_TESTS)
    if not others:
        return next(iter(hopeful), None)
    passed = {
        change: sum(trial.passes for trial in trials)
        for change, trials in sift(standard, draft, hopeful, others, budget).items()
    }
    best = max(passed, key=passed.__getitem__, default=None)
    return best if best and passed[best] >= len(others) * _LIKELY_SHARE else None


def _borne_out(submission: Submission, shown: Finding, static: Sequence[Finding]) -> Finding | None:
    """A static finding that can explain this failure."""
    findings = [found for found in static if found.line]
    findings += _sure_logic_findings(submission.program)
    for found in findings:
        if found.cause == "returns-nothing":  # it is on the `def`, which is seldom the line to change
            continue
        if found.cause in LAYOUT:
            explains = shown.strict and shown.cause in LAYOUT
        elif found.cause == "does-not-end":
            explains = shown.cause == found.cause
        else:
            explains = not shown.strict
        if explains:
            return _at_exit(submission.program, found)
    return None


def _sure_logic_findings(program: Program) -> list[Finding]:
    snippet = snippet_of(program)
    try:
        checked = [found for module in (conditions, logic, loop_logic) for found in module.check.findings(snippet)]
        found = [*checked, *flow_findings(snippet)]
    except RecursionError:  # nested too deeply to check
        return []
    return sorted((one for one in found if one.certain and not one.exception), key=lambda one: one.line or 0)


def _only_writer(draft: Draft, shown: Finding) -> int | None:
    """Where the answer is badly laid out, or is not returned, the one statement that gives it."""
    prints = [call.lineno for call in draft.all(ast.Call) if called_name(call) == "print"]
    returns = [node.lineno for node in draft.all(ast.Return)]
    writers = returns if returns and shown.case and shown.case.call else prints
    return writers[0] if len(writers) == 1 and shown.cause in _FAULTS_OF_WRITING else None
