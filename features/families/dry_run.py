"""The dry-run feature family."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import ClassVar, NamedTuple

from misstep.features.core.findings import Finding
from misstep.features.core.lookup import answers_looked_up
from misstep.features.core.measurement import Measurement
from misstep.features.core.output_advice import LAYOUT, difference
from misstep.features.core.program import UNWRITABLE, Program
from misstep.features.core.submission import Case, Submission, comparable_output
from misstep.features.execution.engine import End, Engine, Run, RunOptions
from misstep.features.execution.failures import finding_of
from misstep.features.execution.grading import Mark, grade
from misstep.features.execution.monty.engine import MONTY
from misstep.features.families.base import Family
from misstep.features.inputs.from_program import try_own_inputs
from misstep.features.inputs.suite import EXAMPLE_STEPS, Origin, Suite, suite_for

_OWN = "own inputs"
_EXAMPLES = (Origin.GIVEN, Origin.STATEMENT)
_ORDINARY = (*_EXAMPLES, Origin.VARIATION, Origin.MADE_UP, Origin.SPECIAL, _OWN)
_NAMED = frozenset(
    f"{name}Error" for name in ("Name", "Type", "UnboundLocal", "Key", "Index", "EOF", "Recursion", "Value", "Syntax")
)
_DEEP = 100
_BUDGET = EXAMPLE_STEPS // 2


class _Trial(NamedTuple):
    origin: str
    case: Case
    run: Run
    mark: Mark

    @property
    def difference(self) -> str:
        return difference(comparable_output(self.case.expected), self.run.output)


class DryRun(Family):
    """Runs a program in Monty beside the reference, on examples and made-up inputs, and measures how it fares.

    Monty has no access to files, the network or processes. Runs are bounded by counted steps, so that the result does
    not depend on the machine's load.
    """

    family: ClassVar[str] = "dry run"

    def measure(self, submission: Submission) -> Measurement:
        program, exercise = submission.program, submission.exercise
        if program.tree is None:
            return Measurement({})
        suite = suite_for(exercise, MONTY)
        trials = _trials(MONTY, program, suite, exercise.prelude)
        values = _shares(trials) | _exceptions(trials) | _outputs(trials)
        values["answers looked up"] = answers_looked_up(program)
        if suite.doubt:
            values[suite.doubt] = 1
        return Measurement(values, _findings(program, trials))


def _trials(engine: Engine, program: Program, suite: Suite, prelude: str) -> list[_Trial]:
    if suite.probes:
        runs = engine.run(program, suite.jobs, RunOptions(prelude, _BUDGET, lines=True))
        marks = grade(runs, (probe.outputs for probe in suite.probes)).marks
        return [_Trial(p.origin, p.case, run, mark) for p, run, mark in zip(suite.probes, runs, marks, strict=False)]
    try:
        tried = try_own_inputs(engine, program, prelude)
    except UNWRITABLE:
        return [_Trial(_OWN, Case(), Run(End.CANNOT_RUN), Mark.CANNOT_RUN)]
    marks = grade((one.run for one in tried), repeat(())).marks
    return [_Trial(_OWN, replace(one.case, expected=""), one.run, mark) for one, mark in zip(tried, marks, strict=True)]


def _shares(trials: Sequence[_Trial]) -> dict[str, float]:
    """For each kind of input, and for all but edge cases together, the share of runs that end in each way."""
    totals: Counter[str] = Counter()
    counts: Counter[tuple[Mark, str]] = Counter()
    for trial in trials:
        groups = [trial.origin]
        groups += ["examples"] if trial.origin in _EXAMPLES else []
        groups += ["ordinary inputs"] if trial.origin in _ORDINARY else []
        for group in groups:
            totals[group] += 1
            counts[trial.mark, group] += 1
    return {
        f"{mark} on {group}": count / totals[group]
        for (mark, group), count in counts.items()
        if mark not in (Mark.CANNOT_RUN, Mark.UNCHECKED) or group == "ordinary inputs"
    }


def _exceptions(trials: Sequence[_Trial]) -> dict[str, float]:
    raised = [trial for trial in trials if trial.run.end is End.RAISED]
    values: dict[str, float] = {}
    if raised:
        values[f"first exception is {_named(raised[0].run.exception)}"] = 1
        values["fails before printing"] = float(not raised[0].run.output)
        values["raises on the first input"] = float(raised[0] is trials[0])
    for trial in raised:
        name = f"share that raise {_named(trial.run.exception)}"
        values[name] = values.get(name, 0) + 1 / len(trials)
    if any(trial.run.end is End.CANNOT_RUN for trial in trials):
        values["cannot be run"] = 1
    if any(trial.run.depth > _DEEP for trial in trials):
        values["stopped deep in recursion"] = 1
    return values


def _named(exception: str) -> str:
    return exception if exception in _NAMED else "another exception"


def _outputs(trials: Sequence[_Trial]) -> dict[str, float]:
    checked = [trial for trial in trials if trial.mark in (Mark.AGREES, Mark.DIFFERS)]
    wrong = [trial for trial in checked if trial.mark is Mark.DIFFERS]
    finished = [trial.run for trial in trials if trial.run.end is End.FINISHED]
    values: dict[str, float] = {"inputs that agree": len(checked) - len(wrong)}
    values["examples that agree"] = sum(trial.origin in _EXAMPLES and trial.mark is Mark.AGREES for trial in checked)
    if wrong:
        cause = wrong[0].difference
        values[f"first difference is {cause}"] = 1
        values["only the layout differs"] = float(cause in LAYOUT)
    if finished:
        values["prints nothing"] = float(not any(done.output for done in finished))
        values["leaves input unread"] = float(bool(checked) and checked[0].run.unread > 0)
        values["always prints the same"] = float(len(finished) > 3 and len({done.output for done in finished}) == 1)
    return values


def _findings(program: Program, trials: Sequence[_Trial]) -> list[Finding]:
    """Failures on ordinary inputs come before those on edge cases, and within each, exceptions come first."""
    first: dict[str, _Trial] = {}
    for trial in trials:
        if trial.mark in (Mark.RAISES, Mark.DOES_NOT_END, Mark.DIFFERS):
            first.setdefault(trial.run.exception or trial.run.end.name, trial)
    ranked = sorted(first.values(), key=lambda trial: (trial.origin == Origin.EDGE, not trial.run.exception))
    return [finding_of(program, trial.case, trial.run, _is_certain(trial)) for trial in ranked]


def _is_certain(trial: _Trial) -> bool:
    """Whether the judge is sure to try this input: it is an example, or the program takes no input at all."""
    return trial.origin in _EXAMPLES or (trial.origin == _OWN and not (trial.case.stdin or trial.case.call))
