"""A family of checks as a Family. A check is a small test on one type of node, with its cause and advice."""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

from misstep.features.core.causes import advise
from misstep.features.core.findings import Finding
from misstep.features.core.measurement import Measurement
from misstep.features.core.program import Program
from misstep.features.core.submission import Submission
from misstep.features.defects.from_flow import released_columns
from misstep.features.defects.nodes import line_of
from misstep.features.defects.snippet import Snippet, snippet_of
from misstep.features.families.base import Family

Test = TypeVar("Test", bound=Callable[[Snippet, Any], object])

_MOST_FINDINGS = 20
_LONGEST_NAME = 80


@dataclass(frozen=True)
class _Check:
    on: tuple[type[ast.AST], ...]
    cause: str
    variant: str
    hint: bool
    exception: str | None
    test: Callable[[Snippet, Any], object]


class Checks:
    """The checks of one module. Calling it gives a decorator that registers one."""

    def __init__(self) -> None:
        self._checks: list[_Check] = []

    def __call__(
        self,
        on: type[ast.AST] | tuple[type[ast.AST], ...],
        cause: str,
        variant: str = "",
        hint: bool = False,
        exception: str | None = None,
    ) -> Callable[[Test], Test]:
        """Register a test. It returns something false, True, a name for the message's `{name}`, or the node to blame.

        `cause` and `variant` pick a message from the catalogue of causes.
        A hint is a habit that sound code often has too. A test runs on every node of its type, so what it needs of a
        whole block, scope or variable must be cached.
        """

        advise(cause, variant, name="")  # so that a message which the catalogue lacks fails on import

        def register(test: Test) -> Test:
            self._checks.append(_Check(on if isinstance(on, tuple) else (on,), cause, variant, hint, exception, test))
            return test

        return register

    def findings(self, snippet: Snippet) -> Iterator[Finding]:
        for check in self._checks:
            for kind in check.on:
                for node in snippet.nodes[kind]:
                    if result := check.test(snippet, node):
                        name = result[:_LONGEST_NAME] if isinstance(result, str) else ""
                        line = line_of(result if isinstance(result, ast.AST) else node)
                        advice = advise(check.cause, check.variant, name=name)
                        yield Finding.from_advice(check.exception, line, advice, not check.hint)


class DefectExtractor(Family):
    """Counts findings by cause, and in total, so that a cause which training never met still counts.

    Hints are counted by cause only, so that training decides how much each one matters.
    """

    checks: ClassVar[tuple[Checks, ...]] = ()
    uses_flow: ClassVar[bool] = False

    def measure(self, submission: Submission) -> Measurement:
        try:
            distinct = {(finding.line, finding.check): finding for finding in self._findings(submission.program)}
            counted = {*distinct, *self._counted_from_flow(submission.program)}
        except RecursionError:
            return Measurement({"nested too deeply": 1})
        found = sorted(distinct.values(), key=lambda finding: (not finding.certain, finding.line or 0))
        certain = [finding for finding in found if finding.certain]
        values: dict[str, float] = {
            **Counter(f"cause {cause}" for _, cause in counted),
            # Each tree sees only some of the columns, so the total comes in several forms.
            "any finding": int(bool(certain)),
            "findings": len(certain),
            "kinds of finding": len({finding.check for finding in certain}),
            "lines with findings": len({finding.line for finding in certain}),
        }
        return Measurement({name: value for name, value in values.items() if value}, found[:_MOST_FINDINGS])

    def _findings(self, program: Program) -> Iterable[Finding]:
        if program.tree is None:
            return []
        return [found for checks in self.checks for found in checks.findings(snippet_of(program))]

    def _counted_from_flow(self, program: Program) -> Iterable[tuple[int | None, str]]:
        """The lines and causes that flow analysis adds to this family's columns, beside its findings."""
        return released_columns(snippet_of(program), self.family) if program.tree and self.uses_flow else ()
