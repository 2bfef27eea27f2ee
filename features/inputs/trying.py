"""Tries a program on its exercise's inputs or, if there are none, on inputs guessed from its own code."""

from dataclasses import dataclass, replace

from misstep.features.engines.engine import End, Engine, Job, Run, RunOptions
from misstep.features.inputs.from_program import try_own_inputs
from misstep.features.inputs.probe import Origin, Probe
from misstep.features.inputs.suite import Suite
from misstep.features.judging.trials import Trial, run_in_exercise
from misstep.features.program.program import UNWRITABLE, Program
from misstep.features.program.submission import Case, Exercise


@dataclass(frozen=True)
class OriginTrial(Trial):
    """A trial, and where its input came from."""

    origin: Origin


def try_program(engine: Engine, program: Program, exercise: Exercise, suite: Suite) -> list[OriginTrial]:
    if suite.probes:
        probes = [probe for probe in suite.probes if applies(probe, program)]
        jobs = [Job(probe.case, probe.steps) for probe in probes]
        options = RunOptions(budget=suite.budget, lines=True, backstop=suite.backstop)
        runs = run_in_exercise(engine, program, exercise, jobs, options)
        return [
            OriginTrial(probe.case, run, probe.outputs, suite.comparisons, probe.origin)
            for probe, run in zip(probes, runs, strict=False)
            # To ask again for an input that the task may rule out is no fault.
            if not (probe.origin is Origin.EDGE and run.exception == "EOFError")
        ]
    try:
        tried = [(replace(one.case, expected=""), one.run) for one in try_own_inputs(engine, program, exercise)]
    except UNWRITABLE:
        tried = [(Case(), Run(End.CANNOT_RUN, message="it is nested too deeply"))]
    return [OriginTrial(case, run, (), suite.comparisons, Origin.OWN) for case, run in tried]


def applies(probe: Probe, program: Program) -> bool:
    return not probe.is_optional or probe.target in program.index.bound_names
