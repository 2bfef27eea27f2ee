"""A verdict as a labelled table has it: a PyMETA class, and a text like that of CodeRunner's results."""

import sys
import sysconfig
from dataclasses import dataclass, field

from misstep.features.engines.assertions import failed_assertion
from misstep.features.engines.cpython.sandbox import package_folders
from misstep.features.engines.matching import shown, wrong_file
from misstep.features.engines.transcript import without_addresses
from misstep.features.judging.trials import Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.submission import comparable_output
from misstep.pipelines.labelling.points import Result, results_of, why_no_points
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, class_of_exception

JUDGE_FAILED = "the judge failed"
_CHARACTERS_SHOWN = 300


@dataclass(frozen=True)
class Outcome:
    """label: a PyMETA class, or None if the program could not be judged, and then `output` says why.
    line: where in the student's own code the exception was raised.
    outputs: what each test that ran printed, as the problem's comparison sees it.
    results, why_no_points: what a mark is made of; see `points`.
    """

    label: str | None
    exception: str | None = None
    line: int | None = None
    output: str = ""
    outputs: tuple[str, ...] = ()
    results: tuple[Result, ...] = field(default=(), compare=False)
    why_no_points: str = ""


def outcome_of(verdict: Verdict) -> Outcome:
    if verdict.gap:
        run = verdict.not_run and verdict.not_run.run
        is_our_failure = run and not (run.exception or run.unit)
        return Outcome(None, output=_lines(f"{JUDGE_FAILED} ({verdict.gap})" if is_our_failure else verdict.gap))
    details = tuple(map(_printed, verdict.trials)), results_of(verdict), why_no_points(verdict)
    if (trial := verdict.failure) is None:
        return Outcome(NO_ERROR, None, None, "Passed all tests", *details)
    run, text = trial.run, _failure_text(trial, verdict.failed_test)
    if trial.mark is Mark.RAISES:
        return Outcome(class_of_exception(run.exception), run.exception, run.line, text, *details)
    return Outcome(LOGIC_ERROR, None, None, text, *details)


def _failure_text(trial: Trial, test: int | None) -> str:
    run, heading = trial.run, f"Test {test}" if test else "Tests"
    description = run.unit.description if run.unit and test else ""
    if trial.mark is Mark.RAISES:
        name = description.partition("\n")[0]
        return _lines(name and f"{heading}: {name}", run.traceback)
    if trial.mark is Mark.DOES_NOT_END:
        return _lines(f"{heading}: {run.message}", description)
    if run.fails_test_assertion:
        claim, actual = failed_assertion(run)
        got = "" if actual is None else f"Got: {_excerpt(actual)}"
        claim = "" if claim in description else claim
        return _lines(f"{heading} failed", description, claim, got)
    if file := wrong_file(run.transcript, trial.test.outputs[0], trial.comparisons[0]):
        got = "It was not written." if file.actual is None else f"Got: {_excerpt(file.actual)}"
        return _lines(f"{heading} failed", f"Expected in {file.name}: {_excerpt(file.expected)}", got)
    expected, got = _excerpt(trial.case.expected), _excerpt(_portable(_printed(trial)))
    return f"{heading} failed\nExpected: {expected}\nGot: {got}"


def _lines(*parts: str) -> str:
    return _portable("\n".join(filter(None, parts)))


def _printed(trial: Trial) -> str:
    transcript, comparison = trial.run.transcript, trial.comparisons[0]
    return transcript.stdout if comparison.sees_plain_stdout else shown(transcript, comparison)


def _excerpt(output: str) -> str:
    return comparable_output(output)[:_CHARACTERS_SHOWN]


def _portable(text: str) -> str:
    """Text that is the same on every run and machine. Only trusted code sees this machine's paths."""
    library = {sysconfig.get_path("stdlib"): f"/python/lib/python3.{sys.version_info.minor}"}
    if "/" in text:
        for folder, name in (package_folders() | library).items():
            text = text.replace(f"{folder}/", f"{name}/")
    return without_addresses(text)
