"""Puts the difference between a program and its edit into words, with the new code in backticks."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

from misstep.features.edits.differences import changed_rows
from misstep.features.edits.statement import STRING_OR_COMMENT, margin_of
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program
from misstep.features.program.several_files import files_in

_LONGEST_WHOLE_LINE = 64  # characters; of a longer one, only the part that changes is quoted
_MOST_PIECES_AROUND = 6
_MOST_STEPS = 4
_PIECE = re.compile(r"""\s*(?:"[^"]{0,40}"|'[^']{0,40}'|[\w.]+|[-+*/<>=!]+|\S)""")


class _Step(NamedTuple):
    """`wording` has a NUL, which no code holds, for the lines. `change` is equal for steps that do the same."""

    lines: tuple[int, ...]
    wording: str
    change: object = None


def instruction(before: str, after: str, subject: int) -> str:
    """`subject` is the line that the sentence is already about.

    >>> instruction("n = 3\\nprint(n + 1)", "n = 3\\nprint(n - 1)", 2)
    'write `print(n - 1)`'
    >>> instruction("for x in a:\\n    t = 0\\n    t += x", "t = 0\\nfor x in a:\\n    t += x", 2)
    'move it above line 1'
    """
    old, new = (with_line_feeds(source).split("\n") for source in (before, after))
    rows = changed_rows(before, after)
    steps = _moved(old, new, subject) or [step for pair in rows for step in _steps(old, new, *pair)]
    alike: dict[object, list[_Step]] = {}
    for step in sorted(steps, key=lambda step: subject not in step.lines):
        alike.setdefault(step.change or step, []).append(step)
    said = [_said(group, subject) for group in alike.values()]
    return ", and ".join(said[:_MOST_STEPS]) + (", among other changes" if said[_MOST_STEPS:] else "")


def _said(group: Sequence[_Step], subject: int) -> str:
    first, lines = group[0], [line for step in group for line in step.lines]
    if not first.wording.startswith("write"):
        if first.wording.startswith("indent") and len(lines) > 2:  # a block may have blank lines in it
            lines = list(range(min(lines), max(lines) + 1))
        return first.wording.replace("\0", "it" if lines == [subject] else _lines(lines))
    said = first.wording if lines[0] == subject else f"{first.wording} on line {lines[0]}"
    return f"{said}, and likewise on {_lines(lines[1:])}" if lines[1:] else said


def _lines(numbers: Sequence[int]) -> str:
    """Each is called a line by itself, so that a notebook's cells can be put in."""
    first, *others = numbers = sorted(numbers)
    if len(numbers) > 2 and numbers[-1] - first == len(others):
        return f"line {first} to line {numbers[-1]}"
    return " and ".join(f"line {number}" for number in numbers)


def _moved(old: list[str], new: list[str], subject: int) -> list[_Step]:
    """The one step, if the subject has only changed its place among the other lines."""
    old_code, new_code = ([(n, line) for n, line in enumerate(lines, 1) if line.strip()] for lines in (old, new))
    rest = [(number, line) for number, line in old_code if number != subject]
    if len(new_code) != len(old_code) or len(rest) == len(old_code):
        return []
    for place, (_, line) in enumerate(new_code):
        others = [text for _, text in new_code[:place] + new_code[place + 1 :]]
        if line.strip() == old[subject - 1].strip() and others == [text for _, text in rest]:
            if place < len(rest) and rest[place][0] < subject:
                return [_Step((subject,), f"move \0 above line {rest[place][0]}")]
            if place and rest[place - 1][0] > subject:
                number, above = rest[place - 1]
                return [_Step((subject,), f"move \0 below line {number}{_depth(line, above)}")]
    return []


def _steps(old: list[str], new: list[str], removed: range, added: range) -> list[_Step]:
    gone, come = [row for row in removed if _code(old[row])], [new[row] for row in added if _code(new[row])]
    if len(gone) == len(come):
        return [_rewritten(row + 1, old[row], line) for row, line in zip(gone, come, strict=True)]
    if not come:
        return [_Step(tuple(row + 1 for row in gone), "remove \0", "remove")]
    quoted = _block(come)
    if len(gone) == 1 and _code(old[gone[0]]) == _code(come[-1]) and _code(come[-2]).endswith(":"):
        return [_Step((gone[0] + 1,), f"put \0 under {_block(come[:-1])}")]
    if gone:
        return [_Step(tuple(row + 1 for row in gone), f"replace \0 with {quoted}")]
    *earlier, file = files_in("\n".join([*old[: removed.start], ""]))
    above = next((row for row in reversed(range(file.offset, removed.start)) if _code(old[row])), None)
    if above is None:
        return [_Step((file.offset + 1,), f"add {quoted} at the top" + (f" of {file.name}" if earlier else ""))]
    return [_Step((above + 1,), f"add {quoted} below \0{_depth(come[0], old[above])}")]


def _depth(line: str, above: str) -> str:
    if margin_of(line) >= margin_of(above):
        return ""
    return ", indented less" if margin_of(line) else ", not indented"


def _block(lines: Sequence[str]) -> str:
    """A header and its one statement are quoted as one line."""
    text = f"`{_code(lines[0])}"
    for above, line in pairwise(lines):
        text += f" {_code(line)}" if _code(above).endswith(":") else f"` then `{_code(line)}"
    return f"{text}`"


def _rewritten(number: int, old_line: str, new_line: str) -> _Step:
    old, new = _code(old_line), _code(new_line)
    shift = margin_of(new_line.expandtabs()) - margin_of(old_line.expandtabs())
    direction = "more" if shift > 0 else "less"
    if old == new:
        return _Step((number,), f"indent \0 {direction}", direction)
    if new == "pass":
        return _Step((number,), "replace \0 with `pass`", new)
    was, now = _PIECE.findall(old), _PIECE.findall(new)
    start = Prefix.similarity(was, now)
    end = Postfix.similarity(was[start:], now[start:])

    def part(pieces: list[str], around: int) -> str:
        return "".join(pieces[max(start - around, 0) : len(pieces) - max(end - around, 0)]).strip()

    wording = f"write `{new}`"
    for around in range(_MOST_PIECES_AROUND if len(new) > _LONGEST_WHOLE_LINE else 0):
        gone, come = part(was, around), part(now, around)
        is_unique = len(re.findall(rf"(?<![\w.]){re.escape(gone)}(?!\w)", old)) == 1
        if is_unique and _stands_alone(gone) and _stands_alone(come):
            wording = f"write `{come}` for `{gone}`"
            break
    return _Step((number,), f"{wording}, indented {direction}" if shift else wording, (part(was, 0), part(now, 0)))


def _stands_alone(code: str) -> bool:
    """Whether a part of a line can be read by itself: it is an expression, or one operator."""
    return bool(re.fullmatch(r"[-+*/%<>=!]+|and|or|in", code) or (code and Program(code).tree))


def _code(line: str) -> str:
    """Without its margin and its comment."""
    return STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], line).strip()
