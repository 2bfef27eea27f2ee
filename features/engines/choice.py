"""Which engine runs programs. For dry runs, each process keeps one of each, and starts it on first use."""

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
from misstep.features.engines.wasm.building import why_no_wasm
from misstep.features.engines.wasm.engine import WasmEngine
from misstep.features.program.errors import InputError
from misstep.features.program.program import Program

AUTO = "auto"
_NAMES = (AUTO, MONTY.name, CPythonEngine.name, WasmEngine.name)


@dataclass(frozen=True)
class EngineChoice:
    """Every choice gives the answers of real Python: the native one, or that in WebAssembly.

    `auto` takes the native one wherever its sandbox works. `monty` never does. Both let Monty run plain programs.
    `trusted` lets the native one run with no sandbox.
    """

    name: str = AUTO
    trusted: bool = False

    def __post_init__(self) -> None:
        if self.name not in _NAMES:
            raise InputError(f"There is no engine {self.name!r}; choose from {', '.join(_NAMES)}.")

    def engine(self) -> Engine:
        """For dry runs. Raises an InputError that names the cause and the mend if there is none."""
        if obstacle := self.obstacle():
            raise InputError(obstacle)
        real_python = _WhenNeeded(self)
        return AutoEngine(real_python) if self.name in (AUTO, MONTY.name) and _has_monty() else real_python

    def real_python(self) -> type[CPythonEngine]:
        """Under `auto`, the sandbox is tried to find out."""
        is_native = self.name == CPythonEngine.name or (self.name == AUTO and not self.why_no_cpython())
        return CPythonEngine if is_native else WasmEngine

    def obstacle(self) -> str:
        """Why no program can be run with this choice; empty if they can."""
        if self.name == CPythonEngine.name:
            return self.why_no_cpython()
        if not why_no_wasm() or self.real_python() is CPythonEngine:
            return ""
        native = self.why_no_cpython() if self.name == AUTO else "Use --engine cpython."
        return f"No program can be run, so use static evidence: {why_no_wasm()}. {native}"

    def for_judging(self, settings: Settings) -> CPythonEngine:
        """A new engine with these settings, for the caller to close. Raises an InputError if there can be none.

        The native one has passed its check, which also settles whether the sandbox works. That in WebAssembly is slow
        to prepare, so it is left to be checked when a program needs it.
        """
        if self.name in (AUTO, CPythonEngine.name) and not _cpython_obstacles.get(self.trusted):
            native = CPythonEngine(settings)
            try:
                native.check()
                _cpython_obstacles[self.trusted] = ""
                return native
            except InputError:
                native.close()
                if not self.why_no_cpython():  # the sandbox works, so the settings are at fault
                    raise
        if obstacle := self.obstacle():
            raise InputError(obstacle)
        return WasmEngine(settings)

    def why_no_cpython(self) -> str:
        """What keeps CPython from running programs here, and how to mend it; empty if nothing does."""
        if self.trusted not in _cpython_obstacles:
            _cpython_obstacles[self.trusted] = _check_cpython(self.trusted)
        return _cpython_obstacles[self.trusted]


@dataclass(frozen=True)
class _WhenNeeded:
    """Starting real Python takes longer than diagnosing a program, so it waits for one that needs it."""

    choice: EngineChoice
    name: str = "real Python"

    @property
    def is_native(self) -> bool:
        return self.choice.real_python() is CPythonEngine

    def run(self, program: Program, jobs: Sequence[Job], options: RunOptions) -> list[Run]:
        return _for_dry_runs(self.choice.real_python().name, self.choice.trusted).run(program, jobs, options)


DEFAULT_ENGINE = EngineChoice()
_has_monty = cache(monty_available)
_cpython_obstacles: dict[bool, str] = {}


def _check_cpython(trusted: bool) -> str:
    try:
        _for_dry_runs(CPythonEngine.name, trusted).check()
    except InputError as error:
        return str(error)
    return ""


@cache
def _for_dry_runs(name: str, trusted: bool) -> CPythonEngine:
    # Counted steps end nearly every long run. The time limit is for work that takes no steps, such as `10**10**8`.
    engine = (WasmEngine if name == WasmEngine.name else CPythonEngine)(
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
