"""The programs in a folder or a zip, as a table that says whose each is, and why any is left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from misstep.features.program.modules import module_exists
from misstep.pipelines.data import downloads, limits
from misstep.pipelines.data.archives import READING_ERRORS, FileReader
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.downloads import Owned, Parts
from misstep.pipelines.data.matching import ProblemFinder, stem_of, without_copy_number
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.own_modules import imported_names, modules_of, why_not_run_alone
from misstep.pipelines.data.programs import is_program_name, is_test_name, read_program
from misstep.pipelines.data.tables import Row, Skip, Table

_TEST_CODE = re.compile(r"^(?:(?:import|from) (?:pytest|unittest|doctest)\b|def test_|class Test|assert )", re.M)
_TEST_FOLDERS = ("test", "tests")
_SCAFFOLDING = ("conftest.py", "setup.py", "__init__.py")
PATH_HEADER, UNJUDGED_HEADER = "path", "misstep_unjudged"
_HEADER = ["id", "code", "questionId", PATH_HEADER, UNJUDGED_HEADER]
_NOT_THE_ANSWER = "another of the student's files is the answer"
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
    chooser = _AnswerChooser(programs, problems)
    by_hand_in: dict[Parts, list[File]] = {owned.hand_in.place: [] for owned in programs.owners.values()}
    for file, reason in programs.unopened.items():
        yield Skip(reason, str(file), always_named=True)
    by_folder: dict[Parts, list[File]] = defaultdict(list)
    for file in programs.files:
        owned = programs.owners.get(file)
        (by_hand_in[owned.hand_in.place] if owned else by_folder[chooser.folder(file)]).append(file)
    with FileReader() as reader:
        waiting: dict[File, Row] = {}  # a folder is read at once, but its rows keep their places
        for file in (file for file in programs.files if file not in programs.owners):
            if file not in waiting:
                beside = by_folder.pop(chooser.folder(file), [file])
                codes = {one: _code(one, one.parts[-1], reader, options, programs.named) for one in beside}
                waiting |= {one: code for one, code in codes.items() if isinstance(code, Skip)}
                waiting |= chooser.loose_rows({one: code for one, code in codes.items() if isinstance(code, str)})
            yield waiting.pop(file)
        already_named = {programs.owners[file].hand_in.place for file in programs.unopened if file in programs.owners}
        for place, files in by_hand_in.items():
            codes = {file: _code(file, programs.owners[file].path[-1], reader, options) for file in files}
            refusals = [code for code in codes.values() if isinstance(code, Skip)]
            readable = {file: code for file, code in codes.items() if isinstance(code, str)}
            yield from refusals
            yield from chooser.rows(readable)
            if not (readable or place in already_named or any(refusal.always_named for refusal in refusals)):
                yield Skip("the student handed in no program", str(PurePath(*place)), always_named=True)


def _code(file: File, name: str, reader: FileReader, options: ReadOptions, named: bool = False) -> str | Skip:
    """`name` is the file's own, without what a platform added."""
    if named:
        return read_program(file, reader, options.encoding)
    if options.problems and file.path.resolve().is_relative_to(options.problems.resolve()):
        return Skip("it is one of the problems' own files", str(file))
    if options.reference and file.path.resolve() == options.reference.resolve():
        return Skip("it is the reference", str(file))
    if name in _SCAFFOLDING:
        return Skip("it sets up tests or a package, and is no submission", str(file))
    code = read_program(file, reader, options.encoding)
    # By name alone, an answer to "Test 1" would be lost.
    may_be_tests = is_test_name(name) or file.parts[-2:-1] in [(folder,) for folder in _TEST_FOLDERS]
    if isinstance(code, str) and may_be_tests and _TEST_CODE.search(code):
        return Skip("it holds tests, and is no submission", str(file))
    return code


class _AnswerChooser:
    """Decides which of a student's programs answer a problem. Without problems, every program is read."""

    def __init__(self, programs: Programs, problems: Mapping[str, Problem]) -> None:
        self._owners = programs.owners
        self._problems = problems
        self._named = programs.named
        self._finder = ProblemFinder(problems)
        self._modules = {key: modules_of(problem) for key, problem in problems.items()}
        paths = (PurePath(path) for modules in self._modules.values() for path in modules)
        self._packages = {folder for path in paths for folder in path.parts[:-1]}
        self._name_uses = Counter(self._stem(file) for file in programs.files if file in programs.owners)

    def rows(self, codes: Mapping[File, str]) -> Iterator[Row]:
        """For the programs of one hand-in."""
        modules = {without_copy_number(self._stem(file)): code for file, code in codes.items()}
        answers = self._answers(list(codes), self._used_as_modules(codes))
        for file, code in codes.items():
            hand_in = self._owners[file].hand_in
            row = [*self._row(file, code, hand_in.assignment, modules), hand_in.student, hand_in.name, hand_in.time]
            yield row if file in answers else Skip(_NOT_THE_ANSWER, str(file))

    def loose_rows(self, codes: Mapping[File, str]) -> dict[File, Row]:
        """For the programs in a folder that is no hand-in. It may hold one student's work, or a whole class's."""
        if self._owners:
            return {file: Skip("it is among no student's files", str(file), always_named=True) for file in codes}
        # One program that happens to be called math.py must not spoil the others.
        modules = {self._stem(file): code for file, code in codes.items() if not module_exists(self._stem(file))}
        may_leave_out = self._problems and len(codes) > 1 and not self._named
        helpers = self._used_as_modules(codes) & modules.keys() if may_leave_out else set()
        return {
            file: Skip(_NOT_THE_ANSWER, str(file))
            if self._stem(file) in helpers and not self._is_named_for_problem(file)
            else self._row(file, code, "", modules)
            for file, code in codes.items()
        }

    def folder(self, file: File) -> Parts:
        """Where a program lies. A package that an exercise has counts as part of the folder around it."""
        parts = file.parts[:-1]
        while parts and parts[-1] in self._packages:
            parts = parts[:-1]
        return parts

    def _used_as_modules(self, codes: Mapping[File, str]) -> set[str]:
        imported = {name for file, code in codes.items() for name in imported_names(code) - {self._stem(file)}}
        return imported.union(*map(self._supplied, codes))

    def _answers(self, files: list[File], imported: set[str]) -> list[File]:
        if len(self._problems) == 1 and (named := [file for file in files if self._is_named_for_problem(file)]):
            return named
        if not self._problems or len(files) < 2:
            return files
        mains = [
            file for file in files if self._is_named_for_problem(file) or self._stem(file) not in imported
        ] or files
        if len(self._problems) > 1:
            return mains
        most_uses = max(self._name_uses[self._stem(file)] for file in mains)
        return [file for file in mains if self._name_uses[self._stem(file)] == most_uses]

    def _row(self, file: File, code: str, assignment: str, modules: Mapping[str, str]) -> list[str]:
        reason = why_not_run_alone(without_copy_number(self._stem(file)), code, modules, self._supplied(file))
        return [str(file), code, assignment, self._path(file), reason]

    def _path(self, file: File) -> str:
        return str(PurePath(*self._owners[file].path)) if file in self._owners else str(file)

    def _stem(self, file: File) -> str:
        return stem_of(self._owners[file].path[-1] if file in self._owners else file.parts[-1])

    def _is_named_for_problem(self, file: File) -> bool:
        return bool(self._finder.find(self._finder.names_in(self._path(file))[:1]))

    def _supplied(self, file: File) -> dict[str, str]:
        """The modules of the file's problem, or of any if its path names none."""
        key = self._finder.find(self._finder.names_in(self._path(file))) if any(self._modules.values()) else ""
        chosen = [self._modules[key]] if key else self._modules.values()
        return {PurePath(path).stem: code for modules in chosen for path, code in modules.items()}
