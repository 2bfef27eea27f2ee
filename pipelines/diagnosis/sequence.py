"""Finds the errors behind a program's first: repairs it or steps past it, classifies the result, and repeats."""

import warnings
from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from misstep.features.core.findings import Finding
from misstep.features.core.program import Program, parse
from misstep.features.edits import runtime_repairs, stepping, syntax_repairs
from misstep.features.edits.edit import Edit, apply
from misstep.features.edits.site import FailureSite
from misstep.pipelines.diagnosis.classification import Classification, classify
from misstep.pipelines.inference.predictor import Predictor
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR, Evidence, class_of_exception

_MOST_REPAIRS = 4
_CHOICES_WHEN_RUN = 6  # only a run can tell which of several repairs was meant
_LONGEST_REPAIRED = 5_000  # characters; every edit that is tried compiles the whole program
_LIKELY = 0.6


class _Outcome(NamedTuple):
    """An edit, and how the program is classified after it."""

    edit: Edit
    after: Classification


_RepairLoop = Generator[list[str], list[Classification], None]
"""Yields edited programs, and is sent their classified."""


def error_sequences(model: Predictor, classified: Sequence[Classification]) -> list[tuple[str, ...]]:
    """Each program's errors in PyMETA's classes, in the order in which they would be met.

    All the programs advance together, since a model is much faster on a batch.
    """
    errors = [[] if first.label == NO_ERROR else [first.label] for first in classified]
    most_choices = _CHOICES_WHEN_RUN if model.evidence == Evidence.DRY_RUN else 1
    loops = {
        row: _repair_loop(first, errors[row], most_choices)
        for row, first in enumerate(classified)
        if _may_hide_more_errors(first)
    }
    waiting = {row: _advance(loop, None) for row, loop in loops.items()}
    while waiting := {row: codes for row, codes in waiting.items() if codes}:
        edited = [replace(classified[row].submission, code=code) for row, codes in waiting.items() for code in codes]
        answers = iter(classify(model, edited))
        waiting = {row: _advance(loops[row], list(islice(answers, len(codes)))) for row, codes in waiting.items()}
    return [tuple(dict.fromkeys(found)) for found in errors]


def _advance(loop: _RepairLoop, answers: list[Classification] | None) -> list[str]:
    """The programs that the loop wants classified next; none once it has finished."""
    try:
        return next(loop) if answers is None else loop.send(answers)
    except StopIteration:
        return []
    except Exception as error:  # no program may stop a batch
        warnings.warn(f"A program's further errors were not looked for: {error!r:.200}", stacklevel=1)
        return []


def _may_hide_more_errors(first: Classification) -> bool:
    return (
        first.label not in (NO_ERROR, LOGIC_ERROR)
        and first.finding is not None
        and len(first.submission.code) <= _LONGEST_REPAIRED
    )


def _repair_loop(current: Classification, errors: list[str], most_choices: int) -> _RepairLoop:
    """Appends to `errors`. After an edit that guesses, wrong output proves nothing about the student's logic."""
    guessed = wrong_output = False
    affected_names: set[str] = set()
    for _ in range(_MOST_REPAIRS):
        wrong_output |= not guessed and _shows_wrong_output(current)
        program = current.submission.program
        if program.failure:
            mended = syntax_repairs.mend(program, min(most_choices, syntax_repairs.MOST_CHOICES))
            errors += map(class_of_exception, mended.exceptions)
            if not mended.edits:
                return
            if mended.edits[0].guesses:
                affected_names = _names_on_changed_lines(program, mended.edits[0])
            outcomes = yield from _classify_edits(program, mended.edits)
            edit, after = max(outcomes, key=_rank)
        else:
            (edit, after), names = yield from _past_exception(current, most_choices)
            affected_names |= names
        guessed |= edit.guesses
        if after.label == NO_ERROR:
            return
        if after.label == LOGIC_ERROR:
            wrong_output |= not guessed and (after.finding is not None or after.probabilities.max() >= _LIKELY)
            break
        if after.finding is None:
            break
        if guessed and not _was_found_before(after, current) and _may_be_caused_by_edits(after, affected_names):
            break
        errors.append(after.label)
        current = after
    if wrong_output:
        errors.append(LOGIC_ERROR)


def _past_exception(
    current: Classification, most_choices: int
) -> Generator[list[str], list[Classification], tuple[_Outcome, set[str]]]:
    """The best repair that removes the exception, or else a step past it with the names that this affects."""
    finding, program = current.finding, current.submission.program
    assert finding is not None
    site = FailureSite(current.submission, finding.line or 0)
    edits = list(islice(runtime_repairs.repairs(site, finding.exception), most_choices))
    outcomes = yield from _classify_edits(program, edits)
    repaired = [outcome for outcome in outcomes if not _still_fails_there(outcome.after, current)]
    if repaired:
        return max(repaired, key=_rank), set()
    [stepped] = yield from _classify_edits(program, [stepping.step_past(site)])
    return stepped, stepping.names_affected(site)


def _classify_edits(program: Program, edits: list[Edit]) -> Generator[list[str], list[Classification], list[_Outcome]]:
    if not edits:
        return []
    answers = yield [apply(program.source, [edit]) for edit in edits]
    return list(map(_Outcome, edits, answers))


def _rank(outcome: _Outcome) -> tuple[bool, bool, float]:
    """The likeliest repair is the one that leaves least wrong. A guess wins only by leaving nothing wrong."""
    no_error, logic_error = outcome.after.probabilities[:2]
    return outcome.after.label == NO_ERROR, not outcome.edit.guesses, 2 * no_error + logic_error


def _shows_wrong_output(current: Classification) -> bool:
    return any(leaf == LOGIC_ERROR and finding.actual is not None for leaf, finding in current.findings)


def _line_from_end(classified: Classification, finding: Finding | None) -> int | None:
    """Counted from the end, a line keeps its number, since a repair adds lines only above the failure."""
    if finding is None or not finding.line:
        return None
    return len(classified.submission.program.lines) - finding.line


def _failing_line_from_end(classified: Classification) -> int | None:
    return _line_from_end(classified, classified.finding)


def _was_found_before(after: Classification, before: Classification) -> bool:
    """Whether the error after the edit is another one, which an analyser had already seen before it."""
    other_errors = {
        (leaf, _line_from_end(before, finding)) for leaf, finding in before.findings if finding is not before.finding
    }
    return after.label != before.label and (after.label, _failing_line_from_end(after)) in other_errors


def _still_fails_there(after: Classification, before: Classification) -> bool:
    raises = after.label not in (NO_ERROR, LOGIC_ERROR)
    on_same_line = _failing_line_from_end(after) == _failing_line_from_end(before)
    return raises and on_same_line and not _was_found_before(after, before)


def _may_be_caused_by_edits(after: Classification, affected_names: set[str]) -> bool:
    """Whether the failing line is unknown, or reads a name that a dropped statement would have set."""
    program = after.submission.program
    line = after.finding.line if after.finding else None
    if not line or line > len(program.lines) or program.failure:
        return True
    return any(name.id in affected_names for name in FailureSite(after.submission, line).names_read)


def _names_on_changed_lines(program: Program, edit: Edit) -> set[str]:
    kept = {line.strip() for line in parse(apply(program.source, [edit])).lines}
    changed = "\n".join(line for line in program.lines if line.strip() not in kept)
    return {text for kind, text in Program(changed).tokens if kind == "NAME"}
