"""The only module that speaks to Monty: it runs a prepared source on many inputs in one fresh session.

It imports nothing of misstep's, because a forked process runs this file as a script (see `_Relay`).
"""

import atexit
import importlib.util
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic_monty import MontySession, OSPolicy, ResourceLimits

RECORD, FIELD = "\x1e\x02", "\x1f\x02"
"""What the code in driver.py prints around and between the fields of each run's result."""
OUT_OF_STEPS, OUT_OF_RESOURCES, REFUSED = "out of steps", "out of resources", "refused"
"""How a run can end, besides normally ("") and with the name of an exception."""

MAX_OUTPUT_BYTES = 1 << 20
_MAX_TRACES = 3
_STEPS_TO_FIND_A_LOOP = 3000
# Counted steps end nearly every long run. The clock is for work that takes no steps, and only Linux has a CPU clock.
_CPU_CLOCK = sys.platform == "linux"
SECONDS = 0.2
"""The CPU time for all of a program's jobs."""
_SECONDS_ON_A_WALL_CLOCK = 2.0
_LIMITS: "ResourceLimits" = {"max_memory": 64 << 20, "max_suspensions": 200}
_POLICY: "OSPolicy" = {"sleep": "zero", "datetime": datetime(2024, 1, 15, 12), "random_start": {"seed": 0}}

Frames = list[tuple[str, int, str]]
"""A traceback, outermost first: file, line, function."""
Result = tuple[str, list[str], Frames]
"""What a run printed; its fields, of which the first two are how it ended and the message; its traceback."""


def monty_available() -> bool:
    """Whether the interpreter that the dry run needs is installed."""
    return importlib.util.find_spec("pydantic_monty") is not None


def skip_search_for_telemetry() -> None:
    """Monty searches sys.path for this library at every run. Only a process of our own may record that it is absent."""
    if importlib.util.find_spec("opentelemetry") is None:
        sys.modules["opentelemetry"] = None  # type: ignore[assignment]


def execute(source: str, jobs: Sequence[Any], budget: int, traced: bool, seconds: float) -> list[Result]:
    """One result for each job, up to the one at which a limit was reached."""
    return _state.backend().execute(source, jobs, budget, traced, seconds)


class _Pool:
    def __init__(self) -> None:
        from pydantic_monty import Monty

        self._resources = ExitStack()
        # Workers inherit our stderr, where one that passes the memory limit says so. Monty has no setting for that, and
        # starts their replacements from its own threads, so there is no moment at which to redirect it.
        self._monty = self._resources.enter_context(
            Monty(execution_clock="cpu" if _CPU_CLOCK else "wall", request_timeout=60, feed_duration_limit_grace=0.25)
        )

    def execute(self, source: str, jobs: Sequence[Any], budget: int, traced: bool, seconds: float) -> list[Result]:
        import pydantic_monty as monty

        printed = monty.CollectStreams(max_bytes=MAX_OUTPUT_BYTES)
        limits = _LIMITS.copy()
        limits["max_feed_duration_secs"] = seconds if _CPU_CLOCK else _SECONDS_ON_A_WALL_CLOCK
        with self._monty.checkout(
            limits=limits, os_policy=_POLICY, print_flush_interval=1.0, assert_message_annotations=False
        ) as session:
            try:
                session.feed_run(source, inputs={"_m_jobs": jobs, "_m_budget": budget}, print_callback=printed)
            except (monty.MontyRuntimeError, monty.MontySyntaxError, monty.MontyCrashedError) as error:
                results, rest = _results(printed.output)
                exhausted = isinstance(error, monty.MontyCrashedError) or isinstance(
                    error.exception(), MemoryError | TimeoutError
                )
                # What a stopped run had printed depends on timing, so it is left out.
                return [
                    *results,
                    ("" if exhausted else rest, [OUT_OF_RESOURCES if exhausted else REFUSED, str(error)], []),
                ]
            results, _ = _results(printed.output)
            if traced:
                _add_tracebacks(session, results[: len(jobs)])
            return results

    def close(self) -> None:
        self._resources.close()


def _results(streams: Sequence[tuple[str, str]]) -> tuple[list[Result], str]:
    parts = "".join(text for stream, text in streams if stream == "stdout").split(RECORD)
    return [(parts[i - 1], parts[i].split(FIELD), []) for i in range(1, len(parts) - 1, 2)], parts[-1]


def _add_tracebacks(session: "MontySession", results: Sequence[Result]) -> None:
    """Code in Monty cannot see a traceback, so the first run to raise each exception is repeated, uncaught."""
    import pydantic_monty as monty

    first: dict[str, int] = {}
    for number, (_, fields, _) in enumerate(results):
        if fields[0] not in ("", OUT_OF_STEPS):
            first.setdefault(fields[0], number)
    stuck = [number for number, (_, fields, _) in enumerate(results) if fields[0] == OUT_OF_STEPS]
    for number in [*first.values(), *stuck[:1]][:_MAX_TRACES]:
        repeat = f"_m_trace({number}, {_STEPS_TO_FIND_A_LOOP if number in stuck else 10**9})"
        try:
            session.feed_run(repeat, print_callback=monty.CollectStreams(max_bytes=MAX_OUTPUT_BYTES))
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            frames = error.traceback()
            results[number][2].extend((frame.filename, frame.line, frame.function_name or "") for frame in frames)
            if not frames:  # a limit was reached, and the session is lost
                return
        except monty.MontyCrashedError:
            return


class _Relay:
    """Monty's threads do not survive a fork and cannot be restarted, so such a child borrows a fresh interpreter."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def execute(self, *request: object) -> list[Result]:
        assert self._process.stdin and self._process.stdout
        with self._lock:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            results: list[Result] = pickle.load(self._process.stdout)
        return results

    def close(self) -> None:
        with self._process:
            self._process.terminate()


class _State:
    """This process's way to Monty, opened on first use."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._backend: _Pool | _Relay | None = None
        self._inherited: list[_Pool | _Relay] = []

    def backend(self) -> _Pool | _Relay:
        with self._lock:
            if self._backend is None:
                self._backend = _Relay() if self._inherited else _Pool()
            return self._backend

    def hold(self) -> None:
        """A fork waits for a start that is under way, which the child could neither finish nor repeat."""
        self._lock.acquire()

    def release(self) -> None:
        self._lock.release()

    def forked(self) -> None:
        self._lock = threading.Lock()
        if self._backend is not None:
            self._inherited.append(self._backend)  # dropping it would stop the parent's workers
            self._backend = None

    def close(self) -> None:
        if self._backend is not None:
            self._backend.close()
            self._backend = None


_state = _State()
atexit.register(_state.close)
if sys.platform != "win32":
    os.register_at_fork(before=_state.hold, after_in_parent=_state.release, after_in_child=_state.forked)

if __name__ == "__main__":
    skip_search_for_telemetry()
    with suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
        while True:
            pickle.dump(execute(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
