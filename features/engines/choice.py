"""Which engine a dry run uses. Each process keeps one of each, and starts it on first use."""

import atexit
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from misstep.features.engines.auto import AutoEngine
from misstep.features.engines.cpython.engine import CPythonEngine
from misstep.features.engines.cpython.worker import Settings
from misstep.features.engines.engine import Engine, Job, Run, RunOptions
from misstep.features.engines.monty.engine import MONTY
from misstep.features.engines.monty.session import monty_available
from misstep.features.program.errors import InputError
from misstep.features.program.program import Program

AUTO = "auto"
_NAMES = (AUTO, MONTY.name, CPythonEngine.name)
_NO_MONTY = "pydantic-monty is not installed (Windows on Arm has none)"


@dataclass(frozen=True)
class EngineChoice:
    """`auto` gives CPython's answers wherever its sandbox works, else Monty's.

    `trusted` lets CPython run with no sandbox.
    """

    name: str = AUTO
    trusted: bool = False

    def __post_init__(self) -> None:
        if self.name not in _NAMES:
            raise InputError(f"There is no engine {self.name!r}; choose from {', '.join(_NAMES)}.")

    def engine(self) -> Engine:
        """Raises an InputError that names the cause and the mend if there is none."""
        if obstacle := self.obstacle():
            raise InputError(obstacle)
        if self.name == MONTY.name or (self.has_tried_cpython() and self.why_no_cpython()):
            return MONTY
        if self.name == AUTO and _has_monty():
            return AutoEngine(_CPythonIfItWorks(self.trusted))
        return _cpython(self.trusted)

    def engine_name(self) -> str:
        """The engine whose answers are given. Under `auto`, CPython is tried to find out."""
        return MONTY.name if self.name == AUTO and self.why_no_cpython() else self.engine().name

    def obstacle(self) -> str:
        """Why no program can be run with this choice; empty if they can."""
        if self.name == CPythonEngine.name:
            return self.why_no_cpython()
        if _has_monty():
            return ""
        if self.name == MONTY.name:
            return f"The Monty engine cannot run, as {_NO_MONTY}; use --engine cpython, or static evidence."
        cause = self.why_no_cpython()
        return cause and f"The dry run has no engine, so use static evidence: {_NO_MONTY}. {cause}"

    def why_no_cpython(self) -> str:
        """What keeps CPython from running programs here, and how to mend it; empty if nothing does."""
        if self.trusted not in _cpython_obstacles:
            _cpython_obstacles[self.trusted] = _check_cpython(self.trusted)
        return _cpython_obstacles[self.trusted]

    def has_tried_cpython(self) -> bool:
        return self.trusted in _cpython_obstacles


@dataclass(frozen=True)
class _CPythonIfItWorks:
    """Starting the sandbox takes longer than diagnosing a program, so it waits for one that needs it."""

    trusted: bool
    name: str = CPythonEngine.name

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        engine = MONTY if EngineChoice(AUTO, self.trusted).why_no_cpython() else _cpython(self.trusted)
        return engine.run(program, jobs, options)


DEFAULT_ENGINE = EngineChoice()
_has_monty = cache(monty_available)
_cpython_obstacles: dict[bool, str] = {}


def _check_cpython(trusted: bool) -> str:
    try:
        _cpython(trusted).check()
    except InputError as error:
        return str(error)
    return ""


@cache
def _cpython(trusted: bool) -> CPythonEngine:
    # Counted steps end nearly every long run. The time limit is for work that takes no steps, such as `10**10**8`.
    engine = CPythonEngine(
        Settings(
            time_limit=1.0,
            wall_limit=30.0,
            memory_limit=1 << 30,
            output_limit=4 << 20,
            syntax_warnings=False,
            confined=not trusted,
            counts_steps=True,
        )
    )
    atexit.register(engine.close)
    return engine
