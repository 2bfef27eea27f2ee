"""CodeRunner's questions, from Moodle's question XML. One that cannot be graded as CodeRunner does it says why."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from xml.etree.ElementTree import Comment, Element, ParseError, TreeBuilder

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from misstep.features.program.comparison import Comparison
from misstep.features.program.errors import InputError
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program
from misstep.features.program.submission import Case, Exercise, Files, checked_files
from misstep.pipelines.data import twig
from misstep.pipelines.data.cells import true_or_false
from misstep.pipelines.data.dataset import OTHER_LANGUAGE, Problem
from misstep.pipelines.data.moodle import unwrapped_answer
from misstep.pipelines.data.opening import File
from misstep.pipelines.data.written_tests import CannotFollowError, WrittenTest, checked_points, problem_with, seconds

_PLAIN, _ECHOING = "python3", "python3_w_input"
_OTHER_LANGUAGES = re.compile(r"(c|cpp|java|nodejs|octave|matlab|pascal|php|python2|sql)(_|$)", re.IGNORECASE)
_GRADERS = {"EqualityGrader": Comparison.EXACT, "NearEqualityGrader": Comparison.NEAR, "RegexGrader": Comparison.REGEX}
_PROGRAM_EDITORS = ("", "ace", "none", "scratchpad")
_PRECHECK_BY_SELECTION, _ONLY_IN_PRECHECK = "3", "1"
_DEFAULT_SECONDS = 3.0
_PLAIN_TEMPLATE = "{{ STUDENT_ANSWER }}\n__student_answer__ = '''{{ STUDENT_ANSWER | e('py') }}'''\n{{ TEST.testcode }}"
_ECHO = "def input(prompt='', _read=input):\n    line = _read(prompt)\n    print(line)\n    return line\n"
_ANSWER_LINE = re.compile(rf"^{twig.ANSWER}[ \t]*$", re.MULTILINE)
_ANSWER_AS_TEXT = re.compile(rf"^(\w+) *= *(\"\"\"|'''){twig.QUOTED_ANSWER}\2[ \t]*$", re.MULTILINE)
_SEPARATOR_LINE = re.compile(r"^SEPARATOR *= *(\"[^\"\n]*\"|'[^'\n]*')[ \t]*$", re.MULTILINE)
# The program's file may go on with the test's code, which starts with this line.
_READ_ANSWER = "_answer_ = open('prog.py', encoding='utf-8').read().partition('\\n_answer_ = ')[0]\n"
_UNKNOWN_TEMPLATE = "its template does more than put code before and after the answer"


@dataclass(frozen=True)
class _Question:
    element: Element
    prototype: Element | None
    """The site's own question type that it has, if the file holds that."""

    def own(self, tag: str) -> str:
        return _text(self.element, tag)

    def setting(self, tag: str) -> str:
        """Its own, or else its prototype's."""
        if self.own(tag).strip() or self.prototype is None:
            return self.own(tag).strip()
        return _text(self.prototype, tag).strip()

    @property
    def lineage(self) -> list[Element]:
        return [self.element] if self.prototype is None else [self.prototype, self.element]


def read_bank(file: File) -> Iterator[Problem]:
    numbered = list(_numbered_questions(_root(file)))
    prototypes = {_text(one, "coderunnertype").strip(): one for _, one in numbered if _is_prototype(one)}
    questions = [(number, one) for number, one in numbered if not _is_prototype(one)]
    names = [_text(question, "name").strip() for _, question in questions]
    uses = Counter(names)
    for name, (number, element) in zip(names, questions, strict=True):
        key = name if name and (uses[name] == 1 or not number) else f"{name} #{number}".strip()
        aliases = (number,) if number else ()
        try:
            yield _problem(key, aliases, _Question(element, prototypes.get(_text(element, "coderunnertype").strip())))
        except CannotFollowError as error:
            yield Problem(key, Exercise(_text(element, "questiontext")), aliases=aliases, unjudged=str(error))


def _problem(key: str, aliases: tuple[str, ...], question: _Question) -> Problem:
    _check_kind(question)
    variables = _variables(question)

    def text(element: Element, tag: str) -> str:
        return _expanded(_text(element, tag), variables) if question.own("twigall") == "1" else _text(element, tag)

    own_template = question.setting("template") or question.setting("per_test_template")
    template = own_template or _PLAIN_TEMPLATE
    tests, points, preludes = [], [], set()
    for test in question.element.iterfind("testcases/testcase"):
        if question.own("precheck") == _PRECHECK_BY_SELECTION and test.get("testtype") == _ONLY_IN_PRECHECK:
            continue
        fields = {tag: text(test, tag) for tag in ("testcode", "stdin", "expected", "extra")}
        before, after = _around_answer(_expanded(template, variables | {"TEST": fields, "TESTCASES": [fields]}))
        preludes.add(before)
        is_example = true_or_false(test.get("useasexample", "")) == "true"
        stdin = fields["stdin"] and fields["stdin"].removesuffix("\n") + "\n"  # as CodeRunner ends the last line
        tests.append(WrittenTest(Case(stdin, after, fields["expected"]), is_example))
        points.append(checked_points(test.get("mark", "").strip() or 1, f"test {len(tests)}"))
    if len(preludes) > 1:
        raise CannotFollowError("its template puts other code before the answer for each test")
    prelude, comparison = "".join(preludes), _comparison(question, tests)
    if question.own("coderunnertype").strip() == _ECHOING and not own_template:
        prelude, comparison = ("", Comparison.ECHO) if comparison is Comparison.EXACT else (_ECHO, comparison)
    statement, answer, preload = (text(question.element, tag) for tag in ("questiontext", "answer", "answerpreload"))
    exercise = Exercise(
        statement, unwrapped_answer(answer), unwrapped_answer(preload), prelude, (), _files(question), comparison
    )
    limit = seconds(question.setting("cputimelimitsecs")) or _DEFAULT_SECONDS
    problem = Problem(key, exercise, aliases=aliases, time_limit=limit, reference_must_pass=True)
    all_or_nothing = true_or_false(question.own("allornothing").strip()) == "true"
    problem = replace(problem, points=tuple(points), all_or_nothing=all_or_nothing, stops_at_crash=True)
    if answer != question.own("answer"):
        problem = replace(problem, reference_template=question.own("answer").strip())
    return problem_with(problem, tests)


def _check_kind(question: _Question) -> None:
    kind = question.own("coderunnertype").strip() or _PLAIN
    language = question.setting("language").lower()
    if language not in ("", _PLAIN) or (not language and _OTHER_LANGUAGES.match(kind)):
        raise CannotFollowError(OTHER_LANGUAGE)
    if kind not in (_PLAIN, _ECHOING) and not question.setting("template"):
        raise CannotFollowError(f"the prototype of its question type, {kind}, is not in the file")
    if (editor := question.setting("uiplugin").lower()) not in _PROGRAM_EDITORS:
        raise CannotFollowError(f"its answers come from the {editor} interface, and are not whole programs")
    if question.own("attachments").strip() not in ("", "0"):
        raise CannotFollowError("its answers may have files attached")


def _comparison(question: _Question, tests: list[WrittenTest]) -> Comparison:
    grader = question.setting("grader") or "EqualityGrader"
    if grader not in _GRADERS:
        raise CannotFollowError(f"it is marked by a grader of its own ({grader})")
    if _GRADERS[grader] is Comparison.REGEX:
        import regex

        for number, test in enumerate(tests, 1):
            try:
                regex.compile(test.case.expected.rstrip())
            except (regex.error, RecursionError):
                raise CannotFollowError(f"the pattern of test {number} cannot be read") from None
    return _GRADERS[grader]


def _variables(question: _Question) -> dict[str, Any]:
    """What its templates can name. Parameters that are random or computed are left out, so that any use is refused."""
    about: dict[str, Any] = {"globalextra": question.own("globalextra")}
    variables = {"STUDENT_ANSWER": twig.StudentAnswer(), "IS_PRECHECK": False, "QUESTION": about}
    with suppress(twig.UnsupportedTwigError, ValueError, TypeError, RecursionError):
        parameters = twig.Parameters()
        for element in question.lineage:
            parameters.update(json.loads(twig.expand(_text(element, "templateparams"), {}).strip() or "{}"))
        about["parameters"] = parameters
        if question.own("hoisttemplateparams").strip() == "1":
            return {**parameters, **variables}
    return variables


def _expanded(text: str, variables: Mapping[str, Any]) -> str:
    try:
        return twig.expand(text, variables)
    except twig.UnsupportedTwigError:
        if "parameters" not in variables["QUESTION"]:
            raise CannotFollowError("its parameters are random or computed, so each student's tests differ") from None
        raise CannotFollowError("it uses more of Twig than names, arithmetic, conditions and one loop") from None


def _around_answer(program: str) -> tuple[str, str]:
    """The code that an expanded template has before the student's answer, and after it."""
    parts = _ANSWER_LINE.split(program)
    if len(parts) != 2:
        raise CannotFollowError(_UNKNOWN_TEMPLATE)
    before, after = parts
    if program.count("SEPARATOR") == 1:  # it parts one test's output from the next, and tests are run singly
        after = _SEPARATOR_LINE.sub("", after)
    if as_text := _ANSWER_AS_TEXT.search(after):
        is_used = after.count(as_text[1]) > 1
        after = _READ_ANSWER * is_used + after.replace(as_text[0], f"{as_text[1]} = _answer_" * is_used)
    before, after = (part.lstrip("\n") if part.strip() else "" for part in (before, after))
    if "\0" in before + after or Program(before).failure:
        raise CannotFollowError(_UNKNOWN_TEMPLATE)
    if Program(after).failure:
        raise CannotFollowError("the code of a test does not compile by itself")
    return before, after


def _files(question: _Question) -> Files:
    support = [file for element in question.lineage for file in element.iterfind("testcases/file")]
    try:
        raw = {file.get("name", ""): base64.b64decode(file.text or "") for file in support}
        return checked_files({name: content.decode("utf-8", "surrogateescape") for name, content in raw.items()})
    except ValueError:
        raise CannotFollowError("one of its support files is damaged, or has a name that cannot be used") from None


def _root(file: File) -> Element:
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
        if tag == "question" and element.get("type") == "coderunner":
            yield number, element
        number = ""


def _is_prototype(question: Element) -> bool:
    return _text(question, "prototypetype").strip() not in ("", "0")


def _text(parent: Element, tag: str) -> str:
    text = parent.findtext(f"{tag}/text")
    return with_line_feeds(text if text is not None else parent.findtext(tag) or "")
