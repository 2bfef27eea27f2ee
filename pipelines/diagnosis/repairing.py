"""The repair loop. It mends a program's first error or steps past it, sees what is then wrong, and repeats.

That gives the errors behind the first. If a fix is wanted, its last step is the search for one.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from misstep.features.causes.findings import Finding
from misstep.features.judging.judge import judge
from misstep.features.judging.trials import Mark
from misstep.features.program.edit import Edit, apply
from misstep.features.program.lexer import with_line_feeds
from misstep.features.program.program import Program, parse
from misstep.features.program.submission import Submission
from misstep.features.repair.edits import runtime_repairs, stepping, syntax_repairs
from misstep.features.repair.edits.site import FailureSite
from misstep.features.repair.locating import explained
from misstep.features.repair.search import search
from misstep.features.repair.standard import Standard, standard_for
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
    finding: that of the first error. A Logic Error's gains a line and a named mistake, where one is likely.
    furthest: the program after the repairs so far, short of any statement that was stepped past.
    """

    errors: list[str]
    finding: Finding | None
    furthest: Submission
    fix: str | None = None


class _Outcome(NamedTuple):
    """An edit, and how the program fares after it."""

    edit: Edit
    after: Classification


_Appraise = Callable[[list[Submission]], list[Classification]]
"""Says how edited programs fare. It may stop at the first that is right."""


def repair(model: Predictor, first: Classification, detail: Detail) -> Repair:
    found = Repair([] if first.label == NO_ERROR else [first.label], first.finding, first.submission)
    if first.finding is None or first.label == NO_ERROR or len(first.submission.code) > LONGEST_REPAIRED:
        return found
    engine, search_for_fix = dry_run_engine(model), detail is Detail.FIX
    shown = first.finding if first.label == LOGIC_ERROR else None
    standard = standard_for(first.submission, engine, shown) if engine else None
    static = [finding for finding in first.findings_for(LOGIC_ERROR) if finding.case is None]
    if first.label == LOGIC_ERROR:
        found.finding, found.fix = explained(first.submission, standard, first.finding, static, search_for_fix)
        return found
    appraise = partial(_run_until_one_passes, standard) if standard else partial(classify, model)
    _repair_loop(first, found, appraise, _CHOICES_WHEN_RUN if model.evidence == Evidence.DRY_RUN else 1)
    if standard and search_for_fix:
        mended = search(standard, found.furthest.program, first.submission.code, static)
        found.fix = mended.source if mended else None
    return found


def _run_until_one_passes(standard: Standard, edited: list[Submission]) -> list[Classification]:
    classifications = []
    for submission in edited:
        classifications.append(_classified_by_running(submission, standard))
        if classifications[-1].label == NO_ERROR:
            break
    return classifications


def _classified_by_running(submission: Submission, standard: Standard) -> Classification:
    """Where the model would give the chances of No Error and Logic Error, it has the shares of tests that end so."""
    tests = standard.tests.only(standard.ordinary_tests or standard.tests.each)
    tests = replace(tests, options=replace(tests.options, lines=True, stop_at_crash=True))
    verdict = judge(submission.program, tests, standard.engine)
    marks = [trial.mark for trial in verdict.trials]
    shares = np.array([marks.count(Mark.AGREES), marks.count(Mark.DIFFERS)]) / len(tests.each)
    finding = verdict.finding(submission.program)
    if finding is None:
        return Classification(submission, shares, LOGIC_ERROR if verdict.not_run else NO_ERROR, (), {})
    label = class_of_exception(finding.exception)
    return Classification(submission, shares, label, ((label, finding),), {})


def _repair_loop(current: Classification, found: Repair, appraise: _Appraise, most_choices: int) -> None:
    """Adds to `found`. After an edit that guesses, wrong output proves nothing about the student's logic."""
    errors = found.errors
    guessed = stepped = wrong_output = False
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
        else:
            (edit, after), names = _past_exception(current, appraise, most_choices)
            affected_names |= names or set()
            stepped |= names is not None
        if not stepped:
            found.furthest = after.submission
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


def _past_exception(
    current: Classification, appraise: _Appraise, most_choices: int
) -> tuple[_Outcome, set[str] | None]:
    """The best repair that removes the exception, or else a step past it with the names that this affects."""
    finding = current.finding
    assert finding is not None
    site = FailureSite(current.submission, finding.line or 0)
    edits = list(islice(runtime_repairs.repairs(site, finding.exception), most_choices))
    outcomes = _try_edits(appraise, current.submission, edits)
    repaired = [outcome for outcome in outcomes if not _still_fails_there(outcome.after, current)]
    if repaired:
        return max(repaired, key=_rank), None
    [stepped] = _try_edits(appraise, current.submission, [stepping.step_past(site)])
    return stepped, stepping.names_affected(site)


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
    return any(name.id in affected_names for name in FailureSite(after.submission, line).names_read)


def _names_on_changed_lines(program: Program, edit: Edit) -> set[str]:
    kept = {line.strip() for line in parse(apply(program.source, [edit])).lines}
    changed = "\n".join(line for line in program.lines if line.strip() not in kept)
    return {text for kind, text in Program(changed).tokens if kind == "NAME"}
