"""Real Python's answers at Monty's speed: Monty runs the plain programs, and real Python all that is in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from misstep.features.engines.engine import Engine, Job, Run, RunOptions
from misstep.features.engines.monty.engine import MONTY, MontyEngine
from misstep.features.engines.monty.plain import can_be_believed, is_plain_on, uses_c_library
from misstep.features.program.program import Program
from misstep.features.program.submission import Case

_BRIEF_MONTY = MontyEngine(seconds=0.05)  # a longer run is sooner done in CPython


class RealPython(Engine, Protocol):
    @property
    def is_native(self) -> bool: ...


@dataclass(frozen=True)
class AutoEngine:
    real_python: RealPython
    name: str = "auto"

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        if self.suits_monty(program, options.prelude, [job.case for job in jobs]):
            runs = _BRIEF_MONTY.run(program, jobs, options)
            if can_be_believed(program, runs):
                return runs
        return self.real_python.run(program, jobs, options)

    def suits_monty(self, program: Program, prelude: str, cases: Sequence[Case]) -> bool:
        if not is_plain_on(program, prelude, cases):
            return False
        code = "\n".join((program.source, prelude, *(case.call for case in cases)))
        return not uses_c_library(code) or self.real_python.is_native


def engine_for_edits(engine: Engine, program: Program, prelude: str, cases: Sequence[Case]) -> Engine:
    """For our own edits of a program, whose runs decide no label. `auto` would repeat them all for one that is odd."""
    if isinstance(engine, AutoEngine):
        return MONTY if engine.suits_monty(program, prelude, cases) else engine.real_python
    return engine
