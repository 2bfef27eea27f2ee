"""The choice of engine, as the commands and pipelines see it."""

import platform

from misstep.features.engines.auto import AutoEngine
from misstep.features.engines.choice import AUTO, DEFAULT_ENGINE, EngineChoice
from misstep.features.engines.wasm.building import PYTHON_VERSION, prepared_folder
from misstep.features.engines.wasm.engine import WasmEngine

__all__ = ["AUTO", "DEFAULT_ENGINE", "NO_ENGINE", "EngineChoice", "engine_and_python", "require_engine"]

NO_ENGINE = "none"


def require_engine(choice: EngineChoice) -> None:
    """Raises an InputError if no program can be run. It also makes the engine ready, in sight of the user."""
    choice.engine()
    if choice.real_python() is WasmEngine:
        prepared_folder()


def engine_and_python(choice: EngineChoice | None) -> tuple[str, str]:
    """What a choice comes to on this machine, for the record. With none, programs are only compiled, by this Python."""
    if choice is None:
        return NO_ENGINE, platform.python_version()
    real = choice.real_python()
    name = f"{real.name} + monty" if isinstance(choice.engine(), AutoEngine) else real.name
    return name, PYTHON_VERSION if real is WasmEngine else platform.python_version()
