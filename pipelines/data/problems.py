"""Exercises, from wherever `--problems` and `--reference` point. problems.jsonl is read here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from misstep.features.engines.cpython.inside.scratch import compared_text
from misstep.features.engines.unit_tests import tests_in_call
from misstep.features.inputs.tryouts import without_tryouts
from misstep.features.program.errors import InputError
from misstep.features.program.modules import module_exists
from misstep.features.program.program import parse
from misstep.features.program.spelling import similar_names
from misstep.features.program.submission import Case, Exercise, Files, checked_files
from misstep.pipelines.data.archives import FileReader
from misstep.pipelines.data.asked_files import with_modules
from misstep.pipelines.data.cells import text_of, true_or_false
from misstep.pipelines.data.columns import listed, squashed
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.data.exercise_files import program_text
from misstep.pipelines.data.matching import ProblemFinder, stem_of
from misstep.pipelines.data.opening import File, existing, unreadable
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.own_modules import CourseModules, gathered
from misstep.pipelines.data.programs import is_program_name, read_program
from misstep.pipelines.data.tables import Skip, json_objects
from misstep.pipelines.data.written_tests import CannotFollowError, WrittenTest, problem_with, with_doctests

_PROBLEM_KEYS = "id name group statement reference starter prelude compare files modules tests".split()  # noqa: SIM905
_TEST_KEYS = ("stdin", "call", "args", "files", "expected", "writes", "example")
_MISTAKEN_KEYS = "input output stdout testcode argv arguments cmd command expectedfiles outputfiles".split()  # noqa: SIM905


def read_problems(path: str | Path | File, notes: list[str] | None = None) -> dict[str, Problem]:
    """The problems in a file or a folder, by id. What the user should know about it is added to `notes`."""
    file = path if isinstance(path, File) else File(existing(Path(path)))
    problems: dict[str, Problem] = {}
    for problem in _problems_in(file, [] if notes is None else notes):
        if problems.setdefault(problem.id, problem) != problem:
            raise InputError(f"{file} has two different problems called {problem.id!r}; rename or remove one.")
    if not problems:
        raise InputError(
            f"{file} holds no problems; give a folder with a solution.py or tests, a test file, nbgrader's source "
            "folder, a problems.jsonl, or Moodle XML with CodeRunner questions."
        )
    return problems


def _problems_in(file: File, notes: list[str]) -> Iterable[Problem]:
    # The other readers are imported when needed, since XML, YAML and Jinja are slow to load.
    if not file.members and (file.path / "problems.jsonl").is_file():
        file = File(file.path / "problems.jsonl")
    if not file.members and (file.path.is_dir() or file.path.suffix.lower() in (".py", ".ipynb")):
        from misstep.pipelines.data.exercise_folders import read_path

        try:
            return read_path(file.path)
        except OSError as error:
            raise unreadable(error.filename or file, error) from error
    if file.start(200).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        from misstep.pipelines.data.question_bank import read_bank

        return read_bank(file)
    if not (encoding := file.encoding(None)).startswith("utf"):
        notes.append(f"{file.plain_name} is not UTF-8 and was read as {encoding}; if that is wrong, save it as UTF-8.")
    return _from_json_lines(file, encoding, notes)


def read_reference(reference: Path, encoding: str | None) -> str:
    if not reference.is_file() or not is_program_name(reference.name):
        raise InputError(f"{reference} is no .py file; give --reference a correct solution.")
    try:
        code = program_text(reference, encoding)
    except CannotFollowError as error:
        raise InputError(f"The reference {error}.") from None
    if failure := parse(code).failure:
        raise InputError(
            f"The reference {reference} does not compile (line {failure.line}: {failure.message}); mend it."
        )
    return code


def with_reference(problems: Mapping[str, Problem], reference: Path, options: ReadOptions) -> dict[str, Problem]:
    """The problems, with this reference for the only one that there is or that was chosen. With none, it makes one."""
    code = read_reference(reference, options.encoding)
    if not problems:
        key = next(iter(options.questions), stem_of(reference.name))
        problems = {key: Problem(key, Exercise(), reference_must_pass=True)}
    chosen = {ProblemFinder(problems).find([name]) for name in options.questions} - {""} or set(problems)
    if len(chosen) > 1 or len(options.questions) > 1:
        raise InputError(f"--reference solves one problem; choose one of {listed(sorted(chosen))} with --question.")
    problem = problems[chosen.pop()]
    if problem.unjudged:
        return dict(problems)
    if not problem.has_tests and reference.suffix == ".ipynb":
        from misstep.pipelines.data.exercise_folders import read_notebook_file

        if graded := read_notebook_file(reference):
            return {**problems, problem.id: replace(graded, id=problem.id, aliases=problem.aliases)}
    code = _with_modules_beside(code if problem.has_tests else without_tryouts(code), reference, problem)
    problem = replace(problem, exercise=replace(problem.exercise, reference=code), makes_up_tests=True)
    return {**problems, problem.id: with_doctests(problem)}


def _with_modules_beside(code: str, reference: Path, problem: Problem | None = None) -> str:
    """The reference as one text with the modules beside it that it imports, unless the problem supplies them."""

    def read(name: str) -> str | Skip | None:
        if module_exists(name.partition("/")[0].removesuffix(".py")) or not (path := reference.parent / name).is_file():
            return None
        with FileReader() as reader:
            return read_program(File(path), reader, None)

    return gathered(reference.name, code, read, CourseModules.of(problem) if problem else CourseModules()).code


def with_reference_in_every_row(dataset: Dataset, code: str, reference: Path | None = None) -> Dataset:
    """For `predict`, where one reference serves all the rows, whatever their problems."""
    has_tests = any(problem.has_tests for problem in dataset.problems.values())
    code = code if has_tests else without_tryouts(code)
    code = _with_modules_beside(code, reference) if reference else code
    return dataset.with_column("reference", [code] * dataset.row_count)


def _from_json_lines(file: File, encoding: str, notes: list[str]) -> Iterator[Problem]:
    unknown: dict[str, None] = {}
    for number, record in json_objects(file, encoding):
        where = f"{file} line {number}"
        if record is None:
            raise InputError(f"{where} is not a JSON object; give one problem on each line, or Moodle question XML.")
        unknown |= dict.fromkeys(key for key in record if squashed(key) not in _PROBLEM_KEYS)
        record = _by_squashed_key(record)
        key, name, group = _texts(record, "id name group", where)
        if not (key := key.strip() or name.strip()):
            raise InputError(f'{where} has no "id"; give each problem the question id that its submissions have.')
        tests = record.get("tests") or []
        if not isinstance(tests, list) or not all(isinstance(test, dict) for test in tests):
            raise InputError(f'{where} has "tests" that are not a list of objects; see docs/data-formats.md.')
        statement, reference, starter, prelude, compare = _texts(
            record, "statement reference starter prelude compare", where
        )
        unknown |= dict.fromkeys(key for test in tests for key in test if squashed(key) not in _TEST_KEYS)
        files, modules = _json_files(record, "files", where), dict(_json_files(record, "modules", where))
        reference = with_modules(reference, "", modules, modules)
        try:
            exercise = Exercise(statement, reference, starter, prelude, (), files, compare.strip(), tuple(modules))
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        problem = Problem(key, exercise, group=group, aliases=(name,) if name else ())
        problem = problem_with(problem, [_json_test(_by_squashed_key(test), where, bool(reference)) for test in tests])
        yield problem if tests else with_doctests(problem)
    if unknown:
        notes.append(f"{file.plain_name} has keys that misstep does not know, and ignored: {listed(list(unknown))}.")


def _json_test(test: dict[str, Any], where: str, has_reference: bool) -> WrittenTest:
    other_keys = test.keys() - _TEST_KEYS
    # Beside "expected", a test may carry keys of its own, such as a name, unless they seem to say how it is run.
    if "expected" in test:
        other_keys = {key for key in other_keys if key in _MISTAKEN_KEYS or similar_names(key, _TEST_KEYS)}
    if unknown := sorted(other_keys):
        raise InputError(f'{where} has a test with "{unknown[0]}"; the keys are {", ".join(_TEST_KEYS)}.')
    example = test.get("example")
    is_example = example is True or (isinstance(example, str) and true_or_false(example) == "true")
    stdin, call, expected = _texts(test, "stdin call expected", where)
    checks_itself = ("assert" in call and "print" not in call) or tests_in_call(call) is not None
    has_expected = test.get("expected") is not None or checks_itself
    files, writes = (_json_files(test, key, where) for key in ("files", "writes"))
    writes = tuple((name, compared_text(text.encode("utf-8", "replace"))) for name, text in writes)
    has_expected = has_expected or bool(writes and not has_reference)
    case = Case(stdin, call, expected, files, _json_args(test, where), writes)
    return WrittenTest(case, is_example, has_expected)


def _json_args(test: dict[str, Any], where: str) -> tuple[str, ...]:
    args = test.get("args") or []
    if not isinstance(args, list) or any(isinstance(one, list | dict | bool | None) for one in args):
        raise InputError(f'{where} has "args" that are not a list of texts; write them as ["marks.csv", "3"].')
    return tuple(map(str, args))


def _json_files(record: dict[str, Any], key: str, where: str) -> Files:
    files = record.get(key) or {}
    if not isinstance(files, dict) or not all(isinstance(text, str) for text in files.values()):
        raise InputError(f'{where} has "{key}" that are not an object of names and texts; see docs/data-formats.md.')
    try:
        return checked_files(files)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _by_squashed_key(record: dict[str, Any]) -> dict[str, Any]:
    return {squashed(key): value for key, value in record.items()}


def _texts(record: dict[str, Any], keys: str, where: str) -> list[str]:
    for key in keys.split():
        if isinstance(record.get(key), list | dict):
            raise InputError(f'{where} has a list or an object as "{key}"; write it as one string.')
    return [text_of(record.get(key)) for key in keys.split()]
