"""Which files an exercise asks its students to write. The teacher's own versions of these must not be supplied."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple

from misstep.features.program.several_files import files_in, is_module_path, module_name
from misstep.features.program.submission import Case
from misstep.pipelines.data.exercise_files import program_text
from misstep.pipelines.data.imported_module import main_module, modules_named, students_modules, subject_of
from misstep.pipelines.data.own_modules import REFERENCE_NAMES, CourseModules, gathered, imported_paths
from misstep.pipelines.data.programs import is_test_name
from misstep.pipelines.data.written_tests import CannotFollowError, plain_examples

SOLUTION_FOLDERS = ("solution", "solutions", "reference")
_STARTER_FOLDERS = ("starter",)
_FOLDERS = (*SOLUTION_FOLDERS, *_STARTER_FOLDERS)
_REFERENCES = [f"{name}.py" for name in REFERENCE_NAMES]
_FILE = r"[\w/-]+\.py\b"
_VERB = r"(?:write|create|implement|complete|finish|define|submit|upload|(?:hand|turn|fill) in)\b"
_FILLER = r"(?:an?|the|your|own|new|python|both|and|also|all|two|three|four|following|these|called|named|modules?|files?|programs?|scripts?)"  # noqa: E501
_IS_GIVEN = r" (?:is|are|has|have|will)\b|[ ,(]+(?:which is |already )?(?:given|provided|supplied|unchanged)"
# "Write a class Cart in cart.py", "Write two modules, cart.py and shop.py", and "In cart.py, write a class".
_ASKS = re.compile(
    rf"\b{_VERB}(?:(?!\b(?:that|which|what|with|from|by|to|\w+ing|\w+ed|given|found)\b)[^.;\n]){{0,80}}?"
    rf"\bin(?: {_FILLER})* {_FILE}"
    rf"|\b{_VERB}(?:[\s:,*-]++(?:{_FILE}(?!{_IS_GIVEN})(?: \([^()]*\))?|{_FILLER}\b|\d\.))++"
    rf"|\bin(?: {_FILLER})* {_FILE},? (?:you (?:will|must|should) )?{_VERB}",
    re.IGNORECASE,
)


class AskedFiles(NamedTuple):
    """main: the file that is run, or that the tests take the answer for. Empty if its name does not matter.
    others: the other files to write.
    reference, starter: the teacher's versions of them all, each as one text.
    taken: the exercise's files that hold these, or any other version of them.
    """

    main: str
    others: tuple[str, ...]
    reference: str
    starter: str
    taken: dict[str, str]


def asked_files(
    exercise: str, statement: str, reference: str, starter: str, tests: Mapping[str, str], paths: Mapping[str, Path]
) -> AskedFiles:
    """`tests` has the text of each test file and conftest.py, and `paths` the files that have no other part yet.

    A module is asked for if it lies in `solution/`, if a test file is named after it, if the statement says to write
    it, or if the tests import it and the exercise lacks it.
    """
    texts = {name: program_text(path) for name, path in paths.items() if is_module_path(name)}
    solved, begun = (_within(folders, texts) for folders in (SOLUTION_FOLDERS, _STARTER_FOLDERS))
    given = {name: text for name, text in texts.items() if name.partition("/")[0] not in _FOLDERS}
    solved = {name: text for name, text in solved.items() if given.get(name) != text or not text.strip()}
    told = {f"{subject_of(name)}.py" for name in tests} | named_as_asked(statement)
    helpers = {path for path in imported_paths(reference) if path in given or path in solved}
    if tests:
        sure = {*solved, *re.findall(_FILE, statement)}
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
    taken = {name: text for name, text in texts.items() if name not in given or basename(name) in same_names}
    return AskedFiles(main, tuple(others), reference, starter, taken)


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
            name = re.findall(r"\w+(?=\()", re.sub(r"^print\((?:repr\()?", "", case.call))[0]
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


def _within(folders: Collection[str], texts: Mapping[str, str]) -> dict[str, str]:
    parted = ((*name.partition("/")[::2], text) for name, text in texts.items())
    return {inner: text for folder, inner, text in parted if folder in folders and not is_test_name(basename(inner))}
