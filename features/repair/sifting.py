"""Runs many changes of one program on a few inputs each, within a counted budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from misstep.features.edits import switching
from misstep.features.edits.draft import Change, Draft
from misstep.features.engines.auto import engine_for_edits
from misstep.features.engines.engine import End, Job, Run, RunOptions
from misstep.features.judging.running import run_in_exercise
from misstep.features.judging.tests import Test
from misstep.features.judging.trials import Trial
from misstep.features.repair.standard import Standard

_LONG_RUN = 200  # steps
_LEAST_STEPS, _TIMES_THE_REFERENCE = 150, 6
# What other work is charged, in steps.
_STEPS_OF_A_RUN, _STEPS_OF_A_CHARACTER = 100, 5
_STEPS_OF_A_PROCESS = 10_000  # CPython needs a new one after each endless run
_STEPS_OF_A_STALL = 350_000  # a run that meets the engine's limit on time or memory


@dataclass
class Budget:
    """The work that is left, in steps of a program."""

    steps: int

    @property
    def is_spent(self) -> bool:
        return self.steps <= 0


def sift(
    standard: Standard, draft: Draft, changes: Sequence[Change], tests: Sequence[Test], budget: Budget
) -> dict[Change, list[Trial]]:
    """For each change that compiles and that the budget reaches, a trial on each test. They prove no change."""
    if not changes or not tests or budget.is_spent:
        return {}
    rebinding = {place for place, change in enumerate(changes) if change.rebinds}
    program, versions = switching.joined(draft, [change.splices for change in changes], rebinding)
    jobs = [Job(switching.case_for(version, test.case), _steps(test)) for version in versions for test in tests]
    engine, runs = (
        engine_for_edits(
            standard.engine, draft.program, standard.tests.exercise.prelude, [test.case for test in tests]
        ),
        list[Run](),
    )
    while len(runs) < len(jobs) and not budget.is_spent:  # a run that meets a limit of the engine's ends its call
        options = RunOptions(budget=budget.steps, backstop=standard.tests.options.backstop)
        more = run_in_exercise(engine, program, standard.tests.exercise, jobs[len(runs) :], options)
        if len(more) == 1 and more[0].end is End.CANNOT_RUN:
            if engine is standard.engine:
                break
            engine = standard.engine
            continue
        stalls = sum(run.end is End.UNFINISHED and not run.steps for run in more)
        budget.steps -= sum(run.steps + _STEPS_OF_A_RUN for run in more) + stalls * _STEPS_OF_A_STALL
        endless = sum(run.end is End.UNFINISHED and run.engine != "monty" for run in more)
        budget.steps -= endless * _STEPS_OF_A_PROCESS + len(program.source) * _STEPS_OF_A_CHARACTER
        runs += more
    found = {}
    for place, version in enumerate(versions[: len(runs) // len(tests)]):
        own = runs[place * len(tests) : (place + 1) * len(tests)]
        for run in own:
            run.transcript = switching.without_switch(version, run.transcript)
        found[changes[version]] = [Trial(*pair, standard.tests.comparisons) for pair in zip(tests, own, strict=True)]
    return found


def is_long(test: Test) -> bool:
    return test.reference is not None and test.reference.steps > _LONG_RUN


def spread(tests: Sequence[Test], most: int) -> list[Test]:
    """A few, from all over the list, which are quick to run if any are."""
    short = [test for test in tests if not is_long(test)] or tests[:1]
    return list(short[:: max(len(short) // most, 1)][:most])


def _steps(test: Test) -> int:
    """Few, since many changes make a loop endless."""
    if test.reference is None:
        return _LEAST_STEPS * _TIMES_THE_REFERENCE
    return _LEAST_STEPS + _TIMES_THE_REFERENCE * test.reference.steps
