"""How far each line of a program is to be suspected, from the runs that reach it and the values that it gives."""

import ast
import math
import re
from collections.abc import Sequence

from misstep.features.causes.findings import Finding
from misstep.features.edits.draft import Draft
from misstep.features.judging.trials import Mark, Trial
from misstep.features.program.nodes import last_line, line_of, names_in

_NEVER_IN_A_FAILURE = 0.3  # not 0, since moving such a line can still matter
_WITH_A_FINDING = 1.5
_FAILING_LINE, _NEXT_TO_IT, _ELSEWHERE = 1.6, 1.3, 0.6


def suspicion_of(draft: Draft, static: Sequence[Finding], trials: Sequence[Trial]) -> dict[int, float]:
    """A factor for each line's changes, from all that is known. `trials` may be empty."""
    factors = _by_data(draft) if draft.line else _by_calls(draft)
    for more in (_by_coverage(draft, trials), {found.line: _WITH_A_FINDING for found in static if found.line}):
        factors |= {line: factors.get(line, 1) * factor for line, factor in more.items()}
    return factors


def _by_data(draft: Draft) -> dict[int, float]:
    """The failing line comes first, then those that give it its values and those that decide whether it runs."""
    factors = dict.fromkeys(range(1, len(draft.program.lines) + 1), _ELSEWHERE)
    headers = draft.enclosing(ast.If, ast.For, ast.While)
    if draft.symptom in ("does-not-end", "reads-too-much"):  # any line of the loop may keep it going
        for loop in draft.enclosing(ast.For, ast.While):
            factors |= dict.fromkeys(range(loop.lineno, last_line(loop) + 1), _FAILING_LINE)
    names = [node for node in draft.nodes_on_line if isinstance(node, ast.Name)]
    for binding in (binding for name in names for binding in draft.index.bindings_of(name)):
        first = line_of(binding)
        last = last_line(binding) if isinstance(binding, ast.FunctionDef) else first
        factors |= {line: max(factors[line], _NEXT_TO_IT) for line in range(first, last + 1)}
    factors |= {header.lineno: max(factors[header.lineno], _NEXT_TO_IT) for header in headers}
    return factors | {draft.line: _FAILING_LINE}


def _by_calls(draft: Draft) -> dict[int, float]:
    """A function that the failing test cannot reach is not to blame. A method may be called without being named."""
    functions = {node.name: node for node in draft.tree.body if isinstance(node, ast.FunctionDef)}
    reached = [name for name in functions if name in re.findall(r"\w+", draft.case.call)]
    for name in reached:
        reached += [other for other in names_in(functions[name]) if other in functions and other not in reached]
    others = [function for name, function in functions.items() if reached and name not in reached]
    return {line: _NEVER_IN_A_FAILURE for node in others for line in range(node.lineno, last_line(node) + 1)}


def _by_coverage(draft: Draft, trials: Sequence[Trial]) -> dict[int, float]:
    """A factor for the lines of each branch: above 1 if failing runs take it more than passing ones do.

    It is the branch's Ochiai coefficient over that of a line which every run reaches. The runs must record branches.
    """
    failing = [trial.run.branches for trial in trials if trial.mark is not Mark.AGREES]
    factors: dict[int, float] = {}
    for statement in draft.statements if failing else ():  # the outer ones come first
        if isinstance(statement, ast.If | ast.For | ast.While):
            for block in (statement.body, statement.orelse):
                if block and not draft.is_elif(block[0]):
                    first = block[0].lineno
                    failed = sum(first in branches for branches in failing)
                    reached = sum(first in trial.run.branches for trial in trials)
                    relative = failed / len(failing) * math.sqrt(len(trials) / reached) if failed else 0
                    factor = max(math.sqrt(relative), _NEVER_IN_A_FAILURE)
                    factors |= dict.fromkeys(range(first, last_line(block[-1]) + 1), factor)
    return factors
