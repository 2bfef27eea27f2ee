"""From runs to a label, by CodeRunner's rules: an exception outranks a failed test, and ends the testing."""

import builtins
import re
import sys
import sysconfig
from dataclasses import dataclass

from misstep.features.core.program import parse
from misstep.features.core.submission import comparable_output
from misstep.features.execution.cpython.sandbox import package_folders
from misstep.features.execution.cpython.worker import Crash, JudgeFailure, Worker
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR, OTHER_ERRORS, class_of_exception

JUDGE_FAILED = "the judge failed"
_CHARACTERS_SHOWN = 300
_ADDRESS = re.compile(r"(?<= at 0x)[0-9a-f]{6,16}\b")


@dataclass(frozen=True)
class Verdict:
    """What the judge made of one program.

    `label` is a PyMETA class, or None if the program could not be judged, and then `output` says why. `line` is where
    in the student's own code the exception was raised. `outputs` holds the stdout of each test that ran.
    """

    label: str | None
    exception: str | None = None
    line: int | None = None
    output: str = ""
    outputs: tuple[str, ...] = ()


def decide(worker: Worker, code: str, problem: Problem) -> Verdict:
    outputs: list[str] = []
    failed = None
    for number, case in enumerate(problem.tests, 1):
        try:
            run = worker.run(code, problem.exercise.prelude, case)
        except JudgeFailure as failure:
            return Verdict(None, output=f"{JUDGE_FAILED} ({_portable(str(failure))})")
        outputs.append(run.stdout)
        if run.crash:
            return _crashed(run.crash, code, tuple(outputs))
        if run.stopped:
            failed = failed or f"Test {number}: {run.stopped}"
            break
        if not failed and comparable_output(run.stdout) != comparable_output(case.expected):
            failed = f"Test {number} failed\nExpected: {_shown(case.expected)}\nGot: {_shown(_portable(run.stdout))}"
    return Verdict(LOGIC_ERROR if failed else NO_ERROR, output=failed or "Passed all tests", outputs=tuple(outputs))


def flaw(problem: Problem, output_limit: int) -> str | None:
    """Why no program could be fairly judged on this problem."""
    if not problem.tests:
        return "the problem has no tests"
    for number, case in enumerate(problem.tests, 1):
        if case.call and parse(case.call).failure:
            return f"the code of test {number} does not compile"
        if len(case.expected.encode("utf-8", "replace")) >= output_limit:
            return f"test {number} expects more output than the limit allows"
    return None


def _crashed(crash: Crash, code: str, outputs: tuple[str, ...]) -> Verdict:
    # A student may call an exception anything, even NoError.
    label = class_of_exception(crash.exception) if crash.exception in vars(builtins) else OTHER_ERRORS
    line = crash.line if crash.line and 0 < crash.line <= len(re.split(r"\r\n?|\n", code)) else None
    return Verdict(label, crash.exception, line, _portable(crash.traceback), outputs)


def _shown(output: str) -> str:
    return comparable_output(output)[:_CHARACTERS_SHOWN]


def _portable(text: str) -> str:
    """Text that is the same on every run and machine. Only trusted code sees this machine's paths."""
    library = {sysconfig.get_path("stdlib"): f"/python/lib/python3.{sys.version_info.minor}"}
    if "/" in text:
        for folder, name in (package_folders() | library).items():
            text = text.replace(f"{folder}/", f"{name}/")
    return _ADDRESS.sub("7f0000000000", text)
