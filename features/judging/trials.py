"""One run beside its test, and the mark that it earns."""

from dataclasses import dataclass, replace
from enum import StrEnum

from misstep.features.causes.catalogue import advise
from misstep.features.causes.findings import Finding
from misstep.features.engines.engine import End, Run
from misstep.features.engines.matching import matches
from misstep.features.engines.transcript import Transcript
from misstep.features.judging.failures import cause_of_difference, finding_of
from misstep.features.judging.tests import Origin, Test
from misstep.features.program.caching import cached_property
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case


class Mark(StrEnum):
    """What one run earned. The values are part of released column names."""

    AGREES = "agrees"
    DIFFERS = "differs"
    UNCHECKED = "ends"
    RAISES = "raises"
    DOES_NOT_END = "does not end"
    CANNOT_RUN = "cannot be run"
    SPARED = "spared"
    """It asked again for an input that the task may rule out, which is no fault."""


FAILURES = (Mark.RAISES, Mark.DOES_NOT_END, Mark.DIFFERS)
_MARK_OF_END = {End.RAISED: Mark.RAISES, End.UNFINISHED: Mark.DOES_NOT_END, End.CANNOT_RUN: Mark.CANNOT_RUN}


@dataclass(frozen=True)
class Trial:
    """`comparisons` are those that the course may be using, strictest first."""

    test: Test
    run: Run
    comparisons: tuple[Comparison, ...]

    @cached_property
    def mark(self) -> Mark:
        """Under the strictest comparison."""
        return self._mark_under(self.comparisons[0])

    @property
    def passes(self) -> bool:
        return self.mark in (Mark.AGREES, Mark.SPARED)

    @property
    def origin(self) -> Origin:
        return self.test.origin

    @property
    def case(self) -> Case:
        """Of a teacher's test files, the statement that failed."""
        return Case(call=self.run.unit.description) if self.test.unit_tests and self.run.unit else self.test.case

    @cached_property
    def differs_under(self) -> tuple[Comparison, ...]:
        if self.mark is not Mark.DIFFERS:
            return ()
        strictest, *others = self.comparisons
        return (strictest, *(way for way in others if self._mark_under(way) is Mark.DIFFERS))

    @property
    def differs_strictly(self) -> bool:
        """Whether some of the comparisons mark the output, and others let it pass."""
        return 0 < len(self.differs_under) < len(self.comparisons)

    @property
    def difference(self) -> str:
        """The cause of a difference in output."""
        return cause_of_difference(self.run, self._expected, self._telling_comparison)

    def finding(self, program: Program) -> Finding:
        finding = finding_of(program, self.case, self.run, self._expected, self._telling_comparison)
        if self._differs_only_in_prompts:
            finding = replace(finding, advice=advise("wrong-prompt"))
        return replace(finding, strict=self.differs_strictly)

    @property
    def _differs_only_in_prompts(self) -> bool:
        """Only the reference's run shows which part of an expected output is a prompt."""
        printed, reference = self.run.transcript.without_prompts, self.test.reference
        is_wrong_output = self.mark is Mark.DIFFERS and not self.run.fails_test_assertion
        if not is_wrong_output or reference is None or reference.output == self.run.output:  # then a file differs
            return False
        return reference.transcript.without_prompts == printed

    def _mark_under(self, comparison: Comparison) -> Mark:
        run, outputs = self.run, self.test.outputs
        if run.fails_test_assertion:
            return Mark.DIFFERS
        if run.exception == "EOFError" and self.origin is Origin.EDGE:
            return Mark.SPARED
        if run.end is not End.FINISHED:
            return _MARK_OF_END[run.end]
        if not outputs:
            return Mark.UNCHECKED
        return Mark.AGREES if any(matches(run.transcript, output, comparison) for output in outputs) else Mark.DIFFERS

    @property
    def _expected(self) -> Transcript:
        return self.test.outputs[0] if self.test.outputs else Transcript(self.case.expected)

    @property
    def _telling_comparison(self) -> Comparison:
        """An answer that is wrong under every comparison is best seen without the prompts and prints around it."""
        return self.comparisons[-1] if len(self.differs_under) == len(self.comparisons) else self.comparisons[0]
