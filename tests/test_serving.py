"""A model inside someone else's process, and the recipes of docs/serving.md as they are printed there."""

import http.client
import json
import os
import re
import shlex
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from command import COMMAND

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork")

PAGE = (Path(__file__).parents[1] / "docs" / "serving.md").read_text(encoding="utf-8")
SERVICE, START_SERVICE, GRADER = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)
DOUBLE = "print(2 * int(input()))"
PATIENCE = 180

HOST = """
import gc, multiprocessing, sys, threading, warnings
from concurrent.futures import ThreadPoolExecutor
from misstep.pipelines import Exercise, Submission, diagnose, load
from misstep.pipelines.support import workers

model = load("starter")
PROGRAMS = [
    "print(2 * int(input()))",
    "print(input() * 2)",
    "n = int(input())\\nprint(n is 1, mesage)",
    "print(input() + 2)",
    "print((1)",
    "def twice():\\n    yield 2 * int(input())\\nprint(*twice())",
]

def answers(number=0):
    # A comment of its own keeps each call from finding another's work in a cache.
    exercise = Exercise(reference=PROGRAMS[0])
    return diagnose(model, [Submission(f"{code}  # {number:04}", exercise) for code in PROGRAMS])

def check_in_child(check):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not check()), daemon=False)
    child.start()
    child.join(90)
    child.kill()
    assert child.exitcode == 0, child.exitcode
"""


def environment():
    return {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}", "MISSTEP_CACHE": os.environ["MISSTEP_CACHE"]}


def run_host(script):
    command = [sys.executable, "-W", "ignore:This process:DeprecationWarning", "-c", HOST + script]
    done = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=PATIENCE, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_threads_get_the_same_answers_and_the_process_is_left_as_it_was():
    run_host("""
def state():
    absent = [name for name, module in list(sys.modules.items()) if module is None]
    return list(warnings.filters), warnings.showwarning, gc.get_threshold(), sys.getrecursionlimit(), absent

warnings.simplefilter("error", SyntaxWarning)
before = state()
sys.setswitchinterval(1e-4)
with ThreadPoolExecutor(6) as threads:
    pending = [threads.submit(answers, number) for number in range(12)]
    while not all(future.done() for future in pending):
        assert gc.isenabled()
        threading.Event().wait(0.005)
expected = answers(99)
assert [found.label for found in expected[:3]] == ["No Error", "Logic Error", "Name Error"]
assert all(future.result() == expected for future in pending)
assert state() == before
""")


def test_a_child_works_though_forked_while_threads_start_the_engines_and_predict():
    run_host("""
stop, got = threading.Event(), []
def keep_predicting(number):
    while not stop.is_set():
        got.append(answers(number := number + 1))
        stop.wait(0.01)

busy = [threading.Thread(target=keep_predicting, args=[start], daemon=True) for start in (1000, 5000)]
for thread in busy:
    thread.start()
check_in_child(lambda: answers()[2].label == "Name Error")
expected = answers()
for number in range(3):
    check_in_child(lambda: answers(number + 1) == expected)
stop.set()
for thread in busy:
    thread.join()
assert got and all(one == expected for one in got)
""")


def test_a_child_works_on_a_large_batch_after_its_parent_used_workers():
    run_host("""
import joblib, os
from misstep.pipelines.stored import built_in_file
model = load(built_in_file("starter", "static"))
workers._FEWEST_ROWS_FOR_WORKERS = 0
with joblib.parallel_config(n_jobs=2):
    expected = answers()
    if (child := os.fork()) == 0:
        import signal
        signal.alarm(90)
        os._exit(answers() != expected)
    assert os.waitpid(child, 0)[1] == 0
    assert answers() == expected
""")


@pytest.fixture
def post(tmp_path):
    (tmp_path / "service.py").write_text(SERVICE)
    with socket.create_server(("127.0.0.1", 0)) as listening:
        command = shlex.split(START_SERVICE.replace("127.0.0.1:8000", f"fd://{listening.fileno()}"))
        variables = {**environment(), "HOME": str(tmp_path)}
        port = listening.getsockname()[1]
        server = subprocess.Popen(command, cwd=tmp_path, env=variables, pass_fds=[listening.fileno()])

    def send(body, headers=()):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
            connection.request("POST", "/", body, dict(headers))
            response = connection.getresponse()
            return response.status, json.load(response)

    with server:
        yield send
        server.terminate()


def test_the_web_service_answers_under_gunicorn(post):
    labels = {DOUBLE: "No Error", "print(input() * 2)": "Logic Error", "print(x)": "Name Error"}
    with ThreadPoolExecutor(6) as clients:
        replies = list(clients.map(post, [json.dumps({"code": code, "reference": DOUBLE}) for code in labels] * 4))
    assert [(status, body["label"]) for status, body in replies] == [(200, label) for label in labels.values()] * 4
    assert replies[2][1]["line"] == 1 and "`x`" in replies[2][1]["reason"]
    assert [post(bad)[0] for bad in ("", "[]", '{"code": 1}', b"\xff")] == [400] * 4
    assert post("", {"Content-Length": "1000001"})[0] == 413


@pytest.mark.parametrize(
    ("code", "status", "feedback"),
    [
        (DOUBLE, 0, "No Error"),
        ("print(x)", 1, "Name Error: line 1"),
        (None, 2, ""),
        ("import tkinter\ntkinter.Tk()", 3, ""),
    ],
)
def test_the_autograder_gives_feedback_and_a_status(tmp_path, code, status, feedback):
    (tmp_path / "grade.sh").write_text(GRADER)
    (tmp_path / "solution.py").write_text(DOUBLE)
    if code:
        (tmp_path / "my work.py").write_text(code)
    command = ["sh", "grade.sh", "my work.py", "solution.py"]
    done = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    assert done.stdout.startswith(feedback)
