"""The dry-run feature family."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from misstep.features.core.exception_advice import explain
from misstep.features.core.findings import Finding
from misstep.features.core.lookup import answers_looked_up
from misstep.features.core.measurement import Measurement
from misstep.features.core.output_advice import ADVICE, LAYOUT, difference
from misstep.features.core.program import UNWRITABLE, Program
from misstep.features.core.submission import Case, Submission, comparable_output
from misstep.features.execution.monty.rewrite import rewrite
from misstep.features.execution.monty.runner import End, Run, run
from misstep.features.families.base import Extractor
from misstep.features.inputs.from_program import own_attempts
from misstep.features.inputs.suite import EXAMPLE_STEPS, Source, suite_for

_OWN = "own inputs"
_EXAMPLES = (Source.GIVEN, Source.STATEMENT)
_ORDINARY = (*_EXAMPLES, Source.VARIATION, Source.MADE_UP, Source.SPECIAL, _OWN)
_NAMED = frozenset(
    f"{name}Error" for name in ("Name", "Type", "UnboundLocal", "Key", "Index", "EOF", "Recursion", "Value", "Syntax")
)
_DEEP = 100
_BUDGET = EXAMPLE_STEPS // 2


class _Trial(NamedTuple):
    source: str
    case: Case
    run: Run
    checked: bool
    wrong: bool

    @property
    def difference(self) -> str:
        return difference(comparable_output(self.case.expected), self.run.output)


class DryRun(Extractor):
    """Runs a program in Monty beside the reference, on examples and made-up inputs, and measures how it fares.

    Monty has no access to files, the network or processes. Runs are bounded by counted steps, so that the result does
    not depend on the machine's load.
    """

    family: ClassVar[str] = "dry run"

    def measure(self, submission: Submission) -> Measurement:
        program, exercise = submission.program, submission.exercise
        if program.tree is None:
            return Measurement({})
        suite = suite_for(exercise)
        try:
            if suite.probes:
                runs = run(rewrite(program), suite.jobs, _BUDGET, exercise.prelude, traced=True)
                trials = [
                    _Trial(probe.source, probe.case, done, checked, checked and done.output not in probe.outputs)
                    for probe, done in zip(suite.probes, runs, strict=False)
                    for checked in [bool(probe.outputs) and done.end is End.FINISHED]
                ]
            else:
                attempts = own_attempts(program, exercise.prelude)
                trials = [_Trial(_OWN, Case(a.case.stdin, a.case.call), a.run, False, False) for a in attempts]
        except UNWRITABLE:
            trials = [_Trial(_OWN, Case(), Run(End.CANNOT_RUN), False, False)]
        values = _shares(trials) | _exceptions(trials) | _outputs(trials)
        values["answers looked up"] = answers_looked_up(program)
        if suite.doubt:
            values[suite.doubt] = 1
        return Measurement(values, _findings(program, trials))


def _shares(trials: Sequence[_Trial]) -> dict[str, float]:
    """For each kind of input, and for all but edge cases together, the share of runs that end in each way."""
    totals: Counter[str] = Counter()
    counts: Counter[tuple[str, str]] = Counter()
    for trial in trials:
        match trial.run.end:
            case End.RAISED:
                outcome = "raises"
            case End.UNFINISHED:
                outcome = "does not end"
            case End.CANNOT_RUN:
                outcome = "cannot be run"
            case End.FINISHED:
                outcome = "differs" if trial.wrong else "agrees" if trial.checked else "ends"
        groups = [trial.source]
        groups += ["examples"] if trial.source in _EXAMPLES else []
        groups += ["ordinary inputs"] if trial.source in _ORDINARY else []
        for group in groups:
            totals[group] += 1
            counts[outcome, group] += 1
    return {
        f"{outcome} on {group}": count / totals[group]
        for (outcome, group), count in counts.items()
        if outcome not in ("cannot be run", "ends") or group == "ordinary inputs"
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
    checked = [trial for trial in trials if trial.checked]
    wrong = [trial for trial in checked if trial.wrong]
    finished = [trial.run for trial in trials if trial.run.end is End.FINISHED]
    values: dict[str, float] = {"inputs that agree": len(checked) - len(wrong)}
    values["examples that agree"] = sum(trial.source in _EXAMPLES and not trial.wrong for trial in checked)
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
        if trial.run.end in (End.RAISED, End.UNFINISHED) or trial.wrong:
            first.setdefault(trial.run.exception or trial.run.end.name, trial)
    ranked = sorted(first.values(), key=lambda trial: (trial.source == Source.EDGE, not trial.run.exception))
    return [_finding(program, trial) for trial in ranked]


def _finding(program: Program, trial: _Trial) -> Finding:
    done, case = trial.run, trial.case
    certain = trial.source in _EXAMPLES or (trial.source == _OWN and not (case.stdin or case.call))
    if done.end is End.RAISED:
        cause, message = explain(program, done.line, done.exception, done.message)
        return Finding(done.exception, done.line, cause, message, certain, case, done.output)
    if done.end is End.UNFINISHED:
        message = "is still running long after it should have ended: check that every loop moves towards its end"
        return Finding(None, done.line, "does-not-end", message, False, case, done.output[:1000])
    cause = trial.difference
    return Finding(None, None, cause, ADVICE[cause], certain, case, done.output)
