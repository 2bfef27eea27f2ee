"""Runs a program in its exercise's surroundings, and says how many steps it may take. Nothing is marked here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from misstep.features.engines.engine import End, Engine, Job, Run, RunOptions
from misstep.features.engines.libraries import command_that_makes_files, excused
from misstep.features.engines.stand_ins import with_stand_ins
from misstep.features.judging.written_files import with_asked_files
from misstep.features.program.program import Program
from misstep.features.program.submission import Exercise

REFERENCE_STEPS = 1_000_000
"""What a reference may take on one test, and a program that has no reference to go by and takes no input."""
_STEPS_ON_AN_EXAMPLE, _STEPS_ON_MADE_UP_INPUT = 60_000, 6_000
_TIMES_THE_REFERENCE = 20


def steps_allowed(reference: Run | None, is_example: bool) -> int:
    """Far more than the reference took. An example gets more than a made-up input, since a slow program may pass it."""
    taken = reference.steps if reference else 0
    least = _STEPS_ON_AN_EXAMPLE if is_example else _STEPS_ON_MADE_UP_INPUT
    return least + taken + min(_TIMES_THE_REFERENCE * taken, REFERENCE_STEPS)


def run_in_exercise(
    engine: Engine,
    program: Program,
    exercise: Exercise,
    jobs: Sequence[Job],
    options: RunOptions,
    has_files: bool = False,
) -> list[Run]:
    """The runs, with the exercise's prelude and files. A failure for want of its libraries or files is not counted.

    `has_files` says that no file of the exercise's is known to be missing, so any other is the program's mistake.
    """
    code = "\n".join((program.source, exercise.prelude, *(job.case.call for job in jobs[:1])))
    options = replace(
        options, prelude=exercise.prelude, files=with_stand_ins(exercise.files, code), modules=exercise.modules
    )
    made = engine.run(program, jobs, options)
    runs = [with_asked_files(run, job.case, exercise) for run, job in zip(made, jobs, strict=False)]

    def if_ours(job: Job, run: Run) -> Run:
        if command := command_that_makes_files(run, program, exercise):
            return replace(run, end=End.CANNOT_RUN, message=f"it gets a file by `{command}`, which is not run")
        return run if has_files and run.exception == "FileNotFoundError" else excused(run, job.case, exercise)

    return [run.changed_throughout(partial(if_ours, job)) for run, job in zip(runs, jobs, strict=False)]
