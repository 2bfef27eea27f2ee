"""Finds which of the modules that test files import is the student's."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from misstep.features.program.modules import module_exists
from misstep.features.program.program import Program
from misstep.pipelines.data.written_tests import CannotFollowError

REFERENCE_NAMES = ("solution", "reference")
_TEST_LIBRARIES = re.compile(
    r"_?pytest\w*|conftest|hypothesis|mock|nose|parameterized|freezegun|gradescope_utils|timeout_decorator|testbook"
)
_STARTS_PROCESS = re.compile(
    r"^\s*(?:import|from) .*\b(?:subprocess|pexpect|testbook)\b|\bos\.(?:system|popen)\(", re.M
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
        case ast.Constant(str(text)) if re.fullmatch(r"(\w+/)*\w+\.py", text):
            yield text.removesuffix(".py").replace("/", ".")
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.Constant(str(module)), *_]):
            if name in ("import_module", "__import__", "run_module", "importorskip") and module.isidentifier():
                yield module


def students_module(exercise: str, tests: Mapping[str, str], supplied: Collection[str]) -> str:
    """Its dotted name. `tests` has the text of each test file and conftest.py, and `supplied` names the others."""
    if any(map(_STARTS_PROCESS.search, tests.values())):
        raise CannotFollowError("its tests start another process, which the sandbox does not allow")
    subjects = {exercise.replace("-", "_"), *map(subject_of, tests)} - {*REFERENCE_NAMES}
    stems = {PurePosixPath(name).stem for name in supplied if name.endswith(".py")}
    test_stems = {PurePosixPath(name).stem for name in tests}
    named = {module for name, source in tests.items() for module in modules_named(name, source)}
    last_parts = {module: module.rpartition(".")[2] for module in named if module.rpartition(".")[2] not in test_stems}
    own = {module: last for module, last in last_parts.items() if not _is_library(module.partition(".")[0])}
    for candidates in (
        [module for module, last in own.items() if last in subjects],
        [module for module, last in own.items() if last not in stems and last not in REFERENCE_NAMES],
        [module for module, last in own.items() if last in REFERENCE_NAMES],
        [module for module in last_parts if module in subjects],  # called like a library, as calendar.py is
        list(own),
    ):
        if len(candidates) > 1:
            names = ", ".join(sorted(candidates))
            raise CannotFollowError(f"its tests import several modules that may be the student's ({names})")
        if candidates:
            return candidates[0]
    raise CannotFollowError("its tests import no module for the submission to stand in for")


def _is_library(package: str) -> bool:
    return module_exists(package) or bool(_TEST_LIBRARIES.fullmatch(package))
