"""The way in: every command and the Python API get their submissions here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from misstep.features.program.comparison import comparison_named
from misstep.features.program.errors import InputError
from misstep.pipelines.data import hand_ins, pymeta
from misstep.pipelines.data.batch import Batch
from misstep.pipelines.data.cells import text_of
from misstep.pipelines.data.columns import listed, missing, squashed
from misstep.pipelines.data.dataset import OTHER_LANGUAGE, Dataset, Problem
from misstep.pipelines.data.groups import without_class_groups, without_students_as_lessons
from misstep.pipelines.data.limits import TooLargeError
from misstep.pipelines.data.opening import File, existing
from misstep.pipelines.data.options import DEFAULTS, ReadOptions
from misstep.pipelines.data.outcomes import without_sandbox_details
from misstep.pipelines.data.privacy import without_addresses
from misstep.pipelines.data.programs import STDIN
from misstep.pipelines.data.rows import RowReader, SubmissionRow
from misstep.pipelines.data.sources import DataSource, is_named, is_program, open_source
from misstep.pipelines.data.tables import Skip, Table
from misstep.pipelines.support import progress

if TYPE_CHECKING:
    import pandas as pd

_UNIQUE_IDS = ("attemptstepid", "submissionid")


def load(data: str | Path, options: ReadOptions = DEFAULTS, *, labelled: bool = True) -> Dataset:
    """All of DATA. If `labelled`, rows without a label are left out and counted, and an unknown label is an error."""
    return _load_all(open_source(data, options), options, labelled, None)


def load_for_report(data: str | Path, options: ReadOptions = DEFAULTS, *, labelled: bool = True) -> Dataset:
    """As `load`, but the data set also knows its students' names, so that a report can hide them in what it quotes."""
    return _without_addresses(load(data, replace(options, names=True), labelled=labelled))


def load_data(
    data: str | Path,
    problems: str | Path | None = None,
    *,
    labelled: bool = True,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Dataset:
    r"""Read submissions as the commands read their DATA.

    Parameters
    ----------
    data : str or Path
        A table, a folder, a zip, or the name of a known data set such as "starter".
    problems : str or Path, optional
        The exercises, as `--problems` takes them. By default, those that come with `data`.
    labelled : bool, default=True
        Whether to leave out rows without a label, counting them in `skipped`, and to refuse an unknown label.
    columns : mapping of str to str, optional
        The header of each column that is not recognised by itself, such as ``{"code": "Antwort"}``.
    encoding : str, optional
        The text encoding. By default a table's is detected, and a `.py` file is decoded as CPython decodes it.

    Returns
    -------
    Dataset
        With `frame`, `submissions()`, `taxonomy` and `skipped`.

    Raises
    ------
    InputError
        If the data cannot be read or has no usable row. The message says why.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from misstep.pipelines import load_data
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "course.csv")
    ...     _ = table.write_text("Antwort,label\nprint(x),NameError\nprint(1),\n")
    ...     data = load_data(table, columns={"code": "Antwort"})
    >>> data.frame["label"].tolist(), data.skipped
    (['Name Error'], {'no label': 1})
    """
    options = ReadOptions(None if problems is None else Path(problems), columns or {}, encoding=encoding)
    return load(data, options, labelled=labelled)


def load_with_rows(data: str | Path, options: ReadOptions = DEFAULTS) -> "tuple[Dataset, pd.DataFrame]":
    """DATA, labelled or not, and row for row beside it the input's own columns as text, to be written back."""
    import pandas as pd

    originals: list[dict[str, str]] = []
    dataset = _load_all(open_source(data, options), options, False, originals)
    return dataset, pd.DataFrame(originals, dtype=object).fillna("")


def stream(inputs: Sequence[str | Path], options: ReadOptions = DEFAULTS, batch_rows: int = 5000) -> Iterator[Dataset]:
    """The rows of DATA, `.py` files and `-`, in order, in batches that are never empty.

    A batch's `skipped` and `notes` are its own share: add them up for the whole.
    """
    held: Dataset | None = None  # kept back, to take on the notes of a batch that has no rows
    for batch in _batches(inputs, options, batch_rows):
        if held is not None and held.row_count and batch.row_count:
            yield held
            held = None
        held = batch if held is None else _joined(held, batch)
    if held is None or not held.row_count:
        raise _no_rows(", ".join(map(str, inputs[:3])) or "The input", held)
    yield held


def from_frame(frame: "pd.DataFrame") -> Dataset:
    """Every row of a DataFrame, whose columns are recognised as a file's are."""
    rows = ([text_of(value) for value in row] for row in frame.to_numpy(dtype=object))
    table = Table("The DataFrame", [str(name) for name in frame.columns], rows)
    batch = Batch(table.origin)
    for record in RowReader({}, DEFAULTS, keep_all=True).records(table):
        batch.add(record)
    return batch.dataset("frame")


def _reader(source: DataSource, options: ReadOptions, keep_all: bool = False) -> RowReader:
    file = options.problems or source.problems
    notes = list(source.notes)
    problems: dict[str, Problem] = {}
    if file or options.reference:
        from misstep.pipelines.data.problems import read_problems, with_reference  # slow to import

        problems = read_problems(file, notes) if file else {}
        problems = with_reference(problems, options.reference, options) if options.reference else problems
    if compare := options.compare and comparison_named(options.compare):
        problems = {key: replace(one, exercise=replace(one.exercise, compare=compare)) for key, one in problems.items()}
    return RowReader(problems, options, keep_all=keep_all, notes=notes)


def _load_all(
    source: DataSource, options: ReadOptions, labelled: bool, originals: list[dict[str, str]] | None
) -> Dataset:
    reader = _reader(source, options, keep_all=originals is not None)
    batch, tally = Batch(source.origin, labelled), pymeta.Tally()
    seen: set[tuple[str, str]] = set()
    with progress.task(f"Reading {source.origin}") as advance:
        for table in source.tables(reader.problems, options):
            layout = reader.layout(table)
            if labelled and not layout.keys() & {"label", "judge_output"}:
                raise _no_labels(table)
            unique = originals is None and "id" in layout and squashed(table.header[layout["id"]]) in _UNIQUE_IDS
            batch.notes += table.notes
            for record in reader.records(tally.watching(table, layout)):
                advance(1)
                batch.add(_skip_if_repeated(record, seen) if unique else record)
                if originals is not None and isinstance(record, SubmissionRow):
                    originals.append(_original_cells(record, table, layout))
    reader.check_questions(source.origin)
    is_reference_alone = options.reference and not (options.problems or source.problems)
    batch.notes += [] if is_reference_alone else _unmatched_note(reader, options)
    dataset = _dataset_of(batch, reader, source, options)
    dataset = _as_one_problem(dataset, source.origin) if is_reference_alone else dataset
    if not dataset.row_count:
        unlabelled = "no label" in dataset.skipped and "label" not in layout
        raise _no_labels(table) if unlabelled else _no_rows(source.origin, dataset)
    group_header = table.header[layout["group"]] if "group" in layout else ""
    dataset = without_students_as_lessons(without_class_groups(dataset, group_header, options))
    dataset = pymeta.completed(dataset, tally, source.files, source.downloaded)
    return dataset if options.names else _without_addresses(dataset)


def _as_one_problem(dataset: Dataset, origin: str) -> Dataset:
    """A reference that was given alone solves the problem that the rows name, whatever they call it."""
    (problem,) = dataset.problems.values()
    names = sorted(set(dataset.column("problem")) - {problem.id, ""})
    if len(names) > 1:
        raise InputError(f"--reference solves one problem, and {origin} has {listed(names)}; choose with --question.")
    key = next(iter(names), problem.id)
    dataset = dataset.with_column("problem", [key] * dataset.row_count)
    return replace(dataset, problems={key: replace(problem, id=key)})


def _original_cells(record: SubmissionRow, table: Table, layout: Mapping[str, int]) -> dict[str, str]:
    """A row's own cells, with a raw outcome as plain text. In a table made from an export, the student is hidden."""
    cells = list(record.cells)
    replaced = ("judge_output",) if table.columns is None else ("judge_output", "student", "student_name")
    for name in layout.keys() & replaced:
        cells[layout[name]] = "" if name == "student_name" else record.values[name]
    row: dict[str, str] = {}
    for position, (header, cell) in enumerate(zip(table.header, cells, strict=True)):
        safe = cell if position == layout["code"] else without_sandbox_details(header, cell)
        while header in row:
            header += "_"
        row[header] = safe
    if table.of_files:  # the problem is known only from where the file lay
        del row[hand_ins.PATH_HEADER]
        if not row[hand_ins.UNJUDGED_HEADER]:  # where it is kept, no later command judges the row alone
            del row[hand_ins.UNJUDGED_HEADER]
        row["questionId"] = record.values["problem"]
    return row


def _skip_if_repeated(record: SubmissionRow | Skip, seen: set[tuple[str, str]]) -> SubmissionRow | Skip:
    if isinstance(record, SubmissionRow):
        key = (record.values["id"], record.values["code"])
        if key in seen:
            return Skip("a repeat of an earlier row")
        seen.add(key)
    return record


def _without_addresses(dataset: Dataset) -> Dataset:
    """The data set with e-mail addresses taken out of its ids and notes."""
    ids = []
    for number, name in enumerate(dataset.column("id"), 1):
        hidden = without_addresses(name)
        ids.append(name if hidden == name else f"{hidden} ({number})")  # numbered, to keep ids distinct
    unjudged = {name: reason for name, reason in zip(ids, dataset.why_unjudged(), strict=True) if reason}
    notes = tuple(map(without_addresses, dataset.notes))
    return replace(dataset.with_column("id", ids), unjudged=unjudged, notes=notes)


def _dataset_of(batch: Batch, reader: RowReader, source: DataSource, options: ReadOptions) -> Dataset:
    batch.notes += reader.take_notes()
    dataset = batch.dataset(source.name)
    # For any other reason, a model may still predict without the problem's tests.
    barred = {key: problem.unjudged for key, problem in reader.problems.items() if problem.unjudged == OTHER_LANGUAGE}
    rows = zip(dataset.column("id"), dataset.column("problem"), strict=True)
    return replace(
        dataset,
        unjudged={**dataset.unjudged, **{name: barred[problem] for name, problem in rows if problem in barred}},
        problems=reader.problems,
        synthetic=source.synthetic,
        folder=source.folder,
        compare=options.compare,
        unread=tuple(batch.unread) if options.names else (),
        identities=tuple(reader.pseudonyms.by_identity) if options.names else (),
        names=dict(reader.pseudonyms.names) if options.names else {},
    )


def _unmatched_note(reader: RowReader, options: ReadOptions) -> list[str]:
    if not (reader.problems and reader.unmatched):
        return []
    file = Path(options.problems).name if options.problems else "problems.jsonl"
    if not reader.matched:
        return [f"No row matches a problem in {file}: a row's question id or name must be a problem's id or name."]
    return [f"Rows that match no problem in {file}: {reader.unmatched:,}."]


def _no_labels(table: Table) -> InputError:
    if table.of_files:
        return InputError(f"{table.origin} holds programs without labels; make labels with `misstep label`.")
    return missing(table.origin, "label", table.header)


def _no_rows(origin: str, dataset: Dataset | None) -> InputError:
    if dataset is None or not dataset.skipped:
        return InputError(f"{origin} has no rows; give at least one submission.")
    reasons = "; ".join(f"{reason}: {count:,}" for reason, count in dataset.skipped.items())
    refusals = "".join(f" {without_addresses(note)}" for note in dataset.notes if note.startswith("Refused because"))
    return InputError(f"{origin} has no row that can be used ({reasons}); check the file and the options.{refusals}")


def _batches(inputs: Sequence[str | Path], options: ReadOptions, batch_rows: int) -> Iterator[Dataset]:
    for data in inputs:
        if str(data) != STDIN and not is_named(data):
            existing(Path(data))
    for are_programs, run in groupby(inputs, lambda data: str(data) == STDIN or is_program(Path(data))):
        if are_programs:
            named = hand_ins.Programs([File(Path(data)) for data in run], named=True)
            source = DataSource("programs", str(named.files[0]), programs=named)
            yield from _source_batches(source, options, batch_rows)
            continue
        for data in run:
            try:
                yield from _source_batches(open_source(data, options), options, batch_rows)
            except TooLargeError as error:
                if len(inputs) == 1:
                    raise
                yield Batch(str(data), skipped=Counter(["the file is too large"]), notes=[str(error)]).dataset("")


def _source_batches(source: DataSource, options: ReadOptions, batch_rows: int) -> Iterator[Dataset]:
    reader, batch = _reader(source, options), Batch(source.origin)
    for table in source.tables(reader.problems, options):
        batch.notes += table.notes
        for record in reader.records(table):
            batch.add(record)
            if len(batch.rows) >= batch_rows:
                yield _dataset_of(batch, reader, source, options).in_python()
                batch = Batch(source.origin)
    batch.notes += _unmatched_note(reader, options)
    if reader.absent_questions():
        batch.notes.append(f"{source.origin} has no question {reader.absent_questions()[0]!r}.")
    yield _dataset_of(batch, reader, source, options).in_python()


def _joined(first: Dataset, second: Dataset) -> Dataset:
    """Two batches as one, where at least one has no rows."""
    skipped = Counter(first.skipped) + Counter(second.skipped)
    return replace(first if first.row_count else second, skipped=dict(skipped), notes=first.notes + second.notes)
