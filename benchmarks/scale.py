"""Time and peak memory of the commands on a table and on ten times that table, made distinct. Linux only.

    python benchmarks/scale.py TABLE.csv.gz MODEL.joblib [--train EVIDENCE] [--dask]

Memory is the proportional set size of the command and all its workers together.
"""

import argparse
import csv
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


def measure(what, scratch, *arguments):
    command = [Path(sysconfig.get_path("scripts"), "misstep"), *map(str, arguments)]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "MISSTEP_CACHE": str(scratch)})
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)]))
        time.sleep(0.5)
    if process.returncode:
        raise SystemExit(f"{what} failed")
    print(f"{what}: {time.perf_counter() - start:.0f} s, {peak / 2**20:.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--train", metavar="EVIDENCE", help="also train on the large table, from a cold cache")
    parser.add_argument("--dask", action="store_true", help="also predict the small table on two local Dask workers")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        predict = ["--model", options.model, "--format", "jsonl", "--out"]
        for copies in (1, 10):
            repeat(options.table, copies, scratch / f"{copies}.csv")
            table = scratch / f"{copies}.csv"
            measure(f"predict x{copies}", scratch, "predict", table, *predict, scratch / f"{copies}")
        if options.dask:
            from distributed import LocalCluster

            with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
                arguments = [scratch / "1.csv", *predict, scratch / "dask", "--scheduler", cluster.scheduler_address]
                measure("predict x1 on Dask (the client's memory only)", scratch, "predict", *arguments)
            print("identical results:", (scratch / "dask").read_bytes() == (scratch / "1").read_bytes())
        if options.train:
            arguments = [scratch / "10.csv", "--evidence", options.train, "--model", scratch / "model.joblib"]
            measure(f"train x10, {options.train}", scratch, "train", *arguments)


if __name__ == "__main__":
    main()
