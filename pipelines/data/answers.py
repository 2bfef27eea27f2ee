"""Decides which of a student's files answer a problem, and which are modules of such an answer."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath, PurePosixPath
from posixpath import basename, dirname

from misstep.features.program.modules import module_exists
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.downloads import Owned
from misstep.pipelines.data.matching import ProblemFinder, stem_of, without_copy_number
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.own_modules import REFERENCE_NAMES, CourseModules, Gathered, Read, answers_among, gathered
from misstep.pipelines.data.programs import STDIN
from misstep.pipelines.data.tables import Row, Skip

SETS_UP = "it sets up tests or a package, and is no submission"
NOT_THE_ANSWER = "another of the student's files is the answer"
Codes = Mapping[File, str | Skip]
Rows = dict[File, Row | None]
"""None stands for a file that is part of another's row."""


class AnswerChooser:
    """Without problems, every program that no other imports is an answer."""

    def __init__(self, files: Sequence[File], owners: Mapping[File, Owned], problems: Mapping[str, Problem]) -> None:
        self._owners, self._problems, self._finder = owners, problems, ProblemFinder(problems)
        self._courses = {key: CourseModules.of(problem) for key, problem in problems.items()}
        self._course_modules = {basename(path) for course in self._courses.values() for path in course.others}
        self._name_uses = Counter(self._stem(file) for file in files if file in owners)
        # Folders that each have a file named after the only problem are students' own.
        named = (file for file in files if len(problems) == 1 and self._is_named_for_problem(file))
        self._students_folders = {file.parts[:-1] for file in named}

    def rows(self, codes: Codes) -> Rows:
        """For the programs of one hand-in."""
        rows, wholes = self._gathered(codes)
        answers = self._answers(list(wholes))
        for file, whole in wholes.items():
            hand_in = self._owners[file].hand_in
            row = [*self._row(file, whole, hand_in.assignment), hand_in.student, hand_in.name, hand_in.time]
            rows[file] = row if file in answers else Skip(NOT_THE_ANSWER, str(file), always_named=True)
        return rows

    def loose_rows(self, codes: Codes, on_disk: Read | None) -> Rows:
        """For the programs in a folder that is no hand-in. It may hold one student's work, or a whole class's.

        `on_disk` is for files that the user has named, whose modules were not named with them.
        """
        if self._owners:
            stray = "it is among no student's files"
            return {file: one if isinstance(one, Skip) else Skip(stray, str(file), True) for file, one in codes.items()}
        rows, wholes = self._gathered(codes, on_disk)
        for file, whole in wholes.items():
            is_students = len(self._students_folders) > 1 and file.parts[:-1] in self._students_folders
            is_spare = is_students or (basename(self._place(file)) in self._course_modules and len(wholes) > 1)
            is_answer = on_disk or not is_spare or self._is_named_for_problem(file)
            rows[file] = self._row(file, whole, "") if is_answer else Skip(NOT_THE_ANSWER, str(file), always_named=True)
        return rows

    def _gathered(self, codes: Codes, on_disk: Read | None = None) -> tuple[Rows, dict[File, Gathered]]:
        """What becomes of the files that cannot be answers, and each other file with its modules."""
        files = self._by_place(codes)
        programs = {place: code for place, file in files.items() if isinstance(code := codes[file], str)}
        programs = {place: code for place, code in programs.items() if on_disk or basename(place) != "__init__.py"}
        named = {place for place in programs if self._is_named_for_problem(files[place])}
        # One program that happens to be called math.py must not spoil a whole class's, or a whole week's.
        hidden = {place for place in files if _could_mislead(place) and basename(place) not in self._course_modules}

        def read(place: str) -> str | Skip | None:
            if place in hidden:
                return None
            if place not in files:
                return on_disk(place) if on_disk and not _could_mislead(place) else None
            code = codes[files[place]]
            return None if isinstance(code, Skip) and not code.always_named else code

        def gather_all() -> dict[str, Gathered]:
            return {
                place: Gathered(code) if place == STDIN else gathered(place, code, read, self._course(files[place]))
                for place, code in programs.items()
            }

        wholes = gather_all()
        in_folder = Counter(dirname(place) for place in answers_among(wholes, named) if place not in hidden)
        if shown := {place for place in hidden - named if in_folder[dirname(place)] == 1}:
            hidden -= shown
            wholes = gather_all()
        answers = set(answers_among(wholes, named))
        used = {place for answer in answers for place in wholes[answer].modules}
        rows: Rows = {file: one if isinstance(one, Skip) else Skip(SETS_UP, str(file)) for file, one in codes.items()}
        rows |= {files[place]: None for place in used & files.keys() if isinstance(codes[files[place]], str)}
        return rows, {files[place]: whole for place, whole in wholes.items() if place in answers}

    def _by_place(self, codes: Codes) -> dict[str, File]:
        """Canvas numbers a file that is handed in again, and the last such file is the one that an import means."""
        files: dict[str, File] = {}
        for file in sorted(codes, key=lambda file: (len(self._stem(file)), self._stem(file)), reverse=True):
            place = self._place(file)
            files[f"{place} ({len(files)})" if place in files else place] = file
        places = {file: place for place, file in files.items()}
        return {places[file]: file for file in codes}

    def _answers(self, files: list[File]) -> list[File]:
        if len(self._problems) == 1 and (named := [file for file in files if self._is_named_for_problem(file)]):
            return named
        if not self._problems or len(files) < 2:
            return files
        spare = {file for file in files if basename(self._place(file)) in self._course_modules}
        mains = [file for file in files if self._is_named_for_problem(file) or file not in spare] or files
        if len(self._problems) > 1:
            return mains
        most_uses = max(self._name_uses[self._stem(file)] for file in mains)
        return [file for file in mains if self._name_uses[self._stem(file)] == most_uses]

    def _row(self, file: File, whole: Gathered, assignment: str) -> list[str]:
        return [str(file), whole.code, assignment, self._path(file), whole.unjudged]

    def _path(self, file: File) -> str:
        return str(PurePath(*self._owners[file].path)) if file in self._owners else str(file)

    def _place(self, file: File) -> str:
        """Its path as an import would look for it."""
        *folders, name = self._owners[file].path if file in self._owners else file.parts
        if file in self._owners and name.lower().endswith((".py", ".py.txt")):
            name = f"{without_copy_number(stem_of(name))}.py"
        return str(PurePosixPath(*folders, name))

    def _stem(self, file: File) -> str:
        return stem_of(self._owners[file].path[-1] if file in self._owners else file.parts[-1])

    def _is_named_for_problem(self, file: File) -> bool:
        return bool(self._problems and self._finder.find(self._finder.names_in(self._path(file))[:1]))

    def _course(self, file: File) -> CourseModules:
        if len(self._courses) > 1:
            return self._courses.get(self._finder.find(self._finder.names_in(self._path(file))), CourseModules())
        return next(iter(self._courses.values()), CourseModules())


def _could_mislead(place: str) -> bool:
    """Whether the file has the name of a library, or of a teacher's solution."""
    stem = basename(place).removesuffix(".py")
    return module_exists(stem) or stem in REFERENCE_NAMES
