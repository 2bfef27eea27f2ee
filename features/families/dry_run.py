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
from misstep.features.inputs.probe import Probe
from misstep.features.inputs.suite import Suite, suite_for
from misstep.features.inputs.trying import dry_run
from misstep.features.inputs.vary_stdin import holds_data
from misstep.features.judging.tests import Origin
from misstep.features.judging.trials import FAILURES, Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.lookup import answers_looked_up, canned_branches
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Case, Submission

_DEEP_RECURSION = 100
_ENOUGH_TO_VARY = 3


class RunsPrograms(Family):
    """A family that needs an engine. The engine is chosen for each run, so one model serves them all."""

    run_time_settings = ("engine",)
    engine: EngineChoice = DEFAULT_ENGINE

    def conditions(self) -> str:
        return f"{self.engine.name} {self.engine.real_python().name}"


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
        verdict = dry_run(submission, engine)
        trials = verdict.trials
        values = _shares(trials) | _exceptions(trials) | _outputs(trials) | _comparisons(trials)
        values["answers looked up"] = answers_looked_up(program)
        values["canned branches"] = canned_branches(program)
        values["canned branches in the reference"] = canned_branches(parse(exercise.reference))
        values |= _effort(program, trials, suite) | _first_failure(trials) | _thoroughness(trials, suite)
        if suite.doubt:
            values[suite.doubt] = 1
        facts = {"ran": verdict.engine or None, "gap": _gap(verdict, len(exercise.examples)) or suite.gap or None}
        facts["weak inputs"] = suite.weakness or None
        if _rests_on_one_input(verdict):
            facts["rests on one input"] = "yes"
        if verdict.failure and _is_only_slow(program, verdict.failure):
            facts["may only be slow"] = "yes"
        return Measurement(values, _findings(program, verdict), facts)


def _groups(trial: Trial) -> Iterator[str]:
    if trial.origin.is_example:
        yield "examples"
    if trial.origin is not Origin.EDGE:
        yield "ordinary inputs"
    yield trial.origin


def _shares(trials: Sequence[Trial]) -> dict[str, float]:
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


def _exceptions(trials: Sequence[Trial]) -> dict[str, float]:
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


def _outputs(trials: Sequence[Trial]) -> dict[str, float]:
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


def _comparisons(trials: Sequence[Trial]) -> dict[str, float]:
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


def _effort(program: Program, trials: Sequence[Trial], suite: Suite) -> dict[str, float]:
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


def _first_failure(trials: Sequence[Trial]) -> dict[str, float]:
    """A fault that shows on most inputs, and on the plainest, is likelier to show on a hidden test too."""
    failed = [trial.mark in FAILURES and not trial.differs_strictly for trial in trials]
    ordinary = [fails for fails, trial in zip(failed, trials, strict=True) if trial.origin is not Origin.EDGE]
    if not any(failed):
        return {}
    return {
        "place of the first failure": failed.index(True) + 1,
        "share of ordinary inputs that fail": sum(ordinary) / max(len(ordinary), 1),
    }


def _thoroughness(trials: Sequence[Trial], suite: Suite) -> dict[str, float]:
    """What a pass is worth, and whether a crash is on the input that programs most often forget."""
    killed, mutants = suite.deciding.killed, suite.deciding.mutants
    values = {"share of mutants killed": killed / mutants} if mutants else {}
    if crash := next(filter(_raises_on_too_few, trials), None):
        values["raises on the smallest collection"] = 1
        values[f"raises {_named(crash.run.exception)} on the smallest collection"] = 1
    return values


def _raises_on_too_few(trial: Trial) -> bool:
    """Whether it raised on an empty or single collection which the reference copes with, and is usual otherwise."""
    return trial.mark is Mark.RAISES and isinstance(trial.test, Probe) and trial.test.is_smallest


def _gap(verdict: Verdict, examples: int) -> str:
    """Why the runs say less than they should, if so. To run out of steps on made-up inputs alone is no gap."""
    if verdict.not_run:
        return f"it could not be run: {verdict.not_run.run.message or verdict.not_run.run.exception}"
    if not verdict.trials:
        return "it could not be run: no input could be made for it"
    return "it was not run on every example" if len(verdict.trials) < examples else ""


def _findings(program: Program, verdict: Verdict) -> list[Finding]:
    """One of each kind, in the verdict's order, but with failures on edge cases after all others."""
    trials, first = verdict.trials, dict[tuple[str, bool], tuple[Trial, bool]]()
    ordinary = [trial for trial in trials if not _is_edge_case(program, trial)]
    is_wrong_anyway = any(trial.mark in FAILURES and not trial.differs_strictly for trial in ordinary)
    # Courses often try an empty list, and a judge reports a crash before a wrong answer.
    counting = [
        one for one in trials if not _is_edge_case(program, one) or (is_wrong_anyway and _raises_on_too_few(one))
    ]
    for some, on_edge_case in ((counting, False), (trials, True)):
        for trial in verdict.among(some).failures:
            first.setdefault((trial.run.exception or trial.mark, trial.differs_strictly), (trial, on_edge_case))
    findings = []
    for trial, on_edge_case in first.values():
        finding = trial.finding(program)
        certain, is_varied = finding.certain and _is_sure_input(trial, ordinary), _is_varied_data(trial, trials)
        findings.append(replace(finding, certain=certain, on_edge_case=on_edge_case, on_varied_data=is_varied))
    return findings


def _rests_on_one_input(verdict: Verdict) -> bool:
    """Whether it passes the course's examples and all our inputs but one, which the course's tests may well lack."""
    failed = [trial for trial in verdict.failures if trial.origin is not Origin.EDGE and not trial.differs_strictly]
    has_examples = any(trial.origin is Origin.GIVEN for trial in verdict.trials)
    return has_examples and len(failed) == 1 and not failed[0].origin.is_example


def _is_only_slow(program: Program, trial: Trial) -> bool:
    """With no `while` and no deep recursion, a program that was stopped would most likely have ended."""
    is_stopped = trial.mark is Mark.DOES_NOT_END
    return is_stopped and ("while", "while") not in program.tokens and trial.run.depth <= _DEEP_RECURSION


def _is_edge_case(program: Program, trial: Trial) -> bool:
    """A made-up input may be larger than any test."""
    is_made_up = not trial.origin.is_example and trial.origin is not Origin.OWN
    return trial.origin is Origin.EDGE or (is_made_up and _is_only_slow(program, trial))


def _is_varied_data(trial: Trial, trials: Sequence[Trial]) -> bool:
    """Whether the examples read data from stdin, and none of them shows a failure of this class."""
    examples = [one for one in trials if one.origin.is_example]
    if trial.origin.is_example or (not trial.run.exception and any(one.mark in FAILURES for one in examples)):
        return False
    if trial.run.exception == "EOFError":  # a plain number may be a count of lines, which the reference ignores
        return any(one.case.stdin for one in examples)
    return any(holds_data(one.case.stdin) for one in examples)


def _is_sure_input(trial: Trial, ordinary: Sequence[Trial]) -> bool:
    """Whether the judge is sure to try such an input: an example, no input at all, or any that the reference takes."""
    if trial.origin.is_example or (trial.origin is not Origin.EDGE and trial.test.input == Case()):
        return True
    ends_alike = all((one.mark, one.run.exception) == (trial.mark, trial.run.exception) for one in ordinary)
    return trial.origin is Origin.MADE_UP and ends_alike
