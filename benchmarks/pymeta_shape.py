"""Times `misstep baseline`, from a cold cache, on a table of PyMETA's shape that is made from other courses.

    python benchmarks/pymeta_shape.py TABLE... [--share 0.1] [--out DIR]

Each TABLE has PyMETA's columns. The 75 largest problems whose median program has at most 25 lines are taken, with
their references and no tests, and are spread over 155 question ids whose statements differ. Their rows are repeated
until there are 48,646. Each repeat has its own students and a last line of its own, so no cache takes it for another.
So the table says what a run costs. Its scores say nothing, least of all about PyMETA. Linux only.
"""

import argparse
import json
import os
import resource
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

import pandas as pd

from misstep.pipelines import load_data, problem_groups

ROWS, PROBLEMS, QUESTIONS = 48_646, 75, 155
MOST_LINES = 25


def short_problems(tables):
    """The rows of each problem that has a reference and short programs, largest problem first."""
    problems = []
    for number, table in enumerate(tables):
        data = load_data(table)
        exercises = [submission.exercise for submission in data.submissions()]
        rows = data.frame[["code", "label", "judge_output"]].assign(
            student=f"{number}-" + data.frame["student"],
            statement=[exercise.statement for exercise in exercises],
            reference=[exercise.reference for exercise in exercises],
        )
        for _, own in rows.groupby(problem_groups(data)):
            if (own["reference"] != "").all() and own["code"].str.strip().str.count("\n").median() < MOST_LINES:
                problems.append(own)
    return sorted(problems, key=len, reverse=True)


def make_table(tables, share):
    problems = short_problems(tables)[:PROBLEMS]
    if len(problems) < PROBLEMS:
        raise SystemExit(f"These tables have {len(problems)} of the {PROBLEMS} problems needed; give another.")
    once = pd.concat([rows.assign(group=number) for number, rows in enumerate(problems)]).sample(frac=1, random_state=0)
    repeats = [
        once.assign(code=once["code"] + f"\nrepeat = {number}\n", student=once["student"] + f"-{number}")
        for number in range(ROWS // len(once) + 1)
    ]
    rows = pd.concat(repeats, ignore_index=True)[:ROWS]
    ids_of_problem = QUESTIONS // PROBLEMS + (rows["group"] < QUESTIONS % PROBLEMS)
    variant = (rows.groupby("group").cumcount() % ids_of_problem).astype(str)
    question = rows["group"].astype(str) + "-" + variant
    table = pd.DataFrame(
        {
            "userId": rows["student"],
            "questionId": question,
            "problem_group": rows["group"],
            "question": rows["statement"] + "\n" + question,
            "exceptedAnswer": rows["reference"],
            "studentAnswer": rows["code"],
            "testOutcome": rows["judge_output"],
            "all_errortype2": rows["label"],
        }
    )
    step = round(1 / share)
    return table[table["problem_group"] % step == step // 2]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--share", type=float, default=1, help="keep about this share of the problems, whole")
    parser.add_argument("--out", type=Path, help="keep the table, the models and the report here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = options.out or Path(scratch)
        out.mkdir(parents=True, exist_ok=True)
        make_table(options.tables, options.share).to_csv(out / "shape.csv", index=False)
        command = [Path(sysconfig.get_path("scripts"), "misstep"), "baseline", out / "shape.csv", "--out", out]
        start = time.perf_counter()
        subprocess.run(command, env={**os.environ, "MISSTEP_CACHE": str(Path(scratch, "cache"))}, check=True)
        seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        results = json.loads((out / "reports/shape/metrics.json").read_bytes())
    data, run = results["data"], results["run"]
    print(f"\n{data['rows']:,} rows, {data['problems']} ids, {data['problem_groups']} problems; {run['hardware']}")
    print(f"{seconds:.0f} s; {usage.ru_utime + usage.ru_stime:.0f} s of CPU in the processes that were waited for")
    print(", ".join(f"{step} {taken:.0f} s" for step, taken in run["seconds"].items()))


if __name__ == "__main__":
    main()
