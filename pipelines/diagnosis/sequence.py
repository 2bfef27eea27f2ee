"""The errors behind the first: repair it or step past it, classify again, and so on."""

import warnings
from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import islice

from misstep.features.core.findings import Finding
from misstep.features.core.program import Program
from misstep.features.edits import runtime_repairs, syntax_repairs
from misstep.features.edits.site import Site, stepped_past
from misstep.pipelines.diagnosis.reading import Reading, read
from misstep.pipelines.taxonomy import LOGIC_ERROR, NO_ERROR, Evidence, class_of_exception
from misstep.pipelines.training.classifier import ErrorClassifier

_MOST_REPAIRS = 4
_CHOICES_WHEN_RUN = 6  # only a run can tell which of several repairs was meant
_LONGEST_REPAIRED = 5_000  # characters; every edit that is tried compiles the whole program
_LIKELY = 0.6

Inquiry = Generator[list[str], list[Reading], None]
"""Asks for edited programs to be classified, and is sent the results."""


def error_sequences(model: ErrorClassifier, readings: Sequence[Reading]) -> list[tuple[str, ...]]:
    """For PyMETA's classes. All the programs advance together, since a model is much faster on a batch."""
    errors = [[] if reading.label == NO_ERROR else [reading.label] for reading in readings]
    most = _CHOICES_WHEN_RUN if model.evidence == Evidence.DRY_RUN else 1
    inquiries = {
        row: _inquire(reading, errors[row], most) for row, reading in enumerate(readings) if _hides_more(reading)
    }
    asked = {row: _advance(inquiry, None) for row, inquiry in inquiries.items()}
    while asked := {row: codes for row, codes in asked.items() if codes}:
        edited = [replace(readings[row].submission, code=code) for row, codes in asked.items() for code in codes]
        answers = iter(read(model, edited)[0])
        asked = {row: _advance(inquiries[row], list(islice(answers, len(codes)))) for row, codes in asked.items()}
    return [tuple(dict.fromkeys(found)) for found in errors]


def _advance(inquiry: Inquiry, answers: list[Reading] | None) -> list[str]:
    try:
        return next(inquiry) if answers is None else inquiry.send(answers)
    except StopIteration:
        return []
    except Exception as error:  # no program may stop a batch
        warnings.warn(f"A program's further errors were not looked for: {error!r:.200}", stacklevel=1)
        return []


def _hides_more(reading: Reading) -> bool:
    return (
        reading.label not in (NO_ERROR, LOGIC_ERROR)
        and reading.finding is not None
        and len(reading.submission.code) <= _LONGEST_REPAIRED
    )


def _inquire(reading: Reading, errors: list[str], most_choices: int) -> Inquiry:
    """Appends to `errors`. After a guess or a dropped line, wrong output proves nothing about the student's logic."""
    faithful, spoilt, wrong_output = True, set[str](), False
    for _ in range(_MOST_REPAIRS):
        finding = reading.finding
        assert finding is not None
        wrong_output |= faithful and _shows_wrong_output(reading)
        if reading.submission.program.failure:
            mended = syntax_repairs.mend(reading.submission.program, min(most_choices, 3))
            errors += map(class_of_exception, mended.exceptions)
            if not mended.faithful:
                faithful, spoilt = False, _words_of_dropped_lines(reading.submission.program, mended.choices)
            after = max((yield mended.choices), key=_promise)
        else:
            site = Site(reading.submission, finding.line or 0)
            choices = list(islice(runtime_repairs.repairs(site, finding), most_choices))
            cured = [answer for answer in ((yield choices) if choices else []) if not _fails_alike(answer, reading)]
            if cured:
                after = max(cured, key=_promise)
                faithful &= not _is_guess(after)
            else:
                code, lost = stepped_past(site)
                faithful, spoilt = False, spoilt | lost
                [after] = yield [code]
        if after.label == NO_ERROR:
            return
        if after.label == LOGIC_ERROR:
            wrong_output |= faithful and (after.finding is not None or after.probabilities.max() >= _LIKELY)
            break
        if after.finding is None:
            break
        if not faithful and not _foreseen(after, reading) and _may_be_our_doing(after, spoilt):
            break
        errors.append(after.label)
        reading = after
    if wrong_output:
        errors.append(LOGIC_ERROR)


def _is_guess(reading: Reading) -> bool:
    return isinstance(reading.submission.code, runtime_repairs.Guess)


def _promise(reading: Reading) -> tuple[bool, bool, float]:
    """The likeliest repair is the one that leaves least wrong. A guess wins only by leaving nothing wrong."""
    return reading.label == NO_ERROR, not _is_guess(reading), 2 * reading.probabilities[0] + reading.probabilities[1]


def _shows_wrong_output(reading: Reading) -> bool:
    return any(leaf == LOGIC_ERROR and finding.actual is not None for leaf, finding in reading.findings)


def _from_end(reading: Reading, finding: Finding | None) -> int | None:
    """A finding's line, counted from the end, as a repair adds lines only above the failure."""
    return len(reading.submission.program.lines) - finding.line if finding and finding.line else None


def _failing_line(reading: Reading) -> int | None:
    return _from_end(reading, reading.finding)


def _foreseen(after: Reading, before: Reading) -> bool:
    """Whether an analyser saw this other error before the program was edited."""
    earlier = {(leaf, _from_end(before, finding)) for leaf, finding in before.findings if finding is not before.finding}
    return after.label != before.label and (after.label, _failing_line(after)) in earlier


def _fails_alike(after: Reading, before: Reading) -> bool:
    raises_there = after.label not in (NO_ERROR, LOGIC_ERROR) and _failing_line(after) == _failing_line(before)
    return raises_there and not _foreseen(after, before)


def _may_be_our_doing(reading: Reading, spoilt: set[str]) -> bool:
    line = reading.finding and reading.finding.line
    if not line or line > len(reading.submission.program.lines) or reading.submission.program.failure:
        return True
    return any(name.id in spoilt for name in Site(reading.submission, line).read_here)


def _words_of_dropped_lines(program: Program, choices: list[str]) -> set[str]:
    kept = {line.strip() for choice in choices[:1] for line in choice.split("\n")}
    dropped = "\n".join(line for line in program.lines if line.strip() not in kept)
    return {text for kind, text in Program(dropped).tokens if kind == "NAME"}
