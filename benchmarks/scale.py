"""Time and peak memory of the commands on a table and on ten times that table, made distinct. Linux only.

    python benchmarks/scale.py TABLE.csv.gz [--problems FILE] [--predict MODEL.joblib] [--train EVIDENCE]

Memory is the proportional set size of the command and all its workers together. Every run has an empty cache.
"""

import argparse
import csv
import filecmp
import gzip
import os
import subprocess
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

csv.field_size_limit(2**31 - 1)


def repeat(table, copies, path):
    """Each copy has its own ids and students, and a first line that no other copy has."""
    with path.open("w", encoding="utf-8", newline="") as sink:
        for copy in range(copies):
            with gzip.open(table, "rt", encoding="utf-8", newline="") as source:
                reader = csv.DictReader(source)
                writer = csv.DictWriter(sink, reader.fieldnames)
                if not copy:
                    writer.writeheader()
                for row in reader:
                    renamed = {name: f"{copy}-{row[name]}" for name in ("attemptstepid", "userId")}
                    writer.writerow(row | renamed | {"studentAnswer": f"copy = {copy}\n{row['studentAnswer']}"})


def measure(what, *arguments):
    command = [Path(sysconfig.get_path("scripts"), "misstep"), *map(str, arguments)]
    with tempfile.TemporaryDirectory() as cache:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "MISSTEP_CACHE": cache})
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)]))
            time.sleep(0.5)
    if process.returncode:
        raise SystemExit(f"{what} failed")
    print(f"{what}: {time.perf_counter() - start:.0f} s, {peak / 2**20:.0f} MB", flush=True)


def predict(model, scratch, reading):
    from distributed import LocalCluster

    def run(what, copies, out, *more):
        table = scratch / f"{copies}.csv"
        measure(what, "predict", table, "--model", model, "--out", scratch / out, *reading, *more)

    run("predict x1", 1, "local.jsonl")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        what = "predict x1 on two Dask workers (the client's memory only)"
        run(what, 1, "dask.jsonl", "--scheduler", cluster.scheduler_address)
    print("identical results:", filecmp.cmp(scratch / "local.jsonl", scratch / "dask.jsonl", shallow=False))
    run("predict x10", 10, "large.jsonl")


def train(evidence, scratch, reading):
    arguments = [scratch / "10.csv", "--evidence", evidence, "--model", scratch / "model.joblib"]
    measure(f"train x10, {evidence}", "train", *arguments, *reading)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("--problems", type=Path)
    parser.add_argument("--predict", type=Path, metavar="MODEL", help="predict both tables, and the small one on Dask")
    parser.add_argument("--train", metavar="EVIDENCE", help="train on the large table")
    options = parser.parse_args()
    if not (options.predict or options.train):
        parser.error("give --predict, --train or both")
    reading = ["--problems", options.problems] if options.problems else []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for copies in (1, 10):
            repeat(options.table, copies, scratch / f"{copies}.csv")
        if options.predict:
            predict(options.predict, scratch, reading)
        if options.train:
            train(options.train, scratch, reading)


if __name__ == "__main__":
    main()
