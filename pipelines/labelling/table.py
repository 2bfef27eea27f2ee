"""A table of submissions in, the same table with PyMETA's label columns out."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from misstep.features.program.errors import InputError
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.dataset import OTHER_LANGUAGE, Dataset
from misstep.pipelines.data.load import load_with_rows
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.sources import check_output
from misstep.pipelines.data.writing import write_csv
from misstep.pipelines.labelling.journal import Journal, fingerprint, key_of
from misstep.pipelines.labelling.judge import Judge
from misstep.pipelines.labelling.verdict import JUDGE_FAILED, Verdict
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, PYMETA
from misstep.pipelines.support import progress

Task = tuple[str, str]
"""A program and its problem's id."""

_NOT_PYTHON = Verdict(None, output=OTHER_LANGUAGE)
_NO_PROBLEM = Verdict(None, output="no problem matches the row")


@dataclass(frozen=True)
class Summary:
    labels: Counter[str]
    unjudged: Counter[str]
    """Rows that could not be judged, and were written as they were, by reason."""
    skipped: Mapping[str, int]
    """Rows that were not read, and so not written, by reason."""
    notes: tuple[str, ...]


def label_table(data: str | Path, options: ReadOptions, out: Path, judge: Judge) -> Summary:
    """Write DATA's rows to `out` with their labels. Called again after an interruption, it goes on from there."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"Cannot write labels to {out}; give --out the name of a .csv file.")
    check_output(out, [data], options.problems, options.reference)
    with judge:
        dataset, rows = load_with_rows(data, options)
        _check_tests(data, dataset)
        dataset = judge.prepared(dataset)
        with Journal(out.with_name(f".{out.name}.journal")) as journal:
            programs = list(zip(dataset.frame["code"].tolist(), dataset.frame["problem"].tolist(), strict=True))
            references = _references(dataset)
            verdicts = _verdicts([*programs, *references], dataset, judge, journal)
    verdicts, of_references = verdicts[: len(programs)], verdicts[len(programs) :]
    judged = zip(dataset.column("id"), verdicts, strict=True)
    verdicts = [_NOT_PYTHON if name in dataset.other_languages else verdict for name, verdict in judged]
    labels = Counter(verdict.label for verdict in verdicts if verdict.label)
    unjudged = Counter(verdict.output for verdict in verdicts if not verdict.label)
    if not labels:
        if not journal.path.stat().st_size:
            journal.path.unlink()
        raise InputError(f"No row of {data} could be judged, since {unjudged.most_common(1)[0][0]}; check the tests.")
    write_csv(out, _labelled(rows, dataset, verdicts))
    if not any(reason.startswith(JUDGE_FAILED) for reason in unjudged):  # else a second run tries only those rows
        journal.path.unlink(missing_ok=True)
    return Summary(labels, unjudged, dataset.skipped, (*dataset.notes, *_unfair_tests(references, of_references)))


def pymeta_spelling(verdict: Verdict) -> str:
    """The verdict as `all_errortype2` has it. An exception whose name would read as another class is `Exception`."""
    if verdict.exception:
        return verdict.exception if PYMETA.find(verdict.exception) == verdict.label else "Exception"
    return {NO_ERROR: "No error", LOGIC_ERROR: "LogicError", None: ""}[verdict.label]


def _check_tests(data: str | Path, dataset: Dataset) -> None:
    if not dataset.problems:
        raise InputError(f"{data} comes with no tests; give them with --problems, or a solution with --reference.")
    if not dataset.problems.keys() & set(dataset.frame["problem"]):
        raise InputError(
            f"No row of {data} names one of the problems {listed(list(dataset.problems))}; "
            "say which column does with --column problem=HEADER."
        )


def _references(dataset: Dataset) -> list[Task]:
    """Those that have not been tried already."""
    used = {
        name
        for name in set(dataset.frame["problem"]) & dataset.problems.keys()
        if not dataset.problems[name].reference_must_pass
    }
    return [(code, name) for name, one in dataset.problems.items() if name in used and (code := one.exercise.reference)]


def _unfair_tests(references: list[Task], verdicts: list[Verdict]) -> list[str]:
    failing = [name for (_, name), one in zip(references, verdicts, strict=True) if one.label not in (None, NO_ERROR)]
    return [f"References that fail their own tests, which may be wrong: {listed(failing)}."] if failing else []


def _verdicts(rows: list[Task], dataset: Dataset, judge: Judge, journal: Journal) -> list[Verdict]:
    fingerprints = {name: fingerprint(problem, judge.settings) for name, problem in dataset.problems.items()}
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
    added = {
        "all_errortype2": [pymeta_spelling(verdict) for verdict in verdicts],
        "error_category": ["no_error" if verdict.label == NO_ERROR else "error" for verdict in verdicts],
        "testOutcome": [verdict.output for verdict in verdicts],
    }
    if list(rows.columns) == ["id", "code"]:  # so that the written table still names the one problem that it answers
        rows = rows.assign(questionId=dataset.frame["problem"].tolist())
    # A header that differs only in case or spacing is the same column to a reader.
    headers = {squashed(header): header for header in reversed(rows.columns)}
    judged = pd.Series([verdict.label is not None for verdict in verdicts])
    for name, cells in added.items():
        header = headers.get(squashed(name), name)
        rows = rows.assign(**{header: pd.Series(cells, dtype=object).where(judged, rows.get(header, ""))})
    return rows
