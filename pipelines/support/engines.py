"""The choice of engine for a dry run, and what the user is told about it."""

from functools import cache

from misstep.features.engines.choice import AUTO, DEFAULT_ENGINE, EngineChoice
from misstep.pipelines.support import progress

__all__ = ["DEFAULT_ENGINE", "EngineChoice", "require_engine"]


def require_engine(choice: EngineChoice) -> None:
    """Raises an InputError if no program can be run, and says once what is lost if only Monty can run them."""
    choice.engine()
    if choice.name == AUTO and (cause := choice.why_no_cpython()):
        _say_what_is_lost(cause)


@cache
def _say_what_is_lost(cause: str) -> None:
    progress.say(
        "Running programs in Monty, which has no numpy, files, `yield` or `super()`; programs that it cannot run as "
        f"CPython would are marked unsure, and never counted as passed. Why CPython is not used: {cause}"
    )
