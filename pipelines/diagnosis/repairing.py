"""The repair loop. It mends a program's first error or steps past it, sees what is then wrong, and repeats.

That gives the errors behind the first. If a fix is wanted, its last step is the search for one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from misstep.features.causes.findings import Finding
from misstep.features.edits import stepping, syntax_repairs
from misstep.features.edits.draft import Draft
from misstep.features.edits.ranking import likely_changes
from misstep.features.edits.runtime_repairs import RULES_BY_EXCEPTION
from misstep.features.judging.trials import Mark
from misstep.features.judging.verdict import Verdict
from misstep.features.program.edit import Edit, apply
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Submission
from misstep.features.repair.locating import explained
from misstep.features.repair.search import fix_of, search
from misstep.features.repair.standard import Standard, standard_for
from misstep.features.repair.trying import past_crash
from misstep.pipelines.diagnosis.classification import Classification, classify, dry_run_engine
from misstep.pipelines.diagnosis.detail import Detail
from misstep.pipelines.model.predictor import Predictor
from misstep.pipelines.model.taxonomy import LOGIC_ERROR, NO_ERROR, Evidence, class_of_exception

_MOST_REPAIRS = 4
_LIKELY = 0.6
_CHOICES_WHEN_RUN = 6  # only a run can tell which of several repairs was meant
LONGEST_REPAIRED = 5_000  # characters; every edit that is tried compiles the whole program


@dataclass
class Repair:
    """What the loop has learnt of one program.

    errors: in PyMETA's classes, in the order in which they would be met.
    finding: that of the first error, with the mistake behind it if a change helped.
    compiling: the program once its syntax is mended.
    """

    errors: list[str]
    finding: Finding | None
    compiling: Program
    fix: str | None = None


class _Outcome(NamedTuple):
    """An edit, and how the program fares after it."""

    edit: Edit
    after: Classification


_Appraise = Callable[[list[Submission]], list[Classification]]
"""Says how edited programs fare. It may stop at the first that is right."""
_Repairs = Callable[[Classification, Draft], list[_Outcome]]
"""Gives the edits that were seen to remove a program's exception."""


def repair(model: Predictor, first: Classification, detail: Detail) -> Repair:
    submission, shown = first.submission, first.finding
    found = Repair([] if first.label == NO_ERROR else [first.label], shown, submission.program)
    if len(submission.code) > LONGEST_REPAIRED:
        return found
    if first.label == NO_ERROR and detail is Detail.FIX:
        found.fix = _fix_of_excused_failure(model, first)
    if shown is None or first.label == NO_ERROR:
        return found
    engine, search_for_fix, tried = dry_run_engine(model), detail is Detail.FIX, None
    standard = standard_for(submission, engine, shown) if engine else None
    static = [finding for finding in first.findings_for(LOGIC_ERROR) if finding.case is None]
    if submission.program.tree:
        found.finding, found.fix, tried = explained(submission, standard, shown, static, search_for_fix)
    if first.label == LOGIC_ERROR:
        return found
    standard = standard if standard and standard.has_answers else None
    appraise = partial(_run_until_one_passes, standard) if standard else partial(classify, model)
    most_choices = _CHOICES_WHEN_RUN if model.evidence == Evidence.DRY_RUN else 1

    def repairs(current: Classification, draft: Draft) -> list[_Outcome]:
        if standard is None or current.finding is None or current.finding.case is None:
            return _likely_repairs(current, draft, appraise, most_choices)
        best = tried if current is first else past_crash(standard, draft)
        if best is None:
            return []
        after = _classified(replace(submission, code=best.program.source), best.verdict)
        return [_Outcome(replace(best.change.edit, guesses=best.effect is None), after)]

    _repair_loop(first, found, appraise, repairs, most_choices)
    if standard and search_for_fix and submission.program.failure:
        found.fix = fix_of(standard, found.compiling)
    return found


def _fix_of_excused_failure(model: Predictor, classification: Classification) -> str | None:
    """A program may be called correct though its reason names a failure, which the course may or may not mark."""
    seen, submission = classification.strict_difference or classification.failure_seen, classification.submission
    engine = dry_run_engine(model)
    standard = standard_for(submission, engine, seen) if engine and seen and not seen.on_edge_case else None
    mended = search(standard, submission.program) if standard else None
    return mended.source if mended else None


def _run_until_one_passes(standard: Standard, edited: list[Submission]) -> list[Classification]:
    classifications = []
    for submission in edited:
        verdict = standard.verdict_on(submission.program, standard.with_few_tests().tests.each)
        classifications.append(_classified(submission, verdict))
        if classifications[-1].label == NO_ERROR:
            break
    return classifications


def _classified(submission: Submission, verdict: Verdict) -> Classification:
    """Where the model would give the chances of No Error and Logic Error, it has the shares of tests that end so."""
    marks = [trial.mark for trial in verdict.trials]
    shares = np.array([marks.count(Mark.AGREES), marks.count(Mark.DIFFERS)]) / max(verdict.test_count, 1)
    finding = verdict.finding(submission.program)
    if finding is None:
        return Classification(submission, shares, LOGIC_ERROR if verdict.not_run or not marks else NO_ERROR, (), {})
    label = class_of_exception(finding.exception)
    return Classification(submission, shares, label, ((label, finding),), {})


def _repair_loop(
    current: Classification, found: Repair, appraise: _Appraise, repairs: _Repairs, most_choices: int
) -> None:
    """Adds to `found`. After an edit that guesses, wrong output proves nothing about the student's logic."""
    errors = found.errors
    guessed = wrong_output = False
    affected_names: set[str] = set()
    for _ in range(_MOST_REPAIRS):
        wrong_output |= not guessed and any(one.actual is not None for one in current.findings_for(LOGIC_ERROR))
        program = current.submission.program
        if program.failure:
            mended = syntax_repairs.mend(program, min(most_choices, syntax_repairs.MOST_CHOICES))
            errors += map(class_of_exception, mended.exceptions)
            if not mended.edits:
                return
            if mended.edits[0].guesses:
                affected_names = _names_on_changed_lines(program, mended.edits[0])
            outcomes = _try_edits(appraise, current.submission, mended.edits)
            edit, after = max(outcomes, key=_rank)
            found.compiling = after.submission.program
        else:
            (edit, after), names = _past_exception(current, appraise, repairs)
            affected_names |= names
        guessed |= edit.guesses
        if after.label == NO_ERROR:
            return
        if after.label == LOGIC_ERROR:
            wrong_output |= not guessed and (after.finding is not None or after.probabilities[1] >= _LIKELY)
            break
        if after.finding is None:
            break
        if guessed and not _was_found_before(after, current) and _may_be_caused_by_edits(after, affected_names):
            break
        errors.append(after.label)
        current = after
    if wrong_output:
        errors.append(LOGIC_ERROR)


def _past_exception(current: Classification, appraise: _Appraise, repairs: _Repairs) -> tuple[_Outcome, set[str]]:
    """The best repair that removes the exception, or else a step past it with the names that this affects."""
    draft = _draft(current)
    if repaired := repairs(current, draft):
        return max(repaired, key=_rank), set()
    [stepped] = _try_edits(appraise, current.submission, [stepping.step_past(draft)])
    return stepped, stepping.names_affected(draft)


def _draft(classified: Classification) -> Draft:
    return Draft(classified.submission.program, classified.submission.exercise.reference, classified.finding)


def _likely_repairs(current: Classification, draft: Draft, appraise: _Appraise, most: int) -> list[_Outcome]:
    """Where no output is known, the model says how each edited program fares."""
    changes = likely_changes(draft, RULES_BY_EXCEPTION.get(draft.exception, ()), most, {})
    edits = [change.edit for change in changes if parse(apply(draft.program.source, [change.edit])).tree]
    return [
        one for one in _try_edits(appraise, current.submission, edits) if not _still_fails_there(one.after, current)
    ]


def _try_edits(appraise: _Appraise, submission: Submission, edits: list[Edit]) -> list[_Outcome]:
    edited = [replace(submission, code=apply(submission.code, [edit])) for edit in edits]
    return list(map(_Outcome, edits, appraise(edited))) if edits else []


def _rank(outcome: _Outcome) -> tuple[bool, bool, float]:
    """The likeliest repair is the one that leaves least wrong. A guess wins only by leaving nothing wrong."""
    no_error, logic_error = outcome.after.probabilities[:2]
    merit = round(2 * no_error + logic_error, 12)  # so that equal shares tie, however they add up
    return outcome.after.label == NO_ERROR, not outcome.edit.guesses, merit


def _line_from_end(classified: Classification, finding: Finding | None) -> int | None:
    """Counted from the end, a line keeps its number, since a repair adds lines only above the failure."""
    if finding is None or not finding.line:
        return None
    return with_line_feeds(classified.submission.code).count("\n") - finding.line  # `program.lines` would compile it


def _was_found_before(after: Classification, before: Classification) -> bool:
    """Whether the error after the edit is another one, which an analyser had already seen before it."""
    other_errors = {
        (leaf, _line_from_end(before, finding)) for leaf, finding in before.findings if finding is not before.finding
    }
    return after.label != before.label and (after.label, _line_from_end(after, after.finding)) in other_errors


def _still_fails_there(after: Classification, before: Classification) -> bool:
    raises = after.label not in (NO_ERROR, LOGIC_ERROR)
    on_same_line = _line_from_end(after, after.finding) == _line_from_end(before, before.finding)
    return raises and on_same_line and not _was_found_before(after, before)


def _may_be_caused_by_edits(after: Classification, affected_names: set[str]) -> bool:
    """Whether the failing line is unknown, or reads a name that a dropped statement would have set."""
    program = after.submission.program
    line = after.finding.line if after.finding else None
    if not line or line > len(program.lines) or program.failure:
        return True
    return any(name.id in affected_names for name in _draft(after).names_read)


def _names_on_changed_lines(program: Program, edit: Edit) -> set[str]:
    kept = {line.strip() for line in parse(apply(program.source, [edit])).lines}
    changed = "\n".join(line for line in program.lines if line.strip() not in kept)
    return {text for kind, text in Program(changed).tokens if kind == "NAME"}
