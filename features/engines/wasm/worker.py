"""Our side of one wasm server."""

import marshal
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from misstep.features.engines.cpython.worker import OUTPUT_LIMIT, TIME_LIMIT, Reply, ServerFailure, Settings
from misstep.features.engines.wasm import building
from misstep.features.program.errors import InputError
from misstep.features.program.forking import NO_FORK


class WasmWorker:
    """Starts its server when first needed, and again after that has ended itself. One thread at a time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._server: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._obstacle = ""

    def ask(self, request: dict[str, Any]) -> Reply:
        return self.ask_together([(self._settings, request)])[0]

    def ask_together(self, requests: list[tuple[Settings, dict[str, Any]]]) -> list[Reply]:
        """Two requests run at once, with a channel between them."""
        version = {"version": sys.version_info[:2]}
        server = self._running_server()
        assert server.stdin and server.stdout and server.stderr
        try:
            # The buffers last for one request, since a forked child could not close one that a thread was reading.
            with open(server.stdin.fileno(), "wb", closefd=False) as pipe:
                marshal.dump([(asdict(settings) | version, request) for settings, request in requests], pipe)
            with open(server.stdout.fileno(), "rb", closefd=False) as reply_pipe:
                replies, has_ended = marshal.load(reply_pipe)
        except (OSError, EOFError) as error:
            said = server.stderr.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
            self.close()
            raise ServerFailure(said or "the server stopped") from error
        if has_ended:
            self.close()
        if failure := next((reply["failure"] for reply in replies if reply["failure"]), ""):
            raise ServerFailure(failure)
        return [Reply(reply["stdout"], reply["report"], _limit(reply), reply["status"]) for reply in replies]

    def cancel(self) -> None:
        """End the test that is running, and refuse others. Any thread may call this."""
        with self._lock:
            self._obstacle = "the engine was closed"
            if self._server:
                self._server.kill()

    def close(self) -> None:
        with self._lock:
            if server := self._server:
                server.kill()
                server.wait()
                self.disown()
                with suppress(RecursionError):
                    shutil.rmtree(self._scratch, ignore_errors=True)

    def disown(self) -> None:
        """In a forked child, let go of the parent's server, which would otherwise outlive the parent."""
        if server := self._server:
            for pipe in filter(None, (server.stdin, server.stdout, server.stderr)):
                with suppress(OSError):
                    pipe.close()
            server.returncode, self._server = 0, None

    def _running_server(self) -> subprocess.Popen[bytes]:
        if self._server is None and not self._obstacle:
            try:
                self._command = building.server_command(building.prepared_folder())
            except InputError as error:  # kept, or every program would wait for another attempt
                self._obstacle = str(error)
        with self._lock, NO_FORK:
            if self._obstacle:
                raise ServerFailure(self._obstacle)
            if self._server is None:
                self._scratch, pipe = tempfile.mkdtemp(prefix="misstep-wasm-"), subprocess.PIPE
                self._server = subprocess.Popen(
                    [*self._command, self._scratch], bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe
                )
            return self._server


def _limit(reply: dict[str, Any]) -> str:
    return OUTPUT_LIMIT if reply["out of space"] else TIME_LIMIT if reply["out of time"] else ""
