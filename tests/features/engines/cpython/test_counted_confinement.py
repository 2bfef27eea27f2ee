"""The guards of the dry run's CPython. Each test aims only at files, servers and processes that it has set up."""

import multiprocessing
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.engine import End, Job, RunOptions
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

pytestmark = needs_sandbox


def runs(code, *cases, files=(), trusted=False):
    jobs = [Job(case, 10_000) for case in cases or [Case()]]
    return EngineChoice("cpython", trusted).engine().run(Program(code), jobs, RunOptions(files=files))


def echoed(number):
    return int(runs("print(input())", Case(str(number)))[0].output)


def test_files_network_and_processes_are_out_of_reach(tmp_path):
    (tmp_path / "marks.txt").write_text("7")
    with socket.create_server(("127.0.0.1", 0)) as server:
        for code, exception in {
            f"open({str(tmp_path / 'marks.txt')!r})": "FileNotFoundError",
            f"import socket\nsocket.socket().connect({server.getsockname()!r})": "OSError",
        }.items():
            assert (runs(code)[0].exception, runs(code, trusted=True)[0].exception) == (exception, "")
    assert runs("import os\nos.fork()")[0].exception == "BlockingIOError"


def test_memory_and_output_are_limited():
    assert runs("x = bytes(2 << 30)")[0].exception == "MemoryError"
    assert runs("for _ in range(50): print('x' * 10**6)")[0].end is not End.FINISHED


def test_a_loop_that_catches_everything_is_stopped_and_the_next_input_runs():
    code = "n = input()\nwhile n == '1':\n    try:\n        while True: pass\n    except BaseException: pass\nprint(n)"
    stuck, after = runs(code, Case("1"), Case("2"))
    assert (stuck.end, stuck.line, after.output) == (End.UNFINISHED, 4, "2")
    assert runs("sum(range(10**12))")[0].end is End.UNFINISHED


@pytest.mark.parametrize("claim", ["null", "[" * 5000, '["finished", "", "", 99, [9999, -5, 0, 0], [[]], ""]'])
def test_a_forged_report_gives_no_output_and_no_line(claim):
    [run] = runs(f"import os\nos.write(3, {claim.encode()!r} + b'\\n')\nos._exit(0)")
    assert (run.output, run.line) == ("", None)
    assert echoed(1) == 1


@pytest.mark.parametrize(
    ("look", "change"),
    [
        ("print('x' in globals())", "x = 1"),
        ("import builtins\nprint(hasattr(builtins, 'x'))", "builtins.x = 1"),
        ("import math\nprint(math.pi)", "math.pi = 3"),
        ("import math\nprint(math.pi)", "alias = math\nalias.pi = 3"),
        ("import sys\nprint(sys.argv)", "sys.argv.append(1)"),
        ("import random\nprint(random.random())", "random.seed(5)"),
        ("import decimal\nprint(decimal.getcontext().prec)", "decimal.getcontext().prec = 3"),
        ("print(open('given.txt').read())", "open('given.txt', 'w').write('changed')"),
        ("import pathlib\nprint(pathlib.Path('new').exists())", "open('new', 'w')"),
        ("import sys\nprint(input(), sys.getrecursionlimit())", "sys.stdin.close()\nsys.setrecursionlimit(99)"),
    ],
)
def test_nothing_is_kept_for_the_next_input_or_program(look, change):
    case, files = Case("a\nb\n"), (("given.txt", "7"),)
    seen = [*runs(f"{look}\n{change}", case, case, files=files), *runs(look, case, files=files)]
    assert seen[0].output
    assert [(run.end, run.output) for run in seen] == [(End.FINISHED, seen[0].output)] * 3


def test_no_expected_output_is_sent_in():
    code = """import sys
frame, seen = sys._getframe(), ''
while frame := frame.f_back:
    seen += repr([frame.f_locals, getattr(frame.f_locals.get('self'), '__dict__', '')])
print('THE_INPUT'[::-1] in seen[::-1], 'REWSNA_EHT' in seen[::-1])"""
    assert runs(code, Case("THE_INPUT", expected="THE_ANSWER"))[0].output == "True False"


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_threads_and_forks_of_the_host_get_their_own_answers():
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(echoed, range(12))) == list(range(12))
    with multiprocessing.get_context("fork").Pool(2) as forks:
        assert forks.map(echoed, range(6)) == list(range(6))
    assert echoed(7) == 7


def test_no_server_outlives_a_host_that_is_killed():
    script = "from misstep.features.engines.choice import EngineChoice as E\nE('cpython').engine()\ninput('\\n')"
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        servers = [one for one in psutil.Process(host.pid).children(recursive=True) if one.name() == "python"]
        host.kill()
    assert servers
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in psutil.wait_procs(servers, timeout=30)[1])
