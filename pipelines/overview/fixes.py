"""The checked fixes within one group of mistakes, with those that make the same change counted together."""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from misstep.features.program.program import parse
from misstep.features.repair.edits.differences import changed_rows
from misstep.pipelines.overview.attempts import StudentAttempt, grouped_by, students_of
from misstep.pipelines.overview.quoting import Quoter
from misstep.pipelines.overview.results import SharedFix

_FIXES_SHOWN = 3
_PIECE = re.compile(r"\w+|[-+*/<>=!]+|\S")
_ANY_VARIABLE = "<variable>"


def shared_fixes(group: Sequence[StudentAttempt], quoter: Quoter) -> tuple[SharedFix, ...]:
    """Those that mend the most students' programs come first."""
    fixes = {attempt.row: fix for attempt in group if (fix := attempt.fault.fix)}
    mended = [attempt for attempt in group if attempt.row in fixes]
    by_change = grouped_by(mended, lambda attempt: tuple(_changes(attempt.code, fixes[attempt.row].source)))
    shared = []
    for alike in sorted(by_change.values(), key=students_of, reverse=True)[:_FIXES_SHOWN]:
        fix = fixes[alike[0].row]
        mistake = fix.finding.cause.replace("-", " ") if fix.finding.line else ""
        shared.append(SharedFix(students_of(alike), mistake, quoter.changed_lines(alike[0], fix.source)))
    return tuple(shared)


def _changes(code: str, fix: str) -> Iterator[Hashable]:
    """What a fix takes out and puts in, whatever the variables are called and however the lines are spaced."""
    before, after = parse(code), parse(fix)
    variables = after.index.bound_names
    for old_rows, new_rows in changed_rows(code, fix):
        old_text = "\n".join(before.lines[old_rows.start : old_rows.stop])
        new_text = "\n".join(after.lines[new_rows.start : new_rows.stop])
        old, new = _PIECE.findall(old_text), _PIECE.findall(new_text)
        if old == new:
            yield "indented more" if len(new_text) > len(old_text) else "indented less"
        unnamed = [[_ANY_VARIABLE if piece in variables else piece for piece in pieces] for pieces in (old, new)]
        for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
            if kind != "equal":
                yield tuple(unnamed[0][old_start:old_end]), tuple(unnamed[1][new_start:new_end])
