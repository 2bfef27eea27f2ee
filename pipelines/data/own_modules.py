"""Gathers a submission: the file that answers an exercise, and those of the student's modules that belong with it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import basename, dirname, join
from typing import NamedTuple

from misstep.features.engines.cpython.inside.scratch import PROGRAM
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.several_files import files_in, is_module_path, joined_files
from misstep.pipelines.data import limits
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.tables import Skip

REFERENCE_NAMES = ("solution", "reference")
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from +(?P<dots>\.*) ?(?P<source>[\w.]*) +)?import\b *(?P<names>\([^()]*\)|[\w., ]*)"
    r"""|(?:import_module|__import__)\(["'](?P<quoted>[\w.]+)""",
    re.MULTILINE,
)
_CHECKS = re.compile(r"\b(?:assert\w*|pytest|unittest)\b")
_NOT_HANDED_IN = "# This file was not handed in.\n"


@dataclass(frozen=True)
class CourseModules:
    """An exercise's modules, by their paths in the working folder.

    main: the one that its tests take the answer for, if they import it.
    asked: the others that students write.
    supplied, withheld: the code of those that the exercise has, for every run or for the tests alone.
    """

    main: str = ""
    asked: tuple[str, ...] = ()
    supplied: Mapping[str, str] = field(default_factory=dict)
    withheld: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, problem: Problem) -> "CourseModules":
        """Without those that nothing uses, and without the tests' own helpers."""
        exercise, tests = problem.exercise, problem.unit_tests
        shown = {path: code for path, code in exercise.files if is_module_path(path)}
        hidden = {path: code for path, code in (tests.files if tests else ()) if is_module_path(path)}
        texts = (exercise.statement, exercise.reference, exercise.starter, exercise.prelude, *(shown | hidden).values())
        told = "\n".join((*texts, *(test.call for test in problem.tests))) if shown or hidden else ""
        used = {f"{word}.py" for word in set(re.findall(r"\w+", told)) - {*REFERENCE_NAMES}}
        return cls(
            tests.module if tests else "",
            exercise.modules,
            {path: code for path, code in shown.items() if basename(path) in used},
            {path: code for path, code in hidden.items() if path in used and not _CHECKS.search(code)},
        )

    @property
    def others(self) -> tuple[str, ...]:
        return (*self.asked, *self.supplied, *self.withheld)


class Gathered(NamedTuple):
    """code: the whole submission, as one text.
    modules: where the student's other files in it lie, with those that only repeat the exercise's.
    unjudged: why it must get no verdict, if so.
    """

    code: str
    modules: frozenset[str] = frozenset()
    unjudged: str = ""


Read = Callable[[str], str | Skip | None]
"""Gives the code of the student's file at a path, why it cannot be read, or None if there is none."""


def gathered(path: str, code: str, read: Read, course: CourseModules) -> Gathered:
    """For the answer at this path. Its modules are those that it imports, and those that the exercise has a use for."""
    folder, name = dirname(path), basename(path)
    asked_for = next((one for one in course.asked if basename(one) == name), "")
    name = asked_for or (course.main if basename(course.main) == name else name)
    files: dict[str, str] = {}
    places: set[str] = set()
    doubts: list[str] = []

    def add(module: str) -> None:
        for place in _places_of(module, folder, dirname(name), module in course.others):
            if place == path or place in places:
                return
            if (found := read(place)) is None:
                continue
            places.add(place)
            if isinstance(found, Skip):
                doubts.append(f"its module {module} was not read, since {found.reason}")
            elif not _repeats(found, course.supplied.get(module, course.withheld.get(module))):
                doubts.extend(_doubts_about(module, course))
                for imported in imported_paths(found, dirname(module)):
                    add(imported)
                if found.strip() or basename(module) != "__init__.py":
                    files[module] = found
            return

    for module in (*imported_paths(code, dirname(name)), *course.others):
        add(module)
    files.pop(name, None)
    files[name] = code
    if asked_for:  # it must not be taken for the file that is run
        main = course.main or "main.py"
        files[main] = files.pop(main, _NOT_HANDED_IN)
    if len(whole := joined_files(files)) > limits.PROGRAM_CHARACTERS:
        return Gathered(code, frozenset(places), f"with its modules, {limits.LONG_PROGRAM}")
    return Gathered(whole, frozenset(places), next(iter(doubts), ""))


def answers_among(wholes: Mapping[str, Gathered], sure: Collection[str] = ()) -> list[str]:
    """The files that are `sure`, or are no other's modules. Of two that import each other, it is the one to run."""

    def rank(path: str) -> tuple[bool, int, bool, bool]:
        own = files_in(wholes[path].code)[-1].text  # below, a file has all the modules that its modules have
        return path not in sure, -len(wholes[path].modules), basename(path) != "main.py", "__main__" not in own

    answers, taken = set(), set[str]()
    for path in sorted(wholes, key=rank):
        if path in sure or path not in taken:
            answers.add(path)
            taken |= wholes[path].modules
    return [path for path in wholes if path in answers]


def imported_paths(code: str, package: str = "") -> Iterator[str]:
    """Each file that an import may mean. The text is searched, not parsed, as it may not compile.

    >>> list(imported_paths("from . import cart", "shop"))
    ['shop.py', 'shop/__init__.py', 'shop/cart.py', 'shop/cart/__init__.py']
    """
    for found in _IMPORT.finditer(code) if "import" in code else ():
        above = package.split("/") if package and found["dots"] else []
        source = [*above[: len(above) + 1 - len(found["dots"] or "")], *(found["source"] or "").split(".")]
        names = re.findall(r"(?:^|[,(])\s*([\w.]+)", re.sub("#.*", "", found["quoted"] or found["names"]))
        for name in names or [""]:
            parts = list(filter(None, (*source, *name.split("."))))
            stems = ("/".join(parts[:end]) for end in range(1, len(parts) + 1))
            yield from filter(is_module_path, (stem + ending for stem in stems for ending in (".py", "/__init__.py")))


def _places_of(module: str, folder: str, package: str, is_courses: bool) -> Iterator[str]:
    """Where a module may lie, if the answer lies in `folder` and is part of `package`. Canvas keeps no folders."""
    for inner in (package, dirname(module)):
        if inner and f"/{folder}".endswith(f"/{inner}"):
            yield folder.removesuffix(inner) + module
    yield join(folder, module)
    if is_courses or dirname(module) == package:
        yield join(folder, basename(module))


def _repeats(code: str, given: str | None) -> bool:
    return given is not None and with_line_feeds(code).rstrip() == with_line_feeds(given).lstrip("\ufeff").rstrip()


def _doubts_about(module: str, course: CourseModules) -> Iterator[str]:
    if module in course.withheld:  # it may be the teacher's answer, or hold what the tests check with
        yield f"the student has a {module} of their own, which only the tests name; name it in the statement too"
    if module == PROGRAM:
        yield f"it imports a module called {PROGRAM}, a name that is kept for the program itself"
