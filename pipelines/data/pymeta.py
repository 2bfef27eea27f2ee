"""PyMETA: fetching a release, knowing one by its published counts, and the files that go with its tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from misstep.features.program.caching import cache_folder
from misstep.features.program.errors import InputError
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
_SECONDS_TO_ANSWER = 5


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
        (*_TABLES, "metadata/question_groups.csv", "metadata/multi_error_subset_97_ids.csv"),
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
    if by_id or by_position:
        positions = tally.ids.get("test", []) if version != "v2.0" else []
        dataset = _with_error_sets(dataset, _error_sets(by_id, by_position, positions))
    return dataset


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


def _error_sets(by_id: File | None, by_position: File | None, test_ids: list[str]) -> dict[str, str]:
    """Each annotated submission's errors, by its id."""
    ids = {str(position): key for position, key in enumerate(test_ids)}
    if by_id:
        records = _records(by_id, "attemptstepid")
        if sets := _column_of_sets(records):
            return dict(zip((row["attemptstepid"] for row in records), sets, strict=True))
        index = next((name for row in records[:1] for name in row if "sampleindex" in name), None)
        ids = {row[index]: row["attemptstepid"] for row in records} if index else ids
    records = _records(by_position, "sampleindex", "truelabel") if by_position else []
    return {
        ids[row["sampleindex"]]: error_set(row["truelabel"], PYMETA) or ""
        for row in records
        if row["sampleindex"] in ids
    }


def _column_of_sets(records: list[dict[str, str]]) -> list[str]:
    """Finds the column of error sets by the form of its cells, as the file's headers are not documented."""
    for name in records[0] if records else ():
        sets = [error_set(row[name], PYMETA) for row in records]
        is_experts = name == "truelabel" or any("|" in (cell or "") for cell in sets)
        if None not in sets and is_experts and "pred" not in name:
            return [cell or "" for cell in sets]
    return []


def _with_error_sets(dataset: Dataset, sets: Mapping[str, str]) -> Dataset:
    filled = _filled(dataset, "errors", "id", sets)
    if any(filled.column("errors")):
        return filled
    note = "The multi-error subset gives no row its errors: v2.0 needs its metadata file, and v1.0 its test file."
    return replace(dataset, notes=(*dataset.notes, note))
