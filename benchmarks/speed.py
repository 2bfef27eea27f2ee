"""Whole commands beside `pylint -E`: the same programs, in the same run, on one core.

    python benchmarks/speed.py DATA MODEL.joblib... [--problems FILE] [--folds N...] [--rows N] [--other VENV]

It times one file from a cold process, a batch with each model, and one warm `predict`. Start-up and reading are
included, for both tools. Whole problems are sampled, so that each reference is analysed as often as in a real course.
With --other, another installation does the same work, with the same models or with --other-models. Linux only.
"""

import argparse
import compileall
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from folds import fold_of

ONE_FILE = 'age = input("Age? ")\nif age > 17:\n    print(mesage)\n'
COLD_RUNS = 5
WARM_PREDICTIONS = 200
PYLINT_USAGE_ERROR = 32
OWN = Path(sys.prefix)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("models", nargs="+", type=absolute)
    parser.add_argument("--problems", type=absolute)
    parser.add_argument("--folds", type=int, nargs="+", help="only problem groups whose CRC-32 leaves this by 5")
    parser.add_argument("--rows", type=int, default=11_000)
    parser.add_argument("--other", type=absolute, metavar="VENV", help="another installation, such as a release")
    parser.add_argument("--other-models", type=absolute, nargs="+", help="its own models, in the same order")
    parser.add_argument("--baseline", action="store_true", help="also time `misstep baseline DATA`, from a cold cache")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a machine that is busy with other work")
    return parser.parse_args()


def absolute(path):
    return Path(path).absolute()


def write_sample(options, folder):
    """The rows as a table for misstep, and as files for pylint. Returns how many there are."""
    from misstep.pipelines.data.load import load_with_rows
    from misstep.pipelines.data.options import ReadOptions

    dataset, table = load_with_rows(options.data, ReadOptions(problems=options.problems))
    by_problem = {}
    for row, (problem, group) in enumerate(zip(dataset.column("problem"), dataset.column("group"), strict=True)):
        if not options.folds or fold_of(group) in options.folds:
            by_problem.setdefault(problem, []).append(row)
    problems = random.Random(0).sample(list(by_problem.values()), len(by_problem))
    rows = sorted([row for problem in problems for row in problem][: options.rows])
    table.iloc[rows].to_csv(folder / "rows.csv", index=False)
    (folder / "programs").mkdir()
    codes = dataset.column("code")
    for row in rows:
        (folder / "programs" / f"p{row}.py").write_bytes(codes[row].encode(errors="replace"))
    (folder / "one.py").write_text(ONE_FILE)
    return len(rows)


def write_bytecode():
    """As pip has for pylint. An editable installation may have none."""
    import misstep.features
    import misstep.pipelines

    for package in (misstep.features, misstep.pipelines):
        compileall.compile_dir(package.__path__[0], quiet=1)


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.problems = ["--problems", options.problems] if options.problems else []
        self.models = list(zip(options.models, options.other_models or options.models, strict=True))
        self.clock = children_cpu_seconds if options.cpu else time.perf_counter

    def run(self, installation, program, *arguments):
        """The seconds that a command takes with an empty cache, and what it prints."""
        command = [installation / "bin" / program, *arguments]
        with tempfile.TemporaryDirectory() as cache:
            environment = {**os.environ, "MISSTEP_CACHE": cache, "PYLINTHOME": cache}
            start = self.clock()
            done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, check=False)
            seconds = self.clock() - start
        if done.returncode >= (PYLINT_USAGE_ERROR if program == "pylint" else 1) or done.returncode < 0:
            sys.exit(done.stderr.decode())
        return seconds, done.stdout

    def one_file(self):
        commands = {"misstep": ("misstep", "predict", "one.py"), "pylint": ("pylint", "-E", "one.py")}
        times = {name: [] for name in commands}
        for _ in range(COLD_RUNS):
            for name, command in commands.items():
                times[name].append(self.run(OWN, *command)[0])
        own, pylint = map(statistics.median, times.values())
        print(f"one file: {own:.2f} s, {own / pylint:.2f} times pylint's {pylint:.2f} s")

    def batches(self, row_count):
        pylint, _ = self.run(OWN, "pylint", "-E", "--recursive=y", "programs")
        print(f"pylint -E on {row_count:,} programs: {pylint:.1f} s")
        predict = ("misstep", "predict", "rows.csv", *self.problems, "--out", "out.jsonl", "--model")
        for model, other_model in self.models:
            runs = {"--detail label": (OWN, *predict, model, "--detail", "label"), "default": (OWN, *predict, model)}
            if self.options.other:
                runs["the other installation"] = (self.options.other, *predict, other_model)
            for name, command in runs.items():
                seconds, _ = self.run(*command)
                print(f"batch, {model.name}, {name}: {seconds:.1f} s, {pylint / seconds:.1f} times pylint's throughput")

    def warm_predictions(self):
        for models in self.models:
            self.compare(f"one warm predict, {models[0].name}", "ms", partial(self.warm_prediction, *models))

    def warm_prediction(self, model, other_model, installation):
        arguments = ("--warm", model if installation == OWN else other_model, *self.problems[1:])
        return float(self.run(installation, "python", absolute(__file__), *arguments)[1])

    def baseline(self):
        data = absolute(self.options.data) if Path(self.options.data).exists() else self.options.data
        self.compare("baseline", "s", lambda at: self.run(at, "misstep", "baseline", data, *self.problems)[0])

    def compare(self, name, unit, measure):
        own = measure(OWN)
        other = measure(self.options.other) if self.options.other else None
        share = f", {own / other:.2f} of the other installation's {other:.2f} {unit}" if other else ""
        print(f"{name}: {own:.2f} {unit}{share}")


def median_warm_milliseconds(model_file, problems=None):
    """Runs in either installation, so it keeps to the public API. The exercise has been seen, and the program not."""
    from misstep.pipelines import Submission, load, load_data

    model, submissions = load(model_file), load_data("rows.csv", problems, labelled=False).submissions()
    distinct = list({submission.code: submission for submission in submissions}.values())
    times = []
    for submission in random.Random(0).sample(distinct, min(WARM_PREDICTIONS, len(distinct))):
        model.predict([Submission("pass", submission.exercise)])
        start = time.perf_counter()
        model.predict([submission])
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main():
    if sys.argv[1:2] == ["--warm"]:
        print(median_warm_milliseconds(*sys.argv[2:]))
        return
    options = parse_arguments()
    write_bytecode()
    cores = os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as folder:
        bench, row_count = Bench(options, Path(folder)), write_sample(options, Path(folder))
        os.sched_setaffinity(0, {min(cores)})
        bench.one_file()
        bench.batches(row_count)
        bench.warm_predictions()
        if options.baseline:
            os.sched_setaffinity(0, cores)
            bench.baseline()


if __name__ == "__main__":
    main()
