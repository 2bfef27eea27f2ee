"""CodeRunner's "Download quiz attempts", from one row for each step variable to one row for each submission."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from misstep.features.program.errors import InputError
from misstep.pipelines.data import limits
from misstep.pipelines.data.cells import standard_spelling
from misstep.pipelines.data.columns import squashed
from misstep.pipelines.data.options import ReadOptions
from misstep.pipelines.data.outcomes import read_outcome
from misstep.pipelines.data.spool import spool
from misstep.pipelines.data.tables import Row, Skip, Table

_HEADER = [
    "attemptstepid",
    "student",
    "fullname",
    "moodleQuestionId",
    "problem",  # the question's name, which stays the same when an edit changes its id
    "question",
    "time",
    "studentAnswer",
    "testOutcome",
]
_NEEDED = ("attemptstepid", "value")
_GRADING = ("_testoutcome", "-submit", "-finish", "-_rawfraction")
_VARIABLES = ("answer", "-precheck", *_GRADING)
_ESCAPED = re.compile(r"\A'(?=\s*[=+\-@])")

Step = dict[str, str]


def is_attempts_export(table: Table) -> bool:
    return table.has("qasdname")


def unwrapped_answer(answer: str) -> str:
    """The program in an answer that CodeRunner's Scratchpad wrapped in JSON; any other answer as it is."""
    if answer.startswith("{") and '"answer_code"' in answer:
        with suppress(ValueError, RecursionError):
            match json.loads(answer):
                case {"answer_code": [str(program)]}:
                    return program
    return answer


def refuse_responses_report(table: Table, options: ReadOptions) -> None:
    is_report = any(re.fullmatch(r"response\d+", squashed(cell)) for cell in table.header)
    if is_report and "code" not in options.columns:
        raise InputError(
            f'{table.origin} is Moodle\'s "Responses" report, which has no test outcomes and can lose line breaks; '
            'use CodeRunner\'s "Download quiz attempts" instead (see docs/data-formats.md).'
        )


def submissions(table: Table, options: ReadOptions) -> Table:
    for header in _NEEDED:
        if not table.has(header):
            raise InputError(f"{table.origin} is a CodeRunner export without its {header} column; export it again.")
    return replace(table, header=_HEADER, rows=_rows(table, options.prechecks), columns={})


def _rows(table: Table, prechecks: bool) -> Iterator[Row]:
    judged_questions: set[str] = set()
    escapes_formulas = True  # until a bare "-submit" shows that this Moodle does not
    with spool(table.origin) as attempts:
        for record in table.records():
            if isinstance(record, Skip):
                yield record
                continue
            name = record["qasdname"].strip().lower()
            escapes_formulas &= not name.startswith("-")
            if (name := name.removeprefix("'")) in _VARIABLES:
                about = _about(record)
                if name == "_testoutcome":
                    judged_questions.add(_question(about))
                attempt = record.get("quizattemptid") or standard_spelling(about["student"])
                attempts.add(attempt, about | {name: record["value"]})
        for variables in attempts.groups():
            steps = _steps(variables, escapes_formulas)
            yield from _attempt_rows(steps, judged_questions, prechecks)


def _about(record: dict[str, str]) -> Step:
    def first(*headers: str) -> str:
        return next(filter(None, (record.get(header, "").strip() for header in headers)), "")

    name = f"{first('firstname')} {first('lastname')}".strip()
    return {
        "attemptstepid": first("attemptstepid"),
        "student": first("email", "hashedemail", "username") or name,
        "fullname": name,
        "slot": first("slot"),
        "moodleQuestionId": first("questionid"),
        "problem": first("qname"),
        "question": record.get("questionsummary", ""),
        # "datetime" is in the site's language, so it serves only if a spreadsheet has rounded the timestamp.
        "time": first("timestamp") if first("timestamp").isdigit() else first("datetime", "timestamp"),
    }


def _question(step: Step) -> str:
    return step["moodleQuestionId"] or step["problem"]


def _steps(variables: list[Step], escapes_formulas: bool) -> list[Step]:
    """One quiz attempt's steps, in the order in which they were taken."""
    steps: dict[str, Step] = defaultdict(dict)
    for variable in variables:
        if escapes_formulas:
            variable = {name: _ESCAPED.sub("", value) for name, value in variable.items()}
        steps[variable["attemptstepid"]] |= variable
    return [steps[key] for key in sorted(steps, key=lambda key: (len(key), key))]


def _attempt_rows(steps: list[Step], judged_questions: set[str], prechecks: bool) -> Iterator[Row]:
    answers: dict[tuple[str, str], str] = {}
    submitted: dict[tuple[str, str], str] = {}
    for step in steps:
        place = (step["slot"], _question(step))
        if "answer" in step:
            answers[place] = step["answer"]
        if place not in answers:  # the quiz was finished with this question unanswered
            continue
        if judged_questions and _question(step) not in judged_questions:
            yield Skip("CodeRunner never ran this question")
            continue
        raw = step.get("_testoutcome", "")
        if len(raw) > limits.CELL_CHARACTERS:
            yield Skip(limits.LONG_CELL, step["attemptstepid"])
            continue
        outcome = read_outcome(raw)
        is_precheck = "-precheck" in step or outcome.precheck
        if is_precheck != prechecks:
            yield Skip("a precheck" if is_precheck else "not a precheck")
        elif not (is_precheck or step.keys() & _GRADING):
            yield Skip("a saved draft")
        elif not (is_precheck or "-submit" in step) and submitted.get(place) == answers[place]:
            yield Skip("graded again when the quiz was finished")
        else:
            if not outcome.platform_failed:
                submitted[place] = answers[place]
            yield [*(step[name] for name in _HEADER[:-2]), answers[place], raw]
