"""Tells a change that explains a failure from one that merely gets past the tests."""

import ast

from misstep.features.edits.draft import Change, Draft
from misstep.features.judging.trials import Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.nodes import same
from misstep.features.program.program import Program

_ENOUGH_TESTS = 3
_ENOUGH_OUTPUT = 25  # characters
_TIMES_THE_ANSWER, _WORDS_AROUND = 2, 80  # the second is in characters
_COMMON_MISTAKE = 4.5  # a weight


def is_trick(draft: Draft, change: Change, program: Program, verdict: Verdict) -> bool:
    """`program` is the draft after the change, and `verdict` is on that."""
    if any(map(_does_nothing, program.index.all(ast.Assign))) and not any(map(_does_nothing, draft.all(ast.Assign))):
        return True
    checked = [trial for trial in verdict.trials if trial.test.outputs]
    if checked and all(map(_buries_the_answer, checked)) and len(draft.actual) < len(checked[0].run.transcript.answer):
        return True
    if len(checked) >= _ENOUGH_TESTS:
        return _closes_a_branch(draft, change, program, verdict)
    # Among many rare changes, one is bound to fit a few short outputs.
    has_data = any(trial.case.stdin or trial.case.call for trial in checked) or "open" in draft.index.reads
    is_short = sum(len(trial.case.expected) for trial in checked) < _ENOUGH_OUTPUT
    return has_data and is_short and is_long_shot(change)


def is_long_shot(change: Change) -> bool:
    """Nothing but the runs speaks for it. Two of these that pass together were more likely fitted than found."""
    is_rare = change.weight < _COMMON_MISTAKE or change.cause == "wrong-constant"
    return is_rare and not change.nears_reference


def is_of_condition(draft: Draft, change: Change) -> bool:
    """Only for such a change must the verdict have branches."""
    return not change.evident and any(node.lineno == change.line for node in draft.all(ast.If, ast.While))


def _buries_the_answer(trial: Trial) -> bool:
    """A lenient grader only looks for the answer in the output, so to print everything would pass."""
    return len(trial.run.transcript.answer) > _TIMES_THE_ANSWER * len(trial.case.expected) + _WORDS_AROUND


def _does_nothing(assignment: ast.Assign) -> bool:
    """As `n = n`, which is a removal in disguise."""
    return same(assignment.targets[0], assignment.value)


def _closes_a_branch(draft: Draft, change: Change, program: Program, verdict: Verdict) -> bool:
    """A condition that has been made false for every input only switches the student's code off."""
    if not is_of_condition(draft, change) or len(program.lines) != len(draft.program.lines):
        return False
    entered = frozenset[int]().union(*(trial.run.branches for trial in verdict.trials))
    conditions: list[ast.If | ast.While] = [*program.index.all(ast.If), *program.index.all(ast.While)]
    headers = (node for node in conditions if node.lineno == change.line)
    return any(node.body[0].lineno not in entered for node in headers)
