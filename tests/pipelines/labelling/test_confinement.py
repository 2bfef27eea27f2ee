"""The sandbox's guards. Each test aims only at files, servers and processes that it has set up itself."""

import os
import socket

import psutil
import pytest
from sandbox import needs_sandbox

from misstep.features.engines.choice import EngineChoice
from misstep.features.program.submission import Case
from misstep.pipelines.labelling.labeller import Labeller

pytestmark = needs_sandbox
SOUND = "print('ok')"


@pytest.fixture(scope="module")
def hasty():
    with Labeller(time_limit=0.1, workers=1) as judge:
        yield judge


def own_servers():
    return [child for child in psutil.Process().children(recursive=True) if child.name() == "python"]


def test_the_users_files_are_out_of_reach(verdict_on, tmp_path):
    secret = tmp_path / "marks.txt"
    secret.write_text("ok")
    reading = f"print(open({str(secret)!r}).read())"
    with Labeller(trusted=True, workers=1) as trusting:
        assert verdict_on(reading, judge=trusting).label == "No Error"
    assert verdict_on(reading).exception == "FileNotFoundError"
    verdict_on(f"import os\nos.makedirs({str(tmp_path)!r})\nopen({str(secret)!r}, 'w').write('changed')")
    assert secret.read_text() == "ok"
    assert verdict_on(f"import os\nprint(os.path.exists({__file__!r}))").outputs == ("False\n",)


def test_only_the_scratch_folder_can_be_written(verdict_on):
    code = """import os, sys
folders = ['/', '/dev', '/judge/inside', '/usr/lib', *sys.path]
print([folder for folder in folders if os.access(folder, os.W_OK)], os.path.exists('/proc'))"""
    assert verdict_on(code).outputs == ("['/tmp'] False\n",)


@pytest.mark.parametrize("trusted", [False, True])
def test_the_users_environment_is_unseen(verdict_on, monkeypatch, trusted):
    monkeypatch.setenv("COURSE_PASSWORD", "made-up")
    with Labeller(workers=1, trusted=trusted) as judge:
        [printed] = verdict_on("import os\nprint(os.environ)", judge=judge).outputs
    assert "PYTHONHASHSEED" in printed
    assert "made-up" not in printed


def test_there_is_no_network(verdict_on):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        code = f"import socket\nsocket.socket().connect({server.getsockname()!r})\n{SOUND}"
        assert verdict_on(code).exception == "OSError"
        with pytest.raises(BlockingIOError):
            server.accept()
        with Labeller(trusted=True, workers=1) as trusting:
            assert verdict_on(code, judge=trusting).label == "No Error"


@pytest.mark.parametrize(
    "start",
    [
        "",
        "import signal\nsignal.setitimer(signal.ITIMER_PROF, 0)\n",
        "import signal\nsignal.signal(signal.SIGPROF, signal.SIG_IGN)\n",
    ],
)
def test_cpu_time_is_limited(verdict_on, hasty, start):
    code = f"{start}import time\nwhile time.process_time() < 0.25: pass\n{SOUND}"
    verdict = verdict_on(code, Case(expected="ok"), Case(expected="ok"), judge=hasty)
    assert (verdict.label, verdict.output) == ("Logic Error", "Test 1: ***Time limit exceeded***")
    assert len(verdict.outputs) == 1


def test_waiting_counts_only_against_the_wall_limit(verdict_on, hasty):
    assert verdict_on(f"import time\ntime.sleep(0.3)\n{SOUND}", judge=hasty).label == "No Error"
    with Labeller(wall_limit=1, workers=1) as judge:
        verdict = verdict_on(f"import time\ntime.sleep(30)\n{SOUND}", judge=judge)
    assert (verdict.output, verdict.outputs) == ("Test 1: ***Time limit exceeded***", ("",))


def test_memory_is_limited(verdict_on):
    assert verdict_on(f"x = bytes(100 << 20)\n{SOUND}").label == "No Error"
    assert verdict_on(f"x = bytes(600 << 20)\n{SOUND}").exception == "MemoryError"
    assert verdict_on("import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))").exception == "ValueError"


def test_output_and_disk_are_limited(verdict_on):
    flood = verdict_on("for _ in range(5000): print('x' * 1000)")
    assert (flood.output, len(flood.outputs[0])) == ("Test 1: ***Output limit exceeded***", 1 << 20)
    filling = verdict_on("for n in range(100):\n    with open(str(n), 'wb') as file: file.write(bytes(10**6))")
    assert "No space left" in filling.output


def test_no_process_can_be_started_and_few_threads(verdict_on):
    assert verdict_on("import os\nos.fork()").exception == "BlockingIOError"
    code = """import threading, time
threading.stack_size(1 << 16)
try:
    for _ in range(100): threading.Thread(target=time.sleep, args=[5], daemon=True).start()
except RuntimeError:
    print(threading.active_count())"""
    assert 8 <= int(verdict_on(code).outputs[0]) <= 32


def test_a_program_cannot_stop_slow_or_trace_the_server(verdict_on):
    verdict_on(SOUND)
    before = own_servers()
    code = """import ctypes, os, resource, signal
server = os.getppid()
for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD, signal.SIGSTOP, signal.SIGKILL):
    os.kill(server, number)
for attempt in (lambda: resource.prlimit(server, resource.RLIMIT_CPU, (1, 1)), lambda: os.setpriority(0, server, 19)):
    try:
        attempt()
    except OSError:
        print('refused')
print(server, ctypes.CDLL(None).ptrace(16, server, 0, 0), ctypes.CDLL(None).shmget(0, 4096, 0o1600))"""
    assert verdict_on(code).outputs == ("refused\nrefused\n1 -1 -1\n",)
    assert before
    assert own_servers() == before


@pytest.mark.parametrize(
    "mess",
    [
        "open('decimal.py', 'w').write('raise KeyError')",
        "import os\nos.mkdir('locked')\nos.chmod('locked', 0)",
        "import os\nos.remove('prog.py')\nos.mkdir('prog.py')",
        "import os\nos.chmod('.', 0)",
        "import builtins, math\nmath.pi = 3\nbuiltins.print = None",
        "import os\nos.kill(os.getpid(), 9)",
    ],
)
def test_a_program_leaves_nothing_for_the_next(verdict_on, mess):
    assert verdict_on(mess).label is not None
    after = verdict_on("import decimal, math, os\nprint(math.pi > 3, sorted(os.listdir()))")
    assert after.outputs == ("True ['.stdin', 'prog.py']\n",)


def test_memory_holds_no_expected_output_and_no_other_program(verdict_on):
    verdict_on("print('EARLIER' + input())  # EARLIER_CODE", Case("_INPUT"))
    # The words are sought backwards, so that the search does not find itself. Finding its own shows that it works.
    code = """import ctypes, gc
own = 'OWN_CODE'
gc.unfreeze()
pages = {id(thing) >> 12 << 12 for thing in gc.get_referents(*gc.get_objects())} | {id(own) >> 12 << 12}
memory = b''.join(ctypes.string_at(page, 1 << 12) for page in pages)
print([word for word in ('EDOC_NWO', 'EDOC_REILRAE', 'TUPNI_REILRAE', 'REWSNA_EHT') if word.encode() in memory[::-1]])
"""
    assert verdict_on(code, Case(expected="THE_ANSWER")).outputs == ("['EDOC_NWO']\n",)


def test_a_program_holds_only_its_own_descriptors(verdict_on):
    code = "import os\nprint([number for number in range(300) if os.path.exists(number)])"
    assert verdict_on(code).outputs == ("[0, 1, 2, 3]\n",)


@pytest.mark.parametrize("claim", ['["No Error", 1, ""]', '["NoError", 99, ""]', '{"failure": "x"}', "[" * 5000])
def test_a_forged_report_wins_nothing(verdict_on, claim):
    verdict = verdict_on(f"import os\nos.write(3, {claim.encode()!r})")
    assert (verdict.label, verdict.line) == ("Other Errors", None)


def test_a_server_that_is_killed_costs_no_verdict(verdict_on):
    EngineChoice().why_no_cpython()  # which starts a server of its own
    others = own_servers()
    with Labeller(workers=1) as judge:
        verdict_on(SOUND, judge=judge)
        [server] = [server for server in own_servers() if server not in others]
        assert os.getuid() or server.uids().real  # never root
        server.kill()
        assert verdict_on(SOUND, judge=judge).label == "No Error"
    assert own_servers() == others
