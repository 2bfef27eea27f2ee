"""Tries a program on an exercise's cases: runs them, excuses what this machine lacks, and grades each run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from misstep.features.causes.findings import Finding
from misstep.features.engines.engine import Engine, Job, Run, RunOptions
from misstep.features.engines.libraries import excused
from misstep.features.engines.transcript import Transcript
from misstep.features.judging.failures import cause_of_difference, finding_of
from misstep.features.judging.grading import Mark, mark
from misstep.features.program.caching import cached_property
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise

REFERENCE_STEPS = 1_000_000
"""What a reference may take on one test, and a program that has no reference to go by and takes no input."""
_STEPS_ON_A_TEST, _STEPS_ON_MADE_UP_INPUT = 60_000, 6_000
_TIMES_THE_REFERENCE = 20


@dataclass(frozen=True)
class Trial:
    """One run, with the outputs that count as right and the comparisons that the course may use, strictest first."""

    case: Case
    run: Run
    accepted: Sequence[Transcript]
    comparisons: Sequence[Comparison]

    @cached_property
    def mark(self) -> Mark:
        """Under the strictest comparison."""
        return mark(self.run, self.accepted, self.comparisons[0])

    @cached_property
    def differs_under(self) -> tuple[Comparison, ...]:
        if self.mark is not Mark.DIFFERS:
            return ()
        strictest, *others = self.comparisons
        return (strictest, *(way for way in others if mark(self.run, self.accepted, way) is Mark.DIFFERS))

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
        return replace(finding, strict=self.differs_strictly)

    @property
    def _expected(self) -> Transcript:
        return self.accepted[0] if self.accepted else Transcript(self.case.expected)

    @property
    def _telling_comparison(self) -> Comparison:
        """An answer that is wrong under every comparison is best seen without the prompts and prints around it."""
        return self.comparisons[-1] if len(self.differs_under) == len(self.comparisons) else self.comparisons[0]


def steps_allowed(reference: Run | None, is_test: bool) -> int:
    """Far more than the reference took. A test gets more than a made-up input, since a slow program may pass it."""
    taken = reference.steps if reference else 0
    least = _STEPS_ON_A_TEST if is_test else _STEPS_ON_MADE_UP_INPUT
    return least + taken + min(_TIMES_THE_REFERENCE * taken, REFERENCE_STEPS)


def run_in_exercise(
    engine: Engine, program: Program, exercise: Exercise, jobs: Sequence[Job], options: RunOptions
) -> list[Run]:
    """The runs, with the exercise's prelude and files. A failure for want of its libraries or files is not counted."""
    runs = engine.run(program, jobs, replace(options, prelude=exercise.prelude, files=exercise.files))
    return [excused(run, job.case, exercise) for run, job in zip(runs, jobs, strict=False)]
