"""What a program must do to count as mended: the inputs, their outputs, and how these are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from misstep.features.causes.findings import Finding
from misstep.features.engines.engine import Engine, Job, Run, RunOptions
from misstep.features.engines.transcript import PROMPT, Transcript
from misstep.features.inputs.probe import Origin, Probe
from misstep.features.inputs.suite import Suite, suite_for
from misstep.features.inputs.trying import applies
from misstep.features.judging.grading import Mark, mark
from misstep.features.judging.trials import Trial, run_in_exercise
from misstep.features.program.caching import cached_property
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise, Submission


@dataclass(frozen=True)
class Standard:
    """An exercise's inputs whose outputs are known."""

    engine: Engine
    exercise: Exercise
    suite: Suite
    probes: tuple[Probe, ...]
    comparison: Comparison

    @cached_property
    def ordinary_probes(self) -> tuple[Probe, ...]:
        """Without the edge cases, on which the reference's output may be an accident."""
        return tuple(probe for probe in self.probes if probe.origin is not Origin.EDGE)

    def passes(self, run: Run, probe: Probe) -> bool:
        if probe.origin is Origin.EDGE and run.exception == "EOFError":  # it may ask again for such an input
            return True
        return mark(run, probe.outputs, self.comparison) is Mark.AGREES

    def trials(self, program: Program, probes: Sequence[Probe], options: RunOptions = RunOptions()) -> list[Trial]:  # noqa: B008
        """A trial for each probe, unless the program uses up the suite's budget first."""
        jobs = [Job(probe.case, probe.steps) for probe in probes]
        options = replace(options, budget=self.suite.budget, backstop=self.suite.backstop)
        runs = run_in_exercise(self.engine, program, self.exercise, jobs, options)
        return [
            Trial(probe.case, run, probe.outputs, (self.comparison,)) for probe, run in zip(probes, runs, strict=False)
        ]

    def is_met_by(self, program: Program) -> bool:
        if program.tree is None:
            return False
        trials = self.trials(program, self.probes)
        return len(trials) == len(self.probes) and all(map(self.passes, (trial.run for trial in trials), self.probes))

    def probe_of(self, case: Case) -> Probe | None:
        wanted = (case.stdin, case.call, case.files)
        return next((one for one in self.probes if (one.case.stdin, one.case.call, one.case.files) == wanted), None)


def standard_for(submission: Submission, engine: Engine, shown: Finding | None = None) -> Standard | None:
    """None if no input's output is known. `shown` is a failure of the program's, which a repair must remove."""
    exercise = submission.exercise
    suite = suite_for(exercise, engine)
    probes = tuple(probe for probe in suite.probes if probe.outputs)
    if any(probe.is_optional for probe in probes):  # or the program need not be parsed yet
        probes = tuple(probe for probe in probes if applies(probe, submission.program))
    standard = Standard(engine, exercise, suite, probes, _likely_comparison(suite, bool(shown and shown.strict)))
    if shown and shown.case and shown.case.expected and not standard.probe_of(shown.case):
        extra = Probe(shown.case, Origin.GIVEN, (Transcript(shown.case.expected),))
        standard = replace(standard, probes=(extra, *probes))
    return standard if standard.probes else None


def _likely_comparison(suite: Suite, differs_strictly: bool) -> Comparison:
    """One of the comparisons that the course may be using.

    Few courses expect the reference's own prompts, or every digit of a returned number. Other output is taken as it is.
    """
    transcripts = [probe.reference.transcript for probe in suite.probes[:1] if probe.reference]
    is_lenient = any(one.has_returned_values or PROMPT in one.marked for one in transcripts)
    return suite.comparisons[-1 if is_lenient and not differs_strictly else 0]
