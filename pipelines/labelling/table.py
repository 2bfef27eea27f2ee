"""A table of submissions in, the same table with PyMETA's label columns out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from misstep.features.program.comparison import Comparison
from misstep.features.program.errors import InputError
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.load import load_with_rows
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.privacy import without_addresses
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.data.sources import check_outputs
from misstep.pipelines.data.students import named_by_reason
from misstep.pipelines.data.writing import write_csv
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.labelling.marks import latest_rows, marks_of
from misstep.pipelines.labelling.marks_files import MarksFiles
from misstep.pipelines.labelling.outcome import JUDGE_FAILED, Outcome
from misstep.pipelines.labelling.points import Result
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, PYMETA
from misstep.pipelines.support import progress
from misstep.pipelines.support.journal import Journal
from misstep.pipelines.support.memory import digest

_NO_MARKS = MarksFiles()


@dataclass(frozen=True)
class Summary:
    labels: Counter[str]
    unjudged: Counter[str]
    """Rows that could not be judged, and were written as they were, by reason."""
    skipped: Mapping[str, int]
    """Rows that were not read, and so not written, by reason."""
    notes: tuple[str, ...]


def label_table(
    data: str | Path, options: ReadOptions, out: Path | None, labeller: Labeller, marks: MarksFiles = _NO_MARKS
) -> Summary:
    """Write DATA's rows to `out` with their labels, and their marks if asked, for which `labeller` must run every test.

    Called again after an interruption, it goes on from there. With marks, it does so too when more rows have come.
    """
    if out and out.suffix.lower() != ".csv":
        raise InputError(f"Cannot write labels to {out}; give --out the name of a .csv file.")
    if not (outputs := [*filter(None, [out]), *marks.paths]):
        raise InputError("Give --out FILE.csv for the rows with their labels, --marks FILE.csv for marks, or both.")
    check_outputs(outputs, [data], options.problems, options.reference)
    marks.check()
    with labeller:
        dataset, rows = load_with_rows(data, replace(options, names=True))
        check_tests(data, dataset)
        dataset = labeller.prepared(dataset)
        journal = Journal(outputs[0].with_name(f".{outputs[0].name}.journal"))
        outcomes = _outcomes(dataset, range(dataset.row_count) if out else latest_rows(dataset), labeller, journal)
        notes = [*dataset.notes, *notes_on_references(dataset, labeller)]
        marked = marks_of(dataset, outcomes, labeller) if marks.paths else None
    labels = Counter(outcome.label for outcome in outcomes.values() if outcome.label)
    reasons = {row: outcome.output for row, outcome in outcomes.items() if not outcome.label}
    unjudged = Counter(reasons.values())
    named = named_by_reason("Not judged", dataset, reasons, real_names=bool(marked))
    if not labels:
        raise InputError(f"No row of {data} could be judged; check the tests. {without_addresses(' '.join(named))}")
    if out:
        write_csv(out, _labelled(rows, dataset, list(outcomes.values())))
    if marked:
        named += marks.write(marked)
    elif not any(reason.startswith(JUDGE_FAILED) for reason in unjudged):  # else a second run tries only those rows
        journal.path.unlink(missing_ok=True)
    return Summary(labels, unjudged, dataset.skipped, tuple(map(without_addresses, notes + named)))


def pymeta_spelling(outcome: Outcome) -> str:
    """The outcome as `all_errortype2` has it. An exception whose name would read as another class is `Exception`."""
    if outcome.exception:
        return outcome.exception if PYMETA.find(outcome.exception) == outcome.label else "Exception"
    return {NO_ERROR: "No error", LOGIC_ERROR: "LogicError", None: ""}[outcome.label]


def why_unmatched(row_id: str) -> str:
    is_file = is_program_name(row_id)
    return "neither its name nor its code shows which exercise it answers" if is_file else "no problem matches the row"


def check_tests(data: str | Path, dataset: Dataset) -> None:
    if not dataset.problems:
        raise InputError(f"{data} comes with no tests; give them with --problems, or a solution with --reference.")
    if not dataset.problems.keys() & set(dataset.frame["problem"]):
        raise InputError(
            f"No row of {data} names one of the problems {listed(list(dataset.problems))}; "
            "say which column does with --column problem=HEADER."
        )


def notes_on_references(dataset: Dataset, labeller: Labeller) -> Iterator[str]:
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


def _outcomes(dataset: Dataset, rows: Iterable[int], labeller: Labeller, journal: Journal) -> dict[int, Outcome]:
    """By row. Each distinct program is judged once, and never again once it is in the journal."""
    digests = {name: labeller.digest_of(problem) for name, problem in dataset.problems.items()}
    codes, names, gaps = dataset.column("code"), dataset.column("problem"), dataset.why_unjudged()
    ids = dataset.column("id")
    keys, distinct, known = {}, {}, {key: _from_journal(*cells) for key, cells in journal.read().items()}
    for row in rows:
        if gaps[row] or names[row] not in digests:
            keys[row] = gaps[row] or why_unmatched(ids[row])
            known[keys[row]] = Outcome(None, output=keys[row])
        else:
            keys[row] = digest(digests[names[row]], codes[row])
            distinct[keys[row]] = (codes[row], dataset.problems[names[row]])
    waiting = [key for key in distinct if key not in known]
    if len(waiting) < len(distinct):
        progress.say(f"Resuming: {len(distinct) - len(waiting):,} of {len(distinct):,} programs were judged before.")
    with progress.task(f"Judging {len(waiting):,} distinct programs", len(waiting)) as advance:
        for position, outcome in labeller.run_each(distinct[key] for key in waiting):
            results = outcome.results if labeller.every_test else ()
            cells = (outcome.label, outcome.exception, outcome.line, outcome.output, results)
            known[waiting[position]] = replace(outcome, outputs=(), results=results)
            if outcome.label and not outcome.why_no_points:  # the others are to be tried again
                journal.add({waiting[position]: cells})
            advance(1)
    return {row: known[key] for row, key in keys.items()}


def _from_journal(label: str, exception: str, line: int, output: str, results: Iterable[Any] = ()) -> Outcome:
    return Outcome(label, exception, line, output, results=tuple(Result(*cells) for cells in results))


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
