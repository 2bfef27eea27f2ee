"""Every engine tells how a program ended in the same words."""

import sys

import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.engine import End, Job, RunOptions
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

STATUS = "the program ends with exit status "
DEEP = "import functools, sys\n@functools.cache\ndef f(n):\n    return n and f(n - 1) + 1\n"


@pytest.fixture(scope="module", params=["wasm", pytest.param("cpython", marks=needs_sandbox)])
def cpythons(request):
    choice = EngineChoice(request.param)
    timed = choice.real_python()(Settings(5, 60, 256 << 20, 1 << 20, syntax_warnings=False, confined=True))
    yield [timed, choice.engine()]
    timed.close()


def endings(engines, code):
    runs = [engine.run(Program(code), [Job(Case())], RunOptions(lines=True))[0] for engine in engines]
    return {(run.end, run.exception, run.message, run.line) for run in runs}


@pytest.mark.parametrize("call", ["exit()", "quit(0)", "sys.exit(None)", "sys.exit(False)", "sys.exit(256)"])
def test_exit_status_0_is_no_failure(cpythons, call):
    assert endings(cpythons, f"import sys\n{call}\n1 / 0") == {(End.FINISHED, "", "", None)}


@pytest.mark.parametrize(
    ("statement", "exception", "message"),
    [
        ("sys.exit(3)", "SystemExit", STATUS + "3"),
        ("quit(-1)", "SystemExit", STATUS + "255"),
        ("exit('done')", "SystemExit", STATUS + "1: done"),
        ("raise SystemExit('done')", "SystemExit", STATUS + "1: done"),
        ("raise ValueError('one\\nValueError: two')", "ValueError", "one\nValueError: two"),
    ],
)
def test_every_engine_gives_the_same_failure(cpythons, statement, exception, message):
    assert endings(cpythons, f"import sys\n{statement}") == {(End.RAISED, exception, message, 2)}


@pytest.mark.parametrize(
    ("code", "exception", "message", "line"),
    [
        ("raise SystemExit(3)", "SystemExit", STATUS + "3", 1),
        ("import os\nos._exit(3)", "SystemExit", STATUS + "3", None),
        ("class KeyError(Exception): pass\nraise KeyError('k')", "__main__.KeyError", "k", 2),
        (DEEP + "f(-1)", "RecursionError", "maximum recursion depth exceeded", 4),
    ],
)
def test_timed_and_counted_runs_end_alike(cpythons, code, exception, message, line):
    for ending in endings(cpythons, code):
        assert (*ending[:2], ending[2][: len(message)], ending[3]) == (End.RAISED, exception, message, line)


def test_an_exit_is_laid_to_the_input_that_caused_it(cpythons):
    jobs = [Job(Case(status)) for status in "030"]
    for engine in cpythons:
        runs = engine.run(Program("import os\nos._exit(int(input()))"), jobs, RunOptions())
        assert [run.end for run in runs] == [End.FINISHED, End.RAISED, End.FINISHED]


def test_the_size_of_our_stack_is_never_the_programs_error(cpythons):
    deep = DEEP + "sys.setrecursionlimit(10**8)\n"
    wanted = End.FINISHED if sys.version_info < (3, 12) and cpythons[0].name == "cpython" else End.CANNOT_RUN
    assert {end for end, *_ in endings(cpythons, deep + "f(10**5)")} == {wanted}
    in_thread = deep + "import threading\nfrom concurrent.futures import ThreadPoolExecutor as T\n"
    assert {end for end, *_ in endings(cpythons, in_thread + "T().submit(f, 10**6).result()")} == {End.CANNOT_RUN}


@needs_sandbox
def test_a_signal_that_the_program_brings_on_itself_is_a_failure():
    [(end, exception, message, _)] = endings([EngineChoice("cpython").engine()], "import os\nos.kill(os.getpid(), 11)")
    assert (end, exception) == (End.RAISED, "SystemExit") and "signal 11" in message
