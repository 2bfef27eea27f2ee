"""Tries the likeliest changes to a failing program, in a few calls of the engine, and says which one helped."""

from collections.abc import Sequence
from typing import NamedTuple

from misstep.features.causes.findings import Finding
from misstep.features.causes.mend import Effect
from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.ranking import COMMON_RULES, likely_changes, rules_for
from misstep.features.edits.runtime_repairs import RULES_BY_EXCEPTION
from misstep.features.engines.engine import End
from misstep.features.judging.tests import Test
from misstep.features.judging.trials import Mark, Trial
from misstep.features.judging.verdict import Verdict
from misstep.features.program.caching import cached_property
from misstep.features.program.edit import apply
from misstep.features.program.program import Program, parse
from misstep.features.repair.sifting import Budget, sift, spread
from misstep.features.repair.standard import Standard, is_right
from misstep.features.repair.suspicion import suspicion_of
from misstep.features.repair.tricks import is_of_condition, is_trick

_CHANGES_TRIED, _CHANGES_OF_A_LONG_PROGRAM = 20, 48
_CHANGES_OF_A_CRASH = 12  # it says much of where to look, so the first few nearly always hold the mend
_CHANGES_JUDGED = 3
_FURTHER_TESTS = 4
_LONG_PROGRAM = 18  # statements; from there on, a run that shows which lines to suspect pays for itself
_BUDGET = 70_000  # steps
_COMMON_MISTAKE, _TELLING_MISTAKE = 6, 8  # weights
_SOME, _MOST = 0.25, 0.7  # of the inputs that failed


class Tried(NamedTuple):
    """A change, the program after it, and how that fared. With no `effect` it only moved a crash, and is no advice."""

    change: Change
    program: Program
    verdict: Verdict
    effect: Effect | None

    @property
    def passes(self) -> bool:
        return self.effect is Effect.PASSES


def best_change(standard: Standard, draft: Draft, static: Sequence[Finding]) -> Tried | None:
    test = standard.test_of(draft.case)
    return _Trying(standard, draft, test).best(static) if test else None


def past_crash(standard: Standard, draft: Draft) -> Tried | None:
    """For a crash that lies behind another error. Nothing is advised, so only the likeliest repair is run."""
    test = standard.test_of(draft.case)
    likeliest = likely_changes(draft, RULES_BY_EXCEPTION.get(draft.exception, ()), 1, {})
    if test is None or not likeliest:
        return None
    trying = _Trying(standard.with_few_tests(test), draft, test)
    return tried if trying.is_useful(tried := trying.judged(likeliest[0])) else None


class _Trying:
    def __init__(self, standard: Standard, draft: Draft, test: Test) -> None:
        self._standard, self._draft, self._test = standard, draft, test
        self._others = [other for other in standard.ordinary_tests if other is not test]
        self._budget = Budget(_BUDGET)
        self._judged: dict[Change, Tried] = {}

    @cached_property
    def _before(self) -> Verdict:
        return self._standard.verdict_on(self._draft.program, [self._test, *self._others], goes_on=True, branches=True)

    def best(self, static: Sequence[Finding]) -> Tried | None:
        draft = self._draft
        # An evident repair is tried before any other is even made. If it helps, what is left is another mistake.
        for change in likely_changes(draft, RULES_BY_EXCEPTION.get(draft.exception, ()), 1, {}):
            if change.evident and (first := self.judged(change)).effect and not self._has_rival(first):
                return first
        is_long = len(draft.statements) >= _LONG_PROGRAM and not draft.exception and draft.symptom != "does-not-end"
        suspicion = suspicion_of(draft, static, self._before.trials if is_long else ())
        most = _CHANGES_OF_A_LONG_PROGRAM if is_long else _CHANGES_OF_A_CRASH if draft.line else _CHANGES_TRIED
        changes = likely_changes(draft, rules_for(draft, COMMON_RULES), most, suspicion)
        if not self._test.outputs:  # no output can confirm a change, so the code itself must
            changes = [change for change in changes if change.evident]
        sifted = sift(self._standard, draft, changes, [self._test], self._budget)
        for change in self._most_promising([change for change, [trial] in sifted.items() if is_right(trial)]):
            if (tried := self.judged(change)).effect in (Effect.PASSES, Effect.RUNS):
                return tried
        if not any(map(self.is_useful, self._judged.values())):
            past = [change for change, [trial] in sifted.items() if self._alters_crash(trial)]
            for change in sorted(past, key=lambda change: not change.evident)[:1]:
                self.judged(change)
        return max(filter(self.is_useful, self._judged.values()), key=_merit, default=None)

    def _has_rival(self, tried: Tried) -> bool:
        """Another variable, or another type to convert to, may yet get the input right."""
        is_choice = tried.change.cause in ("wrong-name", "missing-call", "global-not-declared", "item-or-position")
        return is_choice and tried.effect is Effect.REMOVES_ERROR and tried.change.variant != "function"

    def is_useful(self, tried: Tried) -> bool:
        return tried.effect is not None or self._is_past_crash(tried.verdict, tried.change)

    def _most_promising(self, hopeful: list[Change]) -> list[Change]:
        """Where many changes get one input right, most do so by luck."""
        others = spread(self._others, _FURTHER_TESTS)
        if len(hopeful) > 2 and others:
            sifted = sift(self._standard, self._draft, hopeful, others, self._budget)
            right = {change: sum(map(is_right, trials)) for change, trials in sifted.items()}
            most = max(right.values(), default=0)
            hopeful = [change for change in hopeful if right.get(change, 0) == most]
            return hopeful[: _CHANGES_JUDGED if most == len(others) else 1]
        return hopeful[:_CHANGES_JUDGED]

    def judged(self, change: Change) -> Tried:
        if change not in self._judged:
            program = parse(apply(self._draft.program.source, [change.edit]))
            verdict = self._standard.verdict_on(
                program, [self._test, *self._others], branches=is_of_condition(self._draft, change)
            )
            self._judged[change] = Tried(change, program, verdict, self._effect(change, program, verdict))
        return self._judged[change]

    def _effect(self, change: Change, program: Program, verdict: Verdict) -> Effect | None:
        if not verdict.trials or verdict.not_run:
            return None
        if not is_right(verdict.trials[0]):
            return Effect.REMOVES_ERROR if change.evident and self._is_past_crash(verdict, change) else None
        if not self._test.outputs:
            return Effect.RUNS
        if is_trick(self._standard, self._draft, change, program, verdict):
            return None
        if not verdict.failures and len(verdict.trials) > len(self._others):
            return Effect.PASSES
        return Effect.MENDS_INPUT if change.evident or self._is_a_step_forward(change, verdict) else None

    def _is_a_step_forward(self, change: Change, verdict: Verdict) -> bool:
        """Its mistake is a common one, it breaks no input, and it mends too many to have done so by luck."""
        if change.weight < _COMMON_MISTAKE:
            return False
        pairs = [(is_right(old), is_right(new)) for old, new in zip(self._before.trials, verdict.trials, strict=False)]
        mended, failed = pairs.count((False, True)), sum(not is_right(trial) for trial in self._before.trials)
        is_telling = change.weight >= _TELLING_MISTAKE or change.cause == "wrong-text"
        return (True, False) not in pairs and mended >= max(2, failed * (_SOME if is_telling else _MOST))

    def _alters_crash(self, trial: Trial) -> bool:
        draft, run = self._draft, trial.run
        is_same = (run.exception, run.message) == (draft.exception, draft.complaint)
        return bool(draft.exception) and not is_same and trial.mark is not Mark.CANNOT_RUN

    def _is_past_crash(self, verdict: Verdict, change: Change) -> bool:
        """Lines are counted from the end, since a change may add some above. Another name may fail on the same one."""
        if not verdict.trials or not self._alters_crash(trial := verdict.trials[0]):
            return False
        if trial.run.end is not End.RAISED or not self._draft.line:
            return True
        before = self._draft.program.source
        added = apply(before, [change.edit]).count("\n") - before.count("\n")
        is_other_name = self._draft.exception == trial.run.exception == "NameError" and change.evident
        return is_other_name or (trial.run.line or 0) - added not in (self._draft.line, change.line)


def _merit(tried: Tried) -> tuple[bool, bool, int]:
    return tried.effect is not None, tried.effect is Effect.MENDS_INPUT, sum(map(is_right, tried.verdict.trials))
