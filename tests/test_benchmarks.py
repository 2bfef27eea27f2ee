import subprocess
import sys
from pathlib import Path

from small_course import course

RESULTS = Path(__file__).parents[1] / "benchmarks/results.py"


def test_the_results_table_scores_every_row_once(tmp_path):
    table = course()
    table.to_csv(tmp_path / "submissions.csv", index=False)
    command = [sys.executable, RESULTS, tmp_path, "--only", "problems-static"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    header, _, cells = (line.strip("| ").split(" | ") for line in output.splitlines())
    row = dict(zip(header, cells, strict=True))
    assert (row["setting"], row["folds"], row["rows"]) == ("problems-static", "0 1 2 3 4", f"{len(table):,}")
    assert float(row["Task C"]) > 0.5
