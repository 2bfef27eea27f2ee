"""The choice of engine, as the commands and pipelines see it."""

from misstep.features.engines.choice import AUTO, DEFAULT_ENGINE, EngineChoice
from misstep.features.engines.wasm.building import prepared_folder
from misstep.features.engines.wasm.engine import WasmEngine

__all__ = ["AUTO", "DEFAULT_ENGINE", "EngineChoice", "require_engine"]


def require_engine(choice: EngineChoice) -> None:
    """Raises an InputError if no program can be run. It also makes the engine ready, in sight of the user."""
    choice.engine()
    if choice.real_python() is WasmEngine:
        prepared_folder()
