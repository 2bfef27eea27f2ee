"""One problem's learnt tests, and what they measure in a program. They hold inputs and outputs, and no program."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from misstep.features.causes.measurement import LeadingFinding, Measurement
from misstep.features.engines.engine import End, Job, Run, RunOptions
from misstep.features.engines.transcript import Transcript
from misstep.features.judging.tests import Origin, Test, Tests
from misstep.features.judging.trials import Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise

_SHARE_OF_INPUTS_STUCK_ON = 4  # a program is given up on once it is stuck on about one input in this many
_FALLOFF = 2.0  # a remembered program's vote shrinks by e to this power for each test on which it behaved otherwise


@dataclass(frozen=True, eq=False)
class ProblemTests:
    """The tests of one problem.

    decisive: how many of the first tests were chosen, in order, to reproduce the labels. Passing programs agree on the
        others too, but no label shows that the hidden tests hold their like.
    comparisons: those that explain the labels best, strictest first.
    stops_at_wrong_output: whether the grader reports the first failure, even if a later test would raise.
    behaviours, classes: for each training program, a hash of how it fared on each test, and its class id.
    quality: how well the tests are supported, as named numbers.
    """

    tests: tuple[Test, ...]
    decisive: int
    comparisons: tuple[Comparison, ...]
    stops_at_wrong_output: bool
    behaviours: NDArray[np.uint16]
    classes: NDArray[np.uint8]
    quality: Mapping[str, float]

    def for_exercise(self, exercise: Exercise) -> Tests:
        options = RunOptions(budget=budget_for([test.job for test in self.tests]), lines=True)
        return Tests(exercise, self.tests, self.comparisons, options, self.stops_at_wrong_output)

    def measure(self, runs: Sequence[Run], program: Program | None) -> Measurement:
        """From a program's runs on the tests. Without the program there are no findings, only what a model takes."""
        runs = padded(runs, len(self.tests))
        trials = [Trial(test, run, self.comparisons) for test, run in zip(self.tests, runs, strict=True)]
        verdict = Verdict(stops_at_wrong_output=self.stops_at_wrong_output)
        parts = ((trials[: self.decisive], True), (trials[self.decisive :], False))
        failed = [(trial, decisive) for some, decisive in parts if (trial := verdict.among(some).failure)]
        values = {**self.quality, **_shares(trials), **self._like_training_programs(trials)}
        for trial, decisive in failed:
            values[f"{'a decisive' if decisive else 'another'} test {trial.run.exception or trial.mark}"] = 1
        findings = [replace(trial.finding(program), certain=decisive) for trial, decisive in failed] if program else []
        measurement = Measurement(values, findings)
        if failed and not program:
            trial, decisive = failed[0]
            measurement.lead_with(LeadingFinding(trial.run.exception or None, decisive, trial.differs_strictly))
        return measurement

    def _like_training_programs(self, trials: Sequence[Trial]) -> dict[str, float]:
        distances = (self.behaviours != list(map(behaviour_hash, trials))).sum(axis=1)
        passed = self.classes == 0
        votes = np.bincount(self.classes, np.exp(-_FALLOFF * (distances - distances.min())))
        values = {f"like class {number}": round(vote, 3) for number, vote in enumerate(votes / votes.sum())}
        for name, side in (("passing", passed), ("failing", ~passed)):
            values[f"{name} programs that behaved the same"] = np.count_nonzero(distances[side] == 0)
            values[f"distance from a {name} program, plus one"] = 1 + distances[side].min(initial=len(trials))
        return {name: float(value) for name, value in values.items()}

    def plain_state(self) -> dict[str, Any]:
        return {
            "tests": [
                [test.case.stdin, test.case.call, test.case.files, test.steps, [one.marked for one in test.outputs]]
                for test in self.tests
            ],
            "arguments": [test.case.args for test in self.tests],
            "decisive": self.decisive,
            "comparisons": [way.value for way in self.comparisons],
            "stops at wrong output": self.stops_at_wrong_output,
            "behaviours": self.behaviours.astype("<u2").tobytes(),
            "classes": self.classes.tobytes(),
            "quality": dict(self.quality),
        }

    @classmethod
    def from_plain_state(cls, state: Mapping[str, Any]) -> "ProblemTests":
        arguments = state.get("arguments", [()] * len(state["tests"]))  # earlier releases knew none
        tests = tuple(
            Test(Case(stdin, call, "", files, args), Origin.LEARNT, tuple(map(Transcript, outputs)), fixed_steps=steps)
            for (stdin, call, files, steps, outputs), args in zip(state["tests"], arguments, strict=True)
        )
        return cls(
            tests,
            state["decisive"],
            tuple(map(Comparison, state["comparisons"])),
            state["stops at wrong output"],
            np.frombuffer(state["behaviours"], "<u2").reshape(-1, len(tests)),
            np.frombuffer(state["classes"], np.uint8),
            state["quality"],
        )


def budget_for(jobs: Sequence[Job]) -> int:
    return sum(job.steps for job in jobs) // _SHARE_OF_INPUTS_STUCK_ON


def padded(runs: Sequence[Run], count: int) -> list[Run]:
    """A run for every input. A program that was given up on is taken to be stuck on the rest as well."""
    stuck = next((run for run in reversed(runs) if run.end is End.UNFINISHED), None)
    return [*runs, *[stuck or Run(End.CANNOT_RUN, message="it is too slow")] * (count - len(runs))]


def behaviour_hash(trial: Trial) -> int:
    """0 for a pass. Wrong answers share a hash only if they are the same answer."""
    if trial.mark is Mark.AGREES:
        return 0
    what = trial.run.transcript.answer if trial.mark is Mark.DIFFERS else trial.run.exception
    return 1 + zlib.crc32(f"{trial.mark} {what}".encode(errors="replace")) % np.iinfo(np.uint16).max


def _shares(trials: Sequence[Trial]) -> dict[str, float]:
    marks = [trial.mark for trial in trials]
    values = {f"share marked {mark}": marks.count(mark) / len(marks) for mark in dict.fromkeys(marks)}
    values["share that differ strictly"] = sum(trial.differs_strictly for trial in trials) / len(trials)
    return values
