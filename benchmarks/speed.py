"""Prediction beside pylint's error checks: the same programs, in the same run, on one core each.

    python benchmarks/speed.py DATA MODEL.joblib... [--problems FILE] [--fold N] [--rows N]

Throughput covers the whole diagnosis (features, models, line, reason and further errors) with nothing cached. It
leaves out start-up for both tools. Whole problems are sampled, so that each reference is analysed as often as in a real
course. Linux only, since it pins itself and its children to one core.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import joblib

SINGLE_PREDICTIONS = 300


def sample(options):
    from misstep.pipelines.data.load import load
    from misstep.pipelines.data.options import ReadOptions

    dataset = load(options.data, ReadOptions(problems=options.problems), labelled=False)
    by_problem = {}
    for group, submission in zip(dataset.frame["group"], dataset.submissions(), strict=True):
        if options.fold is None or zlib.crc32(group.encode()) % 5 == options.fold:
            by_problem.setdefault(submission.exercise, []).append(submission)
    problems = random.Random(0).sample(list(by_problem.values()), len(by_problem))
    return [submission for problem in problems for submission in problem][: options.rows]


def time_pylint(submissions):
    def lint(folder):
        start = time.perf_counter()
        command = [sys.executable, "-m", "pylint", "--errors-only", "--jobs=1", "--persistent=n", "--recursive=y", "."]
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if done.returncode & 32:
            sys.exit(done.stderr.decode())
        return time.perf_counter() - start

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "first.py").write_text("print(len(input()))\n")
        start_up = lint(folder)
        for number, submission in enumerate(submissions):
            Path(folder, f"p{number}.py").write_bytes(submission.code.encode(errors="replace"))
        return lint(folder) - start_up


def time_model(path, submissions_file):
    """Runs in a new process, so that load time and memory are a user's."""
    start = time.perf_counter()
    from misstep.pipelines import diagnose, load

    imported = time.perf_counter()
    model = load(path)
    loaded = time.perf_counter()
    submissions = joblib.load(submissions_file)
    with joblib.parallel_config(n_jobs=1):
        begun = time.perf_counter()
        diagnose(model, submissions)
        batch = time.perf_counter() - begun
    singles = []
    for submission in random.Random(0).sample(submissions, min(SINGLE_PREDICTIONS, len(submissions))):
        diagnose(model, [type(submission)("pass", submission.exercise)])  # warm: the exercise has been seen
        begun = time.perf_counter()
        diagnose(model, [submission])
        singles.append(1000 * (time.perf_counter() - begun))
    return {
        "evidence": str(model.evidence),
        "ms a program": 1000 * batch / len(submissions),
        "single, median ms": statistics.median(singles),
        "single, mean ms": statistics.mean(singles),
        "single, 95th percentile ms": statistics.quantiles(singles, n=20)[-1],
        "model MB": Path(path).stat().st_size / 1e6,
        "import s": imported - start,
        "load s": loaded - imported,
        "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }


def main():
    if sys.argv[1:2] == ["--one-model"]:
        print(json.dumps(time_model(*sys.argv[2:])))
        return
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--problems", type=Path)
    parser.add_argument("--fold", type=int, help="only the problem groups whose CRC-32 leaves this remainder by 5")
    parser.add_argument("--rows", type=int, default=4000)
    options = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    submissions = sample(options)
    pylint_ms = 1000 * time_pylint(submissions) / len(submissions)
    print(f"{len(submissions):,} programs of {options.data}; pylint --errors-only: {pylint_ms:.2f} ms a program")
    with tempfile.NamedTemporaryFile() as file:
        joblib.dump(submissions, file.name)
        for model in options.models:
            figures = json.loads(subprocess.check_output([sys.executable, __file__, "--one-model", model, file.name]))
            print(f"{figures.pop('evidence')}: {pylint_ms / figures['ms a program']:.1f} times pylint's throughput")
            for name, value in figures.items():
                print(f"  {name}: {value:.2f}")


if __name__ == "__main__":
    main()
