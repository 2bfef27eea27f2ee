"""A checked fix as the page shows it, and what makes two fixes the same change."""

import re
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher

from misstep.features.edits.differences import changed_rows
from misstep.features.program.program import parse
from misstep.pipelines.overview.attempts import StudentAttempt
from misstep.pipelines.overview.quoting import Quoter
from misstep.pipelines.overview.results import SharedFix

_PIECE = re.compile(r"\w+|[-+*/<>=!]+|\S")
_ANY_VARIABLE = "<variable>"


def change_of(attempt: StudentAttempt) -> Hashable:
    """Equal for programs whose fixes make the same change. None without a fix."""
    return tuple(_changes(attempt.code, fix.source)) if (fix := attempt.fault.fix) else None


def shown_fix(attempt: StudentAttempt, students: int, quoter: Quoter) -> SharedFix | None:
    """`students` is how many the same change helps."""
    fix = attempt.fault.fix
    return SharedFix(students, quoter.changed_lines(attempt, fix.source), fix.borrowed) if fix else None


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
