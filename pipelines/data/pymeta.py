"""PyMETA: fetching a release, knowing one by its published counts, and the files that go with its tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from misstep.features.program.caching import cache_folder
from misstep.features.program.errors import InputError
from misstep.pipelines.data.columns import listed
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.labels import error_set
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.options import DEFAULTS
from misstep.pipelines.data.tables import Row, Skip, Table, read_table
from misstep.pipelines.model.taxonomy import PYMETA, PYMETA_CLASS_SIZES
from misstep.pipelines.support import progress

REPOSITORY = "CircleCat/pymeta"
SIDE_FILES = ("question_groups", "multi_error_subset_97_ids", "multi_error_subset_97")
_TABLES = ("train.csv", "dev.csv", "test.csv")
_METADATA = ("metadata/question_groups.csv", "metadata/multi_error_subset_97_ids.csv")
_SECONDS_TO_ANSWER = 5
NO_ERROR_SETS = "The paper's comparison on 97 programs is missing, as no row has the experts' error sets"
_HOW_TO_ADD_ERROR_SETS = (
    f"put {_METADATA[1]} (Hugging Face data set {REPOSITORY}, v2.0) or, for v1.0, "
    "annotation/multi_error_subset_97.csv (GitHub Circle-Cat/pymeta) in a folder with the tables, and give it as DATA"
)


@dataclass(frozen=True)
class Release:
    version: str
    revision: str
    files: tuple[str, ...]
    split_rows: Mapping[str, int]
    class_rows: Mapping[str, int]


RELEASES = {
    "pymeta": Release(
        "v2.0",
        "db66bd04916cdbefee9ad66774b4598e5f2a3ba0",
        (*_TABLES, *_METADATA),
        {"train": 38918, "dev": 4863, "test": 4865},
        PYMETA_CLASS_SIZES,
    ),
    "pymeta-v1": Release("v1.0", "v1.0", _TABLES, {"train": 39402, "dev": 4379, "test": 4865}, PYMETA_CLASS_SIZES),
}


def download(name: str) -> Path:
    """The folder that holds a release, whose missing files are fetched first."""
    release, folder = RELEASES[name], cache_folder() / name
    for file in release.files:
        if not (folder / file).is_file():
            _fetch(release, file, folder)
    # Only v2.0 has these files, but they name rows and questions by ids, which both releases share.
    with suppress(InputError):  # the tables can be used without them, and `completed` says what is then missing
        for file in _METADATA:
            if not (folder / file).is_file():
                _fetch(RELEASES["pymeta"], file, folder)
    return folder


def _fetch(release: Release, file: str, folder: Path) -> None:
    import huggingface_hub as hub

    progress.say(f"Downloading {file} of PyMETA {release.version} (CC BY-NC 4.0)...")
    try:
        # Offline, the download itself would retry at length before it gave up.
        url = hub.hf_hub_url(REPOSITORY, file, repo_type="dataset", revision=release.revision)
        hub.get_hf_file_metadata(url, timeout=_SECONDS_TO_ANSWER)
        hub.hf_hub_download(REPOSITORY, file, repo_type="dataset", revision=release.revision, local_dir=folder)
    except Exception as error:  # its transports differ between releases, and share no base class
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise InputError(
            f"Cannot download PyMETA {release.version} ({cause}); fetch {', '.join(release.files)} from the Hugging "
            f"Face data set {REPOSITORY} at revision {release.revision} into one folder, and give that folder as DATA."
        ) from error


class Tally:
    """Counts the rows of train, dev and test files as they were published, before any is left out."""

    def __init__(self) -> None:
        self.ids: dict[str, list[str]] = defaultdict(list)
        self._labels: Counter[str] = Counter()

    def watching(self, table: Table, layout: Mapping[str, int]) -> Table:
        def rows() -> Iterator[Row]:
            for row in table.rows:
                cells = {} if isinstance(row, Skip) else {name: row[at] for name, at in layout.items()}
                number = 1 + sum(map(len, self.ids.values()))
                self.ids[table.split].append(cells.get("id", "").strip() or str(number))
                self._labels[cells.get("label", "")[:200]] += 1
                yield row

        return replace(table, rows=rows()) if table.split else table

    def difference(self, release: Release) -> str:
        """The first count that is not the published one; "" if there is none."""
        classes: Counter[str | None] = Counter()
        for label, count in self._labels.items():
            classes[PYMETA.find(label)] += count
        counts = [(f"{split} rows", len(self.ids.get(split, ())), rows) for split, rows in release.split_rows.items()]
        counts += [(f"rows of {leaf}", classes[leaf], rows) for leaf, rows in release.class_rows.items()]
        return next((f"{found:,} {what}, not {rows:,}" for what, found, rows in counts if found != rows), "")


def completed(dataset: Dataset, tally: Tally, beside: Sequence[File], downloaded: str | None) -> Dataset:
    """The data with its release, if it is one, and with the groups and error sets that its folder holds."""
    if downloaded and (difference := tally.difference(RELEASES[downloaded])):
        raise InputError(
            f"{cache_folder() / downloaded} has {difference} as published; delete it to download it again, "
            "or give that folder as DATA to use it as it is."
        )
    version = next((release.version for release in RELEASES.values() if not tally.difference(release)), None)
    by_name = {file.plain_name.stem: file for file in beside if file.plain_name.suffix == ".csv"}
    groups, by_id, by_position = map(by_name.get, SIDE_FILES)
    dataset = replace(dataset, release=version)
    if groups:
        records = _records(groups, "questionid", "problemgroup")
        dataset = _filled(dataset, "group", "problem", {row["questionid"]: row["problemgroup"] for row in records})
    positions = tally.ids.get("test", []) if version != "v2.0" else []
    sets, notes = _error_sets(by_id, by_position, positions)
    dataset = _filled(dataset, "errors", "id", sets) if sets else dataset
    if lost := len(sets.keys() - set(dataset.column("id"))):
        notes.append(f"{lost:,} of the {len(sets):,} rows with experts' error sets are not among the rows read.")
    if (version or by_id or by_position) and not any(dataset.column("errors")):
        again = "run again while online, or " if downloaded and not by_id else ""
        notes.append(f"{NO_ERROR_SETS}; to add them, {again}{_HOW_TO_ADD_ERROR_SETS}.")
    return replace(dataset, notes=(*dataset.notes, *notes))


def _records(file: File, *headers: str) -> list[dict[str, str]]:
    table = read_table(file, replace(DEFAULTS, columns={header: header for header in headers}))
    if absent := [header for header in headers if not table.has(header)]:
        raise InputError(f"{file} has no {absent[0]} column; fetch it again or remove it.")
    records = []
    for record in table.records():
        if isinstance(record, Skip):
            raise InputError(f"In {record.name}, {record.reason}; fetch the file again or remove it.")
        records.append({name: value.strip() for name, value in record.items()})
    return records


def _filled(dataset: Dataset, column: str, key: str, values: Mapping[str, str]) -> Dataset:
    pairs = zip(dataset.column(key), dataset.column(column), strict=True)
    return dataset.with_column(column, [values.get(name) or old for name, old in pairs])


def _error_sets(by_id: File | None, by_position: File | None, test_ids: list[str]) -> tuple[dict[str, str], list[str]]:
    """Each annotated submission's errors, by its id, and notes on where they came from."""
    ids, notes = {str(position): key for position, key in enumerate(test_ids)}, []
    if by_id:
        records = _records(by_id, "attemptstepid")
        candidates = _columns_of_sets(records)
        if len({tuple(frozenset(one.split("|")) for one in sets) for sets in candidates.values()}) == 1:
            name, sets = next(iter(candidates.items()))
            note = f"The experts' error sets were read from the column {name!r} of {by_id.plain_name.name}."
            return dict(zip((row["attemptstepid"] for row in records), sets, strict=True)), [note]
        if candidates:
            notes.append(
                f"{by_id.plain_name.name} is ambiguous: its columns {listed(list(candidates))} hold different error "
                "sets, so none of them was used. Rename the experts' column to errors."
            )
        index = next((name for row in records[:1] for name in row if "sampleindex" in name), None)
        ids = {row[index]: row["attemptstepid"] for row in records} if index else ids
    records = _records(by_position, "sampleindex", "truelabel") if by_position else []
    placed = (row for row in records if row["sampleindex"] in ids)
    return {ids[row["sampleindex"]]: error_set(row["truelabel"], PYMETA) or "" for row in placed}, notes


def _columns_of_sets(records: list[dict[str, str]]) -> dict[str, list[str]]:
    """The columns that could hold the experts' sets, found by their cells, as the file's headers are not documented.

    The file also has each row's single label. That column never lists several errors, whatever it is called.
    """
    columns = {}
    for name in records[0] if records else ():
        sets = [error_set(row[name], PYMETA) for row in records]
        if None not in sets and "pred" not in name and (name == "errors" or any("|" in (one or "") for one in sets)):
            columns[name] = [one or "" for one in sets]
    return {"errors": columns["errors"]} if "errors" in columns else columns
