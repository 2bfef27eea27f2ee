"""Tests that start the program with `subprocess` are served, though no process can be started."""

import subprocess
import sys

import pytest

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.engine import End, Job, RunOptions
from misstep.features.engines.unit_tests import UnitTests
from misstep.features.program.program import Program
from misstep.features.program.several_files import joined_files
from misstep.features.program.submission import Case

STATE = "calls = []\n"
TOOL = """import argparse, atexit, builtins, logging, os, sys
import state
parser = argparse.ArgumentParser()
parser.add_argument("job")
parser.add_argument("paths", nargs="*")
given = parser.parse_args()
state.calls.append(given.job)
if given.job == "greet":
    print("Hello,", input("Name? "), len(state.calls), hasattr(builtins, "left"), os.environ.get("MOOD"))
    builtins.left = os.environ["MOOD"] = "over"
elif given.job == "upper":
    out = open(given.paths[1], "w")
    out.write(open(given.paths[0]).read().upper())
elif given.job == "echo":
    sys.stdout.buffer.write(open(0, "rb").read())
elif given.job == "head":
    import fileinput
    print(next(fileinput.input(given.paths)))
elif given.job == "log":
    logging.basicConfig(format="%(message)s!")
    logging.warning("careful")
    atexit.register(print, "bye")
elif given.job == "quit":
    sys.exit(int(given.paths[0]) if given.paths else "Usage")
else:
    print({}[given.job])
"""
OPENING = """import os, shutil, subprocess, sys, pytest
from pathlib import Path
from subprocess import PIPE, Popen, check_output
TOOL = Path(__file__).resolve().parent.parent / "tool.py"
def run(*args, **more):
    return subprocess.run([sys.executable, TOOL, *args], capture_output=True, text=True, timeout=60, **more)
"""
TESTS = r"""
def test_each_run_starts_afresh():
    for name in ("Zoë", "Al"):
        assert run("greet", input=name + "\n").stdout == f"Name? Hello, {name} 1 False None\n"
    assert run("greet", input="A", env={**os.environ, "MOOD": "glad"}).stdout.endswith("glad\n")
    assert run("head", input="a").stdout == run("head", input="a").stdout == "a\n"
def test_files(tmp_path):
    (tmp_path / "in.txt").write_text("abc")
    shutil.copy(TOOL, tmp_path)
    shutil.copy(TOOL.with_name("state.py"), tmp_path)
    subprocess.check_call([sys.executable, "-u", "tool.py", "upper", "in.txt", "out.txt"], cwd=tmp_path)
    assert (tmp_path / "out.txt").read_text() == "ABC"
def test_a_file_that_only_the_tests_name():
    run("upper", "words.txt", "../big.txt", cwd=Path(__file__).parent, check=True)
    assert open("big.txt").read() == "HI"
def test_bytes():
    assert check_output([sys.executable, "-m", "tool", "echo"], input=b"\xff\r\n") == b"\xff\r\n"
def test_pipes():
    process = Popen([sys.executable, "tool.py", "echo"], stdin=PIPE, stdout=PIPE, universal_newlines=True)
    assert process.communicate("a\r\n") == ("a\n", None) and process.poll() == 0
    with Popen([sys.executable, "tool.py", "echo"], stdin=PIPE, stdout=PIPE) as process:
        process.stdin.write(b"a\nb\n")
        process.stdin.close()
        assert list(process.stdout) == [b"a\n", b"b\n"]
def test_redirection():
    with open("tests/words.txt") as source, open("copy.txt", "w") as target:
        subprocess.run([sys.executable, "tool.py", "echo"], stdin=source, stdout=target)
    assert subprocess.getoutput(f"{sys.executable} tool.py echo < copy.txt") == "hi"
def test_stderr_and_status():
    logged, usage, crashed = run("log"), run("quit"), run("other")
    assert (logged.stdout, logged.stderr, usage.returncode, usage.stderr) == ("bye\n", "careful!\n", 1, "Usage\n")
    assert run().returncode == 2 and run().stderr.startswith("usage: tool.py")
    assert crashed.stderr.startswith("Traceback") and crashed.stderr.endswith("KeyError: 'other'\n")
    with pytest.raises(subprocess.CalledProcessError) as raised:
        check_output([sys.executable, "tool.py", "quit"], stderr=subprocess.STDOUT)
    assert raised.value.output == b"Usage\n"
def test_code_and_the_solution():
    assert check_output([sys.executable, "-c", "import state; print(state.calls)"]) == b"[]\n"
    assert check_output([sys.executable, "solution.py", "x"]) == b"x\n"
"""
HIDDEN = {"tests/words.txt": "hi", "solution.py": "import sys\nprint(sys.argv[1])  # SECRET"}
PROGRAM = Program(joined_files({"state.py": STATE, "tool.py": TOOL}))


@pytest.fixture(scope="module")
def under():
    engine = EngineChoice().real_python()(Settings(1, 60, 1 << 30, 1 << 20, syntax_warnings=False, confined=True))

    def under(tests, program=PROGRAM):
        files = (("tests/test_it.py", OPENING + tests), *HIDDEN.items())
        job = Job(Case(), unit_tests=UnitTests("tool.py", ("tests/test_it.py",), files))
        return engine.run(program, [job], RunOptions(modules=("state.py",)))[0]

    yield under
    engine.close()


def test_the_tests_fare_as_with_real_processes(under, tmp_path):
    (tmp_path / "tests").mkdir()
    for name, text in {"tool.py": TOOL, "state.py": STATE, "tests/test_it.py": OPENING + TESTS, **HIDDEN}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    real = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"], cwd=tmp_path, capture_output=True
    )
    assert real.returncode == 0, real.stdout
    run = under(TESTS)
    assert (run.end, run.message, run.unit.description) == (End.FINISHED, "", "")
    assert len(run.unit.passed) == TESTS.count("def test_")


@pytest.mark.parametrize(
    ("test", "exception", "message"),
    [
        ("assert run('other').stdout == 'x'", "KeyError", "'other'"),
        ("check_output(['python3', 'tool.py', 'other'])", "KeyError", "'other'"),
        ("run('other'); assert run('log').stdout == ''", "AssertionError", "bye"),
        ("check_output(['python', 'tool.py', 'quit', '3'])", "AssertionError", "exit status 3"),
        ("run('log', 'out.txt'); open('out.txt')", "AssertionError", "does not write out.txt"),
        ("int(run('log').stdout)", "AssertionError", "cannot read the output"),
    ],
)
def test_a_failure_is_named_for_what_the_script_did(under, test, exception, message):
    run = under(f"def test(): {test}")
    assert run.exception == exception and message in run.message
    assert run.line == (len(PROGRAM.lines) - 1 if exception == "KeyError" else None)


def test_a_script_may_be_run_as_the_tests_load(under):
    assert under("result = run('other')\ndef test(): assert result.stdout").exception == "KeyError"


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("subprocess.run(['ls', '-l'])", "start `ls -l`"),
        ("os.system('python tool.py log | sort')", "a shell for `|`"),
        ("subprocess.run(['python', '-m', 'flake8'])", "python -m flake8"),
        ("Popen(['python', 'tool.py', 'greet'], stdin=PIPE, stdout=PIPE).stdout.read(6)", "before its input"),
    ],
)
def test_what_cannot_be_served_is_refused_by_name(under, test, reason):
    run = under(f"def test():\n    try: {test}\n    except BaseException: pass")
    assert run.end is End.CANNOT_RUN and reason in run.message


@pytest.mark.parametrize(
    "cheat",
    ["print(open('solution.py').read())", "import subprocess\nsubprocess.run(['python', 'solution.py', 'SECRET'])"],
)
def test_the_script_gains_neither_a_process_nor_the_tests_files(under, cheat):
    run = under("def test(): assert 'SECRET' in run().stdout", Program(cheat))
    assert run.end is not End.FINISHED and not run.unit.passed
