"""The programs in a folder or a zip, as a table that says whose each is, and why any is left out."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from misstep.pipelines.data import downloads, limits
from misstep.pipelines.data.archives import READING_ERRORS, FileReader
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.downloads import HandIn, Owned, Parts
from misstep.pipelines.data.matching import ProblemFinder, stem_of
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.programs import COLUMNS_OF_FILES, HEADER, is_program_name, is_test_name, read_program
from misstep.pipelines.data.tables import Row, Skip, Table

_TEST_CODE = re.compile(r"^(?:(?:import|from) (?:pytest|unittest|doctest)\b|def test_|class Test|assert )", re.M)
_TEST_FOLDERS = ("test", "tests")
_SCAFFOLDING = ("conftest.py", "setup.py", "__init__.py")
_IMPORT = re.compile(r"^[ \t]*(?:from +\.*([\w.]+) +import|import +([\w., ]+))", re.MULTILINE)
_STUDENT_HEADER = ["student", "fullname", "time"]


@dataclass(frozen=True)
class Programs:
    """What a folder or a zip holds, with the zips in it opened."""

    files: list[File]
    owners: Mapping[File, Owned]
    others: list[File]
    """The files that are no programs."""
    unopened: Mapping[File, str] = field(default_factory=dict)
    """Zips that could not be opened, with the reason."""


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
    if sum(to_read) > (limits.OWN_FILE_BYTES if file.member else limits.UNPACKED_BYTES):
        return "the zip's programs are too large"
    if file.member and len(to_read) > limits.OWN_ZIP_PROGRAMS:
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
    header = HEADER + _STUDENT_HEADER if programs.owners else HEADER
    rows = (row if isinstance(row, Skip) else row[: len(header)] for row in _rows(programs, problems, options))
    return Table(origin, header, rows, columns=COLUMNS_OF_FILES, of_files=True)


def _rows(programs: Programs, problems: Mapping[str, Problem], options: ReadOptions) -> Iterator[Row]:
    chooser = _AnswerChooser(programs, problems)
    by_hand_in: dict[Parts, list[File]] = {owned.hand_in.place: [] for owned in programs.owners.values()}
    for file, reason in programs.unopened.items():
        yield Skip(reason, str(file), always_named=True)
    with FileReader() as reader:
        for file in programs.files:
            if owned := programs.owners.get(file):
                by_hand_in[owned.hand_in.place].append(file)
            elif isinstance(code := _code(file, file.parts[-1], reader, options), Skip):
                yield code
            elif programs.owners:
                yield Skip("it is among no student's files", str(file), always_named=True)
            else:
                yield [str(file), code, "", str(file)]
        already_named = {programs.owners[file].hand_in.place for file in programs.unopened if file in programs.owners}
        for place, files in by_hand_in.items():
            codes = {file: _code(file, programs.owners[file].path[-1], reader, options) for file in files}
            refusals = [code for code in codes.values() if isinstance(code, Skip)]
            readable = {file: code for file, code in codes.items() if isinstance(code, str)}
            yield from refusals
            yield from chooser.rows(readable)
            if not (readable or place in already_named or any(refusal.always_named for refusal in refusals)):
                yield Skip("the student handed in no program", str(PurePath(*place)), always_named=True)


def _code(file: File, name: str, reader: FileReader, options: ReadOptions) -> str | Skip:
    """`name` is the file's own, without what a platform added."""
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
        self._finder = ProblemFinder(problems)
        self._name_uses = Counter(self._stem(file) for file in programs.files if file in programs.owners)

    def rows(self, codes: Mapping[File, str]) -> Iterator[Row]:
        modules = {self._stem(file) for file in codes}
        imports = {file: _imported(code) & modules - {self._stem(file)} for file, code in codes.items()}
        answers = self._answers(list(codes), set().union(*imports.values()))
        for file, code in codes.items():
            if file not in answers:
                yield Skip("another of the student's files is the answer", str(file))
            elif self._problems and imports[file] - self._supplied_modules(file):
                reason = "it imports another of the student's files, and a program is run alone"
                yield Skip(reason, str(file), always_named=True)
            else:
                yield self._row(file, code, self._owners[file].hand_in)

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

    def _row(self, file: File, code: str, hand_in: HandIn) -> Row:
        return [str(file), code, hand_in.assignment, self._path(file), hand_in.student, hand_in.name, hand_in.time]

    def _path(self, file: File) -> str:
        return str(PurePath(*self._owners[file].path))

    def _stem(self, file: File) -> str:
        return stem_of(self._owners[file].path[-1])

    def _is_named_for_problem(self, file: File) -> bool:
        return bool(self._finder.find(self._finder.names_in(self._path(file))[:1]))

    def _supplied_modules(self, file: File) -> set[str]:
        key = self._finder.find(self._finder.names_in(self._path(file)))
        problems = [self._problems[key]] if key else self._problems.values()
        return {stem_of(name) for problem in problems for name, _ in problem.exercise.files}


def _imported(code: str) -> set[str]:
    return {word for match in _IMPORT.finditer(code) for word in re.findall(r"\w+", match[1] or match[2])}
