"""Runs many programs against their tests, on every core."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from typing import Self

import joblib

from misstep.features.engines.choice import EngineChoice
from misstep.features.engines.cpython.engine import CPythonEngine
from misstep.features.engines.cpython.worker import Settings
from misstep.features.program.errors import InputError
from misstep.features.program.program import Program
from misstep.pipelines.data.dataset import Dataset, Problem
from misstep.pipelines.labelling import preparation
from misstep.pipelines.labelling.verdict import Verdict, decide, why_unjudgeable

__all__ = ["Judge", "Verdict"]

_LONGEST_LIMIT = 3600
_QUEUED_PER_WORKER = 2


class Judge:
    """Labels programs by running them in CPython, each test in a fresh, confined process. Use it in a `with` block.

    Limits are for one test. `time_limit` is seconds of CPU, so a busy machine changes no verdict; `wall_limit` stands
    behind it for programs that sleep. `syntax_warnings` makes a SyntaxWarning an error. `trusted` runs programs with
    no sandbox, and with the user's own access to files and the network.
    """

    def __init__(
        self,
        *,
        time_limit: float = 1.0,
        syntax_warnings: bool = False,
        trusted: bool = False,
        workers: int | None = None,
        wall_limit: float | None = None,
        memory_megabytes: int = 1024,
    ) -> None:
        if not 0.01 <= time_limit <= _LONGEST_LIMIT:
            raise InputError(f"The time limit is {time_limit:g}; give between 0.01 and {_LONGEST_LIMIT} seconds.")
        if workers is not None and workers < 1:
            raise InputError(f"The number of workers is {workers}; give 1 or more.")
        self.settings = Settings(
            time_limit=float(time_limit),
            wall_limit=wall_limit or 10 + 10 * time_limit,
            memory_limit=memory_megabytes << 20,
            output_limit=1 << 20,
            syntax_warnings=syntax_warnings,
            confined=not trusted,
        )
        self._size = workers or joblib.cpu_count()
        self._engine: CPythonEngine | None = None

    def __enter__(self) -> Self:
        self._engine = CPythonEngine(self.settings)
        self._threads = ThreadPoolExecutor(self._size, thread_name_prefix="judge")
        try:
            self._engine.check()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.cancel()
            self._threads.shutdown(cancel_futures=True)
            engine.close()

    def prepared(self, dataset: Dataset) -> Dataset:
        """The data set with its problems ready to be judged; see `preparation.prepared`."""
        if self._engine is None:
            raise RuntimeError("Use the judge in a `with` block.")
        return preparation.prepared(dataset, self._engine, EngineChoice(trusted=not self.settings.confined))

    def run_all(self, pairs: Iterable[tuple[str, Problem]]) -> list[Verdict]:
        """The verdict on each (code, problem), in order."""
        verdicts = dict(self.run_each(pairs))
        return [verdicts[position] for position in range(len(verdicts))]

    def run_each(self, pairs: Iterable[tuple[str, Problem]]) -> Iterator[tuple[int, Verdict]]:
        """Each pair's position and verdict, as soon as it is known."""
        if self._engine is None:
            raise RuntimeError("Use the judge in a `with` block.")
        running: dict[Future[Verdict], int] = {}
        for position, (code, problem) in enumerate(pairs):
            # Not in a thread: these compile, and catching warnings is not safe there.
            if reason := why_unjudgeable(problem, self.settings.output_limit):
                yield position, Verdict(None, output=reason)
                continue
            running[self._threads.submit(decide, self._engine, Program(code), problem)] = position
            if len(running) >= _QUEUED_PER_WORKER * self._size:
                for done in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(done), done.result()
        for done in as_completed(running):
            yield running[done], done.result()
