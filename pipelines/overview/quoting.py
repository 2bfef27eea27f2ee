"""Students' code, output and names as the page may show them."""

import re
import shlex
from collections.abc import Iterable

from misstep.features.causes.findings import Finding
from misstep.features.causes.inputs_shown import shown_call
from misstep.features.edits.differences import changed_rows
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.submission import Case, Files, comparable_output
from misstep.pipelines.data.dataset import Dataset
from misstep.pipelines.data.places import line_places
from misstep.pipelines.diagnosis.records import CUT_OFF
from misstep.pipelines.overview.anonymity import Anonymiser
from misstep.pipelines.overview.assessments import LONGEST_OUTPUT
from misstep.pipelines.overview.attempts import StudentAttempt
from misstep.pipelines.overview.differences import first_difference
from misstep.pipelines.overview.results import Example, FailingInput, OutputDifference

_WIDEST_LINE = 160
_LONGEST_TEXT = 240


class Quoter:
    def __init__(self, dataset: Dataset, names: bool) -> None:
        self._names = dataset.names
        self._anonymiser = None if names else Anonymiser(dataset)

    def text(self, text: str, most: int = _LONGEST_TEXT) -> str:
        # Hidden before it is cut, or half a name might be left.
        return _cut(self._anonymiser.text(text[: 10 * most]) if self._anonymiser else text, most)

    def input(
        self, test: int | None, case: Case | None, attempt: StudentAttempt, most: int = _LONGEST_TEXT
    ) -> FailingInput | None:
        if test is None and case in (None, Case()):
            return None
        files = tuple((self.text(name), self.text(text.rstrip(), most)) for name, text in _files_read(case, attempt))
        case = case or Case()
        given = "\n".join(filter(None, (shown_call(case.call), case.stdin.rstrip())))
        texts = (given, case.expected.rstrip(), shlex.join(case.args))
        given, expected, arguments = (self.text(text, most) for text in texts)
        return FailingInput(test, given, expected, arguments, files)

    def difference(self, finding: Finding) -> OutputDifference | None:
        """None unless the finding is a wrong output."""
        actual = wrong_output_of(finding)
        if actual is None:
            return None
        if len(actual) == LONGEST_OUTPUT:
            actual += CUT_OFF
        outputs = [comparable_output(text) for text in (finding.case.expected if finding.case else "", actual)]
        return first_difference(*(map(self._anonymiser.text, outputs) if self._anonymiser else outputs))

    def example(self, attempt: StudentAttempt, marked: int | None, most_lines: int) -> Example:
        lines = self._lines(attempt.code)
        kept = [(n, _cut(line, _WIDEST_LINE)) for n, line in enumerate(lines, 1) if line.strip() or n == marked]
        length, cell = len(kept), None
        if places := line_places(attempt.code):
            length = sum(n in places for n, _ in kept)
            cell, marked = places.get(marked or 0, (None, None))
            kept = [(places[n][1], line) for n, line in kept if n in places and cell in (None, places[n][0])]
            cell = self.text(cell) if isinstance(cell, str) else cell  # a file may be named after its student
        position = next((position for position, (n, _) in enumerate(kept) if n == marked), 0)
        start = max(0, min(position - 2 * most_lines // 3, len(kept) - most_lines))
        source = "" if self._anonymiser else ", ".join(dict.fromkeys((self._name(attempt), attempt.id)))
        return Example(tuple(kept[start : start + most_lines]), length, marked, _cut(source, _LONGEST_TEXT), cell)

    def changed_lines(self, attempt: StudentAttempt, fix: str) -> tuple[tuple[str, str], ...]:
        """The lines that a fix removes and adds, each run of them under the line before, without a common margin."""
        old, new = (self._lines(code) for code in (attempt.code, fix))
        signed: list[tuple[str, str]] = []
        for removed, added in changed_rows(attempt.code, fix):
            signed += [(" ", line) for line in old[: removed.start] if line.strip()][-1:]
            signed += [("-", line) for line in old[removed.start : removed.stop]]
            signed += [("+", line) for line in new[added.start : added.stop]]
        margin = min((len(line) - len(line.lstrip()) for _, line in signed if line.strip()), default=0)
        return tuple((sign, _cut(line[margin:], _WIDEST_LINE)) for sign, line in signed)

    def _lines(self, code: str) -> list[str]:
        code = with_line_feeds(code)
        return (self._anonymiser.code(code) if self._anonymiser else code).split("\n")

    def names(self, attempts: Iterable[StudentAttempt]) -> tuple[str, ...]:
        if self._anonymiser:
            return ()
        return tuple(sorted({_cut(self._name(attempt), _LONGEST_TEXT) for attempt in attempts}))

    def _name(self, attempt: StudentAttempt) -> str:
        return self._names.get(attempt.student, attempt.student) if isinstance(attempt.student, str) else attempt.id


def wrong_output_of(finding: Finding | None) -> str | None:
    return finding.actual if finding and not finding.exception and finding.advice.cause != "does-not-end" else None


def _files_read(case: Case | None, attempt: StudentAttempt) -> Files:
    """The test's own files, and those of the exercise's data files that it is meant to read.

    The exercise may hold hidden tests' data too, so it is not enough that the student's program names a file.
    """
    if case is None:
        return ()
    exercise = attempt.exercise
    public = "\n".join((exercise.statement, exercise.starter, case.call, case.stdin, *case.args))

    def is_read(name: str) -> bool:
        named = re.compile(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)").search
        return bool(named(public) or (named(exercise.reference) and named(attempt.code)))

    meant = {name: text for name, text in exercise.files if is_read(name)} | dict(case.files)
    return tuple((name, text) for name, text in meant.items() if not name.endswith((".py", ".ipynb")))


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
