"""The programs in a folder or a zip, as a table that says whose each is, and why any is left out."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePath

from misstep.pipelines.data import downloads, limits
from misstep.pipelines.data.answers import NOT_THE_ANSWER, SETS_UP, AnswerChooser
from misstep.pipelines.data.archives import READING_ERRORS, FileReader
from misstep.pipelines.data.dataset import Problem, UnreadWork
from misstep.pipelines.data.downloads import Owned, Parts
from misstep.pipelines.data.file_problems import names_of_file
from misstep.pipelines.data.matching import ProblemFinder
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.programs import is_program_name, is_test_name, read_program
from misstep.pipelines.data.tables import Row, Skip, Table

_TEST_CODE = re.compile(r"^(?:(?:import|from) (?:pytest|unittest|doctest)\b|def test_|class Test|assert )", re.M)
_TEST_FOLDERS = ("test", "tests")
_SCAFFOLDING = ("conftest.py", "setup.py")
_KATTIS_SETTINGS = "problem.yaml"
_OF_A_PACKAGE = "it is part of a Kattis problem, and is no submission"
_OTHER_LANGUAGES = (".c", ".cc", ".cpp", ".cs", ".go", ".hs", ".java", ".kt", ".m", ".r", ".rb", ".rs")
PATH_HEADER, UNJUDGED_HEADER = "path", "misstep_unjudged"
_HEADER = ["id", "code", "questionId", PATH_HEADER, UNJUDGED_HEADER]
_STUDENT_HEADER = ["student", "fullname", "time"]


@dataclass(frozen=True)
class Programs:
    """What a folder or a zip holds, with the zips in it opened."""

    files: list[File]
    owners: Mapping[File, Owned] = field(default_factory=dict)
    others: list[File] = field(default_factory=list)
    """The files that are no programs."""
    unopened: Mapping[File, str] = field(default_factory=dict)
    """Zips that could not be opened, with the reason."""
    named: bool = False
    """The user named each file, so each is read, in that order."""


def find_programs(root: Path, files: Sequence[File], repositories: Collection[Parts]) -> Programs:
    everything: list[File] = []
    unopened: dict[File, str] = {}
    with FileReader() as reader:
        for file in files:
            within = _files_within(file, reader) if file.parts[-1].lower().endswith(".zip") else [file]
            if isinstance(within, str):
                unopened[file] = within
            everything += within if isinstance(within, list) and within else [file]
        depth = len(root.parts)
        owners = downloads.owners(everything, depth, repositories, reader)
        if not owners:
            owners = downloads.owners(
                everything, depth, _folders_with_the_same_tests(everything, depth, reader), reader
            )
    courses = downloads.nbgrader_courses(owners.values())
    programs = [
        file
        for file in everything
        if is_program_name(file.parts[-1]) and not downloads.is_nbgrader_copy(file.parts, courses)
    ]
    read = {*programs, *unopened}
    return Programs(programs, owners, [file for file in everything if file not in read], unopened)


def _files_within(file: File, reader: FileReader) -> list[File] | str:
    """The files in a zip, or the reason why it is not read."""
    try:
        sizes = reader.files_within(file)
    except READING_ERRORS:
        return f"the zip is damaged, or is over {limits.OWN_FILE_BYTES // 10**6} MB within another"
    to_read = [size for within, size in sizes.items() if is_program_name(within.parts[-1])]
    if sum(to_read) > (limits.OWN_FILE_BYTES if file.members else limits.UNPACKED_BYTES):
        return "the zip's programs are too large"
    if file.members and len(to_read) > limits.OWN_ZIP_PROGRAMS:
        return f"the zip holds over {limits.OWN_ZIP_PROGRAMS:,} programs"
    return sorted(sizes, key=lambda within: within.parts)


def _folders_with_the_same_tests(files: Sequence[File], depth: int, reader: FileReader) -> set[Parts]:
    """Clones that have lost their .git are known by the teacher's test file, which is the same in each."""
    folders: dict[tuple[Parts, bytes], set[Parts]] = defaultdict(set)
    for file in files:
        parts = file.parts
        if is_test_name(parts[-1]) and len(parts) > depth + 1:
            end = len(parts) - (2 if parts[-2] in _TEST_FOLDERS else 1)
            try:
                raw = reader.read(file, limits.PROGRAM_BYTES)
            except READING_ERRORS:
                continue  # it is named when the programs are read
            if _TEST_CODE.search(raw.decode("ascii", "replace")):
                folders[parts[end:], raw].add(parts[:end])
    return {folder for alike in folders.values() if len(alike) > 1 for folder in alike}


def table_of(origin: str, programs: Programs, problems: Mapping[str, Problem], options: ReadOptions) -> Table:
    if options.problems and Path(origin).resolve().is_relative_to(options.problems.resolve()):
        options = replace(options, problems=None)  # or every program would count as one of the problems' files
    header = _HEADER + _STUDENT_HEADER if programs.owners else _HEADER
    rows = (row if isinstance(row, Skip) else row[: len(header)] for row in _rows(programs, problems, options))
    return Table(origin, header, rows, columns={"problem_name": PATH_HEADER}, of_files=True)


def _rows(programs: Programs, problems: Mapping[str, Problem], options: ReadOptions) -> Iterator[Row]:
    chooser = AnswerChooser(programs.files, programs.owners, problems)
    owner = {owned.hand_in.place: (file, owned) for file, owned in programs.owners.items()}
    by_hand_in: dict[Parts, list[File]] = {place: [] for place in owner}
    finder = ProblemFinder(problems)
    for file, reason in programs.unopened.items():
        yield _with_student(Skip(reason, str(file), always_named=True), file, programs.owners.get(file), finder)
    packages = {file.parts[:-1] for file in programs.others if file.parts[-1] == _KATTIS_SETTINGS}
    yield from _other_answers(programs, finder, packages)
    of_packages = {file for file in programs.files if _is_of_package(file, packages) and file not in programs.owners}
    yield from (Skip(_OF_A_PACKAGE, str(file)) for file in programs.files if file in of_packages)
    programs = replace(programs, files=[file for file in programs.files if file not in of_packages])
    by_folder: dict[Parts, list[File]] = defaultdict(list)
    loose = [file for file in programs.files if file not in programs.owners]
    outermost = _outermost_folders(loose)
    for file in programs.files:
        owned = programs.owners.get(file)
        (by_hand_in[owned.hand_in.place] if owned else by_folder[outermost[file]]).append(file)
    with FileReader() as reader:
        on_disk = partial(_code_on_disk, reader, options) if programs.named else None
        waiting: dict[File, Row | None] = {}  # a folder is read at once, but its rows keep their places
        for file in loose:
            if file not in waiting:
                beside = by_folder.pop(outermost[file], [file])
                codes = {one: _code(one, one.parts[-1], reader, options, programs.named) for one in beside}
                waiting |= chooser.loose_rows(codes, on_disk)
            if row := waiting.pop(file):
                yield row
        already_named = {programs.owners[file].hand_in.place for file in programs.unopened if file in programs.owners}
        for place, files in by_hand_in.items():
            codes = {file: _code(file, programs.owners[file].path[-1], reader, options) for file in files}
            rows = [
                _with_student(row, file, programs.owners[file], finder) if isinstance(row, Skip) else row
                for file, row in chooser.rows(codes).items()
                if row
            ]
            yield from sorted(rows, key=lambda row: not isinstance(row, Skip))
            if not (place in already_named or any(not isinstance(row, Skip) or row.always_named for row in rows)):
                skip = Skip("the student handed in no program", str(PurePath(*place)), always_named=True)
                yield _with_student(skip, *owner[place], finder)


def _is_of_package(file: File, packages: Collection[Parts]) -> bool:
    """Whether it is one of a Kattis problem's own files, such as a validator, and none of its submissions."""
    return any(file.parts[:end] in packages and part != "submissions" for end, part in enumerate(file.parts))


def _other_answers(programs: Programs, finder: ProblemFinder, packages: Collection[Parts]) -> Iterator[Skip]:
    """The files that are no programs, but seem to be someone's answer: in another language, or as `deposit.pdf`."""
    owned_programs = (owned for file in programs.files if (owned := programs.owners.get(file)))
    answered = {(owned.hand_in.place, finder.find(finder.names_in(owned.path[-1]))) for owned in owned_programs}
    for file in programs.others:
        owned = programs.owners.get(file)
        name = PurePath(owned.path[-1] if owned else file.parts[-1])
        key = finder.find([name.stem])
        is_other_form = owned and key and (owned.hand_in.place, key) not in answered
        if is_other_form or (name.suffix.lower() in _OTHER_LANGUAGES and not _is_of_package(file, packages)):
            skip = _with_student(Skip("it is no Python program or notebook", str(file), True), file, owned, finder)
            yield skip if key else replace(skip, work=None)


def _with_student(skip: Skip, file: File, owned: Owned | None, finder: ProblemFinder) -> Skip:
    """Says whose the file is, which Gradescope's paths do not, and keeps its exercise open in the student's marks."""
    if not (owned and skip.name):
        return skip
    hand_in = owned.hand_in
    if skip.always_named and skip.reason != NOT_THE_ANSWER:
        key = finder.find(names_of_file(finder, str(PurePath(*owned.path)), hand_in.assignment))
        skip = replace(skip, work=UnreadWork(str(file), hand_in.student, hand_in.name or hand_in.student, key))
    is_named = not hand_in.name or hand_in.student in skip.name or hand_in.name in skip.name
    return skip if is_named else replace(skip, name=f"{skip.name} ({hand_in.name})")


def _outermost_folders(files: Sequence[File]) -> dict[File, Parts]:
    """For each file, the outermost folder around it that holds a program, which may import it."""
    folders = {file.parts[:-1] for file in files}
    around = {one: next(one[:end] for end in range(len(one) + 1) if one[:end] in folders) for one in folders}
    return {file: around[file.parts[:-1]] for file in files}


def _code_on_disk(reader: FileReader, options: ReadOptions, path: str) -> str | Skip | None:
    """A module of a program that the user has named."""
    file = Path(path)
    if not os.path.isfile(file) or (options.reference and file.resolve() == options.reference.resolve()):  # noqa: PTH113
        return None
    return read_program(File(file), reader, options.encoding)


def _code(file: File, name: str, reader: FileReader, options: ReadOptions, named: bool = False) -> str | Skip:
    """`name` is the file's own, without what a platform added."""
    if named:
        return read_program(file, reader, options.encoding)
    if options.problems and file.path.resolve().is_relative_to(options.problems.resolve()):
        return Skip("it is one of the problems' own files", str(file))
    if options.reference and file.path.resolve() == options.reference.resolve():
        return Skip("it is the reference", str(file))
    if name in _SCAFFOLDING:
        return Skip(SETS_UP, str(file))
    code = read_program(file, reader, options.encoding)
    # By name alone, an answer to "Test 1" would be lost.
    may_be_tests = is_test_name(name) or file.parts[-2:-1] in [(folder,) for folder in _TEST_FOLDERS]
    if isinstance(code, str) and may_be_tests and _TEST_CODE.search(code):
        return Skip("it holds tests, and is no submission", str(file))
    return code
