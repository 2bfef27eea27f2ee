"""Our side of one fork server: it runs one test at a time, and believes nothing that the program wrote."""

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
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import IO, Any

from misstep.features.core.submission import Case
from misstep.features.execution.cpython import sandbox
from misstep.features.execution.engine import End, Run

_BOOT = "import json, sys; sys.path[0] = sys.argv[1]; from inside.server import serve; serve(json.loads(sys.argv[2]))"
_TRACEBACK_CHARACTERS = 4000
_PATIENCE = 60
"""Seconds that a server may take over its own work."""


class ServerFailure(Exception):
    """Something went wrong that is not the student's doing."""


@dataclass(frozen=True)
class Settings:
    """Everything, apart from the program and its tests, that a run depends on."""

    time_limit: float
    wall_limit: float
    memory_limit: int
    output_limit: int
    syntax_warnings: bool
    confined: bool


class Worker:
    """Starts its server when first needed, and again whenever the last one cannot be used. One thread at a time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._server: _Server | None = None
        self._lock = threading.Lock()
        self._cancelled = False

    def run(self, code: str, prelude: str, case: Case) -> Run:
        """Run one test. Its expected output never enters the sandbox."""
        texts = {"code": code, "prelude": prelude, "call": case.call, "stdin": case.stdin}
        request = {name: text.encode("utf-8", "surrogatepass") for name, text in texts.items()}
        packed = marshal.dumps({**request, "syntax_warnings": self._settings.syntax_warnings})
        # A server or a program can be killed from outside, as when memory is short. Only what happens twice counts.
        with suppress(ServerFailure):
            run = self._attempt(packed)
            if run.end is not End.UNFINISHED or run.message != _ended_by(signal.SIGKILL):
                return run
        return self._attempt(packed)

    def cancel(self) -> None:
        """End the test that is running, and refuse others. Any thread may call this."""
        with self._lock:
            self._cancelled = True
            if self._server:
                self._server.hang_up()

    def close(self) -> None:
        with self._lock:
            if self._server:
                self._server.close()
            self._server = None

    def _attempt(self, packed: bytes) -> Run:
        try:
            with _memory_file() as request, _memory_file() as output, _memory_file() as report:
                request.write(packed)
                request.flush()
                ending = self._running_server().ask([request.fileno(), output.fileno(), report.fileno()])
                stdout, reported = _content(output), _content(report)
        except (OSError, ServerFailure) as error:
            self.close()
            raise ServerFailure(str(error)) from error
        if not ending["clean"]:
            self.close()
        if ending["failure"]:
            raise ServerFailure(ending["failure"])
        printed = stdout.decode("utf-8", "replace")
        if reported:
            return _crashed(printed, reported)
        if limit := self._stopped(ending, len(stdout)):
            return Run(End.UNFINISHED, printed, message=limit)
        return Run(End.FINISHED, printed)

    def _running_server(self) -> "_Server":
        with self._lock:
            if self._cancelled:
                raise ServerFailure("the engine was closed")
            self._server = self._server or _Server(self._settings)
            return self._server

    def _stopped(self, ending: dict[str, Any], printed: int) -> str | None:
        if ending["signal"] == signal.SIGXFSZ or printed >= self._settings.output_limit:
            return "***Output limit exceeded***"
        if ending["overdue"] or ending["signal"] == signal.SIGPROF or ending["cpu"] > self._settings.time_limit:
            return "***Time limit exceeded***"
        return _ended_by(ending["signal"]) if ending["signal"] else None


class _Server:
    def __init__(self, settings: Settings) -> None:
        self._errors = _memory_file()
        self._scratch: str | None = None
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


def _ended_by(number: int) -> str:
    return f"***Run error*** (signal {number:d})"


def _memory_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return os.fdopen(os.memfd_create("misstep-judge"), "wb")
    return tempfile.TemporaryFile()


def _content(file: IO[bytes]) -> bytes:
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)


def _crashed(printed: str, reported: bytes) -> Run:
    with suppress(ValueError, RecursionError):
        match json.loads(reported):
            case [str(name), int() | None as line, str(text)] if name.isidentifier():
                traceback = text[-_TRACEBACK_CHARACTERS:].encode("utf-8", "backslashreplace").decode()
                return Run(End.RAISED, printed, name[:100], traceback=traceback, line=line)
    return Run(End.RAISED, printed, "Exception", traceback="Exception\n")
