"""The dry-run feature family."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar

from misstep.features.causes.findings import NAMED_EXCEPTIONS, Finding
from misstep.features.causes.measurement import Measurement
from misstep.features.causes.output_advice import LAYOUT
from misstep.features.engines.choice import DEFAULT_ENGINE, EngineChoice
from misstep.features.engines.engine import End
from misstep.features.families.base import Family
from misstep.features.inputs.probe import Origin
from misstep.features.inputs.suite import Suite, suite_for
from misstep.features.inputs.trying import OriginTrial, try_program
from misstep.features.inputs.vary_stdin import holds_data
from misstep.features.judging.grading import FAILURES, Mark
from misstep.features.program.lookup import answers_looked_up, canned_branches
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Submission

_DEEP_RECURSION = 100
_ENOUGH_TO_VARY = 3


class RunsPrograms(Family):
    """A family that needs an engine. The engine is chosen for each run, so one model serves them all."""

    run_time_settings = ("engine",)
    engine: EngineChoice = DEFAULT_ENGINE

    def conditions(self) -> str:
        return self.engine.engine_name()


class DryRun(RunsPrograms):
    """Runs a program beside the reference, on examples and made-up inputs, and measures how it fares.

    Runs are confined, and bounded by counted steps so that the result does not depend on the machine's load.
    """

    family: ClassVar[str] = "dry run"

    def measure(self, submission: Submission) -> Measurement:
        program, exercise = submission.program, submission.exercise
        if program.tree is None:
            return Measurement({})
        engine = self.engine.engine()
        suite = suite_for(exercise, engine)
        trials = try_program(engine, program, exercise, suite)
        values = _shares(trials) | _exceptions(trials) | _outputs(trials) | _comparisons(trials)
        values["answers looked up"] = answers_looked_up(program)
        values["canned branches"] = canned_branches(program)
        values["canned branches in the reference"] = canned_branches(parse(exercise.reference))
        values |= _effort(program, trials, suite) | _first_failure(trials)
        if suite.doubt:
            values[suite.doubt] = 1
        ran = next((trial.run.engine for trial in trials if trial.mark is not Mark.CANNOT_RUN), None)
        facts = {"ran": ran, "gap": _gap(trials, len(exercise.examples)) or suite.gap or None}
        return Measurement(values, _findings(program, trials), facts)


def _groups(trial: OriginTrial) -> Iterator[str]:
    if trial.origin.is_example:
        yield "examples"
    if trial.origin is not Origin.EDGE:
        yield "ordinary inputs"
    yield trial.origin


def _shares(trials: Sequence[OriginTrial]) -> dict[str, float]:
    """For each kind of input, and for all but edge cases together, the share of runs that end in each way."""
    totals: Counter[str] = Counter()
    counts: Counter[tuple[str, str]] = Counter()
    for trial in trials:
        for group in _groups(trial):
            totals[group] += 1
            if trial.mark not in (Mark.CANNOT_RUN, Mark.UNCHECKED) or group == "ordinary inputs":
                counts[trial.mark, group] += 1
            if trial.mark is Mark.DIFFERS and not trial.differs_strictly:
                counts["differs under every comparison", group] += 1
    return {f"{outcome} on {group}": count / totals[group] for (outcome, group), count in counts.items()}


def _exceptions(trials: Sequence[OriginTrial]) -> dict[str, float]:
    raised = [trial for trial in trials if trial.mark is Mark.RAISES]
    values: dict[str, float] = {}
    if raised:
        values[f"first exception is {_named(raised[0].run.exception)}"] = 1
        values["fails before printing"] = float(not raised[0].run.output)
        values["raises on the first input"] = float(raised[0] is trials[0])
    for trial in raised:
        name = f"share that raise {_named(trial.run.exception)}"
        values[name] = values.get(name, 0) + 1 / len(trials)
    if any(trial.mark is Mark.CANNOT_RUN for trial in trials):
        values["cannot be run"] = 1
    if any(trial.run.depth > _DEEP_RECURSION for trial in trials):
        values["stopped deep in recursion"] = 1
    return values


def _named(exception: str) -> str:
    return exception if exception in NAMED_EXCEPTIONS else "another exception"


def _outputs(trials: Sequence[OriginTrial]) -> dict[str, float]:
    checked = [trial for trial in trials if trial.mark in (Mark.AGREES, Mark.DIFFERS)]
    wrong = [trial for trial in checked if trial.mark is Mark.DIFFERS]
    outputs = [trial.run.output for trial in trials if trial.run.end is End.FINISHED]
    values: dict[str, float] = {"inputs that agree": len(checked) - len(wrong)}
    values["examples that agree"] = sum(trial.origin.is_example and trial.mark is Mark.AGREES for trial in checked)
    if wrong:
        cause = min(wrong, key=lambda trial: trial.differs_strictly).difference
        values[f"first difference is {cause}"] = 1
        values["only the layout differs"] = float(cause in LAYOUT)
    if outputs:
        values["prints nothing"] = float(not any(outputs))
        values["leaves input unread"] = float(bool(checked) and checked[0].run.unread > 0)
        values["always prints the same"] = float(len(outputs) > _ENOUGH_TO_VARY and len(set(outputs)) == 1)
    return values


def _comparisons(trials: Sequence[OriginTrial]) -> dict[str, float]:
    """Which comparisons would pass a program that the strictest fails. From these a model learns its course's habit."""
    wrong = [trial for trial in trials if trial.mark is Mark.DIFFERS and trial.origin is not Origin.EDGE]
    if not wrong:
        return {}
    failing = {way for trial in wrong for way in trial.differs_under}
    values = {f"passes under {way}": 1.0 for way in wrong[0].comparisons if way not in failing}
    if all(trial.differs_strictly for trial in wrong):
        values["only a strict grader marks it"] = 1
        values["differs strictly in a test that calls it"] = float(wrong[0].run.transcript.has_returned_values)
    return values


def _effort(program: Program, trials: Sequence[OriginTrial], suite: Suite) -> dict[str, float]:
    """A judge allows far more time than the dry run does, so a slow program must be told from an endless one."""
    if not trials:
        return {}
    values = {"steps on the first input": float(trials[0].run.steps), "inputs": float(len(suite.probes))}
    if suite.probes and (reference := suite.probes[0].reference):
        values["steps against the reference"] = trials[0].run.steps / max(reference.steps, 1)
    if line := next((trial.run.line for trial in trials if trial.mark is Mark.DOES_NOT_END), None):
        values["stopped in a for loop"] = float(program.lines[line - 1].lstrip().startswith("for"))
        values["stopped with no while loop"] = float(("while", "while") not in program.tokens)
    return values


def _first_failure(trials: Sequence[OriginTrial]) -> dict[str, float]:
    """A fault that shows on most inputs, and on the plainest, is likelier to show on a hidden test too."""
    failed = [trial.mark in FAILURES and not trial.differs_strictly for trial in trials]
    ordinary = [fails for fails, trial in zip(failed, trials, strict=True) if trial.origin is not Origin.EDGE]
    if not any(failed):
        return {}
    return {
        "place of the first failure": failed.index(True) + 1,
        "share of ordinary inputs that fail": sum(ordinary) / max(len(ordinary), 1),
    }


def _gap(trials: Sequence[OriginTrial], examples: int) -> str:
    """Why the runs say less than they should, if so."""
    if failed := next((trial.run for trial in trials if trial.mark is Mark.CANNOT_RUN), None):
        return f"it could not be run: {failed.message or failed.exception}"
    if not trials:
        return "it could not be run: no input could be made for it"
    if len(trials) < examples:
        return "it was not run on every example"
    return ""


def _findings(program: Program, trials: Sequence[OriginTrial]) -> list[Finding]:
    """Failures on ordinary inputs come before those on edge cases, and within each, exceptions come first.

    A difference that only a strict grader would mark comes after the other failures on its kind of input.
    """
    first: dict[tuple[str, bool], OriginTrial] = {}
    for trial in trials:
        if trial.mark in FAILURES:
            first.setdefault((trial.run.exception or trial.mark, trial.differs_strictly), trial)
    ranked = sorted(first.values(), key=lambda t: (_is_edge_case(program, t), not t.run.exception, t.differs_strictly))
    findings = []
    for trial in ranked:
        finding = trial.finding(program)
        certain = finding.certain and _is_sure_input(trial)
        is_edge_case, is_varied = _is_edge_case(program, trial), _is_varied_data(trial, trials)
        findings.append(replace(finding, certain=certain, on_edge_case=is_edge_case, on_varied_data=is_varied))
    return findings


def _is_edge_case(program: Program, trial: OriginTrial) -> bool:
    """With no `while`, a program that was stopped is only slow, and a made-up input may be larger than any test."""
    if trial.mark is Mark.DOES_NOT_END and trial.origin in (Origin.VARIATION, Origin.MADE_UP, Origin.SPECIAL):
        return ("while", "while") not in program.tokens and trial.run.depth <= _DEEP_RECURSION
    return trial.origin is Origin.EDGE


def _is_varied_data(trial: OriginTrial, trials: Sequence[OriginTrial]) -> bool:
    """Whether the examples read data from stdin, and none of them shows a failure of this class."""
    examples = [one for one in trials if one.origin.is_example]
    if trial.origin.is_example or (not trial.run.exception and any(one.mark in FAILURES for one in examples)):
        return False
    if trial.run.exception == "EOFError":  # a plain number may be a count of lines, which the reference ignores
        return any(one.case.stdin for one in examples)
    return any(holds_data(one.case.stdin) for one in examples)


def _is_sure_input(trial: OriginTrial) -> bool:
    """Whether the judge is sure to try this input: it is an example, or the program takes no input at all."""
    return trial.origin.is_example or (trial.origin is Origin.OWN and not (trial.case.stdin or trial.case.call))
