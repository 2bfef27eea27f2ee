"""A table of submissions in, the same table with PyMETA's label columns out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from misstep.pipelines import progress
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.load import load_with_rows
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.writing import write_csv
from misstep.pipelines.errors import InputError
from misstep.pipelines.files import check_writable
from misstep.pipelines.judge.journal import Journal, fingerprint, key_of
from misstep.pipelines.judge.runner import Judge
from misstep.pipelines.judge.verdict import JUDGE_FAILED, Verdict
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR, PYMETA

_NO_PROBLEM = Verdict(None, output="no problem matches the row")


@dataclass(frozen=True)
class Summary:
    labels: Counter[str]
    unjudged: Counter[str]
    """Rows that were written without a label, by reason."""
    skipped: Mapping[str, int]
    """Rows that were not read, and so not written, by reason."""
    notes: tuple[str, ...]


def label_table(data: str | Path, options: ReadOptions, out: Path, judge: Judge) -> Summary:
    """Write DATA's rows to `out` with their labels. Called again after an interruption, it goes on from there."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"Cannot write labels to {out}; give --out the name of a .csv file.")
    check_writable(out, inputs=[data, options.problems])
    with judge:
        dataset, rows = load_with_rows(data, options)
        _check_tests(data, dataset)
        with Journal(out.with_name(f".{out.name}.journal")) as journal:
            verdicts = _verdicts(dataset, judge, journal)
    labels = Counter(verdict.label for verdict in verdicts if verdict.label)
    unjudged = Counter(verdict.output for verdict in verdicts if not verdict.label)
    if not labels:
        if not journal.path.stat().st_size:
            journal.path.unlink()
        raise InputError(f"No row of {data} could be judged, since {unjudged.most_common(1)[0][0]}; check the tests.")
    write_csv(out, _labelled(rows, dataset, verdicts))
    if not any(reason.startswith(JUDGE_FAILED) for reason in unjudged):  # else a second run tries only those rows
        journal.path.unlink(missing_ok=True)
    return Summary(labels, unjudged, dataset.skipped, dataset.notes)


def pymeta_spelling(verdict: Verdict) -> str:
    """The verdict as `all_errortype2` has it. An exception whose name would read as another class is `Exception`."""
    if verdict.exception:
        return verdict.exception if PYMETA.find(verdict.exception) == verdict.label else "Exception"
    return {NO_ERROR: "No error", LOGIC_ERROR: "LogicError", None: ""}[verdict.label]


def _check_tests(data: str | Path, dataset: Dataset) -> None:
    if not dataset.problems:
        raise InputError(f"{data} comes with no tests; give them with --problems problems.jsonl or Moodle XML.")
    if not dataset.problems.keys() & set(dataset.frame["problem"]):
        raise InputError(
            f"No row of {data} names one of the problems {listed(list(dataset.problems))}; "
            "say which column does with --column problem=HEADER."
        )


def _verdicts(dataset: Dataset, judge: Judge, journal: Journal) -> list[Verdict]:
    fingerprints = {name: fingerprint(problem, judge.settings) for name, problem in dataset.problems.items()}
    rows = list(zip(dataset.frame["code"].tolist(), dataset.frame["problem"].tolist(), strict=True))
    keys = [key_of(code, fingerprints[name]) if name in fingerprints else "" for code, name in rows]
    distinct = {key: (code, dataset.problems[name]) for key, (code, name) in zip(keys, rows, strict=True) if key}
    waiting = [key for key in distinct if key not in journal.verdicts]
    if len(waiting) < len(distinct):
        progress.say(f"Resuming: {len(distinct) - len(waiting):,} of {len(distinct):,} programs were judged before.")
    with progress.task(f"Judging {len(waiting):,} distinct programs", len(waiting)) as advance:
        for position, verdict in judge.run_each(distinct[key] for key in waiting):
            journal.add(waiting[position], verdict)
            advance(1)
    return [journal.verdicts[key] if key else _NO_PROBLEM for key in keys]


def _labelled(rows: pd.DataFrame, dataset: Dataset, verdicts: list[Verdict]) -> pd.DataFrame:
    categories = {None: "", NO_ERROR: "no_error"}
    added = {
        "all_errortype2": [pymeta_spelling(verdict) for verdict in verdicts],
        "error_category": [categories.get(verdict.label, "error") for verdict in verdicts],
        "testOutcome": [verdict.output if verdict.label else "" for verdict in verdicts],
    }
    if list(rows.columns) == ["id", "code"]:  # files, whose problem is known only from where they lay
        added = {"questionId": dataset.frame["problem"].tolist(), **added}
    # A header that differs only in case or spacing is the same column to a reader.
    headers = {squashed(header): header for header in reversed(rows.columns)}
    filled = {headers.get(squashed(name), name): pd.Series(cells, dtype=object) for name, cells in added.items()}
    return rows.assign(**filled)
