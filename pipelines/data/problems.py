"""Exercises, from problems.jsonl or Moodle's question XML."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Comment, Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from misstep.features.core.errors import InputError
from misstep.features.core.submission import Case, Exercise, Files, checked_files
from misstep.pipelines.data.cells import text_of, true_or_false
from misstep.pipelines.data.columns import squashed
from misstep.pipelines.data.dataset import Problem
from misstep.pipelines.data.opening import File, existing
from misstep.pipelines.data.tables import json_objects


def read_problems(path: str | Path | File, notes: list[str] | None = None) -> dict[str, Problem]:
    """The problems in a file, by id. What the user should know about the file is added to `notes`."""
    file = path if isinstance(path, File) else File(existing(Path(path)))
    is_xml = file.start(200).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
    encoding = "utf-8" if is_xml else file.encoding(None)  # XML declares its own, which its parser follows
    if notes is not None and not encoding.startswith("utf"):
        notes.append(f"{file.plain_name} is not UTF-8 and was read as {encoding}; if that is wrong, save it as UTF-8.")
    problems: dict[str, Problem] = {}
    for problem in _from_xml(file) if is_xml else _from_json_lines(file, encoding):
        if problems.setdefault(problem.id, problem) != problem:
            raise InputError(f"{file} has two different problems called {problem.id!r}; rename or remove one.")
    if not problems:
        raise InputError(f"{file} holds no problems; give a problems.jsonl, or Moodle XML with CodeRunner questions.")
    return problems


def _problem(key: str, exercise: Exercise, tests: list[tuple[Case, bool]], group: str, alias: str) -> Problem:
    exercise = replace(exercise, examples=tuple(case for case, example in tests if example))
    return Problem(key, exercise, tuple(case for case, _ in tests), group, (alias,) if alias else ())


def _from_json_lines(file: File, encoding: str) -> Iterator[Problem]:
    for number, record in json_objects(file, encoding):
        where = f"{file} line {number}"
        if record is None:
            raise InputError(f"{where} is not a JSON object; give one problem on each line, or Moodle question XML.")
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
        files = _json_files(record, where)
        try:
            exercise = Exercise(statement, reference, starter, prelude, files=files, compare=compare.strip())
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        yield _problem(key, exercise, [_json_test(_by_squashed_key(test), where) for test in tests], group, name)


def _json_test(test: dict[str, Any], where: str) -> tuple[Case, bool]:
    other_keys = test.keys() - {"stdin", "call", "expected", "example", "files"}
    # Beside "expected", a test may carry keys of its own, such as a name.
    if "expected" in test:
        other_keys &= {"input", "output", "stdout", "testcode"}
    if unknown := sorted(other_keys):
        keys = "stdin, call, expected, example and files"
        raise InputError(f'{where} has a test with "{unknown[0]}"; the keys are {keys}.')
    example = test.get("example")
    is_example = example is True or (isinstance(example, str) and true_or_false(example) == "true")
    stdin, call, expected = _texts(test, "stdin call expected", where)
    return Case(stdin, call, expected, _json_files(test, where)), is_example


def _json_files(record: dict[str, Any], where: str) -> Files:
    files = record.get("files") or {}
    if not isinstance(files, dict) or not all(isinstance(text, str) for text in files.values()):
        raise InputError(f'{where} has "files" that are not an object of names and texts; see docs/data-formats.md.')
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


def _from_xml(file: File) -> Iterator[Problem]:
    questions = list(_numbered_questions(_xml_root(file)))
    names = [_xml_text(question, "name").strip() for _, question in questions]
    uses = Counter(names)
    for name, (number, question) in zip(names, questions, strict=True):
        tests = [
            (
                Case(_xml_text(test, "stdin"), _xml_text(test, "testcode"), _xml_text(test, "expected")),
                true_or_false(test.get("useasexample", "")) == "true",
            )
            for test in question.iterfind("testcases/testcase")
        ]
        statement, answer, preload = (_xml_text(question, tag) for tag in ("questiontext", "answer", "answerpreload"))
        key = name if name and (uses[name] == 1 or not number) else f"{name} #{number}".strip()
        yield _problem(key, Exercise(statement, answer, preload), tests, "", number)


def _xml_root(file: File) -> Element:
    parser = XMLParser(target=TreeBuilder(insert_comments=True))
    try:
        for chunk in file.chunks():
            parser.feed(chunk)
        root: Element = parser.close()
    except DefusedXmlException:
        raise InputError(f"{file} declares XML entities, which are not read; export it from Moodle again.") from None
    except InputError:
        raise
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{file} is not well-formed XML ({error}); export it from Moodle again.") from None
    return root


def _numbered_questions(root: Element) -> Iterator[tuple[str, Element]]:
    """CodeRunner questions with their ids, which Moodle writes only in a comment above each."""
    number = ""
    for element in root:
        tag: object = element.tag
        if tag is Comment:
            word, _, rest = (element.text or "").partition(":")
            number = rest.strip() if word.strip() == "question" else number
            continue
        is_prototype = _xml_text(element, "prototypetype").strip() not in ("", "0")
        if tag == "question" and element.get("type") == "coderunner" and not is_prototype:
            yield number, element
        number = ""


def _xml_text(parent: Element, tag: str) -> str:
    text = parent.findtext(f"{tag}/text")
    return text if text is not None else parent.findtext(tag) or ""
