"""Exercises as teachers keep them: a folder for each, or one file of pytest or unittest tests."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from misstep.features.engines.unit_tests import UnitTests
from misstep.features.inputs.tryouts import without_tryouts
from misstep.features.program.comparison import Comparison
from misstep.features.program.errors import InputError
from misstep.features.program.several_files import module_name
from misstep.features.program.submission import Exercise, checked_files
from misstep.pipelines.data import kattis, nbgrader, otter
from misstep.pipelines.data.archives import files_in_folder
from misstep.pipelines.data.asked_files import SOLUTION_FOLDERS, asked_files, examples_in
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.exercise_files import input_tests, is_example, program_text, text
from misstep.pipelines.data.imported_module import modules_named, runs_scripts, subject_of
from misstep.pipelines.data.notebook_exercise import read_notebook, statement_in
from misstep.pipelines.data.own_modules import REFERENCE_NAMES, imported_paths
from misstep.pipelines.data.programs import is_program_name, is_test_name
from misstep.pipelines.data.written_tests import CannotFollowError, problem_with, with_doctests

Paths = Mapping[str, Path]
"""An exercise's files, by their names within its folder."""

_CONFTEST = "conftest.py"
_TEST_FOLDERS = ("test", "tests", "sample", "samples", "secret", "hidden")
_OWN_FOLDERS = (*_TEST_FOLDERS, *SOLUTION_FOLDERS, "data", "starter")
_REFERENCES = [f"{name}{ending}" for name in REFERENCE_NAMES for ending in (".py", ".ipynb")]
_STATEMENT = re.compile(
    r"(statement|problem|instructions|description|task|exercise|readme)(\.\w\w)?\.(md|txt|rst)", re.I
)
_DATA_ENDINGS = (".py", ".txt", ".csv", ".tsv", ".json", ".dat")
_MOST_DATA_BYTES = 16_000_000
# The tests import the program, so the dry run must not start what it keeps under `if __name__ == "__main__"`.
_AS_IMPORTED = "__name__ = 'submission'\n"
_CHECK50_SETTINGS = (".cs50.yml", ".cs50.yaml", ".check50.yaml")
_OWN_CHECKER = re.compile(r"(output_?)?(checker|validator|interactor)s?(\.\w+$|/)|check\.(cpp|py)$", re.IGNORECASE)
_PICTURE = re.compile(r"!\[[^]]*\]\([^)]*\)|<img[^>]*>")
_GRADESCOPE_FOLDER = re.compile(r"/autograder/(?:submission|source)\b")


def read_path(path: Path) -> list[Problem]:
    """The problems in a folder, a test file or a notebook."""
    if path.is_dir():
        return list(_read_folder(path))
    problem = read_notebook_file(path) if path.suffix.lower() == ".ipynb" else read_test_file(path)
    return [problem] if problem else []


def _read_folder(folder: Path) -> Iterator[Problem]:
    """The folder's own problems if it is an exercise's, and else those of each subfolder."""
    if any(map(nbgrader.is_source, folder.glob("source/*/*"))):  # the whole of an nbgrader course
        folder = folder / "source"
    elif folder.resolve().name == "tests" and otter.test_files(folder.resolve().parent):
        folder = folder.resolve().parent
    inner = sorted(path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "_")))
    exercises = [path for path in inner if path.name.lower() not in _OWN_FOLDERS and _is_exercise(path)]
    if kattis.is_package(folder) or _otter_output(folder) or (_is_exercise(folder) and not exercises):
        yield from _notebook_problems(folder) or _own_problems(folder)
        return
    for path in inner:
        if path in exercises or _statement_name(_paths(path)):
            yield from _notebook_problems(path) or [_read(path.name, path)]
    yield from (read_test_file(path) for path in sorted(folder.glob("*.py")) if _holds_tests(path))


def _own_problems(folder: Path) -> list[Problem]:
    """Test files side by side that import different modules are an exercise each."""
    files = [path for path in sorted(folder.glob("*.py")) if _holds_tests(path)]
    if len(files) > 1 and not any((folder / name).exists() for name in _REFERENCES):
        apart = [read_test_file(path) for path in files]
        if len({problem.unit_tests.module for problem in apart if problem.unit_tests}) == len(files):
            return apart
    return [_read(folder.resolve().name, folder)]


def read_test_file(path: Path) -> Problem:
    """With the solution and the conftest.py beside it, and the files there that it or the solution names."""
    beside = {one.name: one for one in sorted(path.parent.iterdir()) if one.is_file()}
    chosen = {name: beside[name] for name in (path.name, _CONFTEST, *_REFERENCES) if name in beside}
    key = subject_of(path.name)
    try:
        told = "\n".join(map(program_text, chosen.values()))
        modules = {f"{module}.py" for module in modules_named(path.name, program_text(path))}
        modules.update(imported_paths(told))
        for name in {*re.findall(r"[\w-]+(?:/[\w-]+)*\.\w+", told), *modules}:
            if len(name) < 200 and (path.parent / name).is_file() and not is_test_name(name):
                chosen[name] = path.parent / name
        return with_doctests(_problem(key, dict(sorted(chosen.items())), [path.name]))
    except CannotFollowError as error:
        return Problem(key, Exercise(), unjudged=str(error))


def _holds_tests(path: Path) -> bool:
    """Gradescope's run_tests.py only starts the others."""
    return is_test_name(path.name) and not (path.name.startswith("run") and b"JSONTestRunner" in path.read_bytes())


def _is_exercise(folder: Path) -> bool:
    if _is_for_check50(folder) or otter.test_files(folder) or _graded_notebooks(folder) or _otter_output(folder):
        return True
    places = [folder, *(folder / name for name in (*_TEST_FOLDERS, "data", "data/sample", "data/secret"))]
    names = [path.name for place in places if place.is_dir() for path in place.iterdir()]
    if kattis.is_package(folder) or any(folder.glob("solution/*.py")):
        return True
    return any(n in _REFERENCES or is_test_name(n) or n.endswith((".in", ".args")) for n in names)


def _paths(folder: Path) -> Paths:
    return dict(sorted((file.path.relative_to(folder).as_posix(), file.path) for file in files_in_folder(folder)))


def _read(key: str, folder: Path) -> Problem:
    paths = _paths(folder)
    try:
        if kattis.is_package(folder):
            return kattis.read_package(key, paths)
        if _is_for_check50(folder):
            raise CannotFollowError("its checks are written for check50, which misstep does not run")
        return with_doctests(_problem(key, paths, [name for name, path in paths.items() if _holds_tests(path)]))
    except CannotFollowError as error:
        return Problem(key, Exercise(_statement(paths)), unjudged=str(error))


def _is_for_check50(folder: Path) -> bool:
    checks = (path.read_bytes() for path in folder.glob("*.py") if path.is_file())
    imports_it = any(re.search(rb"^(?:import|from) check50\b", code, re.MULTILINE) for code in checks)
    return imports_it or any((folder / name).is_file() for name in _CHECK50_SETTINGS)


def _graded_notebooks(folder: Path) -> list[Path]:
    """Those with nbgrader's or otter's tests in them. A mere solution gives way to test files beside it."""
    paths = [path for path in sorted(folder.glob("*.ipynb")) if nbgrader.is_source(path) or otter.has_tests(path)]
    has_test_files = any(_holds_tests(path) for path in folder.glob("*.py"))
    return [path for path in paths if not (path.name in _REFERENCES and has_test_files)]


def _otter_output(folder: Path) -> Path | None:
    """Where `otter assign` has put the solutions and all the tests, beside the students' version."""
    places = (folder / "autograder", folder / "dist" / "autograder")
    return next((place for place in places if otter.test_files(place) or _graded_notebooks(place)), None)


def _notebook_problems(folder: Path) -> list[Problem]:
    """One for each of nbgrader's or otter's notebooks. The only one also goes by the folder's name."""
    name, folder = folder.resolve().name, _otter_output(folder) or folder
    notebooks = _graded_notebooks(folder)
    if otter.test_files(folder):
        notebooks = [path for path in sorted(folder.glob("*.ipynb")) if not otter.is_master(path)]
        notebooks = [path for path in notebooks if path.name not in _REFERENCES] or notebooks
        if len(notebooks) != 1:
            return [_notebook_problem(name, (), folder, None)]
    if len(notebooks) > 1:
        return [_notebook_problem(_key_of(path), (path.stem,), folder, path) for path in notebooks]
    problems = []
    for path in notebooks:
        is_named_by_folder = not nbgrader.is_source(path) and name not in ("autograder", "student", "dist")
        key = name if is_named_by_folder or path.name in _REFERENCES else _key_of(path)
        aliases = tuple(alias for alias in (name, path.stem) if alias not in (key, *REFERENCE_NAMES))
        problems.append(_notebook_problem(key, aliases, folder, path))
    return problems


def read_notebook_file(path: Path) -> Problem | None:
    """None unless it is nbgrader's or otter's."""
    if not (nbgrader.is_source(path) or otter.has_tests(path)):
        return None
    return _notebook_problem(path.stem, (), path.parent, path)


def _key_of(notebook: Path) -> str:
    """nbgrader knows a notebook by its assignment and its name."""
    return f"{notebook.resolve().parent.name}/{notebook.stem}" if nbgrader.is_source(notebook) else notebook.stem


def _notebook_problem(key: str, aliases: tuple[str, ...], folder: Path, notebook: Path | None) -> Problem:
    paths, test_files = _paths(folder), otter.test_files(folder)
    statement = starter = ""
    try:
        reference = program_text(notebook) if notebook else ""  # which refuses a damaged one
        statement = _statement(paths) or (statement_in(read_notebook(notebook)) if notebook else "")
        if notebook and nbgrader.is_source(notebook) and not test_files:
            tests = nbgrader.tests_in(read_notebook(notebook), reference)
        else:
            tests = otter.tests_of(test_files, notebook)
            starter, reference = (reference, "") if otter.is_unsolved(reference) else ("", reference)
            reference = next((program_text(paths[name]) for name in _REFERENCES if name in paths), reference)
        others = {name: path for name, path in paths.items() if path not in test_files and path.suffix != ".ipynb"}
        others = {name: path for name, path in others.items() if name not in (*_REFERENCES, _statement_name(paths))}
        public = "\n".join((_PICTURE.sub("", statement), reference, starter))
        shown, hidden = _data_files(others, public, {cell.name: cell.code for cell in tests.cells})
    except CannotFollowError as error:
        return Problem(key, Exercise(statement), aliases=aliases, unjudged=str(error))
    return Problem(
        key,
        Exercise(statement, reference, starter, "", tests.examples, checked_files(shown), Comparison.VALUES),
        aliases=aliases,
        unit_tests=UnitTests("", (), checked_files(hidden), tests.cells),
        reference_must_pass=True,
        points_by_hand=tests.points_by_hand,
    )


def _statement_name(paths: Paths) -> str:
    top = [name for name in paths if "/" not in name]
    known = sorted(filter(_STATEMENT.fullmatch, top), key=lambda name: name.lower().startswith("readme"))
    return next(iter(known or [name for name in top if name.lower().endswith(".md")]), "")


def _statement(paths: Paths) -> str:
    return text(paths[name]) if (name := _statement_name(paths)) else ""


def _problem(key: str, paths: Paths, test_names: list[str]) -> Problem:
    reference_name = next((name for name in _REFERENCES if name in paths), "")
    reference, starter = (program_text(paths[name]) if name in paths else "" for name in (reference_name, "starter.py"))
    tests, test_data = input_tests(paths)
    for name in () if test_names else filter(_OWN_CHECKER.match, paths):
        if Path(name).stem != key and name not in imported_paths(reference):  # or it is the task's own module
            raise CannotFollowError(f"it has an output validator of its own ({name})")
    reference = reference if tests or test_names else without_tryouts(reference)
    conftests = [name for name in paths if PurePosixPath(name).name == _CONFTEST] if test_names else []
    sources = {name: _GRADESCOPE_FOLDER.sub(".", program_text(paths[name])) for name in (*test_names, *conftests)}
    taken = {*_REFERENCES, "starter.py", _statement_name(paths), *test_data, *sources}
    others = {name: path for name, path in paths.items() if name not in taken}
    statement = _statement(paths)
    asked = asked_files(key, statement, reference, starter, sources, others)
    module_file, modules, reference, starter, versions, others = asked
    module = module_name(module_file)
    inputs = (text for test in tests for text in (test.case.stdin, *test.case.args))
    public = "\n".join([statement, reference, starter, versions, *inputs])
    shown, hidden = _data_files(others, public, sources)
    exercise = Exercise(statement, reference, starter, files=checked_files(shown), modules=modules)
    name = module.rpartition(".")[2]
    aliases = () if name in (key, "") else (name,)
    problem = problem_with(
        Problem(key, exercise, aliases=aliases, reference_must_pass=True, makes_up_tests=True), tests
    )
    if not test_names:
        return problem
    named = set().union(*(modules_named(name, source) for name, source in sources.items()))
    hidden |= {f"{name}.py": reference for name in REFERENCE_NAMES if reference and name in named - {module}}
    unit_tests = UnitTests(module_file, tuple(test_names), checked_files(hidden | sources))
    problem = replace(problem, unit_tests=unit_tests)
    if tests or any(map(runs_scripts, sources.values())):
        return problem
    examples = [case for name in test_names for case in examples_in(sources[name], asked, is_example(name))]
    exercise = replace(exercise, prelude=_AS_IMPORTED, examples=tuple(examples), compare=Comparison.VALUES)
    return replace(problem, exercise=exercise)


def _data_files(paths: Paths, public: str, tests: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The files that every run finds, and those that only the test files do, since they may hold expected values."""
    told_by_tests = "\n".join(tests.values())
    shown: dict[str, str] = {}
    hidden: dict[str, str] = {}
    size = 0
    for name, path in paths.items():
        word = re.compile(rf"(?<!\w){re.escape(path.stem if is_program_name(name) else path.name)}(?!\w)")
        is_public, is_tested = bool(word.search(public)), bool(word.search(told_by_tests))
        in_test_folder = name.partition("/")[0].lower() in _TEST_FOLDERS
        if not (is_public or is_tested or in_test_folder or name.endswith(_DATA_ENDINGS)):
            continue
        if (size := size + path.stat().st_size) > _MOST_DATA_BYTES:
            raise CannotFollowError(f"its data files are over {_MOST_DATA_BYTES // 10**6} MB")
        is_hidden = not is_public and (in_test_folder or is_tested)
        (hidden if is_hidden else shown)[name] = path.read_bytes().decode("utf-8", "surrogateescape")  # byte for byte
    try:
        checked_files(shown | hidden)
    except InputError as error:
        raise CannotFollowError(f"one of its files cannot be laid beside the program ({error})") from None
    return shown, hidden
