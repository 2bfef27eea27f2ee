"""What a DATA argument holds: which tables or programs, and whose problems."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from misstep.features.program.errors import InputError
from misstep.pipelines.data import moodle, progsnap, pymeta
from misstep.pipelines.data.archives import files_in_archive, files_in_folder
from misstep.pipelines.data.columns import listed, positions
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.downloads import Parts
from misstep.pipelines.data.hand_ins import Programs, find_programs, table_of
from misstep.pipelines.data.opening import File, existing
from misstep.pipelines.data.options import DEFAULTS, ReadOptions
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.data.tables import SUFFIXES, Table, read_table
from misstep.pipelines.support.files import check_writable

BUILT_IN = {name: Path(__file__).parents[1] / "corpus" / name / "built" for name in ("starter", "defects")}
SPLITS = {"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}
_CORPUS_FILE = "submissions.jsonl.xz"


@dataclass(frozen=True)
class DataSource:
    name: str
    origin: str
    table_files: Sequence[File] = ()
    problems: File | None = None
    files: tuple[File, ...] = ()
    """Everything in its folder or archive."""
    folder: Path | None = None
    synthetic: bool = False
    downloaded: str | None = None
    """The name of the PyMETA release that it should be."""
    programs: Programs | None = None
    """In place of tables. Which of them are answers depends on the problems."""
    notes: tuple[str, ...] = ()

    def tables(self, problems: Mapping[str, Problem], options: ReadOptions) -> Iterator[Table]:
        if self.programs:
            yield table_of(self.origin, self.programs, problems, options)
        for file in self.table_files:
            table = read_table(file, options)
            moodle.refuse_responses_report(table, options)
            if moodle.is_attempts_export(table):
                table = moodle.submissions(table, options)
            elif progsnap.is_main_table(table):
                table = progsnap.submissions(file, table, self.files or _neighbours(file.path), problems, options)
            if table.columns is not None and options.columns:
                table = replace(
                    table, notes=(*table.notes, "--column was not used, as this export has a fixed layout.")
                )
            yield replace(table, split=SPLITS.get(file.plain_name.stem, "") if len(self.table_files) > 1 else "")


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
    repositories: set[Parts] = set()
    if path.is_dir():
        source = _collection(path, list(files_in_folder(path, repositories)), repositories, options)
        if (path / _CORPUS_FILE).is_file():
            synthetic = path.resolve() in [folder.resolve() for folder in BUILT_IN.values()]
            return replace(source, folder=path, synthetic=synthetic)
        return source
    if is_program(path):
        return DataSource(path.stem, str(path), programs=Programs([File(path)], named=True))
    if (members := files_in_archive(path, repositories)) is not None:
        return _collection(path, members, repositories, options)
    return DataSource(_name_of(path), str(path), [File(path)])


def check_output(out: Path, data: Sequence[str | Path], *other_inputs: Path | None) -> None:
    """`check_writable`, which also spares the files that DATA leads to."""
    check_writable(out, chain(other_inputs, *(_files_read(Path(one)) for one in data)))


def check_outputs(outputs: Sequence[Path], data: Sequence[str | Path], *other_inputs: Path | None) -> None:
    for position, out in enumerate(outputs):
        if out.resolve() in [other.resolve() for other in outputs[:position]]:
            raise InputError(f"{out} is given for two outputs; choose a name for each.")
        check_output(out, data, *other_inputs)


def _files_read(path: Path) -> Iterator[Path]:
    if path.is_dir():
        files = list(files_in_folder(path))
        contents = _contents(path, files, set(), DEFAULTS)
        programs = contents.programs.files if contents.programs else []
        yield from (file.path for file in (*contents.table_files, *programs, contents.problems) if file)
    else:
        files = list(_neighbours(path))
        yield path
    yield from (file.path for file in files if file.plain_name.stem in (*progsnap.CODE_FILES, *pymeta.SIDE_FILES))


def is_program(path: Path) -> bool:
    return is_program_name(path.name) and not path.is_dir()


def _name_of(path: Path) -> str:
    """A name that can be a folder's, under models/ and reports/."""
    name = Path(os.path.abspath(path)).name  # noqa: PTH100 (resolving would follow a link to another name)
    if not path.is_dir():
        name = name[: len(File(path).plain_name.stem)]
    return name.strip(". ") or "data"


def _neighbours(path: Path) -> Iterator[File]:
    """Where a ProgSnap2 main table's code may be."""
    for folder in ("CodeStates", "LinkTables", "."):
        yield from map(File, sorted((path.parent / folder).glob("*")))
    if (path.parent / "CodeStates").is_dir():
        yield from files_in_folder(path.parent / "CodeStates")


def _contents(root: Path, files: list[File], repositories: set[Parts], options: ReadOptions) -> DataSource:
    """Tables that are known by name come first; then students' files, `.py` files, other tables, and notebooks."""
    scripts = [file for file in files if file.parts[-1].lower().endswith(".py")]
    tables = [file for file in files if file.plain_name.suffix in SUFFIXES]
    depth = min((len(file.parts) for file in (*tables, *scripts)), default=0)
    top = [file for file in tables if len(file.parts) == depth]
    problems = next((file for file in top if file.plain_name.name == "problems.jsonl"), None)
    top = [file for file in top if file != problems]
    source = DataSource(_name_of(root), str(root), problems=problems, files=tuple(files))
    chosen = _known_by_name(top)
    is_lone_split = len(chosen) == 1 and chosen[0].plain_name.stem in SPLITS  # perhaps a test.csv for programs to read
    if chosen and not is_lone_split:
        return replace(source, table_files=chosen)
    programs = find_programs(root, files, repositories)
    has_programs = programs.files or programs.unopened
    if has_programs and (scripts or any(file in programs.owners for file in programs.files)):
        return replace(source, programs=programs)
    if (has_programs or programs.owners) and not any(_has_code(file, options) for file in top):
        return replace(source, programs=programs)
    return replace(source, table_files=chosen or top)


def _has_code(file: File, options: ReadOptions) -> bool:
    try:
        table = read_table(file, options)
        return moodle.is_attempts_export(table) or bool(positions(table.header, options.columns, table.origin))
    except InputError:
        return False


def _known_by_name(tables: list[File]) -> list[File]:
    for stems in (["maintable"], ["submissions"], SPLITS):
        if found := [file for stem in stems for file in tables if file.plain_name.stem == stem]:
            return found
    return []


def _collection(path: Path, files: list[File], repositories: set[Parts], options: ReadOptions) -> DataSource:
    source = _contents(path, sorted(files, key=lambda file: file.parts), repositories, options)
    chosen = source.table_files
    if len(chosen) > 1 and len({SPLITS.get(file.plain_name.stem) for file in chosen} - {None}) < len(chosen):
        raise InputError(f"{path} holds several tables ({listed([file.parts[-1] for file in chosen])}); name one.")
    if not (chosen or source.programs):
        raise InputError(
            f"{path} holds no table and no .py file; give CSV, TSV, JSON Lines, Parquet, xlsx, programs or notebooks."
        )
    return replace(source, notes=tuple(_unread_notes(path, source)))


def _unread_notes(root: Path, source: DataSource) -> Iterator[str]:
    """Names the tables that were not read. Other files are told by kind, as their names may be students' names."""
    stems = {file.plain_name.stem for file in source.table_files}
    if "maintable" in stems or (root / _CORPUS_FILE).is_file():  # both come with tables and files of their own
        return
    programs = source.programs
    others = [file for file in (programs.others if programs else source.files) if file not in source.table_files]
    others = [file for file in others if file != source.problems and file.plain_name.stem not in pymeta.SIDE_FILES]
    tables = [file for file in others if file.plain_name.suffix in SUFFIXES]
    if programs:
        tables = [file for file in tables if len(file.parts) == len(root.parts) + 1 and file not in programs.owners]
    if tables:
        names = ", ".join("/".join(file.parts[len(root.parts) :]) for file in tables)
        yield f"Tables that were not read: {names}. To read one, give it as DATA."
    if programs and (rest := set(others) - set(tables)):
        kinds = listed(sorted({file.plain_name.suffix for file in rest}))
        yield f"Only submitted programs and notebooks were read; other files ({kinds}): {len(rest):,}."
    if not programs and (count := sum(is_program_name(file.parts[-1]) for file in others)):
        yield f"Programs and notebooks beside the table were not read: {count:,}."
