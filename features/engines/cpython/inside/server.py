"""A fork server: one fresh process for each request.

The server never reads a program, its input or its output. It only passes their descriptors on, so no later fork can
find them in its memory. In the sandbox it is process 1, which nothing inside can signal to death, and whose end takes
every other process with it. It ends as soon as the judge's side of the socket closes.
"""


# ruff: noqa: PTH108, PTH109, PTH112, PTH116, PTH208
# No pathlib, since each import makes every fork slower.

import _signal  # type: ignore[import-not-found]  # `signal` wraps it in enums, at a cost to every fork
import gc
import importlib
import json
import marshal
import math
import os
import resource
import select
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from .counted import CountedHarness
from .harness import Harness, hide_frames, prepare_interpreter
from .protocol import CHANNEL, PROGRAM_UNDER_TEST, TESTS
from .scratch import PROGRAM, STDIN, remove_files
from .syscalls import confine_server

THREADS = 32
_OPEN_FILES = 64
_SECONDS_TO_LOAD_LIBRARIES = 10
_SPARE_MEMORY = 64 << 20
_REPORT, _STARTED = 3, 4
_READY = b"ready"
_exit = os._exit


def serve(settings: dict[str, Any]) -> None:
    scratch = os.getcwd()
    try:
        _Server(settings, scratch).serve()
    finally:
        if not settings["confined"]:
            import shutil

            shutil.rmtree(scratch, ignore_errors=True)


class _Server:
    def __init__(self, settings: dict[str, Any], scratch: str) -> None:
        self._settings = settings
        self._scratch = scratch
        self._scratch_mode = os.stat(scratch).st_mode
        self._judge = socket.socket(fileno=os.dup(0))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._null = os.open(os.devnull, os.O_WRONLY)
        self._wakeups, wake = os.pipe()
        os.set_blocking(self._wakeups, False)
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # Process 1 gets only the signals that it handles, and the other two must end a program.
        for number in (signal.SIGINT, signal.SIGXFSZ, signal.SIGPROF):
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        _import_seeded_random()
        prepare_interpreter(scratch, settings["packages"])
        self._harness = Harness
        if settings["runs"] == PROGRAM_UNDER_TEST:
            from .apart.program_side import ProgramHarness

            self._harness = ProgramHarness
        elif settings["runs"] == TESTS:
            from .unit_tests import UnitTestHarness, load_pytest

            load_pytest()
            self._harness = UnitTestHarness
        if settings["user"] is not None:
            _become(settings["user"])
        for library in settings["preloaded"]:
            with suppress(Exception):  # a program that imports it will meet the same error, on its own line
                importlib.import_module(library)
        if "numpy" in sys.modules:
            importlib.import_module("numpy.random").seed(0)
        remove_files(scratch, keep=())  # a library may have left a cache there
        self._confine: Callable[[], None] | None = confine_server() if settings["confined"] else None
        self._limits = _limits(settings)
        gc.collect()
        gc.freeze()

    def serve(self) -> None:
        hide_frames(below=3)
        with suppress(ConnectionError):
            while descriptors := socket.recv_fds(self._judge, 1, 4)[1]:
                self._judge.sendall(json.dumps(self._run(descriptors)).encode() + b"\n")

    def _run(self, descriptors: list[int]) -> dict[str, Any]:
        hear, tell = os.pipe()
        child = os.fork()
        if not child:
            self._be_program(*descriptors, started=tell)
        for descriptor in (*descriptors, tell):
            os.close(descriptor)
        status, cpu, overdue = self._wait(child)
        word = os.read(hear, 500) if select.select([hear], [], [], 0)[0] else b""
        os.close(hear)
        return {
            "failure": None if word == _READY else word.decode(errors="replace") or "the run did not start",
            "status": os.waitstatus_to_exitcode(status),
            "cpu": cpu,
            "overdue": overdue,
            "clean": self._tidy(),
        }

    def _wait(self, child: int) -> tuple[int, float, bool]:
        deadline = time.monotonic() + self._settings["wall_limit"]
        try:
            while (left := deadline - time.monotonic()) > 0:
                judge = self._judge.fileno()
                if judge in select.select([self._wakeups, judge], [], [], left)[0]:
                    os.kill(child, signal.SIGKILL)
                    raise ConnectionError("the judge has gone")
                with suppress(BlockingIOError):
                    os.read(self._wakeups, 4096)
                ended, status, usage = os.wait4(child, os.WNOHANG)
                if ended:
                    return status, usage.ru_utime + usage.ru_stime, False
            os.kill(child, signal.SIGKILL)
            _, status, usage = os.wait4(child, 0)
            return status, usage.ru_utime + usage.ru_stime, True
        finally:
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)

    def _tidy(self) -> bool:
        """Whether the scratch folder is as new. If not, the judge discards it with the whole sandbox."""
        try:
            os.unlink(PROGRAM)
            os.unlink(STDIN)
            return not os.listdir(self._scratch) and os.stat(self._scratch).st_mode == self._scratch_mode
        except OSError:
            return False

    def _be_program(self, request: int, output: int, report: int, channel: int = 0, *, started: int) -> NoReturn:
        try:
            try:
                os.setpgid(0, 0)
                signal.set_wakeup_fd(-1)
                asked = marshal.loads(os.pread(request, os.fstat(request).st_size, 0))
                counts_steps = self._settings["counts_steps"]
                harness = CountedHarness(asked, self._settings["time_limit"]) if counts_steps else self._harness(asked)
                harness.write_files()
                for source, target in ((output, 1), (self._null, 2), (report, _REPORT), (started, _STARTED)):
                    os.dup2(source, target)
                started = _STARTED
                if channel:
                    os.dup2(channel, CHANNEL)
                os.closerange(CHANNEL + bool(channel), 256)
                self._limit()
                harness.prepare()
            except BaseException as error:
                os.write(started, f"{type(error).__name__} before the program began: {error}".encode()[:500])
                raise
            # Closed before the student's code runs, so a program cannot pass for a failure of the judge.
            os.write(started, _READY)
            os.close(started)
            harness.run(_REPORT)
        finally:
            _exit(0)

    def _limit(self) -> None:
        for kind, limits in self._limits:
            resource.setrlimit(kind, limits)
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
        _signal.signal(_signal.SIGINT, signal.default_int_handler)
        if self._confine:
            self._confine()
        signal.setitimer(signal.ITIMER_PROF, self._settings["time_limit"])


def _limits(settings: dict[str, Any]) -> list[tuple[int, tuple[int, int]]]:
    spare_seconds = _SECONDS_TO_LOAD_LIBRARIES if settings["counts_steps"] else 1
    wanted = {
        resource.RLIMIT_CPU: math.ceil(settings["time_limit"])
        + spare_seconds,  # behind the timer, which a program can stop
        resource.RLIMIT_FSIZE: settings["output_limit"],
        resource.RLIMIT_NOFILE: _OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":
        wanted[resource.RLIMIT_AS] = settings["memory_limit"]
        # As on contest judges, deep recursion may use all the memory. Threads keep the usual size of stack.
        wanted[resource.RLIMIT_STACK] = settings["memory_limit"]
    if settings["confined"]:  # elsewhere it would count all the user's processes
        wanted[resource.RLIMIT_NPROC] = THREADS
    limits = []
    for kind, soft in wanted.items():
        hard = soft + _SPARE_MEMORY * (kind == resource.RLIMIT_AS)
        if (most := resource.getrlimit(kind)[1]) != resource.RLIM_INFINITY:
            hard = min(hard, most)
        limits.append((kind, (min(soft, hard), hard)))
    return limits


def _import_seeded_random() -> None:
    """The same numbers in every run, so that a verdict can be repeated. `random` would reseed itself in each fork."""
    register, os.register_at_fork = os.register_at_fork, lambda **_: None
    try:
        importlib.import_module("random").seed(0)
    finally:
        os.register_at_fork = register


def _become(user: int) -> None:
    """Stop being root, on whom the kernel sets no limit of threads."""
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    for folder in sys.path:
        if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):
            sys.exit("only root can read this Python's libraries, and programs never run as root")
