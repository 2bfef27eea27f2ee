"""The extractors of the seven-class model: one for each kind of defect that static checks can find."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import ClassVar

from misstep.features.causes.findings import Finding
from misstep.features.causes.measurement import Measurement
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
from misstep.features.defects.checks import Checks
from misstep.features.defects.from_flow import flow_findings
from misstep.features.defects.python2 import translate
from misstep.features.defects.snippet import snippet_of
from misstep.features.families.base import Family
from misstep.features.program.program import Program
from misstep.features.program.submission import Submission

_MOST_FINDINGS = 20


class DefectExtractor(Family):
    """Counts findings by cause, and in total, so that a cause which training never met still counts.

    Hints are counted by cause only, so that training decides how much each one matters.
    """

    checks: ClassVar[tuple[Checks, ...]] = ()

    def measure(self, submission: Submission) -> Measurement:
        try:
            distinct = {(finding.line, finding.advice.name): finding for finding in self._findings(submission.program)}
        except RecursionError:
            return Measurement({"nested too deeply": 1})
        found = sorted(distinct.values(), key=lambda finding: (not finding.certain, finding.line or 0))
        certain = [finding for finding in found if finding.certain]
        values: dict[str, float] = {
            **Counter(f"cause {finding.advice.name}" for finding in found),
            # Each tree sees only some of the columns, so the total comes in several forms.
            "any finding": int(bool(certain)),
            "findings": len(certain),
            "kinds of finding": len({finding.advice.name for finding in certain}),
            "lines with findings": len({finding.line for finding in certain}),
        }
        return Measurement({name: value for name, value in values.items() if value}, found[:_MOST_FINDINGS])

    def _findings(self, program: Program) -> Iterable[Finding]:
        if program.tree is None:
            return []
        return [found for checks in self.checks for found in checks.findings(snippet_of(program))]


class Security(DefectExtractor):
    """Unsafe calls, text that flows into commands and queries, and secrets in the code.

    >>> from misstep.features.program.submission import Submission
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
                yield from (Finding(None, found.line, found.advice) for found in translation.found)


class Logic(DefectExtractor):
    """Code that runs, but almost surely does not do what was intended."""

    family = "logic"
    checks = (conditions.check, logic.check, loop_logic.check)

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        yield from (finding for finding in _from_flow(program) if finding.exception is None)


class Runtime(DefectExtractor):
    """What flow analysis finds, as far as it holds for a fragment, and risks that need no knowledge of the values."""

    family = "runtime"
    checks = (names.check, runtime.check, values.check)

    def _findings(self, program: Program) -> Iterator[Finding]:
        yield from super()._findings(program)
        yield from (finding for finding in _from_flow(program) if finding.exception)


def _from_flow(program: Program) -> Iterator[Finding]:
    if program.tree:
        yield from flow_findings(snippet_of(program))
