"""Finds which of the modules that test files import are the student's."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from importlib.machinery import PathFinder
from pathlib import PurePosixPath
from posixpath import dirname

from misstep.features.engines.cpython.sandbox import package_folders
from misstep.features.program.modules import module_exists
from misstep.features.program.program import Program
from misstep.features.program.several_files import module_name
from misstep.pipelines.data.own_modules import REFERENCE_NAMES, imported_paths
from misstep.pipelines.data.written_tests import CannotFollowError

_TEST_LIBRARIES = re.compile(
    r"_?pytest\w*|conftest|hypothesis|mock|nose|parameterized|freezegun|gradescope_utils|timeout_decorator|testbook"
)
_STARTS_PROCESS = re.compile(r"^\s*(?:import|from) .*\b(pexpect|testbook)\b", re.MULTILINE)
_RUNS_SCRIPTS = re.compile(r"\b(?:run_name|subprocess|os\.system|os\.popen)\b")
_SCRIPT_IN_COMMAND = re.compile(
    r"(?P<python>(?:python[\d.]*)? (?:-u )?)?(?:\.{0,2}/)*((?:\w+/)*\w[\w-]*)\.py(?(python)\b|$)"
)
_SOURCE_FOLDERS = ("src", "source")


def subject_of(test_file: str) -> str:
    """`bmi`, for `test_bmi.py` or `bmi_test.py`."""
    stem = PurePosixPath(test_file).stem
    return re.sub(r"^tests?_|_tests?$", "", stem, flags=re.IGNORECASE) or stem


def modules_named(name: str, source: str) -> set[str]:
    """The modules that a test file imports, or names as files."""
    program = Program(source)
    if program.tree is None:
        raise CannotFollowError(f"the test file {name} does not compile")
    return {module for node in ast.walk(program.tree) for module in _modules_in(node)}


def _modules_in(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Import(names):
            yield from (alias.name for alias in names)
        case ast.ImportFrom(str(module), names) if module in _SOURCE_FOLDERS:
            yield from (f"{module}.{alias.name}" for alias in names)
        case ast.ImportFrom(str(module)):
            yield module
        case ast.Constant(str(text)) if script := _SCRIPT_IN_COMMAND.match(text):
            yield script[2].replace("/", ".")
        case ast.List([_, ast.Constant("-m"), ast.Constant(str(module)), *_]):
            yield module
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.Constant(str(module)), *_]):
            if name in ("import_module", "__import__", "run_module", "importorskip") and module.isidentifier():
                yield module


def students_modules(
    exercise: str, tests: Mapping[str, str], teachers: Collection[str], sure: Collection[str], helpers: Collection[str]
) -> list[str]:
    """The paths of the modules that the tests import and no library has, with the one that the answer stands for first.

    tests: the text of each test file and conftest.py.
    teachers: the exercise's other modules.
    sure: files that are known to be part of the task.
    helpers: those that the reference imports, and so cannot stand for.
    """
    if found := next(filter(None, map(_STARTS_PROCESS.search, tests.values())), None):
        raise CannotFollowError(f"its tests need {found[1]} to start another process, which the sandbox does not allow")
    subjects = {exercise, exercise.replace("-", "_"), *map(subject_of, tests)} - {*REFERENCE_NAMES}
    stems, test_stems = ({PurePosixPath(name).stem for name in names} for names in (teachers, tests))
    named = {path for name, source in tests.items() for path in _paths_named(name, source, teachers)}
    last_parts = {path: stem for path in sorted(named) if (stem := PurePosixPath(path).stem) not in test_stems}
    own = {path: last for path, last in last_parts.items() if not _is_library(module_name(path).partition(".")[0])}
    mains = {path: last for path, last in own.items() if path not in helpers} or own
    for candidates in (
        [path for path, last in mains.items() if last in subjects],
        [path for path, last in mains.items() if last not in stems and last not in REFERENCE_NAMES],
        [path for path, last in mains.items() if last in REFERENCE_NAMES],
        [path for path in last_parts if module_name(path) in subjects],  # called like a library, as calendar.py is
        list(mains),
        [f"{exercise}.py"] if any(map(runs_scripts, tests.values())) else [],  # by a name that the tests work out
    ):
        if len(candidates) > 1 and not all(path in sure or last_parts[path] in subjects for path in candidates):
            names = ", ".join(map(module_name, candidates))
            mend = "name their files in the statement"
            raise CannotFollowError(f"its tests import several modules that may be the student's ({names}); {mend}")
        if candidates:
            main = main_module(exercise, dict.fromkeys(candidates, ""))
            main = "main.py" if main in helpers else main  # the tests import only its modules
            others = (path for path, last in own.items() if path in teachers or last not in (*stems, *REFERENCE_NAMES))
            return [main, *(path for path in others if path != main and not _is_installed(path))]
    raise CannotFollowError("its tests import no module for the submission to stand in for")


def main_module(exercise: str, modules: Mapping[str, str]) -> str:
    """Of these paths and texts, the one that is run: by its name, or else as the first that no other imports."""
    names = (*REFERENCE_NAMES, exercise, exercise.replace("-", "_"), "main")
    named = (path for name in names for path in modules if PurePosixPath(path).stem == name)
    imported = {path for name, code in modules.items() for path in imported_paths(code, dirname(name))}
    plain = sorted(modules, key=lambda path: (path.endswith("__init__.py"), path in imported))
    return next(named, plain[0])


def runs_scripts(source: str) -> bool:
    """Whether a test file runs a program as `python x.py` would."""
    return bool(_RUNS_SCRIPTS.search(source))


def _paths_named(name: str, source: str, teachers: Collection[str]) -> Iterator[str]:
    """A package of the teacher's stands for those of its modules that the tests import."""
    for module in modules_named(name, source):
        stem = module.replace(".", "/")
        inner = [path for path in imported_paths(source) if path in teachers and dirname(path) == stem]
        yield from [path for path in inner if not path.endswith("__init__.py")] or [f"{stem}.py"]


def _is_library(package: str) -> bool:
    return module_exists(package) or bool(_TEST_LIBRARIES.fullmatch(package))


def _is_installed(path: str) -> bool:
    return PathFinder.find_spec(module_name(path).partition(".")[0], list(package_folders())) is not None
