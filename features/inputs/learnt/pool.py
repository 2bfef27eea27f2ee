"""Candidate inputs for a problem: from its reference and statement, and from the programs that pass and fail it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from misstep.features.engines.engine import Engine, Job
from misstep.features.inputs.candidates import Pool
from misstep.features.inputs.deciding import Deciding, deciding_inputs
from misstep.features.inputs.learnt.table import RunTable
from misstep.features.inputs.probe import Probe, interleaved, spread_over
from misstep.features.inputs.reference import Reference
from misstep.features.inputs.suite import make_suite, suite_for
from misstep.features.program.comparison import Comparison
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.submission import Exercise

_EFFORT = 2
_SHARE_OF_PANEL = 0.6
_brief_search = partial(deciding_inputs, rounds=2)


def from_reference(engine: Engine, exercise: Exercise, reference: Program | None) -> tuple[list[Job], list[Job]]:
    """The dry run's own inputs, and many more of their kind, with the different sorts taken in turn."""
    probes = suite_for(exercise, engine).probes
    more: list[Probe] = []
    if reference:
        with suppress(*UNWRITABLE):
            examples = [probe for probe in probes if probe.origin.is_example]
            more = Pool(Reference(engine, exercise, reference), examples, _EFFORT).probes
    more = spread_over(more, lambda probe: (probe.origin, probe.doubts, probe.reference and probe.reference.branches))
    return _jobs(probes), _jobs(more)


def from_programs(engine: Engine, exercise: Exercise, programs: Iterable[Program], searches: bool = True) -> list[Job]:
    """What the dry run would try if each of these were the reference: inputs of its form, and at its boundaries."""
    search = _brief_search if searches else _no_search
    suites = (make_suite(replace(exercise, reference=program.source), engine, search) for program in programs)
    return interleaved(_jobs(suite.probes) for suite in suites)


def _no_search(pool: Pool, probes: Sequence[Probe]) -> Deciding:
    return Deciding()


def agreed_by(engine: Engine, exercise: Exercise, panel: Sequence[Program], jobs: Iterable[Job]) -> list[Job]:
    """The distinct inputs to which most of a few passing programs give one answer. The task rules the others out."""
    table, everyone = RunTable(engine, exercise, panel), np.arange(len(panel))
    distinct: dict[object, Job] = {}
    for job in jobs:
        distinct.setdefault(job.case, job)
    table.add(list(distinct.values()))
    given = {replace(example, expected="") for example in exercise.examples}
    kept = []
    for column, job in enumerate(table.jobs):
        if (answer := table.consensus(column, everyone)) is not None:
            agreeing = table.matching(column, answer, Comparison.CONTAINS)[table.cells[:, column]]
            if agreeing.mean() >= _SHARE_OF_PANEL or job.case in given:
                kept.append(job)
    return kept


def _jobs(probes: Iterable[Probe]) -> list[Job]:
    return [Job(probe.input, probe.steps) for probe in probes]
