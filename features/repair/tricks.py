"""Tells a change that explains a failure from one that merely gets past the tests."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from misstep.features.edits.draft import Change, Draft
from misstep.features.judging.trials import Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.nodes import same
from misstep.features.program.program import Program
from misstep.features.repair.standard import Standard

_ENOUGH_TESTS = 3
_NUMBER = re.compile(r"\d+")
_TIMES_THE_ANSWER, _WORDS_AROUND = 2, 80  # the second is in characters
_COMMON_MISTAKE = 4.5  # a weight


def is_trick(standard: Standard, draft: Draft, change: Change, program: Program, verdict: Verdict) -> bool:
    """`program` is the draft after the change, and `verdict` is on that."""
    if _idle_parts(program) > _idle_parts(standard.original if standard.original.tree else draft.program):
        return True
    checked = [trial for trial in verdict.trials if trial.test.outputs]
    if checked and _buries_the_answer(draft, checked):
        return True
    if len(checked) >= _ENOUGH_TESTS and _closes_a_branch(draft, change, program, verdict):
        return True
    return is_long_shot(change) and not standard.is_telling


def is_long_shot(change: Change) -> bool:
    """Nothing but the runs speaks for it. Two of these that pass together were more likely fitted than found."""
    is_rare = change.weight < _COMMON_MISTAKE or change.cause == "wrong-constant"
    return is_rare and not change.nears_reference


def is_of_condition(draft: Draft, change: Change) -> bool:
    """Only for such a change must the verdict have branches."""
    return not change.evident and any(node.lineno == change.line for node in draft.all(ast.If, ast.While))


def _buries_the_answer(draft: Draft, trials: Sequence[Trial]) -> bool:
    """A lenient grader only looks for the answer in the output, so it passes a program that also prints a wrong one."""
    failed = replace(draft.case, expected="", writes=())
    trial = next((one for one in trials if one.test.input == failed), trials[0])
    texts = (trial.test.outputs[0].answer, draft.actual, trial.run.transcript.answer)
    wanted, before, after = (len(_NUMBER.findall(text)) for text in texts)
    return 0 < wanted <= before < after or (len(texts[1]) < len(texts[2]) and all(map(_says_far_more, trials)))


def _says_far_more(trial: Trial) -> bool:
    return len(trial.run.transcript.answer) > _TIMES_THE_ANSWER * len(trial.case.expected) + _WORDS_AROUND


def _idle_parts(program: Program) -> int:
    """How many are like `n = n`, `n > n` or a `for` that cannot come round, each of which is a removal in disguise."""
    assignments = sum(same(node.targets[0], node.value) for node in program.index.all(ast.Assign))
    comparisons = sum(same(node.left, node.comparators[0]) for node in program.index.all(ast.Compare))
    return assignments + comparisons + sum(map(_runs_once, program.index.all(ast.For)))


def _runs_once(loop: ast.For) -> bool:
    leaves = any(isinstance(statement, ast.Break | ast.Return) for statement in loop.body)
    return leaves and not any(isinstance(node, ast.Continue) for node in ast.walk(loop))


def _closes_a_branch(draft: Draft, change: Change, program: Program, verdict: Verdict) -> bool:
    """A condition that has been made false for every input only switches the student's code off."""
    if not is_of_condition(draft, change) or len(program.lines) != len(draft.program.lines):
        return False
    entered = frozenset[int]().union(*(trial.run.branches for trial in verdict.trials))
    conditions: list[ast.If | ast.While] = [*program.index.all(ast.If), *program.index.all(ast.While)]
    headers = (node for node in conditions if node.lineno == change.line)
    return any(node.body[0].lineno not in entered for node in headers)
