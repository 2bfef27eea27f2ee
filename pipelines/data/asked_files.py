"""Which files an exercise asks its students to write. The teacher's own versions of these must not be supplied."""

import builtins
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple, TypeVar

from misstep.features.program.several_files import files_in, is_module_path, module_name
from misstep.features.program.submission import Case
from misstep.pipelines.data.example_checks import plain_examples
from misstep.pipelines.data.exercise_files import program_text
from misstep.pipelines.data.imported_module import main_module, modules_named, students_modules, subject_of
from misstep.pipelines.data.own_modules import REFERENCE_NAMES, CourseModules, gathered, imported_paths
from misstep.pipelines.data.programs import is_test_name
from misstep.pipelines.data.written_tests import CannotFollowError

SOLUTION_FOLDERS = ("solution", "solutions", "reference")
_STARTER_FOLDER = "starter"
_Content = TypeVar("_Content")
_REFERENCES = [f"{name}.py" for name in REFERENCE_NAMES]
_FILE = r"[\w/-]+\.py\b"
_VERB = r"(?:write|create|implement|complete|finish|define|submit|upload|(?:hand|turn|fill) in)\b"
_FILLER = (
    r"(?:an?|the|your|own|new|python|both|and|also|all|two|three|four|following|these|called|named"
    r"|modules?|files?|programs?|scripts?)"
)
_IS_GIVEN = r" (?:is|are|has|have|will)\b|[ ,(]+(?:which is |already )?(?:given|provided|supplied|unchanged)"
_OBJECT = r"(?:(?!\b(?:that|which|what|with|from|by|to|\w+ing|\w+ed|given|found)\b)[^.;\n]){0,80}?"
_FILES = rf"(?:[\s:,*-]++(?:{_FILE}(?!{_IS_GIVEN})(?: \([^()]*\))?|{_FILLER}\b|\d\.))++"
_WAYS_TO_ASK = (
    rf"(?:{_VERB}|put|split|divide){_OBJECT}\bin(?:to)?{_FILES}",  # Write a class Cart in cart.py
    rf"{_VERB}{_FILES}",  # Hand in two modules, cart.py and shop.py
    rf"in(?: {_FILLER})* {_FILE},? (?:you (?:will|must|should) )?{_VERB}",  # In cart.py, write a class
    rf"your(?: {_FILLER})* {_FILE}",
    rf"{_FILE} (?:must|should) (?:define|contain|have|hold|provide|implement)",
)
_ASKS = re.compile("|".join(rf"\b{way}" for way in _WAYS_TO_ASK), re.IGNORECASE)


class AskedFiles(NamedTuple):
    """main: the file that is run, or that the tests take the answer for. Empty if its name does not matter.
    others: the other files to write.
    reference, starter: the teacher's versions of them all, each as one text.
    versions: the text of every version of them that the exercise has.
    rest: its other files, by their names in the working folder.
    """

    main: str
    others: tuple[str, ...]
    reference: str
    starter: str
    versions: str
    rest: dict[str, Path]


def asked_files(
    exercise: str, statement: str, reference: str, starter: str, tests: Mapping[str, str], paths: Mapping[str, Path]
) -> AskedFiles:
    """`tests` has the text of each test file and conftest.py, and `paths` the files that have no other part yet.

    A module is asked for if it lies in `solution/`, if a test file is named after it, if the statement says to write
    it, or if the tests import it and the exercise lacks it.
    """
    texts = {name: program_text(path) for name, path in paths.items() if is_module_path(name)}
    solved, begun = _within(SOLUTION_FOLDERS, texts), _within([_STARTER_FOLDER], texts)
    # What students start with is supplied, unless the solution changes it.
    handed_out = {name: path for name, path in _within([_STARTER_FOLDER], paths).items() if name not in begun}
    handed_out |= {name: paths[f"{_STARTER_FOLDER}/{name}"] for name in begun if begun[name] == solved.get(name)}
    rest = handed_out | {name: path for name, path in paths.items() if not _is_version(name)}
    given = {name: texts.get(name, begun.get(name, "")) for name in rest if is_module_path(name)}
    solved = {name: text for name, text in solved.items() if given.get(name) != text}
    told = {f"{subject_of(name)}.py" for name in tests} | named_as_asked(statement)
    helpers = {path for path in imported_paths(reference) if path in given or path in solved}
    if tests:
        wanted = re.findall(r"check_submitted_files\([^()]*\)", "\n".join(tests.values()))  # as Gradescope's tests say
        sure = {*solved, *re.findall(_FILE, "\n".join((statement, *wanted)))}
        main, *imported = students_modules(exercise, tests, {*given, *solved}, sure, helpers)
    else:
        main, imported = "" if reference or not solved else main_module(exercise, solved), []
    used = helpers.union(imported, *(imported_paths(text, dirname(name)) for name, text in (given | solved).items()))
    asked = {name for name in given.keys() & used if basename(name) in told and basename(name) != basename(main)}
    others = sorted({*solved, *asked, *(name for name in imported if name not in given)} - {main, *_REFERENCES})
    if not reference:
        reference = next((solved[name] for name in (main, *_REFERENCES) if name in solved), "")
    reference = with_modules(reference, main, {name: given[name] for name in asked} | solved, others)
    named = {module for name, source in tests.items() for module in modules_named(name, source)} - {module_name(main)}
    if len(files_in(reference)) > 1 and not named.isdisjoint(REFERENCE_NAMES):  # it would import the student's
        raise CannotFollowError("its tests run the solution, which has several modules")
    starter = with_modules(starter or begun.get(main, ""), main, begun, others)
    same_names = {basename(name) for name in (main, *others)} - {"__init__.py"}
    rest = {name: path for name, path in rest.items() if basename(name) not in same_names}
    versions = "\n".join(text for name, text in texts.items() if name not in rest)
    return AskedFiles(main, tuple(others), reference, starter, versions, rest)


def with_modules(code: str, name: str, modules: Mapping[str, str], asked: Collection[str]) -> str:
    """A teacher's program as one text with those of the asked modules that there are. `name` is that of its file."""
    course = CourseModules(name, tuple(asked))
    at_hand = {path: text for path, text in modules.items() if path in asked}
    return gathered(name or "solution.py", code, at_hand.get, course).code if code and at_hand else code


def examples_in(source: str, asked: AskedFiles, all_are_examples: bool) -> Iterator[Case]:
    """A test file's plain examples. One that calls a function of another module first imports it."""
    claimed = set()
    for module in map(module_name, asked.others):
        for case in plain_examples(source, module, all_are_examples=all_are_examples):
            name = next((one for one in re.findall(r"\w+(?=\()", case.call) if not hasattr(builtins, one)), "")
            if re.search(rf"\b{module}\.{name}\(|from {module} import +(?:\([^()]*|.*)\b{name}\b", source):
                claimed.add(case)
                yield replace(case, call=f"from {module} import {name}\n{case.call}")
    cases = plain_examples(source, module_name(asked.main), all_are_examples=all_are_examples)
    if not any(f"from {module_name(other)} import *" in source for other in asked.others):
        yield from (case for case in cases if case not in claimed)


def named_as_asked(statement: str) -> set[str]:
    """The files that a statement says to write.

    >>> sorted(named_as_asked("Write `a.py` and `b.py`, using c.py. In d.py, define f. Write what calls f in e.py."))
    ['a.py', 'b.py', 'd.py']
    """
    plain = re.sub(r"[`\"']|\*\*", "", statement)
    return {basename(name) for asking in _ASKS.findall(plain) for name in re.findall(_FILE, asking)}


def _within(folders: Collection[str], files: Mapping[str, _Content]) -> dict[str, _Content]:
    parted = ((*name.partition("/")[::2], content) for name, content in files.items())
    return {inner: one for folder, inner, one in parted if folder in folders and not is_test_name(basename(inner))}


def _is_version(name: str) -> bool:
    folder = name.partition("/")[0]
    return folder == _STARTER_FOLDER or (folder in SOLUTION_FOLDERS and name.endswith(".py"))
