"""What is sent into the sandbox for tests that pytest runs, and the one run that is made of their reports."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from misstep.features.engines.cpython import requests
from misstep.features.engines.cpython.inside import protocol
from misstep.features.engines.cpython.worker import TIME_LIMIT, Reply
from misstep.features.engines.engine import End, Job, Run, RunOptions, UnitResults
from misstep.features.engines.transcript import Transcript
from misstep.features.engines.unit_tests import tests_in_call
from misstep.features.program.program import Program


def needs_pytest(job: Job) -> bool:
    return job.unit_tests is not None or tests_in_call(job.case.call) is not None


def unit_request(
    program: Program, job: Job, options: RunOptions, syntax_warnings: bool, seconds: float
) -> requests.Request:
    """`seconds` is the CPU time for each test."""
    tests = job.unit_tests
    if tests:
        options = replace(options, prelude="", files=(*options.files, *tests.files), marks=False)
    return requests.timed_request(program, job.case, options, syntax_warnings) | {
        "module": tests.module if tests else "",
        "paths": list(tests.paths) if tests else [],
        "names": list(tests_in_call(job.case.call) or ()),
        "seconds": seconds,
    }


def unit_run(reply: Reply, job: Job) -> Run:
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
            case [protocol.BROKEN, str(reason)] if not failures:
                return Run(End.CANNOT_RUN, message=requests.encodable(reason), unit=UnitResults())
            case [protocol.ENDED]:
                has_ended = True
    if not has_ended:
        failures.append(
            _stopped(
                reply.limit or (f"signal {-reply.status}" if reply.status < 0 else ""),
                UnitResults(failed=number, description=requests.encodable(test)),
            )
        )
    run = Run(End.FINISHED, written) if passed else Run(End.CANNOT_RUN, message="no test ran")
    crashes = [one for one in failures if one.end is End.RAISED and not one.fails_test_assertion]
    run = next(iter(crashes or failures), run)
    return replace(run, unit=(run.unit or UnitResults())._replace(passed=frozenset(passed)))


def _stopped(limit: str, results: UnitResults) -> Run:
    if not limit:
        return Run(End.RAISED, exception="AssertionError", message="the program ends the process", unit=results)
    if limit == TIME_LIMIT:
        return Run(End.UNFINISHED, message=limit, unit=results)
    return Run(End.CANNOT_RUN, message=f"the tests were stopped: {limit}", unit=results)


def _records(report: bytes) -> Iterator[Any]:
    for line in report.splitlines():
        try:
            yield json.loads(line)
        except (ValueError, RecursionError):
            continue
