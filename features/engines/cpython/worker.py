"""Our side of one fork server: it sends one request at a time, and collects what the process left."""

import json
import marshal
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import IO, Any, NamedTuple

from misstep.features.engines.cpython import sandbox
from misstep.features.engines.cpython.inside.protocol import PROGRAM_ALONE
from misstep.features.program.forking import NO_FORK

TIME_LIMIT, OUTPUT_LIMIT = "***Time limit exceeded***", "***Output limit exceeded***"
_BOOT = "import json, sys; sys.path[0] = sys.argv[1]; from inside.server import serve; serve(json.loads(sys.argv[2]))"
_PATIENCE = 60
"""Seconds that a server may take over its own work."""


class ServerFailure(Exception):
    """Something went wrong that is not the student's doing."""


@dataclass(frozen=True)
class Settings:
    """Everything, apart from the program and its tests, that a run depends on.

    time_limit: seconds of CPU for one job. `wall_limit` stands behind it, for programs that wait.
    counts_steps: run a program's jobs in one process, with counted steps. Otherwise each has a process, and only time.
    preloaded: libraries that the server imports once, so that no program waits for them.
    runs: a program alone, or one of the two sides when tests are kept apart from the program.
    """

    time_limit: float
    wall_limit: float
    memory_limit: int
    output_limit: int
    syntax_warnings: bool
    confined: bool
    counts_steps: bool = False
    preloaded: tuple[str, ...] = ()
    runs: str = PROGRAM_ALONE


class Reply(NamedTuple):
    """What a process printed and reported.

    limit: the limit that ended it, if any.
    status: its exit status, or minus the number of the signal that ended it.
    """

    stdout: bytes
    report: bytes
    limit: str
    status: int


class Worker:
    """Starts its server when first needed, and again whenever the last one cannot be used. One thread at a time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._server: _ServerProcess | None = None
        self._lock = threading.Lock()
        self._cancelled = False

    def ask(self, request: dict[str, Any]) -> Reply:
        return _patiently(lambda: [self.attempt(request)])[0]

    def cancel(self) -> None:
        """End the test that is running, and refuse others. Any thread may call this."""
        self._cancelled = True
        self.interrupt()

    def interrupt(self) -> None:
        with self._lock:
            if self._server:
                self._server.hang_up()

    def close(self) -> None:
        with self._lock:
            if self._server:
                self._server.close()
            self._server = None

    def disown(self) -> None:
        """In a forked child, let go of the parent's server, which would otherwise outlive the parent."""
        if self._server:
            self._server.disown()

    def attempt(self, asked: dict[str, Any], channel: socket.socket | None = None) -> Reply:
        """`channel` leads to another process, which sees it close as soon as this one has ended."""
        try:
            with _memory_file() as request, _memory_file() as output, _memory_file() as report:
                request.write(marshal.dumps(asked))
                request.flush()
                ending = self._running_server().ask([one.fileno() for one in (request, output, report, channel) if one])
                stdout, reported = _content(output), _content(report)
        except (OSError, ServerFailure) as error:
            self.close()
            raise ServerFailure(str(error)) from error
        finally:
            if channel:
                with suppress(OSError):
                    channel.shutdown(socket.SHUT_RDWR)
        if not ending["clean"]:
            self.close()
        if ending["failure"]:
            raise ServerFailure(ending["failure"])
        return Reply(stdout, reported, self._limit_reached(ending, len(stdout)), ending["status"])

    def _running_server(self) -> "_ServerProcess":
        with self._lock:
            if self._cancelled:
                raise ServerFailure("the engine was closed")
            self._server = self._server or _ServerProcess(self._settings)
            return self._server

    def _limit_reached(self, ending: dict[str, Any], printed: int) -> str:
        if ending["status"] == -signal.SIGXFSZ or printed >= self._settings.output_limit:
            return OUTPUT_LIMIT
        # A process that counts steps has many jobs, so it has overrun only if the kernel's limit ended it.
        was_killed = -ending["status"] in (signal.SIGKILL, signal.SIGXCPU)
        overran = ending["cpu"] > self._settings.time_limit and (was_killed or not self._settings.counts_steps)
        return TIME_LIMIT if ending["overdue"] or ending["status"] == -signal.SIGPROF or overran else ""


def ask_linked(first: tuple[Worker, dict[str, Any]], second: tuple[Worker, dict[str, Any]]) -> list[Reply]:
    """The replies of two processes that run at once, with a channel between them."""

    def attempt() -> list[Reply]:
        one_end, other_end = socket.socketpair()
        with one_end, other_end, ThreadPoolExecutor(1) as thread:
            other = thread.submit(second[0].attempt, second[1], other_end)
            try:
                return [first[0].attempt(first[1], one_end), other.result()]
            except BaseException:  # after Ctrl-C, the other is not waited for
                second[0].interrupt()
                raise

    return _patiently(attempt)


def _patiently(attempt: Callable[[], list[Reply]]) -> list[Reply]:
    """A server or a program can be killed from outside, as when memory is short. Only what happens twice counts."""
    with suppress(ServerFailure):
        replies = attempt()
        if all(reply.limit or reply.status != -signal.SIGKILL for reply in replies):
            return replies
    return attempt()


class _ServerProcess:
    def __init__(self, settings: Settings) -> None:
        self._errors = _memory_file()
        self._scratch: str | None = None
        with NO_FORK:  # a child would hold open the pipes whose closing is waited for
            self._socket, theirs = socket.socketpair()
            self._socket.settimeout(settings.wall_limit + _PATIENCE)
            with theirs:
                self._process = self._start(settings, theirs.fileno())

    def _start(self, settings: Settings, channel: int) -> subprocess.Popen[bytes]:
        def arguments(home: str, packages: list[str], user: int | None) -> list[str]:
            told = json.dumps({**asdict(settings), "packages": packages, "user": user})
            return ["-S", "-B", "-c", _BOOT, home, told]

        packages = sandbox.package_folders()
        if settings.confined:
            confined = arguments("/judge", list(packages.values()), sandbox.unprivileged_user())
            return sandbox.start(confined, stdin=channel, stdout=subprocess.DEVNULL, stderr=self._errors)
        self._scratch = tempfile.mkdtemp(prefix="misstep-judge-")
        loader = {name: value for name, value in os.environ.items() if name.endswith("LD_LIBRARY_PATH")}
        return subprocess.Popen(
            [sys.executable, *arguments(str(sandbox.INSIDE.parent), list(packages), None)],
            stdin=channel,
            stdout=subprocess.DEVNULL,
            stderr=self._errors,
            cwd=self._scratch,
            env={**sandbox.ENVIRONMENT, **loader, "HOME": self._scratch, "TMPDIR": self._scratch},
            start_new_session=True,
        )

    def ask(self, descriptors: list[int]) -> dict[str, Any]:
        reply = b""
        with suppress(ConnectionError):
            socket.send_fds(self._socket, [b"."], descriptors)
            while not reply.endswith(b"\n") and (more := self._socket.recv(4096)):
                reply += more
        if not reply.endswith(b"\n"):
            said = _content(self._errors).decode("utf-8", "replace").strip()
            raise ServerFailure(said.rpartition("\n")[2] or "the server stopped")
        return dict(json.loads(reply))

    def disown(self) -> None:
        self._socket.close()
        self._errors.close()
        self._process.returncode = 0  # it is not this process's child to wait for

    def hang_up(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        try:
            self._process.wait(_PATIENCE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._socket.close()
        self._errors.close()
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)


def _memory_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("misstep-judge"), "wb")
    return tempfile.TemporaryFile()


def _content(file: IO[bytes]) -> bytes:
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)
