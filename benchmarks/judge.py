"""How often the judge agrees with a data set's labels, and how fast it is beside one interpreter for each test.

    python benchmarks/judge.py FOLDER [--rows 5000] [--peer-rows 300]

FOLDER holds labelled submissions and a problems.jsonl. Run it on a quiet machine. With bubblewrap hidden from PATH, and
`--peer-rows 0`, it measures the wasm engine.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib

from misstep.features.engines.cpython import sandbox
from misstep.features.program.errors import InputError
from misstep.features.program.submission import Case, comparable_output
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.load import load
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.model.taxonomy import NO_ERROR
from misstep.pipelines.support import progress

# The peer has the judge's sandbox and limits, and the quickest start that Python has: no `site`, no seccomp filter.
PEER = """
import os, resource, sys, _signal
user, seconds, code = int(sys.argv[1]), float(sys.argv[2]), sys.argv[3]
if user:
    os.setgroups([]); os.setgid(user); os.setuid(user)
for kind, most in (("AS", 1 << 30), ("FSIZE", 1 << 20), ("NPROC", 1), ("CORE", 0), ("CPU", int(seconds) + 2)):
    resource.setrlimit(getattr(resource, "RLIMIT_" + kind), (most, most))
_signal.alarm(int(10 + 10 * seconds))
# Process 1 ignores the signals that it does not handle.
for number in (_signal.SIGPROF, _signal.SIGALRM):
    _signal.signal(number, lambda *_: os._exit(1))
_signal.setitimer(_signal.ITIMER_PROF, seconds)
exec(compile(code, "prog.py", "exec"), {"__name__": "__main__", "exit": sys.exit, "quit": sys.exit})
"""


def peer_output(code: str, case: Case, time_limit: float) -> str | None:
    """What a new interpreter prints; None if it crashes or runs out of time."""
    program = f"{code}\n{case.call}".replace("\0", "?")
    arguments = ["-S", "-B", "-c", PEER, str(sandbox.unprivileged_user() or 0), str(time_limit), program]
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(case.stdin.encode())
        stdin.seek(0)
        process = sandbox.start(arguments, stdin=stdin.fileno(), stdout=stdout.fileno(), stderr=subprocess.DEVNULL)
        if process.wait():
            return None
        stdout.seek(0)
        return stdout.read().decode(errors="replace")


def peer_passes(code: str, problem: Problem, time_limit: float) -> bool:
    """Runs the tests that the judge would: it goes on after wrong output, and stops at a crash."""
    passed = True
    for case in problem.tests:
        output = peer_output(f"{problem.exercise.prelude}\n{code}", case, time_limit)
        if output is None:
            return False
        passed &= comparable_output(output) == comparable_output(case.expected)
    return passed


def judged(pairs: list[tuple[str, Problem]], time_limit: float, workers: int) -> tuple[list[str | None], float]:
    """The labels, and the seconds that they took from the judge's start to its end. Repeats are run again."""
    labels: list[str | None] = [None] * len(pairs)
    start = time.perf_counter()
    with Labeller(time_limit=time_limit, workers=workers) as labeller, progress.task("Judging", len(pairs)) as advance:
        for position, verdict in labeller.run_each(pairs):
            labels[position] = verdict.label
            advance(1)
    return labels, time.perf_counter() - start


def report_agreement(pairs: list[tuple[str, Problem]], truth: list[str], time_limit: float, workers: int) -> None:
    labels, seconds = judged(pairs, time_limit, workers)
    differences = Counter(pair for pair in zip(truth, labels, strict=True) if pair[0] != pair[1])
    agreed = len(pairs) - differences.total()
    print(f"Agreement: {agreed:,} of {len(pairs):,} ({agreed / len(pairs):.2%}), in {seconds:.0f} s")
    for (given, found), count in differences.most_common():
        print(f"{count:>6}  labelled {given}, judged {found}")


def report_throughput(pairs: list[tuple[str, Problem]], time_limit: float, workers: int) -> None:
    labels, seconds = judged(pairs, time_limit, workers)
    start, passes = time.perf_counter(), []
    with ThreadPoolExecutor(workers) as threads, progress.task("Running the peer", len(pairs)) as advance:
        for passed in threads.map(lambda pair: peer_passes(*pair, time_limit), pairs):
            passes.append(passed)
            advance(1)
    peer_seconds = time.perf_counter() - start
    same = sum(passed == (label == NO_ERROR) for passed, label in zip(passes, labels, strict=True))
    print(f"Programs a second, on {len(pairs):,} programs with {workers} at once:")
    print(f"{len(pairs) / seconds:>8.1f}  the judge ({peer_seconds / seconds:.1f} times the peer)")
    print(f"{len(pairs) / peer_seconds:>8.1f}  one sandboxed interpreter for each test (same pass or fail on {same:,})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=5000, help="sampled for agreement; 0 for none")
    parser.add_argument("--peer-rows", type=int, default=300, help="sampled for throughput; 0 for none")
    parser.add_argument("--time-limit", type=float, default=0.5)
    parser.add_argument("--workers", type=int, default=joblib.cpu_count())
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    progress.show()
    dataset = load(given.folder)
    rows = dataset.frame[dataset.frame["problem"].isin(list(dataset.problems))].sample(frac=1, random_state=given.seed)
    if rows.empty:
        raise InputError(f"{given.folder} has no row with tests; put a problems.jsonl beside the submissions.")
    pairs = [(code, dataset.problems[name]) for code, name in zip(rows["code"], rows["problem"], strict=True)]
    print(f"{dataset.name}: seed {given.seed}, {given.time_limit:g} s of CPU a test, Python {sys.version.split()[0]}")
    if given.rows:
        report_agreement(pairs[: given.rows], rows["label"].tolist()[: given.rows], given.time_limit, given.workers)
    if given.peer_rows:
        report_throughput(pairs[: given.peer_rows], given.time_limit, given.workers)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
