"""What a DATA argument holds: which tables or programs, and whose problems."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path, PurePosixPath

from misstep.features.core.errors import InputError
from misstep.pipelines.data import limits, moodle, progsnap, pymeta
from misstep.pipelines.data.columns import listed
from misstep.pipelines.data.opening import DAMAGE, File, existing, unreadable
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.programs import table_of_programs
from misstep.pipelines.data.tables import SUFFIXES, Table, read_table
from misstep.pipelines.files import check_writable

BUILT_IN = {name: Path(__file__).parents[1] / "corpus" / name / "built" for name in ("starter", "defects")}
SPLITS = {"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}
_CORPUS_FILE = "submissions.jsonl.xz"
_NOT_SUBMITTED = ("__MACOSX", "__pycache__", "site-packages")


@dataclass(frozen=True)
class DataSource:
    name: str
    origin: str
    tables: Iterable[Table]
    problems: File | None = None
    files: tuple[File, ...] = ()
    """Everything in its folder or archive."""
    folder: Path | None = None
    synthetic: bool = False
    downloaded: str | None = None
    """The name of the PyMETA release that it should be."""


def is_named(data: str | Path) -> bool:
    """Whether DATA is one of our names. A file or folder of the same name is given as ./NAME."""
    return isinstance(data, str) and (data in BUILT_IN or data in pymeta.RELEASES)


def open_source(data: str | Path, options: ReadOptions) -> DataSource:
    if is_named(data):
        name = str(data)
        if name in BUILT_IN:
            return replace(open_source(BUILT_IN[name], options), name=name, origin=name)
        return replace(open_source(pymeta.download(name), options), name=name, origin=name, downloaded=name)
    path = existing(Path(data))
    if path.is_dir():
        source = _collection(path, list(_files_in_folder(path)), options)
        if (path / _CORPUS_FILE).is_file():
            synthetic = path.resolve() in [folder.resolve() for folder in BUILT_IN.values()]
            return replace(source, folder=path, synthetic=synthetic)
        return source
    if is_program(path):
        return DataSource(path.stem, str(path), [table_of_programs(str(path), [File(path)], options.encoding)])
    if (members := _files_in_archive(path)) is not None:
        return _collection(path, members, options)
    return DataSource(_name_of(path), str(path), _tables([File(path)], _neighbours(path), options))


def check_output(out: Path, data: Sequence[str | Path], *other_inputs: Path | None) -> None:
    """`check_writable`, which also spares the files that DATA leads to."""
    check_writable(out, chain(other_inputs, *(_files_read(Path(one)) for one in data)))


def _files_read(path: Path) -> Iterator[Path]:
    if path.is_dir():
        files = list(_files_in_folder(path))
        contents = _contents(files)
        yield from (file.path for file in (*contents.tables, *contents.programs, contents.problems) if file)
    else:
        files = list(_neighbours(path))
        yield path
    yield from (file.path for file in files if file.plain_name.stem in (*progsnap.CODE_FILES, *pymeta.SIDE_FILES))


def is_program(path: Path) -> bool:
    return path.suffix.lower() == ".py" and not path.is_dir()


def _name_of(path: Path) -> str:
    """A name that can be a folder's, under models/ and reports/."""
    name = Path(os.path.abspath(path)).name  # noqa: PTH100 (resolving would follow a link to another name)
    if not path.is_dir():
        name = name[: len(File(path).plain_name.stem)]
    return name.strip(". ") or "data"


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _NOT_SUBMITTED


def _files_in_folder(folder: Path) -> Iterator[File]:
    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        paths = (Path(parent, name) for name in names if not _is_hidden(name))
        yield from (File(path) for path in paths if path.is_file())


def _neighbours(path: Path) -> Iterator[File]:
    """Where a ProgSnap2 main table's code may be."""
    for folder in ("CodeStates", "LinkTables", "."):
        yield from map(File, sorted((path.parent / folder).glob("*")))


def _files_in_archive(path: Path) -> list[File] | None:
    """The files in a zip archive; None if it is no archive, or is a workbook."""
    with File(path).open() as stream:
        if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06") or not zipfile.is_zipfile(path):
            return None
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.filename: member for member in archive.infolist() if not member.filename.endswith("/")}
    except (*DAMAGE, ValueError) as error:
        raise unreadable(path, error) from error
    if "[Content_Types].xml" in members:
        return None
    limits.check_unpacked(str(path), sum(member.file_size for member in members.values()))
    return [File(path, name) for name in members if name and not any(map(_is_hidden, PurePosixPath(name).parts))]


def _parts(file: File) -> tuple[str, ...]:
    return PurePosixPath(file.member).parts if file.member else file.path.parts


@dataclass(frozen=True)
class _Contents:
    """What is read from a folder or an archive: tables or else programs, and perhaps problems."""

    tables: list[File]
    programs: list[File]
    problems: File | None


def _contents(files: list[File]) -> _Contents:
    """Tables that are known by name outrank programs, and programs outrank other tables."""
    programs = [file for file in files if _parts(file)[-1].lower().endswith(".py")]
    tables = [file for file in files if file.plain_name.suffix in SUFFIXES]
    depth = min((len(_parts(file)) for file in (*tables, *programs)), default=0)
    top = [file for file in tables if len(_parts(file)) == depth]
    problems = next((file for file in top if file.plain_name.name == "problems.jsonl"), None)
    top = [file for file in top if file != problems]
    chosen = _known_by_name(top)
    if programs and len(chosen) == 1 and chosen[0].plain_name.stem in SPLITS:  # a test.csv for the programs to read
        chosen = []
    chosen = chosen or ([] if programs else top)
    return _Contents(chosen, [] if chosen else programs, problems)


def _known_by_name(tables: list[File]) -> list[File]:
    for stems in (["maintable"], ["submissions"], SPLITS):
        if found := [file for stem in stems for file in tables if file.plain_name.stem == stem]:
            return found
    return []


def _collection(path: Path, files: list[File], options: ReadOptions) -> DataSource:
    files = sorted(files, key=_parts)
    contents = _contents(files)
    chosen = contents.tables
    if len(chosen) > 1 and len({SPLITS.get(file.plain_name.stem) for file in chosen} - {None}) < len(chosen):
        raise InputError(f"{path} holds several tables ({listed([_parts(file)[-1] for file in chosen])}); name one.")
    found: Iterable[Table]
    if chosen:
        found = _tables(chosen, files, options)
    elif contents.programs:
        table = table_of_programs(str(path), contents.programs, options.encoding)
        found = [replace(table, notes=_unread_note(set(files) - {*contents.programs, contents.problems}))]
    else:
        raise InputError(
            f"{path} holds no table and no .py file; give CSV, TSV, JSON Lines, Parquet, xlsx or programs."
        )
    return DataSource(_name_of(path), str(path), found, contents.problems, tuple(files))


def _unread_note(files: set[File]) -> tuple[str, ...]:
    """Describes the files by their kinds, as their names may be students' names."""
    kinds = listed(sorted({file.plain_name.suffix for file in files}))
    return (f"Only .py files were read; other files ({kinds}): {len(files):,}.",) if files else ()


def _tables(chosen: list[File], beside: Iterable[File], options: ReadOptions) -> Iterator[Table]:
    for file in chosen:
        table = read_table(file, options)
        moodle.refuse_responses_report(table, options)
        if moodle.is_attempts_export(table):
            table = moodle.submissions(table, options)
        elif progsnap.is_main_table(table):
            table = progsnap.submissions(file, table, beside, options)
        if table.columns is not None and options.columns:
            table = replace(table, notes=(*table.notes, "--column was not used, as this export has a fixed layout."))
        yield replace(table, split=SPLITS.get(file.plain_name.stem, "") if len(chosen) > 1 else "")
