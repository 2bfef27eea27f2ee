"""A program cannot outlast its limits, and its result depends on nothing but itself."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.monty.session import monty_available
from misstep.features.families.dry_run import DryRun
from misstep.features.program.submission import Case, Exercise, Submission

DOUBLE = Exercise(reference="print(2 * int(input()))", examples=(Case("4\n", expected="8\n"),))

SCRIPT = """
import multiprocessing, sys, psutil
from misstep.features.families.dry_run import DryRun
from misstep.features.program.submission import Exercise, Submission

def measured(_=None):
    reference = "def count(word):\\n    return sum(c in {'a', 'e', 'o'} for c in word)"
    result = DryRun().measure(Submission("def count(w):\\n    return w.index('a')", Exercise(reference=reference)))
    return repr((sorted(result.items()), result.findings)), [p.pid for p in psutil.Process().children(True)]

if __name__ == "__main__":
    results = [measured()]
    for method in sys.argv[1:]:
        with multiprocessing.get_context(method).Pool(1) as pool:
            results.append(pool.apply_async(measured).get(60))
    results.append(measured())
    print(*(pid for _, pids in results for pid in pids))
    print(*{text for text, _ in results}, sep="\\n")
"""


def measure(code):
    return DryRun().with_run_time_settings(engine=EngineChoice("monty")).measure(Submission(code, DOUBLE))


@pytest.mark.parametrize(
    "code",
    [
        "while True:\n    pass",
        "while True:\n    try:\n        while True: pass\n    except:\n        pass",
        "import time\nwhile True:\n    time.sleep(100)",
        "def f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)\nf(90)",
        "while True:\n    print('x' * 10000)",
        "print(sum(range(10 ** 15)))",
    ],
)
def test_an_endless_program_is_stopped_and_the_next_one_runs(code):
    assert measure(code).findings[0].cause == "does-not-end"
    assert measure("print(int(input()) * 2)")["agrees on ordinary inputs"] == 1


def test_an_endless_loop_is_located():
    assert measure("n = int(input())\nwhile n > 0:\n    n + 1\n").findings[0].line == 2


def test_nothing_is_kept_from_one_input_to_the_next():
    code = "def add(x, kept=[]):\n    kept.append(x)\n    return sum(kept)\n"
    code += "try:\n    seen += 1\nexcept NameError:\n    seen = 0\nprint(add(2 * int(input())) + seen)"
    assert measure(code)["agrees on ordinary inputs"] == 1


def test_threads_and_order_change_nothing():
    codes = [f"import random\nprint(int(input()) * random.randint(1, {n}))" for n in range(2, 14)]
    alone = [(result, result.findings) for result in map(measure, codes)]
    with ThreadPoolExecutor(4) as threads:
        together = [(result, result.findings) for result in threads.map(measure, reversed(codes))]
    assert together[::-1] == alone


def test_hash_seeds_and_child_processes_change_nothing_and_leave_nothing(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT, encoding="utf-8")
    results = []
    for seed, methods in (("1", ["spawn", "fork"] if sys.platform == "linux" else ["spawn"]), ("2", [])):
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        command = [sys.executable, script, *methods]
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True, timeout=200)
        pids, *texts = done.stdout.splitlines()
        results += texts
        assert pids
        assert not [pid for pid in map(int, pids.split()) if outlives(pid)]
    assert len(results) == 2
    assert results[0] == results[1]
    assert "ValueError" in results[0]


def outlives(pid):
    try:
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            process.wait(10)
    except psutil.NoSuchProcess:
        pass
    except psutil.TimeoutExpired:
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_package_imports_without_monty():
    code = "import sys\nsys.modules['pydantic_monty'] = None\n"
    code += "import misstep.features.engines.monty.session as d\nprint(d.monty_available())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8").stdout == "False\n"
    assert monty_available()
