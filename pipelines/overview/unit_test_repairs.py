"""Tries changes under a teacher's pytest, unittest or doctest files, where each try is a whole run of the tests."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from misstep.features.causes.mend import Effect, Mend
from misstep.features.edits.draft import Change, Draft
from misstep.features.edits.ranking import ALL_RULES, likely_changes, rules_for
from misstep.features.inputs.probe import interleaved
from misstep.features.judging.tests import Tests
from misstep.features.judging.verdict import Verdict
from misstep.features.program.edit import apply
from misstep.features.program.program import Program
from misstep.features.repair.borrowing import Passes, borrowed_fix
from misstep.features.repair.instructions import instruction
from misstep.features.repair.locating import stub_in
from misstep.features.repair.sifting import Budget, sift, spread
from misstep.features.repair.standard import is_right, standard_for
from misstep.features.repair.suspicion import suspicion_of
from misstep.pipelines.diagnosis.known_failures import Explained, KnownFailure, compiling
from misstep.pipelines.labelling.labeller import Labeller
from misstep.pipelines.support.engines import EngineChoice

_CHANGES_SIFTED, _CHANGES_RUN, _RUN_TOGETHER = 200, 12, 2
_TESTS_TO_KEEP = 4
_BUDGET = 100_000  # steps
_TELLING_MISTAKE = 8  # a weight


def under_unit_tests(failure: KnownFailure, tests: Tests, labeller: Labeller, engine: EngineChoice) -> Explained:
    shown = failure.shown

    def verdicts(sources: Sequence[str]) -> list[Verdict]:
        found = dict(labeller.verdicts((source, tests) for source in sources))
        return [found[place] for place in range(len(sources))]

    def check_for(donor: Program) -> Passes | None:
        return passes if passes(donor) else None

    def passes(program: Program) -> bool:
        return verdicts([program.source])[0].passed

    if failure.program.tree:
        draft = Draft(failure.program, failure.exercise.reference, shown)
        if stub := stub_in(draft, shown):
            return Explained(stub)
        changes, before = _harmless_changes(failure, draft, engine), None
        while batch := list(islice(changes, _RUN_TOGETHER)):
            sources = [apply(failure.code, [change.edit]) for change in batch]
            for change, source, verdict in zip(batch, sources, verdicts(sources), strict=True):
                mend = Mend(change.line, change.advice, instruction(failure.code, source, change.line), Effect.PASSES)
                if verdict.passed:
                    return Explained(shown.with_mend(mend), source)
                if change.weight >= _TELLING_MISTAKE and not shown.mend:
                    before = before or verdicts([failure.code])[0]
                    if before.passed_tests | {before.failed_test} <= verdict.passed_tests:
                        shown = shown.with_mend(replace(mend, effect=Effect.MENDS_INPUT))
    fixes = (borrowed_fix(program, failure.classmates[:1], check_for) for program in compiling(failure.program)[:1])
    fix = next(fixes, None)
    return Explained(shown, fix, fix is not None)


def _harmless_changes(failure: KnownFailure, draft: Draft, engine: EngineChoice) -> Iterator[Change]:
    """The likeliest, less those that break a made-up input which the program gets right. That is far quicker to see."""
    changes = likely_changes(draft, rules_for(draft, ALL_RULES), _CHANGES_SIFTED, suspicion_of(draft, (), ()))
    if standard := standard_for(failure, engine.engine()):
        trials = standard.verdict_on(draft.program, standard.ordinary_tests, goes_on=True).trials
        kept = spread([trial.test for trial in trials if is_right(trial)], _TESTS_TO_KEEP)
        sifted = sift(standard, draft, changes, kept, Budget(_BUDGET))
        changes = [change for change in changes if all(map(is_right, sifted.get(change, ())))]
    # With so few tries, the reference is the best guide to which of the rarer changes to make.
    guided = [change for change in changes if change.nears_reference or change.borrows]
    return iter(list(dict.fromkeys(interleaved([changes, guided])))[:_CHANGES_RUN])
