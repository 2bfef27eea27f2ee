"""What is sent to the two sandboxes when tests check the program themselves, and the run made of their reports."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from misstep.features.engines.assertions import with_reporting_asserts
from misstep.features.engines.cpython import requests
from misstep.features.engines.cpython.inside import protocol
from misstep.features.engines.cpython.worker import Reply
from misstep.features.engines.engine import End, Job, Run, RunOptions, UnitOutcome, UnitResults
from misstep.features.engines.notebook_tests import Step, notebook_run, steps_of
from misstep.features.engines.transcript import Transcript
from misstep.features.engines.unit_tests import HIDDEN_PART, TeachersCell, UnitTests, tests_in_call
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
    withheld = (*tests.files, *((_file_of(cell, tests), cell.code) for cell in tests.cells if _is_withheld(cell)))
    with_tests = replace(options, files=(*options.files, *withheld))
    importable = {*options.modules, *(name for name, _ in options.files), tests.module} - dict(tests.files).keys()
    for_tests = requests.timed_request(program, job.case, with_tests, syntax_warnings) | {
        "module": tests.module,
        "asked": list(options.modules),
        "kept_out": [file.name for file in program.files if file.name not in importable],
        "paths": list(tests.paths),
        "withheld": [name for name, _ in withheld],
        "names": list(tests_in_call(job.case.call) or ()),
        "needs_runner": _needs_runner(job),
        "seconds": seconds,
        "stop_at_crash": options.stop_at_crash or not job.unit_tests,
    }
    case = replace(job.case, call="")
    for_program = requests.timed_request(program, case, replace(options, marks=False), syntax_warnings)
    return for_tests, for_program | {"module": tests.module}


def _is_withheld(cell: TeachersCell) -> bool:
    return cell.kind not in (protocol.STUDENTS_CELL, protocol.GIVEN_CELL)


def _file_of(cell: TeachersCell, tests: UnitTests) -> str:
    return f"test cell {tests.cells.index(cell) + 1}.py"


def _sent(step: Step, tests: UnitTests, program: Program) -> requests.Request:
    code = with_reporting_asserts(step.code) if step.is_test and step.kind != protocol.DOCTEST else step.code
    sent = {"name": step.name, "kind": step.kind, "code": code.encode(errors="replace")}
    if (own := step.teachers) is None:
        return sent | {"lines_above": step.cell.lines_above - program.files[-1].offset if step.cell else 0}
    about = {"points": own.points, "shown_lines": own.shown_lines, "function": own.function}
    # A read-only cell is numbered on from the program's end, since it holds no line of the student's.
    return sent | about | {"file": _file_of(own, tests), "lines_above": len(program.lines) + 2}


def whole_run(
    ask: Callable[[requests.Request], Sequence[Reply]], job: Job, program: Program, options: RunOptions
) -> Run:
    """`ask` starts the two sandboxes, with these additions to the tests' request.

    A limit ends both. To get the other tests' outcomes they are started again, without the test that was stopped.
    """
    tests = job.unit_tests
    steps = steps_of(program, tests.cells) if tests and tests.cells else None
    goes_on = steps is not None or (tests and not options.stop_at_crash)
    first: Run | None = None
    outcomes: dict[str, UnitOutcome] = {}
    stopped: set[str] = set()
    while True:
        sent = [_sent(step, tests, program) for step in steps or () if tests and step.name not in stopped]
        reply, programs_reply = ask({"done": list(outcomes), "steps": None if steps is None else sent})
        run, stopped_in = _unit_run(reply, programs_reply, job, program)
        first = first or run
        if not (goes_on and first.unit and run.unit):
            return first
        outcomes |= {one.name: one for one in run.unit.each if one.name not in outcomes}
        if not stopped_in or stopped_in in stopped:
            whole = replace(first, unit=first.unit._replace(each=tuple(outcomes.values()), doubt=run.unit.doubt))
            return whole if steps is None else notebook_run(steps, whole)
        stopped.add(stopped_in)


def _unit_run(reply: Reply, programs_reply: Reply, job: Job, program: Program) -> tuple[Run, str]:
    """The first exception, else the first failed assertion. It finishes only if a test passed and none failed.

    Beside the run comes the name of the test during which the sandboxes ended, if they did.
    """
    written = Transcript() if job.unit_tests else Transcript(reply.stdout.decode("utf-8", "replace"))
    failures: list[Run] = []
    each = [UnitOutcome("")]  # so that each test's position is its number
    test, doubt, has_ended = "", "", False

    def add_failure(failure: Run, code: str = "", lacks_name: bool = False) -> None:
        description = requests.encodable(f"{test}\n{code}").strip()
        results = UnitResults(failed=len(each) - 1, description=description, lacks_name=lacks_name)
        failures.append(replace(failure, unit=results))
        each[-1] = each[-1]._replace(failure=each[-1].failure or failures[-1])

    for record in _records(reply.report):
        match record:
            case [protocol.STARTED, str(test)]:
                each += [UnitOutcome(test)] if test else []
            case [protocol.PASSED]:
                each[-1] = each[-1]._replace(passed=not each[-1].failure)
            case [protocol.WORTH, weight, score]:
                each[-1] = each[-1]._replace(weight=weight, score=score)
            case [protocol.HIDDEN]:
                test += HIDDEN_PART
            case [protocol.FAILED, str(name), str(message), int() | None as line, str(traceback), str(code), lacks]:
                add_failure(requests.raised_run(written, name, message, line, traceback), code, bool(lacks))
            case [protocol.BROKEN, str(reason)]:
                doubt = requests.encodable(reason)
                if not failures:
                    return Run(End.CANNOT_RUN, message=doubt, unit=UnitResults(doubt=doubt)), ""
                has_ended = True
            case [protocol.ENDED]:
                has_ended = True
    if not has_ended:
        add_failure(_stopped(reply, programs_reply, program, written))
    passed = frozenset(number for number, one in enumerate(each) if one.passed)
    run = Run(End.FINISHED, written) if passed else Run(End.CANNOT_RUN, message="no test ran")
    crashes = [one for one in failures if one.end is End.RAISED and not one.fails_test_assertion]
    run = next(iter(crashes or failures), run)
    results = (run.unit or UnitResults())._replace(passed=passed, each=tuple(each), doubt=doubt)
    return replace(run, unit=results if _needs_runner(job) else None), "" if has_ended else each[-1].name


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
