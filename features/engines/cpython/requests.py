"""What is sent into the sandbox, and what is made of its reply. The reply is the program's to forge, so it is checked.

No expected output is ever sent, though an example's own code may hold one.
"""

import json
import re
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter
from typing import Any

from misstep.features.engines import transcript
from misstep.features.engines.assertions import with_reporting_asserts
from misstep.features.engines.cpython.inside import protocol
from misstep.features.engines.cpython.inside.scratch import PROGRAM
from misstep.features.engines.cpython.instrument import counted_file, counted_fragment
from misstep.features.engines.cpython.worker import Reply
from misstep.features.engines.engine import End, Job, Run, RunOptions
from misstep.features.engines.transcript import Transcript, with_marked_prints, without_addresses
from misstep.features.program.modules import COURSE_LIBRARIES
from misstep.features.program.program import Program
from misstep.features.program.several_files import SourceFile, is_module_path
from misstep.features.program.submission import Case, Files

Request = dict[str, Any]

_TRACEBACK_CHARACTERS = 4000
_EXCEPTION_NAME = re.compile(r"[^\W\d][\w.]{0,99}")
_WAYS_TO_FAULT = re.compile(r"\b(?:ctypes|faulthandler|mmap|signal|kill)\b")
# A program that imports any other module gets a new process for each input, since the module may keep state.
_STATELESS_MODULES = protocol.RESETTABLE_MODULES | frozenset(
    "__future__ abc array ast bisect calendar cmath collections copy csv dataclasses datetime enum fractions "  # noqa: SIM905
    "functools heapq io itertools json math numbers operator pathlib pprint queue re statistics string textwrap time "
    "typing unicodedata".split()
)
_ENDS = {
    protocol.FINISHED: End.FINISHED,
    protocol.RAISED: End.RAISED,
    protocol.OUT_OF_STEPS: End.UNFINISHED,
    protocol.OUT_OF_STACK: End.CANNOT_RUN,
    protocol.PRELUDE_FAILED: End.CANNOT_RUN,
}


def timed_request(program: Program, case: Case, options: RunOptions, syntax_warnings: bool) -> Request:
    """For one test, run just as it is written."""
    main = program.files[-1]
    texts = {"code": main.text, "prelude": options.prelude, "call": case.call, "stdin": case.stdin}
    call = with_reporting_asserts(case.call)
    texts["marked_call"] = with_marked_prints(call) if options.marks and call else call
    return {name: _bytes(text) for name, text in texts.items()} | {
        "files": _files(case, options),
        "main": (main.name, main.offset),
        "modules": [(file.name, _bytes(file.text), file.offset) for file in _importable(program)],
        "args": case.args,
        "marks": _marks(options) if options.marks else None,
        "syntax_warnings": syntax_warnings,
    }


def timed_run(reply: Reply, program: Program) -> Run:
    written = Transcript(reply.stdout.decode("utf-8", "replace"))
    if not reply.report:
        return unreported_run(reply, program, written)
    with suppress(ValueError, RecursionError):
        match json.loads(reply.report):
            case protocol.OUT_OF_STACK:
                return Run(End.CANNOT_RUN, message=protocol.OUT_OF_STACK)
            case {"written": files}:
                return unreported_run(reply, program, replace(written, files=_written(files)))
            case [str(name), str(message), int() | None as line, str(traceback)]:
                return raised_run(written, name, message, line, traceback)
    return raised_run(written, "Exception", "", None, "Exception\n")


def raised_run(written: Transcript, name: str, message: str, line: int | None, traceback: str = "") -> Run:
    exception = name if _EXCEPTION_NAME.fullmatch(name) else "Exception"
    message = without_addresses(encodable(message[: protocol.LONGEST_MESSAGE]))
    return Run(End.RAISED, written, exception, message, encodable(traceback[-_TRACEBACK_CHARACTERS:]), line)


def unreported_run(reply: Reply, program: Program, written: Transcript) -> Run:
    """For a process that ended with no exception to report. Any exit status but 0 is a failure."""
    if reply.limit:
        return Run(End.UNFINISHED, written, message=reply.limit)
    if not reply.status:
        return Run(End.FINISHED, written)
    # Python code that neither handles raw memory nor sends signals can fault only by running out of stack.
    if reply.status == -signal.SIGSEGV and not _WAYS_TO_FAULT.search(program.source):
        return Run(End.CANNOT_RUN, message=protocol.OUT_OF_STACK)
    message = f"{protocol.EXITS} {reply.status}"
    if reply.status < 0:
        message = f"the program is ended by signal {-reply.status} ({signal.strsignal(-reply.status)})"
    return raised_run(written, "SystemExit", message, None, f"SystemExit: {message}\n")


def counted_request(
    program: Program, jobs: Sequence[Job], options: RunOptions, budget: int, compiled: bool
) -> tuple[Request, Sequence[int]]:
    """For as many of the jobs as can share a process, with the program's line for each that the reply may name.

    Raises SyntaxError if any of the code does not compile.
    """
    own = counted_file(program.files[-1], PROGRAM, options.branches, options.readers)
    lines = list(range(len(program.lines) + 1) if compiled else own.original_lines)
    line_count, modules, imports = len(lines) - 1, [], own.imports
    for file in _importable(program):  # these are imported from their files, so they are sent as text
        module = counted_file(file, file.name, options.branches, options.readers)
        modules.append((file.name, _bytes(module.text), len(lines)))
        lines += module.original_lines
        imports |= module.imports
    prelude = counted_fragment(options.prelude)
    calls = [counted_fragment(with_marked_prints(with_reporting_asserts(job.case.call))) for job in jobs]
    imports = imports.union(prelude.imports, *(call.imports for call in calls))
    packages = {name.partition(".")[0] for name in imports}
    changes_modules = modules or any(one.changes_modules for one in (own, prelude, *calls))
    can_share = packages <= _STATELESS_MODULES and not changes_modules
    libraries = sorted(name for name in imports if name.partition(".")[0] in COURSE_LIBRARIES)
    has_files = options.files or any(job.case.files for job in jobs)
    backstop = options.backstop if can_share and not libraries and not has_files else 0
    sent = attrgetter("code" if compiled else "text")
    request = {
        "source": _bytes(program.files[-1].text),
        "line_count": line_count,
        "main": ("", 0),
        "modules": modules,
        "code": sent(own),
        "prelude": sent(prelude) if options.prelude else None,
        "jobs": [
            {
                "stdin": _bytes(job.case.stdin.replace("\r\n", "\n")),
                "call": sent(call) if job.case.call.strip() else None,
                "files": _files(job.case, options),
                "args": job.case.args,
                "steps": job.steps,
                "supplies": job.supplies,
            }
            for job, call in zip(jobs if can_share else jobs[:1], calls, strict=False)
        ],
        "libraries": sorted(imports) if backstop else libraries,  # these are loaded before the clock starts
        "backstop": backstop,
        "resets": sorted(packages & protocol.RESETTABLE_MODULES),
        "marks": _marks(options),
        "budget": budget,
        "stop_at_crash": options.stop_at_crash,
        "stop_if_first_raises": options.stop_if_first_raises,
    }
    return request, lines


def counted_runs(reply: Reply, program: Program, lines: Sequence[int], most: int) -> tuple[list[Run], bool]:
    """At least one run, and whether the program may be given its other jobs."""
    runs: list[Run] = []
    start = 0
    for line in reply.report.splitlines()[:most]:
        if line == b"null" and runs:
            return runs, False
        run, start = _counted_run(line, reply.stdout, start, lines)
        runs.append(run)
        if run.end is End.CANNOT_RUN:
            return runs, False
    if reply.limit and len(runs) < most:
        # What a stopped run had printed depends on timing, so it is left out.
        return [*runs, Run(End.UNFINISHED, message=reply.limit)], False
    if not runs or (reply.status and len(runs) < most):  # the program ended its own process
        runs.append(unreported_run(reply, program, _transcript(reply.stdout[start:])))
    return runs, runs[-1].end is not End.CANNOT_RUN


def _counted_run(record: bytes, stdout: bytes, start: int, lines: Sequence[int]) -> tuple[Run, int]:
    """The run, and where in stdout the next one starts."""
    with suppress(ValueError, RecursionError):
        match json.loads(record):
            case [
                str(ending),
                str(exception),
                str(message),
                int() | None as line,
                [int(stop), int(steps), int(unread), int(depth)],
                list(branches),
                str(supplied),
                files,
            ] if ending in _ENDS:
                run = raised_run(_transcript(stdout[start:stop], _written(files)), exception, message, None)
                if ending != protocol.RAISED:
                    run.end, run.exception = _ENDS[ending], exception and run.exception
                run.line = lines[line] or None if line and 0 < line < len(lines) else None
                run.steps, run.unread, run.depth, run.supplied = max(steps, 1), unread, depth, supplied
                run.branches = frozenset(branch for branch in branches if isinstance(branch, int))
                return run, stop
    return Run(End.CANNOT_RUN, message="the program wrote over the record of its run"), start


def _transcript(stdout: bytes, files: Files = ()) -> Transcript:
    return Transcript(without_addresses(stdout.decode("utf-8", "replace")), files)


def _written(reported: Any) -> Files:
    pairs = reported if isinstance(reported, list) else []
    texts = (pair for pair in pairs if isinstance(pair, list) and list(map(type, pair)) == [str, str])
    return tuple(sorted((encodable(name), without_addresses(encodable(text))) for name, text in texts))


def _importable(program: Program) -> list[SourceFile]:
    """Of several files, each that has a module's name. The one that is run may be imported by another."""
    return [file for file in program.files if is_module_path(file.name) and file.name != PROGRAM]


def _marks(options: RunOptions) -> dict[str, str]:
    return {
        "printed": transcript.PRINTED,
        "prompt": transcript.PROMPT,
        "typed": transcript.TYPED if options.typed_lines else "",
        "returned": transcript.RETURNED,
        "test_begins": transcript.TEST_BEGINS,
        "test_print": transcript.TEST_PRINT,
    }


def _files(case: Case, options: RunOptions) -> list[tuple[str, bytes]]:
    return [(name, _file_bytes(text)) for name, text in (*options.files, *case.files)]


def _file_bytes(text: str) -> bytes:
    """Lone surrogates stand for the bytes of a file that is not UTF-8."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return _bytes(text)


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def encodable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()
