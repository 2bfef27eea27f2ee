"""One program that stands for failures that are alike, with its own line, reason, outputs and fix."""

from collections.abc import Sequence

from misstep.features.edits.differences import changed_rows
from misstep.pipelines.data.places import line_places, with_places
from misstep.pipelines.overview import titles
from misstep.pipelines.overview.attempts import StudentAttempt, ranked, students_of
from misstep.pipelines.overview.fixes import change_of, shown_fix
from misstep.pipelines.overview.quoting import Quoter
from misstep.pipelines.overview.results import Symptom

_MARKED_LINES = 12
UNMARKED_LINES = 25  # the reader has to find the mistake, so needs more of the program
_LONGEST_MESSAGE = 600
_NO_REASON = "fails, but nothing found shows where or why"


def symptom_of(alike: Sequence[StudentAttempt], quoter: Quoter, around_mark: int = _MARKED_LINES) -> Symptom:
    candidates = _most_telling(alike)
    attempt = sorted(candidates, key=lambda one: len(one.code))[(len(candidates) - 1) // 2]  # the shortest are stubs
    fault = attempt.fault
    finding = fault.finding
    line = finding.line if finding else None
    marked = line or _first_line_changed(attempt)
    failing_input = quoter.input(fault.test, fault.finding.case if fault.finding else None, attempt)
    difference = quoter.difference(fault.finding) if fault.finding else None
    # A fix is shown as lines, so the sentence need not advise another change beside it.
    sentence = _NO_REASON if finding is None else finding.message if fault.fix else finding.message_with_change
    message = with_places(sentence, line_places(attempt.code))
    title = quoter.text(titles.cause_title(fault))
    if titles.fails_an_assertion(fault):
        title, difference = f"Fails {titles.test_name(failing_input)}", None  # the message has what the test expected
    elif titles.is_unexplained(fault) and difference:
        title, message = titles.wrong_answer_title(difference), ""
    return Symptom(
        title=title,
        error=quoter.text(titles.error_name(fault)),
        message=quoter.text(message, _LONGEST_MESSAGE),
        located=bool(line),
        input=failing_input,
        difference=difference,
        students=students_of(alike),
        example=quoter.example(attempt, marked, around_mark if marked else UNMARKED_LINES),
        fix=shown_fix(attempt, students_of(candidates), quoter),
    )


def _most_telling(alike: Sequence[StudentAttempt]) -> list[StudentAttempt]:
    """Those with the commonest fix if any has one, and else those with a line and the commonest message."""
    for borrowed in (False, True):  # a fix of the program's own is the smaller
        if mended := [one for one in alike if one.fault.fix and one.fault.fix.borrowed is borrowed]:
            return ranked(mended, change_of)[0]
    located = [attempt for attempt in alike if (finding := attempt.fault.finding) and finding.line]
    return ranked(located or alike, lambda attempt: attempt.fault.finding and attempt.fault.finding.message)[0]


def _first_line_changed(attempt: StudentAttempt) -> int | None:
    """For a line that the fix adds, the one above it."""
    if fix := attempt.fault.fix:
        for removed, _ in changed_rows(attempt.code, fix.source):
            return removed.start + 1 if removed.stop > removed.start else max(removed.start, 1)
    return None
