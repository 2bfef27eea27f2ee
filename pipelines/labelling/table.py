"""A table of submissions in, the same table with PyMETA's label columns out."""

import hashlib
import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from pathlib import Path

import pandas as pd

from misstep.features.program.comparison import Comparison
from misstep.features.program.errors import InputError
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.load import load_with_rows
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.sources import check_output
from misstep.pipelines.data.writing import write_csv
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.outcome import JUDGE_FAILED, Outcome
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, PYMETA
from misstep.pipelines.support import progress
from misstep.pipelines.support.journal import Journal

_JOURNAL_FORMAT = 4
"""Raise this when the same program, tests and settings could get another outcome."""


@dataclass(frozen=True)
class Summary:
    labels: Counter[str]
    unjudged: Counter[str]
    """Rows that could not be judged, and were written as they were, by reason."""
    skipped: Mapping[str, int]
    """Rows that were not read, and so not written, by reason."""
    notes: tuple[str, ...]


def label_table(data: str | Path, options: ReadOptions, out: Path, labeller: Labeller) -> Summary:
    """Write DATA's rows to `out` with their labels. Called again after an interruption, it goes on from there."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"Cannot write labels to {out}; give --out the name of a .csv file.")
    check_output(out, [data], options.problems, options.reference)
    with labeller:
        dataset, rows = load_with_rows(data, options)
        _check_tests(data, dataset)
        dataset = labeller.prepared(dataset)
        journal = Journal(out.with_name(f".{out.name}.journal"))
        outcomes = _outcomes(dataset, labeller, journal)
        notes = (*dataset.notes, *_notes_on_references(dataset, labeller))
    labels = Counter(outcome.label for outcome in outcomes if outcome.label)
    unjudged = Counter(outcome.output for outcome in outcomes if not outcome.label)
    if not labels:
        raise InputError(f"No row of {data} could be judged, since {unjudged.most_common(1)[0][0]}; check the tests.")
    write_csv(out, _labelled(rows, dataset, outcomes))
    if not any(reason.startswith(JUDGE_FAILED) for reason in unjudged):  # else a second run tries only those rows
        journal.path.unlink(missing_ok=True)
    return Summary(labels, unjudged, dataset.skipped, notes)


def pymeta_spelling(outcome: Outcome) -> str:
    """The outcome as `all_errortype2` has it. An exception whose name would read as another class is `Exception`."""
    if outcome.exception:
        return outcome.exception if PYMETA.find(outcome.exception) == outcome.label else "Exception"
    return {NO_ERROR: "No error", LOGIC_ERROR: "LogicError", None: ""}[outcome.label]


def _check_tests(data: str | Path, dataset: Dataset) -> None:
    if not dataset.problems:
        raise InputError(f"{data} comes with no tests; give them with --problems, or a solution with --reference.")
    if not dataset.problems.keys() & set(dataset.frame["problem"]):
        raise InputError(
            f"No row of {data} names one of the problems {listed(list(dataset.problems))}; "
            "say which column does with --column problem=HEADER."
        )


def _notes_on_references(dataset: Dataset, labeller: Labeller) -> Iterator[str]:
    used = [dataset.problems[key] for key in dict.fromkeys(dataset.column("problem")) if key in dataset.problems]
    failing, lenient = [], []
    for problem in used:
        tests, reference = labeller.tests_of(problem)
        if reference and reference.failure and not reference.gap:
            failing.append(problem.id)
        elif not problem.exercise.compare and tests.comparisons[0] is not Comparison.EXACT:
            lenient.append(f"{problem.id} ({tests.comparisons[0]})")
    if failing:
        yield f"References that fail their own tests, which may be wrong: {listed(failing)}."
    if lenient:
        yield f"Not compared exactly, since the reference would then fail: {listed(lenient)}. --compare overrides this."


def _outcomes(dataset: Dataset, labeller: Labeller, journal: Journal) -> list[Outcome]:
    """One for each row. Each distinct program is judged once, and never again once it is in the journal."""
    conditions = [_JOURNAL_FORMAT, sys.version, labeller.engine.name, astuple(labeller.settings)]
    digests = {name: _digest([*conditions, astuple(problem)]) for name, problem in dataset.problems.items()}
    keys, distinct, known = [], {}, {key: Outcome(*cells) for key, cells in journal.read().items()}
    for code, name, gap in zip(dataset.column("code"), dataset.column("problem"), dataset.why_unjudged(), strict=True):
        if gap or name not in digests:
            keys.append(gap or "no problem matches the row")
            known[keys[-1]] = Outcome(None, output=keys[-1])
        else:
            keys.append(_digest([digests[name], code]))
            distinct[keys[-1]] = (code, dataset.problems[name])
    waiting = [key for key in distinct if key not in known]
    if len(waiting) < len(distinct):
        progress.say(f"Resuming: {len(distinct) - len(waiting):,} of {len(distinct):,} programs were judged before.")
    with progress.task(f"Judging {len(waiting):,} distinct programs", len(waiting)) as advance:
        for position, outcome in labeller.run_each(distinct[key] for key in waiting):
            cells = (outcome.label, outcome.exception, outcome.line, outcome.output)
            known[waiting[position]] = Outcome(*cells)
            if outcome.label:  # the others are to be tried again
                journal.add({waiting[position]: cells})
            advance(1)
    return [known[key] for key in keys]


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _labelled(rows: pd.DataFrame, dataset: Dataset, outcomes: list[Outcome]) -> pd.DataFrame:
    added = {
        "all_errortype2": [pymeta_spelling(outcome) for outcome in outcomes],
        "error_category": ["no_error" if outcome.label == NO_ERROR else "error" for outcome in outcomes],
        "testOutcome": [outcome.output for outcome in outcomes],
    }
    if list(rows.columns) == ["id", "code"]:  # so that the written table still names the one problem that it answers
        rows = rows.assign(questionId=dataset.frame["problem"].tolist())
    # A header that differs only in case or spacing is the same column to a reader.
    headers = {squashed(header): header for header in reversed(rows.columns)}
    judged = pd.Series([outcome.label is not None for outcome in outcomes])
    for name, cells in added.items():
        header = headers.get(squashed(name), name)
        rows = rows.assign(**{header: pd.Series(cells, dtype=object).where(judged, rows.get(header, ""))})
    return rows
