"""Mutants: copies of the reference with one slip each. An input kills one if it makes it answer otherwise."""

from collections.abc import Sequence
from typing import NamedTuple

from misstep.features.edits import operator_changes, statement_changes, switching, value_changes
from misstep.features.edits.draft import Draft
from misstep.features.edits.omissions import omissions
from misstep.features.engines.engine import End, Job
from misstep.features.engines.matching import matches
from misstep.features.inputs.probe import Probe, interleaved
from misstep.features.inputs.reference import Reference
from misstep.features.program.comparison import Comparison
from misstep.features.program.edit import Splices, spliced

_SLIPS = (
    operator_changes.comparisons,
    value_changes.numbers,
    value_changes.nudged_numbers,
    operator_changes.ranges,
    operator_changes.conditions,
    operator_changes.arithmetic,
    operator_changes.indexes,
    statement_changes.keywords,
)
_MOST_OMISSIONS, _MOST_MUTANTS = 40, 90
_LEAST_STEPS, _TIMES_THE_REFERENCE = 150, 6


class Mutant(NamedTuple):
    """`omits`: it leaves out something that the reference does, so the author expected the inputs that kill it."""

    splices: Splices
    omits: bool


class Mutants:
    def __init__(self, reference: Reference) -> None:
        self._reference = reference
        self._draft = draft = Draft(reference.program, "")
        source = reference.program.source
        omitting = [Mutant(change.splices, True) for change in omissions(draft)][:_MOST_OMISSIONS]
        slips = interleaved(sorted(rule(draft), key=lambda change: -change.weight) for rule in _SLIPS)
        distinct = {source: Mutant((), False)}
        for mutant in (*omitting, *(Mutant(change.splices, False) for change in slips)):
            distinct.setdefault(spliced(source, mutant.splices), mutant)
        self.each = list(distinct.values())[1 : 1 + _MOST_MUTANTS]

    def kills(self, pairs: Sequence[tuple[Mutant, Probe]]) -> list[tuple[Mutant, Probe]]:
        """The pairs whose input kills their mutant, of those that the steps allowed for one batch reach."""
        mutants = list(dict.fromkeys(mutant for mutant, _ in pairs))
        program, compiling = switching.joined(self._draft, [mutant.splices for mutant in mutants])
        versions = {mutants[version]: version for version in compiling}
        pairs = [(mutant, probe) for mutant, probe in pairs if mutant in versions]
        jobs = [Job(switching.case_for(versions[mutant], probe.input), _steps(probe)) for mutant, probe in pairs]
        return [
            (mutant, probe)
            for (mutant, probe), run in zip(pairs, self._reference.run_changed(program, jobs), strict=False)
            if run.end in (End.RAISED, End.UNFINISHED)
            or (run.end is End.FINISHED and not matches(run.transcript, probe.outputs[-1], Comparison.VALUES))
        ]


def _steps(probe: Probe) -> int:
    """Few, since many slips make a loop endless."""
    return _LEAST_STEPS + _TIMES_THE_REFERENCE * (probe.reference.steps if probe.reference else 0)
