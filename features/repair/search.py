"""Searches for the smallest change with which a program meets its exercise's standard."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rapidfuzz import fuzz

from misstep.features.causes.findings import Finding
from misstep.features.edits.differences import count_changed, each_undone, lines_touched
from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.ranking import ALL_RULES, likely_changes, rules_for
from misstep.features.engines.engine import End
from misstep.features.engines.matching import shown
from misstep.features.judging.judge import judge
from misstep.features.judging.tests import Origin, Test
from misstep.features.judging.trials import Mark, Trial
from misstep.features.program.edit import apply
from misstep.features.program.program import Program
from misstep.features.repair.sifting import Budget, is_long, sift, spread
from misstep.features.repair.standard import Standard, is_right
from misstep.features.repair.suspicion import suspicion_of
from misstep.features.repair.tricks import is_long_shot, is_trick

MOST_CHANGED_LINES = 4
_BUDGET = 1_500_000  # steps
_FIRST_CHANGES, _LATER_CHANGES = 800, 260
_FIRST_BATCH, _BATCH = 40, 160
_MOST_CHANGES = 3
_MOST_PROGRAMS = 10
_FAILING_TESTS, _PASSING_TESTS = 4, 2
_MOST_PROOFS = 4  # in a batch
_CHARACTERS_COMPARED = 300
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_GAIN_OF_A_SIGN, _IF_IT_BREAKS, _IF_IT_ONLY_MENDS = 0.2, 0.3, 1.5
_TRIVIAL_OUTPUT, _TRIVIAL_STEPS = 2, 3
_COMMON_MISTAKE = 7  # the rank from which a change is worth building on, if it only alters the output


class Mended(NamedTuple):
    """A program that meets the standard. `main_change` undoes the first of the mistakes that the search found."""

    source: str
    main_change: Change


@dataclass(frozen=True)
class _Lead:
    """A program to search from, and the changes that made it. Each is of the program that the last one left.

    `promise` says how much nearer to the standard they took it.
    """

    source: str
    changes: tuple[Change, ...] = ()
    promise: float = 0

    def after(self, change: Change, promise: float = 0) -> "_Lead":
        return _Lead(apply(self.source, [change.edit]), (*self.changes, change), promise)


def fix_of(standard: Standard, program: Program) -> str | None:
    """For a program whose syntax has just been mended, which may be all that it needed."""
    if standard.is_met_by(program):
        return program.source
    mended = search(standard, program)
    return mended.source if mended else None


def search(standard: Standard, program: Program, static: Sequence[Finding] = ()) -> Mended | None:
    """Tries single changes, then further ones on top of those that helped most.

    The result differs in at most MOST_CHANGED_LINES lines, where one mistake that is repeated counts once. `static`
    has what was found without running the program.

    On an edge case the reference's output may be an accident. So if nothing passes those too, a change that mends the
    ordinary inputs will do.
    """

    def is_small(lead: _Lead) -> bool:
        repeats = sum(change.repeats for change in lead.changes)
        return count_changed(program.source, lead.source) <= MOST_CHANGED_LINES + repeats

    if program.tree is None or not standard.has_answers:
        return None
    budget, leads, seen = Budget(_BUDGET), [_Lead(program.source)], {program.source}
    nearly: list[_Lead] = []
    for _ in range(_MOST_PROGRAMS):
        if not leads or budget.is_spent:
            break
        lead = leads.pop()
        step = _Step(standard, lead, budget)
        if found := step.passing(() if lead.changes else static, is_small):
            return _without_needless_changes(standard, program.source, found)
        nearly += step.but_for_edge_cases
        if len(lead.changes) + 1 < _MOST_CHANGES:
            fresh = [one for one in step.leads() if one.source not in seen and is_small(one)]
            seen.update(one.source for one in fresh)
            leads = sorted(leads + fresh, key=lambda one: one.promise)
    return _without_needless_changes(standard.without_edge_cases(), program.source, nearly[0]) if nearly else None


def _without_needless_changes(standard: Standard, original: str, found: _Lead) -> Mended:
    """A change that only seemed to help is taken back."""
    source, first = found.source, found.changes[0]
    if len(found.changes) == 1:
        return Mended(source, first)
    for _ in found.changes[1:]:
        smaller = (one for one in each_undone(original, source) if standard.is_met_by(Program(one)))
        source = next(smaller, source)
    touched = lines_touched(original, source)
    if first.evident or first.line in touched:  # only its line is surely numbered as the student's are
        return Mended(source, first)
    needed = (change for change in found.changes if change.line in touched)
    return Mended(source, next(needed, Change((), min(touched), 0, "wrong-expression", "statement")))


class _Step:
    """The search for one more change to a program."""

    def __init__(self, standard: Standard, lead: _Lead, budget: Budget) -> None:
        self._standard, self._lead, self._budget = standard, lead, budget
        self._promise: dict[Change, float] = {}
        self._effect: dict[Change, tuple[str | None, ...]] = {}
        self.but_for_edge_cases: list[_Lead] = []

    def passing(self, static: Sequence[Finding], is_small: Callable[[_Lead], bool]) -> _Lead | None:
        standard, lead, program = self._standard, self._lead, Program(self._lead.source)
        if program.tree is None:
            return None
        verdict = judge(program, standard.tests.recording(lines=True, branches=True), standard.engine)
        trials = verdict.trials
        self._budget.steps -= sum(trial.run.steps for trial in trials)
        if not verdict.failures or verdict.not_run:
            return None
        failing = [trial for trial in trials if not is_right(trial)]
        if not any(trial.mark is Mark.RAISES and trial.origin is not Origin.EDGE for trial in failing[:1]):
            failing.sort(key=lambda trial: (trial.origin is Origin.EDGE, is_long(trial.test), _is_trivial(trial.test)))
        passing = [trial.test for trial in trials if trial.mark is Mark.AGREES and trial.origin is not Origin.EDGE]
        further = [
            trial.test for trial in failing[1:] if trial.origin is not Origin.EDGE or failing[0].origin is Origin.EDGE
        ]
        others = spread(further, _FAILING_TESTS) + spread(passing, _PASSING_TESTS)
        shown = replace(failing[0].finding(program), strict=standard.tests.comparisons[0].sees_plain_stdout)
        draft = Draft(program, standard.tests.exercise.reference, shown)
        most = _LATER_CHANGES if lead.changes else _FIRST_CHANGES
        changes = likely_changes(draft, rules_for(draft, ALL_RULES), most, suspicion_of(draft, static, trials))
        if not standard.is_telling:
            changes = [change for change in changes if change.speaks_for_itself]
        if any(change.borrows for change in lead.changes):  # or the reference would come in line by line
            changes = [change for change in changes if not change.borrows]
        if any(is_long_shot(change) and not change.borrows for change in lead.changes):
            changes = [change for change in changes if change.borrows or not is_long_shot(change)]
        for batch in _batches(changes):
            hopeful = self._passing_first(draft, batch, failing[0])
            for change in self._passing_others(draft, hopeful, others, passing)[:_MOST_PROOFS]:
                if not is_small(found := lead.after(change)):
                    continue
                if _is_fix(standard, draft, change, mended := Program(found.source)):
                    return found
                is_first = failing[0].origin is not Origin.EDGE and not self.but_for_edge_cases
                if is_first and _is_fix(standard.without_edge_cases(), draft, change, mended):
                    self.but_for_edge_cases.append(found)
        return None

    def _passing_first(self, draft: Draft, changes: Sequence[Change], before: Trial) -> list[Change]:
        """The changes that mend one failing input. Those that only come nearer to its output are noted."""
        passed, nearness = [], _nearness(before)
        for change, [trial] in sift(self._standard, draft, changes, [before.test], self._budget).items():
            if is_right(trial):
                passed.append(change)
            elif change.evident and (trial.run.exception, trial.run.message) != (draft.exception, draft.complaint):
                self._promise[change], self._effect[change] = _IF_IT_ONLY_MENDS * change.rank, (trial.run.message,)
            elif _answer(trial) not in (None, _answer(before)):
                signs = (change.rank >= _COMMON_MISTAKE) + change.nears_reference
                gain = max(_nearness(trial) - nearness, 0) + _GAIN_OF_A_SIGN * signs
                self._promise[change], self._effect[change] = gain * change.rank, (_answer(trial),)
        return passed

    def _passing_others(
        self, draft: Draft, changes: list[Change], tests: list[Test], passing: list[Test]
    ) -> list[Change]:
        """The changes that pass these inputs too. Those that mend some, and break none, are noted."""
        if not tests:
            return changes
        passed = []
        for change, trials in sift(self._standard, draft, changes, tests, self._budget).items():
            failed = [trial.test for trial in trials if not is_right(trial)]
            if not failed:
                passed.append(change)
            gain = 1 - len(failed) / (len(tests) + 1)
            gain *= _IF_IT_BREAKS if any(test in passing for test in failed) else _IF_IT_ONLY_MENDS
            self._promise[change], self._effect[change] = gain * change.rank, tuple(map(_answer, trials))
        return passed

    def leads(self) -> Iterator[_Lead]:
        """The most promising changes, and of those that have one effect only the best."""
        by_effect: dict[tuple[str | None, ...], Change] = {}
        for change in sorted(self._promise, key=self._promise.__getitem__, reverse=True):
            if self._promise[change] > 0:
                by_effect.setdefault(self._effect[change], change)
        for change in list(by_effect.values())[:_MOST_PROGRAMS]:
            yield self._lead.after(change, self._promise[change] / (len(self._lead.changes) + 1))


def _is_fix(standard: Standard, draft: Draft, change: Change, program: Program) -> bool:
    if not standard.accepts(change, program):
        return False
    verdict = standard.verdict_on(program, standard.tests.each, branches=True)
    return not is_trick(standard, draft, change, program, verdict)


def _answer(trial: Trial) -> str | None:
    return shown(trial.run.transcript, trial.comparisons[0]) if trial.run.end is End.FINISHED else None


def _nearness(trial: Trial) -> float:
    wanted = shown(trial.test.outputs[0], trial.comparisons[0])
    return _likeness((_answer(trial) or "")[:_CHARACTERS_COMPARED], wanted[:_CHARACTERS_COMPARED])


def _is_trivial(test: Test) -> bool:
    """An answer such as 0 or [], or one that takes no pass of a loop, is often right by luck."""
    is_short = len(test.case.expected.strip()) <= _TRIVIAL_OUTPUT
    return is_short or (test.reference is not None and test.reference.steps <= _TRIVIAL_STEPS)


def _likeness(actual: str, wanted: str) -> float:
    """From 0 to 1. Two numbers are as alike as their sizes, and other answers as their text."""
    if _NUMBER.fullmatch(actual) and _NUMBER.fullmatch(wanted):
        smaller, larger = sorted(abs(float(text)) + 1 for text in (actual, wanted))
        return (1 + smaller / larger) / 2
    return fuzz.ratio(actual, wanted) / 100


def _batches(changes: Sequence[Change]) -> Iterator[Sequence[Change]]:
    yield changes[:_FIRST_BATCH]
    for start in range(_FIRST_BATCH, len(changes), _BATCH):
        yield changes[start : start + _BATCH]
