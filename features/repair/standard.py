"""What a program must do to count as mended: the tests that it must pass, and the engine that runs them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from misstep.features.causes.findings import Finding
from misstep.features.engines.engine import Engine
from misstep.features.engines.transcript import PROMPT
from misstep.features.inputs.suite import Suite, suite_for
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Origin, Test, Tests
from misstep.features.program.caching import cached_property
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Submission


@dataclass(frozen=True)
class Standard:
    """`tests` are those of the dry run whose outputs are known, under one comparison."""

    tests: Tests
    engine: Engine

    @cached_property
    def ordinary_tests(self) -> tuple[Test, ...]:
        """Without the edge cases, on which the reference's output may be an accident."""
        return tuple(test for test in self.tests.each if test.origin is not Origin.EDGE)

    def is_met_by(self, program: Program) -> bool:
        return program.tree is not None and judge(program, self.tests, self.engine).passed

    def test_of(self, case: Case) -> Test | None:
        return _test_of(case, self.tests.each)


def standard_for(submission: Submission, engine: Engine, shown: Finding | None = None) -> Standard | None:
    """None if no input's output is known. `shown` is a failure of the program's, which a repair must remove."""
    suite = suite_for(submission.exercise, engine)
    tests = suite.tests_for(submission.program)
    known = [test for test in tests.each if test.outputs]
    if shown and shown.case and shown.case.expected and not _test_of(shown.case, known):
        known.insert(0, Test.stated(shown.case, Origin.GIVEN))
    comparison = _likely_comparison(suite, bool(shown and shown.strict))
    return Standard(replace(tests.only(known), comparisons=(comparison,)), engine) if known else None


def _test_of(case: Case, tests: Iterable[Test]) -> Test | None:
    return next((test for test in tests if test.input == replace(case, expected="", writes=())), None)


def _likely_comparison(suite: Suite, differs_strictly: bool) -> Comparison:
    """One of the comparisons that the course may be using.

    Few courses expect the reference's own prompts, or every digit of a returned number. Other output is taken as it is.
    """
    transcripts = [probe.reference.transcript for probe in suite.probes[:1] if probe.reference]
    is_lenient = any(one.has_returned_values or PROMPT in one.marked for one in transcripts)
    return suite.comparisons[-1 if is_lenient and not differs_strictly else 0]
