"""The five extractors."""

from collections.abc import Iterator

from misstep.features.core.findings import Finding
from misstep.features.core.program import Program
from misstep.features.defects import (
    compatibility,
    conditions,
    logic,
    loop_logic,
    performance,
    runtime,
    security,
    values,
)
from misstep.features.defects.checks import Checked
from misstep.features.defects.python2 import translate
from misstep.features.defects.snippet import snippet_of
from misstep.features.flow.machine import Grade

# A fragment may rely on names from code that is not shown, need not print, and may raise on purpose.
_USUAL_IN_FRAGMENTS = frozenset({"undefined-name", "used-before-definition", "never-prints", "no-effect", "raises"})


class Security(Checked):
    """Unsafe calls, text that flows into commands and queries, and secrets in the code.

    >>> from misstep.features.core.submission import Submission
    >>> Security().measure(Submission("import os as o\\no.system('ls ' + input())")).findings[0].cause
    'shell-injection'
    """

    family = "security"
    checks = (security.check,)


class Performance(Checked):
    """Work inside loops that could be done once, and the wrong container for a job."""

    family = "performance"
    checks = (performance.check,)


class Compatibility(Checked):
    """Python 2's syntax, and the modules, names and methods that Python 3 has removed."""

    family = "compatibility"
    checks = (compatibility.check,)

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        if program.tree is None and not program.beyond_limits:
            translation = translate(program.source)
            if translation.is_python2:
                yield from (Finding(None, *found) for found in translation.found)


class Logic(Checked):
    """Code that runs, yet cannot mean what its author meant."""

    family = "logic"
    checks = (conditions.check, logic.check, loop_logic.check)

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        yield from (finding for finding in _from_flow(program) if finding.exception is None)


class Runtime(Checked):
    """What flow analysis finds, as far as it holds for a fragment, and risks that need no knowledge of the values."""

    family = "runtime"
    checks = (runtime.check, values.check)

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        yield from (finding for finding in _from_flow(program) if finding.exception)


def _from_flow(program: Program) -> Iterator[Finding]:
    for fault in snippet_of(program).faults if program.tree else ():
        if fault.cause not in _USUAL_IN_FRAGMENTS:
            yield Finding(fault.exception, fault.line, fault.cause, fault.message, fault.grade != Grade.RISK)
