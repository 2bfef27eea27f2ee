"""The extractors of the seven-class model: one for each kind of defect that static checks can find."""

from collections.abc import Iterator

from misstep.features.core.findings import Finding
from misstep.features.core.program import Program
from misstep.features.defects import (
    compatibility,
    conditions,
    logic,
    loop_logic,
    names,
    performance,
    runtime,
    security,
    values,
)
from misstep.features.defects.checks import DefectExtractor
from misstep.features.defects.from_flow import flow_findings
from misstep.features.defects.python2 import translate
from misstep.features.defects.snippet import snippet_of


class Security(DefectExtractor):
    """Unsafe calls, text that flows into commands and queries, and secrets in the code.

    >>> from misstep.features.core.submission import Submission
    >>> Security().measure(Submission("import os as o\\no.system('ls ' + input())")).findings[0].cause
    'shell-injection'
    """

    family = "security"
    checks = (security.check,)


class Performance(DefectExtractor):
    """Work inside loops that could be done once, and the wrong container for a job."""

    family = "performance"
    checks = (performance.check,)


class Compatibility(DefectExtractor):
    """Python 2's syntax, and the modules, names and methods that Python 3 has removed."""

    family = "compatibility"
    checks = (compatibility.check,)

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        if program.tree is None and not program.beyond_limits:
            translation = translate(program.source)
            if translation.is_python2:
                yield from (Finding.from_advice(None, found.line, found.advice) for found in translation.found)


class Logic(DefectExtractor):
    """Code that runs, but almost surely does not do what was intended."""

    family = "logic"
    checks = (conditions.check, logic.check, loop_logic.check)
    uses_flow = True

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        yield from (finding for finding in _from_flow(program) if finding.exception is None)


class Runtime(DefectExtractor):
    """What flow analysis finds, as far as it holds for a fragment, and risks that need no knowledge of the values."""

    family = "runtime"
    checks = (names.check, runtime.check, values.check)
    uses_flow = True

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        yield from (finding for finding in _from_flow(program) if finding.exception)


def _from_flow(program: Program) -> Iterator[Finding]:
    if program.tree:
        yield from flow_findings(snippet_of(program))
