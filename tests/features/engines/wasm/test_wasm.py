"""A program in WebAssembly reaches nothing, meets every limit, and is not blamed for where it runs."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from dataclasses import replace

import psutil
import pytest

from misstep.features.engines.cpython.worker import OUTPUT_LIMIT, TIME_LIMIT, Settings
from misstep.features.engines.engine import End, Job, RunOptions
from misstep.features.engines.wasm import building
from misstep.features.engines.wasm.engine import WasmEngine
from misstep.features.program.errors import InputError
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.labelling.labeller import Labeller

SETTINGS = Settings(0.05, 0.5, memory_limit=128 << 20, output_limit=1 << 20, syntax_warnings=False, confined=True)


@pytest.fixture(scope="module", params=["timed", "counted"])
def run(request):
    engine = WasmEngine(replace(SETTINGS, counts_steps=request.param == "counted"))
    yield lambda code: engine.run(Program(code), [Job(Case("7\n"))], RunOptions())[0]
    engine.close()


@pytest.mark.parametrize(
    "attempt",
    [
        "open({new!r}, 'w').write('x')",
        "print(open({old!r}).read())",
        "print(open('../' * 9 + {old!r}).read())",
        "import os\nos.symlink('../' * 9 + {old!r}, 'link')\nprint(open('link').read())",
        "import os\nos.remove('/dev/stdout')\nos.symlink('../' * 9 + {old!r}, '/dev/stdout')",
        "import os\nos.remove({old!r})",
        "import os\nos.system('echo x > ' + {new!r})",
        "import subprocess\nsubprocess.run(['touch', {new!r}])",
    ],
)
def test_the_users_files_are_out_of_reach(run, attempt, tmp_path):
    (old := tmp_path / "old.txt").write_text("private")
    assert "private" not in run(attempt.format(old=str(old), new=str(tmp_path / "new.txt"))).output
    assert list(tmp_path.iterdir()) == [old]


def test_it_has_a_scratch_folder_that_no_later_run_sees_and_a_library_that_it_cannot_change(run):
    assert run("open('mine', 'w').write('x')\nprint(open('mine').read())").output == "x"
    assert run("open('mine')").exception == "FileNotFoundError"
    for path in ("/python/os.py", "/0/inside/harness.py"):
        assert run(f"open({path!r}, 'a').write('#')").exception in ("PermissionError", "OSError")


def test_it_has_no_network_and_no_environment(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        assert run(f"import socket\nsocket.socket().connect({server.getsockname()})").end is not End.FINISHED
        with pytest.raises(BlockingIOError):
            server.accept()
    assert run("import os\nprint(sorted(os.environ))").output == "['HOME', 'TMPDIR']"


@pytest.mark.parametrize(
    ("code", "limit"),
    [
        ("while True: pass", TIME_LIMIT),
        ("9 ** 9 ** 9", TIME_LIMIT),
        ("import select\nselect.select([], [], [], 600)", TIME_LIMIT),
        ("while True: print('x' * 10000)", OUTPUT_LIMIT),
        ("for n in range(10 ** 6): open(str(n), 'wb').write(bytes(1 << 22))", OUTPUT_LIMIT),
    ],
)
def test_each_limit_ends_a_run_and_the_next_one_starts(run, code, limit):
    stopped = run(code)
    assert (stopped.end, stopped.message) == (End.UNFINISHED, limit)
    assert run("print(input())").output == "7"


def test_memory_is_capped(run):
    assert run("bytearray(200 << 20)").exception == "MemoryError"


def test_sleep_is_capped_and_a_stopped_run_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    engine = WasmEngine(SETTINGS)
    [stopped] = engine.run(Program("import time\nopen('x', 'w')\ntime.sleep(600)"), [Job(Case())], RunOptions())
    engine.close()
    assert (stopped.message, list(tmp_path.iterdir())) == (TIME_LIMIT, [])


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="a process cannot be paused here")
def test_a_pause_is_not_counted_as_waiting():
    engine = WasmEngine(replace(SETTINGS, time_limit=1))
    before = set(psutil.Process().children())
    engine.check()
    [server] = set(psutil.Process().children()) - before
    timers = [threading.Timer(0.05, server.suspend), threading.Timer(1.0, server.resume)]
    for timer in timers:
        timer.start()
    [run] = engine.run(Program("for _ in range(5_000_000): pass"), [Job(Case())], RunOptions())
    for timer in timers:
        timer.join()
    engine.close()
    assert run.end is End.FINISHED


def test_a_test_that_the_reference_fails_too_blames_nobody():
    code = "try: 1 // 0\nexcept ZeroDivisionError as error: print(error)"
    problem = Problem("p", Exercise(reference=code), (Case(expected="integer division or modulo by zero"),))
    with Labeller(engine="wasm", workers=1) as labeller:
        [outcome] = labeller.run_all([(code, problem)])
    assert outcome.label is None and "reference fails too" in outcome.output


def test_a_run_is_stopped_at_the_same_place_every_time():
    engine = WasmEngine(SETTINGS)
    code = "n = 0\nwhile True:\n    n += 1\n    if n % 1000 == 0: print(n, flush=True)"
    runs = engine.run(Program(code), [Job(Case())] * 3, RunOptions())
    engine.close()
    assert len({run.output for run in runs}) == 1 and int(runs[0].output.split()[-1]) > 100_000


def test_every_build_orders_a_set_of_strings_alike(run):
    assert run("print(*{'a', 'b', 'c', 'd'}, hash('a'))").output == "a c b d -468864544"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "code",
    [
        "print(sum([0.1] * 10), sum([[1]], []), sum(x for x in [1, 2]))",
        "sum += 1",
        "sum(['a'], '')",
        "import sys\nprint(sys.maxsize, [1, 2][: sys.maxsize])",
        "def f(a: List[int]): pass",
        "class A:\n    def f(self) -> A: pass",
        "from __future__ import annotations\ndef f(a: List[int]): pass",
        "def f():\n    a: List = 1\nf()",
        "n: Number = 1",
        "from __future__ import division\ndef f(a: List[int]): pass",
        "import random\nprint(random.randint(5, 10 / 2))",
        "try: open('missing')\nexcept OSError as error: print(error)",
        "open('')",
        "open('a', 'w').close()\nwith open('a', 'a+') as f:\n"
        "    for text in 'xy':\n        f.write(text)\n        f.seek(0)\n"
        "    print(f.read())",
    ],
)
def test_it_ends_as_in_this_python(run, code, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours, raised = run(code), ""
    try:
        exec(code, {})
    except Exception as error:
        raised = type(error).__name__
    assert (ours.exception, ours.output) == (raised, capsys.readouterr().out.strip())


def test_this_pythons_grammar_decides_what_compiles():
    code, engine = "try: pass\nexcept KeyError, ValueError: pass", WasmEngine(SETTINGS)
    [run] = engine.run(Program(code), [Job(Case())], RunOptions())
    engine.close()
    assert run.exception == ("SyntaxError" if sys.version_info < (3, 14) else "")


@pytest.mark.parametrize(
    "code",
    [
        "import numpy",
        "import threading\nthreading.Thread(target=print).start()",
        "print(len(range(10 ** 10)))",
        "import os\nos.getuid()" if hasattr(os, "getuid") else "import os\nos.pipe()",
        "import asyncio\nasyncio.run(asyncio.sleep(0))",
    ],
)
def test_what_only_native_python_can_do_is_unjudged_with_the_step(run, code):
    ended = run(code)
    assert ended.end is End.CANNOT_RUN and "--engine cpython" in ended.message


@pytest.mark.parametrize(
    "code", ["import time\ntime.slep(1)", "from os import getcdw", "import maths", "import os.pth"]
)
def test_a_slip_is_still_the_programs(run, code):
    assert run(code).end is End.RAISED


def test_of_two_processes_that_start_together_one_builds(tmp_path):
    script = """
import time
from misstep.features.engines.wasm import building
def build(folder):
    print("built")
    time.sleep(0.5)
    folder.mkdir()
building._build = build
assert building.prepared_folder().is_dir()
"""
    command, environment = [sys.executable, "-c", script], {**os.environ, "MISSTEP_CACHE": str(tmp_path)}
    both = [subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted((one.communicate()[0], one.returncode) for one in both) == [("", 0), ("built\n", 0)]


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("MISSTEP_CACHE", str(tmp_path / "file"))
    with pytest.raises(InputError, match="set MISSTEP_CACHE"):
        building.prepared_folder()
