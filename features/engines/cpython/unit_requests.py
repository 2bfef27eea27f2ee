"""What is sent to the two sandboxes when tests check the program themselves, and the run made of their reports."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from misstep.features.engines.cpython import requests
from misstep.features.engines.cpython.inside import protocol
from misstep.features.engines.cpython.worker import Reply
from misstep.features.engines.engine import End, Job, Run, RunOptions, UnitResults
from misstep.features.engines.transcript import Transcript
from misstep.features.engines.unit_tests import UnitTests, tests_in_call
from misstep.features.program.program import Program

_CHECKS = re.compile(r"\b(?:assert|raise\b)")


def checks_for_itself(job: Job) -> bool:
    """Whether its code holds the right answers, so that the program must be kept away from it."""
    return _needs_runner(job) or bool(_CHECKS.search(job.case.call))


def _needs_runner(job: Job) -> bool:
    return job.unit_tests is not None or tests_in_call(job.case.call) is not None


def unit_requests(
    program: Program, job: Job, options: RunOptions, syntax_warnings: bool, seconds: float
) -> tuple[requests.Request, requests.Request]:
    """One for the tests' sandbox and one for the program's. `seconds` is the CPU time for each test."""
    tests = job.unit_tests or UnitTests("", (), ())
    if job.unit_tests:
        options = replace(options, prelude="", marks=False)
    with_tests = replace(options, files=(*options.files, *tests.files))
    importable = {*options.modules, *(name for name, _ in options.files), tests.module} - dict(tests.files).keys()
    for_tests = requests.timed_request(program, job.case, with_tests, syntax_warnings) | {
        "module": tests.module,
        "asked": list(options.modules),
        "kept_out": [file.name for file in program.files if file.name not in importable],
        "paths": list(tests.paths),
        "withheld": [name for name, _ in tests.files],
        "names": list(tests_in_call(job.case.call) or ()),
        "needs_runner": _needs_runner(job),
        "seconds": seconds,
    }
    case = replace(job.case, call="")
    for_program = requests.timed_request(program, case, replace(options, marks=False), syntax_warnings)
    return for_tests, for_program | {"module": tests.module}


def unit_run(reply: Reply, programs_reply: Reply, job: Job, program: Program) -> Run:
    """The first exception, else the first failed assertion. It finishes only if a test passed and none failed."""
    written = Transcript() if job.unit_tests else Transcript(reply.stdout.decode("utf-8", "replace"))
    failures: list[Run] = []
    passed: set[int] = set()
    number, test, has_ended = 0, "", False
    for record in _records(reply.report):
        match record:
            case [protocol.STARTED, str(test)]:
                number += bool(test)
            case [protocol.PASSED]:
                passed.add(number)
            case [protocol.FAILED, str(name), str(message), int() | None as line, str(traceback), str(code), lacks]:
                described = requests.encodable(f"{test}\n{code}").strip()
                results = UnitResults(failed=number, description=described, lacks_name=bool(lacks))
                failures.append(replace(requests.raised_run(written, name, message, line, traceback), unit=results))
            case [protocol.BROKEN, str(reason)]:
                if not failures:
                    return Run(End.CANNOT_RUN, message=requests.encodable(reason), unit=UnitResults())
                has_ended = True
            case [protocol.ENDED]:
                has_ended = True
    if not has_ended:
        results = UnitResults(failed=number, description=requests.encodable(test))
        failures.append(replace(_stopped(reply, programs_reply, program, written), unit=results))
    run = Run(End.FINISHED, written) if passed else Run(End.CANNOT_RUN, message="no test ran")
    crashes = [one for one in failures if one.end is End.RAISED and not one.fails_test_assertion]
    run = next(iter(crashes or failures), run)
    results = (run.unit or UnitResults())._replace(passed=frozenset(passed))
    return replace(run, unit=results if _needs_runner(job) else None)


def _stopped(reply: Reply, programs_reply: Reply, program: Program, written: Transcript) -> Run:
    if not programs_reply.limit and (reply.limit or reply.status):
        return Run(End.CANNOT_RUN, message=f"the tests were stopped: {reply.limit or 'their process failed'}")
    run = requests.unreported_run(programs_reply, program, written)
    if run.end is End.FINISHED:
        return Run(End.RAISED, exception="AssertionError", message="the program ends the process")
    return run


def _records(report: bytes) -> Iterator[Any]:
    for line in report.splitlines():
        try:
            yield json.loads(line)
        except (ValueError, RecursionError):
            continue
