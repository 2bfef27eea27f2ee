"""How far each line of a program is to be suspected, from the runs that reach it."""

import ast
import math
from collections.abc import Sequence

from misstep.features.causes.findings import Finding
from misstep.features.judging.trials import Mark, Trial
from misstep.features.program.nodes import last_line
from misstep.features.repair.edits.draft import Draft

_NEVER_IN_A_FAILURE = 0.3  # not 0, since moving such a line can still matter
_WITH_A_FINDING = 1.5


def by_findings(static: Sequence[Finding]) -> dict[int, float]:
    return {finding.line: _WITH_A_FINDING for finding in static if finding.line}


def by_coverage(draft: Draft, trials: Sequence[Trial]) -> dict[int, float]:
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
