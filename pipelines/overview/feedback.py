"""What each student's own page shows. No field here can hold a hidden test, a fix, the reference or a classmate."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import parse
from misstep.features.program.submission import Exercise
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.data.places import line_places, with_places
from misstep.pipelines.data.programs import is_program_name
from misstep.pipelines.overview.assessments import Fault
from misstep.pipelines.overview.attempts import StudentAttempt, by_problem, grouped_by, problem_name
from misstep.pipelines.overview.course import AssessedCourse
from misstep.pipelines.overview.feedback_results import CodeLine, ExerciseFeedback, ProgramFeedback, StudentFeedback
from misstep.pipelines.overview.name_words import without_accents
from misstep.pipelines.overview.quoting import Quoter
from misstep.pipelines.overview.results import Basis, FailingInput
from misstep.pipelines.overview.shown_tests import files_of_example, source_of_example
from misstep.pipelines.overview.statements import statement_html
from misstep.pipelines.overview.titles import discreet_error_name, error_name

_EARLIER_SHOWN = 3
_LONGEST_INPUT = 3000
_LONGEST_FILE_STEM_BYTES = 120
_WRONG_ON_AN_UNSEEN_INPUT = "gives a wrong answer: check it against the task on inputs of your own, unusual ones too"


def feedback_of(course: AssessedCourse) -> list[StudentFeedback]:
    """One for each student, and one for each row that names no student."""
    dataset = course.dataset
    quoter = Quoter(dataset, names=True)
    exercises: defaultdict[str | int, list[ExerciseFeedback]] = defaultdict(list)
    for (key, statement), attempts in by_problem(dataset, course.assessments).items():
        problem = dataset.problems.get(key) or Problem(key, Exercise(statement))
        name = problem_name(dataset, key, statement)
        for student, history in grouped_by(attempts, lambda attempt: attempt.student).items():
            if name:
                exercises[student].append(_exercise(name, history, problem, quoter))
            else:  # nothing says that these programs answer one exercise, so none stands for the others
                exercises[student] += [_exercise(_program_name(one.id), [one], problem, quoter) for one in history]
    people = people_of(dataset)
    students = [people.get(student, str(student)) for student in exercises]
    return [
        StudentFeedback(
            key, student, file_name, tuple(sorted(own, key=lambda one: (not one.latest.error, not one.latest.gap)))
        )
        for student, file_name, (key, own) in zip(students, file_names(students), exercises.items(), strict=True)
    ]


def file_names(students: Sequence[str]) -> list[str]:
    """Names that any system accepts, and that differ even where case and accents are ignored."""
    names, taken = [], set()
    for student in students:
        words = re.findall(r"\w+", unicodedata.normalize("NFKC", student).replace("_", " "))
        # The last words of a long path are those that tell it from its neighbours.
        stem = "-".join(words).encode()[-_LONGEST_FILE_STEM_BYTES:].decode(errors="ignore") or "student"
        name, copy = stem, 1
        while (folded := without_accents(name.upper())) in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(folded)
        names.append(os.fsdecode(f"feedback-{name}.html".encode()))  # in UTF-8, as a locale may lack these letters
    return names


def people_of(dataset: Dataset) -> dict[str | int, str]:
    """What to call each student, with the id that tells namesakes apart. A row without one goes by its own id."""
    people: dict[str | int, str] = {
        row: name if is_program_name(name) else f"submission {name}" for row, name in enumerate(dataset.column("id"))
    }
    for (pseudonym, name), identity in zip(dataset.names.items(), dataset.identities, strict=True):
        called = identity if name in identity else f"{name} ({identity})"
        people[pseudonym] = f"student {called}" if called.isdigit() else called
    return people


def _program_name(row_id: str) -> str:
    return PurePath(row_id).name if is_program_name(row_id) else f"Submission {row_id}"


def _exercise(name: str, history: Sequence[StudentAttempt], problem: Problem, quoter: Quoter) -> ExerciseFeedback:
    newest_first = sorted(history, key=lambda attempt: -attempt.order)
    latest, *earlier = (_program(attempt, problem, quoter) for attempt in newest_first[: 1 + _EARLIER_SHOWN])
    # Their own statement, since a question may be set with other values for each student.
    statement = statement_html(newest_first[0].exercise.statement)
    return ExerciseFeedback(quoter.text(name), statement, latest, tuple(earlier), len(history))


def _program(attempt: StudentAttempt, problem: Problem, quoter: Quoter) -> ProgramFeedback:
    assessment, places = attempt.assessment, line_places(attempt.code)
    texts = dict(enumerate(with_line_feeds(attempt.code).rstrip().split("\n"), 1))
    if places:
        lines = {n: CodeLine(cell, number, texts[n]) for n, (cell, number) in places.items() if n in texts}
    else:
        lines = {n: CodeLine(None, n, text) for n, text in texts.items()}
    shown = ProgramFeedback(
        time=attempt.time[:16].replace("T", " "),
        lines=tuple(lines.values()) if attempt.code.strip() else (),
        guessed=assessment.basis is Basis.PREDICTED,
        reason_guessed=False,
        gap=assessment.gap.partition(": ")[0],  # what follows may quote a run on a hidden test
    )
    if (fault := assessment.fault) is None:
        return shown
    # A notebook's other questions are explained in the same way, beside the one listing.
    others = tuple(_explained(shown, other, attempt, lines, problem, quoter) for other in assessment.other_questions)
    return replace(_explained(shown, fault, attempt, lines, problem, quoter), other_questions=others)


def _test_name(fault: Fault) -> str:
    """Of a failure in a teacher's files, whose case has the test's name, and below it the statement that failed."""
    return fault.finding.case.call.partition("\n")[0] if fault.finding and fault.finding.case else ""


def _explained(
    shown: ProgramFeedback,
    fault: Fault,
    attempt: StudentAttempt,
    lines: Mapping[int, CodeLine],
    problem: Problem,
    quoter: Quoter,
) -> ProgramFeedback:
    places = line_places(attempt.code)
    predicted = fault.basis is Basis.PREDICTED
    guessed = predicted and not attempt.has_recorded_label
    error = error_name(fault) if _is_on_an_example(fault, problem) else discreet_error_name(fault, attempt.code)
    shown = replace(shown, error=quoter.text(error), strict=fault.strict, guessed=guessed, reason_guessed=predicted)
    if (finding := fault.finding) is None:
        return shown
    is_notebook = bool(problem.unit_tests and problem.unit_tests.cells)
    shown = replace(shown, marked=lines.get(finding.line or 0), test=_test_name(fault) if is_notebook else "")
    failure = parse(attempt.code).failure
    if failure and failure.exception == finding.exception:
        return replace(shown, reason=with_places(finding.message, places))
    if is_notebook and finding.case and _is_on_an_example(fault, problem):
        # The test's own statement says what is expected, and the value that it checked is no output.
        statement = finding.case.call.partition("\n")[2] + (f"\n# It got {finding.actual}" if finding.actual else "")
        example = FailingInput(None, quoter.text(statement, _LONGEST_INPUT), "", "", ())
        return replace(shown, reason=quoter.text(with_places(finding.message, places), 600), example=example)
    if finding.case and (source := source_of_example(finding.case, problem, attempt.code)):
        files = files_of_example(source, problem)
        shown_files = tuple((name, quoter.text(text.rstrip(), _LONGEST_INPUT)) for name, text in files)
        example = FailingInput(None, quoter.text(source, _LONGEST_INPUT), "", "", shown_files)
        return replace(shown, reason=quoter.text(with_places(finding.message, places), 600), example=example)
    if _is_on_an_example(fault, problem):
        return replace(
            shown,
            reason=quoter.text(with_places(finding.message, places), 600),
            example=quoter.input(None, finding.case, attempt, _LONGEST_INPUT),
            difference=quoter.difference(finding),
        )
    exercise = problem.exercise
    known = (attempt.code, exercise.statement, exercise.starter, *(example.call for example in exercise.examples))
    finding = finding.without_values("\n".join(known))
    reason = _WRONG_ON_AN_UNSEEN_INPUT if finding.cause == "wrong-value" else finding.message
    return replace(shown, reason=reason, on_unseen_input=bool(fault.test or finding.case))


def _is_on_an_example(fault: Fault, problem: Problem) -> bool:
    """A test is hidden unless it is known to be an example. So is a made-up input, which may reveal the reference."""
    if problem.unit_tests and problem.unit_tests.cells:  # the name of a hidden part has a remark after it
        return any(cell.shown_lines and cell.name == _test_name(fault) for cell in problem.unit_tests.cells)
    examples = problem.exercise.examples
    if fault.test:  # two tests may differ only in what they expect
        examples = tuple(test for test in problem.tests[fault.test - 1 : fault.test] if test in examples)
    case = fault.finding.case if fault.finding else None
    return case is not None and any(replace(case, expected=example.expected) == example for example in examples)
